package diagnose

import (
	"context"
	"slices"

	"github.com/replay/replay/model"
	"github.com/replay/replay/model/policy"
	"github.com/replay/replay/model/report"
	"github.com/replay/replay/replay"
	"github.com/replay/replay/replay/internal/compaction"
)

// fewEvents is the number of events below which an error is itself mostly noise.
const fewEvents = 30

// BacktestOptions say what to test.
type BacktestOptions struct {
	replay.Options
	Policy policy.Policy
	// Decisions are a live router's, in time order. If there are any, the policy is checked
	// against them, and the source may be empty.
	Decisions []model.LoggedDecision
}

// Backtest says how far to trust a replay of the source.
//
// Wherever the recording itself switched model or let its cache expire, the cache model
// predicts the next call blind, and the prediction is set against what was billed. Wherever
// it compacted, so are the calls that follow. And wherever a live router logged a decision,
// the policy decides again from the same inputs.
func Backtest(ctx context.Context, source model.Source, opts BacktestOptions) (*report.Backtest, error) {
	totals, err := replay.Run(ctx, source, opts.Options, []replay.Arm{replay.Repriced.Under(opts.Policy)}, nil)
	if err != nil {
		return nil, err
	}
	b := &report.Backtest{Traces: totals.Traces(), Events: totals.Backtest(), Provenance: totals.Provenance(opts.Policy)}
	if b.Compactions, err = compaction.Backtest(ctx, source, opts.WithDefaults()); err != nil {
		return nil, err
	}
	var n report.Notes
	if len(opts.Where) > 0 && len(opts.Decisions) > 0 {
		n.Warn("unchecked-decisions", "Logged decisions have no labels to choose by, so none was checked. To check them, "+
			"leave out --where.")
	} else if b.Conformance, err = conform(opts, &n); err != nil {
		return nil, err
	}
	switch {
	case b.Traces.Calls == 0 && b.Conformance == nil:
		return nil, replay.ErrNoCalls
	case b.Traces.Calls == 0:
		n.Add("no-backtest", "A decision log holds no usage. Give its rollouts too, to test the cache model.")
	case len(b.Events) == 0:
		n.Add("no-backtest", "These traces hold no switch or expiry on which to test the cache model.")
	default:
		n.Add("prompt-only", "Costs are those of the prompts alone, since the cache cannot change a call's output.")
	}
	if len(b.Compactions) > 0 {
		n.Add("compactions", "A compaction is predicted from the assumed sizes, "+
			"which count what is soon read again at once, and so lean high. "+
			"Its summarising call is not tested, nor any change in the work that follows.")
	}
	if slices.ContainsFunc(slices.Concat(b.Events, b.Compactions), func(a report.Accuracy) bool {
		return a.Calls < fewEvents
	}) {
		n.Add("few-events", "A row with fewer than %d calls says little about other traces.", fewEvents)
	}
	if b.Traces.SyntheticSessions > 0 {
		n.Add("synthetic", "Synthetic sessions follow a generator's idea of the cache, so they cannot confirm the model.")
	}
	b.Notes = slices.Concat(n, opts.Input.Notes)
	return b, nil
}
