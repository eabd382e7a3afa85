package report

import (
	"math"

	"github.com/replay/replay/model"
)

// A Basis is what a forecast rests on.
type Basis string

// The bases.
const (
	BasisSameWork   Basis = "same-work"  // no call moves to another model or effort, or no factor is applied
	BasisPublished  Basis = "published"  // public runs of the same tasks on other models and efforts
	BasisCalibrated Basis = "calibrated" // the user's own live runs
	BasisMixed      Basis = "mixed"      // those runs, on only some of the moved calls
)

// The judge's bars, in percent.
const (
	// shownChancePct is the chance from which a saving is shown.
	shownChancePct = 80
	// failingChancePct is the chance below which a loss is.
	failingChancePct = 50
	// decidingCalibratedPct is the share of moved calls from which a calibrated forecast decides alone.
	decidingCalibratedPct = 90
)

// A Forecast is what an arm would really be billed, allowing for the different work that other
// models and efforts do. It covers the calls that have a price, with the estimate of what was not
// logged, and its amounts are rounded to six places.
type Forecast struct {
	USD model.USD `json:"usd"`
	// LowUSD and HighUSD bound the 95% range. It has no width for calls that stay where they were.
	LowUSD  model.USD `json:"low_usd"`
	HighUSD model.USD `json:"high_usd"`
	Basis   Basis     `json:"basis,omitempty"`
	// CalibratedPct is the share that a curve covers, of the calls that the arm moves to
	// another model or effort. It is 100 if the arm moves none. UncalibratedCalls are the others.
	CalibratedPct     float64 `json:"calibrated_pct"`
	UncalibratedCalls int64   `json:"uncalibrated_calls"`
	// AcceptancePP is the worst change in accepted work, in points, that live runs measured for a curve
	// that this forecast uses.
	AcceptancePP *float64 `json:"acceptance_pp,omitempty"`
}

// A ForecastSaving is a baseline's forecast less an arm's, over the same sessions, with the verdict.
type ForecastSaving struct {
	ArmUSD      model.USD `json:"arm_usd"`
	BaselineUSD model.USD `json:"baseline_usd"`
	SavingUSD   model.USD `json:"saving_usd"`
	SavingPct   *float64  `json:"saving_pct"` // of the baseline's forecast
	// CIPct is the 95% range. It covers the error of the factors, and the sampling of the sessions.
	CIPct *[2]float64 `json:"ci_pct"`
	// ChancePct is the share of the draws in which the arm saves. Under a check for no-dearer,
	// ToleratedPct is the share in which it stays within the tolerance.
	ChancePct    *float64 `json:"chance_pct,omitempty"`
	ToleratedPct *float64 `json:"within_tolerance_pct,omitempty"`
	// Basis is empty in a report of release 1.1, which had a forecast only with a calibration.
	Basis Basis `json:"basis,omitempty"`
	// CalibratedPct is the share of both arms' moved calls that a calibration covers.
	CalibratedPct float64 `json:"calibrated_pct,omitempty"`
	// Extrapolated is set if the sign rests on sessions far outside the sizes that were calibrated.
	Extrapolated bool `json:"extrapolated,omitempty"`
	// Result is the verdict, which weighs both the same work and the forecast.
	Result Result `json:"result"`
	Why    string `json:"why,omitempty"` // it is inconclusive
}

// decidesAlone reports whether live runs cover so much that the same work has no say.
func (s *ForecastSaving) decidesAlone() bool {
	return s != nil && (s.Basis == "" || s.CalibratedPct >= decidingCalibratedPct)
}

// Verdict says whether the arm beats the baseline and, if that is Inconclusive, why. A stored
// comparison with no forecast has only the result for the same work.
func (c *Comparison) Verdict() (result Result, why string) {
	if c.Forecast == nil {
		return c.Result, c.Why
	}
	return c.Forecast.Result, c.Forecast.Why
}

// Grounds names the figures on which a verdict of Cheaper or Dearer rests.
func (c *Comparison) Grounds() string {
	switch f := c.Forecast; {
	case f == nil || f.Basis == BasisSameWork:
		return "for the same work"
	case f.decidesAlone():
		return "by the forecast"
	}
	return "for the same work, and probably by the forecast too"
}

// JudgeForecast is the one judge. A saving is shown if the same work is cheaper and the chance that
// it really saves is at least four in five. A loss is shown if the same work is dearer and that
// chance is under a half.
func (c *Comparison) JudgeForecast() (result Result, why string) {
	f := c.Forecast
	switch {
	case f.decidesAlone():
		return c.judgeCalibrated()
	case c.Why == includesZero && f.Basis != BasisSameWork:
		return c.Result, "for the same work " + includesZero // the forecast's range, which stands beside it, may not
	case c.Result == Inconclusive || f.ChancePct == nil:
		return c.Result, c.Why
	case c.Result == Cheaper && *f.ChancePct < shownChancePct:
		return Inconclusive, Sprintf("the same work is cheaper, but the chance that it really saves is only %.0f%%",
			math.Floor(*f.ChancePct))
	case c.Result == Dearer && *f.ChancePct >= failingChancePct:
		return Inconclusive, Sprintf("the same work is dearer, but the chance that it really saves is %.0f%%",
			math.Floor(*f.ChancePct))
	}
	return c.Result, ""
}

// judgeCalibrated holds the forecast to the tests that the same work is otherwise held to.
func (c *Comparison) judgeCalibrated() (result Result, why string) {
	f := c.Forecast
	forecast := Comparison{Estimate: Estimate{Saving: Saving{Sessions: c.Sessions, SavingUSD: f.SavingUSD}}}
	if c.CIPct != nil {
		forecast.CIPct = f.CIPct
	}
	for _, extreme := range c.Range {
		extreme.SavingUSD = f.SavingUSD.Add(extreme.SavingUSD).Sub(c.SavingUSD)
		forecast.Range = append(forecast.Range, extreme)
	}
	if result, why = forecast.Judge(); result != Inconclusive && f.Extrapolated {
		return Inconclusive, "the sign rests on sessions far outside the sizes that were calibrated"
	}
	return result, why
}

// check does nothing for a report that has no forecast.
func (o *Forecast) check(f *faults, where string) {
	if o != nil && (o.USD.Less(o.LowUSD) || o.HighUSD.Less(o.USD)) {
		f.add("%s: forecast: usd is %v, outside its interval", where, o.USD)
	}
}

// check does nothing for a report that has no forecast.
func (s *ForecastSaving) check(f *faults, where string) {
	if s == nil {
		return
	}
	where += ": forecast"
	(&Saving{0, s.ArmUSD, s.BaselineUSD, s.SavingUSD, s.SavingPct}).check(f, where)
	var borneOut bool
	switch {
	case s.Result == Inconclusive:
		borneOut = true
	case s.decidesAlone():
		borneOut = s.CIPct != nil && (s.Result == Cheaper && s.CIPct[0] > 0 || s.Result == Dearer && s.CIPct[1] < 0)
	default:
		borneOut = s.ChancePct != nil && (s.Result == Cheaper && *s.ChancePct >= shownChancePct ||
			s.Result == Dearer && *s.ChancePct < failingChancePct)
	}
	if !borneOut {
		f.add("%s: the result is %s, but its interval or its chance does not bear it out", where, s.Result)
	}
}
