package forecast

import (
	"math"

	"github.com/replay/replay/model"
	"github.com/replay/replay/model/report"
)

// Arm gives an arm's forecast over all the sessions of a tally.
func (f *Forecaster) Arm(t *Tally, arm int) *report.Forecast {
	if f == nil {
		return nil
	}
	return f.Of(&t.Arms[arm])
}

// Of gives the forecast that a sum amounts to. Where several curves had a part, their
// errors are taken to fall on the same side, which makes the interval wider.
func (f *Forecaster) Of(s *Sum) *report.Forecast {
	if f == nil {
		return nil
	}
	down, up := f.errors(s, &Sum{}, func(usd, _ float64) float64 { return usd })
	forecast := &report.Forecast{
		USD: rounded(s.USD), LowUSD: rounded(s.USD.Sub(dollars(down))), HighUSD: rounded(s.USD.Add(dollars(up))),
		CalibratedPct: 100, UncalibratedCalls: s.Uncalibrated,
	}
	if s.Moved > 0 {
		forecast.CalibratedPct = *report.Percent(float64(s.Moved-s.Uncalibrated), float64(s.Moved))
	}
	return forecast
}

// errors gives how far the 95% interval reaches below and above a figure that is worked
// out from two forecasts. A curve that is wrong is wrong for both, so its error cancels
// as far as they use it alike.
func (f *Forecaster) errors(a, b *Sum, figure func(a, b float64) float64) (down, up float64) {
	usdA, usdB := a.USD.Float(), b.USD.Float()
	for i := range f.curves {
		inA, inB := a.scaled(i), b.scaled(i)
		sessions := min(inA.Sessions, inB.Sessions)
		if sessions == 0 {
			sessions = max(inA.Sessions, inB.Sessions)
		}
		change := func(factor float64) float64 {
			return figure(usdA+inA.USD.Float()*(factor-1), usdB+inB.USD.Float()*(factor-1)) - figure(usdA, usdB)
		}
		reach := f.curves[i].reach(sessions)
		ifLow, ifHigh := change(1/reach), change(reach)
		down, up = down-min(ifLow, ifHigh), up+max(ifLow, ifHigh)
	}
	return down, up
}

// Compare sets an arm's forecast against a baseline's, over the same sessions.
//
// A forecast is never surer than the replay beneath it. So sameWork, the comparison of
// those sessions without a calibration, widens the interval by its own, and the result
// must hold over its range. Only its Estimate needs to be set.
func (f *Forecaster) Compare(arm, baseline *Sum, sameWork *report.Comparison) *report.ForecastSaving {
	if f == nil {
		return nil
	}
	saving := report.NewSaving(sameWork.Sessions, rounded(arm.USD), rounded(baseline.USD))
	s := &report.ForecastSaving{ArmUSD: saving.ArmUSD, BaselineUSD: saving.BaselineUSD, SavingUSD: saving.SavingUSD, SavingPct: saving.SavingPct}
	if s.SavingPct != nil {
		s.CIPct = f.savingInterval(arm, baseline, &sameWork.Estimate)
	}
	s.Result = report.Inconclusive
	if s.Why = doubt(s, arm, baseline, sameWork); s.Why != "" {
		return s
	}
	if s.Result = report.Dearer; s.SavingUSD.Sign() > 0 {
		s.Result = report.Cheaper
	}
	return s
}

// savingInterval gives the 95% interval of a saving, as percentages of the baseline's forecast.
func (f *Forecaster) savingInterval(arm, baseline *Sum, sameWork *report.Estimate) *[2]float64 {
	percent := func(arm, baseline float64) float64 { return 100 * (1 - arm/baseline) }
	saved := percent(arm.USD.Float(), baseline.USD.Float())
	down, up := f.errors(arm, baseline, percent)
	if ci := sameWork.CIPct; ci != nil && sameWork.SavingPct != nil {
		// The calibration's tasks and these sessions are independent samples.
		down, up = math.Hypot(down, *sameWork.SavingPct-ci[0]), math.Hypot(up, ci[1]-*sameWork.SavingPct)
	}
	return &[2]float64{*report.Ratio(saved-down, 1), *report.Ratio(min(100, saved+up), 1)}
}

// doubt says why a saving or a loss is not shown, or gives nothing if it is.
func doubt(s *report.ForecastSaving, arm, baseline *Sum, sameWork *report.Comparison) string {
	sign, moved := s.SavingUSD.Sign(), arm.Moved+baseline.Moved
	switch {
	case sameWork.Sessions == 0:
		return "in no session could both arms price the same calls"
	case moved > 0 && arm.Uncalibrated+baseline.Uncalibrated == moved:
		return "the calibration covers none of the calls that move to another model or effort"
	case sign == 0:
		return "both cost the same"
	case s.CIPct == nil || sameWork.CIPct == nil:
		return "too few sessions for an interval"
	case sign > 0 && s.CIPct[0] <= 0 || sign < 0 && s.CIPct[1] >= 0:
		return "the interval includes zero"
	case sign != sameWork.SavingUSD.Sign() && (sign > 0 && arm.mostlyUncalibrated() || sign < 0 && baseline.mostlyUncalibrated()):
		return "the cheaper side may look so only because the calibration covers few of its calls"
	case s.SavingUSD.Sub(baseline.Extrapolated).Add(arm.Extrapolated).Sign() != sign:
		return "the sign rests on sessions far outside the sizes that were calibrated"
	}
	for _, extreme := range sameWork.Range {
		if s.SavingUSD.Add(extreme.SavingUSD).Sub(sameWork.SavingUSD).Sign() != sign {
			return "the sign changes within the cost model's range"
		}
	}
	return ""
}

func rounded(amount model.USD) model.USD { return model.USDOf(amount.Decimal().Round(6)) }
