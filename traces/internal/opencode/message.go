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
	"github.com/replay/replay/traces/internal/agentlog"
	"github.com/replay/replay/traces/internal/feed"
)

// A message is of either version. Version 2 has a type for a role, and nests the model.
type message struct {
	ID      feed.Name `json:"id"`
	Session feed.Name `json:"sessionID"`
	Role    feed.Name `json:"role"`
	Type    feed.Name `json:"type"`
	// Parent is the user's message that an answer is to, or the parent of a session.
	Parent  feed.Name `json:"parentID"`
	ModelID feed.Name `json:"modelID"`
	Variant feed.Name `json:"variant"`
	Model   feed.Optional[struct {
		ID      feed.Name `json:"id"`
		Variant feed.Name `json:"variant"`
	}] `json:"model"`
	Time struct {
		Created   feed.Time `json:"created"`
		Completed feed.Time `json:"completed"`
	} `json:"time"`
	Tokens  *tokens                  `json:"tokens"`
	Cost    feed.Cost                `json:"cost"`
	Version feed.Optional[feed.Name] `json:"version"` // of a session
	Summary feed.Optional[bool]      `json:"summary"`
	Folder  feed.Name                `json:"directory"`
	Path    feed.Optional[struct {
		Folder feed.Name `json:"cwd"`
	}] `json:"path"`
	Error *feed.Optional[struct {
		Data struct {
			Status feed.Count `json:"statusCode"`
		} `json:"data"`
		Name feed.Name `json:"name"`
	}] `json:"error"`
}

// tokens are a call's counts. The input leaves out the cache.
type tokens struct {
	Total     feed.Count `json:"total"`
	Input     feed.Count `json:"input"`
	Output    feed.Count `json:"output"`
	Reasoning feed.Count `json:"reasoning"`
	Cache     struct {
		Read  feed.Count `json:"read"`
		Write feed.Count `json:"write"`
	} `json:"cache"`
}

// usage gives the counts. The output has left out the reasoning since 1.3.16, and version 1 gave a total.
func (t *tokens) usage(reasoningApart bool) feed.Usage {
	return feed.Usage{
		Input: t.Input, Read: t.Cache.Read, Write: t.Cache.Write, Output: t.Output, Reasoning: t.Reasoning, Total: t.Total, ReasoningApart: reasoningApart,
	}
}

// predatesSplit reports whether a session began before the output left out the reasoning.
func predatesSplit(version string) bool {
	var v [3]int
	_, err := fmt.Sscanf(version, "%d.%d.%d", &v[0], &v[1], &v[2])
	return err == nil && v != [3]int{} && slices.Compare(v[:], []int{1, 3, 16}) < 0
}

// callID keeps the zeros of a call whose counts were lost.
func callID(c *model.Call, u feed.Usage) string {
	if !u.Given() {
		return fmt.Sprintf(idLayout, c.Time/1000, u.Input, u.Read, u.Write, u.Output)
	}
	return fmt.Sprintf(idLayout, c.Time/1000, c.Uncached, c.CacheRead, c.CacheWrite, c.Output)
}

// A thread follows the messages of one of OpenCode's sessions, in order.
type thread struct {
	session string // the root's
	name    string // empty for the root
	folder  feed.Name
	began   model.Time
	// early is set if the session is from before 1.3.16. Version 2 takes over its messages without their totals.
	early bool

	turn      feed.Name // the user's latest message
	compacted bool
}

const (
	agent    = "opencode"
	idLayout = agent + "/%d/%s/%s/%s/%s"
)

// add takes in a message.
func (t *thread) add(r *feed.Reader, m *message) {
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
		LatencyMS: agentlog.Latency(created, m.Time.Completed.At), Labels: feed.Agent(agent, cmp.Or(t.folder, m.Path.Value.Folder)),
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
