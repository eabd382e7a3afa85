package arrowfile

import (
	"bufio"
	"io"

	"github.com/apache/arrow/go/v17/arrow"
	"github.com/apache/arrow/go/v17/arrow/array"
	"github.com/apache/arrow/go/v17/arrow/decimal128"
	"github.com/apache/arrow/go/v17/arrow/ipc"

	"github.com/replay/replay/model"
	"github.com/replay/replay/traces/internal/tables"
)

var types = map[tables.Kind]arrow.DataType{
	tables.Bool:  arrow.FixedWidthTypes.Boolean,
	tables.Int:   arrow.PrimitiveTypes.Int64,
	tables.Time:  arrow.FixedWidthTypes.Timestamp_us,
	tables.Text:  arrow.BinaryTypes.String,
	tables.Money: &arrow.Decimal128Type{Precision: tables.MoneyDigits, Scale: tables.MoneyPlaces},
}

// A tableFile is a table that is being written in the file format.
type tableFile struct {
	out    *counter
	layout *arrow.Schema
	writer *ipc.FileWriter
}

// NewFile begins a table in which any cell may be empty.
func NewFile(w io.Writer, fields []tables.Field) (tables.GroupFile, error) {
	columns := make([]arrow.Field, len(fields))
	for i, f := range fields {
		columns[i] = arrow.Field{Name: f.Name, Type: types[f.Kind], Nullable: true}
	}
	layout, out := arrow.NewSchema(columns, nil), &counter{buffer: bufio.NewWriter(w)}
	writer, err := ipc.NewFileWriter(out, ipc.WithSchema(layout))
	return &tableFile{out, layout, writer}, err
}

func (f *tableFile) NewEncoder() tables.GroupEncoder {
	return &batchEncoder{f.writer, array.NewRecordBuilder(recycler{}, f.layout)}
}

func (f *tableFile) Close() error {
	if err := f.writer.Close(); err != nil {
		return err
	}
	return f.out.buffer.Flush()
}

// A batchEncoder makes a record batch of each group.
type batchEncoder struct {
	writer *ipc.FileWriter
	batch  *array.RecordBuilder
}

func (e *batchEncoder) Encode(g *tables.Group) error {
	e.batch.Reserve(g.Rows)
	for i, builder := range e.batch.Fields() {
		switch c := &g.Columns[i]; b := builder.(type) {
		case *array.BooleanBuilder:
			appendRuns(b, &c.Numbers, func(n int64) (bool, bool) { return n != 0, n != tables.Null })
		case *array.Int64Builder:
			appendRuns(b, &c.Numbers, func(n int64) (int64, bool) { return n, n != tables.Null })
		case *array.TimestampBuilder:
			appendRuns(b, &c.Numbers, func(n int64) (arrow.Timestamp, bool) { return arrow.Timestamp(n), n != tables.Null })
		case *array.Decimal128Builder:
			appendRuns(b, &c.Amounts, func(c model.Cost) (decimal128.Num, bool) {
				return decimal128.New(c.Known.Units()), !c.Unknown
			})
		case *array.StringBuilder:
			appendRuns(b, &c.Texts, func(text string) (string, bool) { return text, text != "" })
		}
	}
	return nil
}

// A builder gathers the cells of one column.
type builder[T any] interface {
	Append(value T)
	AppendNulls(n int)
}

// appendRuns appends every cell of the runs. Convert gives a cell's value, and whether it has one.
func appendRuns[Cell comparable, T any](b builder[T], runs *tables.Runs[Cell], convert func(Cell) (T, bool)) {
	for cell, n := range runs.All() {
		value, filled := convert(cell)
		if !filled {
			b.AppendNulls(n)
			continue
		}
		for range n {
			b.Append(value)
		}
	}
}

func (e *batchEncoder) Commit() error {
	batch := e.batch.NewRecord()
	defer batch.Release()
	return e.writer.Write(batch)
}

// A counter lets the library write to a pipe: it seeks only to learn where it is.
type counter struct {
	buffer  *bufio.Writer
	written int64
}

func (c *counter) Write(p []byte) (int, error) {
	n, err := c.buffer.Write(p)
	c.written += int64(n)
	return n, err
}

func (c *counter) Seek(int64, int) (int64, error) { return c.written, nil }
