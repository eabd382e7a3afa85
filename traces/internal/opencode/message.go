// Package opencode reads the sessions of OpenCode: its database, its exports, the
// files of its early versions, and the output of "opencode run --format json".
//
// In all of them an assistant's message is a call. A fork copies messages under new
// ids, so a call is known by its time and its counts, which a copy keeps.
package opencode

import (
	"cmp"
	"fmt"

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
	Tokens  *tokens             `json:"tokens"`
	Summary feed.Optional[bool] `json:"summary"`
	Folder  feed.Name           `json:"directory"`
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

// usage puts the reasoning into the output, which has left it out since 1.3.16.
// Version 1 gave a total before then, so the total decides where there is one.
func (t *tokens) usage(version2 bool) feed.Usage {
	u := feed.Usage{Input: t.Input, Read: t.Cache.Read, Write: t.Cache.Write, Output: t.Output, Reasoning: t.Reasoning}
	apart := version2 || t.Reasoning.Or(0) > t.Output.Or(0)
	if t.Total.Or(0) > 0 {
		apart = t.Total.Or(0) >= u.Input.Or(0)+u.Read.Or(0)+u.Write.Or(0)+u.Output.Or(0)+u.Reasoning.Or(0)
	}
	if apart {
		u.Output = u.Output.Plus(u.Reasoning)
	}
	return u
}

func callID(created model.Time, u feed.Usage) string {
	return fmt.Sprintf("opencode/%d/%s/%s/%s/%s", created/1000, u.Input, u.Read, u.Write, u.Output)
}

// A thread follows the messages of one of OpenCode's sessions, in order.
type thread struct {
	session string // the root's
	name    string // empty for the root
	folder  feed.Name
	began   model.Time

	turn      feed.Name // the user's latest message
	compacted bool
}

const agent = "opencode"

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
	u := m.Tokens.usage(m.Role == "")
	created := m.Time.Created.At
	c := model.Call{
		ID: callID(created, u), Thread: t.name, Time: created, Turn: string(cmp.Or(m.Parent, t.turn)),
		Model: string(cmp.Or(m.ModelID, m.Model.Value.ID)), Effort: cmp.Or(m.Variant, m.Model.Value.Variant).Effort(),
		LatencyMS: agentlog.Latency(created, m.Time.Completed.At), Labels: feed.Agent(agent, cmp.Or(t.folder, m.Path.Value.Folder)),
	}
	u.Exclusive(&c)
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
	r.File.Began = t.began
	r.Add(cmp.Or(t.session, string(m.Session), c.ID), c)
	r.File.Began = 0
}
