package savings

import (
	"context"
	"slices"

	"github.com/replay/replay/model"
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

// A replayed is the engine's result, over all sessions and over those that are priced.
type replayed struct {
	totals      *replay.Totals
	all, priced bills
}

type bills [numArms]replay.Bill

func (b *bills) add(c *bills) {
	for arm := range b {
		b[arm].Add(&c[arm])
	}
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
		asServed:   replay.Repriced.Under(p),
		onBaseline: {Name: "the baseline", Kind: replay.Assigned, Policy: p, Assign: m.baseline},
		onBaselineSameCounts: {Name: "the baseline", Kind: replay.Assigned, Policy: p, Assign: m.baseline,
			Assumptions: &sameCounts},
	}
	r := &replayed{}
	r.totals, err = replay.Run(ctx, m, opts, arms, func(index int, o *replay.Outcome) error {
		w, session := &m.workers[index], bills(o.Bills)
		w.replayed.all.add(&session)
		if w.priced {
			w.replayed.priced.add(&session)
		}
		return nil
	})
	for i := range m.workers {
		r.all.add(&m.workers[i].replayed.all)
		r.priced.add(&m.workers[i].replayed.priced)
	}
	return r, err
}

// describe puts the cache-aware figure beside whichever estimate the report has.
func (r *replayed) describe(s *report.Savings) {
	s.CacheAware = &report.CacheAware{}
	shown := []string{"quality", "synthetic", "unknown"}
	switch {
	case s.SavedUSD != nil:
		s.CacheAware = r.all.cacheAware(*s.SavedUSD)
	case s.Priced != nil:
		// The report already says what is UNKNOWN of the other sessions.
		s.Priced.CacheAware, shown = r.priced.cacheAware(s.Priced.SavedUSD), []string{"quality", "synthetic"}
	default:
		return
	}
	notes := slices.DeleteFunc(r.totals.Notes(asServed), func(n report.Note) bool { return !slices.Contains(shown, n.Code) })
	s.Notes = append(notes, s.Notes...)
}

// cacheAware gives the replayed saving, and its gap from the saving on the same tokens.
func (b *bills) cacheAware(sameTokens model.USD) *report.CacheAware {
	served, baseline, sameCounts := &b[asServed], &b[onBaseline], &b[onBaselineSameCounts]
	if served.UnknownCalls+baseline.UnknownCalls+sameCounts.UnknownCalls > 0 {
		return &report.CacheAware{}
	}
	saved := baseline.Known.Sub(served.Known)
	gap := report.Gap{
		Cache: sameCounts.Rebuilds, Tokenizers: baseline.Known.Sub(sameCounts.Known), Jev: baseline.Jev.Sub(served.Jev),
	}
	gap.Other = saved.Sub(sameTokens).Sub(gap.Cache).Sub(gap.Tokenizers).Sub(gap.Jev)
	return &report.CacheAware{
		ReplaySavedUSD: &saved, ReplayBaselineUSD: &baseline.Known, ReplayServedUSD: &served.Known,
		ReplaySavedPct: report.Percent(saved.Float(), baseline.Known.Float()), Gap: &gap,
	}
}
