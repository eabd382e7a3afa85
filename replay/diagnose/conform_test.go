package diagnose_test

import (
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/replay/replay/model"
	"github.com/replay/replay/model/policy"
	"github.com/replay/replay/model/report"
	"github.com/replay/replay/replay"
	"github.com/replay/replay/replay/diagnose"
)

// policyOf reads a built-in policy's name, followed by keys to change.
func policyOf(t *testing.T, text string) policy.Policy {
	t.Helper()
	words := strings.Fields(text)
	p, err := policy.Builtin(words[0])
	for _, pair := range words[1:] {
		key, value, _ := strings.Cut(pair, "=")
		err = errors.Join(err, p.Set(key, value))
	}
	if err != nil {
		t.Fatal(err)
	}
	return p
}

func conformance(t *testing.T, p string, decisions ...model.LoggedDecision) (*report.Conformance, []report.Note) {
	t.Helper()
	b, err := diagnose.Backtest(t.Context(), model.Sessions{}, diagnose.BacktestOptions{Policy: policyOf(t, p), Decisions: decisions})
	if err != nil {
		t.Fatal(err)
	}
	return b.Conformance, b.Notes
}

func onSampleAndRealCalls(t *testing.T, test func(t *testing.T, path string)) {
	t.Run("sample", func(t *testing.T) { test(t, "../../traces/sample") })
	t.Run("real calls", func(t *testing.T) {
		data := os.Getenv("REPLAY_DATA")
		if data == "" {
			t.Skip("REPLAY_DATA is not set")
		}
		test(t, filepath.Join(data, "calls.csv.gz"))
	})
}

func TestALogConformsToThePolicyThatWroteIt(t *testing.T) {
	onSampleAndRealCalls(t, func(t *testing.T, path string) {
		for _, p := range []string{"v1.1", "v1.0", "v1.1 cooldown_turns=3 max_switches=2 task_turn_budget=9 upgrade_threshold=0.6 idle_reset=5m"} {
			log := liveLog(t, path, policyOf(t, p))
			if c, _ := conformance(t, p, log...); c.Turns != int64(len(log)) || c.Agreed != c.Turns || len(c.Differences) > 0 {
				t.Errorf("%s: of %d decisions, got %+v", p, len(log), c)
			}
		}
	})
}

func TestAnotherThresholdDiffersOnTheTurnsBetweenTheTwo(t *testing.T) {
	onSampleAndRealCalls(t, func(t *testing.T, path string) {
		log := liveLog(t, path, policyOf(t, "v1.1"))
		for p, differs := range map[string]func(d *model.LoggedDecision, score float64) bool{
			"v1.1 upgrade_threshold=0.5": func(d *model.LoggedDecision, score float64) bool {
				return d.Reason == "upgrade-not-triggered" && score >= 0.5
			},
			"v1.1 upgrade_threshold=0.95": func(d *model.LoggedDecision, score float64) bool {
				return d.Override == model.NoTier && d.Reason != "upgrade-not-triggered" && (d.Tier > d.CurrentTier || d.Unavailable) && score >= 0.8 && score < 0.95
			},
		} {
			var want, got []int
			for i := range log {
				if d := &log[i]; d.Jev != nil && differs(d, max(d.Jev.Complexity.Or(0), d.Jev.Reasoning.Or(0))) {
					want = append(want, d.Line)
				}
			}
			c, _ := conformance(t, p, log...)
			for _, d := range c.Differences {
				got = append(got, d.Line)
			}
			if len(want) == 0 || c.Turns-c.Agreed != int64(len(want)) || !slices.Equal(got, want[:min(20, len(want))]) {
				t.Errorf("%s: %d differ, from lines %v; want lines %v", p, c.Turns-c.Agreed, got, want)
			}
		}
	})
}

// logged is turn n of a thread on the fast tier, on which Jev asked for strong and got it.
func logged(n int64, score float64, change func(*model.LoggedDecision)) model.LoggedDecision {
	d := model.LoggedDecision{
		File: "log", Line: int(n), Session: "a", Time: model.TimeOf(time.Date(2026, 12, 1, 9, int(n), 0, 0, time.UTC)),
		CurrentTier: model.Fast, Tier: model.Strong, Effort: model.High, Reason: "jev", UpgradeAllowed: new(true),
		Jev:   &model.Signal{Tier: model.Strong, Confidence: model.ScoreOf(1), Complexity: model.ScoreOf(score), Reasoning: model.ScoreOf(score)},
		Turns: model.CountOf(n), Switches: model.CountOf(1), SinceSwitch: model.CountOf(0),
	}
	if change != nil {
		change(&d)
	}
	return d
}

func TestWhatALogLeavesOutIsAssumedAndCounted(t *testing.T) {
	refused := func(d *model.LoggedDecision) {
		d.Tier, d.Reason, d.UpgradeAllowed, d.Switches, d.SinceSwitch = model.Fast, "upgrade-not-triggered", new(false), model.CountOf(0), model.CountOf(1)
	}
	for name, c := range map[string]struct {
		policy          string
		log             []model.LoggedDecision
		agreed, assumed int64
	}{
		"a high score":                   {"v1.1", []model.LoggedDecision{logged(1, 0.85, nil)}, 1, 0},
		"a low score, so a failure":      {"v1.1", []model.LoggedDecision{logged(1, 0.6, nil)}, 1, 1},
		"a low score and no trigger":     {"v1.1", []model.LoggedDecision{logged(1, 0.6, func(d *model.LoggedDecision) { d.UpgradeAllowed = nil })}, 0, 0},
		"a score that may have sufficed": {"v1.1 upgrade_threshold=0.9", []model.LoggedDecision{logged(1, 0.85, nil)}, 0, 0},
		"one that was refused before":    {"v1.1 upgrade_threshold=0.9", []model.LoggedDecision{logged(1, 0.85, refused), logged(2, 0.85, nil)}, 2, 1},
		"a switch in a cooldown, so a compaction": {"v1.1", []model.LoggedDecision{
			logged(1, 0.85, nil), logged(2, 0.85, func(d *model.LoggedDecision) { d.Switches = model.CountOf(2) }),
		}, 2, 1},
		"another effort": {"v1.1 effort_cap=max", []model.LoggedDecision{logged(1, 0.85, nil)}, 0, 0},
		"no effort":      {"v1.1 effort_cap=max", []model.LoggedDecision{logged(1, 0.85, func(d *model.LoggedDecision) { d.Effort = model.NoEffort })}, 1, 0},
	} {
		if got, _ := conformance(t, c.policy, c.log...); got.Agreed != c.agreed || got.Assumed != c.assumed {
			t.Errorf("%s: got %+v", name, got)
		}
	}
}

func TestALogThatDoesNotFitIsWarnedOf(t *testing.T) {
	c, notes := conformance(t, "v1.1",
		logged(1, 0.85, func(d *model.LoggedDecision) { d.Model = "gpt-5.5" }),
		logged(2, 0.85, func(d *model.LoggedDecision) { d.Turns = model.Count{} }))
	for _, want := range []string{"--set tiers.openai.strong=gpt-5.5", "were not checked (1)"} {
		if c.Turns != 1 || !slices.ContainsFunc(notes, func(n report.Note) bool { return n.Warning && strings.Contains(n.Text, want) }) {
			t.Errorf("got %+v and %+v, want a warning with %q", c, notes, want)
		}
	}
}

func TestOnlyThePeriodIsChecked(t *testing.T) {
	log := []model.LoggedDecision{logged(1, 0.85, nil), logged(3, 0.85, nil), logged(5, 0.85, nil)}
	opts := diagnose.BacktestOptions{Options: replay.Options{Since: log[1].Time, Until: log[2].Time}, Policy: policyOf(t, "v1.1"), Decisions: log}
	if b, err := diagnose.Backtest(t.Context(), model.Sessions{}, opts); err != nil || b.Conformance.Turns != 1 {
		t.Errorf("got %+v, %v", b, err)
	}
	opts.Since++
	if _, err := diagnose.Backtest(t.Context(), model.Sessions{}, opts); !errors.Is(err, replay.ErrNoCalls) {
		t.Errorf("an empty period gave %v", err)
	}
}
