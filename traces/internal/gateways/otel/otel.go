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
	fault    error // about the first attribute that was not of the sort asked for
}

// attributes are those of a record or a resource that some key names, as text.
type attributes map[string]string

// A key is the names that writers give one attribute, the preferred one first.
type key []string

// wanted maps every name of every key to itself, which saves a copy of it for each
// record. No other attribute is kept, so prompts go no further than the decoder.
var wanted = map[string]string{}

func newKey(names ...string) key {
	for _, name := range names {
		wanted[name] = name
	}
	return names
}

// Attributes that spans and events share.
var (
	sessionKey = newKey("gen_ai.conversation.id", "session.id", "conversation.id", "langfuse.session.id",
		"traceloop.association.properties.session_id", "gcp.vertex.agent.session_id")
	serviceKey = newKey("service.name")
	userKey    = newKey("user.account_uuid", "user.account_id", "user.id", "enduser.id", "traceloop.association.properties.user_id")
	teamKey    = newKey("team.id", "team.name", "team")
)

func (a *attributes) set(name, value string) {
	if *a == nil {
		*a = attributes{}
	}
	(*a)[name] = value
}

// lookUp gives an attribute of the record, or failing that of its resource.
func (r *entry) lookUp(k key) (name, value string) {
	for _, from := range [...]attributes{r.own, r.resource} {
		for _, name := range k {
			if value := from[name]; value != "" {
				return name, value
			}
		}
	}
	return "", ""
}

func get[T any](r *entry, k key, parse func(string) (T, error)) T {
	name, text := r.lookUp(k)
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
func (r *entry) labels(agent record.Name) model.Labels {
	labels := record.Label(record.Agent(agent, ""), "service", r.text(serviceKey))
	return record.Label(record.Label(labels, "team", r.text(teamKey)), "user", r.text(userKey))
}

// The names of groups begin with one of these.
const traceGroup, eventGroup = "trace ", "session "

// hold hands over what a record says, unless it is damaged.
func hold(reader *record.Reader, r *entry) {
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
		return spantree.Settle(trace, parts)
	}
	return settleEvents(strings.TrimPrefix(group, eventGroup), parts)
}

// hexID gives an id of so many bytes as OTLP's JSON should write it. General
// protobuf libraries write base64, and Jaeger drops leading zeros.
func hexID(id record.Name, size int) string {
	text := string(id)
	if strings.HasSuffix(text, "=") {
		if raw, err := base64.StdEncoding.DecodeString(text); err == nil {
			text = hex.EncodeToString(raw)
		}
	}
	if strings.Trim(text, "0") == "" {
		return ""
	}
	return strings.Repeat("0", max(0, 2*size-len(text))) + strings.ToLower(text)
}

// The sizes of ids, in bytes.
const traceIDSize, spanIDSize = 16, 8

// errOnlyMetrics passes over a file of metrics, which are sums over many calls.
var errOnlyMetrics = record.NotCounted("it holds OpenTelemetry metrics, which are sums and not calls; export logs or traces as well")
