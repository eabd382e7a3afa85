package advise

import (
	"github.com/replay/replay/model"
	"github.com/replay/replay/model/report"
	"github.com/replay/replay/replay"
	"github.com/replay/replay/replay/internal/forecast"
	"github.com/replay/replay/replay/internal/stats"
)

// A pair is what some sessions cost under a lever, and repriced.
type pair struct {
	sessions      int64
	arm, baseline replay.Bill
}

// add adds a session if both arms could price the same calls, and reports whether they could.
func (p *pair) add(arm, baseline *replay.Bill) bool {
	if arm.Unpriced != baseline.Unpriced {
		return false
	}
	p.sessions++
	p.arm.Add(arm)
	p.baseline.Add(baseline)
	return true
}

func (p *pair) merge(q *pair) {
	p.sessions += q.sessions
	p.arm.Add(&q.arm)
	p.baseline.Add(&q.baseline)
}

func (p *pair) saving() report.Saving {
	return report.NewSaving(p.sessions, p.arm.Known, p.baseline.Known)
}

// extremes gives the saving at each extreme of the cost model that changes it, and with the
// estimate of the outputs that were logged only in part.
func (p *pair) extremes() []report.Extreme {
	extremes := []report.Extreme{}
	add := func(name string, toArm, toBaseline model.USD) {
		if toArm != toBaseline {
			saving := report.NewSaving(p.sessions, p.arm.Known.Add(toArm), p.baseline.Known.Add(toBaseline))
			extremes = append(extremes, report.Extreme{Name: name, Saving: saving})
		}
	}
	for _, e := range replay.AllExtremes() {
		add(e.String(), e.Adds(&p.arm), e.Adds(&p.baseline))
	}
	// A brief arm makes no estimate, and leaves the outputs as they were.
	if p.arm.HiddenLikely.Sign() != 0 {
		add("estimated-outputs", p.arm.HiddenLikely, p.baseline.HiddenLikely)
	}
	return extremes
}

// least gives the least saving within the cost model's range.
func (p *pair) least() report.Saving {
	least := p.saving()
	for _, e := range p.extremes() {
		if e.SavingUSD.Less(least.SavingUSD) {
			least = e.Saving
		}
	}
	return least
}

// A sampledPair is a pair with all that its interval and its forecast need.
type sampledPair struct {
	pair
	units                         stats.Units
	armForecast, baselineForecast forecast.Sum
}

func (p *sampledPair) merge(q *sampledPair) {
	p.pair.merge(&q.pair)
	p.units.Merge(&q.units)
	p.armForecast.Add(&q.armForecast)
	p.baselineForecast.Add(&q.baselineForecast)
}

// comparison gives the figures by which the main job would judge the pair.
func (p *sampledPair) comparison(seed uint64, f *forecast.Forecaster) *report.Comparison {
	c := &report.Comparison{Estimate: report.Estimate{Saving: p.saving(), CIPct: p.units.Interval(0, 1, seed)}, Range: p.extremes()}
	c.Result, c.Why = c.Judge()
	if p.armForecast.Uncalibrated < p.armForecast.Moved {
		c.Forecast = f.Compare(&p.armForecast, &p.baselineForecast, c)
	}
	return c
}
