package compare

import (
	"cmp"
	"slices"

	"github.com/replay/replay/model"
	"github.com/replay/replay/model/report"
	"github.com/replay/replay/replay"
	"github.com/replay/replay/replay/internal/forecast"
	"github.com/replay/replay/replay/internal/stats"
)

// ranked is the number of best and of worst sessions that a report names.
const ranked = 10

// The sorts of stratum that every comparison has. Those by label are kept with the groups.
const (
	byProvider = iota
	bySource
	byTurns
	numSorts
)

// The columns of a pair's units.
const (
	armKnown = iota
	baselineKnown
	armLikely // with the partly logged outputs at their estimates
	baselineLikely
)

// A pairTally adds up the sessions in which an arm and a baseline could price the same calls.
type pairTally struct {
	Arm, Baseline                 replay.Bill
	ArmForecast, BaselineForecast forecast.Sum
	Sessions, LeftOut             int64
	Unpriced                      int64 // sessions with a call that neither could price
	// Unestimated counts the sessions with an UNKNOWN that is more than a partly logged output,
	// and RoutedUnknown those where it is on a routed call.
	Unestimated, RoutedUnknown int64
	Complete                   stats.Sum
	Units, CompleteUnits       stats.Units

	Strata          [numSorts]map[string]*stratumTally
	Winning, Losing int64
	Loss            model.USD
	Best, Worst     []report.SessionSaving
	Days            map[model.Date]model.USD
}

type stratumTally struct {
	stats.Sum
	last int64 // marks the session last counted
}

func newPairTally() pairTally {
	t := pairTally{Units: stats.Units{Limit: stats.MaxUnits}, CompleteUnits: stats.Units{Limit: stats.MaxUnits}, Days: map[model.Date]model.USD{}}
	for sort := range t.Strata {
		t.Strata[sort] = map[string]*stratumTally{}
	}
	return t
}

func (t *pairTally) count(p pair, s *session) {
	arm, baseline := &s.bills[p.arm], &s.bills[p.baseline]
	if !s.pricedAlike(p.arm, p.baseline) {
		t.LeftOut++
		return
	}
	t.Sessions++
	if arm.Unpriced != 0 {
		t.Unpriced++
	}
	if arm.UnknownCalls > arm.EstimatedCalls || baseline.UnknownCalls > baseline.EstimatedCalls {
		t.Unestimated++
	}
	if arm.RoutedUnknown+baseline.RoutedUnknown > 0 {
		t.RoutedUnknown++
	}
	t.Arm.Add(arm)
	t.Baseline.Add(baseline)
	if s.forecasts != nil {
		t.ArmForecast.Add(&s.forecasts[p.arm])
		t.BaselineForecast.Add(&s.forecasts[p.baseline])
	}
	t.Units.Add(s.unit, arm.Known, baseline.Known, likelyCost(arm), likelyCost(baseline))
	if arm.UnknownCalls+baseline.UnknownCalls == 0 {
		t.Complete.Add(stats.Sum{Sessions: 1, Arm: arm.Known, Baseline: baseline.Known})
		t.CompleteUnits.Add(s.unit, arm.Known, baseline.Known)
	}
	for _, slice := range s.Slices {
		t.countStrata(p, s, slice)
	}

	saved := baseline.Known.Sub(arm.Known)
	if s.Began != model.MaxTime {
		t.Days[s.day] = t.Days[s.day].Add(saved)
	}
	one := report.SessionSaving{Session: s.Session.ID, Calls: s.calls, Switches: arm.Switches, BaselineUSD: baseline.Known, SavingUSD: saved}
	switch saved.Sign() {
	case 1:
		t.Winning, t.Best = t.Winning+1, rank(t.Best, one, -1)
	case -1:
		t.Losing, t.Loss, t.Worst = t.Losing+1, t.Loss.Sub(saved), rank(t.Worst, one, 1)
	}
}

// hasEstimate reports whether some outputs of a bill were logged only in part.
func hasEstimate(b *replay.Bill) bool { return b.EstimatedCalls > 0 || b.HiddenMost.Sign() > 0 }

// likelyCost gives a bill's cost with those outputs at their estimates.
func likelyCost(b *replay.Bill) model.USD { return b.Known.Add(b.HiddenLikely) }

func (t *pairTally) countStrata(p pair, s *session, slice *replay.Slice) {
	values := [numSorts]string{byProvider: slice.Provider, bySource: "real", byTurns: lengthOf(s.turns)}
	if slice.Synthetic {
		values[bySource] = model.Synthetic
	}
	for sort, value := range values {
		stratum := t.stratum(sort, value)
		sum := stats.Sum{Arm: slice.Bills[p.arm].Known, Baseline: slice.Bills[p.baseline].Known}
		if stratum.last != t.Sessions {
			stratum.last, sum.Sessions = t.Sessions, 1
		}
		stratum.Add(sum)
	}
}

// lengths are the strata of sessions by their number of turns.
var lengths = []string{"1", "2-4", "5-12", "13 or more"}

func lengthOf(turns int64) string {
	i, _ := slices.BinarySearch([]int64{1, 4, 12}, turns)
	return lengths[i]
}

func (t *pairTally) stratum(sort int, value string) *stratumTally {
	s := t.Strata[sort][value]
	if s == nil {
		s = new(stratumTally)
		t.Strata[sort][value] = s
	}
	return s
}

// rank inserts a session into a short list that is in rising (+1) or falling (-1) order of saving.
func rank(list []report.SessionSaving, s report.SessionSaving, order int) []report.SessionSaving {
	i, _ := slices.BinarySearchFunc(list, s, func(a, b report.SessionSaving) int {
		if c := a.SavingUSD.Cmp(b.SavingUSD); c != 0 {
			return order * c
		}
		return cmp.Compare(a.Session, b.Session)
	})
	if i == ranked {
		return list
	}
	return slices.Insert(list[:min(len(list), ranked-1)], i, s)
}

func (t *pairTally) merge(u *pairTally) {
	t.Arm.Add(&u.Arm)
	t.Baseline.Add(&u.Baseline)
	t.ArmForecast.Add(&u.ArmForecast)
	t.BaselineForecast.Add(&u.BaselineForecast)
	t.Sessions, t.LeftOut, t.Unpriced = t.Sessions+u.Sessions, t.LeftOut+u.LeftOut, t.Unpriced+u.Unpriced
	t.Unestimated, t.RoutedUnknown = t.Unestimated+u.Unestimated, t.RoutedUnknown+u.RoutedUnknown
	t.Complete.Add(u.Complete)
	t.Units.Merge(&u.Units)
	t.CompleteUnits.Merge(&u.CompleteUnits)
	for sort, strata := range u.Strata {
		for value, s := range strata {
			t.stratum(sort, value).Add(s.Sum)
		}
	}
	t.Winning, t.Losing, t.Loss = t.Winning+u.Winning, t.Losing+u.Losing, t.Loss.Add(u.Loss)
	for _, s := range u.Best {
		t.Best = rank(t.Best, s, -1)
	}
	for _, s := range u.Worst {
		t.Worst = rank(t.Worst, s, 1)
	}
	for day, saved := range u.Days {
		t.Days[day] = t.Days[day].Add(saved)
	}
}
