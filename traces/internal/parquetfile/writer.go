package parquetfile

import (
	"io"
	"math/big"
	"slices"
	"strconv"
	"unsafe"

	"github.com/parquet-go/parquet-go"

	"github.com/replay/replay/traces/internal/schema"
)

// GroupRows is the number of rows after which a group should end.
const GroupRows = 1 << 16

const moneyBytes = 16

// A Writer writes a table with zstd and page checksums. The same rows give the
// same bytes.
type Writer struct {
	file    *parquet.Writer
	names   []string
	pending [][]parquet.Value // by column
	rows    int64
}

// NewWriter begins a table in which any cell may be empty.
func NewWriter(w io.Writer, fields []schema.Field) *Writer {
	root := ordered{Group: parquet.Group{}}
	for _, f := range fields {
		root.Group[f.Name], root.names = parquet.Optional(nodeOf(f)), append(root.names, f.Name)
	}
	version := strconv.Itoa(schema.Version)
	file := parquet.NewWriter(w, parquet.NewSchema(application, root), parquet.Compression(&parquet.Zstd),
		parquet.PageBufferSize(128<<10), parquet.DataPageStatistics(false),
		parquet.CreatedBy(application, version, "parquet-go"), parquet.KeyValueMetadata(schema.VersionKey, version))
	return &Writer{file: file, names: root.names, pending: make([][]parquet.Value, len(fields))}
}

// nodeOf picks the encodings that are quickest to read. Packed differences
// leave zstd little to do.
func nodeOf(f schema.Field) parquet.Node {
	switch {
	case f.Kind == schema.Bool:
		return parquet.Leaf(parquet.BooleanType)
	case f.Kind == schema.Int:
		return parquet.Encoded(parquet.Int(64), &parquet.DeltaBinaryPacked)
	case f.Kind == schema.Time:
		return parquet.Encoded(parquet.Timestamp(parquet.Microsecond), &parquet.DeltaBinaryPacked)
	case f.Kind == schema.Float:
		return parquet.Leaf(parquet.DoubleType)
	case f.Kind == schema.Money:
		return parquet.Encoded(parquet.Decimal(schema.MoneyPlaces, schema.MoneyDigits, parquet.FixedLenByteArrayType(moneyBytes)), &parquet.RLEDictionary)
	case f.Name == schema.ID:
		return parquet.Encoded(parquet.String(), &parquet.Plain)
	}
	return parquet.Encoded(parquet.String(), &parquet.RLEDictionary)
}

// ordered is a group whose fields keep their order. The library's sorts them by name.
type ordered struct {
	parquet.Group
	names []string
}

func (o ordered) Fields() []parquet.Field {
	return slices.SortedFunc(slices.Values(o.Group.Fields()), func(a, b parquet.Field) int {
		return slices.Index(o.names, a.Name()) - slices.Index(o.names, b.Name())
	})
}

// Write adds a row, which has a cell for each field, of its kind or empty.
func (w *Writer) Write(cells []schema.Cell) error {
	for i := range cells {
		value, level := parquet.Value{}, 0
		if cells[i].Kind != schema.Empty {
			value, level = valueOf(&cells[i]), 1
		}
		w.pending[i] = append(w.pending[i], value.Level(0, level, i))
	}
	if w.rows++; len(w.pending[0]) < batchRows {
		return nil
	}
	return w.drain()
}

func valueOf(c *schema.Cell) parquet.Value {
	switch c.Kind {
	case schema.Bool:
		return parquet.BooleanValue(c.Value != 0)
	case schema.Int, schema.Time:
		return parquet.Int64Value(c.Value)
	case schema.Float:
		return parquet.DoubleValue(c.Float())
	case schema.Money:
		n := c.Unscaled()
		if n.Sign() < 0 {
			n.Add(n, new(big.Int).Lsh(big.NewInt(1), 8*moneyBytes))
		}
		return parquet.FixedLenByteArrayValue(n.FillBytes(make([]byte, moneyBytes)))
	}
	return parquet.ByteArrayValue(unsafe.Slice(unsafe.StringData(c.Text), len(c.Text))) // only read, so not copied
}

func (w *Writer) drain() error {
	if len(w.pending[0]) == 0 {
		return nil
	}
	for i, column := range w.file.ColumnWriters() {
		if _, err := column.WriteRowValues(w.pending[i]); err != nil {
			return err
		}
		w.pending[i] = w.pending[i][:0]
	}
	return nil
}

// EndGroup writes out the rows since the last group, if there are any.
func (w *Writer) EndGroup() error {
	if err := w.drain(); err != nil {
		return err
	}
	return w.file.Flush()
}

// Close ends the file, and leaves in it a note for File.Note.
func (w *Writer) Close(note string) error {
	if err := w.EndGroup(); err != nil {
		return err
	}
	w.file.SetKeyValueMetadata(noteKey, note)
	w.file.SetKeyValueMetadata(checksumKey, checksum(w.names, w.rows, note))
	return w.file.Close()
}
