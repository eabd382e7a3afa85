package textfile

import (
	"errors"
	"io"
	"slices"
	"strings"

	"github.com/replay/replay/model/table"
	"github.com/replay/replay/traces/internal/schema"
)

// ReadCSV hands the rows of a table that package table can read to sink, and
// gives the names of its columns.
func ReadCSV(path string, r io.Reader, sink schema.Sink) ([]string, error) {
	required, optional := schema.Names()
	inFolders := schema.PartitionOf(path, nil).Names
	optional = slices.Concat(optional, required)
	required = slices.DeleteFunc(required, func(name string) bool { return slices.Contains(inFolders, name) || schema.PromptReplaces(name) })
	t, err := table.NewReader(r, path, table.Schema{Required: required, Optional: slices.Concat(optional, inFolders)})
	if missing, ok := errors.AsType[*table.MissingColumnsError](err); ok {
		return nil, &table.Error{File: path, Err: schema.CheckHeader(schema.WithPartition(path, missing.Found))}
	}
	if err != nil {
		return nil, err
	}
	names := t.Columns()
	if err := schema.CheckHeader(schema.WithPartition(path, names)); err != nil {
		return nil, &table.Error{File: path, Err: err}
	}
	getters := make([]func() schema.Cell, len(names))
	for i, name := range names {
		getters[i] = getter(t, i, name)
	}
	if i := schema.PromptIndex(names); i >= 0 {
		getters[i] = func() schema.Cell { return schema.CountCell(t.Count(i)) }
	}
	var decoder schema.Decoder
	decoder.Reset(path, names, sink)
	cells := make([]schema.Cell, len(names))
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
	return schema.WithPartition(path, names), decoder.Flush()
}

// getter leaves numbers to the table, which knows the file's decimal mark.
func getter(t *table.Reader, i int, name string) func() schema.Cell {
	column, known := schema.Lookup(name)
	switch column.Kind() {
	case schema.Int:
		return func() schema.Cell { return schema.CountCell(t.Count(i)) }
	case schema.Float:
		return func() schema.Cell { return schema.ScoreCell(t.Score(i)) }
	case schema.Time:
		return func() schema.Cell {
			if t.Empty(i) {
				return schema.Cell{}
			}
			return schema.TimeCell(t.Time(i))
		}
	case schema.Money:
		return func() schema.Cell { return schema.USDCell(t.USD(i)) }
	}
	// Calls whose id is NULL are not all one call. But a session or a label may
	// be named NA, and "none" is an effort.
	verbatim := !known || name == schema.Session
	return func() schema.Cell {
		text := t.Text(i)
		if !verbatim && t.Empty(i) && (name != "effort" || !strings.EqualFold(text, "none")) {
			return schema.Cell{}
		}
		return schema.TextCell(text)
	}
}
