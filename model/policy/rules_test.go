package policy_test

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/replay/replay/model/policy"
)

const withRules = `extends: as-recorded
rules:
  - when: labels.project == "billing"
    tier: strong
  - name: helpers
    when: >
      thread != "main"
    model: claude-haiku-4-5
    effort: low
  - {when: "context > params.big && labels.owner != \"o'neil, jr\"", hold: true, compact: true}
params: {big: 150k}
keep_alive: 10m
replace:
  gpt-5.5: gpt-6-sol
tiers.default: {fast: glm-4.6, balanced: glm-4.6, strong: gpt-6-sol}
`

func readText(t *testing.T, text string) policy.Policy {
	t.Helper()
	p, err := policy.Read(strings.NewReader(text), "mine.yaml")
	if err != nil {
		t.Fatal(err)
	}
	return p
}

// firstToHold gives the name of the first rule that holds, or nothing.
func firstToHold(t *testing.T, p *policy.Policy, s policy.Situation) string {
	t.Helper()
	for _, rule := range p.UserRules() {
		holds, err := rule.Holds(&s)
		if err != nil {
			t.Fatal(err)
		}
		if holds {
			return rule.Name
		}
	}
	return ""
}

func TestRulesAndLeversSurviveSaving(t *testing.T) {
	p := readText(t, withRules)
	var saved strings.Builder
	if err := policy.WriteYAML(&saved, p.Settings()); err != nil {
		t.Fatal(err)
	}
	// A frozen plan restores a policy key by key, in the order of the alphabet.
	restored, keys := builtinGate(t, "v1.1"), policy.Map(p.Settings())
	for _, key := range slices.Sorted(maps.Keys(keys)) {
		if err := restored.Set(key, keys[key]); err != nil {
			t.Fatal(err)
		}
	}
	for _, again := range []policy.Policy{p, readText(t, saved.String()), restored} {
		if !slices.Equal(again.Settings(), p.Settings()) || again.Levers.Replace["gpt-5.5"] != "gpt-6-sol" || !again.RoutingOff {
			t.Errorf("got %v from\n%s", again.Settings(), &saved)
		}
		for want, s := range map[string]policy.Situation{
			"rule-1":  {Labels: map[string]string{"project": "billing"}},
			"helpers": {Thread: "scout"},
			"rule-3":  {Thread: "main", Context: 150_001},
			"":        {Thread: "main", Context: 150_001, Labels: map[string]string{"owner": "o'neil, jr"}},
		} {
			if got := firstToHold(t, &again, s); got != want {
				t.Errorf("rule %q holds, want %q", got, want)
			}
		}
	}
}

func TestSettingACopyLeavesTheOriginal(t *testing.T) {
	p := readText(t, withRules)
	before, changed := p.Settings(), p
	for key, value := range map[string]string{"params.big": "10", "replace.gpt-5.5": "off", "tiers.default.fast": "gpt-6-luna", "keep_alive": "0"} {
		if err := changed.Set(key, value); err != nil {
			t.Fatal(err)
		}
	}
	small := policy.Situation{Thread: "main", Context: 11}
	if !slices.Equal(p.Settings(), before) || firstToHold(t, &p, small) != "" || firstToHold(t, &changed, small) != "rule-3" {
		t.Errorf("the original is now %v", p.Settings())
	}
	want := map[string]string{"params.big": "10", "replace.gpt-5.5": "off", "tiers.default.fast": "gpt-6-luna", "keep_alive": "off"}
	if got := policy.Map(policy.Changes(before, changed.Settings())); !maps.Equal(got, want) || !maps.Equal(changed.Changed(), want) {
		t.Errorf("the changes are %v and %v, want %v", got, changed.Changed(), want)
	}
}

func TestALadderFallsBackToTheDefaultOne(t *testing.T) {
	p := readText(t, withRules+"tiers.zai.fast: glm-4.5-air\n")
	for provider, want := range map[string]policy.Tiers{
		"zai":    {"glm-4.5-air", "glm-4.6", "gpt-6-sol", "gpt-6-sol"},
		"google": {"glm-4.6", "glm-4.6", "gpt-6-sol", "gpt-6-sol"},
		"openai": {"gpt-6-luna", "gpt-6.1-terra", "gpt-6.1-sol", "gpt-6-astra"},
	} {
		if got, has := p.Tiers(provider); !has || got != want {
			t.Errorf("%s has %v, want %v", provider, got, want)
		}
	}
	if _, has := new(builtinGate(t, "v1.1")).Tiers("google"); has {
		t.Error("v1.1 has a ladder for Google")
	}
}

// nested wraps a text in a format, so many times over.
func nested(times int, text, format string) string {
	for range times {
		text = fmt.Sprintf(format, text)
	}
	return text
}

func TestARangeHoldsEveryNumberBetweenItsEnds(t *testing.T) {
	situation := &policy.Situation{Turn: 3, Idle: 300.25, Spent: 0.5, SignalConfidence: 0.62}
	for when, want := range map[string]bool{
		"idle in 300..3600": true, "idle in 0..300": false, "idle not in 300..3600": false,
		"turn in 1..3": true, "turn in 3..5": true, "turn in 4..9999999999": false, "turn in 2.5..3.5": true,
		"spent in 0.25..0.5": true, "idle in params.big..params.big*100": true,
		"signal.confidence in 0.6..0.7": true, "0.3 < signal.confidence < 0.6": false,
	} {
		p := readText(t, "extends: v1.1\nparams.big: 5\nrules: [{hold: true, when: '"+when+"'}]")
		if holds, err := p.UserRules()[0].Holds(situation); holds != want || err != nil {
			t.Errorf("%s: got %v and %v, want %v", when, holds, err, want)
		}
	}
}

func TestAMistakeInARuleIsRefusedWithItsLine(t *testing.T) {
	const head = "extends: v1.1\nparams: {big: 5}\nrules:\n  - tier: fast\n"
	for text, want := range map[string]string{
		"    when: contxt > 5":                                          `mine.yaml:5: rule-1: unknown name "contxt"; did you mean "context"?`,
		"    when: context > params.bgi":                                `mine.yaml:5: rule-1: unknown parameter "bgi"; valid: big`,
		"    when: signal.teir == 'fast'":                               `did you mean "tier"?`,
		"    when: signal.tier == 'fsat'":                               `unknown signal.tier "fsat"`,
		"    when: weekday in ['Saturday']":                             `did you mean "saturday"?`,
		"    when: tier > 'fast'":                                       "by the alphabet",
		"    when: context":                                             "expected bool",
		"    when: context > 'big'":                                     "mismatched types int and string",
		"    when: context >":                                           `mine.yaml:5: rule-1: "context >"`,
		"    when: now().Hour() > 5":                                    `unknown function "now"`,
		"    when: len($env) > 0":                                       `unknown name "$env"`,
		"    when: all(1..9999, # > 0)":                                 "mine.yaml:5",
		"    when: len(1..999999) > 0":                                  `a range can only follow "in"`,
		"    when: model in 1..3":                                       "mismatched types string and int",
		"    when: let model = 'a'; true":                               "cannot declare names",
		"    when: model matches thread":                                "needs text in quotes",
		"    when: model matches '('":                                   "is not a pattern",
		"    when: model matches 'a{999}b{999}c{999}'":                  "more than 2000 steps",
		"    when: " + nested(60, "turn > 0", "(%s?:false)"):            "mine.yaml:5: rule-1: the condition has more than 2000 parts",
		"    when: " + nested(60, "turn", "int(0 < %s < 2)") + " > 0":   "more than 2000 parts",
		"    when: " + nested(60, "turn", "(%s in 1..2 ?1:0)") + " > 0": "more than 2000 parts",
		"    when: !(turn > 1)":                                         "mine.yaml:5",
		"    wen: turn > 1":                                             `mine.yaml:5: unknown key of a rule "wen"; did you mean "when"?`,
		"    name: a":                                                   "mine.yaml:4: a has no condition",
		"    when: true\n    hold: true":                                "mine.yaml:4: rule-1 names its model in more than one way",
		"    when: true\n  - when: turn > 1":                            "mine.yaml:6: rule-2 decides nothing",
		"    when: true\n  - {name: rule-1, when: true, hold: true}":    "mine.yaml:6: two rules are named rule-1",
	} {
		if _, err := policy.Read(strings.NewReader(head+text), "mine.yaml"); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %s", text, err, want)
		}
	}
}

func TestAValueThatCannotWorkIsRefused(t *testing.T) {
	for change, want := range map[[2]string]string{
		{"params.bigg", "5"}:            `did you mean "params.big"?`,
		{"params.big", "huge"}:          "mismatched types",
		{"keep_alive", "25h"}:           "limit of 24h",
		{"service_tier", "fastest"}:     "valid: standard, flex, batch",
		{"lifetime.anthropic", "1h"}:    "recorded, short, long",
		{"tiers.google.cheap", "a"}:     `unknown policy key "tiers.google.cheap"`,
		{"rules", "thread == \"main\""}: "not a list of rules",
	} {
		p := readText(t, withRules)
		before := p.Settings()
		if err := p.Set(change[0], change[1]); err == nil || !strings.Contains(err.Error(), want) || !slices.Equal(p.Settings(), before) {
			t.Errorf("%v: got %v, want %s", change, err, want)
		}
	}
}

func FuzzCondition(f *testing.F) {
	for _, seed := range []string{`context > params.big`, `signal.tier in ["fast"] or hour % turn == 1`, `labels["a b"] matches "^x"`} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, when string) {
		p := readText(t, "extends: v1.1\nparams.big: 5")
		if p.Set("rules", "[{hold: true, when: '"+when+"'}]") != nil || len(p.UserRules()) == 0 {
			return
		}
		if holds, err := p.UserRules()[0].Holds(new(policy.Situation)); holds && err != nil {
			t.Errorf("%q holds, and fails with %v", when, err)
		}
	})
}
