package charts

import (
	"github.com/replay/replay/charts/internal/doc"
	"github.com/replay/replay/charts/internal/show"
	"github.com/replay/replay/model/report"
)

// forecasting reports whether the page leads with a forecast. It does not if the calibration
// covers none of the calls that the subject moves, since the forecast would then be the cost of
// the same work under a grander name.
func (r run) forecasting() bool {
	a := r.Arm(r.Subject)
	return a != nil && a.Forecast != nil && a.Forecast.CalibratedPct > 0
}

// basis opens the headline with what its figures rest on.
func (r run) basis() string {
	const half = 50 // percent
	if !r.forecasting() {
		return "For the same work"
	}
	if covered := r.Arm(r.Subject).Forecast.CalibratedPct; covered < half {
		return "By a forecast that covers only " + show.Percent(&covered) + " of the calls moved"
	}
	return "By the forecast from live runs"
}

// asForecast gives a copy of a comparison that has its forecast's figures and result.
func asForecast(c *report.Comparison) *report.Comparison {
	forecast, f := *c, c.Forecast
	if f != nil {
		forecast.Saving = report.Saving{Sessions: c.Sessions, ArmUSD: f.ArmUSD, BaselineUSD: f.BaselineUSD, SavingUSD: f.SavingUSD, SavingPct: f.SavingPct}
		forecast.CIPct, forecast.Result, forecast.Why = f.CIPct, f.Result, f.Why
	}
	return &forecast
}

// verdict gives a comparison with the figures that the page leads with.
func (r run) verdict(c *report.Comparison) *report.Comparison {
	if r.forecasting() {
		return asForecast(c)
	}
	return c
}

func (r run) forecastInWords(f *report.Forecast) string {
	return r.money.USD(f.USD) + show.If(f.LowUSD != f.HighUSD, " (95% interval: "+r.money.USD(f.LowUSD)+" to "+r.money.USD(f.HighUSD)+")")
}

// forecasts gives each comparison and each arm as the calibration has them.
func (r run) forecasts() doc.Block {
	if !r.forecasting() {
		return nil
	}
	verdicts, doubts := doc.NewTable("", "Result", "Saving", "Share", "95% interval"), doc.List{}
	for _, c := range r.shown() {
		c = asForecast(c)
		verdicts.Add(r.against(c), string(c.Result), saved(c.Saving, r.money), show.Percent(c.SavingPct), show.Interval(c.CIPct)).Tone = resultTones[c.Result]
		if c.Why != "" {
			doubts = append(doubts, r.against(c)+": inconclusive, as "+c.Why+".")
		}
	}
	arms := doc.NewTable("Arm", "Forecast", "Low", "High", "Same work", "Moved calls covered")
	for _, a := range r.Arms {
		if f := a.Forecast; f != nil {
			r.row(arms, a.Name, r.money.USD(f.USD), r.money.USD(f.LowUSD), r.money.USD(f.HighUSD), r.money.Cost(a.ArmCost), show.Percent(&f.CalibratedPct))
		}
	}
	return doc.Section("Forecast", doc.Only(doc.Terminal|doc.Markdown, verdicts, doubts), arms,
		doc.Asidef("Low and high bound the 95%% interval of the calibration. The figures below are all for the same work."))
}
