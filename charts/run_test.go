package charts_test

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"github.com/shopspring/decimal"

	"github.com/replay/replay/charts"
	"github.com/replay/replay/model"
	"github.com/replay/replay/model/report"
)

// prose gives a page for the terminal with its lines joined.
func prose(t *testing.T, r report.Record) string {
	t.Helper()
	return strings.Join(strings.Fields(draw(t, r, charts.Table, charts.Options{})), " ")
}

func TestWhatARunSays(t *testing.T) {
	hindsight := func(underserved float64) func(*report.Run) {
		return func(r *report.Run) {
			r.Arms = append(r.Arms, report.Arm{Totals: report.Totals{ArmCost: report.ArmCost{Name: report.Hindsight}, UnderservedPct: &underserved}})
		}
	}
	forecast := func(covered float64) func(*report.Run) {
		return func(r *report.Run) {
			cost := r.Arm("mine").KnownUSD
			r.Arm("mine").Forecast = &report.Forecast{USD: cost.Times(2), LowUSD: cost, HighUSD: cost.Times(3), CalibratedPct: covered}
			r.Comparisons[0].Forecast = &report.ForecastSaving{SavingUSD: cost.Times(-1), SavingPct: new(-80.0), Result: report.Dearer}
			r.Comparisons = r.Comparisons[:1]
		}
	}
	estimate := func(amounts ...string) func(*report.Run) {
		usd := func(i int) model.USD { return model.USDOf(decimal.RequireFromString(amounts[i])) }
		return func(r *report.Run) {
			r.Arms[0].KnownUSD, r.Arms[0].Estimate = usd(0), &report.CostEstimate{USD: usd(1), HighUSD: usd(2)}
		}
	}
	for want, edit := range map[string]func(*report.Run){
		"mine* captures 40.0% of that.":                                                    hindsight(12.5),
		"mine* cannot be measured against that, because it underserves 12.5%":              hindsight(0),
		"By the forecast from live runs, mine* is 80.0% dearer than fixed-strong. For the": forecast(100),
		"the forecast is $180.00 (95% interval: $90.00 to $270.00).":                       forecast(100),
		"The calibration covers 60.0% of the calls that it moves":                          forecast(60),
		"By a forecast that covers only 3.0% of the calls moved, mine* is 80.0% dearer":    forecast(3),
		"it would be $90.00. There is no forecast, because the calibration covers none":    forecast(0),
		"from 2026-03-01 to 2026-03-10 (Asia/Shanghai)":                                    func(r *report.Run) { r.Provenance.Zone = "Asia/Shanghai" },
		"from 2026-03-01 to 2026-03-09 (UTC)":                                              func(r *report.Run) { r.Provenance.Zone = "Local" },
		"gone if the cheaper models need 3.95 times the work, as in 1 of 33 published comparisons. Over all 33, they also passed a median 9 points fewer tasks.": func(r *report.Run) {
			r.Comparisons[0].Work, r.Published = &report.Work{ErasingFactor: 3.95, Published: 33, ErasedIn: 1}, &report.Published{Comparisons: 33, MedianAcceptancePP: -9.1}
		},
		"mine* captures none of that.": func(r *report.Run) {
			hindsight(12.5)(r)
			r.Ceiling.CapturedPct = new(-853.5)
		},
		"The recorded bill is at least $218.55; about $224; unlikely above $242.":    estimate("218.55", "224.4", "241.6"),
		"The recorded bill is at least $218.05; about $218.20; unlikely above $219.": estimate("218.05", "218.2", "218.6"),
		"The whole cost of mine* cannot be set beside it": func(r *report.Run) {
			r.AgainstRecorded = &report.Comparison{Coverage: report.Coverage{LeftOut: 1}}
		},
		"If compactions leave large prompts, the cost is 6.0% less than fixed-strong.": func(r *report.Run) {
			c := &r.Comparisons[0]
			c.Causes.Compaction, c.Range[0].Name = c.SavingUSD, "large-restarts"
		},
		"no different from fixed-strong in the costs that are known": func(r *report.Run) {
			c := &r.Comparisons[0]
			c.Saving, c.Coverage.LeftOut = report.NewSaving(40, c.ArmUSD, c.ArmUSD), 0
		},
		"no different from fixed-strong in the 21 sessions that both could price": func(r *report.Run) {
			c := &r.Comparisons[0]
			c.Saving, c.Coverage.LeftOut = report.NewSaving(21, c.ArmUSD, c.ArmUSD), 19
		},
	} {
		r := fixture(t, "run").(*report.Run)
		if edit(r); !strings.Contains(prose(t, r), want) {
			t.Errorf("no %q in:\n%s", want, draw(t, r, charts.Table, charts.Options{}))
		}
	}
}

func TestTheCommentOnAChangeIsShortHoweverMuchChanged(t *testing.T) {
	r := fixture(t, "run-change").(*report.Run)
	for i := range 50 {
		key := fmt.Sprint("key", i)
		r.Provenance.Policies[0].Keys[key], r.Arm("proposed").Reasons[key] = "new", 1
	}
	r.Arm("proposed").Forecast = &report.Forecast{CalibratedPct: 100}
	r.Comparison("base").Forecast = &report.ForecastSaving{}
	opening, _, _ := strings.Cut(draw(t, r, charts.Markdown, charts.Options{}), "<details>")
	if lines := strings.Count(opening, "\n"); lines > 30 || !strings.Contains(opening, "and 46 more keys") || strings.Contains(opening, report.FixedStrong) {
		t.Errorf("%d lines before the first fold:\n%s", lines, opening)
	}
}

func TestTheCommentQuotesOnlyTheRuleThatChanged(t *testing.T) {
	r := fixture(t, "run-change").(*report.Run)
	for i, tier := range []string{"fast", "balanced"} {
		r.Provenance.Policies[i].Keys["rules"] = `[{name: kept, when: "idle > 1", hold: true}, {name: late, when: "turn > 9", tier: ` + tier + "}]"
	}
	opening, _, _ := strings.Cut(draw(t, r, charts.Markdown, charts.Options{}), "<details>")
	if !strings.Contains(opening, "| rule 2 | name: late") || strings.Contains(opening, "kept") {
		t.Errorf("got:\n%s", opening)
	}
}

func TestJSONIsWhatTheStandardLibraryWrites(t *testing.T) {
	r := labelled(t, "run", "<\u2028&")
	want, err := json.MarshalIndent(r, "", "  ")
	if got := draw(t, r, charts.JSON, charts.Options{}); err != nil || got != string(want)+"\n" {
		t.Errorf("got %s\nwant %s (%v)", got, want, err)
	}
}
