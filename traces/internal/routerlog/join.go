package routerlog

import (
	"cmp"
	"crypto/sha1"
	"encoding/hex"
	"slices"
	"strings"
	"time"

	"github.com/replay/replay/model"
)

// RouterModel is the model that a rollout names when the router chose the real one.
const RouterModel = "jev-router"

// maxGap is the furthest that a decision lies from the start of its turn. The two
// are stamped by one clock, but Codex may first start its tools or compact.
const maxGap = 2 * time.Minute

// A Log is a set of decisions, ready to be joined to sessions.
type Log struct {
	decisions []model.LoggedDecision
	byKey     map[string][]int // indexes into decisions, in time order
}

// NewLog gathers the decisions of one or more files. A row that stands in two
// files, such as a log and its backup, counts once.
func NewLog(decisions []model.LoggedDecision) *Log {
	same := func(a, b model.LoggedDecision) int {
		return cmp.Or(cmp.Compare(a.Time, b.Time), strings.Compare(a.Session, b.Session), strings.Compare(a.PromptHash, b.PromptHash))
	}
	decisions = slices.SortedFunc(slices.Values(decisions), func(a, b model.LoggedDecision) int {
		return cmp.Or(same(a, b), strings.Compare(a.File, b.File), a.Line-b.Line)
	})
	l := &Log{byKey: map[string][]int{}}
	l.decisions = slices.CompactFunc(decisions, func(a, b model.LoggedDecision) bool { return same(a, b) == 0 })
	for i := range l.decisions {
		key := l.decisions[i].Session
		l.byKey[key] = append(l.byKey[key], i)
	}
	return l
}

// Decisions gives the decisions in time order. The caller must not change them.
func (l *Log) Decisions() []model.LoggedDecision { return l.decisions }

// Key gives the name under which the router logs a Codex thread.
func Key(thread string) string {
	sum := sha1.Sum([]byte(thread))
	return hex.EncodeToString(sum[:6])
}

// Join gives each turn of s the decision made at its start, and adds to t what it
// did. Joining a session again changes nothing. Sessions may be joined at the
// same time, each with a Tally of its own.
func (l *Log) Join(s *model.Session, t *Tally) {
	for calls := s.Calls; len(calls) > 0; {
		thread := leading(calls, func(c *model.Call) string { return c.Thread })
		calls = calls[len(thread):]
		id := thread[0].Thread
		if id == model.MainThread {
			id = s.ID
		}
		l.joinThread(thread, l.byKey[Key(id)], t)
	}
}

// leading gives the calls at the front that have the same field as the first.
func leading(calls []model.Call, field func(*model.Call) string) []model.Call {
	n := 1
	for n < len(calls) && field(&calls[n]) == field(&calls[0]) {
		n++
	}
	return calls[:n]
}

func (l *Log) joinThread(calls []model.Call, decisions []int, t *Tally) {
	var turns [][]model.Call
	for len(calls) > 0 {
		turn := leading(calls, func(c *model.Call) string { return c.Turn })
		turns, calls = append(turns, turn), calls[len(turn):]
	}
	for i, index := range l.match(turns, decisions) {
		if index < 0 {
			if turns[i][0].Model == RouterModel {
				t.undecided++
			}
			continue
		}
		apply(&l.decisions[index], turns[i])
		t.joined = append(t.joined, index)
	}
}

// match gives the index of each turn's decision, or -1. A decision goes to the
// turn that starts nearest to it, and a turn keeps the nearest that it is given.
func (l *Log) match(turns [][]model.Call, decisions []int) []int {
	gap := func(turn, decision int) time.Duration {
		return turns[turn][0].Time.Sub(l.decisions[decision].Time).Abs()
	}
	matches := slices.Repeat([]int{-1}, len(turns))
	turn := 0
	for _, d := range decisions {
		for turn+1 < len(turns) && gap(turn+1, d) <= gap(turn, d) {
			turn++
		}
		if gap(turn, d) <= maxGap && routed(turns[turn], &l.decisions[d]) &&
			(matches[turn] < 0 || gap(turn, d) < gap(turn, matches[turn])) {
			matches[turn] = d
		}
	}
	return matches
}

// routed reports whether the router can have served a turn: a user who picks a
// model goes around it.
func routed(turn []model.Call, d *model.LoggedDecision) bool {
	served := turn[0].Model
	return served == RouterModel || served == "" || served == d.Model
}

func apply(d *model.LoggedDecision, turn []model.Call) {
	for i := range turn {
		if c := &turn[i]; routed(turn[i:], d) {
			c.Model, c.Effort = cmp.Or(d.Model, c.Model), cmp.Or(d.Effort, c.Effort)
		}
	}
	first := &turn[0]
	first.Jev, first.Override = d.Jev, d.Override
	if d.JevInferred && first.Labels.Get(model.InferredLabel) == "" {
		first.Labels = append(slices.Clone(first.Labels), model.Label{Name: model.InferredLabel, Value: "true"})
		slices.SortFunc(first.Labels, func(a, b model.Label) int { return strings.Compare(a.Name, b.Name) })
	}
}
