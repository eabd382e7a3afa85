package codex

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"io"
	"os"
	"path/filepath"
	"slices"

	"github.com/replay/replay/traces/internal/agentlog"
	"github.com/replay/replay/traces/internal/importer"
)

// Format is a rollout of Codex.
var Format = &importer.Format{
	Name: "codex", Standing: importer.AgentLog,
	Recognize: func(head importer.Head) bool { return Recognize(head.Text) },
	Read:      readFile,
	Folders:   folders,
	Lineage:   lineage,
	History:   readHistory,
}

// readFile puts a subagent of a subagent in the session of their root, which
// only the files between them name.
func readFile(_ context.Context, f *importer.File) error {
	log, err := Read(f.Path, f.Text, f.History)
	if err != nil {
		return err
	}
	if log.Parent != "" {
		for i := range log.Sessions {
			log.Sessions[i].ID = f.Root(log.Sessions[i].ID)
		}
		retracted := log.Retracted
		log.Retracted = nil
		for session, ids := range retracted {
			log.Retract(f.Root(session), ids...)
		}
	}
	return f.AddLog(log)
}

func folders(home string) []string {
	config := cmp.Or(os.Getenv("CODEX_HOME"), filepath.Join(home, ".codex"))
	return []string{filepath.Join(config, "sessions"), filepath.Join(config, "archived_sessions")}
}

func lineage(path string, text io.Reader) (thread, parent string) {
	start, err := Read(path, firstLines(text), func(string) agentlog.History { return nil })
	if err != nil {
		return "", "" // the fault shows when the whole file is read
	}
	return start.Thread, start.Parent
}

// firstLines gives the first two lines of r that are not blank.
func firstLines(r io.Reader) io.Reader {
	var lines []byte
	enough, taken := errors.New("enough"), 0
	_ = agentlog.Lines(r, func(_ int, line []byte, _ error) error { // a fault shows when the whole file is read
		if lines, taken = slices.Concat(lines, line, []byte("\n")), taken+1; taken == 2 {
			return enough
		}
		return nil
	})
	return bytes.NewReader(lines)
}
