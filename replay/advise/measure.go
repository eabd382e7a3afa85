package advise

import (
	"context"

	"github.com/replay/replay/model"
	"github.com/replay/replay/model/report"
	"github.com/replay/replay/replay"
	"github.com/replay/replay/replay/internal/forecast"
	"github.com/replay/replay/replay/internal/stats"
)

// The arms of a measurement. Those of the levers follow the two baselines.
const (
	recorded = iota
	repriced
	firstLever
)

// A measurement is a replay of some levers on all the sessions.
type measurement struct {
	totals     *replay.Totals
	forecaster *forecast.Forecaster
	tally      *leverTally
}

// measure replays the levers, and fills in their results.
func (j *job) measure(ctx context.Context, levers []*lever) (m *measurement, err error) {
	arms := []replay.Arm{recorded: replay.Recorded.Under(j.base), repriced: replay.Repriced.Under(j.base)}
	for _, l := range levers {
		arm, err := j.arm(l.Name, l.Settings)
		if err != nil {
			return nil, err
		}
		arms = append(arms, arm)
	}
	m = new(measurement)
	if m.forecaster, arms, err = forecast.New(j.Calibration, j.Options.Options, arms); err != nil {
		return nil, err
	}
	tallies := make([]*leverTally, j.Workers)
	for i := range tallies {
		tallies[i] = newLeverTally(len(levers), m.forecaster)
	}
	m.totals, err = replay.Run(ctx, j.source, j.Options.Options, arms, func(worker int, o *replay.Outcome) error {
		tallies[worker].count(o, j.split.highest)
		return nil
	})
	if err != nil {
		return nil, err
	}
	m.tally = tallies[0]
	for _, t := range tallies[1:] {
		m.tally.merge(t)
	}
	for i, l := range levers {
		j.judge(l, &m.tally.all[i], &m.tally.heldOut[i], m.forecaster)
	}
	return m, nil
}

// A leverTally adds up sessions in any order, and its size does not grow with their number.
type leverTally struct {
	recorded     replay.Bill
	all, heldOut []sampledPair // by lever
	forecasts    *forecast.Tally
}

func newLeverTally(levers int, f *forecast.Forecaster) *leverTally {
	t := &leverTally{all: make([]sampledPair, levers), heldOut: make([]sampledPair, levers), forecasts: f.NewTally()}
	for i := range levers {
		t.all[i].units.Limit, t.heldOut[i].units.Limit = stats.MaxUnits, stats.MaxUnits
	}
	return t
}

// count adds a session, which is held out if its hash is above that of every choosing session.
func (t *leverTally) count(o *replay.Outcome, highestChoosing uint64) {
	t.recorded.Add(new(o.Bill(recorded)))
	hash, baseline, forecasts := stats.Hash(o.Session.ID), o.Bill(repriced), t.forecasts.Count(o)
	for i := range t.all {
		bill := o.Bill(firstLever + i)
		for _, p := range []*sampledPair{&t.all[i], &t.heldOut[i]} {
			if p == &t.heldOut[i] && hash <= highestChoosing || !p.add(&bill, &baseline) {
				continue
			}
			p.units.Add(hash, bill.Known, baseline.Known)
			if forecasts != nil {
				p.armForecast.Add(&forecasts[firstLever+i])
				p.baselineForecast.Add(&forecasts[repriced])
			}
		}
	}
}

func (t *leverTally) merge(u *leverTally) {
	t.recorded.Add(&u.recorded)
	t.forecasts.Merge(u.forecasts)
	for i := range t.all {
		t.all[i].merge(&u.all[i])
		t.heldOut[i].merge(&u.heldOut[i])
	}
}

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
	add("estimated-outputs", p.arm.HiddenLikely, p.baseline.HiddenLikely)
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
	p.sessions += q.sessions
	p.arm.Add(&q.arm)
	p.baseline.Add(&q.baseline)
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
