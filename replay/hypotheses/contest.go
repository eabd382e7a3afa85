package hypotheses

import (
	"context"
	"math"

	"github.com/replay/replay/model"
	"github.com/replay/replay/model/report"
	"github.com/replay/replay/replay"
	"github.com/replay/replay/replay/internal/stats"
)

// A contest sets an arm against a baseline session by session, as the main comparison does.
type contest struct {
	opts       Options
	sum        stats.Sum
	units      stats.Units
	extremes   []stats.Sum
	incomplete int64 // sessions with an UNKNOWN, whether compared or left out
}

func newContest(opts Options) *contest {
	return &contest{opts: opts, units: stats.Units{Limit: stats.MaxUnits}}
}

// add counts what a session cost under the first two arms, unless one could price calls
// that the other could not.
func (c *contest) add(o *replay.Outcome, arm, baseline model.Cost) (compared bool) {
	if arm.Unknown || baseline.Unknown {
		c.incomplete++
	}
	if o.Bill(0).Unpriced != o.Bill(1).Unpriced {
		return false
	}
	c.sum.Add(stats.Sum{Sessions: 1, Arm: arm.Known, Baseline: baseline.Known})
	c.units.Add(stats.UnitOf(o.Session, c.opts.Cluster), arm.Known, baseline.Known)
	return true
}

// against holds a contest of the policy and a rival on whole sessions, at the run's
// assumptions and at their extremes. It also gives the figures of the two arms.
func against(ctx context.Context, source model.Source, opts Options, rival replay.Arm) (c *contest, own, other report.Arm, err error) {
	arms := []replay.Arm{replay.Gate.Under(opts.Policy), rival}
	arms[0].Range, arms[1].Range = true, true
	c = newContest(opts)
	c.extremes = make([]stats.Sum, replay.Extremes)
	totals, err := pass(ctx, source, opts, arms, func(o *replay.Outcome) {
		arm, baseline := o.Bill(0), o.Bill(1)
		if !c.add(o, model.Cost{Known: arm.Known, Unknown: arm.UnknownCalls > 0}, model.Cost{Known: baseline.Known, Unknown: baseline.UnknownCalls > 0}) {
			return
		}
		for i := range c.extremes {
			c.extremes[i].Add(stats.Sum{Sessions: 1, Arm: arm.Known.Add(arm.Range[i]), Baseline: baseline.Known.Add(baseline.Range[i])})
		}
	})
	if err != nil {
		return nil, own, other, err
	}
	return c, totals.Arm(0), totals.Arm(1), nil
}

// judge tests the claim that the arm is the cheaper. The names are for the evidence.
func (c *contest) judge(arm, baseline string) *finding {
	comparison := report.Comparison{Estimate: report.Estimate{Saving: c.sum.Saving(), CIPct: c.units.Interval(0, 1, c.opts.Seed)}}
	for _, sum := range c.extremes {
		comparison.Range = append(comparison.Range, report.Extreme{Saving: sum.Saving()})
	}
	result, why := comparison.Judge()
	f := &finding{verdict: map[report.Result]string{report.Cheaper: Supported, report.Dearer: Refuted, report.Inconclusive: NeedsLiveRuns}[result]}

	var low, high *float64
	if ci := comparison.CIPct; ci != nil {
		low, high = &ci[0], &ci[1]
	}
	f.count("sessions", c.sum.Sessions)
	f.count("incomplete_sessions", c.incomplete)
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
		f.say("%s costs %.1f%% %s than %s%s.", arm, math.Abs(*pct), direction, baseline, interval)
	}
	if c.incomplete > 0 {
		f.say("Only known costs are compared, with an UNKNOWN in %d of the sessions.", c.incomplete)
	}
	if why != "" {
		f.say("Unsettled: %s.", why)
	}
	return f
}
