// Package litellm reads the spend logs of LiteLLM's proxy, and the standard payload
// that it hands to loggers. Either has a row for each request to the gateway.
package litellm

import (
	"cmp"
	"slices"
	"strings"

	"github.com/replay/replay/model"
	"github.com/replay/replay/traces/internal/record"
)

// JSON is rows as JSON Lines, as a list, or as a page of the proxy's API.
var JSON = &record.Format{
	Name: "litellm", Standing: record.Gateway,
	Recognize: record.Recognize(
		record.Shape{"call_type", "startTime", "request_id"},
		record.Shape{"call_type", "startTime", "id"},
		record.Shape{"call_type", "request_id", "spend"},
		record.Shape{"data/call_type", "data/startTime", "data/request_id"},
	),
	Read: record.Read(readJSON),
}

// Table is the table of spend logs, exported from its database.
var Table = &record.Format{
	Name: "litellm", Standing: record.Gateway,
	Recognize: record.RecognizeTable("request_id", "call_type", "start_time", "prompt_tokens"),
	Read: record.Read(func(r *record.Reader) {
		record.TableRows(r, "request_id", "metadata", func(row *row) { row.add(r) })
	}),
}

type row struct {
	ID        record.Name `json:"id"`
	RequestID record.Name `json:"request_id"`
	Session   record.Name `json:"session_id"`
	Trace     record.Name `json:"trace_id"`
	CallType  record.Name `json:"call_type"`
	Status    record.Name `json:"status"`
	CacheHit  record.Name `json:"cache_hit"`
	Model     record.Name `json:"model"`
	User      record.Name `json:"user"`
	Team      record.Name `json:"team_id"`

	Start       record.Time `json:"startTime,case:ignore"`
	End         record.Time `json:"endTime,case:ignore"`
	FirstOutput record.Time `json:"completionStartTime,case:ignore"`

	Prompt     record.Count               `json:"prompt_tokens"`
	Completion record.Count               `json:"completion_tokens"`
	Total      record.Count               `json:"total_tokens"`
	Spend      record.Cost                `json:"spend"`
	Cost       record.Cost                `json:"response_cost"`
	Breakdown  record.Optional[breakdown] `json:"cost_breakdown"`
	Metadata   record.Embedded[metadata]  `json:"metadata"`
	// Response has the usage in payloads whose metadata does not.
	Response record.Optional[struct {
		Usage       *record.APIUsage `json:"usage"`
		ServiceTier record.Name      `json:"service_tier"`
	}] `json:"response"`
	Parameters record.Optional[struct {
		Effort    record.Optional[record.Name] `json:"reasoning_effort"`
		Reasoning effort                       `json:"reasoning"`
		Output    effort                       `json:"output_config"`
	}] `json:"model_parameters"`
}

type effort struct {
	Effort record.Name `json:"effort"`
}

// A breakdown says how a row's cost came about.
type breakdown struct {
	ServiceTier record.Name `json:"service_tier"`
	Discount    record.Cost `json:"discount_amount"`
	Margin      record.Cost `json:"margin_total_amount"`
}

type metadata struct {
	Breakdown record.Optional[breakdown] `json:"cost_breakdown"`
	Usage     *record.APIUsage           `json:"usage_object"`
	// Additional is all but the two main counts, and is all that early spend logs have.
	Additional *record.APIUsage `json:"additional_usage_values"`
	Status     record.Name      `json:"status"`
	User       record.Name      `json:"user_api_key_user_id"`
	Team       record.Name      `json:"user_api_key_team_id"`
	TeamName   record.Name      `json:"user_api_key_team_alias"`
}

func readJSON(r *record.Reader) {
	for range r.Objects() {
		var only row
		isPage := false
		page := func(key string) {
			if key != "data" {
				return
			}
			isPage = true
			for range r.Items() {
				if row := new(row); r.Decode(row) {
					row.add(r)
				}
			}
		}
		if r.DecodeRest(&only, page) && !isPage {
			only.add(r)
		}
	}
}

// conversations are in the names of the types of call that an agent's steps are.
var conversations = []string{"completion", "responses", "messages", "generate_content", "pass_through", "passthrough"}

func (row *row) add(r *record.Reader) {
	meta := &row.Metadata.Value
	api := cmp.Or(meta.Usage, row.Response.Value.Usage, meta.Additional, &record.APIUsage{})
	u := api.Usage()
	u.Input, u.Output, u.Total = cmp.Or(row.Prompt, u.Input), cmp.Or(row.Completion, u.Output), cmp.Or(u.Total, row.Total)
	u.CacheInside = true
	failed := cmp.Or(row.Status, meta.Status) == "failure"
	isStep := slices.ContainsFunc(conversations, func(name string) bool { return strings.Contains(string(row.CallType), name) })
	switch {
	case row.CacheHit.True():
		r.Note("LiteLLM answered a request from its own cache, so no provider was called, and it is not counted")
		return
	case strings.HasSuffix(string(row.CallType), "get_responses"): // it repeats the usage of an answer that has its own row
		return
	case failed && !u.Given():
		r.Note("a request through LiteLLM failed with no tokens, and is not counted")
		return
	case !isStep && !u.Given():
		if cmp.Or(row.Spend, row.Cost).USD != nil {
			r.Note("a request through LiteLLM was not billed by the token, such as one for a tool or an image, " +
				"so its cost is missing")
		} else {
			r.Note("a request through LiteLLM has neither tokens nor a cost, and is not counted")
		}
		return
	}
	settings := &row.Parameters.Value
	c := model.Call{
		ID: record.ResponseID(cmp.Or(row.RequestID, row.ID)), Time: row.Start.At, Model: string(row.Model),
		Effort:    cmp.Or(settings.Effort.Value, settings.Reasoning.Effort, settings.Output.Effort).Effort(),
		LatencyMS: record.Latency(row.Start.At, row.End.At),
		Labels: record.Label(record.Label(nil, "team", cmp.Or(meta.TeamName, row.Team, meta.Team)), "user",
			cmp.Or(row.User, meta.User)),
	}
	c.ID = cmp.Or(c.ID, model.Digest(row.Start, row.End, row.Model, u.Key()))
	if row.FirstOutput.At < row.End.At { // they are equal unless the answer was streamed
		c.FirstOutputMS = record.Latency(row.Start.At, row.FirstOutput.At)
	}
	if failed {
		c.Status = model.Cut
	}
	if !isStep {
		c.Kind, u.Read = model.Side, cmp.Or(u.Read, record.CountOf(0))
	}
	if prompt := u.Input.Or(0); u.Read.Or(0) <= prompt && u.Read.Or(0)+u.Write.Or(0) > prompt {
		u.Input = u.Input.Plus(u.Write) // early versions counted the reads in the prompt, but not the writes
	}
	r.Fill(&c, u)
	c.Logged = cmp.Or(row.Spend, row.Cost).USD
	api.Terms(&c)
	cost := cmp.Or(row.Breakdown.Value, meta.Breakdown.Value)
	c.ServiceTier = cmp.Or(c.ServiceTier, record.ServiceTier(row.Response.Value.ServiceTier, cost.ServiceTier))
	if cost.Discount.USD != nil || cost.Margin.USD != nil { // so that half price is not taken for a cheaper tier
		c.ServiceTier = cmp.Or(c.ServiceTier, "standard")
	}
	r.Note("LiteLLM records no turns, and gives each call a session of its own unless the client sends a session id; " +
		"without one, routing is replayed call by call")
	session := cmp.Or(string(row.Session), string(row.Trace), c.ID)
	if !strings.HasSuffix(string(row.CallType), "_batch") {
		r.Add(session, c)
		return
	}
	// The row is the sum of a batch's requests, so no one prompt was that long.
	c.ServiceTier = "batch"
	pieces := r.Split(c)
	for _, piece := range pieces {
		r.Add(session, piece)
	}
	if len(pieces) > 1 {
		r.Retract(session, c.ID)
	}
}
