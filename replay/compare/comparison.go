package compare

import (
	"cmp"
	"maps"
	"math"
	"slices"

	"github.com/replay/replay/model"
	"github.com/replay/replay/model/report"
	"github.com/replay/replay/replay"
	"github.com/replay/replay/replay/internal/published"
	"github.com/replay/replay/replay/internal/stats"
)

// comparison reports on the pair of that index, but for its strata by label.
func (j *job) comparison(r *report.Run, index int) report.Comparison {
	p, t := j.pairs[index], &j.tally.Pairs[index]
	c := report.Comparison{
		Arm: j.arms[p.arm].Name, Baseline: j.arms[p.baseline].Name,
		Estimate: report.Estimate{Saving: report.NewSaving(t.Sessions, t.Arm.Known, t.Baseline.Known), CIPct: t.Units.Interval(armKnown, baselineKnown, j.Seed)},
		Coverage: report.Coverage{Complete: t.Complete.Sessions, Incomplete: t.Sessions - t.Complete.Sessions, LeftOut: t.LeftOut},

		UnpricedSessions: t.Unpriced,

		Causes:     t.causes(),
		SameTokens: report.NewSaving(t.Sessions, t.Arm.SameTokens, t.Baseline.SameTokens),

		UnderservedPct: t.Arm.UnderservedPct(), BaselineUnderservedPct: t.Baseline.UnderservedPct(),
		ErasingExtraWork: t.erasingExtraWork(),

		Strata:          t.strata(),
		WinningSessions: t.Winning, LosingSessions: t.Losing, LossUSD: t.Loss,
		Best: append([]report.SessionSaving{}, t.Best...), Worst: append([]report.SessionSaving{}, t.Worst...),
		Cumulative: t.cumulative(),
	}
	if c.Partial = c.Coverage.Incomplete+c.Coverage.LeftOut > 0; c.Partial {
		c.Complete = &report.Estimate{Saving: t.Complete.Saving(), CIPct: t.CompleteUnits.Interval(armKnown, baselineKnown, j.Seed)}
	}
	if c.SavingPct != nil {
		c.RangePct = &[2]float64{*c.SavingPct, *c.SavingPct}
	}
	if hasEstimate(&t.Arm) || hasEstimate(&t.Baseline) {
		c.AtEstimate = &report.Estimate{
			Saving: report.NewSaving(t.Sessions, likelyCost(&t.Arm), likelyCost(&t.Baseline)),
			CIPct:  t.Units.Interval(armLikely, baselineLikely, j.Seed),
		}
	}
	for _, e := range replay.AllExtremes() {
		extreme := report.Extreme{Name: e.String(), Saving: report.NewSaving(t.Sessions, t.Arm.Known.Add(e.Adds(&t.Arm)), t.Baseline.Known.Add(e.Adds(&t.Baseline)))}
		if c.Range = append(c.Range, extreme); c.RangePct != nil && extreme.SavingPct != nil {
			c.RangePct = &[2]float64{min(c.RangePct[0], *extreme.SavingPct), max(c.RangePct[1], *extreme.SavingPct)}
		}
	}
	c.Work = j.work(p, t, &c)
	c.TopFivePct = topFive(&c)
	c.SimulatorErrorUSD = simulatorError(r, &c)
	c.Result, c.Why = c.Judge()
	c.Forecast = j.forecaster.Compare(&t.ArmForecast, &t.BaselineForecast, withEstimateInRange(c))
	return c
}

// withEstimateInRange gives a copy of a comparison whose range includes the saving at the
// estimate. A forecast must hold over the range, and so holds at the estimate too.
func withEstimateInRange(c report.Comparison) *report.Comparison {
	if c.AtEstimate != nil {
		c.Range = append(slices.Clip(c.Range), report.Extreme{Saving: c.AtEstimate.Saving})
	}
	return &c
}

// work sets a saving on cheaper models beside published runs. Between two ways of using a ladder,
// the cheaper models are its lower tiers. Otherwise they are all that stand in for a recorded one.
func (j *job) work(p pair, t *pairTally, c *report.Comparison) *report.Work {
	extra := c.ErasingExtraWork
	if p.baseline == j.recorded || p.baseline == j.repriced || extra == nil && !slices.Contains(j.fixed[:], p.baseline) {
		extra = shareOf(c.SavingUSD, t.Arm.Moved.Sub(t.Baseline.Moved))
	}
	// A saving that comes from effort or compaction alone owes nothing to cheaper models.
	if extra == nil || c.Causes.Rates.Sign() <= 0 {
		return nil
	}
	return published.Work(*extra)
}

// causes splits the saving. What the other causes leave is down to rates and tokenizer.
func (t *pairTally) causes() report.Causes {
	arm, baseline := &t.Arm, &t.Baseline
	c := report.Causes{
		Rebuilds: baseline.Rebuilds.Sub(arm.Rebuilds), Effort: baseline.Effort.Sub(arm.Effort),
		Jev: baseline.Jev.Sub(arm.Jev), ExtraWork: baseline.ExtraWork.Sub(arm.ExtraWork),
		Pings: baseline.Pings.Sub(arm.Pings), Compaction: baseline.Compaction.Sub(arm.Compaction),
	}
	c.Rates = baseline.Known.Sub(arm.Known).Sub(c.Rebuilds).Sub(c.Effort).Sub(c.Jev).Sub(c.ExtraWork).Sub(c.Pings).Sub(c.Compaction)
	return c
}

// erasingExtraWork solves for the extra work at which both cost the same. Each arm's cost
// grows with it in proportion to what that arm serves at a reduced level.
func (t *pairTally) erasingExtraWork() *float64 {
	saved := t.Baseline.Known.Sub(t.Arm.Known)
	if saved.Sign() <= 0 {
		return nil
	}
	withoutExtra := saved.Add(t.Arm.ExtraWork).Sub(t.Baseline.ExtraWork)
	return shareOf(withoutExtra, t.Arm.Reduced.Sub(t.Baseline.Reduced))
}

// shareOf gives a saving over the cost that would grow with extra work, or nil unless both are
// above zero.
func shareOf(saved, exposed model.USD) *float64 {
	if saved.Sign() <= 0 || exposed.Sign() <= 0 {
		return nil
	}
	return new(math.Round(saved.Float()/exposed.Float()*1e4) / 1e4)
}

func (t *pairTally) strata() []report.Stratum {
	all := []report.Stratum{}
	for sort, by := range [numSorts]string{byProvider: "provider", bySource: "source", byTurns: "turns"} {
		values := slices.SortedFunc(maps.Keys(t.Strata[sort]), func(a, b string) int {
			if sort == byTurns {
				return slices.Index(lengths, a) - slices.Index(lengths, b)
			}
			return cmp.Compare(a, b)
		})
		for _, value := range values {
			all = append(all, newStratum(by, value, t.Strata[sort][value].Sum))
		}
	}
	return all
}

func newStratum(by, value string, sum stats.Sum) report.Stratum {
	saving := sum.Saving()
	return report.Stratum{By: by, Value: value, Saving: saving, Losing: saving.SavingUSD.Sign() < 0}
}

// cumulative gives the running saving, on at most a few hundred days, the last among them.
func (t *pairTally) cumulative() []report.DaySaving {
	const most = 400
	days := slices.Sorted(maps.Keys(t.Days))
	points := []report.DaySaving{}
	var total model.USD
	for i, day := range days {
		if total = total.Add(t.Days[day]); (len(days)-1-i)%(len(days)/most+1) == 0 {
			points = append(points, report.DaySaving{Date: day, SavingUSD: total})
		}
	}
	return points
}

func topFive(c *report.Comparison) *float64 {
	leaders := c.Best
	if c.SavingUSD.Sign() < 0 {
		leaders = c.Worst
	}
	var carried model.USD
	for _, s := range leaders[:min(5, len(leaders))] {
		carried = carried.Add(s.SavingUSD)
	}
	return report.Percent(carried.Float(), c.SavingUSD.Float())
}

// simulatorError applies the back-test's error, call by call, to what either arm simulated.
func simulatorError(r *report.Run, c *report.Comparison) *model.USD {
	if len(r.Backtest) == 0 {
		return nil
	}
	all := r.Backtest[len(r.Backtest)-1]
	if all.ActualUSD.Sign() == 0 {
		return nil
	}
	simulated := r.Arm(c.Arm).SimulatedUSD.Add(r.Arm(c.Baseline).SimulatedUSD)
	return new(model.USDOf(simulated.Decimal().Mul(all.ErrorUSD.Decimal()).DivRound(all.ActualUSD.Decimal(), 6)))
}
