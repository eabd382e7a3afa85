package doc

import (
	"fmt"
	"io"
	"iter"
	"reflect"
	"strconv"

	"github.com/replay/replay/model/table"
)

// A Sheet is the flat table of exact values that CSV holds.
type Sheet struct {
	blank []Cell
	rows  iter.Seq[[]Cell]
}

// SheetOf makes a sheet with a row for each item. Rows are made only while CSV is written, so a
// long sheet is never whole in memory. Every item must give the same keys, and so must the zero
// value of T: that gives the header, which a sheet with no rows has too.
func SheetOf[T any](items iter.Seq[T], cells func(T) []Cell) Sheet {
	var zero T
	return Sheet{cells(zero), func(yield func([]Cell) bool) {
		items(func(item T) bool { return yield(cells(item)) })
	}}
}

// WriteCSV writes a document's sheet.
func (d *Document) WriteCSV(w io.Writer) error {
	out := table.NewWriter(w)
	for _, c := range d.Sheet.blank {
		if c.key != "" {
			out.Text(c.key)
		}
	}
	out.EndRow()
	for row := range d.Sheet.rows {
		for _, c := range row {
			if c.key == "" {
				continue
			}
			switch v := reflect.Indirect(reflect.ValueOf(c.value)); v.Kind() {
			case reflect.Invalid:
				out.Number("")
			case reflect.String:
				out.Text(v.String())
			case reflect.Float64:
				out.Number(strconv.FormatFloat(v.Float(), 'f', -1, 64))
			default:
				out.Number(fmt.Sprint(v.Interface()))
			}
		}
		out.EndRow()
	}
	return out.Flush()
}
