package arrowfile

import (
	"bufio"
	"io"

	"github.com/apache/arrow/go/v17/arrow"
	"github.com/apache/arrow/go/v17/arrow/array"
	"github.com/apache/arrow/go/v17/arrow/decimal128"
	"github.com/apache/arrow/go/v17/arrow/ipc"
	"github.com/apache/arrow/go/v17/arrow/memory"

	"github.com/replay/replay/traces/internal/schema"
)

var types = map[schema.Kind]arrow.DataType{
	schema.Bool:  arrow.FixedWidthTypes.Boolean,
	schema.Int:   arrow.PrimitiveTypes.Int64,
	schema.Time:  arrow.FixedWidthTypes.Timestamp_us,
	schema.Text:  arrow.BinaryTypes.String,
	schema.Money: &arrow.Decimal128Type{Precision: schema.MoneyDigits, Scale: schema.MoneyPlaces},
}

// A Writer writes a table in the file format.
type Writer struct {
	out   *counter
	file  *ipc.FileWriter
	batch *array.RecordBuilder
}

// NewWriter begins a table in which any cell may be empty. No field is of kind Float.
func NewWriter(w io.Writer, fields []schema.Field) (*Writer, error) {
	columns := make([]arrow.Field, len(fields))
	for i, f := range fields {
		columns[i] = arrow.Field{Name: f.Name, Type: types[f.Kind], Nullable: true}
	}
	layout, out := arrow.NewSchema(columns, nil), &counter{buffer: bufio.NewWriter(w)}
	file, err := ipc.NewFileWriter(out, ipc.WithSchema(layout))
	return &Writer{out, file, array.NewRecordBuilder(memory.DefaultAllocator, layout)}, err
}

// Write adds rows.
func (w *Writer) Write(rows int, cell schema.CellFunc) error {
	for column, b := range w.batch.Fields() {
		for row := range rows {
			appendCell(b, cell(row, column))
		}
	}
	return nil
}

func appendCell(b array.Builder, c schema.Cell) {
	switch c.Kind {
	case schema.Empty:
		b.AppendNull()
	case schema.Bool:
		b.(*array.BooleanBuilder).Append(c.Value != 0)
	case schema.Int:
		b.(*array.Int64Builder).Append(c.Value)
	case schema.Time:
		b.(*array.TimestampBuilder).Append(arrow.Timestamp(c.Value))
	case schema.Money:
		b.(*array.Decimal128Builder).Append(decimal128.FromBigInt(schema.Unscaled(c.Text)))
	default:
		b.(*array.StringBuilder).Append(c.Text)
	}
}

// EndGroup writes out the rows since the last batch.
func (w *Writer) EndGroup() error {
	batch := w.batch.NewRecord()
	defer batch.Release()
	return w.file.Write(batch)
}

// Close ends the file.
func (w *Writer) Close() error {
	if err := w.EndGroup(); err != nil {
		return err
	}
	if err := w.file.Close(); err != nil {
		return err
	}
	return w.out.buffer.Flush()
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
