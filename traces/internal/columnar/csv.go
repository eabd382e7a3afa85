package columnar

import (
	"bytes"
	"io"

	"github.com/replay/replay/model"
	"github.com/replay/replay/model/table"
	"github.com/replay/replay/traces/internal/schema"
)

// NewCSV begins a table in CSV, whose text is made harmless as a table.Writer makes it.
func NewCSV(w io.Writer, fields []schema.Field) (File, error) {
	header := table.NewWriter(w)
	for _, f := range fields {
		header.Text(f.Name)
	}
	header.EndRow()
	return csvFile{w}, header.Flush()
}

type csvFile struct{ out io.Writer }

func (f csvFile) NewEncoder() Encoder { return &csvEncoder{out: f.out} }
func (f csvFile) Close() error        { return nil }

type csvEncoder struct {
	out  io.Writer
	text bytes.Buffer
}

func (e *csvEncoder) Encode(g *Group) error {
	e.text.Reset()
	csv := table.NewWriter(&e.text)
	cursors := make([]csvCursor, len(g.Columns))
	for row := range int32(g.Rows) {
		for i := range cursors {
			cursor, column := &cursors[i], &g.Columns[i]
			if row == cursor.end {
				cursor.nextRun(column)
			}
			if column.Kind == schema.Text {
				csv.Text(cursor.text)
			} else {
				csv.Number(cursor.text)
			}
		}
		csv.EndRow()
	}
	return csv.Flush()
}

func (e *csvEncoder) Commit() error {
	_, err := e.text.WriteTo(e.out)
	return err
}

// A csvCursor walks a column, and formats each run's value once.
type csvCursor struct {
	run  int    // the next one
	end  int32  // of the current one
	text string // of the current one
}

func (c *csvCursor) nextRun(column *Column) {
	switch column.Kind {
	case schema.Text:
		c.end, c.text = column.Texts.ends[c.run], column.Texts.Values[c.run]
	case schema.Money:
		c.end, c.text = column.Amounts.ends[c.run], amountText(column.Amounts.Values[c.run])
	default:
		numbers := schema.Vector{Kind: column.Kind, Values: column.Numbers.Values}
		c.end, c.text = column.Numbers.ends[c.run], numbers.Cell(c.run).String()
	}
	c.run++
}

func amountText(c model.Cost) string {
	if c.Unknown {
		return ""
	}
	return c.Known.String()
}
