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

// Read reads a rollout. Its path names the thread if the first row is lost. A
// damaged line is no error.
func Read(path string, r io.Reader) (*agentlog.File, error) {
	t := rollout{meta: meta{id: threadInName(path)}, counted: map[stamp]bool{}}
	skipped, err := agentlog.Rows(r, (*row).decode, t.add)
	if err != nil {
		return nil, err
	}
	return t.file(skipped), nil
}

var rolloutName = regexp.MustCompile(`^rollout-[-\dT]{19}-(.+)`)

func threadInName(path string) string {
	name, _, _ := strings.Cut(filepath.Base(path), ".jsonl")
	return rolloutName.ReplaceAllString(name, "$1")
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
	tokens  int64 // the running total, or failing that the number of calls before
}

func (t *rollout) add(line int, r *row) error {
	t.now = cmp.Or(r.time, t.now)
	t.began = cmp.Or(t.began, t.now)
	switch r.typ {
	case "session_meta":
		t.name(line, r.meta)
	case "turn_context":
		t.next.model, t.next.effort = r.model, r.effort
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
	case line == 2 && m.id != t.meta.id && len(m.id) == len(t.meta.id):
		t.meta.forkedFrom, t.meta.cwd = m.id, m.cwd
	default:
		m.id = cmp.Or(m.id, t.meta.id)
		t.meta = m
	}
	t.named = true
}

// copying reports whether the current row may be a copy from a fork's parent.
func (t *rollout) copying() bool {
	return t.meta.forkedFrom != "" && t.now.Sub(t.began) <= copyWindow
}

func (t *rollout) input() { t.next.start, t.next.inputs = t.now, t.next.inputs+1 }

// item takes in a response_item. Early versions write a call's output after its
// count, so output with no input before it opens no request.
func (t *rollout) item(r *row) {
	switch {
	case r.isInput():
		t.input()
	case r.isOutput() && !t.copying() && t.next.inputs > t.last.inputs:
		if t.open == nil {
			t.open = new(t.next)
		}
		t.open.end = t.now
	}
}

func (t *rollout) event(r *row) error {
	switch r.subtype {
	case "turn_aborted":
		t.open = nil
	case "task_started":
		t.open = nil
		fallthrough
	case "user_message":
		t.next.prompts++
		t.input()
	case "thread_settings_applied":
		t.next.serviceTier = r.serviceTier
	case "token_count":
		return t.count(r.total, &r.last)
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
	key := stamp{t.now, cmp.Or(int64(running.input+running.output), int64(len(t.calls)))}
	if repeated || u.input.Or(1) == 0 || t.copying() || t.counted[key] {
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
	parent := m.parent
	session, thread := cmp.Or(m.session, parent, m.id), model.MainThread
	if session == m.id {
		parent = ""
	} else {
		parent, thread = cmp.Or(parent, session), m.id
	}
	file := &agentlog.File{Began: t.began, Skipped: skipped, Thread: m.id, Parent: parent}
	labels := agentlog.Project(m.cwd)
	for i := range t.calls {
		c := &t.calls[i]
		c.ID, c.Thread, c.Labels = file.Thread+":"+c.ID, thread, labels
	}
	if agentlog.Order(t.calls); len(t.calls) > 0 {
		file.Sessions = []model.Session{{ID: session, Calls: t.calls}}
	}
	return file
}
