package evidence

import (
	"iter"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/replay/replay/model/report"
)

const (
	// MinUnits is the fewest units that give an interval.
	MinUnits = 10
	// draws is the number of resamples of an interval, and of draws of a forecast.
	draws = 1999
	// tail is the number of them that lie beyond each end of a 95% range, or on it.
	tail = (draws + 1) / 40
	// roundingOnly is a difference that floating point alone can make.
	roundingOnly = 1e-12
)

// UnitCosts are what one unit, such as a session or a task, cost under both arms.
type UnitCosts struct{ Arm, Baseline float64 }

// A resampler draws units with replacement. All the intervals of a report share its draws.
type resampler struct {
	seed   uint64
	picked map[int][]int32 // by the number of units
}

// resamples gives the units that each draw picks, of so many.
func (r *resampler) resamples(units int) iter.Seq2[int, []int32] {
	return func(yield func(int, []int32) bool) {
		random := rand.New(rand.NewPCG(r.seed, 0))
		pick := func(n int) []int32 {
			picked := make([]int32, n)
			for i := range picked {
				picked[i] = int32(random.IntN(units))
			}
			return picked
		}
		// Only the tasks of live runs can be more than MaxUnits, and their draws are too large to keep.
		if units <= MaxUnits && r.picked[units] == nil {
			r.picked[units] = pick(draws * units)
		}
		for draw := range draws {
			var picked []int32
			if kept := r.picked[units]; kept != nil {
				picked = kept[draw*units:][:units]
			} else {
				picked = pick(units)
			}
			if !yield(draw, picked) {
				return
			}
		}
	}
}

func newResampler(seed uint64) *resampler { return &resampler{seed, map[int][]int32{}} }

// SavingInterval gives the 95% interval of the saving, as percentages of the baseline's total, by a
// seeded paired bootstrap. It is nil below MinUnits, or if the baseline cost nothing.
//
// Costs are so skewed that a plain percentile bootstrap is much too narrow at a few dozen sessions.
// So the bootstrap is studentised, and each end of the interval is the farther of the symmetric
// interval's and the equal-tailed one's.
func SavingInterval(pairs []UnitCosts, seed uint64) *[2]float64 {
	return newResampler(seed).interval(pairs)
}

func (r *resampler) interval(pairs []UnitCosts) *[2]float64 {
	lo, hi, ok := r.bounds(pairs)
	if !ok {
		return nil
	}
	return &[2]float64{*report.Percent(1-hi, 1), *report.Percent(1-lo, 1)}
}

// bounds gives the 95% interval of the arm's cost over the baseline's, if there is one.
func (r *resampler) bounds(pairs []UnitCosts) (lo, hi float64, ok bool) {
	var arm, baseline float64
	for _, p := range pairs {
		arm, baseline = arm+p.Arm, baseline+p.Baseline
	}
	if len(pairs) < MinUnits || baseline <= 0 {
		return 0, 0, false
	}
	// The residuals are what each unit cost beyond the ratio of the totals.
	ratio := arm / baseline
	units := make([]moments, len(pairs))
	var whole moments
	for i, p := range pairs {
		b := p.Baseline / baseline
		e := p.Arm/baseline - ratio*b
		units[i] = moments{e, b, e * e, e * b, b * b}
		whole.add(&units[i])
	}

	lo, hi = ratio, ratio
	if spread := math.Sqrt(whole.ee); spread > roundingOnly {
		below, above := r.critical(units, spread)
		lo, hi = r.allowed(pairs, max(0, ratio-below*spread), ratio+above*spread)
	}
	return lo, hi, true
}

// allowed mends an interval that crosses 1 though MinUnits units or more differ, and all the same way.
// It then reaches only as near to 1 as some unit or resample does, and no farther than the farthest unit.
func (r *resampler) allowed(pairs []UnitCosts, lo, hi float64) (float64, float64) {
	var cheaper, dearer int64
	var ratios []float64
	for _, p := range pairs {
		if p.Arm != p.Baseline {
			cheaper += one(p.Arm < p.Baseline)
			dearer += one(p.Arm > p.Baseline)
			ratios = append(ratios, p.Arm/p.Baseline)
		}
	}
	if lo > 1 || hi < 1 || min(cheaper, dearer) > 0 || len(ratios) < MinUnits {
		return lo, hi
	}
	ratios = append(ratios, slices.DeleteFunc(r.ratios(pairs), func(ratio float64) bool { return ratio == 1 })...)
	return max(lo, slices.Min(ratios)), min(hi, slices.Max(ratios))
}

// spread gives the arm's cost over the baseline's in each resample, stretched so that the middle 95%
// of them fill the interval. Plain resamples of skewed costs lie too close together.
func (r *resampler) spread(pairs []UnitCosts, ratio float64) []float64 {
	ratios := r.ratios(pairs)
	lo, hi, ok := r.bounds(pairs)
	if !ok {
		return ratios
	}
	plainLo, plainHi := middle(slices.Clone(ratios))
	for d, drawn := range ratios {
		switch {
		case drawn < ratio && ratio-plainLo > roundingOnly:
			ratios[d] = max(0, ratio-(ratio-drawn)*(ratio-lo)/(ratio-plainLo))
		case drawn > ratio && plainHi-ratio > roundingOnly:
			ratios[d] = ratio + (drawn-ratio)*(hi-ratio)/(plainHi-ratio)
		}
	}
	return ratios
}

// ratios gives the arm's cost over the baseline's in each resample, or in all units where the baseline's is nothing.
func (r *resampler) ratios(pairs []UnitCosts) []float64 {
	var whole UnitCosts
	for _, p := range pairs {
		whole.Arm, whole.Baseline = whole.Arm+p.Arm, whole.Baseline+p.Baseline
	}
	ratios := make([]float64, draws)
	for d, resample := range r.resamples(len(pairs)) {
		var picked UnitCosts
		for _, unit := range resample {
			picked.Arm, picked.Baseline = picked.Arm+pairs[unit].Arm, picked.Baseline+pairs[unit].Baseline
		}
		if picked.Baseline <= 0 {
			picked = whole
		}
		ratios[d] = picked.Arm / picked.Baseline
	}
	return ratios
}

// leastSpread is the share of the sample's spread below which a resample's is not taken.
// Where the arms differ on only a few units, a resample that misses those has no spread at
// all, and would make the interval endless.
const leastSpread = 0.25

// moments are sums of residuals e and baseline costs b, and of their products.
type moments struct{ e, b, ee, eb, bb float64 }

func (m *moments) add(u *moments) {
	m.e, m.b, m.ee, m.eb, m.bb = m.e+u.e, m.b+u.b, m.ee+u.ee, m.eb+u.eb, m.bb+u.bb
}

// sumOf adds up the picked units. Its sums are kept apart, since only then do they stay in registers.
func sumOf(units []moments, picked []int32) moments {
	var e, b, ee, eb, bb float64
	for _, unit := range picked {
		u := &units[unit]
		e, b, ee, eb, bb = e+u.e, b+u.b, ee+u.ee, eb+u.eb, bb+u.bb
	}
	return moments{e, b, ee, eb, bb}
}

// critical gives the standard errors by which the interval reaches below and above the ratio.
func (r *resampler) critical(units []moments, spread float64) (below, above float64) {
	distances := make([]float64, draws)
	for i, resample := range r.resamples(len(units)) {
		m := sumOf(units, resample)
		variance := m.ee
		if m.b > 0 {
			shift := m.e / m.b
			variance += shift * (shift*m.bb - 2*m.eb)
		}
		distances[i] = m.e / max(math.Sqrt(max(0, variance)), leastSpread*spread)
	}
	slices.Sort(distances)

	below, above = distances[draws-tail], -distances[tail-1]
	for i, d := range distances {
		distances[i] = math.Abs(d)
	}
	slices.Sort(distances)
	symmetric := distances[draws-2*tail]
	return max(below, symmetric), max(above, symmetric)
}
