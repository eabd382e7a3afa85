package advise

import (
	"context"
	"slices"

	"github.com/replay/replay/model/report"
	"github.com/replay/replay/replay"
	"github.com/replay/replay/replay/internal/evidence"
)

// The arms of a measurement. Those of the levers follow the two baselines.
const (
	recorded = iota
	repriced
	firstLever
)

// A measurement is a replay of some levers on all the sessions.
type measurement struct {
	totals *evidence.Evidence
	sums   *leverSums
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
	// A router also brings its own models, so the last arm shows what they save without it.
	router := slices.IndexFunc(levers, func(l *lever) bool { return l.Name == routingLever })
	if router >= 0 {
		strong := replay.FixedStrong.Under(arms[firstLever+router].Policy)
		strong.CostOnly = true
		arms = append(arms, strong)
	}
	m.totals, m.sums, err = evidence.Fold(ctx, j.source, j.plan(arms), func() *leverSums {
		return &leverSums{all: make([]evidence.Pair, len(arms)-firstLever), heldOut: make([]evidence.Pair, len(levers)), highestChoosing: j.split.highest}
	})
	if err != nil {
		return nil, err
	}
	for i, l := range levers {
		j.judge(l, &m.sums.all[i], &m.sums.heldOut[i], m.totals)
	}
	if router >= 0 {
		levers[router].StrongOnly = new(m.sums.all[len(levers)].Saving())
	}
	return m, nil
}

func (j *job) plan(arms []replay.Arm) evidence.Plan {
	return evidence.Plan{Options: j.Options.Options, Arms: arms, Calibration: j.Calibration, Seed: j.Seed}
}

// leverSums set each arm that follows the baselines against repriced.
type leverSums struct {
	all, heldOut []evidence.Pair
	// A session is held out if its hash is above that of every choosing session.
	highestChoosing uint64
}

// Add adds a session.
func (t *leverSums) Add(s *evidence.Session) error {
	for i := range t.all {
		if t.all[i].Add(s, firstLever+i, repriced); i < len(t.heldOut) && s.Hash > t.highestChoosing {
			t.heldOut[i].Add(s, firstLever+i, repriced)
		}
	}
	return nil
}

// Merge adds the sessions of u.
func (t *leverSums) Merge(u *leverSums) error {
	for i := range t.all {
		t.all[i].Merge(&u.all[i])
	}
	for i := range t.heldOut {
		t.heldOut[i].Merge(&u.heldOut[i])
	}
	return nil
}

// extremes gives the saving at each extreme of the cost model that changes it, and with the
// estimate of the outputs that were logged only in part.
func extremes(p *evidence.Pair) []report.Extreme {
	saved, arm, baseline := p.Saving().SavingUSD, &p.Arm.Bill, &p.Baseline.Bill
	all := append(p.Range(), report.Extreme{Name: "estimated-outputs", Saving: report.NewSaving(p.Sessions, arm.Likely(), baseline.Likely())})
	return slices.DeleteFunc(all, func(e report.Extreme) bool { return e.SavingUSD == saved })
}

// least gives the least saving within the cost model's range.
func least(p *evidence.Pair) report.Saving {
	least := p.Saving()
	for _, e := range extremes(p) {
		if e.SavingUSD.Less(least.SavingUSD) {
			least = e.Saving
		}
	}
	return least
}
