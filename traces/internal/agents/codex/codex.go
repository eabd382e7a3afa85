// Package codex reads the rollouts that Codex writes.
//
// A rollout holds one thread. A call's counts come in a row of their own, some
// time after its output, and its model, turn and start in the rows before.
package codex

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"io"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/replay/replay/model"
	"github.com/replay/replay/traces/internal/record"
)

// Format is a rollout of Codex.
var Format = &record.Format{
	Name: "codex", Standing: record.AgentLog,
	Recognize: recognize,
	Read:      read,
	Folders:   folders,
	Lineage:   lineage,
	History:   readHistory,
	Routine:   []string{noteUncounted, noteSearches, noteSteppedBack},
}

func recognize(head record.Head) bool {
	for keys := range record.PeekKeys(head.Text) {
		if keys.Has("payload") && (keys["type"] == "event_msg" || matters(keys["type"], "")) {
			return true
		}
	}
	return false
}

func read(_ context.Context, f *record.File) error {
	t, err := walk(f)
	if err != nil {
		return err
	}
	return t.handOver(f)
}

// walk follows the rows of a rollout. Its path names the thread if the first row is lost.
func walk(f *record.File) (*rollout, error) {
	t := &rollout{
		meta: meta{id: threadInName(f.Path)}, history: f.History, counter: counter{seen: map[size]bool{}},
		counted: map[stamp]bool{}, recordsAlone: map[size]int{}, responses: map[string]int{}, notes: map[string]int{},
	}
	err := record.WalkLines(f, (*row).decode, t.add)
	if !t.named && !rolloutName.MatchString(filepath.Base(f.Path)) {
		t.meta.id = record.Unnamed(t.calls[:min(1, len(t.calls))]...)
	}
	return t, err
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

	history  func(thread string) record.History
	turnBorn model.Time // the time in the current turn's id, or zero
	lastCopy model.Time // when the last copied count was stamped

	next  request  // what a request would be if it were sent now
	open  *request // the request whose output has begun and is not yet counted
	last  request  // the last one counted
	turns int

	counter counter
	counted map[stamp]bool
	counts  int64 // the token_counts that were calls
	// A call's token_count and its token_usage_record are paired by their size.
	countAlone   size           // of the last call, if it has no record yet
	recordsAlone map[size]int   // indexes of the calls that have no token_count yet
	responses    map[string]int // indexes of calls, by the ids of their records
	summary      string         // the response that the last compaction named

	searches, own searches // since the last call, and in all the thread's own calls
	calls         []model.Call
	retracted     []string
	notes         map[string]int
}

// A request is the thread's state as a call starts.
type request struct {
	start, end         model.Time
	model, serviceTier string
	effort             model.Effort
	inputs, prompts    int // how many rows have given input, and announced a turn
	compacted          bool
}

func (t *rollout) add(line int, r *row) error {
	t.now = cmp.Or(r.time, t.now)
	t.began = cmp.Or(t.began, t.now)
	switch r.typ {
	case "session_meta":
		t.name(line, r.meta)
	case "turn_context":
		t.next.model, t.next.effort = r.model, r.effort
		t.turnBorn = cmp.Or(timeInID(r.turnID), t.turnBorn)
	case "compacted":
		t.compact(r.responseID)
	case "token_usage_record":
		return t.record(r)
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
		if t.meta.forkedFrom == "" && m.id != t.meta.id && len(t.calls) == 0 {
			t.meta.forkedFrom = m.id
		}
	case line == 2 && m.id != t.meta.id && len(m.id) == len(t.meta.id):
		t.meta.forkedFrom, t.meta.cwd = m.id, m.cwd
	default:
		m.id = cmp.Or(m.id, t.meta.id)
		t.meta = m
	}
	t.named = true
}

func (t *rollout) input() { t.next.start, t.next.inputs = t.now, t.next.inputs+1 }

// item takes in a response_item. Early versions write a call's output after its
// count, so output with no input before it opens no request.
func (t *rollout) item(r *row) {
	if r.subtype == "web_search_call" {
		t.searches.items++
		switch r.action {
		case "search":
			t.searches.billed++
		case "open_page", "find_in_page": // these are free
		default:
			t.searches.unclear++
		}
	}
	switch {
	case r.isInput():
		t.input()
	case r.isOutput() && t.next.inputs > t.last.inputs:
		if t.open == nil {
			t.open = new(t.next)
		}
		t.open.end = t.now
	}
}

func (t *rollout) event(r *row) error {
	switch r.subtype {
	case "turn_aborted", "task_complete":
		t.endTurn()
	case "web_search_end":
		t.searches.ends++
	case "task_started":
		t.endTurn()
		t.turnBorn = timeInID(r.turnID)
		if t.lastCopy != 0 && len(t.calls) == 0 {
			t.next.compacted = false // it was the parent that compacted
		}
		fallthrough
	case "user_message":
		t.next.prompts++
		t.input()
	case "thread_settings_applied":
		t.next.serviceTier = r.serviceTier
	case "token_count":
		return t.count(r)
	}
	return nil
}

// ancestors gives the most distant one that the rollout names, and the thread that spawned this
// one. A thread that is a session of its own has no parent.
func (m *meta) ancestors() (session, parent string) {
	if session = cmp.Or(m.session, m.parent, m.id); session == m.id {
		return session, ""
	}
	return session, cmp.Or(m.parent, session)
}

// handOver gives the file all that the rollout holds. A subagent of a subagent is in the session
// of their root, which only the files between them name.
func (t *rollout) handOver(f *record.File) error {
	id, thread := t.meta.id, model.MainThread
	session, parent := t.meta.ancestors()
	if parent != "" {
		session, thread = f.Root(session), id
	}
	f.Began = t.began
	t.notes[noteSearches] = t.own.unclear + max(t.own.ends-t.own.items, 0)
	t.notes[noteSteppedBack] = t.counter.guesses
	for text, n := range t.notes {
		f.Note(text, n)
	}
	for i := range t.retracted {
		t.retracted[i] = id + ":" + t.retracted[i]
	}
	if err := f.Retract(session, t.retracted); err != nil || len(t.calls) == 0 {
		return err
	}
	labels := record.Agent("codex", record.Name(t.meta.cwd))
	for i := range t.calls {
		c := &t.calls[i]
		c.ID, c.Thread, c.Labels = id+":"+c.ID, thread, labels
	}
	record.Order(t.calls)
	return f.Add(&model.Session{ID: session, Calls: t.calls})
}

func folders(home string) []string {
	config := cmp.Or(os.Getenv("CODEX_HOME"), filepath.Join(home, ".codex"))
	return []string{filepath.Join(config, "sessions"), filepath.Join(config, "archived_sessions")}
}

func lineage(path string, text io.Reader) (thread, parent string) {
	start, err := walk(&record.File{Path: path, Text: firstLines(text), History: func(string) record.History { return nil }})
	if err != nil {
		return "", "" // the fault shows when the whole file is read
	}
	_, parent = start.meta.ancestors()
	return start.meta.id, parent
}

// firstLines gives the first two lines of r that are not blank.
func firstLines(r io.Reader) io.Reader {
	var lines []byte
	enough, taken := errors.New("enough"), 0
	_ = record.Lines(r, func(_ int, line []byte, _ error) error { // a fault shows when the whole file is read
		if lines, taken = slices.Concat(lines, line, []byte("\n")), taken+1; taken == 2 {
			return enough
		}
		return nil
	})
	return bytes.NewReader(lines)
}
