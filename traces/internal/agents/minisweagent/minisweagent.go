// Package minisweagent reads the trajectories of mini-swe-agent. A file is one run of
// one task, and so one session of one turn.
package minisweagent

import (
	"cmp"
	"slices"
	"time"

	"github.com/replay/replay/model"
	"github.com/replay/replay/traces/internal/record"
)

// Format is a trajectory. The key that names the format comes last in it, so a long
// one is known by its info, which may itself open with a long patch.
var Format = &record.Format{
	Name: "mini-swe-agent", Standing: record.AgentOutput,
	Recognize: record.Recognize(
		record.Shape{"trajectory_format=mini-swe-agent*"},
		record.Shape{"info/mini_version"},
		record.Shape{"info/model_stats/api_calls", "info/config/agent"},
		record.Shape{"info/exit_status", "info/submission"},
	),
	Read: record.Read(read),
}

type trajectory struct {
	Task record.Name `json:"instance_id"`
	Info struct {
		Stats struct {
			Calls record.Count `json:"api_calls"`
		} `json:"model_stats"`
		Config record.Optional[struct {
			Model struct {
				Name     record.Name `json:"model_name"`
				Settings record.Optional[struct {
					Effort    record.Name `json:"reasoning_effort"`
					Reasoning struct {
						Effort record.Name `json:"effort"`
					} `json:"reasoning"`
				}] `json:"model_kwargs"`
			} `json:"model"`
		}] `json:"config"`
	} `json:"info"`
}

// A message holds the provider's answer under extra. With the Responses API it is
// that answer itself. Its role does not matter: an answer that the agent could not
// parse was billed, and stands on the user message that complains of it.
type message struct {
	answer
	Extra struct {
		Time     record.Time              `json:"timestamp"`
		Cost     record.Cost              `json:"cost"`
		Response *record.Optional[answer] `json:"response"`
	} `json:"extra"`
}

type answer struct {
	ID          record.Name      `json:"id"`
	Model       record.Name      `json:"model"`
	Created     record.Time      `json:"created"`
	CreatedAt   record.Time      `json:"created_at"`
	ServiceTier record.Name      `json:"service_tier"`
	Usage       *record.APIUsage `json:"usage"`
}

func read(r *record.Reader) {
	for range r.Objects() {
		var t trajectory
		var calls []model.Call
		messages := func(key string) {
			if key != "messages" {
				return
			}
			for range r.Items() {
				if m := new(message); r.Decode(m) {
					calls = r.Append(calls, m.calls(r)...)
				}
			}
		}
		if r.DecodeRest(&t, messages) {
			t.add(r, calls)
		}
	}
}

// calls gives the message's call, if it has one.
func (m *message) calls(r *record.Reader) []model.Call {
	a := m.answer
	if m.Extra.Response != nil {
		a = m.Extra.Response.Value
	} else if a.Usage == nil {
		return nil
	}
	// The provider's clock is in whole seconds, and the agent's is read after the answer.
	start := cmp.Or(a.Created.At, a.CreatedAt.At)
	c := model.Call{ID: string(a.ID), Model: string(a.Model), Turn: "1", Time: cmp.Or(start, m.Extra.Time.At),
		Logged: m.Extra.Cost.USD}
	if m.Extra.Time.At.Sub(start) > time.Second {
		c.LatencyMS = record.Latency(start, m.Extra.Time.At)
	}
	if api := a.Usage; api != nil {
		r.Fill(&c, api.Usage())
		api.Terms(&c)
	}
	c.ServiceTier = cmp.Or(c.ServiceTier, record.ServiceTier(a.ServiceTier))
	return []model.Call{c}
}

// add names the session after the task and the first answer, since every run of a
// task has the same instance_id.
func (t *trajectory) add(r *record.Reader, calls []model.Call) {
	r.File.Note("a call that a trajectory of mini-swe-agent counts in api_calls has no answer in it, so its cost is missing",
		int(t.Info.Stats.Calls.Or(0))-len(calls))
	if len(calls) == 0 {
		return
	}
	session := cmp.Or(calls[0].ID, model.Digest(calls[0].Time, calls[0].Uncached, calls[0].Output))
	switch {
	case calls[0].ID == "" && calls[0].Time == 0: // any run of the task may begin with such a call
		session = record.Unnamed(append(slices.Clip(calls), model.Call{ID: string(t.Task)})...)
	case t.Task != "":
		session = string(t.Task) + "/" + session
	}
	config := &t.Info.Config.Value.Model
	labels := record.Label(record.Agent("mini-swe-agent", ""), "task", t.Task)
	for i := range calls {
		c := &calls[i]
		c.ID = cmp.Or(record.ResponseID(record.Name(c.ID)), model.Digest(session, i))
		c.Model, c.Labels = cmp.Or(c.Model, string(config.Name)), labels
		c.Effort = cmp.Or(config.Settings.Value.Effort, config.Settings.Value.Reasoning.Effort).Effort()
	}
	r.AddInOrder(session, calls)
}
