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
	return strings.Join(strings.Fields(draw(t, r, charts.Table, details)), " ")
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
			r.Comparisons, r.Provenance.CalibrationSHA256 = r.Comparisons[:1], "ab12"
		}
	}
	estimate := func(amounts ...string) func(*report.Run) {
		usd := func(i int) model.USD { return model.USDOf(decimal.RequireFromString(amounts[i])) }
		return func(r *report.Run) {
			r.Arms[0].KnownUSD, r.Arms[0].Estimate = usd(0), &report.CostEstimate{USD: usd(1), HighUSD: usd(2)}
		}
	}
	for want, edit := range map[string]func(*report.Run){
		"mine* captures 40.0% of that.":                                         hindsight(12.5),
		"mine* cannot be measured against that, because it underserves 12.5%":   hindsight(0),
		"By the forecast, mine* would probably cost 80% more than always using": forecast(100),
		"mine* $180 $90.00 to $270 100.0%":                                      forecast(100),
		"your live runs showed; they cover 60.0% of the calls moved.":           forecast(60),
		"The calibration bears on none of these calls.":                         forecast(0),
		"from 2026-03-01 to 2026-03-10 (Asia/Shanghai)":                         func(r *report.Run) { r.Provenance.Zone = "Asia/Shanghai" },
		"from 2026-03-01 to 2026-03-09 (UTC)":                                   func(r *report.Run) { r.Provenance.Zone = "Local" },
		"the saving is gone at 3.95 times the work.": func(r *report.Run) {
			r.Comparisons[0].Work = &report.Work{ErasingFactor: 3.95, Published: 33, ErasedIn: 1}
		},
		"mine* captures none of that.": func(r *report.Run) {
			hindsight(12.5)(r)
			r.Ceiling.CapturedPct = new(-853.5)
		},
		"to 2026-03-09 (UTC) cost about $224. Under":                      estimate("218.55", "224.4", "241.6"),
		"The recorded bill is at least $218.55, and unlikely above $242.": estimate("218.55", "224.4", "241.6"),
		"The whole cost of mine* cannot be set beside that": func(r *report.Run) {
			r.AgainstRecorded = &report.Comparison{Coverage: report.Coverage{LeftOut: 1}}
		},
		"if compactions leave large prompts, the cost is 6.0% less.": func(r *report.Run) {
			c := &r.Comparisons[0]
			c.Causes.Compaction, c.Range[0].Name = c.SavingUSD, "large-restarts"
		},
		"the same as always using the strong model in the costs that are known": func(r *report.Run) {
			c := &r.Comparisons[0]
			c.Saving, c.Coverage.LeftOut = report.NewSaving(40, c.ArmUSD, c.ArmUSD), 0
		},
		"the same as always using the strong model in the 21 sessions that both could price": func(r *report.Run) {
			c := &r.Comparisons[0]
			c.Saving, c.Coverage.LeftOut = report.NewSaving(21, c.ArmUSD, c.ArmUSD), 19
		},
	} {
		r := fixture(t, "run").(*report.Run)
		if edit(r); !strings.Contains(prose(t, r), want) {
			t.Errorf("no %q in:\n%s", want, draw(t, r, charts.Table, details))
		}
	}
}

// withForecast gives the fixture the figures of release 1.2: mine* is forecast at $85 against $100.
func withForecast(r *report.Run) {
	usd := func(dollars int64) model.USD { return model.USDOf(decimal.NewFromInt(dollars)) }
	r.Arm("mine").Forecast = &report.Forecast{USD: usd(85), LowUSD: usd(70), HighUSD: usd(99), AcceptancePP: new(-6.67)}
	r.Comparisons[0].Forecast = &report.ForecastSaving{
		ArmUSD: usd(85), BaselineUSD: usd(100), SavingUSD: usd(15), SavingPct: new(15.0), CIPct: &[2]float64{-2.04, 21.4},
		Result: report.Cheaper, ChancePct: new(93.8), Basis: report.BasisMixed,
	}
	r.Comparisons = r.Comparisons[:1]
	r.Traces.UnpricedTokensPct = new(7.31)
}

func TestEveryFormatOpensWithTheSameAnswer(t *testing.T) {
	r := fixture(t, "run").(*report.Run)
	withForecast(r)
	for f, end := range map[charts.Format]string{charts.Table: "--details", charts.Markdown: "<details>", charts.HTML: "<section>"} {
		opening, _, found := strings.Cut(draw(t, r, f, charts.Options{}), end)
		opening = strings.Join(strings.Fields(opening), " ")
		for _, want := range []string{
			"would probably cost 15% less than always using the strong model (21% less to 2.0% more)",
			"Chance that it saves", "93%", "10.0% less", "the forecast is $85.00",
			"acceptance fell by 6.7 points", "Switch only if", "4 of 40 sessions are synthetic", "no price hold 7.3% of the tokens",
		} {
			if !found || !strings.Contains(opening, want) {
				t.Errorf("%s does not open with %q:\n%s", f, want, opening)
			}
		}
	}
}

func TestAChangeThatDecidedNothingIsNotCalledEqual(t *testing.T) {
	r := fixture(t, "run-change").(*report.Run)
	c := r.Comparison("base")
	c.Saving, c.WinningSessions, c.LosingSessions = report.NewSaving(40, c.ArmUSD, c.ArmUSD), 0, 0
	r.Arm("proposed").Reasons = r.Arm("base").Reasons
	const want = "proposed and base differ in remaining_turns, but that changed no decision on these 40 sessions."
	if got := prose(t, r); !strings.HasPrefix(got, want) {
		t.Errorf("got %s", got)
	}
	r.Provenance.Policies[0].Keys = r.Provenance.Policies[1].Keys
	if got := prose(t, r); !strings.HasPrefix(got, "proposed and base agree in every key") || strings.Contains(got, "No saving is shown") {
		t.Errorf("got %s", got)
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
