package advise

import (
	"context"
	"slices"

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
	// A router also brings its own models, so the last arm shows what they save without it.
	router := slices.IndexFunc(levers, func(l *lever) bool { return l.Name == routingLever })
	if router >= 0 {
		strong := replay.FixedStrong.Under(arms[firstLever+router].Policy)
		strong.Brief = true
		arms = append(arms, strong)
	}
	tallies := make([]*leverTally, j.Workers)
	for i := range tallies {
		tallies[i] = newLeverTally(len(levers), m.forecaster)
	}
	m.totals, err = replay.Run(ctx, j.source, j.Options.Options, arms, func(worker int, o *replay.Outcome) error {
		tallies[worker].count(o, j.split.highest)
		if router >= 0 {
			tallies[worker].strongOnly.add(new(o.Bill(len(arms)-1)), new(o.Bill(repriced)))
		}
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
	if router >= 0 {
		levers[router].StrongOnly = new(m.tally.strongOnly.saving())
	}
	return m, nil
}

// A leverTally adds up sessions in any order, and its size does not grow with their number.
type leverTally struct {
	recorded     replay.Bill
	all, heldOut []sampledPair // by lever
	strongOnly   pair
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
		addTo := func(p *sampledPair) {
			if !p.add(&bill, &baseline) {
				return
			}
			p.units.Add(hash, bill.Known, baseline.Known)
			if forecasts != nil {
				p.armForecast.Add(&forecasts[firstLever+i])
				p.baselineForecast.Add(&forecasts[repriced])
			}
		}
		addTo(&t.all[i])
		if hash > highestChoosing {
			addTo(&t.heldOut[i])
		}
	}
}

func (t *leverTally) merge(u *leverTally) {
	t.recorded.Add(&u.recorded)
	t.strongOnly.merge(&u.strongOnly)
	t.forecasts.Merge(u.forecasts)
	for i := range t.all {
		t.all[i].merge(&u.all[i])
		t.heldOut[i].merge(&u.heldOut[i])
	}
}
