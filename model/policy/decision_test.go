package policy_test

import (
	"bytes"
	"maps"
	"strings"
	"testing"

	"github.com/replay/replay/model/decision"
	"github.com/replay/replay/model/policy"
)

func TestDecisionPoliciesReadBackAsPrinted(t *testing.T) {
	for _, name := range policy.DecisionNames() {
		p, err := policy.BuiltinDecision(name)
		var file bytes.Buffer
		if err != nil || policy.WriteYAML(&file, p.Settings()) != nil {
			t.Fatal(name, err)
		}
		if again, err := policy.ReadDecision(&file, "mine.yaml"); err != nil || again.Rules != p.Rules || again.TestSetReused != (name == "skills-1.1") {
			t.Errorf("%s: got %+v (%v), want %+v", name, again, err, p)
		}
	}
}

func TestReadDecision(t *testing.T) {
	p, err := policy.ReadDecision(strings.NewReader("fit: 0.5\nextends: v1.1\n"), "loose.yaml")
	if err != nil || p.Name != "loose" || p.Skills.Fit != 0.5 || p.Skills.QuestionSet != "1.1" || !p.TestSetReused {
		t.Errorf("got %+v (%v)", p, err)
	}
	for text, want := range map[string]string{
		"fit: 0.5":        "does not say which router",
		"extends: cascad": `p.yaml:1: extends: unknown decision policy "cascad"; did you mean "cascade"?`,
		"router: tiers":   `p.yaml:1: there is no router "tiers"`,
		"router: cascade\ntest_set: fresh\nfirst: a": `key "second" is not set`,
		"extends: cascade\nfit: 0.5":                 `p.yaml:2: unknown policy key "fit"`,
		"extends: cascade\nrouter: questions":        `p.yaml:2: router: unknown value "questions"`,
	} {
		if _, err := policy.ReadDecision(strings.NewReader(text), "p.yaml"); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %v, want %s", text, err, want)
		}
	}
}

func TestDecisionForMakesTheRecordedCalls(t *testing.T) {
	p, err := policy.DecisionFor(&decision.Setup{Router: decision.Skills, Config: decision.Config{Model: "jev-1.13.0", QuestionSet: "ours", BatchSize: 6, Survivors: 2}})
	if want := map[string]string{"question_set": "ours", "batch_size": "6"}; err != nil || p.Name != "skills-1.0" || !maps.Equal(p.Changed(), want) {
		t.Errorf("got %s with %v (%v)", p.Name, p.Changed(), err)
	}
}
