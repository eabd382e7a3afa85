package traces

import (
	"context"
	"encoding/json"
	"fmt"
	"io"

	"github.com/replay/replay/model"
	"github.com/replay/replay/traces/internal/merge"
	"github.com/replay/replay/traces/internal/parquetfile"
	"github.com/replay/replay/traces/internal/schema"
	"github.com/replay/replay/traces/internal/sink"
)

// Write stores the source's sessions as one Parquet file, which streams when it
// is opened by itself. They are merged as any rows are: calls are put in order,
// and those with the same id count once. The same sessions give the same bytes.
func Write(ctx context.Context, w io.Writer, source model.Source) error {
	merger := merge.New(sink.Budget)
	defer merger.Close()
	add := func(_ int, s *model.Session) error { return merger.Add(merge.Origin{}, s) }
	var err error
	if set, ok := source.(*Set); ok {
		err = set.each(ctx, cores(), true, add)
	} else {
		err = source.Each(ctx, 1, add)
	}
	if err != nil {
		return err
	}
	if err := merger.Resolve(ctx, cores()); err != nil {
		return err
	}
	out, err := newSealedWriter(w, merger.Labels(), merger.Columns(), seal{Files: 1})
	if err != nil {
		return err
	}
	if err := merger.Each(ctx, 1, func(_ int, s *merge.Session) error { return out.write(&s.Session) }); err != nil {
		return err
	}
	return out.close()
}

// A sealedWriter writes merged sessions, which come in order of hash.
type sealedWriter struct {
	file    *parquetfile.Writer
	seal    seal
	columns []schema.Column
	rows    int // in the current group
}

func newSealedWriter(w io.Writer, labels []string, columns []schema.Column, s seal) (*sealedWriter, error) {
	s.Clean = true
	for _, name := range labels {
		column, known := schema.Lookup(name)
		if known || name == "" || schema.Name(name) != name {
			return nil, fmt.Errorf("a label cannot be named %.80q; use lower-case words joined by underscores, and no column of the schema", name)
		}
		columns = append(columns, column)
	}
	if len(columns) > schema.MaxColumns {
		return nil, fmt.Errorf("the traces have more than %d columns in all; remove the labels that are not needed", schema.MaxColumns)
	}
	fields := make([]schema.Field, len(columns))
	for i, c := range columns {
		fields[i] = schema.Field{Name: c.Name, Kind: c.Kind()}
	}
	return &sealedWriter{file: parquetfile.NewWriter(w, fields), seal: s, columns: columns}, nil
}

func (w *sealedWriter) write(s *model.Session) error {
	if len(s.Calls) == 0 {
		return nil
	}
	hash := merge.Hash(s.ID)
	if w.rows == 0 {
		w.seal.Groups = append(w.seal.Groups, only(hash))
	}
	w.seal.Groups[len(w.seal.Groups)-1][1] = hash
	err := w.file.Write(len(s.Calls), func(row, column int) schema.Cell {
		if column == 0 {
			return schema.TextCell(s.ID)
		}
		return w.columns[column].Get(&s.Calls[row])
	})
	if err != nil {
		return err
	}
	if w.rows += len(s.Calls); w.rows < parquetfile.GroupRows {
		return nil
	}
	w.rows = 0
	return w.file.EndGroup()
}

func (w *sealedWriter) close() error {
	note, err := json.Marshal(w.seal)
	if err != nil {
		return err
	}
	return w.file.Close(string(note))
}
