package otel

import (
	"bytes"
	"cmp"
	"strconv"
	"time"

	"github.com/replay/replay/model"
	"github.com/replay/replay/traces/internal/record"
)

// JSON is OTLP's JSON, as one document or a batch on each line, and the exports of Tempo and Jaeger.
var JSON = &record.Format{
	Name: "otel", Standing: record.Tracer,
	Recognize: record.Recognize(
		record.Shape{"resourceSpans"}, record.Shape{"resourceLogs"}, record.Shape{"resourceMetrics"},
		record.Shape{"resource_spans"}, record.Shape{"resource_logs"},
		record.Shape{"batches/resource/attributes"}, record.Shape{"batches/scopeSpans"},
		record.Shape{"batches/instrumentationLibrarySpans"},
		record.Shape{"trace/resourceSpans"}, record.Shape{"result/resourceSpans"},
		record.Shape{"data/spans/spanID"}, record.Shape{"spans/spanID"},
	),
	Read:   record.Read(readJSON),
	Settle: settle,
}

// An item is a span or a log event, as OTLP or Jaeger writes it.
type item struct {
	trace, span, parent, status string
	name, body, event           string
	start, end, time, observed  model.Time
	attributes                  attributes

	spare attributes // empty, with the memory of an item that is no longer needed

	// These are Jaeger's.
	operation, process, reference string
	began                         model.Time
	microseconds                  float64
	tags                          attributes
}

func (it *item) decode(d *record.Decoder) {
	*it = item{spare: it.spare}
	for key := range d.Fields() {
		switch string(key) {
		case "name":
			it.name = shortText(d)
		case "attributes":
			it.attributes = decodeAttributes(d, it.spare)
		case "status":
			for key := range d.Fields() {
				if string(key) == "code" {
					it.status = d.Scalar()
				}
			}
		case "body":
			it.body = shortText(d)
		case "operationName":
			it.operation = shortText(d)
		case "startTime":
			it.began = d.AnyTime()
		case "duration":
			it.microseconds, _ = strconv.ParseFloat(d.Scalar(), 64) // what is no number leaves the latency unknown
		case "tags":
			it.tags = decodeAttributes(d, nil)
		case "processID":
			it.process = d.Scalar()
		case "references":
			it.reference = decodeParent(d)
		default:
			if !it.decodeCompound(key, d) {
				it.decodeCompound(folded(make([]byte, 0, 32), key), d)
			}
		}
	}
}

// decodeCompound takes the members whose names have several words, which each library joins in
// its own way. It knows them as OTLP spells them, and folded.
func (it *item) decodeCompound(key []byte, d *record.Decoder) (known bool) {
	switch string(key) {
	case "traceId", "traceid":
		it.trace = d.Scalar()
	case "spanId", "spanid":
		it.span = d.Scalar()
	case "parentSpanId", "parentspanid":
		it.parent = d.Scalar()
	case "startTimeUnixNano", "starttimeunixnano":
		it.start = d.AnyTime()
	case "endTimeUnixNano", "endtimeunixnano":
		it.end = d.AnyTime()
	case "timeUnixNano", "timeunixnano":
		it.time = d.AnyTime()
	case "observedTimeUnixNano", "observedtimeunixnano":
		it.observed = d.AnyTime()
	case "eventName", "eventname":
		it.event = shortText(d)
	default:
		return false
	}
	return true
}

// folded appends a key in lower case, with nothing between its words.
func folded[Key string | []byte](to []byte, key Key) []byte {
	for i := range len(key) {
		switch c := key[i]; {
		case 'A' <= c && c <= 'Z':
			to = append(to, c+'a'-'A')
		case c != '_' && c != '-':
			to = append(to, c)
		}
	}
	return to
}

var failedKey = newKey("error", "otel.status_code")

func (it *item) entry(isEvent bool) entry {
	r := entry{
		isEvent: isEvent, trace: hexID(it.trace, traceIDSize), span: hexID(it.span, spanIDSize),
		parent: hexID(cmp.Or(it.parent, it.reference), spanIDSize),
		name:   cmp.Or(it.name, it.operation, it.body, it.event),
		start:  it.start, end: cmp.Or(it.end, it.time, it.observed),
		failed: it.status == "2" || it.status == "STATUS_CODE_ERROR",
		own:    it.attributes,
	}
	if it.began != 0 {
		took := time.Duration(min(max(it.microseconds, 0), 1e15)) * time.Microsecond
		r.start, r.end, r.own = it.began, it.began.Add(took), it.tags
		failed := r.own.find(failedKey)
		r.failed = failed != nil && (failed.value == "true" || failed.value == "ERROR")
	}
	return r
}

// shortText takes any value, and gives a scalar that is bare or in one of OTLP's wrappers. It gives
// nothing for anything else, and for a text too long to be a name.
func shortText(d *record.Decoder) (text string) {
	if !d.Is('{') {
		return d.OptionalScalar()
	}
	for wrapper := range d.Fields() {
		if !bytes.HasPrefix(wrapper, []byte("bytes")) && !d.Is('{') && !d.Is('n') {
			text = d.OptionalScalar()
		}
	}
	return text
}

// decodeAttributes takes a list of keys and values. That is most of a file, so it decodes only
// the values that are wanted.
func decodeAttributes(d *record.Decoder, list attributes) attributes {
	if !d.Is('[') {
		return nil
	}
	for range d.Items() {
		if !d.Is('{') {
			continue
		}
		var next attribute
		isWanted := false
		usual := d.Try(func() bool {
			if !d.Literal(`{"key":`) {
				return false
			}
			next.name, isWanted = wanted[string(d.Opening())]
			if !d.Literal(`,"value":{"stringValue":`) && !d.Literal(`,"value":{"intValue":`) {
				return false
			}
			if isWanted {
				next.value = d.OptionalScalar()
			} else {
				d.Skip()
			}
			return d.Literal("}}")
		})
		if !usual {
			next, isWanted = decodeAttribute(d)
		}
		if isWanted {
			list.set(next.name, next.value)
		}
	}
	return list
}

func decodeAttribute(d *record.Decoder) (a attribute, isWanted bool) {
	named := false
	for member := range d.Fields() {
		if string(member) == "key" {
			a.name, isWanted = wanted[string(d.Opening())]
			named = true
		} else if string(member) == "value" && (isWanted || !named) {
			a.value = shortText(d)
		}
	}
	return a, isWanted
}

// decodeParent takes the references of a span of Jaeger's, and gives the first that is to a parent.
func decodeParent(d *record.Decoder) (parent string) {
	if !d.Is('[') {
		return ""
	}
	for range d.Items() {
		var relation, span string
		for key := range d.Fields() {
			switch string(key) {
			case "refType":
				relation = d.Scalar()
			case "spanID":
				span = d.Scalar()
			}
		}
		if parent == "" && relation == "CHILD_OF" {
			parent = span
		}
	}
	return parent
}

// A description is a resource, a process of Jaeger's, or a library.
type description struct {
	name       string
	attributes attributes
}

func (o *description) decode(d *record.Decoder) {
	*o = description{}
	for key := range d.Fields() {
		switch string(key) {
		case "name", "serviceName":
			o.name = shortText(d)
		case "attributes", "tags":
			o.attributes = decodeAttributes(d, nil)
		}
	}
}

func readJSON(r *record.Reader) {
	f := jsonFile{file{Reader: r}}
	for range r.Objects() {
		f.batch(&origin{})
	}
	f.finish()
}

type jsonFile struct{ file }

// An origin is the resource of some records, or the processes of a trace of Jaeger's.
// It may stand after them in the file, so they wait for it.
type origin struct {
	resources map[string]attributes // by process; OTLP's has no name
	waiting   []waitingRecord
}

type waitingRecord struct {
	entry
	process string
	library *string
}

// mostWaiting bounds the memory that a file with no resources can take.
const mostWaiting = 10_000

// batch walks an object at any level above the records.
func (f *jsonFile) batch(o *origin) {
	for key := range f.Fields() {
		switch key = string(folded(nil, key)); key {
		case "trace", "result":
			f.batch(o)
		case "resourcespans", "resourcelogs", "batches", "data":
			for range f.Items() {
				f.batch(&origin{})
			}
		case "scopespans", "scopelogs", "instrumentationlibraryspans", "instrumentationlibrarylogs":
			for range f.Items() {
				f.scope(o)
			}
		case "resource":
			var resource description
			f.Walk(resource.decode)
			o.resources = map[string]attributes{"": resource.attributes}
		case "processes":
			o.resources = f.processes()
		case "resourcemetrics":
			f.hasMetrics = true
		default:
			f.records(o, key, new(string))
		}
	}
	f.release(o)
}

// scope walks the records of one library.
func (f *jsonFile) scope(o *origin) {
	var scope description
	for key := range f.Fields() {
		if key = string(folded(nil, key)); key == "scope" || key == "instrumentationlibrary" {
			f.Walk(scope.decode)
		} else {
			f.records(o, key, &scope.name)
		}
	}
}

// records takes a member if it is a list of spans or of events.
func (f *jsonFile) records(o *origin, key string, scope *string) {
	if key != "spans" && key != "logrecords" {
		return
	}
	var it item
	decode := it.decode
	for range f.Items() {
		if f.hasRecords = true; f.Walk(decode) {
			o.waiting = append(o.waiting, waitingRecord{it.entry(key != "spans"), it.process, scope})
		}
		if it.spare = nil; o.resources != nil || len(o.waiting) == mostWaiting {
			f.release(o)
			it.spare = it.attributes[:0]
		}
	}
}

func (f *jsonFile) release(o *origin) {
	for i := range o.waiting {
		w := &o.waiting[i]
		w.resource, w.scope = o.resources[w.process], *w.library
		hold(&f.file, &w.entry)
	}
	o.waiting = o.waiting[:0]
}

func (f *jsonFile) processes() map[string]attributes {
	resources := map[string]attributes{}
	for id := range f.Fields() {
		var process description
		if len(resources) < mostWaiting && f.Walk(process.decode) {
			process.attributes.set(serviceKey.first, process.name)
			resources[id] = process.attributes
		}
	}
	return resources
}
