package otel

import (
	"encoding/hex"
	"errors"
	"iter"
	"math"
	"strconv"

	"google.golang.org/protobuf/encoding/protowire"

	"github.com/replay/replay/model"
	"github.com/replay/replay/traces/internal/record"
	"github.com/replay/replay/traces/internal/tables"
)

// This file walks OTLP's protobuf by its field numbers. Generated code would need to be
// told which signal a file holds, and would copy every prompt to give a dozen numbers.

// A field is one of a message, told by its number and its wire type together. That
// keeps apart the three signals, whose batches are alike down to their records.
type field struct {
	number protowire.Number
	typ    protowire.Type
}

var (
	// In a batch, and at each level below it.
	resourcesField, resourceField = field{1, protowire.BytesType}, field{1, protowire.BytesType}
	scopesField, oldScopesField   = field{2, protowire.BytesType}, field{1000, protowire.BytesType}
	recordsField                  = field{2, protowire.BytesType}
	scopeField, scopeNameField    = field{1, protowire.BytesType}, field{1, protowire.BytesType}
	resourceAttributesField       = field{1, protowire.BytesType}

	spanTraceField, spanIDField    = field{1, protowire.BytesType}, field{2, protowire.BytesType}
	spanParentField, spanNameField = field{4, protowire.BytesType}, field{5, protowire.BytesType}
	spanStartField, spanEndField   = field{7, protowire.Fixed64Type}, field{8, protowire.Fixed64Type}
	spanAttributesField            = field{9, protowire.BytesType}
	spanStatusField, statusField   = field{15, protowire.BytesType}, field{3, protowire.VarintType}

	eventTimeField, eventObservedField   = field{1, protowire.Fixed64Type}, field{11, protowire.Fixed64Type}
	eventBodyField, eventAttributesField = field{5, protowire.BytesType}, field{6, protowire.BytesType}
	eventNameField                       = field{12, protowire.BytesType}

	keyField, valueField   = field{1, protowire.BytesType}, field{2, protowire.BytesType}
	stringField, boolField = field{1, protowire.BytesType}, field{2, protowire.VarintType}
	intField, doubleField  = field{3, protowire.VarintType}, field{4, protowire.Fixed64Type}
)

const statusError = 2

// A value is that of a field: its bytes, or its number.
type value struct {
	bytes  []byte
	number uint64
}

// A protoFile is a file that is being walked.
type protoFile struct {
	file
	damaged bool // the current batch
}

// fields yields the fields of a message, up to any damage.
func (f *protoFile) fields(message []byte) iter.Seq2[field, value] {
	return func(yield func(field, value) bool) {
		for len(message) > 0 && !f.damaged {
			number, typ, n := protowire.ConsumeTag(message)
			message = message[max(n, 0):]
			var v value
			switch {
			case n < 0 || typ == protowire.StartGroupType:
				n = -1
			case typ == protowire.BytesType:
				v.bytes, n = protowire.ConsumeBytes(message)
			case typ == protowire.VarintType:
				v.number, n = protowire.ConsumeVarint(message)
			case typ == protowire.Fixed64Type:
				v.number, n = protowire.ConsumeFixed64(message)
			default:
				n = protowire.ConsumeFieldValue(number, typ, message)
			}
			if f.damaged = n < 0; f.damaged || !yield(field{number, typ}, v) {
				return
			}
			message = message[n:]
		}
	}
}

// each yields the messages that stand in some fields of another.
func (f *protoFile) each(message []byte, wanted ...field) iter.Seq[[]byte] {
	return func(yield func([]byte) bool) {
		for id, v := range f.fields(message) {
			if (id == wanted[0] || id == wanted[len(wanted)-1]) && !yield(v.bytes) {
				return
			}
		}
	}
}

func (f *protoFile) batch(batch []byte) {
	f.damaged = false
	for resources := range f.each(batch, resourcesField) {
		var resource attributes
		for message := range f.each(resources, resourceField) {
			for pair := range f.each(message, resourceAttributesField) {
				f.attribute(&resource, pair)
			}
		}
		for scope := range f.each(resources, scopesField, oldScopesField) {
			var library string
			for message := range f.each(scope, scopeField) {
				for name := range f.each(message, scopeNameField) {
					library = textOf(name)
				}
			}
			for message := range f.each(scope, recordsField) {
				if r := f.entry(message); r != nil && !f.damaged {
					r.resource, r.scope, f.hasRecords = resource, library, true
					hold(&f.file, r)
				}
			}
		}
	}
	if f.damaged {
		f.Skip(errors.New("the batch is not valid protobuf"))
	}
}

// entry gives a span or a log event, and nil for a metric.
func (f *protoFile) entry(message []byte) *entry {
	for id := range f.fields(message) {
		switch id {
		case spanStartField, spanEndField:
			return f.span(message)
		case eventTimeField, eventObservedField, eventAttributesField:
			return f.event(message)
		}
	}
	f.hasMetrics = true
	return nil
}

func (f *protoFile) span(message []byte) *entry {
	r := &entry{}
	id := func(v value, size int) string {
		return hexID(hex.EncodeToString(v.bytes[:min(len(v.bytes), size)]), size)
	}
	for field, v := range f.fields(message) {
		switch field {
		case spanTraceField:
			r.trace = id(v, traceIDSize)
		case spanIDField:
			r.span = id(v, spanIDSize)
		case spanParentField:
			r.parent = id(v, spanIDSize)
		case spanNameField:
			r.name = textOf(v.bytes)
		case spanStartField:
			r.start = timeOf(v)
		case spanEndField:
			r.end = timeOf(v)
		case spanAttributesField:
			f.attribute(&r.own, v.bytes)
		case spanStatusField:
			for field, v := range f.fields(v.bytes) {
				r.failed = r.failed || field == statusField && v.number == statusError
			}
		}
	}
	return r
}

func (f *protoFile) event(message []byte) *entry {
	r := &entry{isEvent: true}
	for field, v := range f.fields(message) {
		switch {
		case field == eventTimeField && v.number != 0, field == eventObservedField && r.end == 0:
			r.end = timeOf(v)
		case field == eventBodyField:
			r.name = f.scalar(v.bytes)
		case field == eventNameField && r.name == "":
			r.name = textOf(v.bytes)
		case field == eventAttributesField:
			f.attribute(&r.own, v.bytes)
		}
	}
	return r
}

func (f *protoFile) attribute(into *attributes, pair []byte) {
	for name := range f.each(pair, keyField) {
		index, ok := wanted[string(name)]
		if !ok {
			return
		}
		for wrapped := range f.each(pair, valueField) {
			into.set(index, f.scalar(wrapped))
		}
		return
	}
}

// scalar gives a value as text, or nothing if it is a list, a map or bytes.
func (f *protoFile) scalar(wrapped []byte) string {
	for field, v := range f.fields(wrapped) {
		switch field {
		case stringField:
			return textOf(v.bytes)
		case boolField:
			return strconv.FormatBool(v.number != 0)
		case intField:
			return strconv.FormatInt(int64(v.number), 10)
		case doubleField:
			return strconv.FormatFloat(math.Float64frombits(v.number), 'f', -1, 64)
		}
	}
	return ""
}

func textOf(raw []byte) string {
	if len(raw) > tables.MaxText {
		return ""
	}
	return record.ValidText(raw)
}

// timeOf reads nanoseconds. A time that no trace can hold is none.
func timeOf(v value) model.Time {
	if t := model.Time(v.number / 1000); t < model.MaxTime {
		return t
	}
	return 0
}
