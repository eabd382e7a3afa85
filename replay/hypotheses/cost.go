package hypotheses

import (
	"context"

	"github.com/replay/replay/model"
	"github.com/replay/replay/model/gate"
	"github.com/replay/replay/model/report"
	"github.com/replay/replay/replay"
)

// effort is H1: effort-only against fixed-strong, on the turns whose signal asked for
// less than strong. What a lower effort saves is assumed, so a replay can refute the
// claim and never support it.
func effort(ctx context.Context, source model.Source, opts Options) (*finding, error) {
	c := newContest(opts)
	var turns int64
	arms := []replay.Arm{itemized(replay.EffortOnly.Under(opts.Policy)), itemized(replay.FixedStrong.Under(opts.Policy))}
	_, err := pass(ctx, source, opts, arms, func(o *replay.Outcome) {
		var arm, baseline model.Cost
		var calls, begun int64
		for i := range o.Items[0] {
			item := &o.Items[0][i]
			if tier := asked(item); !routed(item) || tier == model.NoTier || tier >= model.Strong {
				continue
			}
			arm, baseline = arm.Add(item.Cost), baseline.Add(o.Items[1][i].Cost)
			if calls++; item.NewTurn {
				begun++
			}
		}
		if calls > 0 && c.add(o, arm, baseline) {
			turns += begun
		}
	})
	if err != nil {
		return nil, err
	}

	f := c.judge(report.Sprintf("On the routine turns (%d), effort-only", turns), report.FixedStrong)
	f.count("routine_turns", turns)
	switch {
	case turns+c.incomplete == 0:
		f.evidence = "No routed turn has a signal that asks for less than strong."
	case f.verdict == Supported:
		f.verdict = NeedsLiveRuns
		f.say("All of that comes from the assumed effect of effort on output, which only live runs can measure.")
	}
	return f, nil
}

// downgrades is H2: the policy against itself with no check on downgrades.
func downgrades(ctx context.Context, source model.Source, opts Options) (*finding, error) {
	unchecked := opts.Policy
	unchecked.Downgrade = gate.DowngradeAlways
	c, own, other, err := against(ctx, source, opts, replay.Gate.Under(unchecked))
	if err != nil {
		return nil, err
	}
	f := c.judge("The policy", "with downgrade: always")
	f.count("refused_downgrades", own.RefusedRebuilds)
	f.count("downgrades", *own.Downgrades)
	f.count("never_repaid", *own.NeverRepaid)
	f.count("unchecked_downgrades", *other.Downgrades)
	f.count("unchecked_never_repaid", *other.NeverRepaid)
	f.say("Downgrades that never repaid: %d of %d with the check, which refused %d; %d of %d without.",
		*own.NeverRepaid, *own.Downgrades, own.RefusedRebuilds, *other.NeverRepaid, *other.Downgrades)
	return f, nil
}

// longSession is the number of calls from which a session is long.
const longSession = 50

// pinning is H3: the policy against per-call, on long sessions.
func pinning(ctx context.Context, source model.Source, opts Options) (*finding, error) {
	long := editedSource{source, func(s *model.Session) *model.Session {
		if len(s.Calls) < longSession {
			return nil
		}
		return s
	}}
	c, own, other, err := against(ctx, long, opts, replay.PerCall.Under(opts.Policy))
	if err != nil {
		return nil, err
	}
	f := c.judge(report.Sprintf("On the sessions of %d calls or more (%d), the policy", longSession, c.sum.Sessions), report.PerCall)
	f.count("rebuild_tokens", own.RebuildTokens)
	f.count("per_call_rebuild_tokens", other.RebuildTokens)
	f.figure("underserved_pct", own.UnderservedPct)
	f.figure("per_call_underserved_pct", other.UnderservedPct)
	if c.sum.Sessions+c.incomplete == 0 {
		f.evidence = report.Sprintf("No session has %d calls or more.", longSession)
		return f, nil
	}
	f.say("It rebuilds %d tokens of cache against %d.", own.RebuildTokens, other.RebuildTokens)
	if own.UnderservedPct != nil && other.UnderservedPct != nil {
		f.say("It serves %.0f%% of calls below their turn's signal against %.0f%%.", *own.UnderservedPct, *other.UnderservedPct)
	}
	return f, nil
}
