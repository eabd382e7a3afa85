package report

import "github.com/replay/replay/model"

// A Forecast is what an arm would really be billed, once a calibration has allowed for
// the different work that other models do. It covers the calls that have a price, and
// its amounts are rounded to six places.
type Forecast struct {
	USD model.USD `json:"usd"`
	// LowUSD and HighUSD bound the 95% interval. It covers the error of the
	// calibration, and so has no width for calls that stay as replayed.
	LowUSD  model.USD `json:"low_usd"`
	HighUSD model.USD `json:"high_usd"`
	// CalibratedPct is the share that a curve covers, of the calls that the arm moves to
	// another model or effort. It is 100 if the arm moves none. The others,
	// UncalibratedCalls, stay as replayed.
	CalibratedPct     float64 `json:"calibrated_pct"`
	UncalibratedCalls int64   `json:"uncalibrated_calls"`
	// AcceptancePP is the worst change in accepted work, in points, that live runs measured for a curve
	// that this forecast uses.
	AcceptancePP *float64 `json:"acceptance_pp,omitempty"`
}

// A ForecastSaving is a baseline's forecast less an arm's, over the same sessions.
type ForecastSaving struct {
	ArmUSD      model.USD `json:"arm_usd"`
	BaselineUSD model.USD `json:"baseline_usd"`
	SavingUSD   model.USD `json:"saving_usd"`
	SavingPct   *float64  `json:"saving_pct"` // of the baseline's forecast
	// CIPct is the 95% interval. It covers the error of the calibration and, from 10
	// sessions or clusters, their sampling.
	CIPct  *[2]float64 `json:"ci_pct"`
	Result Result      `json:"result"`
	Why    string      `json:"why,omitempty"` // it is inconclusive
	// ChancePct is the chance that the arm saves anything, and Basis says what the forecast rests on.
	// Reports from before release 1.2 have neither.
	ChancePct *float64 `json:"chance_pct,omitempty"`
	Basis     Basis    `json:"basis,omitempty"`
}

// A Basis is what a forecast rests on.
type Basis string

// The bases.
const (
	BasisSameWork   Basis = "same-work" // no call moves to another model or effort
	BasisPublished  Basis = "published"
	BasisCalibrated Basis = "calibrated"
	BasisMixed      Basis = "mixed"
)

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
	if s.Result == Cheaper && (s.CIPct == nil || s.CIPct[0] <= 0) || s.Result == Dearer && (s.CIPct == nil || s.CIPct[1] >= 0) {
		f.add("%s: the result is %s, but the interval does not bear it out", where, s.Result)
	}
}
