package parquetfile

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"slices"

	"github.com/replay/replay/model/table"
	"github.com/replay/replay/traces/internal/tables"
)

// ReadText reads a small table that is no trace. It hands row the names of the columns, and
// then each row's cells as text, in a slice that it reuses. A column of a type that no cell
// can hold is left out, or refused if it is one of those wanted.
func ReadText(path string, data []byte, wanted []string, row func(cells []string) error) error {
	return ScanText(context.Background(), path, io.NewSectionReader(bytes.NewReader(data), 0, int64(len(data))), wanted, row)
}

// ScanText is ReadText for a file of any size.
func ScanText(ctx context.Context, path string, file *io.SectionReader, wanted []string, row func(cells []string) error) error {
	f := &File{path: path, r: file}
	if err := f.open(file.Size(), func() error { return f.checkFlat(wanted) }); err != nil {
		return &table.Error{File: path, Err: err}
	}
	cells := slices.DeleteFunc(slices.Clone(f.Names), func(name string) bool { return name == "" })
	if err := row(cells); err != nil {
		return err
	}
	rows := func(_, n int, vectors []tables.Vector) (err error) {
		for i := 0; i < n && err == nil; i++ {
			cells = cells[:0]
			for column, name := range f.Names {
				switch v := &vectors[column]; {
				case name == "":
				case v.Kind == tables.Empty:
					cells = append(cells, "")
				default:
					cells = append(cells, v.Cell(i).String())
				}
			}
			err = row(cells)
		}
		return err
	}
	var r Reader
	for i := range f.Groups {
		if err := r.scan(ctx, f, &f.Groups[i], f.Names, rows); err != nil {
			return err
		}
	}
	return nil
}

// ColumnNames gives the names of a file's columns, or none if its footer is damaged.
func ColumnNames(file *io.SectionReader) []string {
	f := &File{r: file}
	_ = f.open(file.Size(), func() error { return nil }) // whoever reads the rows meets the fault again
	return f.Names
}

func (f *File) checkFlat(wanted []string) error {
	if len(f.Names) > tables.MaxColumns {
		return fmt.Errorf("it has more than %d columns; remove those that are not needed", tables.MaxColumns)
	}
	for i, c := range f.columns {
		if c.kind == tables.Empty {
			if f.Names[i] = ""; slices.Contains(wanted, c.name) {
				return fmt.Errorf("column %s is nested, or of a type that cannot be read; cast it to text or a number", c.name)
			}
		}
	}
	return nil
}
