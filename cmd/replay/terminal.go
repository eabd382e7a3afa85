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
)

// say writes a message for a person. It may quote a file, so nothing in it that a terminal
// would obey is let through.
func say(w io.Writer, format string, args ...any) {
	fmt.Fprintln(w, strings.Map(func(r rune) rune {
		if r != '\n' && (unicode.IsControl(r) || unicode.Is(unicode.Bidi_Control, r)) {
			return unicode.ReplacementChar
		}
		return r
	}, fmt.Sprintf(format, args...)))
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
