package table

import (
	"encoding/csv"
	"io"
	"strings"
	"unicode"
)

// A Writer writes CSV a cell at a time. Text never reaches a spreadsheet as a
// formula, and a [Reader] reads it back as it was, but for control characters.
type Writer struct {
	csv *csv.Writer
	row []string
}

// NewWriter gives a Writer to w. Call [Writer.Flush] after the last row.
func NewWriter(w io.Writer) *Writer { return &Writer{csv: csv.NewWriter(w)} }

// Text adds cells of text to the row. One that begins with =, +, -, @, a tab or a
// carriage return gets an apostrophe before it. A character that a terminal would
// obey, or that reorders a line, becomes U+FFFD; tabs and line breaks stay.
func (w *Writer) Text(cells ...string) {
	for _, cell := range cells {
		if looksLikeFormula(cell) {
			cell = "'" + cell
		}
		w.row = append(w.row, strings.Map(harmless, cell))
	}
}

func harmless(r rune) rune {
	if ' ' <= r && r <= '~' || r == '\t' || r == '\n' || r == '\r' {
		return r
	}
	if unicode.In(r, unicode.Cc, unicode.Bidi_Control, unicode.Zl, unicode.Zp) {
		return unicode.ReplacementChar
	}
	return r
}

// Number adds cells to the row as they are. Each is a number that the program
// itself formatted, or is empty.
func (w *Writer) Number(cells ...string) { w.row = append(w.row, cells...) }

// EndRow writes the row and starts another.
func (w *Writer) EndRow() {
	_ = w.csv.Write(w.row) // the error is kept for Flush
	w.row = w.row[:0]
}

// Flush writes what is buffered, and gives the first error of any write.
func (w *Writer) Flush() error {
	w.csv.Flush()
	return w.csv.Error()
}

// looksLikeFormula looks past apostrophes, so that text which begins with its
// own apostrophe is told from text which was given one.
func looksLikeFormula(text string) bool {
	text = strings.TrimLeft(text, "'")
	return text != "" && strings.IndexByte("=+-@\t\r", text[0]) >= 0
}
