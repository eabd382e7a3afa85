// Package langfuse reads Langfuse's observations: a downloaded trace, a page of its
// API, or a batch or blob-storage export. Observations are spans by another name, so
// package spantree finds the calls among them.
package langfuse

import (
	"cmp"

	"github.com/replay/replay/model"
	"github.com/replay/replay/traces/internal/agentlog"
	"github.com/replay/replay/traces/internal/feed"
	"github.com/replay/replay/traces/internal/importer"
	"github.com/replay/replay/traces/internal/spantree"
)

// Format is any export, as JSON or as a table. They are one format because the
// observations of a trace and its session may be in different files.
var Format = &importer.Format{
	Name: "langfuse", Standing: importer.Tracer,
	Recognize: func(head importer.Head) bool { return isJSON(head) || isObservations(head) || isTraces(head) },
	Read:      feed.Read(read),
	Settle:    spantree.Settle,
}

var (
	isJSON = feed.Recognize(
		feed.Shape{"observations/traceId", "observations/startTime"},
		feed.Shape{"trace/projectId", "trace/bookmarked"},
		feed.Shape{"data/traceId", "data/startTime", "data/type"},
		feed.Shape{"traceId", "startTime", "parentObservationId"},
		feed.Shape{"traceId", "startTime", "usageDetails"},
		feed.Shape{"trace_id", "start_time", "parent_observation_id"},
		feed.Shape{"trace_id", "start_time", "usage_details"},
		feed.Shape{"bookmarked", "sessionId", "timestamp"},
		feed.Shape{"bookmarked", "session_id", "timestamp"},
	)
	isObservations = feed.RecognizeTable("id", "trace_id", "type", "start_time", "usage_details")
	isTraces       = feed.RecognizeTable("id", "session_id", "timestamp", "bookmarked")
)

// A row is an observation, or else a trace, which has no type. The API writes its
// keys in camel case, and blob storage with underscores.
type row struct {
	ID      feed.Name `json:"id"`
	Type    feed.Name `json:"type"`
	Trace   feed.Name `json:"traceId,case:ignore"`
	Parent  feed.Name `json:"parentObservationId,case:ignore"`
	Session feed.Name `json:"sessionId,case:ignore"`
	User    feed.Name `json:"userId,case:ignore"`
	Level   feed.Name `json:"level"`

	Name          feed.Optional[feed.Name] `json:"name"`
	Model         feed.Name                `json:"model"`
	ProvidedModel feed.Name                `json:"providedModelName,case:ignore"`
	Start         feed.Time                `json:"startTime,case:ignore"`
	End           feed.Time                `json:"endTime,case:ignore"`
	FirstOutput   feed.Time                `json:"completionStartTime,case:ignore"`

	Details feed.Embedded[feed.Details] `json:"usageDetails,case:ignore"`
	Costs   feed.Optional[struct {
		Total feed.Cost `json:"total"`
	}] `json:"costDetails,case:ignore"`
	Cost           feed.Cost `json:"totalCost,case:ignore"`
	CalculatedCost feed.Cost `json:"calculatedTotalCost,case:ignore"`
	// Usage is all that versions before 3 have.
	Usage feed.Optional[struct {
		Input  feed.Count `json:"input"`
		Output feed.Count `json:"output"`
		Total  feed.Count `json:"total"`
	}] `json:"usage"`
	Parameters feed.Optional[struct {
		Effort      feed.Name `json:"reasoning_effort"`
		ServiceTier feed.Name `json:"service_tier"`
	}] `json:"modelParameters,case:ignore"`
}

func read(r *feed.Reader) {
	if !isJSON(r.Head()) {
		feed.Rows(r, "id", "usage_details", func(row *row) { row.hold(r) })
		return
	}
	for range r.Objects() {
		readObject(r, false)
	}
}

// readObject takes a row, and the rows inside it. A download lists its observations
// both in its trace and beside it, and a listed trace has only their ids.
func readObject(r *feed.Reader, isDownloadedTrace bool) {
	inner := func(key string) {
		switch key {
		case "trace":
			readObject(r, true)
		case "observations", "data", "traces":
			for range r.Items() {
				if !isDownloadedTrace && r.IsObject() {
					readObject(r, false)
				}
			}
		}
	}
	if row := new(row); r.DecodeRest(row, inner) {
		row.hold(r)
	}
}

var roles = map[feed.Name]string{"GENERATION": spantree.Request, "EMBEDDING": spantree.Request, "AGENT": spantree.Agent, "TOOL": spantree.Tool}

func (row *row) hold(r *feed.Reader) {
	if row.ID == "" {
		return
	}
	labels := feed.Label(nil, "user", row.User)
	p := importer.Part{ID: string(row.ID), Parent: string(row.Parent), Session: string(row.Session), Role: roles[row.Type]}
	switch {
	case p.Role == spantree.Request:
		p.Call = row.call(r, labels)
	case labels != nil:
		p.Call = &model.Call{Time: max(row.Start.At, 1), Labels: labels}
	}
	if p.Role == spantree.Agent { // its usage is left out, for it is neither a call's nor their sum
		p.Name = string(cmp.Or(row.Name.Value, row.ID))
	}
	if row.Type == "" {
		p.ID = "trace"
	}
	r.Hold(string(cmp.Or(row.Trace, row.ID)), p)
}

func (row *row) call(r *feed.Reader, labels model.Labels) *model.Call {
	settings := &row.Parameters.Value
	c := &model.Call{
		ID: string(row.Trace + "/" + row.ID), Time: row.Start.At, Model: string(cmp.Or(row.Model, row.ProvidedModel)), Labels: labels,
		Logged: cmp.Or(row.Costs.Value.Total, row.Cost, row.CalculatedCost).USD,
		Effort: settings.Effort.Effort(), ServiceTier: feed.ServiceTier(settings.ServiceTier),
		LatencyMS: agentlog.Latency(row.Start.At, row.End.At), FirstOutputMS: agentlog.Latency(row.Start.At, row.FirstOutput.At),
	}
	if row.Level == "ERROR" {
		c.Status = model.Cut
	}
	d := row.Details.Value
	if old := row.Usage.Value; d == (feed.Details{}) {
		d = feed.Details{Input: old.Input, Output: old.Output, Total: old.Total}
	}
	if row.Type == "EMBEDDING" { // which has no cache and no output
		c.Kind, d.Read, d.Output = model.Side, feed.CountOf(0), cmp.Or(d.Output, feed.CountOf(0))
	}
	d.Fill(r, c)
	return c
}
