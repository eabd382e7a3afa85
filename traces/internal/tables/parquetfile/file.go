// Package parquetfile reads and writes the Parquet form of a table.
//
// Writing is parquet-go's. Reading uses its format and its encodings, but walks
// the pages here: the library allocates whatever a damaged count asks for, and
// running out of memory is the one panic that cannot be recovered from.
package parquetfile

import (
	"crypto/sha256"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"strconv"
	"strings"

	"github.com/cespare/xxhash/v2"
	"github.com/parquet-go/parquet-go/encoding/thrift"
	"github.com/parquet-go/parquet-go/format"

	"github.com/replay/replay/model/table"
	"github.com/replay/replay/traces/internal/tables"
)

// Magic begins and ends a Parquet file.
const Magic = "PAR1"

// Limits past which a file is refused.
const (
	maxFooter = 64 << 20
	maxPage   = 128 << 20 // bytes, decompressed
	maxOpen   = 512 << 20 // the pages of all columns that are open at once
)

const (
	application = "replay"
	noteKey     = "replay.note"
	checksumKey = "replay.checksum"
)

// A File is a trace whose footer has been read.
type File struct {
	Names []string // of the columns; empty for one that is ignored
	// Note is what Writer.Close was given. It is empty if another program has
	// written the file since, for they keep metadata while they move rows.
	Note   string
	Footer [sha256.Size]byte // its digest
	Groups []Group

	path    string
	r       io.ReaderAt
	columns []column
}

// A Group is a stretch of rows that can be read by itself.
type Group struct {
	Rows   int64
	before int64 // rows in earlier groups
	chunks []chunk
}

// A chunk is where the pages of one column of a group lie.
type chunk struct {
	start, end int64
	codec      format.CompressionCodec
	data       []byte // all of it, if it was read ahead
}

// Open reads a file's footer. The error for some other table wraps tables.ErrNoTrace.
func Open(path string, r io.ReaderAt, size int64) (*File, error) {
	f := &File{path: path, r: r}
	if err := f.open(size, f.checkTrace); err != nil {
		return nil, &table.Error{File: path, Err: err}
	}
	return f, nil
}

// open reads the footer. Check judges the columns, and blanks the names of those to ignore.
func (f *File) open(size int64, check func() error) error {
	footer, err := readFooter(f.r, size)
	if err != nil {
		return err
	}
	f.Footer = sha256.Sum256(footer)
	var meta format.FileMetaData
	if _, err := unmarshal(footer, &meta); err != nil {
		return damaged("its footer cannot be read")
	}
	if f.columns, err = columnsOf(meta.Schema); err != nil {
		return err
	}
	for _, c := range f.columns {
		f.Names = append(f.Names, c.name)
	}
	if err := f.readMetadata(&meta); err != nil {
		return err
	}
	if err := check(); err != nil {
		return err
	}
	return f.readGroups(&meta, size)
}

// Columns gives Names, and after them the columns in the folders of the path,
// unless this program wrote the file.
func (f *File) Columns() []string {
	if f.Note != "" {
		return f.Names
	}
	return tables.WithPartition(f.path, f.Names)
}

func (f *File) checkTrace() (err error) {
	if err := tables.CheckHeader(f.Columns()); err != nil {
		return err
	}
	for i, c := range f.columns {
		if c.kind != tables.Empty {
			continue
		}
		if f.Names[i], err = tables.Unreadable(c.name); err != nil {
			return err
		}
	}
	return nil
}

func readFooter(r io.ReaderAt, size int64) ([]byte, error) {
	var end [8]byte
	if size >= int64(len(Magic)+len(end)) {
		if _, err := r.ReadAt(end[:], size-8); err != nil && err != io.EOF {
			return nil, err
		}
	}
	length := int64(binary.LittleEndian.Uint32(end[:]))
	switch {
	case string(end[4:]) == "PARE":
		return nil, errors.New("the file is encrypted; write it again without encryption")
	case string(end[4:]) != Magic || length > size-8:
		return nil, damaged("it does not end as Parquet does, so it may be cut short")
	case length > maxFooter:
		return nil, fmt.Errorf("its footer is larger than the limit of %d MiB; write it with larger row groups", maxFooter>>20)
	}
	footer := make([]byte, length)
	_, err := r.ReadAt(footer, size-8-length)
	return footer, err
}

func (f *File) readMetadata(meta *format.FileMetaData) error {
	values := map[string]string{}
	for _, kv := range meta.KeyValueMetadata {
		values[kv.Key] = kv.Value
	}
	if err := tables.CheckVersion(values[tables.VersionKey]); err != nil {
		return err
	}
	if !strings.HasPrefix(meta.CreatedBy, application+" ") {
		return nil
	}
	if f.Note = values[noteKey]; values[checksumKey] != checksum(f.Names, meta.NumRows, f.Note) {
		return damaged("the checksum of its footer is wrong")
	}
	return nil
}

// checksum guards what Parquet's own checksums, which cover only pages, leave open.
func checksum(names []string, rows int64, note string) string {
	return strconv.FormatUint(xxhash.Sum64(fmt.Appendln(nil, names, rows, note)), 16)
}

func (f *File) readGroups(meta *format.FileMetaData, size int64) error {
	var rows int64
	for _, g := range meta.RowGroups {
		group := Group{Rows: g.NumRows, before: rows, chunks: make([]chunk, len(f.columns))}
		for i, c := range f.columns {
			if f.Names[i] == "" || g.NumRows == 0 {
				continue
			}
			if c.leaf >= len(g.Columns) {
				return damaged("a row group lacks a column")
			}
			m := &g.Columns[c.leaf].MetaData
			start := m.DataPageOffset
			if m.DictionaryPageOffset > 0 {
				start = min(start, m.DictionaryPageOffset)
			}
			if start < 0 || m.TotalCompressedSize < 0 || m.TotalCompressedSize > size-start ||
				m.NumValues != g.NumRows || m.Type != c.physical {
				return damaged(fmt.Sprintf("its footer contradicts itself on column %.80s", c.name))
			}
			group.chunks[i] = chunk{start: start, end: start + m.TotalCompressedSize, codec: m.Codec}
		}
		if rows += g.NumRows; rows < group.before {
			return damaged("a row group has a negative number of rows")
		}
		f.Groups = append(f.Groups, group)
	}
	if rows != meta.NumRows {
		return damaged("its row groups do not add up")
	}
	return nil
}

func damaged(how string) error {
	return fmt.Errorf("the Parquet file is damaged: %s; copy or write it again", how)
}

// unmarshal decodes the structure at the start of data, and gives its length.
func unmarshal(data []byte, v any) (n int, err error) {
	defer recoverAs(&err)
	r := &rationed{plainReader: new(thrift.CompactProtocol).NewReaderFromBytes(data), items: len(data) / 2}
	err = thrift.NewDecoder(r).Decode(v)
	return r.BytesRead(), err
}

// recoverAs turns a panic into an error. The library's decoders trust their input.
func recoverAs(err *error) {
	if fault := recover(); fault != nil {
		*err = damaged(fmt.Sprint(fault))
	}
}

// A rationed reader refuses lists and nesting that its data could not hold,
// before memory is set aside for them.
type rationed struct {
	plainReader
	items   int // that lists may yet have
	pending int // structures that are announced and not yet ended
}

// plainReader lets the interface be embedded, though it has a method named Reader.
type plainReader = thrift.Reader

const maxPending = 100_000

var errStructure = errors.New("not a structure of Parquet")

func (r *rationed) ReadField() (thrift.Field, error) {
	field, err := r.plainReader.ReadField()
	switch field.Type {
	case thrift.STOP:
		r.pending--
	case thrift.STRUCT:
		r.pending++
	}
	if r.pending > maxPending || field.Type == thrift.MAP || field.Type == thrift.SET {
		return field, errStructure
	}
	return field, err
}

func (r *rationed) ReadList() (thrift.List, error) {
	list, err := r.plainReader.ReadList()
	if r.items -= int(list.Size); list.Type == thrift.STRUCT {
		r.pending += int(list.Size)
	}
	if r.items < 0 || r.pending > maxPending || list.Type == thrift.LIST || list.Type == thrift.MAP || list.Type == thrift.SET {
		return list, errStructure
	}
	return list, err
}
