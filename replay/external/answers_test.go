package external

import (
	"testing"

	"github.com/replay/replay/model"
)

func FuzzAnswer(f *testing.F) {
	f.Add([]byte(`{"id": 1, "tier": "fast", "effort": "low", "reason": "jev", "asked_jev": true}`))
	f.Add([]byte(`{"protocol": 1, "name": "mine"}`))
	f.Fuzz(func(t *testing.T, line []byte) {
		a, err := parseAnswer(line, 1, true)
		if err == nil && (a.Tier < model.Fast || a.Tier > model.Long || a.Effort > model.Max || a.Reason == "") {
			t.Errorf("took %+v", a)
		}
		if name, err := parseGreeting(line); err == nil && (name == "" || len(name) > maxLabel) {
			t.Errorf("took the name %q", name)
		}
	})
}
