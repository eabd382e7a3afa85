package report_test

import (
	"encoding/json"
	"strings"
	"testing"

	"github.com/replay/replay/model/report"
)

func TestNoDearer(t *testing.T) {
	// Each change costs 1% more than its baseline's $100, and the tolerance is 2%.
	change := func(edit func(*report.Comparison)) *report.Comparison {
		c := &report.Comparison{
			Arm: "new", Baseline: "old", LosingSessions: 30, RangePct: &[2]float64{-1, -1},
			Estimate: report.Estimate{Saving: report.NewSaving(30, dollars(101), dollars(100)), CIPct: &[2]float64{-2, 0.5}},
		}
		edit(c)
		return c
	}
	for name, test := range map[string]struct {
		edit func(*report.Comparison)
		want report.Outcome
		why  string
	}{
		"within the tolerance":   {func(*report.Comparison) {}, report.Passed, ""},
		"an interval beyond it":  {func(c *report.Comparison) { c.CIPct[0] = -2.01 }, report.Lacking, "up to 2.01% more"},
		"a range beyond it":      {func(c *report.Comparison) { c.RangePct[0] = -3 }, report.Lacking, "up to 3% more"},
		"clearly beyond it":      {func(c *report.Comparison) { c.CIPct, c.RangePct = &[2]float64{-9, -2.5}, &[2]float64{-6, -5} }, report.Failed, "at least 2.5% more"},
		"but for the range":      {func(c *report.Comparison) { c.CIPct = &[2]float64{-9, -2.5} }, report.Lacking, "up to 9% more"},
		"an estimate beyond it":  {func(c *report.Comparison) { c.AtEstimate = &report.Estimate{CIPct: &[2]float64{-4, 0}} }, report.Lacking, "up to 4% more"},
		"few sessions":           {func(c *report.Comparison) { c.CIPct = nil }, report.Lacking, "too few"},
		"few, and none is moved": {func(c *report.Comparison) { c.CIPct, c.LosingSessions = nil, 0 }, report.Passed, ""},
		"nothing has a price":    {func(c *report.Comparison) { c.SavingPct, c.LosingSessions = nil, 0 }, report.Lacking, "no priced calls"},
		"a forecast beyond it": {func(c *report.Comparison) {
			c.Forecast = &report.ForecastSaving{SavingUSD: dollars(-20), SavingPct: new(-20.0), CIPct: &[2]float64{-30, -10}}
		}, report.Failed, "at least 10% more"},
	} {
		k := report.Check{Require: report.RequireNoDearer, TolerancePct: 2}
		if got, why := k.Judge(change(test.edit)); got != test.want || !strings.Contains(why, test.why) {
			t.Errorf("%s: %s (%s), want %s (%s)", name, got, why, test.want, test.why)
		}
	}
}

func TestVerifyChecksTheWorkTheRecordedBillAndTheCheck(t *testing.T) {
	sound := func() *report.Run {
		r := soundRun()
		c := &r.Comparisons[0]
		c.ErasingExtraWork, c.Work = new(0.5), &report.Work{ErasingFactor: 1.5, Published: 33, ErasedIn: 15}
		r.Subject, r.AgainstRecorded = c.Arm, new(*c)
		r.Check = &report.Check{Outcome: report.Passed, Require: report.RequireCheaper, Baselines: []string{report.FixedStrong}}
		return r
	}
	r := sound()
	if report.Seal(r, "test"); report.Verify(r) != nil {
		t.Fatal(report.Verify(r))
	}
	caught(t, sound, map[string]func(*report.Run){
		"erasing_factor is 2":                func(r *report.Run) { r.Comparisons[0].Work.ErasingFactor = 2 },
		"erased_in is 34":                    func(r *report.Run) { r.Comparisons[0].Work.ErasedIn = 34 },
		"saving_usd is 1, but should be 2":   func(r *report.Run) { r.AgainstRecorded.SavingUSD = dollars(1) },
		"not compared with other":            func(r *report.Run) { r.Check.Baselines[0] = "other" },
		"outcome is passed, but":             func(r *report.Run) { r.Comparisons[0].Result = report.Dearer },
		"not between known_usd and high_usd": func(r *report.Run) { r.Arms[0].Estimate = &report.CostEstimate{USD: dollars(5), HighUSD: dollars(9)} },
		"at the estimate: saving_usd": func(r *report.Run) {
			r.Comparisons[0].AtEstimate = &report.Estimate{Saving: report.Saving{SavingUSD: dollars(1)}}
		},
		"outside its interval": func(r *report.Run) { r.Arms[0].Forecast = &report.Forecast{USD: dollars(1)} },
		"forecast: saving_usd": func(r *report.Run) { r.Comparisons[0].Forecast = &report.ForecastSaving{SavingUSD: dollars(1)} },
	})
}

func TestGroupsAreDigestedOneByOneToTheDigestOfTheWhole(t *testing.T) {
	several, none := soundRun(), soundRun()
	several.By.Groups = append(several.By.Groups, report.Group{Value: "<a\xff\u2028>"}, report.Group{})
	none.By, none.Comparisons[0].Strata = &report.Breakdown{}, nil
	for _, r := range []*report.Run{several, none} {
		whole, err := json.Marshal(r)
		if got, want := report.Digest(r), report.Digest(json.RawMessage(whole)); err != nil || got != want {
			t.Errorf("got %s, want %s (%v)", got, want, err)
		}
	}
}
