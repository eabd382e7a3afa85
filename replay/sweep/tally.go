package sweep

import (
	"github.com/replay/replay/model"
	"github.com/replay/replay/replay"
	"github.com/replay/replay/replay/internal/forecast"
	"github.com/replay/replay/replay/internal/stats"
)

// The splits of the sessions.
const (
	train = iota
	test
)

// trainingTenths is the number of sessions in ten that a recommendation is chosen on.
const trainingTenths = 7

// splitOf holds out three sessions in ten. It reads the hash's top bits, since pooling
// for the bootstrap reads the bottom ones.
func splitOf(hash uint64) int {
	if (hash>>32)%10 < trainingTenths {
		return train
	}
	return test
}

// A tally is what a sweep needs from single sessions. It adds up in any order, and its
// size does not grow with their number.
type tally struct {
	Splits [2]splitTally
	// HeldOut has a column for each arm.
	HeldOut stats.Units
	// Forecast is nil without a calibration.
	Forecast *forecast.Tally

	// These hold the session in hand, by arm.
	costs         []model.USD
	counts        []replay.Counts
	unpriced      []uint64
	routedUnknown []int64
	forecasts     []forecast.Sum
}

type splitTally struct {
	Sessions int64
	Arms     []armTally
	// Forecasts are by arm, and empty without a calibration.
	Forecasts []forecast.Sum
	// LeftOut is by point and baseline.
	LeftOut [][mostBaselines]leftOut
}

// A leftOut is the sessions that a saving leaves out, as a single run's does: those in which
// either arm could price none of the calls that it routes, and the Uneven ones, in which only one
// of the two could price some calls. Only those make an arm look cheaper than it is.
type leftOut struct {
	stats.Sum
	Uneven int64
}

type armTally struct {
	Known model.USD
	replay.Counts
	// Spread is that of the underserved calls, and SpreadBeyondStart that of their excess over the
	// starting policy's. A shard keeps both, since it is the merge that is told the limit.
	Spread, SpreadBeyondStart spread
}

func newTally(l *layout) *tally {
	arms := len(l.arms)
	// The held-out costs take at most about 8 MB, or 64 rows.
	rows := min(stats.MaxUnits, max(64, 500_000/arms))
	t := &tally{
		HeldOut: stats.Units{Limit: uint64(rows)}, Forecast: l.forecaster.NewTally(),
		costs: make([]model.USD, arms), counts: make([]replay.Counts, arms), unpriced: make([]uint64, arms), routedUnknown: make([]int64, arms),
	}
	for i := range t.Splits {
		t.Splits[i] = splitTally{Arms: make([]armTally, arms), LeftOut: make([][mostBaselines]leftOut, len(l.points))}
		if t.Forecast != nil {
			t.Splits[i].Forecasts = make([]forecast.Sum, arms)
		}
	}
	return t
}

// fits reports whether a shard's tally has the shape of t.
func (t *tally) fits(l *layout, u *tally) bool {
	for i, s := range u.Splits {
		if own := &t.Splits[i]; len(s.Arms) != len(own.Arms) || len(s.LeftOut) != len(own.LeftOut) || len(s.Forecasts) != len(own.Forecasts) {
			return false
		}
	}
	return l.forecaster.Fits(u.Forecast)
}

// count adds a session's outcome to its split.
func (t *tally) count(l *layout, o *replay.Outcome) {
	clear(t.costs)
	clear(t.counts)
	clear(t.unpriced)
	clear(t.routedUnknown)
	for _, slice := range o.Slices {
		for arm := range t.costs {
			bill := &slice.Bills[arm]
			t.costs[arm] = t.costs[arm].Add(bill.Known)
			t.counts[arm].Add(&bill.Counts)
			t.unpriced[arm] += bill.Unpriced
			t.routedUnknown[arm] += bill.RoutedUnknown
		}
	}
	t.forecasts = t.Forecast.Count(o)
	hash := stats.Hash(o.Session.ID)
	if splitOf(hash) == test {
		t.HeldOut.Add(hash, t.costs...)
	}
	t.addTo(&t.Splits[splitOf(hash)], l)
}

// addTo adds the session in hand to a split.
func (t *tally) addTo(split *splitTally, l *layout) {
	split.Sessions++
	start := t.counts[l.points[0].arm]
	var anyUnpriced uint64
	for arm := range split.Arms {
		sum, counts := &split.Arms[arm], &t.counts[arm]
		sum.Known = sum.Known.Add(t.costs[arm])
		sum.Add(counts)
		sum.Spread.count(counts.Underserved, counts.Routed)
		sum.SpreadBeyondStart.count(counts.Underserved-start.Underserved, counts.Routed)
		anyUnpriced |= t.unpriced[arm]
	}
	for arm := range t.forecasts {
		split.Forecasts[arm].Add(&t.forecasts[arm])
	}
	if anyUnpriced == 0 {
		return
	}
	for i, p := range l.points {
		for b, baseline := range p.baselines {
			out, uneven := &split.LeftOut[i][b], t.unpriced[p.arm] != t.unpriced[baseline]
			if uneven {
				out.Uneven++
			}
			if uneven || t.pricesNothingRouted(p.arm) || t.pricesNothingRouted(baseline) {
				out.Add(stats.Sum{Sessions: 1, Arm: t.costs[p.arm], Baseline: t.costs[baseline]})
			}
		}
	}
}

func (t *tally) pricesNothingRouted(arm int) bool {
	routed := t.counts[arm].Routed
	return t.unpriced[arm] != 0 && routed > 0 && t.routedUnknown[arm] == routed
}

func (t *tally) merge(u *tally) {
	for i, from := range u.Splits {
		to := &t.Splits[i]
		to.Sessions += from.Sessions
		for arm, sum := range from.Arms {
			to.Arms[arm].Known = to.Arms[arm].Known.Add(sum.Known)
			to.Arms[arm].Add(&sum.Counts)
			to.Arms[arm].Spread.add(sum.Spread)
			to.Arms[arm].SpreadBeyondStart.add(sum.SpreadBeyondStart)
		}
		for arm := range from.Forecasts {
			to.Forecasts[arm].Add(&from.Forecasts[arm])
		}
		for p, sums := range from.LeftOut {
			for b, sum := range sums {
				to.LeftOut[p][b].Add(sum.Sum)
				to.LeftOut[p][b].Uneven += sum.Uneven
			}
		}
	}
	t.HeldOut.Merge(&u.HeldOut)
	t.Forecast.Merge(u.Forecast)
}

// against gives a point's cost and that of one of its baselines, over the split's
// sessions in which both could price the same calls.
func (s *splitTally) against(l *layout, point, baseline int) stats.Sum {
	p, out := &l.points[point], s.LeftOut[point][baseline]
	return stats.Sum{
		Sessions: s.Sessions - out.Sessions,
		Arm:      s.Arms[p.arm].Known.Sub(out.Arm),
		Baseline: s.Arms[p.baselines[baseline]].Known.Sub(out.Baseline),
	}
}
