package compare

import (
	"math"
	"slices"

	"github.com/replay/replay/model/report"
	"github.com/replay/replay/replay"
	"github.com/replay/replay/replay/internal/evidence"
	"github.com/replay/replay/replay/internal/published"
)

// trustedUnits is the fewest sessions at which the interval's coverage is known to be
// at least 90%.
const trustedUnits = 30

func (j *job) report() (*report.Run, error) {
	r := &report.Run{
		Subject: j.arms[subject].Name, Baselines: j.Baselines, Traces: j.found.Traces(), Backtest: j.found.Backtest(),
		BreakEven: j.curves(), Provenance: j.found.Provenance(j.Policies...),
	}
	if r.Traces.Calls == 0 {
		return nil, replay.ErrNoCalls
	}
	for _, arm := range j.order {
		r.Arms = append(r.Arms, j.arm(arm))
	}
	j.addComparisons(r)
	r.Efforts = j.effortChanges(r)
	if j.Hindsight {
		ceiling, reached := j.sums.Arms[j.hindsight].Against[0].Saving(), r.Comparisons[0].SavingUSD
		r.Ceiling = &report.Ceiling{
			SavingUSD: ceiling.SavingUSD, SavingPct: ceiling.SavingPct, InexactThreads: j.found.InexactThreads(j.hindsight),
		}
		if ceiling.SavingUSD.Sign() > 0 {
			r.Ceiling.CapturedPct = report.Percent(reached.Float(), ceiling.SavingUSD.Float())
		}
	}
	if j.Require != nil {
		r.Check = j.check(r)
	}
	r.Notes = j.notes(r)
	return r, nil
}

func (j *job) arm(index int) report.Arm {
	a, t := j.found.Arm(index), &j.sums.Arms[index]
	a.SessionsBySwitches, a.ChangePct = t.BySwitches[:], map[string]*float64{}
	for i, fixed := range j.fixed {
		sum := t.Against[i]
		a.ChangePct[j.arms[fixed].Name] = report.Percent(sum.Arm.Sub(sum.Baseline).Float(), sum.Baseline.Float())
	}
	return a
}

// addComparisons gives the report its comparisons and, if costs are broken down, its groups.
func (j *job) addComparisons(r *report.Run) {
	var listed []int
	for index, p := range j.pairs {
		if !j.lists(p) && p.baseline != j.recorded {
			continue
		}
		c := j.comparison(r, index)
		if p.baseline == j.recorded {
			r.AgainstRecorded = new(c)
		}
		if j.lists(p) {
			r.Comparisons, listed = append(r.Comparisons, c), append(listed, index)
		}
		if c.Work != nil {
			r.Published = published.Facts()
		}
	}
	if j.By != "" {
		j.addGroups(r, listed)
	}
}

// pairSums gives the sums from which a comparison was made.
func (j *job) pairSums(c *report.Comparison) *pairSums {
	return &j.sums.Pairs[slices.IndexFunc(j.pairs, func(p pair) bool {
		return j.arms[p.arm].Name == c.Arm && j.arms[p.baseline].Name == c.Baseline
	})]
}

func (j *job) notes(r *report.Run) []report.Note {
	n := report.Notes(slices.Concat(j.found.CalibrationNotes(slices.Concat([]int{subject}, j.fixed[:], j.rivals)...),
		j.found.Notes(subject)))
	for _, arm := range r.Arms {
		if z := arm.MustBeZero; arm.Gate && z != (report.MustBeZero{}) {
			n.Warn("broken-pin", "%s changed model %d times inside a tool loop and %d times on a retry, "+
				"and kept a stale effort after %d compactions. A gate must do none of these.",
				arm.Name, z.ChangesInToolLoop, z.ChangesOnRetry, z.StaleEffort)
		}
	}
	unit := "sessions"
	if j.Cluster != "" {
		unit = "clusters"
	}
	for _, c := range r.Comparisons {
		switch units := len(j.pairSums(&c).Units.Rows); {
		case units < evidence.MinUnits:
			n.Add("few-sessions", "An interval needs at least %d %s, and this comparison has %d.",
				evidence.MinUnits, unit, units)
		case units < trustedUnits:
			n.Add("few-sessions", "With %d %s the 95%% interval may hold the truth less than 90%% of the time; "+
				"it is known to reach that from %d.", units, unit, trustedUnits)
		}
		if c.Coverage.LeftOut > 0 {
			n.Add("left-out", "%d sessions are left out of %s against %s, because only one of the two could price some "+
				"of their calls, or neither any that they route.", c.Coverage.LeftOut, c.Arm, c.Baseline)
		}
		if gap := math.Abs(c.SavingUSD.Float()); c.SimulatorErrorUSD != nil && gap > 0 && gap < c.SimulatorErrorUSD.Float() {
			n.Add("within-simulator-error", "%s and %s differ by $%.2f, "+
				"which is less than the back-test's error of $%.2f on the calls that were simulated.",
				c.Arm, c.Baseline, gap, c.SimulatorErrorUSD.Float())
		}
	}
	if len(r.Backtest) == 0 && r.Arm(r.Subject).SimulatedCalls > 0 {
		n.Add("no-backtest", "These traces hold no switch or expiry on which to test the cache model.")
	}
	if r.Ceiling != nil && r.Ceiling.InexactThreads > 0 {
		n.Add("inexact-hindsight", "On %d threads hindsight's search was cut short, "+
			"so the true ceiling may be a little higher.", r.Ceiling.InexactThreads)
	}
	return n
}
