package compare

import (
	"cmp"
	"math"
	"slices"

	"github.com/replay/replay/model"
	"github.com/replay/replay/model/report"
	"github.com/replay/replay/replay"
	"github.com/replay/replay/replay/internal/stats"
)

// trustedUnits is the fewest sessions at which the interval's coverage is known to be
// at least 90%.
const trustedUnits = 30

func (j *job) report() (*report.Run, error) {
	r := &report.Run{
		Subject: j.arms[subject].Name, Traces: j.totals.Traces(), Backtest: j.totals.Backtest(),
		BreakEven: j.curves(), Provenance: j.totals.Provenance(j.Policies...),
	}
	if r.Traces.Calls == 0 {
		return nil, replay.ErrNoCalls
	}
	r.Provenance.Seed, r.Provenance.Cluster = j.Seed, j.Cluster
	for _, arm := range j.order {
		r.Arms = append(r.Arms, j.arm(arm))
	}
	for i, p := range j.pairs {
		r.Comparisons = append(r.Comparisons, j.comparison(r, p, &j.tally.Pairs[i]))
	}
	if j.Hindsight {
		ceiling, reached := j.tally.Arms[j.hindsight].Against[0].Saving(), r.Comparisons[0].SavingUSD
		r.Ceiling = &report.Ceiling{SavingUSD: ceiling.SavingUSD, SavingPct: ceiling.SavingPct, InexactThreads: j.totals.InexactThreads(j.hindsight)}
		if ceiling.SavingUSD.Sign() > 0 {
			r.Ceiling.CapturedPct = report.Percent(reached.Float(), ceiling.SavingUSD.Float())
		}
	}
	if j.By != "" {
		r.By = j.breakdown()
	}
	if j.Require != nil {
		r.Check = j.Require.check(r)
	}
	r.Notes = j.notes(r)
	return r, nil
}

func (j *job) arm(index int) report.Arm {
	a, t := j.totals.Arm(index), &j.tally.Arms[index]
	a.SessionsBySwitches, a.ChangePct = t.BySwitches[:], map[string]*float64{}
	for i, fixed := range j.fixed {
		sum := t.Against[i]
		a.ChangePct[j.arms[fixed].Name] = report.Percent(sum.Arm.Sub(sum.Baseline).Float(), sum.Baseline.Float())
	}
	return a
}

func (j *job) breakdown() *report.Breakdown {
	b := &report.Breakdown{Label: j.By}
	for value, g := range j.tally.Groups {
		group := report.Group{Value: value, Sessions: g.Sessions, Calls: g.Calls}
		for _, arm := range j.order {
			c := g.Arms[arm]
			exact := model.Cost{Known: c.Known, Unknown: c.UnknownCalls > 0}.Exact()
			group.Arms = append(group.Arms, report.ArmCost{Name: j.arms[arm].Name, USD: exact, KnownUSD: c.Known, UnknownCalls: c.UnknownCalls})
		}
		b.Groups = append(b.Groups, group)
	}
	cost := func(g report.Group) model.USD { return j.tally.Groups[g.Value].Arms[subject].Known }
	slices.SortFunc(b.Groups, func(x, y report.Group) int { return cmp.Or(cost(y).Cmp(cost(x)), cmp.Compare(x.Value, y.Value)) })
	return b
}

func (j *job) notes(r *report.Run) []report.Note {
	n := report.Notes(j.totals.Notes(subject))
	for _, arm := range r.Arms {
		if z := arm.MustBeZero; arm.Gate && z != (report.MustBeZero{}) {
			n.Warn("broken-pin", "%s changed model %d times inside a tool loop and %d times on a retry, and kept a stale effort after %d compactions. A gate must do none of these.",
				arm.Name, z.ChangesInToolLoop, z.ChangesOnRetry, z.StaleEffort)
		}
	}
	unit := "sessions"
	if j.Cluster != "" {
		unit = "clusters"
	}
	for i, c := range r.Comparisons {
		switch units := len(j.tally.Pairs[i].Units.Rows); {
		case units < stats.MinUnits:
			n.Add("few-sessions", "An interval needs at least %d %s, and there are %d.", stats.MinUnits, unit, units)
		case units < trustedUnits:
			n.Add("few-sessions", "With %d %s the 95%% interval may hold the truth less than 90%% of the time; it is known to reach that from %d.", units, unit, trustedUnits)
		}
		if c.Coverage.LeftOut > 0 {
			n.Add("left-out", "%d sessions are left out of %s against %s, because only one of the two could price some of their calls.", c.Coverage.LeftOut, c.Arm, c.Baseline)
		}
		if gap := math.Abs(c.SavingUSD.Float()); c.SimulatorErrorUSD != nil && gap > 0 && gap < c.SimulatorErrorUSD.Float() {
			n.Add("within-simulator-error", "%s and %s differ by $%.2f, which is less than the back-test's error of $%.2f on the calls that were simulated.",
				c.Arm, c.Baseline, gap, c.SimulatorErrorUSD.Float())
		}
	}
	if len(r.Backtest) == 0 && r.Arm(r.Subject).SimulatedCalls > 0 {
		n.Add("no-backtest", "These traces hold no switch or expiry on which to test the cache model.")
	}
	if r.Ceiling != nil && r.Ceiling.InexactThreads > 0 {
		n.Add("inexact-hindsight", "On %d threads hindsight's search was cut short, so the true ceiling may be a little higher.", r.Ceiling.InexactThreads)
	}
	return n
}
