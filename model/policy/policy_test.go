package policy_test

import (
	"bytes"
	"maps"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/replay/replay/model"
	"github.com/replay/replay/model/gate"
	"github.com/replay/replay/model/policy"
)

func builtinGate(t testing.TB, name string) policy.Policy {
	t.Helper()
	p, err := policy.Builtin(name)
	if err != nil {
		t.Fatal(err)
	}
	return p
}

func wantRefusal(t *testing.T, input string, err error, want string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), want) {
		t.Errorf("%.80q:\n got: %v\nwant: %s", input, err, want)
	}
}

// The two first policies restate a real router, so no tuning may move them.
func TestV1IsFixed(t *testing.T) {
	v11 := builtinGate(t, "v1.1")
	got := policy.Map(v11.Settings())
	for pair := range strings.SplitSeq(`tiers.openai.fast=gpt-6-luna; tiers.openai.balanced=gpt-6.1-terra; tiers.openai.strong=gpt-6.1-sol;
		tiers.openai.long=gpt-6-astra; tiers.anthropic.fast=claude-haiku-5-5; tiers.anthropic.balanced=claude-sonnet-5-6;
		tiers.anthropic.strong=claude-opus-5-6; tiers.anthropic.long=claude-fable-5-2; start_tier=strong; allow_long=false;
		subagents=recorded; min_confidence=0.3; uncertain_ceiling=balanced; upgrade=triggered; upgrade_threshold=0.8;
		failure_window=10m; downgrade=break-even; downgrade_max_context=20000; remaining_turns=3; output_per_turn=1000;
		guards=all; lock_after_turns=12; max_switches=0; cooldown_turns=1; task_turn_budget=0; lock_before_end=2; idle_reset=30m;
		session_ttl=24h; effort=turn; base_effort=high; effort_cap=high; effort_fallback=high; effort_bands=[0.25, 0.5, 0.75, 0.9]`, ";") {
		if key, want, _ := strings.Cut(strings.TrimSpace(pair), "="); got[key] != want {
			t.Errorf("v1.1 has %s: %s, want %s", key, got[key], want)
		}
	}
	v10 := builtinGate(t, "v1.0")
	changes := policy.Map(policy.Changes(v11.Settings(), v10.Settings()))
	if !maps.Equal(changes, map[string]string{"upgrade": "always", "downgrade": "context", "effort": "off"}) {
		t.Errorf("v1.0 differs from v1.1 in %v", changes)
	}
}

func TestAnUnknownPolicyGetsTheNearestName(t *testing.T) {
	_, err := policy.Builtin("v1.11")
	wantRefusal(t, "v1.11", err, `unknown policy "v1.11"; did you mean "v1.1"?`)
}

func TestTheStoredFormatFillsEveryField(t *testing.T) {
	const path = "../../testdata/formats/policy-v1.yaml"
	data, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	p, err := policy.Read(bytes.NewReader(data), path)
	if err != nil {
		t.Fatal(err)
	}
	want := gate.Rules{
		StartTier: model.Balanced, AllowLong: true, MinConfidence: 0.45, UncertainCeiling: model.Strong,
		Upgrade: gate.UpgradeAlways, UpgradeThreshold: 0.7, FailureWindow: 90 * time.Second,
		Downgrade: gate.DowngradeContext, DowngradeMaxContext: 35_000, RemainingTurns: 5, OutputPerTurn: 2500,
		CallsIfFast: 3, CallsIfBalanced: 7, OutputPerCall: 400, GrowthPerCall: 1200, SharedPrefix: 18_000, WarmReturnCalls: 4, ReturnChance: 0.25,
		Guards: gate.GuardDowngrades, LockAfterTurns: 20, MaxSwitches: 4, CooldownTurns: 2, TaskTurnBudget: 30, LockBeforeEnd: 3,
		IdleReset: 90 * time.Minute, SessionTTL: 48 * time.Hour,
		Effort: gate.EffortPerRequest, BaseEffort: model.Medium, EffortCap: model.XHigh, EffortFallback: model.Low,
		EffortBands: [4]float64{0.2, 0.4, 0.6, 0.8},
	}
	if p.Rules != want || p.Name != "policy-v1" || !p.RouteSubagents {
		t.Errorf("got  %+v\nwant %+v", p, want)
	}
	for provider, want := range map[string]policy.Tiers{
		"anthropic": {"claude-haiku-4-5", "claude-sonnet-4-6", "claude-opus-4-6", "claude-opus-4-8"},
		"openai":    {"gpt-6-luna", "gpt-6.1-terra", "gpt-6.1-sol", "gpt-6-astra"},
		"acme":      {},
	} {
		if got, ok := p.Tiers(provider); got != want || ok != slices.Contains(policy.Providers(), provider) {
			t.Errorf("the ladder of %s is %v, %v", provider, got, ok)
		}
	}
}

func TestSetReadsEachSortOfValue(t *testing.T) {
	for _, c := range [][3]string{
		{"start_tier", " Fast ", "fast"},
		{"allow_long", "TRUE", "true"},
		{"downgrade", "Always", "always"},
		{"base_effort", "none", "minimal"},
		{"min_confidence", ".50", "0.5"},
		{"min_confidence", "0", "0"},
		{"min_confidence", "1", "1"},
		{"downgrade_max_context", "1.5k", "1500"},
		{"downgrade_max_context", "1000M", "1000000000"},
		{"idle_reset", "0", "0s"},
		{"idle_reset", "90s", "1m30s"},
		{"idle_reset", "1h 30m", "1h30m"},
		{"idle_reset", "120m", "2h"},
		{"effort_bands", "0 0.5 0.5 1", "[0, 0.5, 0.5, 1]"},
	} {
		p := builtinGate(t, "v1.1")
		err := p.Set(c[0], c[1])
		if got := p.Changed(); err != nil || len(got) != 1 || got[c[0]] != c[2] {
			t.Errorf("%s=%s changed %v, %v; want %s", c[0], c[1], got, err, c[2])
		}
	}
}

func TestSetRefusesAndChangesNothing(t *testing.T) {
	for _, c := range [][3]string{
		{"upgrade_treshold", "0.5", `unknown policy key "upgrade_treshold"; did you mean "upgrade_threshold"?`},
		{"start_tier", "stron", `start_tier: unknown tier "stron"; did you mean "strong"?`},
		{"start_tier", "", "empty"},
		{"tiers.openai.fast", " ", "empty"},
		{"tiers.openai.fast", "luna\x1b[2J", "not a name"},
		{"allow_long", "maybe", "valid: false, true"},
		{"downgrade", "breakeven", `did you mean "break-even"?`},
		{"min_confidence", "1.01", "from 0 to 1"},
		{"min_confidence", "-0.1", "from 0 to 1"},
		{"min_confidence", "0,5", "decimal point"},
		{"min_confidence", "NaN", "from 0 to 1"},
		{"min_confidence", "0.1234567890123456", "more than 15 decimal places"},
		{"remaining_turns", "2.5", "whole number"},
		{"remaining_turns", "-1", "whole number"},
		{"remaining_turns", "1000001", "from 0 to 1000000"},
		{"downgrade_max_context", "1001M", "from 0 to 1000000000"},
		{"downgrade_max_context", "1e999999999", "whole number"},
		{"downgrade_max_context", "20,000", "whole number"},
		{"idle_reset", "30", "such as 90s, 10m or 24h"},
		{"idle_reset", "-1m", "not a duration"},
		{"effort_bands", "0.1, 0.2, 0.3", "four rising numbers"},
		{"effort_bands", "0.4, 0.3, 0.2, 0.1", "four rising numbers"},
		{"effort_bands", "0.1, 0.2, 0.3, 4", "from 0 to 1"},
	} {
		p := builtinGate(t, "v1.1")
		before := p.Settings()
		wantRefusal(t, c[0]+"="+c[1], p.Set(c[0], c[1]), c[2])
		if changes := policy.Changes(before, p.Settings()); changes != nil {
			t.Errorf("%s=%s changed %v", c[0], c[1], changes)
		}
	}
}

func TestACopyChangesAlone(t *testing.T) {
	set := func(p *policy.Policy, key, value string) {
		if err := p.Set(key, value); err != nil {
			t.Fatal(err)
		}
	}
	p := builtinGate(t, "v1.1")
	set(&p, "effort", "turn") // as it was
	for _, turns := range []string{"4", "5", "6"} {
		set(&p, "remaining_turns", turns)
	}
	q := p
	set(&p, "upgrade", "always")
	set(&q, "max_switches", "2")
	if !maps.Equal(p.Changed(), map[string]string{"remaining_turns": "6", "upgrade": "always"}) ||
		!maps.Equal(q.Changed(), map[string]string{"remaining_turns": "6", "max_switches": "2"}) {
		t.Errorf("got %v and %v", p.Changed(), q.Changed())
	}
}

func TestAssumptions(t *testing.T) {
	a := policy.DefaultAssumptions()
	before := a.Settings()
	for _, s := range before {
		if err := a.Set(s.Key, s.Value); err != nil || !a.Has(s.Key) {
			t.Errorf("%s does not take its own value %s: %v", s.Key, s.Value, err)
		}
	}
	if changes := policy.Changes(before, a.Settings()); changes != nil || a.ReturnWithin("openai") != 20 || a.ReturnWithin("acme") != 6 {
		t.Errorf("the defaults became %+v", a)
	}
	if err := a.Set("return_within_calls", "9"); err != nil || a.ReturnWithin("openai") != 9 || a.ReturnWithin("anthropic") != 9 {
		t.Errorf("return_within_calls=9 gave %+v, %v", a, err)
	}
	if a.Has("upgrade") || !a.Has("return_within_calls") {
		t.Error("Has takes a policy key for an assumption, or misses the key for both providers")
	}
	wantRefusal(t, "extra_works", a.Set("extra_works", "1"), `unknown assumption "extra_works"; did you mean "extra_work"?`)
	wantRefusal(t, "effort_output.low=0", a.Set("effort_output.low", "0"), "from 0.01 to 10")
}
