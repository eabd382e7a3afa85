package compare

import (
	"context"
	"math"

	"github.com/replay/replay/model"
	"github.com/replay/replay/model/gate"
	"github.com/replay/replay/model/report"
	"github.com/replay/replay/replay"
	"github.com/replay/replay/replay/internal/evidence"
)

// effort is H1: effort-only against fixed-strong, on the turns whose signal asked for
// less than strong. What a lower effort saves is assumed, so a replay can refute the
// claim and never support it.
func effort(ctx context.Context, source model.Source, opts hypothesisRun) (*finding, error) {
	arms := []replay.Arm{itemized(replay.EffortOnly.Under(opts.Policy)), itemized(replay.FixedStrong.Under(opts.Policy))}
	c, err := contestOf(ctx, source, opts, arms, onRoutineTurns)
	if err != nil {
		return nil, err
	}
	turns := c.Turns
	f := c.judge(report.Sprintf("On the routine turns (%d), effort-only", turns), report.FixedStrong)
	f.count("routine_turns", turns)
	switch {
	case turns+c.Incomplete == 0:
		f.evidence = "No routed turn has a signal that asks for less than strong."
	case f.verdict == supported:
		f.verdict = needsLiveRuns
		f.say("All of that comes from the assumed effect of effort on output, which only live runs can measure.")
	}
	return f, nil
}

// onRoutineTurns gives the part of a session whose signals asked for less than strong, or nil if there is none.
func onRoutineTurns(s *evidence.Session) *evidence.Session {
	var calls, turns int64
	isRoutine := func(call int) bool {
		item := &s.Items[0][call]
		return routed(item) && asked(item) != model.NoTier && asked(item) < model.Strong
	}
	for call := range s.Items[0] {
		if isRoutine(call) {
			if calls++; s.Items[0][call].NewTurn {
				turns++
			}
		}
	}
	if calls == 0 {
		return nil
	}
	part := s.Only(isRoutine)
	part.Calls, part.Turns = calls, turns
	return part
}

// downgrades is H2: the policy against itself with no check on downgrades.
func downgrades(ctx context.Context, source model.Source, opts hypothesisRun) (*finding, error) {
	unchecked := opts.Policy
	unchecked.Downgrade = gate.DowngradeAlways
	c, err := against(ctx, source, opts, replay.Gate.Under(unchecked))
	if err != nil {
		return nil, err
	}
	own, other := c.found.Arm(0), c.found.Arm(1)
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
func pinning(ctx context.Context, source model.Source, opts hypothesisRun) (*finding, error) {
	long := evidence.Filter(source, func(s *model.Session) bool { return len(s.Calls) >= longSession })
	c, err := against(ctx, long, opts, replay.PerCall.Under(opts.Policy))
	if err != nil {
		return nil, err
	}
	own, other := c.found.Arm(0), c.found.Arm(1)
	f := c.judge(report.Sprintf("On the sessions of %d calls or more (%d), the policy", longSession, c.Pair.Sessions),
		report.PerCall)
	f.count("rebuild_tokens", own.RebuildTokens)
	f.count("per_call_rebuild_tokens", other.RebuildTokens)
	f.figure("underserved_pct", own.UnderservedPct)
	f.figure("per_call_underserved_pct", other.UnderservedPct)
	if c.Pair.Sessions+c.Incomplete == 0 {
		f.evidence = report.Sprintf("No session has %d calls or more.", longSession)
		return f, nil
	}
	f.say("It rebuilds %d tokens of cache against %d.", own.RebuildTokens, other.RebuildTokens)
	if own.UnderservedPct != nil && other.UnderservedPct != nil {
		f.say("It serves %.0f%% of calls below their turn's signal against %.0f%%.", *own.UnderservedPct, *other.UnderservedPct)
	}
	return f, nil
}

// A contest sets the first of two arms against the second, as the main comparison does.
type contest struct {
	Pair       evidence.Pair
	Turns      int64 // of the sessions that count
	Incomplete int64 // sessions with an UNKNOWN, whether they count or not

	// part, if set, gives the part of a session that the claim is about, or nil if there is none.
	part  func(*evidence.Session) *evidence.Session
	found *evidence.Evidence
}

// Add adds a session.
func (c *contest) Add(s *evidence.Session) error {
	if c.part != nil {
		if s = c.part(s); s == nil {
			return nil
		}
	}
	if s.Bills[0].UnknownCalls+s.Bills[1].UnknownCalls > 0 {
		c.Incomplete++
	}
	if c.Pair.Add(s, 0, 1) {
		c.Turns += s.Turns
	}
	return nil
}

// Merge adds the sessions of d.
func (c *contest) Merge(d *contest) error {
	c.Pair.Merge(&d.Pair)
	c.Turns, c.Incomplete = c.Turns+d.Turns, c.Incomplete+d.Incomplete
	return nil
}

func contestOf(
	ctx context.Context, source model.Source, opts hypothesisRun, arms []replay.Arm,
	part func(*evidence.Session) *evidence.Session,
) (*contest, error) {
	opts.Arms = arms
	found, c, err := evidence.Fold(ctx, source, opts.Plan, func() *contest { return &contest{part: part} })
	c.found = found
	return c, err
}

// against holds a contest of the policy and a rival, on whole sessions and over the cost model's range.
func against(ctx context.Context, source model.Source, opts hypothesisRun, rival replay.Arm) (*contest, error) {
	arms := []replay.Arm{replay.Gate.Under(opts.Policy), rival}
	arms[0].Range, arms[1].Range = true, true
	return contestOf(ctx, source, opts, arms, nil)
}

// judge tests the claim that the arm is the cheaper. The names are for the evidence.
func (c *contest) judge(arm, baseline string) *finding {
	comparison := c.found.Compare(&c.Pair)
	result, why := comparison.Verdict()
	verdicts := map[report.Result]string{
		report.Cheaper: supported, report.Dearer: refuted, report.Inconclusive: needsLiveRuns,
	}
	f := &finding{verdict: verdicts[result]}
	var low, high *float64
	if ci := comparison.CIPct; ci != nil {
		low, high = &ci[0], &ci[1]
	}
	f.count("sessions", comparison.Sessions)
	f.count("incomplete_sessions", c.Incomplete)
	f.figure("saving_pct", comparison.SavingPct)
	f.figure("saving_low_pct", low)
	f.figure("saving_high_pct", high)
	if pct := comparison.SavingPct; pct != nil && comparison.SavingUSD.Sign() != 0 {
		direction, sign, interval := "less", 1.0, ""
		if *pct < 0 {
			direction, sign = "more", -1
		}
		if low != nil {
			from, to := sign**low, sign**high
			interval = report.Sprintf(" (95%% interval %.1f%% to %.1f%%)", min(from, to), max(from, to))
		}
		f.say("%s costs, for the same work, %.1f%% %s than %s%s.", arm, math.Abs(*pct), direction, baseline, interval)
		f.sayForecast(comparison.Forecast, low != nil)
	}
	if c.Incomplete > 0 {
		f.say("Only known costs are compared, with an UNKNOWN in %d of the sessions.", c.Incomplete)
	}
	if why != "" {
		f.say("Unsettled: %s.", why)
	}
	return f
}

// sayForecast adds the other half of what the verdict rests on, unless it is the same work again.
// A chance needs as many sessions as an interval does.
func (f *finding) sayForecast(s *report.ForecastSaving, hasInterval bool) {
	if s.Basis == report.BasisSameWork || s.SavingPct == nil {
		return
	}
	f.figure("forecast_saving_pct", s.SavingPct)
	direction, chance := "less", ""
	if *s.SavingPct < 0 {
		direction = "more"
	}
	if hasInterval && s.ChancePct != nil {
		f.figure("chance_pct", s.ChancePct)
		chance = report.Sprintf(", and the chance that it saves is %.0f%%", min(99, math.Floor(*s.ChancePct)))
	}
	f.say("By the forecast it costs %.1f%% %s%s.", math.Abs(*s.SavingPct), direction, chance)
}
