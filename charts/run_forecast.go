package charts

import (
	"slices"

	"github.com/replay/replay/charts/internal/doc"
	"github.com/replay/replay/charts/internal/show"
	"github.com/replay/replay/model/report"
)

// forecasting reports whether the page leads with a forecast. It does not if the calibration
// covers none of the calls that the subject moves, or bears on neither side of the headline, since
// the forecast would then be the cost of the same work under a grander name.
func (r run) forecasting() bool {
	a := r.Arm(r.Subject)
	if a == nil || a.Forecast == nil || a.Forecast.CalibratedPct == 0 {
		return false
	}
	leading, _ := r.standing()
	return usesCurve(a.Forecast) || slices.ContainsFunc(leading, func(c *report.Comparison) bool {
		baseline := r.Arm(c.Baseline)
		return baseline != nil && usesCurve(baseline.Forecast)
	})
}

// usesCurve reports whether live runs had a part in a forecast, which gives its interval a width.
func usesCurve(f *report.Forecast) bool { return f != nil && f.LowUSD != f.HighUSD }

// whyNoForecast explains a page that was given a calibration and does not lead with it.
func whyNoForecast(f *report.Forecast) string {
	switch {
	case f == nil:
		return ""
	case f.UncalibratedCalls == 0 && f.CalibratedPct > 0:
		return " There is no forecast, because a calibration covers only moves to another model or effort, and it makes none."
	}
	return " There is no forecast, because the calibration covers none of the calls that it moves."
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
	return r.money.USD(f.USD) + show.If(usesCurve(f), " (95% interval: "+r.money.USD(f.LowUSD)+" to "+r.money.USD(f.HighUSD)+")")
}

// forecasts gives each comparison and each arm as the calibration has them.
func (r run) forecasts() doc.Block {
	if !r.forecasting() {
		return nil
	}
	verdicts, doubts := doc.NewTable(), doc.List{}
	for _, c := range r.shown() {
		c = asForecast(c)
		verdicts.Add(
			doc.Text("", r.against(c)), doc.Text("Result", string(c.Result)), doc.Figure("Saving", saved(c.Saving, r.money)),
			doc.Percent("Share", c.SavingPct), doc.Figure("95% interval", show.Interval(c.CIPct)),
		).Tone = resultTones[c.Result]
		if c.Why != "" {
			doubts = append(doubts, r.against(c)+": inconclusive, as "+c.Why+".")
		}
	}
	arms := doc.NewTable()
	for _, a := range r.Arms {
		if f := a.Forecast; f != nil {
			r.row(arms, "Arm", a.Name,
				doc.USD("Forecast", r.money, f.USD), doc.USD("Low", r.money, f.LowUSD), doc.USD("High", r.money, f.HighUSD),
				doc.Figure("Same work", r.money.Cost(a.ArmCost)), doc.Percent("Moved calls covered", &f.CalibratedPct))
		}
	}
	return doc.Section("Forecast", doc.Only(doc.Terminal|doc.Markdown, verdicts, doubts), arms,
		doc.Asidef("Low and high bound the 95%% interval of the calibration. The figures below are all for the same work."))
}
