package report_test

import (
	"bytes"
	"encoding/json"
	"fmt"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/shopspring/decimal"

	"github.com/replay/replay/model"
	"github.com/replay/replay/model/report"
)

func dollars(n int64) model.USD { return model.USDOf(decimal.NewFromInt(n)) }

func armCost(name string, n int64) report.ArmCost {
	return report.ArmCost{Name: name, USD: new(dollars(n)), KnownUSD: dollars(n)}
}

func provenance() report.Provenance {
	p := report.Provenance{
		Policies:    []report.Policy{{Name: "v1.1", Keys: map[string]string{"effort": "turn"}}},
		Assumptions: map[string]string{"jev_tokens": "1000"},
		Prices:      []*model.Spec{{Name: "acme", Tokenizer: decimal.New(12, -1), Prices: []model.Price{{Source: "built-in"}}}},
	}
	p.PoliciesSHA256, p.AssumptionsSHA256, p.PricesSHA256 = report.Digest(p.Policies), report.Digest(p.Assumptions), report.Digest(p.Prices)
	return p
}

// In the records below the policy costs $6 and its baseline $8, over 12 sessions.
func saving() report.Saving { return report.NewSaving(12, dollars(6), dollars(8)) }

func soundRun() *report.Run {
	return &report.Run{
		Traces: report.Traces{Sessions: 12},
		Arms: []report.Arm{
			{Totals: report.Totals{ArmCost: armCost("v1.1", 6)}, Parts: report.Parts{CacheRead: dollars(4), Output: dollars(2)}},
			{Totals: report.Totals{ArmCost: armCost(report.FixedStrong, 8)}, Parts: report.Parts{Output: dollars(8)}},
		},
		Comparisons: []report.Comparison{{
			Arm: "v1.1", Baseline: report.FixedStrong, Result: report.Cheaper,
			Estimate: report.Estimate{Saving: saving(), CIPct: &[2]float64{10, 40}},
			Coverage: report.Coverage{Complete: 12},
			Causes:   report.Causes{Rates: dollars(5), Rebuilds: dollars(-3)},
			Range:    []report.Extreme{{Name: "returns-cold", Saving: report.NewSaving(12, dollars(7), dollars(8))}},
			Strata:   []report.Stratum{{By: "provider", Value: "openai", Saving: saving()}},
		}},
		By:         &report.Breakdown{Groups: []report.Group{{Arms: []report.ArmCost{armCost("v1.1", 6), armCost(report.FixedStrong, 8)}}}},
		Provenance: provenance(),
	}
}

func soundSweep() *report.Sweep {
	return &report.Sweep{
		Axes: []report.Axis{{Key: "effort", Values: []string{"off"}}},
		Points: []report.Point{{
			Totals:  report.Totals{ArmCost: armCost("v1.1", 6)},
			Savings: map[string]report.Saving{report.FixedStrong: saving(), report.FixedBalanced: report.NewSaving(12, dollars(6), dollars(3))},
			Train:   report.Split{Saving: report.NewSaving(8, dollars(4), dollars(7))},
			Test:    report.Split{Saving: report.NewSaving(4, dollars(2), dollars(1))},
		}},
		Recommended: &report.Recommendation{}, Provenance: provenance(),
	}
}

func soundBacktest() *report.Backtest {
	return &report.Backtest{
		Events:      []report.Accuracy{{Event: "expiry", ActualUSD: dollars(8), PredictedUSD: dollars(6), ErrorUSD: dollars(4), BiasPct: new(-25.0), ErrorPct: new(50.0)}},
		Conformance: &report.Conformance{Turns: 3, Agreed: 2, Differences: []report.Difference{{Line: 7}}},
		Provenance:  provenance(),
	}
}

func soundPayback() *report.Payback {
	return &report.Payback{RepaidOnCall: new(int64(2)), Rows: []report.PaybackRow{
		{Calls: 1, Stay: dollars(4), Switch: dollars(5)}, {Calls: 2, Stay: dollars(8), Switch: dollars(6)},
	}}
}

func soundSavings() *report.Savings {
	return &report.Savings{
		SavedUSD: new(dollars(2)), BaselineUSD: new(dollars(8)), ServedUSD: new(dollars(6)), SavedPct: new(25.0),
		Routes:     []report.Route{{BaselineUSD: dollars(8), ServedUSD: dollars(6)}},
		CacheAware: &report.CacheAware{ReplaySavedUSD: new(dollars(-1)), Gap: &report.Gap{Cache: dollars(-3)}},
	}
}

func soundRecords() []report.Record {
	return []report.Record{soundRun(), soundSweep(), soundBacktest(), soundPayback(), soundSavings(), &report.Explanation{Provenance: provenance()}}
}

func sealedJSON(t testing.TB, r report.Record) []byte {
	t.Helper()
	report.Seal(r, "1.0.0")
	data, err := json.Marshal(r)
	if err != nil {
		t.Fatal(err)
	}
	return data
}

func TestASoundRecordReadsBackAndVerifies(t *testing.T) {
	for _, r := range soundRecords() {
		data := sealedJSON(t, r)
		var reformatted bytes.Buffer
		reformatted.WriteString("\ufeff")
		if err := json.Indent(&reformatted, data, "\r", "\t"); err != nil {
			t.Fatal(err)
		}
		again, err := report.Read(&reformatted, "r.json")
		if err != nil {
			t.Fatal(err)
		}
		if faults := report.Verify(again); faults != nil || reflect.TypeOf(again) != reflect.TypeOf(r) || !bytes.Equal(sealedJSON(t, again), data) {
			t.Errorf("%T came back as %+v, with faults %q", r, again, faults)
		}
	}
}

// caught damages a record before it is sealed, so that only its arithmetic can give it away.
func caught[R report.Record](t *testing.T, sound func() R, damages map[string]func(R)) {
	t.Helper()
	for want, damage := range damages {
		r := sound()
		damage(r)
		report.Seal(r, "1.0.0")
		if faults := report.Verify(r); !slices.ContainsFunc(faults, func(f string) bool { return strings.Contains(f, want) }) {
			t.Errorf("%T: got %q, want %q", r, faults, want)
		}
	}
}

func TestVerifyNamesEachFigureThatDoesNotFollow(t *testing.T) {
	one := dollars(1)
	caught(t, soundRun, map[string]func(*report.Run){
		"arm v1.1: usd is 1, but should be 6":         func(r *report.Run) { r.Arms[0].USD = &one },
		"whether usd is null":                         func(r *report.Run) { r.Arms[0].UnknownCalls = 1 },
		"the sum of its parts, is 6, but should be 7": func(r *report.Run) { r.Arms[0].Parts.Jev = one },
		"the sum of its groups":                       func(r *report.Run) { r.By.Groups[0].Arms[1].KnownUSD = one },
		"saving_usd is 1, but should be 2":            func(r *report.Run) { r.Comparisons[0].SavingUSD = one },
		"saving_pct is null, but should be 25":        func(r *report.Run) { r.Comparisons[0].SavingPct = nil },
		"the sum of its causes":                       func(r *report.Run) { r.Comparisons[0].Causes.Effort = one },
		"the sum of its strata by provider":           func(r *report.Run) { r.Comparisons[0].Strata[0].SavingUSD = one },
		"returns-cold: saving_usd":                    func(r *report.Run) { r.Comparisons[0].Range[0].ArmUSD = one },
		"sessions is 12, but should be 13":            func(r *report.Run) { r.Comparisons[0].Coverage.Incomplete = 1 },
		"the traces' sessions":                        func(r *report.Run) { r.Traces.Sessions = 13 },
		"is cheaper, but should be inconclusive":      func(r *report.Run) { r.Comparisons[0].CIPct[0] = -1 },
		"no such arm":                                 func(r *report.Run) { r.Comparisons[0].Baseline = "other" },
		"baseline_known_usd":                          func(r *report.Run) { r.Arms[1].KnownUSD = one },
		"policies_sha256":                             func(r *report.Run) { r.Provenance.Policies[0].Keys["effort"] = "off" },
		"assumptions_sha256":                          func(r *report.Run) { r.Provenance.Assumptions["jev_tokens"] = "1" },
		"prices_sha256":                               func(r *report.Run) { r.Provenance.Prices[0].Window = 1 },
	})
	caught(t, soundSweep, map[string]func(*report.Sweep){
		"the number of points":      func(s *report.Sweep) { s.Axes[0].Values = []string{"off", "turn"} },
		"the sum of train and test": func(s *report.Sweep) { s.Points[0].Test.SavingUSD = one },
		"there is no point 1":       func(s *report.Sweep) { s.Recommended.Point = 1 },
	})
	caught(t, soundBacktest, map[string]func(*report.Backtest){
		"bias_pct":           func(b *report.Backtest) { b.Events[0].PredictedUSD = one },
		"absolute_error_pct": func(b *report.Backtest) { b.Events[0].ErrorUSD = one },
		"conformance":        func(b *report.Backtest) { b.Conformance.Agreed = 3 },
	})
	caught(t, soundPayback, map[string]func(*report.Payback){
		"whether call 1 repays": func(p *report.Payback) { p.Rows[0].Switch = one },
		"whether call 2 repays": func(p *report.Payback) { p.RepaidOnCall = nil },
	})
	caught(t, soundSavings, map[string]func(*report.Savings){
		"served_usd":            func(s *report.Savings) { s.Routes[0].ServedUSD = one },
		"saved_usd is 1":        func(s *report.Savings) { s.SavedUSD = &one },
		"cache_aware_saved_usd": func(s *report.Savings) { s.Gap.Jev = one },
	})
}

func TestTheSealCoversWhatNoSumDoes(t *testing.T) {
	r := soundRun()
	report.Seal(r, "1.0.0")
	r.Arms[0].Switches++
	if faults := report.Verify(r); len(faults) != 1 || !strings.Contains(faults[0], "changed after it was written") {
		t.Errorf("got %q", faults)
	}
}

func TestADigestIgnoresKeyOrderAndEmptyKeys(t *testing.T) {
	// The SHA-256 of {"a":1,"b":[0,"x"]}.
	const want = "486da593b26b15fb8eeb4ca34626509db241ad7b21b26d96c617b70e8e59ef5d"
	for _, text := range []string{`{"a":1,"b":[0,"x"]}`, `{"b":[0,"x"],"usd":"0","new":{"n":0,"on":false,"list":[],"why":null},"a":1}`} {
		if got := report.Digest(json.RawMessage(text)); got != want {
			t.Errorf("%s: got %s", text, got)
		}
	}
}

func TestReadRefuses(t *testing.T) {
	for text, want := range map[string]string{
		``:                                    "line 1: not valid JSON",
		`{"kind":"run",]`:                     "line 1, kind: not valid JSON",
		`<html>`:                              `as "-o report.json" writes it`,
		`{"format":2,"kind":"run"}`:           "upgrade replay",
		`{"kind":"swep"}`:                     `did you mean "sweep"?`,
		`{"kind":"run","arms":[{"usd":"x"}]}`: `"x" is not a number`,
		`{"kind":"run","provenance":{"prices":[{"tokenizer":"1e999999999"}]}}`:               "exponent",
		`{"kind":"sweep","provenance":{"prices":[{"prices":[{"rates":["1e-999999999"]}]}]}}`: "exponent",
		`{"notes": ` + strings.Repeat("[", 100_000):                                          "depth",
	} {
		if _, err := report.Read(strings.NewReader(text), "r.json"); err == nil || !strings.HasPrefix(err.Error(), "r.json: ") || !strings.Contains(err.Error(), want) {
			t.Errorf("%.80s: got %v, want %s", text, err, want)
		}
	}
}

func FuzzRead(f *testing.F) {
	for _, r := range soundRecords() {
		f.Add(sealedJSON(f, r))
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		r, err := report.Read(bytes.NewReader(data), "r.json")
		if err != nil {
			return
		}
		if first, second := report.Verify(r), report.Verify(r); len(first) != len(second) {
			t.Errorf("verifying changed the record: %q, then %q", first, second)
		}
	})
}

func ExampleVerify() {
	r := &report.Payback{From: "claude-opus-4-6", To: "claude-sonnet-4-6", Context: 100_000}
	report.Seal(r, "1.0.0")
	fmt.Println(report.Verify(r))
	r.Context = 10_000
	fmt.Println(report.Verify(r))
	// Output:
	// []
	// [sha256: the report was changed after it was written]
}
