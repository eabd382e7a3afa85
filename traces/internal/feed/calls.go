package feed

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/replay/replay/model"
	"github.com/replay/replay/traces/internal/agentlog"
	"github.com/replay/replay/traces/internal/importer"
	"github.com/replay/replay/traces/internal/schema"
)

// Add hands calls of a session to their file. A call with no thread is in the main one.
func Add(f *importer.File, session string, calls ...model.Call) error {
	for i := range calls {
		c := &calls[i]
		c.ID, c.Turn, c.Thread = harmless(c.ID), harmless(c.Turn), cmp.Or(harmless(c.Thread), model.MainThread)
		if c.Uncached.Known() && !c.CacheRead.Known() {
			f.Note("a call's record does not say how much of its prompt was cached, so its cost is UNKNOWN; "+
				"all of the prompt is shown as uncached, which overstates the known part if some was", 1)
		}
	}
	return f.Add(&model.Session{ID: harmless(session), Calls: calls})
}

var addressOrKey = regexp.MustCompile(`[^@\s]@[^@\s]+\.\pL\pL|\bsk-[\w-]{4}`)

// harmless gives a name as it may be stored. Teams name users and sessions by e-mail
// addresses and keys, and a digest groups the calls just as well. It also stands for
// what no cell can hold, as the name of a file may be.
func harmless(name string) string {
	suspect := strings.Contains(name, "@") || strings.Contains(name, "sk-")
	if len(name) > maxName || !utf8.ValidString(name) || suspect && addressOrKey.MatchString(name) {
		return Digest(name)
	}
	return name
}

// Digest gives an id to what has none but its content.
func Digest(content ...any) string {
	sum := sha256.Sum256(fmt.Appendln(nil, content...))
	return fmt.Sprintf("%x", sum[:12])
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
	i, found := slices.BinarySearchFunc(labels, name, func(l model.Label, name string) int { return strings.Compare(l.Name, name) })
	if found || value == "" {
		return labels
	}
	return slices.Insert(slices.Clip(labels), i, model.Label{Name: name, Value: harmless(schema.Label(string(value)))})
}

// Agent labels calls with the agent that made them and, as their project, the last
// part of the folder in which it ran.
func Agent(agent, folder Name) model.Labels {
	return Label(Label(nil, "agent", agent), "project", Name(agentlog.Project(string(folder)).Get("project")))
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
	if records > schema.MaxSessionCalls {
		r.Fail(fmt.Errorf("a session is longer than the limit of %d calls; give each conversation a file of its own", schema.MaxSessionCalls))
	}
}

// AddInOrder takes calls of a session in the order in which they were made. A call
// with no time is dated by its neighbours, and calls whose times are equal are set a
// microsecond apart, so that the order holds. If none has a time, see Undated.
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
		stamp = r.Undated()
	}
	next := stamp
	for i := range calls {
		c := &calls[i]
		if c.Time != 0 && c.Time != stamp {
			stamp, next = c.Time, c.Time
		}
		c.Time, next = min(next, model.MaxTime-1), next+1
	}
	r.gave, r.err = true, Add(r.File, session, calls...)
}

// Undated gives the time that stands in where a file records none, and warns of it. The file's own
// date would make a copy cost something else. At this one every built-in model is on sale, and none
// is in its dear hours. It must not change, since imports store it.
func (r *Reader) Undated() model.Time {
	r.Note("a file records no times, so its calls are dated 2026-12-25, with no pause between them")
	return model.TimeOf(time.Date(2026, time.December, 25, 12, 0, 0, 0, time.UTC))
}
