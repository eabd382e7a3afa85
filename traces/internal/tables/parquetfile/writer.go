package parquetfile

import (
	"bytes"
	"encoding/binary"
	"io"
	"slices"
	"strconv"
	"sync"
	"unsafe"

	"github.com/klauspost/compress/zstd"
	"github.com/parquet-go/parquet-go"
	parquetzstd "github.com/parquet-go/parquet-go/compress/zstd"
	"github.com/parquet-go/parquet-go/encoding/thrift"
	"github.com/parquet-go/parquet-go/format"

	"github.com/replay/replay/traces/internal/tables"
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
func NewWriter(w io.Writer, fields []tables.Field) *Writer {
	root := ordered{Group: parquet.Group{}}
	for _, f := range fields {
		root.Group[f.Name], root.names = parquet.Optional(nodeOf(f)), append(root.names, f.Name)
	}
	version := strconv.Itoa(tables.Version)
	file := parquet.NewGenericWriter[any](w, parquet.NewSchema(application, root),
		parquet.Compression(pageCodec{new(parquetzstd.Codec)}),
		parquet.PageBufferSize(pageSize), parquet.DataPageStatistics(false),
		parquet.CreatedBy(application, version, "parquet-go"), parquet.KeyValueMetadata(tables.VersionKey, version))
	return &Writer{file: file, names: root.names}
}

// nodeOf picks the encodings that are quickest to read. Packed differences
// leave zstd little to do.
func nodeOf(f tables.Field) parquet.Node {
	switch {
	case f.Kind == tables.Bool:
		return parquet.Leaf(parquet.BooleanType)
	case f.Kind == tables.Int:
		return parquet.Encoded(parquet.Int(64), &parquet.DeltaBinaryPacked)
	case f.Kind == tables.Time:
		return parquet.Encoded(parquet.Timestamp(parquet.Microsecond), &parquet.DeltaBinaryPacked)
	case f.Kind == tables.Float:
		return parquet.Leaf(parquet.DoubleType)
	case f.Kind == tables.Money:
		return parquet.Encoded(parquet.Decimal(tables.MoneyPlaces, tables.MoneyDigits,
			parquet.FixedLenByteArrayType(tables.MoneyBytes)), &parquet.RLEDictionary)
	case f.Name == tables.ID:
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
func (w *Writer) Write(rows int, cell tables.CellFunc) error {
	for from := 0; from < rows; from += batchRows {
		values := w.values[:min(rows-from, batchRows)]
		for i, column := range w.file.ColumnWriters() {
			last, value := tables.Cell{}, parquet.Value{}.Level(0, 0, i)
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

func valueOf(c tables.Cell) parquet.Value {
	switch c.Kind {
	case tables.Empty:
		return parquet.Value{}
	case tables.Bool:
		return parquet.BooleanValue(c.Value != 0)
	case tables.Int, tables.Time:
		return parquet.Int64Value(c.Value)
	case tables.Float:
		return parquet.DoubleValue(c.Float())
	}
	bytes := unsafe.Slice(unsafe.StringData(c.Text), len(c.Text)) // only read, so not copied
	if c.Kind == tables.Money {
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

// A groupFile is a Parquet file whose row groups are encoded apart and then joined. The
// library's writer takes a value for every cell, which costs several times as much as encoding
// whole runs of them.
type groupFile struct {
	out     io.Writer
	written int64
	names   []string
	footer  format.FileMetaData
}

// NewGroupFile begins a table with the types and checksums that a Writer gives.
func NewGroupFile(w io.Writer, fields []tables.Field) (tables.GroupFile, error) {
	// The footer of a table with no rows describes the columns, and lacks only the groups.
	var empty bytes.Buffer
	template := NewWriter(&empty, fields)
	if err := template.file.Close(); err != nil {
		return nil, err
	}
	footer, err := readFooter(bytes.NewReader(empty.Bytes()), int64(empty.Len()))
	if err != nil {
		return nil, err
	}
	f := &groupFile{out: w, names: template.names}
	if _, err := unmarshal(footer, &f.footer); err != nil {
		return nil, err
	}
	return f, f.write([]byte(Magic))
}

func (f *groupFile) write(data []byte) error {
	n, err := f.out.Write(data)
	f.written += int64(n)
	return err
}

func (f *groupFile) NewEncoder() tables.GroupEncoder { return &groupEncoder{file: f} }

func (f *groupFile) Close() error {
	sum := format.KeyValue{Key: checksumKey, Value: checksum(f.names, f.footer.NumRows, "")}
	f.footer.KeyValueMetadata = append(f.footer.KeyValueMetadata, sum)
	footer, err := thrift.Marshal(new(thrift.CompactProtocol), &f.footer)
	if err != nil {
		return err
	}
	return f.write(append(binary.LittleEndian.AppendUint32(footer, uint32(len(footer))), Magic...))
}

// A groupEncoder holds one row group. Until it is committed, its offsets count from its own start.
type groupEncoder struct {
	file   *groupFile
	chunks chunkEncoder
	group  format.RowGroup
}

func (e *groupEncoder) Encode(g *tables.Group) error {
	e.chunks.out = e.chunks.out[:0]
	e.group = format.RowGroup{NumRows: int64(g.Rows), Columns: make([]format.ColumnChunk, len(g.Columns))}
	for i := range g.Columns {
		meta := &e.group.Columns[i].MetaData
		if err := e.chunks.encode(&g.Columns[i], g.Rows, meta); err != nil {
			return err
		}
		e.group.TotalByteSize += meta.TotalUncompressedSize
		e.group.TotalCompressedSize += meta.TotalCompressedSize
	}
	return nil
}

func (e *groupEncoder) Commit() error {
	f := e.file
	e.group.FileOffset, e.group.Ordinal = f.written, int16(len(f.footer.RowGroups))
	for i := range e.group.Columns {
		meta := &e.group.Columns[i].MetaData
		meta.Type = f.footer.Schema[i+1].Type.V // the first element is the root
		meta.DataPageOffset += f.written
		if meta.Encoding[0] == format.RLEDictionary {
			meta.DictionaryPageOffset += f.written
		}
	}
	f.footer.RowGroups = append(f.footer.RowGroups, e.group)
	f.footer.NumRows += e.group.NumRows
	return f.write(e.chunks.out)
}
