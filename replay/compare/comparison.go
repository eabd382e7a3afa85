package compare

import (
	"cmp"
	"maps"
	"math"
	"slices"

	"github.com/replay/replay/model"
	"github.com/replay/replay/model/report"
	"github.com/replay/replay/replay/internal/evidence"
	"github.com/replay/replay/replay/internal/published"
)

// comparison reports on the pair of that index, but for its strata by label.
func (j *job) comparison(r *report.Run, index int) report.Comparison {
	p, t := j.pairs[index], &j.sums.Pairs[index]
	c := j.found.Compare(&t.Pair)
	c.Arm, c.Baseline = j.arms[p.arm].Name, j.arms[p.baseline].Name
	c.Causes, c.SameTokens = t.causes(), report.NewSaving(t.Sessions, t.Arm.Bill.SameTokens, t.Baseline.Bill.SameTokens)
	c.Strata, c.Cumulative, c.LossUSD = t.strata(), t.cumulative(), t.Loss
	c.Best, c.Worst = append([]report.SessionSaving{}, t.Best...), append([]report.SessionSaving{}, t.Worst...)
	c.ErasingExtraWork = t.erasingExtraWork()
	c.Work, c.TopFivePct, c.SimulatorErrorUSD = j.work(p, t, &c), topFive(&c), simulatorError(r, &c)
	return c
}

// work sets a saving on cheaper models beside published runs. Between two ways of using a ladder,
// the cheaper models are its lower tiers. Otherwise they are all that stand in for a recorded one.
func (j *job) work(p pair, t *pairSums, c *report.Comparison) *report.Work {
	extra := c.ErasingExtraWork
	if p.baseline == j.recorded || p.baseline == j.repriced || extra == nil && !slices.Contains(j.fixed[:], p.baseline) {
		extra = shareOf(c.SavingUSD, t.Arm.Bill.Moved.Sub(t.Baseline.Bill.Moved))
	}
	// A saving that comes from effort or compaction alone owes nothing to cheaper models.
	if extra == nil || c.Causes.Rates.Sign() <= 0 {
		return nil
	}
	return published.Work(*extra)
}

// causes splits the saving. What the other causes leave is down to rates and tokenizer.
func (t *pairSums) causes() report.Causes {
	arm, baseline := &t.Arm.Bill, &t.Baseline.Bill
	c := report.Causes{
		Rebuilds: baseline.Rebuilds.Sub(arm.Rebuilds), Effort: baseline.Effort.Sub(arm.Effort),
		Jev: baseline.Jev.Sub(arm.Jev), ExtraWork: baseline.ExtraWork.Sub(arm.ExtraWork),
		Pings: baseline.Pings.Sub(arm.Pings), Compaction: baseline.Compaction.Sub(arm.Compaction),
	}
	c.Rates = baseline.Known.Sub(arm.Known).Sub(c.Rebuilds).Sub(c.Effort).Sub(c.Jev).
		Sub(c.ExtraWork).Sub(c.Pings).Sub(c.Compaction)
	return c
}

// erasingExtraWork solves for the extra work at which both cost the same. Each arm's cost
// grows with it in proportion to what that arm serves at a reduced level.
func (t *pairSums) erasingExtraWork() *float64 {
	saved := t.Baseline.Bill.Known.Sub(t.Arm.Bill.Known)
	if saved.Sign() <= 0 {
		return nil
	}
	withoutExtra := saved.Add(t.Arm.Bill.ExtraWork).Sub(t.Baseline.Bill.ExtraWork)
	return shareOf(withoutExtra, t.Arm.Bill.Reduced.Sub(t.Baseline.Bill.Reduced))
}

// shareOf gives a saving over the cost that would grow with extra work, or nil unless both are
// above zero.
func shareOf(saved, exposed model.USD) *float64 {
	if saved.Sign() <= 0 || exposed.Sign() <= 0 {
		return nil
	}
	return new(math.Round(saved.Float()/exposed.Float()*1e4) / 1e4)
}

func (t *pairSums) strata() []report.Stratum {
	all := []report.Stratum{}
	for sort, by := range [numSorts]string{byProvider: "provider", bySource: "source", byTurns: "turns"} {
		values := slices.SortedFunc(maps.Keys(t.Strata[sort]), func(a, b string) int {
			if sort == byTurns {
				return slices.Index(lengths, a) - slices.Index(lengths, b)
			}
			return cmp.Compare(a, b)
		})
		for _, value := range values {
			all = append(all, newStratum(by, value, t.Strata[sort][value].Sums))
		}
	}
	return all
}

func newStratum(by, value string, sum evidence.Sum) report.Stratum {
	saving := sum.Saving()
	return report.Stratum{By: by, Value: value, Saving: saving, Losing: saving.SavingUSD.Sign() < 0}
}

// cumulative gives the running saving, on at most a few hundred days, the last among them.
func (t *pairSums) cumulative() []report.DaySaving {
	const most = 400
	days := slices.Sorted(maps.Keys(t.Days))
	points := []report.DaySaving{}
	var total model.USD
	for i, day := range days {
		if total = total.Add(*t.Days[day]); (len(days)-1-i)%(len(days)/most+1) == 0 {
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

// effortChanges lists the efforts at which the subject serves more calls than one of its
// baselines does, if published runs have figures for them.
func (j *job) effortChanges(r *report.Run) (changes []report.EffortChange) {
	baselines := append([]int{j.repriced}, j.rivals...)
	// A subject that routes nothing differs from the fixed arms in effort without having changed any.
	if j.subjectRoutes() {
		baselines = append(baselines, j.fixed[:]...)
	}
	for effort := model.Minimal; effort <= model.Max; effort++ {
		calls := r.Arm(r.Subject).Efforts[effort.String()]
		servesMore := func(baseline int) bool { return calls > r.Arm(j.arms[baseline].Name).Efforts[effort.String()] }
		if figures, ok := published.Effort(effort); ok && slices.ContainsFunc(baselines, servesMore) {
			changes = append(changes, report.EffortChange{
				Effort: effort, Calls: calls, Replayed: j.replayedEffort(r, effort), Published: figures,
			})
		}
	}
	return changes
}

// replayedEffort gives what fixed-strong would cost at an effort, over its cost at high.
func (j *job) replayedEffort(r *report.Run, effort model.Effort) *float64 {
	strong, scales := r.Arm(report.FixedStrong), &j.Assumptions.EffortOutput
	base := scales[j.Policies[0].BaseEffort].InexactFloat64()
	output := strong.Parts.Output.Float()
	// Both costs are multiplied by the base effort's scale, which may be zero.
	costAt := func(e model.Effort) float64 {
		return (strong.KnownUSD.Float()-output)*base + output*scales[e].InexactFloat64()
	}
	return report.Ratio(costAt(effort), costAt(model.High))
}
