package arrowfile

import (
	"github.com/apache/arrow/go/v17/arrow/ipc"
	flatbuffers "github.com/google/flatbuffers/go"
)

// Places in the tables of Arrow's Message.fbs and Schema.fbs.
const (
	messageHeader                = 8
	schemaFields, schemaMetadata = 6, 8
	fieldType, fieldDictionary   = 8, 12
	fieldChildren, fieldMetadata = 14, 16
	dictionaryID, dictionaryData = 4, 6
	variadicCounts               = 12
)

// The types whose arrays have as many buffers as a batch says.
const binaryView, utf8View = 23, 24

// A shape checks the lengths in messages, by which the library sets memory aside unseen.
// It remembers how many view arrays the schema gives each batch, since the library reads
// a count for each, even past the end of their list.
type shape struct {
	recordViews     int
	dictionaryViews map[int64]int // by the dictionary's id
	items           int           // that the lists of the message in hand may yet have
}

// plausible reports whether the lists that a message announces could fit in it.
// It may panic if they do not.
func (s *shape) plausible(meta []byte, kind ipc.MessageType) bool {
	s.items = len(meta) / 4
	header := child(flatbuffers.Table{Bytes: meta, Pos: flatbuffers.GetUOffsetT(meta)}, messageHeader)
	views := s.recordViews
	switch kind {
	case ipc.MessageSchema:
		s.dictionaryViews = map[int64]int{}
		s.recordViews = s.fields(header, schemaFields, schemaMetadata, 0)
		return s.items >= 0
	case ipc.MessageDictionaryBatch:
		views, header = s.dictionaryViews[header.GetInt64Slot(dictionaryID, 0)], child(header, dictionaryData)
	}
	start, n := s.list(header, variadicCounts)
	for i := range n {
		if count := header.GetUint64(start + flatbuffers.UOffsetT(8*i)); count > uint64(len(meta)) {
			return false
		}
	}
	return s.items >= 0 && n >= views
}

func child(t flatbuffers.Table, slot flatbuffers.VOffsetT) flatbuffers.Table {
	return flatbuffers.Table{Bytes: t.Bytes, Pos: t.Indirect(t.Pos + flatbuffers.UOffsetT(t.Offset(slot)))}
}

func (s *shape) list(t flatbuffers.Table, slot flatbuffers.VOffsetT) (start flatbuffers.UOffsetT, n int) {
	offset := flatbuffers.UOffsetT(t.Offset(slot))
	if offset == 0 {
		return 0, 0
	}
	n = t.VectorLen(offset)
	if s.items -= n; s.items < 0 {
		return 0, 0
	}
	return t.Vector(offset), n
}

// fields walks the fields below t, and counts the view arrays among them that lie in no dictionary.
func (s *shape) fields(t flatbuffers.Table, children, metadata flatbuffers.VOffsetT, depth int) (views int) {
	if depth > maxDepth {
		s.items = -1
	}
	s.list(t, metadata)
	start, n := s.list(t, children)
	for i := range n {
		field := flatbuffers.Table{Bytes: t.Bytes, Pos: t.Indirect(start + flatbuffers.UOffsetT(4*i))}
		own := s.fields(field, fieldChildren, fieldMetadata, depth+1)
		if kind := field.GetByteSlot(fieldType, 0); kind == binaryView || kind == utf8View {
			own++
		}
		if field.Offset(fieldDictionary) == 0 {
			views += own
			continue
		}
		encoding := child(field, fieldDictionary)
		id := encoding.GetInt64Slot(dictionaryID, 0)
		s.dictionaryViews[id] = max(s.dictionaryViews[id], own)
	}
	return views
}
