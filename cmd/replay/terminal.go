package main

import (
	"fmt"
	"io"
	"os"
	"strings"
	"sync"
	"time"
	"unicode"

	"github.com/schollz/progressbar/v3"
	"golang.org/x/term"

	"github.com/replay/replay/model"
	"github.com/replay/replay/model/report"
)

// say writes a message for a person. It may quote a file, so it lets through no key or address,
// and nothing that a terminal would obey. Each line after the first has a mark before it, so that
// quoted text cannot pass for a message of its own, or for a command to a CI runner.
func say(w io.Writer, format string, args ...any) {
	fmt.Fprintln(w, quoteMarks.Replace(printable(fmt.Sprintf(format, args...))))
}

func sayNote(w io.Writer, note report.Note) {
	if note.Warning {
		say(w, "warning: %s", note.Text)
	} else {
		say(w, "note: %s", note.Text)
	}
}

var quoteMarks = strings.NewReplacer("\n", "\n  | ", "##[", "## [")

func printable(text string) string {
	return strings.Map(func(r rune) rune {
		if r != '\n' && unicode.In(r, unicode.Cc, unicode.Bidi_Control, unicode.Zl, unicode.Zp) {
			return unicode.ReplacementChar
		}
		return r
	}, model.Mask(text))
}

// terminalWidth gives the columns of the terminal that w is, if it is one.
func terminalWidth(w io.Writer) (columns int, isTerminal bool) {
	f, ok := w.(*os.File)
	if !ok {
		return 0, false
	}
	columns, _, err := term.GetSize(int(f.Fd()))
	return columns, err == nil
}

// A progress is a bar on standard error, shown only on a terminal and once work has
// lasted long enough to want one.
type progress struct {
	mu    sync.Mutex
	w     io.Writer
	after time.Time
	bar   *progressbar.ProgressBar
}

func newProgress(stderr io.Writer) *progress {
	p := &progress{after: time.Now().Add(time.Second)}
	if _, ok := terminalWidth(stderr); ok {
		p.w = stderr
	}
	return p
}

// A bar that cannot be drawn is no reason to stop the work, so its errors are dropped.
func (p *progress) update(done, total int64) {
	if p.w == nil || total <= 0 || time.Now().Before(p.after) {
		return
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	const steps = 1000
	if p.bar == nil {
		p.bar = progressbar.NewOptions(steps, progressbar.OptionSetWriter(p.w), progressbar.OptionSetDescription("Reading"),
			progressbar.OptionThrottle(100*time.Millisecond), progressbar.OptionSetPredictTime(false))
	}
	_ = p.bar.Set(min(steps-1, int(float64(done)/float64(total)*steps)))
}

func (p *progress) clear() {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.bar != nil {
		_ = p.bar.Clear()
		p.bar = nil
	}
}
