package routerlog

import (
	"cmp"
	"crypto/sha1"
	"encoding/hex"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/replay/replay/model"
	"github.com/replay/replay/traces/internal/record"
)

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
		return cmp.Or(cmp.Compare(a.Time, b.Time), strings.Compare(a.Session, b.Session),
			strings.Compare(a.PromptHash, b.PromptHash))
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
// same time, each with a JoinResult of its own.
//
// Codex sends a subagent's requests under the id of the root session, or in older
// versions under that of the subagent, so a turn may find its decision under either.
func (l *Log) Join(s *model.Session, t *JoinResult) {
	var underRoot [][]model.Call
	for calls := s.Calls; len(calls) > 0; {
		thread := leading(calls, func(c *model.Call) string { return c.Thread })
		calls = calls[len(thread):]
		var own []int
		if name := thread[0].Thread; name != model.MainThread {
			own = l.byKey[Key(name)]
		}
		if len(own) > 0 {
			l.joinTurns(appendTurns(nil, thread), own, t)
		} else {
			underRoot = appendTurns(underRoot, thread)
		}
	}
	slices.SortStableFunc(underRoot, func(a, b []model.Call) int { return cmp.Compare(a[0].Time, b[0].Time) })
	l.joinTurns(underRoot, l.byKey[Key(s.ID)], t)
}

// leading gives the calls at the front that have the same field as the first.
func leading(calls []model.Call, field func(*model.Call) string) []model.Call {
	n := 1
	for n < len(calls) && field(&calls[n]) == field(&calls[0]) {
		n++
	}
	return calls[:n]
}

func appendTurns(turns [][]model.Call, thread []model.Call) [][]model.Call {
	for len(thread) > 0 {
		turn := leading(thread, func(c *model.Call) string { return c.Turn })
		turns, thread = append(turns, turn), thread[len(turn):]
	}
	return turns
}

// joinTurns takes turns and decisions that are both in time order.
func (l *Log) joinTurns(turns [][]model.Call, decisions []int, t *JoinResult) {
	for i, index := range l.match(turns, decisions) {
		if index < 0 {
			if record.IsRouter(turns[i][0].Model) {
				t.undecided++
			}
			continue
		}
		apply(&l.decisions[index], turns[i])
		t.joined = append(t.joined, index)
	}
}

// A fit is a decision and a turn that it may belong to.
type fit struct {
	decision, turn int
	gap            time.Duration
}

// match gives the index of each turn's decision, or -1. The nearest pairs are
// made first, so subagents that start together each get a decision.
func (l *Log) match(turns [][]model.Call, decisions []int) []int {
	var fits []fit
	for _, d := range decisions {
		fits = append(fits, l.fits(turns, d)...)
	}
	slices.SortStableFunc(fits, func(a, b fit) int { return cmp.Compare(a.gap, b.gap) })
	matches, taken := slices.Repeat([]int{-1}, len(turns)), map[int]bool{}
	for _, f := range fits {
		if matches[f.turn] < 0 && !taken[f.decision] {
			matches[f.turn], taken[f.decision] = f.decision, true
		}
	}
	return matches
}

// fits gives, for each thread, the turn that starts nearest to a decision, if it
// is near enough and the router can have served it.
func (l *Log) fits(turns [][]model.Call, decision int) (fits []fit) {
	const reach = 32 // turns on either side
	d := &l.decisions[decision]
	next, _ := slices.BinarySearchFunc(turns, d.Time,
		func(turn []model.Call, at model.Time) int { return cmp.Compare(turn[0].Time, at) })
	for i := max(next-reach, 0); i < min(next+reach, len(turns)); i++ {
		f := fit{decision, i, turns[i][0].Time.Sub(d.Time).Abs()}
		if f.gap > maxGap {
			continue
		}
		rival := slices.IndexFunc(fits, func(other fit) bool { return turns[other.turn][0].Thread == turns[i][0].Thread })
		if rival < 0 {
			fits = append(fits, f)
		} else if f.gap <= fits[rival].gap {
			fits[rival] = f
		}
	}
	return slices.DeleteFunc(fits, func(f fit) bool { return !routed(turns[f.turn], d) })
}

// routed reports whether the router can have served a turn: a user who picks a
// model goes around it.
func routed(turn []model.Call, d *model.LoggedDecision) bool {
	served := turn[0].Model
	return record.IsRouter(served) || served == "" || served == d.Model
}

func apply(d *model.LoggedDecision, turn []model.Call) {
	for i := range turn {
		if c := &turn[i]; routed(turn[i:], d) {
			c.Model, c.Effort = cmp.Or(d.Model, c.Model), cmp.Or(d.Effort, c.Effort)
		}
	}
	// A turn may open with a summarising call, which no gate sees.
	first := &turn[max(slices.IndexFunc(turn, func(c model.Call) bool { return c.Kind != model.Side }), 0)]
	first.Jev, first.Override = d.Jev, d.Override
	if d.JevInferred {
		first.Labels = first.Labels.With(model.InferredLabel, "true")
	}
}

// A JoinResult records what joining did. The zero value is ready to use.
type JoinResult struct {
	joined    []int // indexes of decisions
	undecided int   // turns on the router's model that found none
}

// Joined opens the one sentence of Warnings that only counts, and asks nothing of the user.
const Joined = "decision log: joined"

// Warnings says what did and did not join, over all the results of a set of sessions.
func (l *Log) Warnings(results ...JoinResult) []string {
	used := make([]bool, len(l.decisions))
	var joined, inferred, undecided int
	for _, t := range results {
		undecided += t.undecided
		for _, i := range t.joined {
			if used[i] {
				continue
			}
			used[i], joined = true, joined+1
			if l.decisions[i].JevInferred {
				inferred++
			}
		}
	}
	var warnings []string
	if len(used) > 0 {
		warnings = append(warnings, fmt.Sprintf(
			Joined+" %d of %d decisions to Codex turns (experimental); Jev's tier is inferred on %d of those",
			joined, len(used), inferred))
	}
	if i := slices.Index(used, false); i >= 0 {
		warnings = append(warnings, fmt.Sprintf(
			"decision log: no Codex turn fits %d of the decisions, the earliest at %s:%d; "+
				"pass the rollouts of their sessions too",
			len(used)-joined, l.decisions[i].File, l.decisions[i].Line))
	}
	if undecided > 0 {
		warnings = append(warnings, fmt.Sprintf(
			"no decision fits %d of the turns on the router's own model, so their real model and cost are UNKNOWN; "+
				"pass the router's decisions.jsonl of that time too",
			undecided))
	}
	return warnings
}
