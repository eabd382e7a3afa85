package diagnose_test

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/replay/replay/model"
	"github.com/replay/replay/model/gate"
	"github.com/replay/replay/model/policy"
	"github.com/replay/replay/replay"
	"github.com/replay/replay/traces"
)

// A liveRouter runs a gate inside a replay, and keeps the log that the real router keeps.
// Like that one it serves only Codex, whose caches have the short lifetime.
type liveRouter struct {
	rules  gate.Rules
	gate   *gate.Gate
	ladder [model.Long]*model.Spec
	state  gate.State
	thread int
	rows   []map[string]any
}

func (l *liveRouter) Begin(_, _ string, ladder [model.Long]*model.Spec, day model.Date) error {
	l.gate, l.ladder = gate.New(l.rules, gate.NewLadder(day, ladder[0], ladder[1], ladder[2], ladder[3])), ladder
	l.state, l.thread = gate.State{}, l.thread+1
	return nil
}

func (l *liveRouter) Observe(r *gate.Response) error {
	l.gate.Observe(&l.state, r)
	return nil
}

func (l *liveRouter) Route(r *gate.Request) (replay.Answer, error) {
	before := l.gate.Explain(l.state, r)
	d := l.gate.Route(&l.state, r)
	if r.NewTurn && l.ladder[0].Provider.Name == "openai" {
		l.rows = append(l.rows, l.row(r, before, d))
	}
	return replay.Answer{Tier: d.Tier, Effort: d.Effort, Reason: d.Reason.String(), AskedJev: d.AskedJev}, nil
}

func (l *liveRouter) row(r *gate.Request, before gate.Working, d gate.Decision) map[string]any {
	s, reason := &l.state, d.Reason.String()
	row := map[string]any{
		"at": r.Time, "session": fmt.Sprintf("%012x", l.thread), "prompt_hash": fmt.Sprintf("%012x", len(l.rows)),
		"context_tokens": r.Prompt[before.From], "cache_warm": !before.Cold, "current_tier": before.From,
		"chosen_tier": d.Tier, "chosen_model": l.ladder[d.Tier-model.Fast].Name, "effort": d.Effort, "changed": d.Tier != before.From,
		"session_turns": s.Turns, "session_switches": s.Switches, "turns_since_switch": s.SinceSwitch, "jev_model": "NONE",
	}
	switch jev := r.Signal; {
	case !d.AskedJev:
	case jev == nil || jev.Failed:
		row["jev_model"] = "UNKNOWN"
	default:
		failed := s.FailedAt != 0 && r.Time.Sub(s.FailedAt) <= 10*time.Minute
		row["upgrade_allowed"] = failed || max(jev.Complexity.Or(0), jev.Reasoning.Or(0)) >= l.rules.UpgradeThreshold
		row["jev_model"], row["confidence"] = model.JevModel, jev.Confidence
		row["scores"] = map[string]any{"taskComplexity": jev.Complexity, "reasoningRequired": jev.Reasoning}
		if d.Reason == gate.CacheCold || d.Reason == gate.CacheBreakEven {
			row["downgrade_allowed"], row["downgrade_reason"], reason = true, reason, "jev"
		}
		if reason == "jev" && d.Tier != jev.Tier {
			reason += "+unavailable"
		}
	}
	if d.AskedJev && d.Tier == before.From {
		reason += "/no-change"
	}
	row["reason"] = reason
	return row
}

// liveLog replays traces under a policy, writes the decision log, and reads it back.
func liveLog(t *testing.T, path string, p policy.Policy) []model.LoggedDecision {
	t.Helper()
	router, arm := &liveRouter{rules: p.Rules}, replay.Custom.Under(p)
	arm.Router = func(int) (replay.Router, error) { return router, nil }
	if _, err := replay.Run(t.Context(), open(t, path), replay.Options{Workers: 1}, []replay.Arm{arm}, nil); err != nil {
		t.Fatal(err)
	}
	var log []byte
	for _, row := range router.rows {
		line, err := json.Marshal(row)
		if err != nil {
			t.Fatal(err)
		}
		log = append(append(log, line...), '\n')
	}
	file := filepath.Join(t.TempDir(), "decisions.jsonl")
	if err := os.WriteFile(file, log, 0o600); err != nil {
		t.Fatal(err)
	}
	decisions := open(t, file).Decisions()
	if len(decisions) != len(router.rows) || len(decisions) < 50 {
		t.Fatalf("read %d of %d decisions", len(decisions), len(router.rows))
	}
	return decisions
}

func open(t *testing.T, path string) *traces.Set {
	t.Helper()
	set, err := traces.Open(t.Context(), []string{path}, traces.Options{AllowNoCalls: true})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { set.Close() })
	return set
}
