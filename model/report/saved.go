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

// Pct gives SavingPct before it was rounded, so that a page can round it once.
func (s Saving) Pct() *float64 { return unrounded(s.SavingPct, s.SavingUSD, s.BaselineUSD) }

// Pct gives SavingPct before it was rounded, so that a page can round it once.
func (f *ForecastSaving) Pct() *float64 { return unrounded(f.SavingPct, f.SavingUSD, f.BaselineUSD) }

// Pcts gives BiasPct and ErrorPct before they were rounded.
func (a *Accuracy) Pcts() (bias, absolute *float64) {
	return unrounded(a.BiasPct, a.PredictedUSD.Sub(a.ActualUSD), a.ActualUSD), unrounded(a.ErrorPct, a.ErrorUSD, a.ActualUSD)
}

// unrounded keeps a stored percentage that is not the rounding of part over whole.
func unrounded(stored *float64, part, whole model.USD) *float64 {
	if pct := Percent(part.Float(), whole.Float()); stored == nil || pct == nil || *pct != *stored || *pct == 0 {
		return stored
	}
	return new(100 * part.Float() / whole.Float())
}

// SplitSaving takes apart the subject's saving against a recording, by the forecast or for the
// same work. The change of model is what fixed-strong saves with no routing, and the policy's own
// part is the rest. It reports false if the three arms did not price the same calls.
func (r *Run) SplitSaving(c *Comparison, forecast bool) (ofModel, ofPolicy model.USD, ok bool) {
	strong := r.Comparison(FixedStrong)
	if c.Baseline != Recorded && c.Baseline != Repriced || strong == nil || c.Coverage.LeftOut+strong.Coverage.LeftOut > 0 {
		return ofModel, ofPolicy, false
	}
	saved := func(c *Comparison) model.USD {
		switch {
		case forecast && c.Forecast != nil:
			return c.Forecast.SavingUSD
		case c.AtEstimate != nil:
			return c.AtEstimate.SavingUSD
		}
		return c.SavingUSD
	}
	return saved(c).Sub(saved(strong)), saved(strong), true
}
