package arrowfile

import (
	"encoding/binary"
	"errors"
	"fmt"
	"io"

	"github.com/apache/arrow/go/v17/arrow/ipc"
	"github.com/apache/arrow/go/v17/arrow/memory"
	flatbuffers "github.com/google/flatbuffers/go"
)

// Limits past which a file is refused.
const (
	maxBatch    = 256 << 20 // bytes, decompressed
	maxMetadata = 4 << 20
	maxDepth    = 64
)

var (
	errLargeBatch = fmt.Errorf("a batch is larger than the limit of %d MiB; write the file in smaller batches", maxBatch>>20)
	errCutShort   = errors.New("it is cut short")
)

// messages takes the place of the library's message reader and allocator, which
// set aside whatever memory a damaged length asks for.
type messages struct {
	memory.GoAllocator
	r         *io.SectionReader
	offset    int64
	allocated int // since the last batch
}

func (*messages) Retain()  {}
func (*messages) Release() {}

// Allocate panics past the limit. The library turns that into an error.
func (m *messages) Allocate(size int) []byte { return m.Reallocate(size, nil) }

func (m *messages) Reallocate(size int, b []byte) []byte {
	if size < 0 || size-len(b) > maxBatch-m.allocated {
		panic(errLargeBatch)
	}
	m.allocated += size - len(b)
	return m.GoAllocator.Reallocate(size, b)
}

func (m *messages) Message() (*ipc.Message, error) {
	const continuation = 0xffffffff
	if m.offset == m.r.Size() {
		return nil, io.EOF
	}
	length := uint32(continuation)
	for i := 0; i < 2 && length == continuation; i++ {
		word, err := m.take(4)
		if err != nil {
			return nil, err
		}
		length = binary.LittleEndian.Uint32(word)
	}
	if length == 0 {
		return nil, io.EOF
	}
	meta, err := m.take(int64(length))
	if err != nil {
		return nil, err
	}
	bare := ipc.NewMessage(memory.NewBufferBytes(meta), memory.NewBufferBytes(nil))
	if length > maxMetadata || !plausible(meta, bare.Type()) {
		return nil, errors.New("its description of the columns cannot be read")
	}
	body, err := m.take(bare.BodyLen())
	if err != nil {
		return nil, err
	}
	return ipc.NewMessage(memory.NewBufferBytes(meta), memory.NewBufferBytes(body)), nil
}

func (m *messages) take(n int64) ([]byte, error) {
	if n < 0 || n > m.r.Size()-m.offset {
		return nil, errCutShort
	}
	if n > maxBatch {
		return nil, errLargeBatch
	}
	data := make([]byte, n)
	if got, _ := m.r.ReadAt(data, m.offset); got < len(data) {
		return nil, errCutShort
	}
	m.offset += n
	return data, nil
}

// Places in the tables of Arrow's Message.fbs and Schema.fbs.
const (
	messageHeader                  = 8
	schemaFields, schemaMetadata   = 6, 8
	fieldChildren, fieldMetadata   = 14, 16
	dictionaryData, variadicCounts = 6, 12
)

// plausible reports whether the lists that a message announces could fit in it.
// It may panic if they do not.
func plausible(meta []byte, kind ipc.MessageType) bool {
	w := listWalker{items: len(meta) / 4}
	header := child(flatbuffers.Table{Bytes: meta, Pos: flatbuffers.GetUOffsetT(meta)}, messageHeader)
	switch kind {
	case ipc.MessageSchema:
		return w.fields(header, schemaFields, schemaMetadata, 0)
	case ipc.MessageDictionaryBatch:
		header = child(header, dictionaryData)
	}
	start, n := w.list(header, variadicCounts)
	for i := range n {
		if count := header.GetUint64(start + flatbuffers.UOffsetT(8*i)); count > uint64(len(meta)) {
			return false
		}
	}
	return w.items >= 0
}

func child(t flatbuffers.Table, slot flatbuffers.VOffsetT) flatbuffers.Table {
	return flatbuffers.Table{Bytes: t.Bytes, Pos: t.Indirect(t.Pos + flatbuffers.UOffsetT(t.Offset(slot)))}
}

type listWalker struct{ items int } // that lists may yet have

func (w *listWalker) list(t flatbuffers.Table, slot flatbuffers.VOffsetT) (start flatbuffers.UOffsetT, n int) {
	offset := flatbuffers.UOffsetT(t.Offset(slot))
	if offset == 0 {
		return 0, 0
	}
	n = t.VectorLen(offset)
	if w.items -= n; w.items < 0 {
		return 0, 0
	}
	return t.Vector(offset), n
}

func (w *listWalker) fields(t flatbuffers.Table, children, metadata flatbuffers.VOffsetT, depth int) bool {
	w.list(t, metadata)
	start, n := w.list(t, children)
	for i := range n {
		field := flatbuffers.Table{Bytes: t.Bytes, Pos: t.Indirect(start + flatbuffers.UOffsetT(4*i))}
		if depth == maxDepth || !w.fields(field, fieldChildren, fieldMetadata, depth+1) {
			return false
		}
	}
	return w.items >= 0
}
