// Package otel reads the calls in OpenTelemetry's spans and log events.
//
// Every encoding is first brought to one form, the entry: json.go reads OTLP's JSON
// and the exports of Tempo and Jaeger, and proto.go the collector's protobuf. Then
// spans.go and events.go map the conventions of each writer. What a record means
// depends on its neighbours, which may be in another file, so records are held by
// trace or by session, and settled at the end.
package otel

import (
	"cmp"
	"encoding/base64"
	"encoding/hex"
	"slices"
	"strings"

	"github.com/replay/replay/model"
	"github.com/replay/replay/traces/internal/gateways/spantree"
	"github.com/replay/replay/traces/internal/record"
)

// An entry is a span or a log event.
type entry struct {
	isEvent             bool
	trace, span, parent string // in hex
	name                string
	scope               string     // the name of the library that wrote it
	start, end          model.Time // an event has only an end
	failed              bool
	own                 attributes

	resource attributes
	keys     uint64 // the bits of the keys that those have, since most are looked for in vain
	fault    error  // about the first attribute that was not of the sort asked for
}

// attributes are those of a record or a resource that some key names, as text.
type attributes []attribute

type attribute struct {
	name  int // an index of names
	value string
}

// A key is the names that writers give one attribute, the preferred one first. They are names[first:end].
type key struct {
	first, end int
	bit        uint64 // which other keys may have too
}

// names lists those of every key, and wanted gives their indexes. No other attribute is kept, so
// prompts go no further than the decoder.
var (
	names  []string
	bits   []uint64 // of the key of each
	wanted = map[string]int{}
)

// newKey takes names that no other key has.
func newKey(spellings ...string) key {
	k := key{len(names), len(names) + len(spellings), 1 << (len(names) % 64)}
	for _, name := range spellings {
		wanted[name], names, bits = len(names), append(names, name), append(bits, k.bit)
	}
	return k
}

// Attributes that spans and events share.
var (
	sessionKey = newKey("gen_ai.conversation.id", "session.id", "conversation.id", "langfuse.session.id",
		"traceloop.association.properties.session_id", "gcp.vertex.agent.session_id")
	serviceKey = newKey("service.name")
	userKey    = newKey("user.account_uuid", "user.account_id", "user.id", "enduser.id",
		"traceloop.association.properties.user_id")
	teamKey = newKey("team.id", "team.name", "team")
)

func (a *attributes) set(name int, value string) {
	if i := slices.IndexFunc(*a, func(held attribute) bool { return held.name == name }); i >= 0 {
		(*a)[i].value = value
		return
	}
	*a = append(*a, attribute{name, value})
}

// byName gives the attributes in the form from which the id of a span that has none is made.
func (a attributes) byName() map[string]string {
	values := map[string]string{}
	for _, held := range a {
		values[names[held.name]] = held.value
	}
	return values
}

// find gives the attribute that has a value under the best name of a key, or nil.
func (a attributes) find(k key) (best *attribute) {
	for i := range a {
		if held := &a[i]; held.name >= k.first && held.name < k.end && held.value != "" {
			best, k.end = held, held.name
		}
	}
	return best
}

// lookUp gives an attribute of the record, or failing that of its resource.
func (r *entry) lookUp(k key) (name, value string) {
	if r.keys&k.bit == 0 {
		return "", ""
	}
	found := r.own.find(k)
	if found == nil {
		found = r.resource.find(k)
	}
	if found == nil {
		return "", ""
	}
	return names[found.name], found.value
}

func (r *entry) has(k key) bool {
	_, value := r.lookUp(k)
	return value != ""
}

func get[T any](r *entry, k key, parse func(string) (T, error)) (value T) {
	name, text := r.lookUp(k)
	if text == "" {
		return value
	}
	value, err := parse(text)
	if err != nil && r.fault == nil {
		r.fault = &attributeError{name, err}
	}
	return value
}

type attributeError struct {
	name    string
	problem error
}

func (e *attributeError) Error() string { return e.name + " " + e.problem.Error() }

func (r *entry) text(k key) record.Name   { return get(r, k, record.ParseName) }
func (r *entry) count(k key) record.Count { return get(r, k, record.ParseCount) }

func (r *entry) cost(k key) *model.USD {
	_, text := r.lookUp(k)
	return record.ParseCost(text, 0).USD
}

// millis gives a duration, which may have a fraction. One that cannot be read is unknown.
func (r *entry) millis(k key) model.Count {
	_, text := r.lookUp(k)
	whole, _, _ := strings.Cut(text, ".")
	ms, _ := record.ParseCount(whole)
	return ms.Count
}

// labels gives those that say whose call it was.
func (r *entry) labels(f *file, agent record.Name) model.Labels {
	if values := [...]record.Name{agent, r.text(serviceKey), r.text(teamKey), r.text(userKey)}; values != f.lastValues {
		f.lastValues, f.lastLabels = values, nil
		for i, name := range [...]string{"agent", "service", "team", "user"} {
			f.lastLabels = record.Label(f.lastLabels, name, values[i])
		}
	}
	return f.lastLabels
}

// The names of groups begin with one of these.
const traceGroup, eventGroup = "trace ", "session "

// A file is one that is being walked, in any encoding.
type file struct {
	*record.Reader
	hasRecords, hasMetrics bool
	call                   model.Call // of the span in hand, which Hold copies
	// Neighbouring spans nearly always have one writer and the same labels, which are slow to make.
	lastWriter writer
	lastDigest string
	lastValues [4]record.Name
	lastLabels model.Labels
}

// finish refuses a file of nothing but metrics.
func (f *file) finish() {
	if f.hasMetrics && !f.hasRecords {
		f.Fail(errOnlyMetrics)
	}
}

// hold hands over what a record says, unless it is damaged.
func hold(reader *file, r *entry) {
	for _, list := range [...]attributes{r.own, r.resource} {
		for i := range list {
			r.keys |= bits[list[i].name]
		}
	}
	var group string
	var part record.Part
	if r.isEvent {
		part = r.event(reader)
		group = eventGroup + part.Session
	} else {
		part = r.spanPart(reader)
		group = traceGroup + cmp.Or(r.trace, part.ID)
	}
	if r.fault != nil {
		reader.Skip(r.fault)
	} else if !r.isEvent || part.Role != "" {
		reader.Hold(group, part)
	}
}

func settle(group string, parts []record.Part) error {
	if trace, ok := strings.CutPrefix(group, traceGroup); ok {
		for i := range parts {
			if p := &parts[i]; p.Call != nil && p.Call.ID == "" {
				p.Call.ID = trace + "/" + p.ID
			}
		}
		return spantree.Settle(trace, parts)
	}
	return settleEvents(strings.TrimPrefix(group, eventGroup), parts)
}

// hexID gives an id of so many bytes as OTLP's JSON should write it. General
// protobuf libraries write base64, and Jaeger drops leading zeros.
func hexID(text string, size int) string {
	if strings.HasSuffix(text, "=") {
		if raw, err := base64.StdEncoding.DecodeString(text); err == nil {
			text = hex.EncodeToString(raw)
		}
	}
	if strings.TrimRight(text, "0") == "" {
		return ""
	}
	if len(text) < 2*size {
		text = strings.Repeat("0", 2*size-len(text)) + text
	}
	return strings.ToLower(text)
}

// The sizes of ids, in bytes.
const traceIDSize, spanIDSize = 16, 8

// errOnlyMetrics passes over a file of metrics, which are sums over many calls.
var errOnlyMetrics = record.NotCounted("it holds OpenTelemetry metrics, which are sums and not calls; " +
	"export logs or traces as well")
