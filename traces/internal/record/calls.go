package record

import (
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/replay/replay/model"
	"github.com/replay/replay/traces/internal/tables"
)

// ErrNoTime refuses a call that no row of its file can date.
var ErrNoTime = errors.New("the call has no timestamp, and no row near it has one")

// Order puts a session's calls in the order that model.Session asks for. Calls
// that started together keep their order.
func Order(calls []model.Call) {
	rank := func(thread string) string {
		if thread == model.MainThread {
			return ""
		}
		return thread
	}
	slices.SortStableFunc(calls, func(a, b model.Call) int {
		return cmp.Or(strings.Compare(rank(a.Thread), rank(b.Thread)), cmp.Compare(a.Time, b.Time))
	})
}

// Latency gives the milliseconds from start to end, unknown unless that is a
// span that a call can have taken.
func Latency(start, end model.Time) model.Count {
	if ms := end.Sub(start).Milliseconds(); start > 0 && ms > 0 && ms <= model.MaxCount {
		return model.CountOf(ms)
	}
	return model.Count{}
}

// project gives the last part of a folder's path, which may have been written on any system.
// Case does not count on Windows, so a name from there is put in lower case.
func project(folder string) string {
	name := strings.TrimRight(folder, `/\`)
	name = name[strings.LastIndexAny(name, `/\`)+1:]
	if name != "" && windowsPath.MatchString(folder) {
		return strings.ToLower(name)
	}
	return name
}

// windowsPath matches a drive or a share, and the name that Claude Code gives the folder of a drive's project.
var windowsPath = regexp.MustCompile(`^([A-Za-z](:[/\\]|--)|\\\\)`)

// Region gives the region that a call is billed in: nothing if it could run
// anywhere, or if the provider does not say.
func Region(name string) string {
	if name == "global" || name == "not_available" {
		return ""
	}
	return name
}

// ServiceTier gives the first of the names that is not that of the usual tier or speed.
func ServiceTier[Text ~string](names ...Text) string {
	for _, name := range names {
		switch name {
		case "", "standard", "default", "auto", "normal", "on_demand":
		default:
			return string(name)
		}
	}
	return ""
}

// IsRouter reports whether a call's model is the router's own, under its present name or its
// earlier one. The router then chose the real model.
func IsRouter(name string) bool { return name == "jev-auto" || name == "jev-router" }

// Add hands calls of a session to their file. A call with no thread is in the main one.
func Add(f *File, session string, calls ...model.Call) error {
	for i := range calls {
		c := &calls[i]
		c.Thread = cmp.Or(c.Thread, model.MainThread)
		if c.Uncached.Known() && !c.CacheRead.Known() {
			f.Note("a call's record does not say how much of its prompt was cached, so its cost is UNKNOWN, "+
				"and is at least that of a cache read", 1)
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
	return Label(Label(nil, "agent", agent), "project", Name(project(string(folder))))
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
		r.Fail(fmt.Errorf("a session is longer than the limit of %d calls; give each conversation a file of its own",
			tables.MaxSessionCalls))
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

// The id of a call to Claude is MESSAGE:REQUEST, from the two ids that the API
// gives it. A source that knows only one of them leaves the other half empty.

// NoRequest begins what stands for the request id in a transcript that has none.
const NoRequest = "~"

// SplitID gives the two halves of a whole id, each written as an id of its own,
// and whether the id is such a one.
func SplitID(id string) (message, request string, whole bool) {
	colon := strings.LastIndexByte(id, ':')
	if colon <= 0 || !strings.HasPrefix(id[colon:], ":req_") && !strings.HasPrefix(id[colon:], ":"+NoRequest) {
		return "", "", false
	}
	return id[:colon+1], id[colon:], true
}

// IsHalfID reports whether an id lacks its message or its request.
func IsHalfID(id string) bool { return strings.HasPrefix(id, ":req_") || strings.HasSuffix(id, ":") }

// IsRandomID reports whether a message id is too long to be a counter or a
// constant, such as some gateways give.
func IsRandomID(message string) bool {
	const longestPlain = 20
	return len(message) > longestPlain
}
