// Package stats gives intervals for savings.
//
// Costs are so skewed that a plain percentile bootstrap is much too narrow at a few
// dozen sessions. So the bootstrap is studentised, and each end of the interval is the
// farther of the symmetric interval's and the equal-tailed one's.
package stats

import (
	"math"
	"math/rand/v2"
	"slices"

	"github.com/replay/replay/model/report"
)

const (
	// MinUnits is the fewest units that give an interval.
	MinUnits   = 10
	replicates = 1999
	level      = 0.95
)

// A Pair is what one unit, such as a session or a task, cost under both arms.
type Pair struct{ Arm, Baseline float64 }

// SavingInterval gives the 95% interval of the saving, as percentages of the
// baseline's total, by a seeded paired bootstrap. It is nil below MinUnits, or if the
// baseline cost nothing.
func SavingInterval(pairs []Pair, seed uint64) *[2]float64 {
	var arm, baseline float64
	for _, p := range pairs {
		arm, baseline = arm+p.Arm, baseline+p.Baseline
	}
	if len(pairs) < MinUnits || baseline <= 0 {
		return nil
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

	const roundingOnly = 1e-12
	lo, hi := ratio, ratio
	if spread := math.Sqrt(whole.ee); spread > roundingOnly {
		below, above := critical(units, spread, seed)
		lo, hi = max(0, ratio-below*spread), ratio+above*spread
	}
	return &[2]float64{*report.Percent(1-hi, 1), *report.Percent(1-lo, 1)}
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

// critical gives the standard errors by which the interval reaches below and above the ratio.
func critical(units []moments, spread float64, seed uint64) (below, above float64) {
	random := rand.New(rand.NewPCG(seed, 0))
	distances := make([]float64, replicates)
	for i := range distances {
		var m moments
		for range units {
			m.add(&units[random.IntN(len(units))])
		}
		variance := m.ee
		if m.b > 0 {
			shift := m.e / m.b
			variance += shift * (shift*m.bb - 2*m.eb)
		}
		distances[i] = m.e / max(math.Sqrt(max(0, variance)), leastSpread*spread)
	}
	slices.Sort(distances)
	const tail = (replicates + 1) * (1 - level) / 2
	below, above = distances[replicates-tail], -distances[tail-1]
	for i, d := range distances {
		distances[i] = math.Abs(d)
	}
	slices.Sort(distances)
	symmetric := distances[replicates-2*tail]
	return max(below, symmetric), max(above, symmetric)
}
