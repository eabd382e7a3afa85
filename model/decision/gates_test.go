package decision_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/replay/replay/model/decision"
)

func choice(option string, confidence float64) decision.Answer {
	return decision.Answer{Type: decision.Choice, Choice: option, Confidence: &confidence}
}

func asked(model string, a decision.Answer) decision.Call {
	return decision.Call{RequestedModel: model, Answers: map[string]decision.Answer{decision.AskRoute: a}}
}

func TestCascade(t *testing.T) {
	small := func(confidence float64) decision.Call { return asked("small", choice("a", confidence)) }
	large, silent := asked("large", choice("b", 0.1)), asked("small", decision.Answer{Type: decision.Choice, Choice: "a"})
	for _, c := range []struct {
		calls []decision.Call
		want  string
	}{
		{[]decision.Call{large, small(0.69)}, "b escalated"},
		{[]decision.Call{large, small(0.7)}, "a accepted"},
		{[]decision.Call{small(0.71)}, "a accepted"},
		{[]decision.Call{small(0.69)}, "large was never asked"},
		{[]decision.Call{large}, "small was never asked"},
		{[]decision.Call{large, silent}, "small gave no confidence"},
		{[]decision.Call{large, {RequestedModel: "small", Error: "500"}}, "review api-error"},
		{[]decision.Call{small(0.1), {RequestedModel: "large", Error: "500"}}, "review api-error"},
		{[]decision.Call{small(0.9), {RequestedModel: "large", Error: "500"}}, "a accepted"},
	} {
		if got := decide(t, decision.CascadeRules{First: "small", Second: "large", MinConfidence: 0.7}, c.calls...); !strings.Contains(got, c.want) {
			t.Errorf("got %q, want %q", got, c.want)
		}
	}
}

func TestAnEscalationPaysAndWaitsForBothModels(t *testing.T) {
	small, large := asked("small", choice("a", 0.5)), asked("large", choice("b", 1))
	small.USD, small.LatencyMS, large.USD, large.LatencyMS = new(usd(t, "0.1")), new(0.1), new(usd(t, "0.2")), new(0.2)
	rec := &decision.Recording{Setup: decision.Setup{Router: decision.Cascade}, Cases: []decision.Case{
		{Item: decision.Item{ID: "c", Labels: []string{"b"}, Split: decision.Test}, Calls: []decision.Call{large, small}},
	}}
	holds(t, replay(t, rec, builtin(t, "cascade", "first", "small", "second", "large"), nil)[0], `{"correct": true, "usd": "0.3", "latency_ms": 0.3, "paid_calls": 2}`)
	holds(t, replay(t, rec, builtin(t, "cascade", "first", "small", "second", "small"), nil)[0], `{"correct": false, "usd": "0.1", "paid_calls": 1}`)
}

func TestQuestionsScoreKindAndRubricApart(t *testing.T) {
	for _, c := range []struct {
		labels, kind, rubric, threshold, want string
	}{
		{"noul", "noul", "", "0", `{"route": "noul", "correct": true, "rubric_correct": null}`},
		{"score choice", "choice", "", "0", `{"correct": true}`},
		{"score/quality score/severity", "score", "severity", "0", `{"route": "score/severity", "correct": true}`},
		{"score/quality", "score", "severity", "0", `{"correct": false, "kind_correct": true, "rubric_correct": false}`},
		{"score/quality", "noul", "quality", "0", `{"correct": false, "kind_correct": false, "rubric_correct": true}`},
		{"score/quality", "noul", "severity", "0", `{"kind_correct": false, "rubric_correct": false}`},
		{"score/quality", "score", "", "0", `{"correct": false, "rubric_correct": false}`},
		{"score/quality choice", "choice", "severity", "0", `{"correct": false, "kind_correct": true}`},
		// The kind has a confidence of 0.8, and the rubric of 0.6.
		{"noul", "noul", "quality", "0.8", `{"correct": true}`},
		{"noul", "noul", "", "0.81", `{"route": "review", "reason": "low-confidence", "correct": false, "kind_correct": true}`},
		{"score/quality", "score", "quality", "0.6", `{"correct": true}`},
		{"score/quality", "score", "quality", "0.61", `{"route": "review", "confidence": 0.6}`},
	} {
		t.Run(fmt.Sprint(c.labels, c.kind, c.rubric, c.threshold), func(t *testing.T) {
			answers := map[string]decision.Answer{decision.AskKind: choice(c.kind, 0.8)}
			if c.rubric != "" {
				answers[decision.AskRubric] = choice(c.rubric, 0.6)
			}
			rec := &decision.Recording{Setup: decision.Setup{Router: decision.Questions}, Cases: []decision.Case{
				{Item: decision.Item{ID: "c", Labels: strings.Fields(c.labels), Split: decision.Test}, Calls: []decision.Call{{Answers: answers}}},
			}}
			holds(t, replay(t, rec, builtin(t, "questions", "min_confidence", c.threshold), nil)[0], c.want)
		})
	}
}

func ExampleCascadeRules_Decide() {
	c := decision.Case{Calls: []decision.Call{asked("small", choice("billing", 0.55)), asked("large", choice("bug", 0.9))}}
	for _, threshold := range []float64{0.55, 0.56} {
		d, err := decision.CascadeRules{First: "small", Second: "large", MinConfidence: threshold}.Decide(&c)
		fmt.Println(d.Route, d.Reason, err)
	}
	// Output:
	// billing accepted <nil>
	// bug escalated <nil>
}
