// Package table reads the tables that people save, and writes CSV that is safe
// to open in a spreadsheet.
//
// A file that went through a spreadsheet reads the same as a clean one, whatever
// its separator, decimal mark, title rows or spelling of headers. Where a cell
// has two readings the package picks neither: it stops with an [Error] that
// names the file, row, column and remedy.
package table

import (
	"bufio"
	"bytes"
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/shopspring/decimal"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/replay/replay/model"
)

// Limits past which a table is refused.
const (
	maxRowBytes   = 1 << 20
	maxColumns    = 1000
	maxTitleRows  = 50
	maxTitleBytes = 64 << 10 // the title rows and the header together
)

// Decode gives the text of r as UTF-8, without a byte-order mark. It takes
// UTF-8, and UTF-16 that begins with such a mark.
func Decode(r io.Reader) io.Reader {
	return transform.NewReader(r, unicode.BOMOverride(transform.Nop))
}

// A Reader reads a table a row at a time.
//
// Its getters take a column's index, and give their type's zero value for an
// empty cell and for the index -1. A bad cell gives that too, and ends the
// reading: check [Reader.Err] before acting on a row, or after the last.
type Reader struct {
	file      string
	input     *rationedReader
	rows      *csv.Reader
	skipped   int      // lines above the header
	header    []string // as written
	columns   []string
	positions []int // of each column in a row
	numbers   numberStyle

	row  []string
	line int
	err  error
}

// NewReader finds the header of the table in r. Errors call the table name.
func NewReader(r io.Reader, name string, schema Schema) (*Reader, error) {
	text := bufio.NewReaderSize(Decode(r), maxTitleBytes)
	head, err := text.Peek(maxTitleBytes)
	if err != nil && !errors.Is(err, io.EOF) {
		return nil, &Error{File: name, Err: err}
	}
	if !bytes.Contains(head, []byte("\n")) && bytes.Count(head, []byte("\r")) > 1 {
		return nil, &Error{File: name, Err: errors.New("the lines end in a bare carriage return; save the file as CSV UTF-8")}
	}
	h := findHeader(head, schema)
	t := &Reader{file: name, skipped: h.line - 1, line: h.line, numbers: styleFor(h.separator)}
	if t.columns, t.positions, err = h.columns(); err != nil {
		return nil, &Error{File: name, Line: h.line, Err: err}
	}
	_, _ = text.Discard(h.offset) // cannot fail: these bytes were peeked
	t.input = &rationedReader{r: text}
	t.rows = newCSVReader(t.input, h.separator)
	if t.read() && t.rows.InputOffset() > int64(maxTitleBytes-h.offset) {
		t.Fail(-1, fmt.Errorf("the header ends after the first %d KiB; shorten it or the rows above it", maxTitleBytes>>10))
	}
	if t.err != nil {
		return nil, t.err
	}
	t.header, t.row = slices.Clone(t.row), nil
	return t, nil
}

// Columns gives the names of the table's columns, in normal form and by index.
// Columns with no header, such as row numbers, are left out.
func (t *Reader) Columns() []string { return t.columns }

// Index gives the index of the named column, or -1.
func (t *Reader) Index(name string) int { return slices.Index(t.columns, name) }

// Line gives the line of the file on which the current row starts.
func (t *Reader) Line() int { return t.line }

// Err gives the first fault that was met, as an [*Error], or nil.
func (t *Reader) Err() error { return t.err }

// Fail ends the reading with a fault in a column of the current row, or in the
// whole row if col is -1. It does nothing if err is nil or after another fault.
func (t *Reader) Fail(col int, err error) {
	if err == nil || t.err != nil {
		return
	}
	fault := &Error{File: t.file, Line: t.line, Err: err}
	if col >= 0 {
		fault.Column = t.columns[col]
	}
	t.err = fault
}

// Next moves to the next row, and reports whether there is one. It passes over
// empty rows and repeats of the header.
func (t *Reader) Next() bool {
	for t.err == nil && t.read() {
		if blank(t.row) || slices.Equal(t.row, t.header) {
			continue
		}
		// Even an empty extra cell is refused: an unquoted 0,5 shifts the cells after it.
		named := t.positions[len(t.positions)-1] + 1
		if len(t.row) >= named && len(t.row) <= len(t.header) && blank(t.row[named:]) {
			return true
		}
		t.Fail(-1, fmt.Errorf("the row has %d cells and the header %d; "+
			"give each column one cell, and put quotes around a cell that holds %q",
			len(t.row), named, t.rows.Comma))
	}
	t.row = nil
	return false
}

func (t *Reader) read() bool {
	t.input.left = maxRowBytes
	row, err := t.rows.Read()
	if err == nil {
		line, _ := t.rows.FieldPos(0)
		t.row, t.line = row, t.skipped+line
		return true
	}
	var syntax *csv.ParseError
	switch {
	case errors.Is(err, io.EOF):
	case errors.As(err, &syntax):
		t.line = t.skipped + syntax.StartLine
		t.Fail(-1, errors.New(
			`a quote is misplaced or never closed; put quotes around the whole cell, and write a quote inside it as ""`))
	default:
		t.line++
		t.Fail(-1, err)
	}
	return false
}

func blank(cells []string) bool {
	return !slices.ContainsFunc(cells, func(cell string) bool { return strings.TrimSpace(cell) != "" })
}

// A rationedReader bounds the memory that one row can take.
type rationedReader struct {
	r    io.Reader
	left int
}

func (r *rationedReader) Read(p []byte) (int, error) {
	if r.left <= 0 {
		return 0, fmt.Errorf("the row is longer than %d MiB; look for a quote that is never closed", maxRowBytes>>20)
	}
	n, err := r.r.Read(p)
	r.left -= n
	return n, err
}

// Text gives a cell without the space around it, and without the apostrophe
// that keeps a spreadsheet from taking it for a formula. The string stays valid,
// but holds on to its whole row: clone what is kept for long.
func (t *Reader) Text(col int) string {
	text := t.cell(col)
	if !utf8.ValidString(text) {
		t.Fail(col, fmt.Errorf("%.40q is not UTF-8 text; save the file as CSV UTF-8", text))
		return ""
	}
	if strings.HasPrefix(text, "'") && looksLikeFormula(text) {
		return text[1:]
	}
	return text
}

// Count gives a cell as a whole number from 0 to [model.MaxCount].
func (t *Reader) Count(col int) model.Count { return get(t, col, t.numbers.count) }

// Score gives a cell as a number from 0 to 1. It may be written as a percentage.
func (t *Reader) Score(col int) model.Score { return get(t, col, t.numbers.score) }

// Decimal gives a cell as an exact number. It may carry a dollar sign.
func (t *Reader) Decimal(col int) decimal.NullDecimal { return get(t, col, t.numbers.decimal) }

// USD gives a cell as an amount of dollars, which must not be negative.
func (t *Reader) USD(col int) *model.USD {
	amount := t.Decimal(col)
	if !amount.Valid {
		return nil
	}
	if amount.Decimal.IsNegative() {
		t.Fail(col, fmt.Errorf("%s is negative; write what was charged, or leave the cell empty", amount.Decimal))
		return nil
	}
	return new(model.USDOf(amount.Decimal))
}

// Bool gives a cell as [ParseBool] reads it.
func (t *Reader) Bool(col int) bool { return get(t, col, ParseBool) }

// Time gives a cell as [ParseTime] reads it.
func (t *Reader) Time(col int) model.Time { return get(t, col, ParseTime) }

// Date gives the UTC day of a cell that [ParseTime] reads.
func (t *Reader) Date(col int) model.Date { return t.Time(col).Date() }

// Empty reports whether a cell holds nothing, or a mark for nothing such as NULL
// or N/A. All getters but Text take those for an empty cell.
func (t *Reader) Empty(col int) bool { return absent(t.cell(col)) }

func (t *Reader) cell(col int) string {
	if col < 0 || t.row == nil {
		return ""
	}
	return strings.TrimSpace(t.row[t.positions[col]])
}

func get[T any](t *Reader, col int, parse func(string) (T, error)) (value T) {
	if text := t.cell(col); !absent(text) {
		var err error
		value, err = parse(text)
		t.Fail(col, err)
	}
	return value
}

// absent knows how databases, R, pandas and spreadsheets write a missing value.
func absent(text string) bool {
	if text == "" {
		return true
	}
	if len(text) > len("null") || isDigit(text[0]) {
		return false
	}
	switch strings.ToLower(text) {
	case "null", "none", "na", "n/a", "#n/a", "<na>", "nan", "nat", `\n`, "-", "–", "—":
		return true
	}
	return false
}

// ParseBool reads true, yes, y, t, on or 1 and their opposites, in any case, and
// the words that spreadsheets in the main European languages write. Empty text
// is false.
func ParseBool(text string) (bool, error) {
	switch strings.ToLower(strings.TrimSpace(text)) {
	case "true", "t", "yes", "y", "on", "1", "1.0", "1,0",
		"wahr", "vrai", "verdadero", "verdadeiro", "vero", "waar":
		return true, nil
	case "", "false", "f", "no", "n", "off", "0", "0.0", "0,0",
		"falsch", "faux", "falso", "onwaar":
		return false, nil
	}
	return false, fmt.Errorf("%.40q is neither true nor false; write true or false", text)
}
