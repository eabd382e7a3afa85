package doc

import (
	"html"
	"io"
	"math"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"sync"

	"github.com/replay/replay/charts/internal/show"
)

// markdownLimit leaves room, in GitHub's 65,536 characters, for a workflow to add a link.
const markdownLimit = 60_000

// WriteMarkdown writes a comment for a pull request. Its first line is a hidden marker,
// by which a workflow finds the comment to update.
func (d *Document) WriteMarkdown(w io.Writer) error {
	page, err := fit(d, Markdown, markdownLimit, func(blocks []Block) (string, error) {
		return "<!-- replay:" + d.Kind + " -->\n" + markdownBlocks(blocks) + "\n", nil
	})
	if err == nil {
		_, err = io.WriteString(w, page)
	}
	return err
}

func markdownBlocks(blocks []Block) string {
	var parts []string
	for _, b := range blocks {
		parts = append(parts, markdownBlock(b))
	}
	return strings.Join(parts, "\n\n")
}

func markdownBlock(b Block) string {
	var lines []string
	switch b := b.(type) {
	case Headline:
		return "### " + escapeLine(b.Text)
	case Paragraph:
		return show.If(b.Tone != "" && b.Tone != Quiet, "> ") + escapeLine(b.Text)
	case List:
		for _, item := range b {
			lines = append(lines, "- "+escapeLine(item))
		}
	case Notes:
		for _, note := range b {
			lines = append(lines, "- "+show.If(note.Warning, "**Warning:** ")+
				strings.ReplaceAll(escapeLine(note.Text), "\n", "<br>"))
		}
	case Steps:
		return markdownSteps(b)
	case *Table:
		return markdownTable(b)
	case Group:
		if b.Folded {
			// Markdown is not read inside the summary, but mentions are.
			title := html.EscapeString(unlink(withoutPlaces(b.Title)))
			return "<details>\n<summary>" + title + "</summary>\n\n" + markdownBlocks(b.Blocks) + "\n\n</details>"
		}
		return "#### " + escapeLine(b.Title) + "\n\n" + markdownBlocks(b.Blocks)
	}
	return strings.Join(lines, "\n")
}

func markdownTable(t *Table) string {
	bars, numeric := t.HasBars(), t.Numeric()
	line := func(cells []string, bar string) string {
		return "| " + strings.Join(cells, " | ") + show.If(bars, " | "+bar) + " |"
	}
	var titles, rules []string
	for i, title := range t.Columns {
		titles, rules = append(titles, escape(title)), append(rules, "---"+show.If(numeric[i], ":"))
	}
	lines := []string{line(titles, ""), line(rules, "---")}
	for _, row := range t.Rows {
		var cells []string
		for _, cell := range row.Cells {
			cell = strings.ReplaceAll(escape(strings.TrimSpace(cell)), "\n", "<br>")
			stars := show.If(row.Strong && cell != "", "**")
			cells = append(cells, stars+cell+stars)
		}
		lines = append(lines, line(cells, textBar(row.Bar)))
	}
	return strings.Join(lines, "\n")
}

// textBar draws a share in eighths of a character.
func textBar(share float64) string {
	const width = 12
	if !(share > 0) {
		return ""
	}
	eighths := int(math.Ceil(min(share, 1) * width * 8))
	return "`" + strings.Repeat("█", eighths/8) + []string{"", "▏", "▎", "▍", "▌", "▋", "▊", "▉"}[eighths%8] + "`"
}

var (
	// markup matches what could be read as markup. It also matches, to leave them
	// alone, an underscore inside a word and a dollar before a digit, which cannot.
	markup = regexp.MustCompile("[[:alnum:]](_[[:alnum:]]+)+|\\$\\d|[\\\\`*_\\[\\]|~#$&<]")
	// opener matches the start of a line that would begin a quotation, list or rule.
	opener = regexp.MustCompile(`^([-+>=]|\d+[.)]( |$))`)
	// link and scheme match what GitHub turns into a mention, reference, link or emoji,
	// escaped or not, up to the place where it can be broken.
	link   = regexp.MustCompile(`(?i)@|#|\bgh-|\bwww`)
	scheme = regexp.MustCompile(`(:+)([^\s\d:]|\d[a-z]|\d{3,}:)`)
)

// escape makes text stay text within a line or a cell.
func escape(text string) string { return escapeKeepingPlaces(withoutPlaces(text)) }

func escapeKeepingPlaces(text string) string {
	return markup.ReplaceAllStringFunc(unlink(text), func(match string) string {
		switch {
		case len(match) > 1:
			return match
		case match == "<" || match == "&":
			return html.EscapeString(match)
		}
		return `\` + match
	})
}

// escapeLine is escape for text that begins a line.
func escapeLine(text string) string {
	return opener.ReplaceAllStringFunc(escape(strings.TrimSpace(text)), func(match string) string {
		digits := len(match) - len(strings.TrimLeft(match, "0123456789"))
		return match[:digits] + `\` + match[digits:]
	})
}

// unlink breaks each would-be link with a word joiner, which is not seen.
func unlink(text string) string {
	const joiner = "\u2060"
	return scheme.ReplaceAllString(link.ReplaceAllString(text, "${0}"+joiner), "${1}"+joiner+"${2}")
}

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
