package live

import (
	"context"
	"sync"

	"github.com/replay/replay/model"
	"github.com/replay/replay/model/gate"
	"github.com/replay/replay/model/report"
	"github.com/replay/replay/replay"
	"github.com/replay/replay/replay/internal/evidence"
)

// reasonLabel is the column of a trace in which a router says why it fell back.
const reasonLabel = "fallback_reason"

// traced is what the traces say of the runs.
type traced struct {
	costs      map[string]model.Cost // by session
	conduct    report.Conduct
	provenance report.Provenance
}

// examine prices the runs' sessions as they were recorded, and inspects those of the arm.
func examine(ctx context.Context, runs *Runs, opts *Options) (*traced, error) {
	e := &traced{costs: map[string]model.Cost{}, conduct: report.Conduct{Fallbacks: map[string]int64{}}}
	all, own := map[string]bool{}, map[string]bool{}
	for i := range runs.rows {
		row := &runs.rows[i]
		if row.Arm == opts.Arm {
			e.conduct.Runs++
		}
		if row.session != "" {
			all[row.session], own[row.session] = true, row.Arm == opts.Arm
		}
	}
	recorded := []replay.Arm{replay.Recorded.Under(*opts.Policy)}
	var mu sync.Mutex
	totals, err := replay.Run(ctx, selected(opts.Traces, all), opts.Options, recorded, func(_ int, o *replay.Outcome) error {
		bill := o.Bills[0]
		mu.Lock()
		defer mu.Unlock()
		e.costs[o.Session.ID] = model.Cost{Known: bill.Known, Unknown: bill.UnknownCalls+bill.Unlogged > 0}
		if own[o.Session.ID] {
			e.countFallbacks(o.Session)
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
	e.provenance = totals.Provenance(*opts.Policy)

	// The engine gives these counts for a whole run, so the arm's sessions get their own.
	if totals, err = replay.Run(ctx, selected(opts.Traces, own), opts.Options, recorded, nil); err != nil {
		return nil, err
	}
	traces := totals.Traces()
	e.conduct.TracedRuns = traces.Sessions
	e.conduct.SyntheticSessions = traces.SyntheticSessions
	e.conduct.UnmarkedTurns = traces.UnmarkedTurns
	e.conduct.MustBeZero = totals.Arm(0).MustBeZero
	return e, nil
}

func (e *traced) countFallbacks(s *model.Session) {
	for i := range s.Calls {
		call := &s.Calls[i]
		switch reason := call.Labels.Get(reasonLabel); {
		case call.Jev == nil || call.Jev.Usable():
		case reason != "":
			e.conduct.Fallbacks[reason]++
		case call.Jev.Failed:
			e.conduct.Fallbacks[gate.JevUnavailable.String()]++
		default:
			e.conduct.Unexplained++
		}
	}
}

// cost gives what a run cost: what its row says, or else what its session comes to.
func (e *traced) cost(row *run) model.Cost {
	if row.stated != nil {
		return model.Cost{Known: *row.stated}
	}
	if cost, traced := e.costs[row.session]; traced {
		return cost
	}
	return model.Cost{Unknown: true}
}

// tally gives the tally of one run.
func (e *traced) tally(row *run) report.Tally { return row.tally(e.cost(row)) }

func (row *run) tally(cost model.Cost) report.Tally {
	t := report.Tally{Runs: 1, KnownUSD: cost.Known}
	if row.accepted {
		t.Accepted = 1
	}
	if cost.Unknown {
		t.UnknownRuns = 1
	}
	return t
}

// selected gives the chosen sessions of a source, which may be nil.
func selected(source model.Source, chosen map[string]bool) model.Source {
	if source == nil {
		return model.Sessions{}
	}
	return evidence.Filter(source, func(s *model.Session) bool { return chosen[s.ID] })
}
