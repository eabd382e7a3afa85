// Package stats gives intervals for savings.
//
// Costs are so skewed that a plain percentile bootstrap is much too narrow at a few
// dozen sessions, so the interval is a symmetric studentised one.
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
		reach := spread * critical(units, seed)
		lo, hi = max(0, ratio-reach), min(ratio+reach, widest*max(1, ratio))
	}
	return &[2]float64{*report.Percent(1-hi, 1), *report.Percent(1-lo, 1)}
}

// widest keeps an interval finite when nearly all units are alike, and so too many
// resamples have no spread at all.
const widest = 100

// moments are sums of residuals e and baseline costs b, and of their products.
type moments struct{ e, b, ee, eb, bb float64 }

func (m *moments) add(u *moments) {
	m.e, m.b, m.ee, m.eb, m.bb = m.e+u.e, m.b+u.b, m.ee+u.ee, m.eb+u.eb, m.bb+u.bb
}

// critical gives the number of standard errors within which 95% of resamples fall.
func critical(units []moments, seed uint64) float64 {
	random := rand.New(rand.NewPCG(seed, 0))
	distances := make([]float64, replicates)
	for i := range distances {
		var m moments
		for range units {
			m.add(&units[random.IntN(len(units))])
		}
		shift := m.e / m.b
		distances[i] = math.Abs(m.e) / math.Sqrt(m.ee-2*shift*m.eb+shift*shift*m.bb)
		if math.IsNaN(distances[i]) {
			distances[i] = math.Inf(1)
		}
	}
	slices.Sort(distances)
	return distances[level*(replicates+1)-1]
}
