package otel

import (
	"bytes"
	"cmp"
	"strings"
	"time"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/replay/replay/traces/internal/record"
)

// JSON is OTLP's JSON, as one document or a batch on each line, and the exports of Tempo and Jaeger.
var JSON = &record.Format{
	Name: "otel", Standing: record.Tracer,
	Recognize: record.Recognize(
		record.Shape{"resourceSpans"}, record.Shape{"resourceLogs"}, record.Shape{"resourceMetrics"},
		record.Shape{"resource_spans"}, record.Shape{"resource_logs"},
		record.Shape{"batches/resource/attributes"}, record.Shape{"batches/scopeSpans"}, record.Shape{"batches/instrumentationLibrarySpans"},
		record.Shape{"trace/resourceSpans"}, record.Shape{"result/resourceSpans"},
		record.Shape{"data/spans/spanID"}, record.Shape{"spans/spanID"},
	),
	Read:   record.Read(readJSON),
	Settle: settle,
}

// An item is a span or a log event, as OTLP or Jaeger writes it.
type item struct {
	Trace      record.Name `json:"traceId,case:ignore"`
	Span       record.Name `json:"spanId,case:ignore"`
	Parent     record.Name `json:"parentSpanId,case:ignore"`
	Name       shortText   `json:"name"`
	Start      record.Time `json:"startTimeUnixNano,case:ignore"`
	End        record.Time `json:"endTimeUnixNano,case:ignore"`
	Attributes attributes  `json:"attributes"`
	Status     struct {
		Code record.Name `json:"code"`
	} `json:"status"`

	Time     record.Time `json:"timeUnixNano,case:ignore"`
	Observed record.Time `json:"observedTimeUnixNano,case:ignore"`
	Event    shortText   `json:"eventName,case:ignore"`
	Body     shortText   `json:"body"`

	Operation    shortText   `json:"operationName"`
	Began        record.Time `json:"startTime"`
	Microseconds float64     `json:"duration"`
	Tags         attributes  `json:"tags"`
	Process      record.Name `json:"processID"`
	References   parentSpan  `json:"references"`
}

var failedKey = newKey("error", "otel.status_code")

func (it *item) entry(isEvent bool) *entry {
	r := &entry{
		isEvent: isEvent, trace: hexID(it.Trace, traceIDSize), span: hexID(it.Span, spanIDSize),
		parent: hexID(cmp.Or(it.Parent, record.Name(it.References)), spanIDSize),
		name:   string(cmp.Or(it.Name, it.Operation, it.Body, it.Event)),
		start:  it.Start.At, end: cmp.Or(it.End.At, it.Time.At, it.Observed.At),
		failed: it.Status.Code == "2" || it.Status.Code == "STATUS_CODE_ERROR",
		own:    it.Attributes,
	}
	if it.Began.At != 0 { // Jaeger's
		r.start, r.end, r.own = it.Began.At, it.Began.At.Add(time.Duration(min(max(it.Microseconds, 0), 1e15))*time.Microsecond), it.Tags
		_, failed := r.lookUp(failedKey)
		r.failed = failed == "true" || failed == "ERROR"
	}
	return r
}

// A shortText is a scalar, bare or in one of OTLP's wrappers. It is empty for
// anything else, and for a text too long to be a name.
type shortText string

const longestShortText = 4096

// UnmarshalJSONFrom takes any value.
func (s *shortText) UnmarshalJSONFrom(d *jsontext.Decoder) error {
	if d.PeekKind() == '{' {
		return record.Members(d, '{', func(wrapper []byte) error {
			if isBytes := bytes.HasPrefix(wrapper, []byte("bytes")); isBytes || d.PeekKind() == '{' || d.PeekKind() == 'n' {
				return record.Pass(d)
			}
			return s.UnmarshalJSONFrom(d)
		})
	}
	value, err := d.ReadValue()
	if err == nil && len(value) <= longestShortText {
		text, _ := record.Scalar(value)
		*s = shortText(text)
	}
	return err
}

// UnmarshalJSONFrom reads a list of keys and values. It takes most of the time that a
// file does, so it goes by tokens, and decodes only the values that are wanted.
func (a *attributes) UnmarshalJSONFrom(d *jsontext.Decoder) error {
	return record.Members(d, '[', func([]byte) error {
		var name string
		var value shortText
		named := false
		err := record.Members(d, '{', func(member []byte) error {
			switch {
			case string(member) == "key":
				key, err := d.ReadValue()
				name, named = wanted[string(record.Unquote(key))], true
				return err
			case string(member) == "value" && (name != "" || !named):
				return value.UnmarshalJSONFrom(d)
			}
			return record.Pass(d)
		})
		if name != "" {
			a.set(name, string(value))
		}
		return err
	})
}

// A parentSpan is the first span that a span of Jaeger's refers to as its parent.
type parentSpan record.Name

// UnmarshalJSONFrom reads a list of references.
func (p *parentSpan) UnmarshalJSONFrom(d *jsontext.Decoder) error {
	type reference struct {
		Type record.Name `json:"refType"`
		Span record.Name `json:"spanID"`
	}
	return record.Each(d, func(r *reference) {
		if *p == "" && r.Type == "CHILD_OF" {
			*p = parentSpan(r.Span)
		}
	})
}

// A jsonFile is a file that is being walked.
type jsonFile struct {
	*record.Reader
	hasRecords, hasMetrics bool
}

func readJSON(r *record.Reader) {
	f := jsonFile{Reader: r}
	for range r.Objects() {
		f.batch(&origin{})
	}
	if f.hasMetrics && !f.hasRecords {
		r.Fail(errOnlyMetrics)
	}
}

// An origin is the resource of some records, or the processes of a trace of Jaeger's.
// It may stand after them in the file, so they wait for it.
type origin struct {
	resources map[record.Name]attributes // by process; OTLP's has no name
	waiting   []waitingRecord
}

type waitingRecord struct {
	*entry
	process record.Name
	library *shortText
}

// mostWaiting bounds the memory that a file with no resources can take.
const mostWaiting = 10_000

// batch walks an object at any level above the records.
func (f *jsonFile) batch(o *origin) {
	for key := range f.Fields() {
		switch key = strings.ToLower(strings.ReplaceAll(key, "_", "")); key {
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
			var resource struct {
				Attributes attributes `json:"attributes"`
			}
			f.Decode(&resource)
			o.resources = map[record.Name]attributes{"": resource.Attributes}
		case "processes":
			o.resources = f.processes()
		case "resourcemetrics":
			f.hasMetrics = true
		default:
			f.records(o, key, new(shortText))
		}
	}
	f.release(o)
}

// scope walks the records of one library.
func (f *jsonFile) scope(o *origin) {
	var scope struct {
		Name shortText `json:"name"`
	}
	for key := range f.Fields() {
		if key = strings.ToLower(strings.ReplaceAll(key, "_", "")); key == "scope" || key == "instrumentationlibrary" {
			f.Decode(&scope)
		} else {
			f.records(o, key, &scope.Name)
		}
	}
}

// records takes a member if it is a list of spans or of events.
func (f *jsonFile) records(o *origin, key string, scope *shortText) {
	if key != "spans" && key != "logrecords" {
		return
	}
	for range f.Items() {
		var it item
		if f.hasRecords = true; f.Decode(&it) {
			o.waiting = append(o.waiting, waitingRecord{it.entry(key != "spans"), it.Process, scope})
		}
		if o.resources != nil || len(o.waiting) == mostWaiting {
			f.release(o)
		}
	}
}

func (f *jsonFile) release(o *origin) {
	for _, w := range o.waiting {
		w.resource, w.scope = o.resources[w.process], string(*w.library)
		hold(f.Reader, w.entry)
	}
	o.waiting = o.waiting[:0]
}

func (f *jsonFile) processes() map[record.Name]attributes {
	resources := map[record.Name]attributes{}
	for id := range f.Fields() {
		var process struct {
			Service shortText  `json:"serviceName"`
			Tags    attributes `json:"tags"`
		}
		if len(resources) < mostWaiting && f.Decode(&process) {
			process.Tags.set(serviceKey[0], string(process.Service))
			resources[record.Name(id)] = process.Tags
		}
	}
	return resources
}
