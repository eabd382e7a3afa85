// Package langfuse reads Langfuse's observations: a downloaded trace, a page of its
// API, or a batch or blob-storage export. Observations are spans by another name, so
// package spantree finds the calls among them.
package langfuse

import (
	"cmp"

	"github.com/replay/replay/model"
	"github.com/replay/replay/traces/internal/gateways/spantree"
	"github.com/replay/replay/traces/internal/record"
)

// Format is any export, as JSON or as a table. They are one format because the
// observations of a trace and its session may be in different files.
var Format = &record.Format{
	Name: "langfuse", Standing: record.Tracer,
	Recognize: func(head record.Head) bool { return isJSON(head) || isObservations(head) || isTraces(head) },
	Read:      record.Read(read),
	Settle:    spantree.Settle,
}

var (
	isJSON = record.Recognize(
		record.Shape{"observations/traceId", "observations/startTime"},
		record.Shape{"trace/projectId", "trace/bookmarked"},
		record.Shape{"data/traceId", "data/startTime", "data/type"},
		record.Shape{"traceId", "startTime", "parentObservationId"},
		record.Shape{"traceId", "startTime", "usageDetails"},
		record.Shape{"trace_id", "start_time", "parent_observation_id"},
		record.Shape{"trace_id", "start_time", "usage_details"},
		record.Shape{"bookmarked", "sessionId", "timestamp"},
		record.Shape{"bookmarked", "session_id", "timestamp"},
	)
	isObservations = record.RecognizeTable("id", "trace_id", "type", "start_time", "usage_details")
	isTraces       = record.RecognizeTable("id", "session_id", "timestamp", "bookmarked")
)

// A row is an observation, or else a trace, which has no type. The API writes its
// keys in camel case, and blob storage with underscores.
type row struct {
	ID      record.Name `json:"id"`
	Type    record.Name `json:"type"`
	Trace   record.Name `json:"traceId,case:ignore"`
	Parent  record.Name `json:"parentObservationId,case:ignore"`
	Session record.Name `json:"sessionId,case:ignore"`
	User    record.Name `json:"userId,case:ignore"`
	Level   record.Name `json:"level"`

	Name          record.Optional[record.Name] `json:"name"`
	Model         record.Name                  `json:"model"`
	ProvidedModel record.Name                  `json:"providedModelName,case:ignore"`
	Start         record.Time                  `json:"startTime,case:ignore"`
	End           record.Time                  `json:"endTime,case:ignore"`
	FirstOutput   record.Time                  `json:"completionStartTime,case:ignore"`

	Details record.Embedded[record.Details] `json:"usageDetails,case:ignore"`
	Costs   record.Optional[struct {
		Total record.Cost `json:"total"`
	}] `json:"costDetails,case:ignore"`
	Cost           record.Cost `json:"totalCost,case:ignore"`
	CalculatedCost record.Cost `json:"calculatedTotalCost,case:ignore"`
	// Usage is all that versions before 3 have.
	Usage record.Optional[struct {
		Input  record.Count `json:"input"`
		Output record.Count `json:"output"`
		Total  record.Count `json:"total"`
	}] `json:"usage"`
	Parameters record.Optional[struct {
		Effort      record.Name `json:"reasoning_effort"`
		ServiceTier record.Name `json:"service_tier"`
	}] `json:"modelParameters,case:ignore"`
}

func read(r *record.Reader) {
	if !isJSON(r.Head()) {
		record.TableRows(r, "id", "usage_details", func(row *row) { row.hold(r) })
		return
	}
	for range r.Objects() {
		readObject(r, false)
	}
}

// readObject takes a row, and the rows inside it. A download lists its observations
// both in its trace and beside it, and a listed trace has only their ids.
func readObject(r *record.Reader, isDownloadedTrace bool) {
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

var roles = map[record.Name]string{"GENERATION": spantree.Request, "EMBEDDING": spantree.Request,
	"AGENT": spantree.Agent, "TOOL": spantree.Tool}

func (row *row) hold(r *record.Reader) {
	if row.ID == "" {
		return
	}
	labels := record.Label(nil, "user", row.User)
	p := record.Part{ID: string(row.ID), Parent: string(row.Parent), Session: string(row.Session), Role: roles[row.Type]}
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

func (row *row) call(r *record.Reader, labels model.Labels) *model.Call {
	settings := &row.Parameters.Value
	c := &model.Call{
		ID: string(row.Trace + "/" + row.ID), Time: row.Start.At, Model: string(cmp.Or(row.Model, row.ProvidedModel)),
		Labels: labels,
		Logged: cmp.Or(row.Costs.Value.Total, row.Cost, row.CalculatedCost).USD,
		Effort: settings.Effort.Effort(), ServiceTier: record.ServiceTier(settings.ServiceTier),
		LatencyMS: record.Latency(row.Start.At, row.End.At), FirstOutputMS: record.Latency(row.Start.At, row.FirstOutput.At),
	}
	if row.Level == "ERROR" {
		c.Status = model.Cut
	}
	d := row.Details.Value
	if old := row.Usage.Value; d == (record.Details{}) {
		d = record.Details{Input: old.Input, Output: old.Output, Total: old.Total}
	}
	if row.Type == "EMBEDDING" { // which has no cache and no output
		c.Kind, d.Read, d.Output = model.Side, record.CountOf(0), cmp.Or(d.Output, record.CountOf(0))
	}
	d.Fill(r, c)
	return c
}
