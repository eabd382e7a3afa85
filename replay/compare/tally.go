package compare

import (
	"github.com/replay/replay/model"
	"github.com/replay/replay/replay"
	"github.com/replay/replay/replay/internal/stats"
)

// manySwitches is the last bin of the histogram of switches per session.
const manySwitches = 10

// A tally is what a report needs from single sessions. It adds up in any order, and its
// size does not grow with their number.
type tally struct {
	Arms   []armTally
	Pairs  []pairTally
	Groups map[string]*groupTally // by the value of the label

	bills []replay.Bill // of the session in hand, by arm
}

type armTally struct {
	Against    [2]stats.Sum // each fixed baseline
	BySwitches [manySwitches + 1]int64
}

type groupTally struct {
	Sessions, Calls int64
	Arms            []groupCost

	last int64 // marks the session last counted
}

type groupCost struct {
	Known        model.USD
	UnknownCalls int64
}

func newTally(l *lineup) *tally {
	t := &tally{Arms: make([]armTally, len(l.arms)), Groups: map[string]*groupTally{}, bills: make([]replay.Bill, len(l.arms))}
	for range l.pairs {
		t.Pairs = append(t.Pairs, newPairTally())
	}
	return t
}

func (t *tally) count(l *lineup, o *replay.Outcome) {
	for arm := range t.bills {
		t.bills[arm] = o.Bill(arm)
	}
	for arm := range t.Arms {
		a, bill := &t.Arms[arm], &t.bills[arm]
		a.BySwitches[min(bill.Switches, manySwitches)]++
		for i, fixed := range l.fixed {
			if baseline := &t.bills[fixed]; bill.Unpriced == baseline.Unpriced {
				a.Against[i].Add(stats.Sum{Sessions: 1, Arm: bill.Known, Baseline: baseline.Known})
			}
		}
	}
	s := session{Outcome: o, bills: t.bills, unit: stats.UnitOf(o.Session, l.Cluster)}
	for _, slice := range o.Slices {
		s.calls, s.turns = s.calls+slice.Calls, s.turns+slice.Turns
	}
	for i, p := range l.pairs {
		t.Pairs[i].count(l, p, &s)
	}
	if l.By != "" {
		t.countGroups(o)
	}
}

// A session is an outcome with its slices added up.
type session struct {
	*replay.Outcome
	bills        []replay.Bill
	calls, turns int64
	unit         uint64
}

func (t *tally) countGroups(o *replay.Outcome) {
	var mark int64 // the number of sessions so far
	for _, n := range t.Arms[subject].BySwitches {
		mark += n
	}
	for _, slice := range o.Slices {
		g := t.group(slice.Label)
		if g.last != mark {
			g.last, g.Sessions = mark, g.Sessions+1
		}
		g.Calls += slice.Calls
		for arm := range g.Arms {
			g.Arms[arm].add(groupCost{slice.Bills[arm].Known, slice.Bills[arm].UnknownCalls})
		}
	}
}

func (t *tally) group(value string) *groupTally {
	if t.Groups[value] == nil {
		t.Groups[value] = &groupTally{Arms: make([]groupCost, len(t.Arms))}
	}
	return t.Groups[value]
}

func (c *groupCost) add(d groupCost) {
	c.Known, c.UnknownCalls = c.Known.Add(d.Known), c.UnknownCalls+d.UnknownCalls
}

func (t *tally) merge(u *tally) {
	for arm, from := range u.Arms {
		for i := range from.Against {
			t.Arms[arm].Against[i].Add(from.Against[i])
		}
		for i, n := range from.BySwitches {
			t.Arms[arm].BySwitches[i] += n
		}
	}
	for i := range u.Pairs {
		t.Pairs[i].merge(&u.Pairs[i])
	}
	for value, from := range u.Groups {
		g := t.group(value)
		g.Sessions, g.Calls = g.Sessions+from.Sessions, g.Calls+from.Calls
		for arm := range g.Arms {
			g.Arms[arm].add(from.Arms[arm])
		}
	}
}
