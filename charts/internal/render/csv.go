package render

import (
	"fmt"
	"io"
	"reflect"
	"strconv"

	"github.com/replay/replay/charts/internal/doc"
	"github.com/replay/replay/model/table"
)

// CSV writes a document's sheet.
func CSV(w io.Writer, d *doc.Document) error {
	out := table.NewWriter(w)
	out.Text(d.Sheet.Columns...)
	out.EndRow()
	for row := range d.Sheet.All {
		for _, value := range row {
			switch v := reflect.Indirect(reflect.ValueOf(value)); v.Kind() {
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
