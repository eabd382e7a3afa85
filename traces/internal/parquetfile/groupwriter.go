package parquetfile

import (
	"bytes"
	"encoding/binary"
	"io"

	"github.com/parquet-go/parquet-go/encoding/thrift"
	"github.com/parquet-go/parquet-go/format"

	"github.com/replay/replay/traces/internal/columnar"
	"github.com/replay/replay/traces/internal/schema"
)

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
func NewGroupFile(w io.Writer, fields []schema.Field) (columnar.File, error) {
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

func (f *groupFile) NewEncoder() columnar.Encoder { return &groupEncoder{file: f} }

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

func (e *groupEncoder) Encode(g *columnar.Group) error {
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
