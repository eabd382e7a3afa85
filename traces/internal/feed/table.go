package feed

import (
	"bufio"
	"bytes"
	"errors"
	"io"
	"iter"
	"slices"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/replay/replay/model/table"
	"github.com/replay/replay/traces/internal/importer"
)

// RecognizeTable gives the Recognize of a format that is exported as separated values
// with at least the given columns, spelled as table.ColumnName would.
func RecognizeTable(required ...string) func(importer.Head) bool {
	return func(head importer.Head) bool {
		if !head.Named && !slices.Contains([]string{".csv", ".tsv", ".txt", ".tab"}, head.Extension) {
			return false
		}
		t, err := table.NewReader(bytes.NewReader(head.Text), "", table.Schema{Required: required, Optional: traceColumns})
		return err == nil && !slices.ContainsFunc(traceColumns, func(name string) bool { return t.Index(name) >= 0 })
	}
}

// traceColumns mark a table in the trace schema, whose labels may have any name.
var traceColumns = []string{"session", "uncached_tokens"}

// IsJSON tells the JSON of a format from its table, before either is read.
func (r *Reader) IsJSON() bool {
	text := bufio.NewReader(r.File.Text)
	r.File.Text = text
	head, err := text.Peek(text.Size())
	if !errors.Is(err, io.EOF) {
		r.Fail(err)
	}
	head = bytes.TrimSpace(bytes.TrimPrefix(head, byteOrderMark))
	return bytes.HasPrefix(head, []byte("{")) || bytes.HasPrefix(head, []byte("["))
}

// Rows yields each row of a table as if it had been exported as JSON: an object of
// its cells that are not empty, as strings under the names of their columns. The
// columns whose names end in "_tokens" are counts, as a spreadsheet may write them.
func (r *Reader) Rows(required ...string) iter.Seq[[]byte] {
	return func(yield func([]byte) bool) {
		t, err := table.NewReader(r.File.Text, r.File.Path, table.Schema{Required: required})
		if r.Fail(err); err != nil {
			return
		}
		var object []byte
		for r.err == nil && t.Next() {
			object = append(object[:0], '{')
			for i, name := range t.Columns() {
				text := t.Text(i)
				if strings.HasSuffix(name, "_tokens") {
					text = t.Count(i).String()
				}
				if !t.Empty(i) {
					object, _ = jsontext.AppendQuote(object, name) // its one error is for bytes that it has replaced
					object, _ = jsontext.AppendQuote(append(object, ':'), text)
					object = append(object, ',')
				}
			}
			r.At(t.Line())
			if t.Err() != nil || !yield(append(bytes.TrimSuffix(object, []byte(",")), '}')) {
				break
			}
		}
		r.Fail(t.Err())
	}
}
