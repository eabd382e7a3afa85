package report

import (
	"math"
	"slices"
)

// What a cost check can require of the subject.
const (
	RequireCheaper  = "cheaper"
	RequireNoDearer = "no-dearer"
)

// A Check is the outcome of a required cost check.
type Check struct {
	Outcome Outcome  `json:"outcome"`
	Reasons []string `json:"reasons"`
	// Require is what was required of the subject against each of the Baselines.
	Require   string   `json:"require,omitempty"`
	Baselines []string `json:"baselines,omitempty"`
	// TolerancePct is how much more the subject may cost under RequireNoDearer.
	TolerancePct float64 `json:"tolerance_pct,omitempty"`
}

// An Outcome says whether something required holds.
type Outcome string

// The outcomes.
const (
	Passed  Outcome = "passed"
	Failed  Outcome = "failed"
	Lacking Outcome = "lacks-evidence"
)

// Judge says whether one comparison meets the requirement and, unless it does, why not.
func (k *Check) Judge(c *Comparison) (outcome Outcome, why string) {
	if k.Require == RequireNoDearer {
		outcome, why = k.judgeNoDearer(c)
		return k.weighChance(c, outcome, why)
	}
	result, why := c.Verdict()
	switch result {
	case Cheaper:
		return Passed, ""
	case Dearer:
		return Failed, Sprintf("%s is dearer than %s", c.Arm, c.Baseline)
	}
	return Lacking, Sprintf("against %s the result is inconclusive: %s", c.Baseline, why)
}

// judgeNoDearer passes a subject if even the worst saving that the evidence allows is within
// the tolerance, and fails it if even the best is not.
func (k *Check) judgeNoDearer(c *Comparison) (Outcome, string) {
	switch {
	case c.SavingPct == nil:
		return Lacking, Sprintf("%s and %s have no priced calls on which to be compared", c.Arm, c.Baseline)
	case c.WinningSessions+c.LosingSessions == 0 && (c.Forecast == nil || c.Forecast.SavingUSD.Sign() == 0):
		// A change that alters the cost of no session has no sampling error to allow for.
		return Passed, ""
	case c.CIPct == nil:
		return Lacking, Sprintf("against %s there are too few sessions for an interval", c.Baseline)
	}
	savings := c.plausibleSavings()
	least, most := -slices.Max(savings), -slices.Min(savings)
	switch {
	case most <= k.TolerancePct:
		return Passed, ""
	case least > k.TolerancePct:
		return Failed, Sprintf("%s costs at least %v%% more than %s, and --tolerance allows %v%%",
			c.Arm, least, c.Baseline, k.TolerancePct)
	}
	return Lacking, Sprintf("%s may cost up to %v%% more than %s, and --tolerance allows %v%%",
		c.Arm, most, c.Baseline, k.TolerancePct)
}

// weighChance holds an outcome for the same work to the chance that the subject really stays within the tolerance.
func (k *Check) weighChance(c *Comparison, sameWork Outcome, why string) (Outcome, string) {
	if c.Forecast == nil || c.Forecast.decidesAlone() || c.Forecast.ToleratedPct == nil {
		return sameWork, why
	}
	switch chance := *c.Forecast.ToleratedPct; {
	case sameWork == Passed && chance < shownChancePct:
		return Lacking, Sprintf("for the same work %s is no dearer than %s, "+
			"but the chance that it really is no dearer is only %.0f%%",
			c.Arm, c.Baseline, math.Floor(chance))
	case sameWork == Failed && chance >= failingChancePct:
		return Lacking, Sprintf("for the same work %s, but the chance that it really is no dearer is %.0f%%",
			why, math.Floor(chance))
	}
	return sameWork, why
}

// plausibleSavings lists the ends of the comparison's intervals and of its range, as percentages.
// A forecast that decides alone has an interval of its own, and takes the others along with it.
func (c *Comparison) plausibleSavings() []float64 {
	interval, shift := c.CIPct, 0.0
	if f := c.Forecast; f.decidesAlone() && f.SavingPct != nil && f.CIPct != nil {
		interval, shift = f.CIPct, *f.SavingPct-*c.SavingPct
	}
	savings := slices.Clone(interval[:])
	for _, ends := range []*[2]float64{c.RangePct, c.intervalAtEstimate()} {
		if ends != nil {
			savings = append(savings, *Ratio(ends[0]+shift, 1), *Ratio(ends[1]+shift, 1))
		}
	}
	return savings
}

func (c *Comparison) intervalAtEstimate() *[2]float64 {
	if c.AtEstimate == nil {
		return nil
	}
	return c.AtEstimate.CIPct
}

// check holds the outcome to the comparisons. The limits on underserving and on UNKNOWN costs
// can make it worse than they do, but never better.
func (k *Check) check(f *faults, r *Run) {
	for _, baseline := range k.Baselines {
		c := r.Comparison(baseline)
		if c == nil {
			f.add("check: the subject is not compared with %s", baseline)
			continue
		}
		if outcome, why := k.Judge(c); outcome != Passed && k.Outcome != Failed && k.Outcome != outcome {
			f.add("check: outcome is %s, but %s", k.Outcome, why)
		}
	}
}
