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
)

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
		t.Fail(-1, fmt.Errorf("the row has %d cells and the header %d; give each column one cell, and put quotes around a cell that holds %q",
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
		t.Fail(-1, errors.New(`a quote is misplaced or never closed; put quotes around the whole cell, and write a quote inside it as ""`))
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
