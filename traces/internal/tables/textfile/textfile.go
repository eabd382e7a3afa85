// Package textfile reads the text forms of a trace: separated values, and JSON
// Lines. A table that is no trace gives an error that wraps schema.ErrNoTrace,
// before any of its rows is handed over.
package textfile

import (
	"bytes"
	"errors"
	"io"
	"slices"
	"strings"

	"github.com/replay/replay/model/table"
	"github.com/replay/replay/traces/internal/tables"
)

// IsJSON reports whether head is the start of JSON objects.
func IsJSON(head []byte) bool { return bytes.HasPrefix(bytes.TrimSpace(head), []byte("{")) }

// MayBeTable reports whether head could hold the header of a trace.
func MayBeTable(head []byte) bool {
	text := bytes.ToLower(head)
	return bytes.Contains(text, []byte("uncached")) || bytes.Contains(text, []byte("prompt_tokens"))
}

// ReadCSV hands the rows of a table that package table can read to sink, and
// gives the names of its columns.
func ReadCSV(path string, r io.Reader, sink tables.Sink) ([]string, error) {
	required, optional := tables.Names()
	inFolders := tables.PartitionOf(path, nil).Names
	optional = slices.Concat(optional, required)
	required = slices.DeleteFunc(required, func(name string) bool {
		return slices.Contains(inFolders, name) || tables.PromptReplaces(name)
	})
	t, err := table.NewReader(r, path, table.Schema{Required: required, Optional: slices.Concat(optional, inFolders)})
	if missing, ok := errors.AsType[*table.MissingColumnsError](err); ok {
		return nil, &table.Error{File: path, Err: tables.CheckHeader(tables.WithPartition(path, missing.Found))}
	}
	if err != nil {
		return nil, err
	}
	names := t.Columns()
	if err := tables.CheckHeader(tables.WithPartition(path, names)); err != nil {
		return nil, &table.Error{File: path, Err: err}
	}
	getters := make([]func() tables.Cell, len(names))
	for i, name := range names {
		getters[i] = getter(t, i, name)
	}
	if i := tables.PromptIndex(names); i >= 0 {
		getters[i] = func() tables.Cell { return tables.CountCell(t.Count(i)) }
	}
	var decoder tables.Decoder
	decoder.Reset(path, names, sink)
	cells := make([]tables.Cell, len(names))
	for t.Next() {
		for i, get := range getters {
			cells[i] = get()
		}
		if t.Err() != nil {
			break
		}
		if err := decoder.Row(t.Line(), cells); err != nil {
			return nil, err
		}
	}
	if t.Err() != nil {
		return nil, t.Err()
	}
	return tables.WithPartition(path, names), decoder.Flush()
}

// getter leaves numbers to the table, which knows the file's decimal mark.
func getter(t *table.Reader, i int, name string) func() tables.Cell {
	column, known := tables.Lookup(name)
	switch column.Kind() {
	case tables.Int:
		return func() tables.Cell { return tables.CountCell(t.Count(i)) }
	case tables.Float:
		return func() tables.Cell { return tables.ScoreCell(t.Score(i)) }
	case tables.Time:
		return func() tables.Cell {
			if t.Empty(i) {
				return tables.Cell{}
			}
			return tables.TimeCell(t.Time(i))
		}
	case tables.Money:
		return func() tables.Cell { return tables.USDCell(t.USD(i)) }
	}
	// Calls whose id is NULL are not all one call. But a session or a label may
	// be named NA, and "none" is an effort.
	verbatim := !known || name == tables.Session
	return func() tables.Cell {
		text := t.Text(i)
		if !verbatim && t.Empty(i) && (name != "effort" || !strings.EqualFold(text, "none")) {
			return tables.Cell{}
		}
		return tables.TextCell(text)
	}
}
