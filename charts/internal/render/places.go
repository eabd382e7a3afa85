package render

import (
	"os"
	"path/filepath"
	"regexp"
	"sync"
)

// A comment is read by people who should not learn how its author's machine is laid out.

const folder = `[^\s/\\](?:[^\n/\\:;,()"]*[^\s/\\])?[/\\]+`

var (
	// folders matches the folders of a path that begins at a root, at home or above the present
	// folder. A folder's name may hold spaces, but does not end in one.
	folders = regexp.MustCompile(`(^|[\s("'=])(?:(?:[A-Za-z]:|~|\.\.)[/\\]+|[/\\]+` + folder + `)(?:` + folder + `)*([^\s/\\])`)
	// home matches a user's folder within a path, and in the name that Claude Code and pi make of a path.
	home = regexp.MustCompile(`(?i)\b(?:home|Users)(?:[/\\][^\s/\\]+)|(?:^|\B|[A-Z]-)-+(?:home|Users)-[^\s/\\-]+`)
	// ownHome is the name of this user's own folder, wherever that lies.
	ownHome = sync.OnceValue(func() *regexp.Regexp {
		dir, err := os.UserHomeDir()
		if name := filepath.Base(dir); err == nil && len(name) > 1 {
			return regexp.MustCompile(`(^|[\s("/\\])` + regexp.QuoteMeta(name) + `([/\\])`)
		}
		return regexp.MustCompile(`$^.`)
	})
)

// withoutPlaces cuts each absolute path down to its last name, and hides the name of any home folder.
func withoutPlaces(text string) string {
	text = folders.ReplaceAllString(ownHome().ReplaceAllString(text, "$1~$2"), "$1…/$2")
	return home.ReplaceAllString(text, "~")
}
