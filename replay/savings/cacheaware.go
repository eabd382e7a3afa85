package savings

import (
	"context"
	"slices"

	"github.com/replay/replay/model/policy"
	"github.com/replay/replay/model/report"
	"github.com/replay/replay/replay"
)

// The arms behind the cache-aware figure.
const (
	asServed = iota
	onBaseline
	onBaselineSameCounts // tells the tokenizers' part of the gap from the cache's
	numArms
)

type replayed struct {
	totals *replay.Totals
	bills  [numArms]replay.Bill
}

func (m *measurer) replay(ctx context.Context) (*replayed, error) {
	p, err := policy.Builtin(policy.Default) // no arm here consults a gate or a ladder
	if err != nil {
		return nil, err
	}
	opts, assumed := m.opts.Options, *m.opts.Assumptions
	assumed.ExtraWork = policy.DefaultAssumptions().ExtraWork // it is about tiers, and a baseline has none
	sameCounts := assumed
	opts.Assumptions, sameCounts.Tokenizers = &assumed, false
	arms := []replay.Arm{
		asServed:             replay.Repriced.Under(p),
		onBaseline:           {Name: "the baseline", Kind: replay.Assigned, Policy: p, Assign: m.baseline},
		onBaselineSameCounts: {Name: "the baseline", Kind: replay.Assigned, Policy: p, Assign: m.baseline, Assumptions: &sameCounts},
	}
	byWorker := make([][numArms]replay.Bill, opts.Workers)
	r := &replayed{}
	r.totals, err = replay.Run(ctx, m, opts, arms, func(worker int, o *replay.Outcome) error {
		for arm := range numArms {
			byWorker[worker][arm].Add(new(o.Bill(arm)))
		}
		return nil
	})
	for _, bills := range byWorker {
		for arm := range numArms {
			r.bills[arm].Add(&bills[arm])
		}
	}
	return r, err
}

// describe puts the cache-aware figure beside an estimate.
func (r *replayed) describe(s *report.Savings) {
	s.Notes = slices.DeleteFunc(r.totals.Notes(asServed), func(n report.Note) bool {
		return n.Code != "quality" && n.Code != "synthetic" && n.Code != "unknown"
	})
	served, baseline, sameCounts := &r.bills[asServed], &r.bills[onBaseline], &r.bills[onBaselineSameCounts]
	if served.UnknownCalls+baseline.UnknownCalls+sameCounts.UnknownCalls > 0 {
		return
	}
	saved := baseline.Known.Sub(served.Known)
	gap := report.Gap{Cache: sameCounts.Rebuilds, Tokenizers: baseline.Known.Sub(sameCounts.Known), Jev: baseline.Jev.Sub(served.Jev)}
	gap.Other = saved.Sub(*s.SavedUSD).Sub(gap.Cache).Sub(gap.Tokenizers).Sub(gap.Jev)
	s.CacheAware = &report.CacheAware{
		ReplaySavedUSD: &saved, ReplayBaselineUSD: &baseline.Known, ReplayServedUSD: &served.Known,
		ReplaySavedPct: report.Percent(saved.Float(), baseline.Known.Float()), Gap: &gap,
	}
}
