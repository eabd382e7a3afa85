package charts

import (
	"slices"

	"github.com/replay/replay/charts/internal/doc"
	"github.com/replay/replay/model/report"
)

func (s sweep) sheet() (sheet doc.Sheet) {
	for _, a := range s.Axes {
		sheet.Columns = append(sheet.Columns, a.Key)
	}
	sheet.Columns = slices.Concat(sheet.Columns, totalsColumns, []string{
		"frontier", "recommended", "saving_usd_fixed_strong", "saving_pct_fixed_strong", "saving_usd_fixed_balanced", "saving_pct_fixed_balanced",
		"train_saving_pct", "train_underserved_pct", "test_saving_pct", "test_underserved_pct",
		"best_within_limit", "fixed_strong_known_usd", "fixed_balanced_known_usd",
	})
	if s.Baseline == report.Repriced {
		sheet.Columns = append(sheet.Columns, "saving_usd_repriced", "saving_pct_repriced", "repriced_known_usd")
	}
	if s.calibrated() {
		sheet.Columns = append(sheet.Columns, "forecast_usd", "forecast_low_usd", "forecast_high_usd", "calibrated_pct")
	}
	for i := range s.Points {
		// A damaged record may lack a point's forecast, which leaves those cells empty.
		row := make([]any, len(sheet.Columns))
		copy(row, s.values(&s.Points[i]))
		sheet.Add(row...)
	}
	return sheet
}

func (s sweep) values(p *report.Point) (values []any) {
	for _, a := range s.Axes {
		values = append(values, p.Settings[a.Key])
	}
	strong, balanced := p.Savings[report.FixedStrong], p.Savings[report.FixedBalanced]
	values = slices.Concat(values, totalsValues(&p.Totals), []any{
		p.Frontier, p == s.pointOf(s.Recommended), strong.SavingUSD, strong.SavingPct, balanced.SavingUSD, balanced.SavingPct,
		p.Train.SavingPct, p.Train.UnderservedPct, p.Test.SavingPct, p.Test.UnderservedPct,
		p.BestWithinLimit, strong.BaselineUSD, balanced.BaselineUSD,
	})
	if repriced := p.Savings[report.Repriced]; s.Baseline == report.Repriced {
		values = append(values, repriced.SavingUSD, repriced.SavingPct, repriced.BaselineUSD)
	}
	if f := p.Forecast; f != nil {
		values = append(values, f.USD, f.LowUSD, f.HighUSD, f.CalibratedPct)
	}
	return values
}
