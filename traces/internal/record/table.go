package record

import (
	"bufio"
	"bytes"
	"errors"
	"io"
	"slices"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/replay/replay/model/table"
	"github.com/replay/replay/traces/internal/tables/parquetfile"
)

// traceColumns mark a table in the trace schema, whose labels may have any name.
var traceColumns = []string{"session", "uncached_tokens"}

// RecognizeTable gives the Recognize of a format that is exported as separated values or
// Parquet, with at least the given columns. They are spelled as table.ColumnName would.
func RecognizeTable(required ...string) func(Head) bool {
	return func(head Head) bool {
		columns := head.Columns
		if head.Named || slices.Contains([]string{".csv", ".tsv", ".txt", ".tab"}, head.Extension) {
			if t, err := table.NewReader(bytes.NewReader(head.Text), "", table.Schema{Required: required}); err == nil {
				columns = t.Columns()
			}
		}
		has := func(name string) bool {
			return slices.Contains(columns, name) || slices.Contains(columns, strings.ReplaceAll(name, "_", ""))
		}
		return !slices.ContainsFunc(traceColumns, has) &&
			!slices.ContainsFunc(required, func(name string) bool { return !has(name) })
	}
}

// Head gives the start of the file, before any of it is read.
func (r *Reader) Head() Head {
	text := bufio.NewReaderSize(r.File.Text, HeadSize)
	r.File.Text = text
	head, err := text.Peek(HeadSize)
	if !errors.Is(err, io.EOF) {
		r.Fail(err)
	}
	return Head{Text: head}
}

// TableRows hands visit each row of a table, decoded as if it had been exported as JSON:
// an object of its cells that are not empty, as strings under the names of their
// columns. The header is known by the key column. The embedded column holds JSON that
// the format cannot do without, so it may not be of a type that has to be left out.
func TableRows[Row any](r *Reader, key, embedded string, visit func(*Row)) {
	var object []byte
	take := func(line int, names, cells []string) error {
		object = append(object[:0], '{')
		for i, text := range cells {
			if text != "" {
				object, _ = jsontext.AppendQuote(object, names[i]) // its one error is for bytes that it has replaced
				object, _ = jsontext.AppendQuote(append(object, ':'), text)
				object = append(object, ',')
			}
		}
		r.At(line)
		if row := new(Row); r.Unmarshal(append(bytes.TrimSuffix(object, []byte(",")), '}'), row) {
			visit(row)
		}
		return r.err
	}
	if bytes.HasPrefix(r.Head().Text, []byte(parquetfile.Magic)) && r.File.Bytes != nil {
		r.Fail(r.parquetRows(embedded, take))
	} else {
		r.Fail(r.textRows(key, take))
	}
}

func (r *Reader) parquetRows(embedded string, take func(line int, names, cells []string) error) error {
	var names []string
	row := 0
	return parquetfile.ScanText(r.ctx, r.File.Path, r.File.Bytes, []string{embedded}, func(cells []string) error {
		if names == nil {
			names = slices.Clone(cells)
			return nil
		}
		row++
		return take(row, names, cells)
	})
}

func (r *Reader) textRows(key string, take func(line int, names, cells []string) error) error {
	t, err := table.NewReader(r.File.Text, r.File.Path, table.Schema{Required: []string{key}})
	if err != nil {
		return err
	}
	cells := make([]string, len(t.Columns()))
	for t.Next() {
		for i, name := range t.Columns() {
			switch {
			case t.Empty(i):
				cells[i] = ""
			case strings.HasSuffix(name, "_tokens"): // which a spreadsheet may have written with separators
				cells[i] = t.Count(i).String()
			default:
				cells[i] = t.Text(i)
			}
		}
		if t.Err() != nil {
			break
		}
		if err := take(t.Line(), t.Columns(), cells); err != nil {
			return err
		}
	}
	return t.Err()
}
