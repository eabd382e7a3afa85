package report

import (
	"slices"

	"golang.org/x/text/language"
	"golang.org/x/text/message"

	"github.com/replay/replay/model"
)

// A Note is a caveat that travels with a result.
type Note struct {
	Code string `json:"code"` // stable, for programs
	Text string `json:"text"`
	// Warning is set if the input should be mended, and not merely borne in mind.
	Warning bool `json:"warning,omitempty"`
}

// Notes collects notes, each once.
type Notes []Note

// Add adds a caveat, formatted by Sprintf.
func (n *Notes) Add(code, format string, args ...any) {
	n.add(Note{Code: code, Text: Sprintf(format, args...)})
}

// Warn adds a warning, formatted by Sprintf.
func (n *Notes) Warn(code, format string, args ...any) {
	n.add(Note{Code: code, Text: Sprintf(format, args...), Warning: true})
}

func (n *Notes) add(note Note) {
	if note.Text = model.Mask(note.Text); !slices.Contains(*n, note) {
		*n = append(*n, note)
	}
}

// Sprintf is fmt.Sprintf with commas between the thousands of numbers.
func Sprintf(format string, args ...any) string {
	return message.NewPrinter(language.English).Sprintf(format, args...)
}
