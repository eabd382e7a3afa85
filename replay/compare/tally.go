package compare

import (
	"time"

	"github.com/replay/replay/model"
	"github.com/replay/replay/replay"
	"github.com/replay/replay/replay/internal/forecast"
	"github.com/replay/replay/replay/internal/stats"
)

// manySwitches is the last bin of the histogram of switches per session.
const manySwitches = 10

// A tally is what a report needs from single sessions. It adds up in any order, and its
// size does not grow with their number.
type tally struct {
	Arms     []armTally
	Pairs    []pairTally
	Groups   *groups // shared by all workers
	Forecast *forecast.Tally

	bills []replay.Bill // of the session in hand, by arm
}

type armTally struct {
	Bill       replay.Bill
	Against    [2]stats.Sum // each fixed baseline
	BySwitches [manySwitches + 1]int64
}

func newTally(l *lineup, groups *groups) *tally {
	t := &tally{Arms: make([]armTally, len(l.arms)), Groups: groups, Forecast: l.forecaster.NewTally(), bills: make([]replay.Bill, len(l.arms))}
	for range l.pairs {
		t.Pairs = append(t.Pairs, newPairTally())
	}
	return t
}

func (t *tally) count(l *lineup, o *replay.Outcome) error {
	for arm := range t.bills {
		t.bills[arm] = o.Bill(arm)
	}
	s := session{Outcome: o, bills: t.bills, forecasts: t.Forecast.Count(o), unit: stats.UnitOf(o.Session, l.Cluster)}
	_, offset := o.Began.UTC().In(l.Zone).Zone()
	s.day = o.Began.Add(time.Duration(offset) * time.Second).Date()
	for _, slice := range o.Slices {
		s.calls, s.turns = s.calls+slice.Calls, s.turns+slice.Turns
	}
	for arm := range t.Arms {
		a, bill := &t.Arms[arm], &t.bills[arm]
		a.Bill.Add(bill)
		a.BySwitches[min(bill.Switches, manySwitches)]++
		for i, fixed := range l.fixed {
			if s.pricedAlike(arm, fixed) {
				a.Against[i].Add(stats.Sum{Sessions: 1, Arm: bill.Known, Baseline: t.bills[fixed].Known})
			}
		}
	}
	for i, p := range l.pairs {
		t.Pairs[i].count(p, &s)
	}
	if l.By == "" {
		return nil
	}
	return t.Groups.count(l, &s)
}

// A session is an outcome with its slices added up.
type session struct {
	*replay.Outcome
	bills        []replay.Bill
	forecasts    []forecast.Sum // by arm; nil without a calibration
	calls, turns int64
	day          model.Date // on which it began, in the run's time zone
	unit         uint64
}

// pricedAlike reports whether the session counts in a comparison of two arms. It does if both
// could price the same calls, unless that is none of the calls that they route: what is left
// would show them as equal, or as differing only in what they pay Jev.
func (s *session) pricedAlike(arm, baseline int) bool {
	a, b := &s.bills[arm], &s.bills[baseline]
	return a.Unpriced == b.Unpriced && !pricesNothingRouted(a) && !pricesNothingRouted(b)
}

func pricesNothingRouted(b *replay.Bill) bool {
	return b.Unpriced != 0 && b.Routed > 0 && b.RoutedUnknown == b.Routed
}

// fits reports whether a shard's tally has the shape of the lineup's own.
func (l *lineup) fits(t *tally) bool {
	return len(t.Arms) == len(l.arms) && len(t.Pairs) == len(l.pairs) && t.Groups != nil && t.Groups.fit(l) && l.forecaster.Fits(t.Forecast)
}

func (t *tally) merge(u *tally) {
	for arm, from := range u.Arms {
		t.Arms[arm].Bill.Add(&from.Bill)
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
	t.Forecast.Merge(u.Forecast)
	if u.Groups != t.Groups {
		t.Groups.merge(u.Groups)
	}
}
