package policy_test

import (
	"strings"
	"testing"

	"github.com/replay/replay/model/policy"
)

func TestASlipInARuleIsNamed(t *testing.T) {
	for condition, want := range map[string]string{
		`!(turn > 3)`:             "put all of it in single quotes",
		`"main" != thread`:        "put all of it in single quotes",
		`turn > 3 ? true : false`: "put all of it in single quotes",
		`labels.Project == "x"`:   "write labels.project",
		"true\n\ttier: fast":      "a tab",
	} {
		text := "extends: as-recorded\nrules:\n  - hold: true\n    when: " + condition + "\n"
		_, err := policy.Read(strings.NewReader(text), "p.yaml")
		wantRefusal(t, text, err, want)
	}
}

func TestNoBreakSpacesAreSpaces(t *testing.T) {
	text := strings.ReplaceAll("extends: as-recorded\nrules:\n  - when: turn > 3\n    hold: true\n", " ", "\u00a0")
	p, err := policy.Read(strings.NewReader(text), "p.yaml")
	if rules := p.UserRules(); err != nil || len(rules) != 1 || rules[0].When != "turn > 3" || !rules[0].Hold {
		t.Errorf("got %+v and %v", rules, err)
	}
}
