// Package pi reads the sessions of the coding agent pi.
//
// A session is a header and then entries that form a tree. Every branch was billed,
// so the entries are taken in the order in which they were written. A fork copies
// entries into a file of its own, and their calls keep their ids there.
package pi

import (
	"cmp"
	"os"
	"path/filepath"

	"github.com/replay/replay/model"
	"github.com/replay/replay/traces/internal/record"
)

// Format is a session of pi, or its output with --mode json.
var Format = &record.Format{
	Name: "pi", Standing: record.AgentLog,
	Recognize: record.Recognize(record.Shape{"cwd", "id", "type=session"},
		record.Shape{"message/usage/cacheRead", "type=message"}),
	Read:    record.Read(read),
	Settle:  settle,
	Folders: folders,
}

// folders gives the usual folder even where a variable names another, since older sessions stay in it.
func folders(home string) []string {
	usual := filepath.Join(cmp.Or(os.Getenv("PI_CODING_AGENT_DIR"), filepath.Join(home, ".pi", "agent")), "sessions")
	if moved := os.Getenv("PI_CODING_AGENT_SESSION_DIR"); moved != "" {
		return []string{usual, moved}
	}
	return []string{usual}
}

type entry struct {
	Type     record.Name `json:"type"`
	ID       record.Name `json:"id"`
	Time     record.Time `json:"timestamp"`
	Folder   record.Name `json:"cwd"`
	Thinking record.Name `json:"thinkingLevel"`
	ModelID  record.Name `json:"modelId"`
	Model    record.Name `json:"model"`
	Usage    *usage      `json:"usage"`
	Message  struct {
		message
		Details record.Optional[toolDetails] `json:"details"`
	} `json:"message"`
}

type message struct {
	Role       record.Name `json:"role"`
	Time       record.Time `json:"timestamp"`
	Model      record.Name `json:"model"`
	Answerer   record.Name `json:"responseModel"`
	ResponseID record.Name `json:"responseId"`
	StopReason record.Name `json:"stopReason"`
	Usage      *usage      `json:"usage"`
}

// A usage's input should leave out the cache, and its output include the reasoning.
type usage struct {
	Input     record.Count `json:"input"`
	Read      record.Count `json:"cacheRead"`
	Write     record.Count `json:"cacheWrite"`
	Long      record.Count `json:"cacheWrite1h"`
	Output    record.Count `json:"output"`
	Reasoning record.Count `json:"reasoning"`
	Total     record.Count `json:"totalTokens"`
	Cost      record.Optional[struct {
		Total record.Cost `json:"total"`
	}] `json:"cost"`
}

// counts takes nil for a usage that is absent.
func (u *usage) counts() record.Usage {
	if u == nil {
		return record.Usage{}
	}
	return record.Usage{Input: u.Input, Read: u.Read, Write: u.Write, Long: u.Long, Output: u.Output,
		Reasoning: u.Reasoning, Total: u.Total}
}

func (s *session) fill(c *model.Call, u *usage) {
	if s.Fill(c, u.counts()); u != nil {
		c.Logged = u.Cost.Value.Total.USD
	}
}

type session struct {
	*record.Reader
	id        string
	calls     []model.Call
	turns     record.Turns
	sums      []childSum
	retracted []string   // ids
	next      model.Call // what the entries so far say of the next call
}

func read(r *record.Reader) {
	s := &session{Reader: r, next: model.Call{Labels: record.Agent("pi", "")}}
	for range r.Objects() {
		if e := new(entry); r.Decode(e, "session", "message", "message_end", "compaction", "branch_summary", "usage") {
			s.add(e)
		}
	}
	s.finish()
}

func (s *session) finish() {
	id := cmp.Or(s.id, record.Unnamed(s.calls[:min(1, len(s.calls))]...))
	s.AddInOrder(id, s.calls)
	s.holdChildren(id)
	if len(s.retracted) > 0 {
		s.Retract(id, s.retracted...)
	}
}

func (s *session) add(e *entry) {
	switch e.Type {
	case "session":
		s.finish()
		*s = session{Reader: s.Reader, id: cmp.Or(string(e.ID), s.id)}
		s.next = model.Call{Model: string(e.ModelID), Effort: e.Thinking.Effort(), Labels: record.Agent("pi", e.Folder)}
		s.File.Began = e.Time.At
	case "model_change":
		s.next.Model = string(e.ModelID)
	case "thinking_level_change":
		s.next.Effort = e.Thinking.Effort()
	case "compaction", "branch_summary", "usage":
		s.side(e, cmp.Or(string(e.Model), s.next.Model), e.Usage)
		s.next.Compacted = s.next.Compacted || e.Type == "compaction"
	case "message", "message_end":
		switch e.Message.Role {
		case "user":
			s.turns.Prompt()
		case "assistant":
			s.answer(e)
		case "toolResult":
			s.toolResult(e)
		}
	}
}

func (s *session) answer(e *entry) {
	c := s.next
	c.Turn = s.turns.Next()
	s.complete(&c, &e.Message.message, e.Time.At)
	s.calls = s.Append(s.calls, c)
	s.next.Model, s.next.Turn, s.next.Compacted = c.Model, c.Turn, s.next.Compacted && !c.Compacted
}

// complete makes c the call of an assistant's message, which ended at a time that may be zero.
func (s *session) complete(c *model.Call, m *message, end model.Time) {
	c.Model = string(cmp.Or(m.Answerer, m.Model))
	c.Time, c.LatencyMS = cmp.Or(m.Time.At, end), record.Latency(m.Time.At, end)
	s.fill(c, m.Usage)
	u := m.Usage.counts()
	// The first version has no ids, and a file gets new ones when pi upgrades it.
	c.ID = cmp.Or(record.ResponseID(m.ResponseID), model.Digest(c.Time, m.Model, u.Key()))
	switch {
	case m.StopReason == "error" && m.ResponseID == "" && !u.Given(): // no answer began
		c.Status, c.Compacted = model.Rejected, false
	case m.StopReason == "error" || m.StopReason == "aborted":
		c.Status, c.OutputPartial = model.Cut, u.Given()
	}
}

func (s *session) side(e *entry, served string, u *usage) {
	if u.counts().Given() {
		s.calls = s.Append(s.calls, s.sideCall(e, served, u))
	}
}

func (s *session) sideCall(e *entry, served string, u *usage) model.Call {
	c := model.Call{Kind: model.Side, Model: served, Time: cmp.Or(e.Message.Time.At, e.Time.At),
		Turn: cmp.Or(s.next.Turn, "1"), Labels: s.next.Labels}
	c.ID = model.Digest(c.Time, e.Type, u.counts().Key())
	s.fill(&c, u)
	return c
}
