// Package opencode reads the sessions of OpenCode: its database, its exports, the
// files of its early versions, and the output of "opencode run --format json".
//
// In all of them an assistant's message is a call. A fork copies messages under new
// ids, so a call is known by its time and its counts, which a copy keeps.
package opencode

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/replay/replay/model"
	"github.com/replay/replay/traces/internal/record"
)

// A message is of either version. Version 2 has a type for a role, and nests the model.
type message struct {
	ID      record.Name `json:"id"`
	Session record.Name `json:"sessionID"`
	Role    record.Name `json:"role"`
	Type    record.Name `json:"type"`
	// Parent is the user's message that an answer is to, or the parent of a session.
	Parent  record.Name `json:"parentID"`
	ModelID record.Name `json:"modelID"`
	Variant record.Name `json:"variant"`
	Model   record.Optional[struct {
		ID      record.Name `json:"id"`
		Variant record.Name `json:"variant"`
	}] `json:"model"`
	Time struct {
		Created   record.Time `json:"created"`
		Completed record.Time `json:"completed"`
	} `json:"time"`
	Tokens  *tokens                      `json:"tokens"`
	Cost    record.Cost                  `json:"cost"`
	Version record.Optional[record.Name] `json:"version"` // of a session
	Summary record.Optional[bool]        `json:"summary"`
	Folder  record.Name                  `json:"directory"`
	Path    record.Optional[struct {
		Folder record.Name `json:"cwd"`
	}] `json:"path"`
	Error *record.Optional[struct {
		Data struct {
			Status record.Count `json:"statusCode"`
		} `json:"data"`
		Name record.Name `json:"name"`
	}] `json:"error"`
}

// tokens are a call's counts. The input leaves out the cache.
type tokens struct {
	Total     record.Count `json:"total"`
	Input     record.Count `json:"input"`
	Output    record.Count `json:"output"`
	Reasoning record.Count `json:"reasoning"`
	Cache     struct {
		Read  record.Count `json:"read"`
		Write record.Count `json:"write"`
	} `json:"cache"`
}

// usage gives the counts. The output has left out the reasoning since 1.3.16, and version 1 gave a total.
func (t *tokens) usage(reasoningApart bool) record.Usage {
	return record.Usage{
		Input: t.Input, Read: t.Cache.Read, Write: t.Cache.Write, Output: t.Output, Reasoning: t.Reasoning,
		Total: t.Total, ReasoningApart: reasoningApart,
	}
}

// predatesSplit reports whether a session began before the output left out the reasoning.
func predatesSplit(version string) bool {
	var v [3]int
	_, err := fmt.Sscanf(version, "%d.%d.%d", &v[0], &v[1], &v[2])
	return err == nil && v != [3]int{} && slices.Compare(v[:], []int{1, 3, 16}) < 0
}

// callID keeps the zeros of a call whose counts were lost.
func callID(c *model.Call, u record.Usage) string {
	if !u.Given() {
		return fmt.Sprintf(idLayout, c.Time/1000, u.Input, u.Read, u.Write, u.Output)
	}
	return fmt.Sprintf(idLayout, c.Time/1000, c.Uncached, c.CacheRead, c.CacheWrite, c.Output)
}

// A thread follows the messages of one of OpenCode's sessions, in order.
type thread struct {
	session string // the root's
	name    string // empty for the root
	folder  record.Name
	began   model.Time
	// early is set if the session is from before 1.3.16. Version 2 takes over its messages without their totals.
	early bool

	turn      record.Name // the user's latest message
	compacted bool
}

const (
	agent    = "opencode"
	idLayout = agent + "/%d/%s/%s/%s/%s"
)

// add takes in a message.
func (t *thread) add(r *record.Reader, m *message) {
	role := cmp.Or(m.Role, m.Type)
	if role == "user" {
		t.turn = m.ID
	}
	isSummary := m.Summary.Value || role == "compaction"
	if m.Tokens == nil || role != "assistant" && !isSummary {
		t.compacted = t.compacted || isSummary
		return
	}
	u := m.Tokens.usage(m.Role == "" && !t.early)
	created := m.Time.Created.At
	c := model.Call{
		Logged: m.Cost.USD, Thread: t.name, Time: created, Turn: string(cmp.Or(m.Parent, t.turn)),
		Model: string(cmp.Or(m.ModelID, m.Model.Value.ID)), Effort: cmp.Or(m.Variant, m.Model.Value.Variant).Effort(),
		LatencyMS: record.Latency(created, m.Time.Completed.At),
		Labels:    record.Agent(agent, cmp.Or(t.folder, m.Path.Value.Folder)),
	}
	r.Fill(&c, u)
	c.ID = callID(&c, u)
	switch {
	case u.Given():
	case m.Error == nil: // it is still being answered, or it stands for a command that the user ran
		return
	case m.Error.Value.Data.Status.Known() || m.Error.Value.Name == "ProviderAuthError":
		c.Status = model.Rejected
	default:
		c.Status = model.Cut
	}
	if isSummary {
		c.Kind, t.compacted = model.Side, t.compacted || c.Status == model.OK
	} else if c.Status == model.OK {
		c.Compacted, t.compacted = t.compacted, false
	}
	// Of a session and its fork, the one that was created first owns their calls.
	session := cmp.Or(t.session, string(m.Session), c.ID)
	r.File.Began = t.began
	r.Add(session, c)
	r.File.Began = 0
	if c.Reasoning.Or(0) > 0 && c.Output == u.Output.Count && (m.Role != "" || t.early) {
		// Version 2's copy of the message has no total, and may be read with its reasoning added again.
		c.Output = u.Output.Plus(u.Reasoning).Count
		r.Retract(session, callID(&c, u))
	}
}
