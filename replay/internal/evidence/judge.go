package evidence

import (
	"github.com/replay/replay/model/report"
)

// Compare sets a pair's arm against its baseline, and judges it. It fills in all of a comparison
// that a verdict rests on, and leaves the names and the breakdowns to the job.
func (e *Evidence) Compare(p *Pair) report.Comparison {
	arm, baseline := &p.Arm.Bill, &p.Baseline.Bill
	interval := func(column int) *[2]float64 { return e.noise.interval(p.Units.columns(column, columnsPerArm+column)) }
	c := report.Comparison{
		Estimate: report.Estimate{Saving: p.Saving(), CIPct: interval(knownColumn)},
		Coverage: report.Coverage{
			Complete: p.Complete.Sessions, Incomplete: p.Sessions - p.Complete.Sessions, LeftOut: p.LeftOut,
		},
		UnpricedSessions: p.Unpriced, WinningSessions: p.Winning, LosingSessions: p.Losing, Range: p.Range(),
		UnderservedPct: arm.UnderservedPct(), BaselineUnderservedPct: baseline.UnderservedPct(),
	}
	if c.Partial = c.Coverage.Incomplete+c.Coverage.LeftOut > 0; c.Partial {
		c.Complete = &report.Estimate{Saving: p.Complete.Saving(), CIPct: e.noise.interval(p.CompleteUnits.columns(0, 1))}
	}
	if arm.HasEstimate() || baseline.HasEstimate() {
		c.AtEstimate = &report.Estimate{
			Saving: report.NewSaving(p.Sessions, arm.Likely(), baseline.Likely()), CIPct: interval(likelyColumn),
		}
	}
	if c.SavingPct != nil {
		c.RangePct = &[2]float64{*c.SavingPct, *c.SavingPct}
		for _, extreme := range c.Range {
			if pct := extreme.SavingPct; pct != nil {
				c.RangePct = &[2]float64{min(c.RangePct[0], *pct), max(c.RangePct[1], *pct)}
			}
		}
	}
	c.Result, c.Why = c.Judge()

	c.Forecast = e.forecastSaving(p)
	c.Forecast.Result, c.Forecast.Why = c.JudgeForecast()
	return c
}

func (e *Evidence) forecastSaving(p *Pair) *report.ForecastSaving {
	arm, baseline := &p.Arm.Forecast, &p.Baseline.Forecast
	saving := report.NewSaving(p.Sessions, arm.USD(), baseline.USD())
	var both Forecast
	both.Add(arm)
	both.Add(baseline)
	savings := e.drawSavings(p)
	withinSizes := baseline.Total.Sub(baseline.Extrapolated).Cmp(arm.Total.Sub(arm.Extrapolated))
	s := &report.ForecastSaving{
		ArmUSD: saving.ArmUSD, BaselineUSD: saving.BaselineUSD, SavingUSD: saving.SavingUSD, SavingPct: saving.SavingPct,
		ChancePct: chance(savings, func(pct float64) bool { return pct > roundingOnly }), Basis: both.basis(),
		Extrapolated: withinSizes != baseline.Total.Cmp(arm.Total),
	}
	if len(both.Curves) > 0 {
		s.CalibratedPct = both.calibratedPct()
	}
	if s.SavingPct != nil {
		low, high := middle(savings)
		s.CIPct = &[2]float64{min(*s.SavingPct, *report.Ratio(low, 1)), max(*s.SavingPct, *report.Ratio(high, 1))}
	}
	return s
}

// ChanceWithin gives the chance that a pair's arm really costs at most so many percent more than its baseline.
func (e *Evidence) ChanceWithin(p *Pair, tolerancePct float64) *float64 {
	return chance(e.drawSavings(p), func(pct float64) bool { return pct >= -tolerancePct-roundingOnly })
}

// drawSavings gives the percentage that the arm saves in each draw. A draw has its own errors of the
// factors, which serve both arms, and its own resample of the sessions.
func (e *Evidence) drawSavings(p *Pair) []float64 {
	armTotal, baselineTotal := p.Arm.Forecast.Total.Float(), p.Baseline.Forecast.Total.Float()
	if baselineTotal <= 0 {
		return nil
	}
	arm, baseline := e.draw(&p.Arm.Forecast), e.draw(&p.Baseline.Forecast)
	savings := e.noise.spread(p.Units.columns(forecastColumn, columnsPerArm+forecastColumn), armTotal/baselineTotal)
	for d, ratio := range savings {
		if armTotal > 0 {
			ratio *= (arm[d] / baseline[d]) / (armTotal / baselineTotal)
		}
		savings[d] = 100 * (1 - ratio)
	}
	return savings
}

// chance gives the share of the draws of which something holds, or nil if there are none.
func chance(savings []float64, holds func(pct float64) bool) *float64 {
	var n int64
	for _, pct := range savings {
		n += one(holds(pct))
	}
	return report.Percent(float64(n), float64(len(savings)))
}
