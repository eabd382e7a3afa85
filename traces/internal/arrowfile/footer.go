package arrowfile

import (
	"encoding/binary"
	"io"

	"github.com/apache/arrow/go/v17/arrow/ipc"
	"github.com/apache/arrow/go/v17/arrow/memory"
	flatbuffers "github.com/google/flatbuffers/go"
)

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
