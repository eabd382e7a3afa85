package report

import "github.com/replay/replay/model"

// These are the savings that follow from a record's own figures, and so are not stored in it.

// Saved gives what the switch has saved by this call.
func (r PaybackRow) Saved() model.USD { return r.Stay.Sub(r.Switch) }

// Claimed gives the saving that repricing the same tokens would claim by this call.
func (r PaybackRow) Claimed() model.USD { return r.Stay.Sub(r.SameTokens) }

// Saved gives what a route saved on the same tokens.
func (r Route) Saved() model.USD { return r.BaselineUSD.Sub(r.ServedUSD) }

// Savings gives what an arm saved in its live runs, and what the replay said that it would.
func (a *CalibratedArm) Savings() (live, replayed Saving) {
	return NewSaving(0, a.Live.KnownUSD, a.From.KnownUSD), NewSaving(0, a.ReplayedUSD, a.From.KnownUSD)
}

// PerAcceptedPct gives the saving on each accepted task, or nil if either cost is UNKNOWN.
func (c *LiveCost) PerAcceptedPct() *float64 {
	if c.ArmPerAcceptedUSD == nil || c.BaselinePerAcceptedUSD == nil {
		return nil
	}
	return NewSaving(0, *c.ArmPerAcceptedUSD, *c.BaselinePerAcceptedUSD).SavingPct
}

// Alone gives the contrast of one task.
func (t *TaskResult) Alone() *Contrast { return new(NewContrast([]Pair{t.Pair})) }

// UnroutedPct gives what fixed-strong saves against the recording that is a comparison's baseline.
// It is nil for any other baseline, if sessions were left out, and if fixed-strong saves nothing.
func (r *Run) UnroutedPct(c *Comparison) *float64 {
	strong := r.Arm(FixedStrong)
	recording := c.Baseline == Recorded || c.Baseline == Repriced
	if !recording || strong == nil || c.Coverage.LeftOut > 0 || !strong.KnownUSD.Less(c.BaselineUSD) {
		return nil
	}
	return NewSaving(c.Sessions, strong.KnownUSD, c.BaselineUSD).SavingPct
}
