package decision_test

import (
	"encoding/json"
	"fmt"
	"reflect"
	"strings"
	"testing"

	"github.com/replay/replay/model"
	"github.com/replay/replay/model/decision"
	"github.com/replay/replay/model/policy"
)

func skillRecording(cases ...decision.Case) *decision.Recording {
	for i := range cases {
		cases[i].ID, cases[i].Split = fmt.Sprint("c", i+1), decision.Test
	}
	return &decision.Recording{Cases: cases, Setup: decision.Setup{
		Router: decision.Skills, Catalogue: []decision.Skill{{Name: "git"}, {Name: "sql"}},
		Config: decision.Config{Model: "jev-1.13.0", QuestionSet: "1.0", BatchSize: 8, Survivors: 2},
	}}
}

// routed gives a case that the default policy sends to a route.
func routed(label, route string) decision.Case {
	f := sure
	if f.winner = route; route == decision.NoSkill {
		f.need = 0
	}
	return decision.Case{Item: decision.Item{Labels: []string{label}}, Calls: []decision.Call{f.call()}}
}

func replay(t testing.TB, rec *decision.Recording, p policy.Decision, tariff decision.Tariff) []decision.Outcome {
	t.Helper()
	gate, err := p.Gate(rec)
	if faults := rec.Faults(); err != nil || len(faults) > 0 {
		t.Fatal(err, faults)
	}
	outcomes, err := rec.Replay(gate, tariff)
	if err != nil {
		t.Fatal(err)
	}
	return outcomes
}

func measure(t testing.TB, rec *decision.Recording, p policy.Decision, tariff decision.Tariff) decision.Metrics {
	t.Helper()
	return decision.Measure(replay(t, rec, p, tariff))
}

// holds checks some keys of a value's JSON.
func holds(t *testing.T, v any, want string) {
	t.Helper()
	var got, wanted map[string]any
	data, err := json.Marshal(v)
	if err != nil || json.Unmarshal(data, &got) != nil || json.Unmarshal([]byte(want), &wanted) != nil {
		t.Fatalf("cannot compare %s (%v) with %s", data, err, want)
	}
	for key, value := range wanted {
		if stated, ok := got[key]; !ok || !reflect.DeepEqual(stated, value) {
			t.Errorf("%s is %v, want %v", key, stated, value)
		}
	}
}

func usd(t testing.TB, text string) model.USD {
	t.Helper()
	amount, err := model.ParseUSD(text)
	if err != nil {
		t.Fatal(err)
	}
	return amount
}

func TestMetricsKeepSortsOfErrorApart(t *testing.T) {
	failure := routed("review", "review")
	failure.Calls[0].Error = "timeout"
	rec := skillRecording(
		routed("git", "git"), routed("sql", "sql"), routed("git", "sql"), routed("git", "no-skill"), routed("git", "review"),
		routed("no-skill", "no-skill"), routed("no-skill", "git"),
		routed("review", "review"), routed("review", "git"), failure,
	)
	holds(t, measure(t, rec, builtin(t, "skills-1.0"), nil), `{"cases": 10, "correct": 4, "accuracy": 0.4,
		"wrong_routes": 3, "wrong_route_rate": 0.3, "skill_labels": 5, "wrong_specialist": 1, "missed_specialist": 1,
		"no_skill_labels": 2, "needless_loads": 1, "needless_load_rate": 0.5, "abstentions": 3, "abstention_rate": 0.3, "api_errors": 1,
		"automatic": 7, "automatic_correct": 3, "automatic_accuracy": 0.42857142857142855,
		"reasons": {"accepted": 7, "model-review": 2, "api-error": 1}}`)
}

func TestAZeroDenominatorGivesNull(t *testing.T) {
	holds(t, measure(t, skillRecording(routed("git", "review")), builtin(t, "skills-1.0"), nil),
		`{"accuracy": 0, "needless_load_rate": null, "automatic_accuracy": null, "latency_ms": null}`)
	holds(t, decision.Measure(nil), `{"accuracy": null, "wrong_route_rate": null, "abstention_rate": null}`)
}

func TestLatencyIsPerCase(t *testing.T) {
	var cases []decision.Case
	for i := range 21 {
		c := routed("git", "git")
		c.LatencyMS, c.Calls[0].LatencyMS = new(float64(21-i)), new(1000.0)
		cases = append(cases, c)
	}
	p := builtin(t, "skills-1.0")
	// The nearest rank of 95% of 21 is the 20th.
	holds(t, measure(t, skillRecording(cases...), p, nil).LatencyMS, `{"cases": 21, "median": 11, "p95": 20, "max": 21, "sum": 231}`)

	cases[0].LatencyMS, cases[0].Calls = nil, append(cases[0].Calls, cases[0].Calls...)
	holds(t, measure(t, skillRecording(cases...), p, nil).LatencyMS, `{"cases": 20, "median": 10.5, "p95": 19, "max": 20, "sum": null, "known_sum": 210}`)
}

func TestATotalIsNullBesideItsKnownSubtotal(t *testing.T) {
	tariff := decision.Tariff{"jev-1.13.0": {Input: usd(t, "0.000000042")}}
	rec, p := skillRecording(routed("git", "git"), routed("git", "git")), builtin(t, "skills-1.0")
	first, second := &rec.Cases[0].Calls[0].Usage, &rec.Cases[1].Calls[0].Usage
	*first, *second = decision.Usage{Input: new(int64(252_000)), Output: new(int64(7))}, decision.Usage{Input: new(int64(752)), Output: new(int64(0))}
	holds(t, measure(t, rec, p, tariff), `{"input_tokens": 252752, "output_tokens": 7, "usd": "0.010615584"}`)
	holds(t, measure(t, rec, p, nil), `{"input_tokens": 252752, "usd": null, "known_usd": "0"}`)

	long := decision.Tariff{"jev-1.13.0": {Input: usd(t, "1"), LongAbove: 752, Long: &decision.Rate{Input: usd(t, "2")}}}
	holds(t, measure(t, rec, p, long), `{"usd": "504752"}`)

	second.Input = nil
	holds(t, measure(t, rec, p, tariff), `{"input_tokens": null, "known_input_tokens": 252000, "output_tokens": 7, "usd": null, "known_usd": "0.010584"}`)
}

func TestCalibration(t *testing.T) {
	var cases []decision.Case
	for i, confidence := range []float64{0.3, 0.39, 0.9, 1} {
		f := sure
		f.confidence = confidence
		cases = append(cases, decision.Case{Item: decision.Item{Labels: []string{[]string{"sql", "git"}[min(i, 1)]}}, Calls: []decision.Call{f.call()}})
	}
	// The gaps are 0.155 and 0.05, each on half of the answers.
	holds(t, skillRecording(cases...).Calibrate()[0], `{"answers": 4, "expected_error": 0.1025, "bins": [
		{"from": 0.3, "to": 0.4, "answers": 2, "correct": 1, "mean_confidence": 0.345, "accuracy": 0.5},
		{"from": 0.9, "to": 1, "answers": 2, "correct": 2, "mean_confidence": 0.95, "accuracy": 1}]}`)
}

func TestCompareAndSpread(t *testing.T) {
	run := func(routes string) []decision.Outcome {
		var cases []decision.Case
		for route := range strings.FieldsSeq(routes) {
			cases = append(cases, routed("git", route))
		}
		return replay(t, skillRecording(cases...), builtin(t, "skills-1.0"), nil)
	}
	before, after := run("git git sql sql sql sql sql sql"), run("git sql git git git git git sql")
	// Of 64 equally likely splits of six changes, 14 are as uneven as one to five.
	holds(t, decision.Compare(before, after), `{"fixed": ["c3", "c4", "c5", "c6", "c7"], "broken": ["c2"], "same": 2, "p_value": 0.2188}`)
	holds(t, decision.Compare(before, before), `{"fixed": [], "broken": [], "same": 8, "p_value": 1}`)

	after[7].Confidence = new(0.7)
	holds(t, decision.SpreadOf([][]decision.Outcome{before, after}), `{"min_accuracy": 0.25, "mean_accuracy": 0.5, "max_accuracy": 0.75,
		"unstable": ["c2", "c3", "c4", "c5", "c6", "c7"], "mean_drift": 0.025, "drifts": [{"id": "c8", "min": 0.7, "max": 0.9, "drift": 0.2}]}`)
}

func TestADistributionMayMissOneByHalfAHundredthAnOption(t *testing.T) {
	for winner, sound := range map[float64]bool{0.67: false, 0.68: true, 0.7: true, 0.72: true, 0.73: false} {
		rec := skillRecording(routed("git", "git"))
		route := rec.Cases[0].Calls[0].Answers["route"]
		route.Probabilities = map[string]float64{"git": winner, "sql": 0.1, "no-skill": 0.1, "review": 0.1}
		rec.Cases[0].Calls[0].Answers["route"] = route
		if faults := rec.Faults(); (len(faults) == 0) != sound {
			t.Errorf("with a winner of %v: got %v", winner, faults)
		}
	}
}
