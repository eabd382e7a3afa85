// Package atif reads trajectories in the Agent Trajectory Interchange Format, in which
// Harbor and other benchmark harnesses record a run.
package atif

import (
	"cmp"
	"fmt"

	"github.com/replay/replay/model"
	"github.com/replay/replay/traces/internal/record"
)

// Format is one trajectory or more, of any version.
var Format = &record.Format{
	Name: "atif", Standing: record.Trajectory,
	Recognize: record.Recognize(record.Shape{"schema_version=ATIF-*"}, record.Shape{"steps/step_id", "agent/name"}),
	Read:      record.Read(read),
}

type trajectory struct {
	ID      record.Name `json:"trajectory_id"`
	Session record.Name `json:"session_id"`
	Agent   struct {
		Name  record.Name `json:"name"`
		Model record.Name `json:"model_name"`
	} `json:"agent"`
	Final struct {
		Prompt record.Count           `json:"total_prompt_tokens"`
		Cached record.Count           `json:"total_cached_tokens"`
		Output record.Count           `json:"total_completion_tokens"`
		Extra  record.Optional[extra] `json:"extra"`
	} `json:"final_metrics"`

	calls     []model.Call
	subagents []*trajectory
	turns     record.Turns
	compacted bool
	uncounted int // the agent's steps that have no counts
}

type step struct {
	ID        record.Name  `json:"step_id"`
	Time      record.Time  `json:"timestamp"`
	Source    record.Name  `json:"source"`
	Model     record.Name  `json:"model_name"`
	Effort    record.Name  `json:"reasoning_effort"`
	Copied    record.Name  `json:"is_copied_context"`
	CallCount record.Count `json:"llm_call_count"`
	Metrics   struct {
		Prompt record.Count           `json:"prompt_tokens"`
		Cached record.Count           `json:"cached_tokens"`
		Output record.Count           `json:"completion_tokens"`
		Cost   record.Cost            `json:"cost_usd"`
		Extra  record.Optional[extra] `json:"extra"`
	} `json:"metrics"`
	Extra record.Optional[struct {
		Sidechain bool      `json:"is_sidechain"`
		Context   *struct{} `json:"context_management"`
	}] `json:"extra"`
}

// extra holds what the format has no field for. Converters copy the provider's usage
// into it, whole or in part, and some put that a level down.
type extra struct {
	record.APIUsage
	Nested     record.APIUsage `json:"usage"`
	Write      record.Count    `json:"cache_write_tokens"`
	WriteInput record.Count    `json:"cache_write_input_tokens"`
	Creation   record.Count    `json:"cache_creation_tokens"`
	TotalWrite record.Count    `json:"total_cache_creation_input_tokens"`
	Reasoning  record.Count    `json:"reasoning_tokens"`
}

// usage gives the counts of a step or of a whole run.
func (e *extra) usage(prompt, cached, output record.Count) record.Usage {
	flat, nested := e.Usage(), e.Nested.Usage()
	return record.Usage{
		CacheInside: true, Total: cmp.Or(flat.Total, nested.Total),
		Input: prompt, Output: output, Read: cmp.Or(cached, flat.Read, nested.Read), Long: cmp.Or(flat.Long, nested.Long),
		Write:     cmp.Or(flat.Write, nested.Write, e.Write, e.WriteInput, e.Creation, e.TotalWrite),
		Reasoning: cmp.Or(e.Reasoning, flat.Reasoning, nested.Reasoning),
	}
}

func read(r *record.Reader) {
	for range r.Objects() {
		if t := readTrajectory(r, 0, new(int)); t != nil {
			t.add(r)
		}
	}
}

// deepest is the limit on subagents within subagents.
const deepest = 32

// readTrajectory reads a run, or a subagent at some depth in one. Steps counts those of the whole run.
func readTrajectory(r *record.Reader, depth int, steps *int) *trajectory {
	if depth > deepest {
		r.Fail(fmt.Errorf("its subagents are nested deeper than the limit of %d; "+
			"save them as trajectories of their own", deepest))
		return nil
	}
	t := new(trajectory)
	lists := func(key string) {
		switch key {
		case "steps":
			for range r.Items() {
				if s := new(step); r.Decode(s) {
					t.step(r, s)
				}
				*steps++
				r.Limit(*steps)
			}
		case "subagent_trajectories":
			for range r.Items() {
				if sub := readTrajectory(r, depth+1, steps); sub != nil && len(sub.calls)+len(sub.subagents) > 0 {
					t.subagents = append(t.subagents, sub)
				}
			}
		}
	}
	if !r.DecodeRest(t, lists) {
		return nil
	}
	t.reconcile(r)
	return t
}

func (t *trajectory) step(r *record.Reader, s *step) {
	m, sidechain := &s.Metrics, s.Extra.Value.Sidechain
	u := m.Extra.Value.usage(m.Prompt, m.Cached, m.Output)
	switch {
	case s.Copied.True():
	case s.Source == "user" && !sidechain:
		t.turns.Prompt()
	case s.Extra.Value.Context != nil && !u.Given():
		t.compacted = true
	case u.Given():
		// A run's files may share every id, and each numbers its steps from 1.
		c := model.Call{
			ID: model.Digest(s.ID, s.Time, m.Prompt, m.Output), Time: s.Time.At, Turn: t.turns.Next(),
			Model: string(s.Model), Effort: s.Effort.Effort(), Compacted: t.compacted, Logged: m.Cost.USD,
		}
		if t.compacted = false; sidechain {
			c.Thread = "sidechain"
		}
		r.Fill(&c, u)
		if m.Extra.Value.Terms(&c); s.CallCount.Or(1) > 1 {
			r.Note("a step of a trajectory is the sum of several calls, and is booked as side calls, which no arm routes")
			t.calls = r.Append(t.calls, r.Split(c)...)
		} else {
			t.calls = r.Append(t.calls, c)
		}
	case s.Source == "agent" && s.CallCount.Or(1) > 0:
		t.uncounted++
	}
}

// sum adds up the calls, with or without those of the subagents.
func (t *trajectory) sum(s *record.Sum, subagents bool) {
	for i := range t.calls {
		s.Add(&t.calls[i])
	}
	for _, sub := range t.subagents {
		if subagents {
			sub.sum(s, true)
		}
	}
}

// reconcile holds the steps against the totals, which may or may not cover the subagents.
func (t *trajectory) reconcile(r *record.Reader) {
	final := t.Final.Extra.Value.usage(t.Final.Prompt, t.Final.Cached, t.Final.Output)
	var own, all record.Sum
	t.sum(&own, false)
	t.sum(&all, true)
	agrees := func(s record.Sum) bool {
		return final.Input.Or(s.Prompt()) == s.Prompt() && final.Output.Or(s.Output()) == s.Output()
	}
	switch {
	case !final.Given():
		r.File.Note("a step of a trajectory has no token counts, so its call is missing", t.uncounted)
	case all == record.Sum{}:
		r.Note("a trajectory gives only its totals, which are booked as side calls that no arm routes")
		c := model.Call{ID: model.Digest(final.Key()), Turn: "1"}
		r.Fill(&c, final)
		t.calls = r.Split(c)
	case final.Input.Or(0) > all.Prompt() || final.Output.Or(0) > all.Output():
		r.Note("the final_metrics of a trajectory exceed the sum of its steps; the steps are counted, so calls may be missing")
	case !agrees(own) && !agrees(all):
		r.Note("the final_metrics of a trajectory fall short of the sum of its steps, which are counted")
	case final.Read.Or(-1) == own.Read(): // writers leave out a count of zero, and here the total proves that it is
		for i := range t.calls {
			if c := &t.calls[i]; c.Uncached.Known() {
				c.CacheRead = model.CountOf(c.CacheRead.Or(0))
			}
		}
	}
}

// add hands over a run. Its subagents are threads of its session.
func (t *trajectory) add(r *record.Reader) {
	session := cmp.Or(string(t.Session), string(t.ID), record.Unnamed(t.calls...))
	labels := record.Agent(t.Agent.Name, "")
	var calls []model.Call
	threads := 0
	var gather func(t *trajectory, thread, served string)
	gather = func(t *trajectory, thread, served string) {
		served = cmp.Or(string(t.Agent.Model), served)
		for _, c := range t.calls {
			c.ID = fmt.Sprintf("%s/%s", model.Digest(session, thread, t.ID), c.ID)
			c.Thread, c.Model, c.Labels = cmp.Or(thread, c.Thread), cmp.Or(c.Model, served), labels
			if calls = r.Append(calls, c); r.Failed() {
				return
			}
		}
		for _, sub := range t.subagents {
			threads++
			gather(sub, cmp.Or(string(sub.ID), fmt.Sprint("subagent-", threads)), served)
		}
	}
	gather(t, "", "")
	r.AddInOrder(session, calls)
}
