package record

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/replay/replay/model"
	"github.com/replay/replay/traces/internal/tables"
)

// Add hands calls of a session to their file. A call with no thread is in the main one.
func Add(f *File, session string, calls ...model.Call) error {
	for i := range calls {
		c := &calls[i]
		c.Thread = cmp.Or(c.Thread, model.MainThread)
		if c.Uncached.Known() && !c.CacheRead.Known() {
			f.Note("a call's record does not say how much of its prompt was cached, so its cost is UNKNOWN, and is at least that of a cache read", 1)
		}
	}
	return f.Add(&model.Session{ID: session, Calls: calls})
}

// ResponseID gives the id of a call that a provider's answer names. Anthropic's is
// spelled as in a transcript of Claude Code, so that the two count once.
func ResponseID(id Name) string {
	if strings.HasPrefix(string(id), "msg_") {
		return string(id) + ":"
	}
	return string(id)
}

// Label gives the labels with one more, unless its value is empty or they have one of that name.
func Label(labels model.Labels, name string, value Name) model.Labels {
	return labels.With(name, tables.Label(string(value)))
}

// Agent labels calls with the agent that made them and, as their project, the last
// part of the folder in which it ran.
func Agent(agent, folder Name) model.Labels {
	return Label(Label(nil, "agent", agent), "project", Name(project(string(folder)).Get("project")))
}

// Turns numbers the turns of a thread from 1. A prompt that leads to no call gets no number.
type Turns struct {
	count    int
	prompted bool
}

// Prompt notes that the user has spoken.
func (t *Turns) Prompt() { t.prompted = true }

// Next gives the turn of the next call.
func (t *Turns) Next() string {
	if t.prompted || t.count == 0 {
		t.count, t.prompted = t.count+1, false
	}
	return strconv.Itoa(t.count)
}

// Append adds to the calls of a session that are kept until its end.
func (r *Reader) Append(calls []model.Call, more ...model.Call) []model.Call {
	r.Limit(len(calls) + len(more))
	return append(calls, more...)
}

// Limit ends the reading if a session has come to too many records.
func (r *Reader) Limit(records int) {
	if records > tables.MaxSessionCalls {
		r.Fail(fmt.Errorf("a session is longer than the limit of %d calls; give each conversation a file of its own", tables.MaxSessionCalls))
	}
}

// AddInOrder takes calls of a session in the order in which they were made. A call
// with no time is dated by its neighbours, and calls whose times are equal are set a
// microsecond apart, so that the order holds. If none has a time, they are marked as undated.
func (r *Reader) AddInOrder(session string, calls []model.Call) {
	if len(calls) == 0 || r.err != nil {
		return
	}
	var stamp model.Time // the latest that a record gave
	first := slices.IndexFunc(calls, func(c model.Call) bool { return c.Time != 0 })
	if first >= 0 {
		stamp = max(1, calls[first].Time-model.Time(first))
		r.File.Began = cmp.Or(r.File.Began, stamp)
	} else {
		stamp = UndatedTime
	}
	next := stamp
	for i := range calls {
		c := &calls[i]
		if c.Time != 0 && c.Time != stamp {
			stamp, next = c.Time, c.Time
		}
		c.Time, c.Undated, next = min(next, model.MaxTime-1), first < 0, next+1
	}
	r.gave, r.err = true, Add(r.File, session, calls...)
}

// UndatedTime stands in where a file records no times, and only keeps its calls in order. It must
// not change, since imports store it.
var UndatedTime = model.TimeOf(time.Date(2026, time.December, 25, 12, 0, 0, 0, time.UTC))

// Split divides a call that is the sum of several. It gives nothing once the reading has failed.
func (r *Reader) Split(sum model.Call) []model.Call {
	pieces, err := r.File.Split(sum)
	r.Fail(err)
	return pieces
}

// Retract says that ids, which an earlier release gave to calls of a session, stand for none.
func (r *Reader) Retract(session string, ids ...string) { r.Fail(r.File.Retract(session, ids)) }
