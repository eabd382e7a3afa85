package evidence

import (
	"cmp"
	"math"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/stat/distuv"

	"github.com/replay/replay/model"
	"github.com/replay/replay/model/report"
	"github.com/replay/replay/replay/internal/published"
	"github.com/replay/replay/replay/internal/tally"
)

// noise holds the seeded errors of a forecast's draws. One draw serves all arms, so that what
// they share cancels.
type noise struct {
	*resampler
	errors map[string][]float64            // by the name of a factor or a curve
	moves  map[[2]report.Serving][]float64 // what each draw multiplies a move's cost by
}

func newNoise(seed uint64) *noise {
	return &noise{newResampler(seed), map[string][]float64{}, map[[2]report.Serving][]float64{}}
}

// errorsOf gives an error for each draw: the evenly spaced quantiles of a distribution, shuffled by
// the name. They cover it better than random ones would, and do not depend on what else is drawn.
func (n *noise) errorsOf(name string, quantile func(p float64) float64) []float64 {
	if n.errors[name] == nil {
		all := make([]float64, draws)
		for i, draw := range rand.New(rand.NewPCG(n.seed, Hash(name))).Perm(draws) {
			all[draw] = quantile(float64(i+1) / (draws + 1))
		}
		n.errors[name] = all
	}
	return n.errors[name]
}

// ofMove gives what each draw multiplies the cost of a move by.
func (n *noise) ofMove(m *tally.Move) []float64 {
	key := [2]report.Serving{m.Recorded, m.Served}
	if n.moves[key] != nil {
		return n.moves[key]
	}
	of := func(f published.Factor) []float64 {
		return n.errorsOf(f.Name, func(p float64) float64 { return f.Deviation * distuv.UnitNormal.Quantile(p) })
	}
	from, to := published.Factors(m.Recorded, m.Served)
	fromModel, fromEffort, toModel, toEffort := of(from[0]), of(from[1]), of(to[0]), of(to[1])
	scales := make([]float64, draws)
	for d := range scales {
		scales[d] = math.Exp((toModel[d] - fromModel[d]) + (toEffort[d] - fromEffort[d]))
	}
	n.moves[key] = scales
	return scales
}

// draw gives a forecast's dollars in each draw.
func (e *Evidence) draw(f *Forecast) []float64 {
	totals := slices.Repeat([]float64{dollars(f.Total)}, draws)
	// Floating-point sums depend on their order.
	slices.SortFunc(f.Moves, func(a, b MoveForecast) int { return compareMoves(a.Move, b.Move) })
	for _, part := range f.Moves {
		usd := dollars(part.Total)
		for d, scale := range e.noise.ofMove(part.Move) {
			totals[d] += usd * (scale - 1)
		}
	}
	for i, part := range f.Curves {
		curve := &e.curves.curves[i]
		usd, deviation := dollars(part.Total), curve.deviation(part.Sessions)
		for d, t := range e.noise.errorsOf("curve "+curve.Name, curve.quantile) {
			totals[d] += usd * (math.Exp(t*deviation) - 1)
		}
	}
	return totals
}

func compareMoves(a, b *tally.Move) int {
	return cmp.Or(cmp.Compare(a.Recorded.Model, b.Recorded.Model), cmp.Compare(a.Served.Model, b.Served.Model),
		cmp.Compare(a.Recorded.Effort, b.Recorded.Effort), cmp.Compare(a.Served.Effort, b.Served.Effort))
}

// middle gives the ends of the range that holds 95% of the draws, which it sorts.
func middle(values []float64) (low, high float64) {
	slices.Sort(values)
	return values[tail-1], values[draws-tail]
}

// describe gives a forecast in a report's terms. Its range covers the error of the factors, and no
// sampling, since it is the bill of these very sessions.
func (e *Evidence) describe(f *Forecast) *report.Forecast {

	usd := f.USD()
	described := &report.Forecast{
		USD: usd, LowUSD: usd, HighUSD: usd, Basis: f.basis(), CalibratedPct: f.calibratedPct(),
		UncalibratedCalls: f.Uncalibrated,
	}
	for i, part := range f.Curves {
		if pp := e.curves.curves[i].Acceptance.DeltaPP; part.Sessions > 0 && pp != nil {
			described.AcceptancePP = new(min(*pp, *cmp.Or(described.AcceptancePP, pp)))
		}
	}
	if described.Basis != report.BasisSameWork {
		low, high := middle(e.draw(f))
		described.LowUSD = slices.MinFunc([]model.USD{usd, model.RoundedUSD(low, 6)}, model.USD.Cmp)
		described.HighUSD = slices.MaxFunc([]model.USD{usd, model.RoundedUSD(high, 6)}, model.USD.Cmp)
	}
	return described
}
