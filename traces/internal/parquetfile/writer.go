package parquetfile

import (
	"io"
	"slices"
	"strconv"
	"sync"
	"unsafe"

	"github.com/klauspost/compress/zstd"
	"github.com/parquet-go/parquet-go"
	parquetzstd "github.com/parquet-go/parquet-go/compress/zstd"

	"github.com/replay/replay/traces/internal/schema"
)

// GroupRows is the number of rows after which a group should end.
const GroupRows = 1 << 16

const pageSize = 64 << 10 // bytes, before they are encoded

// A pageCodec compresses with a window that fits a page, where the library's own
// codec sets aside 16 MiB.
type pageCodec struct{ *parquetzstd.Codec }

// A higher level saves little on packed numbers, and takes longer to read.
var zstdEncoder = sync.OnceValue(func() *zstd.Encoder {
	// These options are valid, so there is no error. Pages have checksums of their own.
	e, _ := zstd.NewWriter(nil, zstd.WithEncoderLevel(zstd.SpeedFastest), zstd.WithEncoderConcurrency(1),
		zstd.WithWindowSize(4*pageSize), zstd.WithZeroFrames(true), zstd.WithEncoderCRC(false))
	return e
})

func (pageCodec) Encode(dst, src []byte) ([]byte, error) {
	return zstdEncoder().EncodeAll(src, dst[:0]), nil
}

// A Writer writes a table with zstd and page checksums. The same rows give the
// same bytes.
type Writer struct {
	file   *parquet.GenericWriter[any]
	names  []string
	values [batchRows]parquet.Value
	rows   int64
}

// NewWriter begins a table in which any cell may be empty.
func NewWriter(w io.Writer, fields []schema.Field) *Writer {
	root := ordered{Group: parquet.Group{}}
	for _, f := range fields {
		root.Group[f.Name], root.names = parquet.Optional(nodeOf(f)), append(root.names, f.Name)
	}
	version := strconv.Itoa(schema.Version)
	file := parquet.NewGenericWriter[any](w, parquet.NewSchema(application, root), parquet.Compression(pageCodec{new(parquetzstd.Codec)}),
		parquet.PageBufferSize(pageSize), parquet.DataPageStatistics(false),
		parquet.CreatedBy(application, version, "parquet-go"), parquet.KeyValueMetadata(schema.VersionKey, version))
	return &Writer{file: file, names: root.names}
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
		return parquet.Encoded(parquet.Decimal(schema.MoneyPlaces, schema.MoneyDigits, parquet.FixedLenByteArrayType(schema.MoneyBytes)), &parquet.RLEDictionary)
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

// Write adds rows, a column at a time.
func (w *Writer) Write(rows int, cell schema.CellFunc) error {
	for from := 0; from < rows; from += batchRows {
		values := w.values[:min(rows-from, batchRows)]
		for i, column := range w.file.ColumnWriters() {
			last, value := schema.Cell{}, parquet.Value{}.Level(0, 0, i)
			for row := range values {
				if c := cell(from+row, i); c != last {
					last, value = c, valueOf(c).Level(0, int(min(c.Kind, 1)), i)
				}
				values[row] = value
			}
			if _, err := column.WriteRowValues(values); err != nil {
				return err
			}
		}
	}
	w.rows += int64(rows)
	return nil
}

func valueOf(c schema.Cell) parquet.Value {
	switch c.Kind {
	case schema.Empty:
		return parquet.Value{}
	case schema.Bool:
		return parquet.BooleanValue(c.Value != 0)
	case schema.Int, schema.Time:
		return parquet.Int64Value(c.Value)
	case schema.Float:
		return parquet.DoubleValue(c.Float())
	}
	bytes := unsafe.Slice(unsafe.StringData(c.Text), len(c.Text)) // only read, so not copied
	if c.Kind == schema.Money {
		return parquet.FixedLenByteArrayValue(bytes)
	}
	return parquet.ByteArrayValue(bytes)
}

// EndGroup writes out the rows since the last group, if there are any.
func (w *Writer) EndGroup() error { return w.file.Flush() }

// Close ends the file, and leaves in it a note for File.Note.
func (w *Writer) Close(note string) error {
	w.file.SetKeyValueMetadata(noteKey, note)
	w.file.SetKeyValueMetadata(checksumKey, checksum(w.names, w.rows, note))
	return w.file.Close()
}
