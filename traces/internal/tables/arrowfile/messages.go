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

// Places in the Footer table of Arrow's File.fbs.
const footerVersion, footerSchema = 4, 6

// split gives the stream that a file holds between its magic and its footer, and
// that footer. A file in the stream format is given whole, with no footer.
func split(file *io.SectionReader) (stream, footer *io.SectionReader, err error) {
	const start, trailer = 8, 4 + len(FileMagic)
	var word [trailer]byte
	if _, err := file.ReadAt(word[:], 0); err != nil {
		return nil, nil, errCutShort
	}
	if string(word[:len(FileMagic)]) != FileMagic {
		return file, nil, nil
	}
	footerEnd := file.Size() - int64(trailer)
	n, _ := file.ReadAt(word[:], footerEnd)
	end := footerEnd - int64(binary.LittleEndian.Uint32(word[:]))
	if n < trailer || string(word[4:]) != FileMagic || end < start {
		return nil, nil, errCutShort
	}
	return io.NewSectionReader(file, start, end-start), io.NewSectionReader(file, end, footerEnd-end), nil
}

// schemaInFooter makes the message with which a stream should begin. Arrow for
// JavaScript leaves it out of a file, and describes the columns only in the
// footer. It may panic if the footer is damaged.
func (m *messages) schemaInFooter() (*ipc.Message, error) {
	if m.footer.Size() > maxMetadata {
		return nil, errBadSchema
	}
	data, err := io.ReadAll(m.footer)
	if err != nil {
		return nil, err
	}
	footer := flatbuffers.Table{Bytes: data, Pos: flatbuffers.GetUOffsetT(data)}

	// The offsets in a flatbuffer are relative, so a new message can hold the
	// footer's bytes as they are, and point at the schema among them.
	const fields, versionField, typeField, headerField = 4, 0, 1, 2
	b := flatbuffers.NewBuilder(len(data))
	firstByte := b.CreateByteVector(data) - flatbuffers.SizeUOffsetT // a builder counts from the end
	b.StartObject(fields)
	b.PrependInt16Slot(versionField, footer.GetInt16Slot(footerVersion, 0), 0)
	b.PrependByteSlot(typeField, byte(ipc.MessageSchema), 0)
	b.PrependUOffsetTSlot(headerField, firstByte-child(footer, footerSchema).Pos, 0)
	b.Finish(b.EndObject())
	if !m.shape.plausible(b.FinishedBytes(), ipc.MessageSchema) {
		return nil, errBadSchema
	}
	return ipc.NewMessage(memory.NewBufferBytes(b.FinishedBytes()), memory.NewBufferBytes(nil)), nil
}
