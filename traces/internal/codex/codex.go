// Package codex reads the rollouts that Codex writes.
//
// A rollout holds one thread. A call's counts come in a row of their own, some
// time after its output, and its model, turn and start in the rows before.
package codex

import (
	"cmp"
	"fmt"
	"io"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"time"

	"github.com/replay/replay/model"
	"github.com/replay/replay/traces/internal/agentlog"
)

// copyWindow is how soon after a fork's first row its parent's history is stamped.
const copyWindow = 2 * time.Second

// Recognize reports whether head, which may end in mid-line, is the start of a
// rollout.
func Recognize(head []byte) bool {
	for keys := range agentlog.Peek(head) {
		if keys.Has("payload") && (keys["type"] == "event_msg" || matters(keys["type"], "")) {
			return true
		}
	}
	return false
}

// Read reads a rollout. Its path names the thread if the first row is lost. The
// only errors are those of r.
func Read(path string, r io.Reader) (*agentlog.File, error) {
	t := rollout{meta: meta{ID: threadInName(path)}, counted: map[stamp]bool{}}
	skipped, err := agentlog.Rows(r, matters, t.add)
	if err != nil {
		return nil, err
	}
	return t.file(skipped), nil
}

var rolloutName = regexp.MustCompile(`^rollout-[-\dT]{19}-(.+)`)

func threadInName(path string) agentlog.Name {
	name, _, _ := strings.Cut(filepath.Base(path), ".jsonl")
	return agentlog.Name(rolloutName.ReplaceAllString(name, "$1"))
}

type rollout struct {
	meta       meta
	named      bool       // a session_meta has been read
	began, now model.Time // the first and the latest time that a row gave

	next    request  // what a request would be if it were sent now
	open    *request // the request whose output has begun and is not yet counted
	last    request  // the last one counted
	turns   int
	total   total
	counted map[stamp]bool
	calls   []model.Call
}

// A request is the thread's state as a call starts.
type request struct {
	start, end         model.Time
	model, serviceTier string
	effort             model.Effort
	inputs, prompts    int // how many rows have given input, and announced a turn
	compacted          bool
}

// A stamp tells a call from the others of its thread.
type stamp struct {
	written model.Time
	tokens  uint64 // the running total
}

func (t *rollout) add(line int, r *row) error {
	t.now = cmp.Or(model.Time(r.Timestamp), t.now)
	t.began = cmp.Or(t.began, t.now)
	switch p := &r.Payload; r.Type {
	case "session_meta":
		t.name(line, p.meta)
	case "turn_context":
		t.next.model, t.next.effort = string(p.Model), p.Effort.Effort()
	case "compacted":
		t.next.compacted, t.open = !t.copying(), nil
		t.input()
	case "response_item":
		t.item(r)
	case "event_msg":
		return t.event(r)
	}
	return nil
}

// name takes in a session_meta. Only the first is the thread's own: a fork goes
// on with its parent's, which comes first if the fork's own line is damaged.
func (t *rollout) name(line int, m meta) {
	switch {
	case t.named:
	case line == 2 && m.ID != t.meta.ID && len(m.ID) == len(t.meta.ID):
		t.meta.ForkedFrom, t.meta.Cwd = m.ID, m.Cwd
	default:
		m.ID = cmp.Or(m.ID, t.meta.ID)
		t.meta = m
	}
	t.named = true
}

// copying reports whether the current row may be a copy from a fork's parent.
func (t *rollout) copying() bool {
	return t.meta.ForkedFrom != "" && t.now.Sub(t.began) <= copyWindow
}

func (t *rollout) input() { t.next.start, t.next.inputs = t.now, t.next.inputs+1 }

// item takes in a response_item. Early versions write a call's output after its
// count, so output with no input before it opens no request.
func (t *rollout) item(r *row) {
	switch {
	case r.toModel():
		t.input()
	case r.fromModel() && !t.copying() && t.next.inputs > t.last.inputs:
		if t.open == nil {
			t.open = new(t.next)
		}
		t.open.end = t.now
	}
}

func (t *rollout) event(r *row) error {
	switch p := &r.Payload; p.Type {
	case "turn_aborted":
		t.open = nil
	case "task_started":
		t.open = nil
		fallthrough
	case "user_message":
		t.next.prompts++
		t.input()
	case "thread_settings_applied":
		t.next.serviceTier = agentlog.ServiceTier(p.Settings.ServiceTier)
	case "token_count":
		return t.count(p.Info.Total, &p.Info.Last)
	}
	return nil
}

// count takes in a token_count, which is a call unless it is empty or a repeat.
func (t *rollout) count(running total, u *usage) error {
	if *u == (usage{}) {
		return nil
	}
	repeated := running == t.total && running != total{}
	t.total = running
	key := stamp{t.now, cmp.Or(running.All, running.Input+running.Output, uint64(len(t.calls)))}
	if repeated || u.Input.Or(1) == 0 || t.copying() || t.counted[key] {
		return nil
	}
	if t.now == 0 {
		return agentlog.ErrNoTime
	}
	req := *cmp.Or(t.open, &t.next)
	t.open = nil
	c := model.Call{
		ID: fmt.Sprintf("%d:%d", key.written/1000, key.tokens), Time: cmp.Or(req.start, t.now),
		Model: req.model, Effort: req.effort, ServiceTier: req.serviceTier, Compacted: req.compacted,
		LatencyMS: agentlog.Latency(req.start, req.end),
	}
	if err := u.fill(&c); err != nil {
		return err
	}
	if t.turns == 0 || req.prompts != t.last.prompts {
		t.turns++
	}
	if t.last = req; t.next.inputs == req.inputs {
		t.next.start = t.now // unless input comes, the next call follows at once
	}
	c.Turn = strconv.Itoa(t.turns)
	t.calls, t.counted[key], t.next.compacted = append(t.calls, c), true, false
	return nil
}

func (t *rollout) file(skipped []agentlog.Skip) *agentlog.File {
	m := &t.meta
	parent := cmp.Or(m.Parent, m.Source.Value.Subagent.Value.Spawn.Parent)
	session, thread := cmp.Or(m.SessionID, parent, m.ID), model.MainThread
	if session == m.ID {
		parent = ""
	} else {
		parent, thread = cmp.Or(parent, session), string(m.ID)
	}
	file := &agentlog.File{Began: t.began, Skipped: skipped, Thread: string(m.ID), Parent: string(parent)}
	labels := agentlog.Project(m.Cwd)
	for i := range t.calls {
		c := &t.calls[i]
		c.ID, c.Thread, c.Labels = file.Thread+":"+c.ID, thread, labels
	}
	if agentlog.Order(t.calls); len(t.calls) > 0 {
		file.Sessions = []model.Session{{ID: string(session), Calls: t.calls}}
	}
	return file
}
