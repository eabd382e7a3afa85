package arrowfile

import (
	"encoding/binary"
	"errors"
	"fmt"
	"io"

	"github.com/apache/arrow/go/v17/arrow/ipc"
	"github.com/apache/arrow/go/v17/arrow/memory"
)

// Limits past which a file is refused.
const (
	maxBatch    = 256 << 20 // bytes, decompressed
	maxMetadata = 4 << 20
	maxDepth    = 64
)

var (
	errLargeBatch = fmt.Errorf("a batch is larger than the limit of %d MiB; write the file in smaller batches", maxBatch>>20)
	errBadSchema  = errors.New("its description of the columns cannot be read")
	errCutShort   = errors.New("it is cut short")
)

// messages takes the place of the library's message reader and allocator, which
// set aside whatever memory a damaged length asks for.
type messages struct {
	memory.GoAllocator
	r         *io.SectionReader
	footer    *io.SectionReader // nil for a stream, and once the schema is known
	offset    int64
	allocated int // since the last batch
	shape     shape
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
	if m.footer != nil {
		defer func() { m.footer = nil }()
		if bare.Type() != ipc.MessageSchema {
			m.offset = 0 // this message is read again next
			return m.schemaInFooter()
		}
	}
	if length > maxMetadata || !m.shape.plausible(meta, bare.Type()) {
		return nil, errBadSchema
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
