package policy_test

import (
	"bytes"
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/shopspring/decimal"

	"github.com/replay/replay/model"
	"github.com/replay/replay/model/policy"
)

const (
	secret     = "sk-hush"
	lunaPrices = `{"gpt-6-luna": {"input": 0.2, "cachedInput": 0.02, "cache_write_input": 0.25, "output": 1}}`
)

func readEnv(t *testing.T, text string) policy.Policy {
	t.Helper()
	p, err := policy.Read(strings.NewReader(text), "router.env")
	if err != nil {
		t.Fatalf("%q: %v", text, err)
	}
	return p
}

// fromShipped spells the keys in which a policy differs from the router's defaults.
func fromShipped(t *testing.T, p policy.Policy) string {
	shipped := builtinGate(t, policy.Shipped)
	changes := policy.Map(policy.Changes(shipped.Settings(), p.Settings()))
	var pairs []string
	for _, key := range slices.Sorted(maps.Keys(changes)) {
		pairs = append(pairs, key+"="+changes[key])
	}
	return strings.Join(pairs, " ")
}

func changed(t *testing.T, p policy.Policy, pairs ...string) *policy.Policy {
	for _, pair := range pairs {
		key, value, _ := strings.Cut(pair, "=")
		if err := p.Set(key, value); err != nil {
			t.Fatal(err)
		}
	}
	return &p
}

func unlisted(string) *model.Price { return nil }

var envFiles = map[string]string{
	"": "",
	"JEV_API_KEY=" + secret + "\nJEV_CODEX_API_KEY=$X\nnot a statement\nJEV_CODEX_LOG_FILE=C:\\log\n": "",

	"JEV_CODEX_FAST_MODEL=a\nJEV_CODEX_BALANCED_MODEL=b\nJEV_CODEX_STRONG_MODEL=c\nJEV_CODEX_LONG_MODEL=d": "" +
		"tiers.openai.balanced=b tiers.openai.fast=a tiers.openai.long=d tiers.openai.strong=c",
	"JEV_CODEX_DEFAULT_MODEL=a\nJEV_CODEX_FAST_MODEL=a": "start_tier=fast tiers.openai.fast=a",
	"JEV_CODEX_BALANCED_MODEL=gpt-6.1-sol":              "start_tier=balanced tiers.openai.balanced=gpt-6.1-sol",
	"JEV_ALLOW_LONG=Yes":                                "allow_long=true",
	"JEV_CODEX_ALLOW_LONG=0\nJEV_ALLOW_LONG=1":          "",

	"JEV_CODEX_MIN_CONFIDENCE=.5\nJEV_CODEX_UNCERTAIN_CEILING=fast":                "min_confidence=0.5 uncertain_ceiling=fast",
	"JEV_CODEX_UPGRADE_MODE=always\nJEV_CODEX_UPGRADE_COMPLEXITY_THRESHOLD=0.6":    "upgrade=always upgrade_threshold=0.6",
	"JEV_CODEX_UPGRADE_FAILURE_TTL_MS=1500\nJEV_CODEX_CACHE_TTL_MS=3e5":            "failure_window=1.5s idle_reset=5m",
	"JEV_CODEX_SESSION_TTL_MS=60000\nJEV_CODEX_DOWNGRADE_MAX_CONTEXT_TOKENS=7":     "downgrade_max_context=7 session_ttl=1m",
	"JEV_CODEX_ASSUMED_REMAINING_TURNS=8.9\nJEV_CODEX_OUTPUT_TOKENS_PER_TURN=0":    "output_per_turn=0 remaining_turns=8",
	"JEV_CODEX_LOCK_AFTER_TURNS=0\nJEV_CODEX_SWITCH_COOLDOWN_TURNS=3":              "cooldown_turns=3 lock_after_turns=0",
	"JEV_CODEX_TASK_TURN_BUDGET=9\nJEV_CODEX_LOCK_BEFORE_END_TURNS=4":              "lock_before_end=4 task_turn_budget=9",
	"JEV_CODEX_EFFORT_ROUTING=turn\nJEV_CODEX_EFFORT_CAP=Max":                      "effort=turn effort_cap=max",
	"JEV_CODEX_EFFORT_FALLBACK=low\nJEV_CODEX_DEBUG=1\nJEV_CODEX_JEV_TIMEOUT_MS=9": "effort_fallback=low",
	"export JEV_CODEX_PRICES='\r\n" + lunaPrices + "\r\n' # list prices\r\n": "" +
		"downgrade=break-even gate_prices.gpt-6-luna=[0.2, 0.02, 0.25, 1]",
	"JEV_CODEX_PRICES=" + lunaPrices: "downgrade=break-even gate_prices.gpt-6-luna=[0.2, 0.02, 0.25, 1]",

	"  export JEV_CODEX_MAX_SWITCHES = 2 # few # indeed\r\n":   "max_switches=2",
	"JEV_CODEX_MAX_SWITCHES=2#few":                             "max_switches=2",
	"JEV_CODEX_MAX_SWITCHES=\" 2 \"":                           "max_switches=2",
	"JEV_CODEX_MAX_SWITCHES=`2`":                               "max_switches=2",
	"JEV_CODEX_MAX_SWITCHES=one\nJEV_CODEX_MAX_SWITCHES=2":     "max_switches=2",
	"\ufeff# Mine\nJEV_CODEX_MAX_SWITCHES=2":                   "max_switches=2",
	"JEV_CODEX_MAX_SWITCHES=2\nJEV_CODEX_MAX_SWITCHES=\n":      "",
	"# JEV_CODEX_MAX_SWITCHES=2\n  # JEV_CODEX_MAX_SWITCHES=3": "",
}

func TestAnEnvFileIsReadAsTheRouterReadsIt(t *testing.T) {
	for text, want := range envFiles {
		if p := readEnv(t, text); fromShipped(t, p) != want || len(p.Changed()) > 0 {
			t.Errorf("%q:\n got: %s\nwant: %s", text, fromShipped(t, p), want)
		}
	}
}

func TestWhatIsSavedOrStoredReadsBackWithoutSecrets(t *testing.T) {
	for text, want := range envFiles {
		p := readEnv(t, text)
		saved, err := p.Env(nil, "new.env", unlisted)
		stored, err2 := policy.WithoutSecrets([]byte(text), "router.env")
		if err != nil || err2 != nil {
			t.Fatal(text, err, err2)
		}
		for _, again := range []string{string(saved), string(stored)} {
			if got := fromShipped(t, readEnv(t, again)); got != want || strings.Contains(again, secret) {
				t.Errorf("%q became\n%s\nwhich reads as %s", text, again, got)
			}
		}
		var yaml bytes.Buffer
		if err := policy.WriteYAML(&yaml, p.Settings()); err != nil {
			t.Fatal(err)
		}
		if again := readText(t, yaml.String()); fromShipped(t, again) != want || !again.IsRouter() {
			t.Errorf("%q as YAML reads as %s", text, fromShipped(t, again))
		}
	}
}

func TestWhatTheRouterWouldIgnoreIsRefusedWithItsLine(t *testing.T) {
	t.Setenv("TURNS", "5")
	for line, want := range map[string]string{
		"JEV_CODEX_DOWNGRADE_MAX_CONTEXT_TOKENS=20k": ":2: JEV_CODEX_DOWNGRADE_MAX_CONTEXT_TOKENS must be a number from 1 to",
		"JEV_CODEX_ASSUMED_REMAINING_TURNS=0":        ":2: JEV_CODEX_ASSUMED_REMAINING_TURNS must be a number from 1 to",
		"JEV_CODEX_CACHE_TTL_MS=30m":                 "must be a number of milliseconds",
		"JEV_CODEX_MIN_CONFIDENCE=0,5":               "must be a number from 0 to 1",
		"JEV_CODEX_UPGRADE_COMPLEXITY_THRESHOLD=80":  "must be a number from 0 to 1",
		"JEV_CODEX_UPGRADE_MODE=Always":              "must be one of always, triggered, in lower case",
		"JEV_CODEX_EFFORT_ROUTING=request":           "must be one of off, turn",
		"JEV_CODEX_EFFORT_CAP=ultra":                 "must be minimal, low",
		"JEV_CODEX_ALLOW_LONG=on":                    "must be 1, true",
		"JEV_CODEX_DEBUG=on":                         "must be 1, true",
		"JEV_CODEX_DEFAULT_MODEL=gpt-5.5":            "must be the model of one of the four tiers",
		"JEV_CODEX_FAST_MODEL=a KEY=" + secret:       "must be the name of one model",
		"JEV_CODEX_FAST_MODEL='a":                    "goes on after its closing quote",
		"JEV_CODEX_MAX_SWITCHES=\"" + secret:         "a quote that is not closed",
		"JEV_CODEX_MAX_SWITCHES='1' " + secret:       "goes on after its closing quote",
		"JEV_CODEX_MAX_SWITCHES=${TURNS}":            "does not expand",
		"JEV_CODEX_MAX_SWITCHES":                     "has no =",
		"JEV_CODEX_MAX_SWITCHES: " + secret:          ":2: the router would ignore this line; write JEV_CODEX_MAX_SWITCHES=VALUE",
		"JEV_CODEX_MAX_SWITCH=2":                     `did you mean "JEV_CODEX_MAX_SWITCHES"`,
		"jev_codex_max_switches=2":                   `did you mean "JEV_CODEX_MAX_SWITCHES"`,
		"A=\"\nJEV_CODEX_MAX_SWITCHES=\"2\"":         ":2: the quote that opens here takes in JEV_CODEX_MAX_SWITCHES",
		"A=1\rJEV_CODEX_MAX_SWITCHES=2":              "CR alone",
		"A\x00=\x001\x00":                            "save it as UTF-8",

		`JEV_CODEX_PRICES="{\"a\": 1}"`:        "has a backslash",
		`JEV_CODEX_PRICES="{"a": 1}"`:          "goes on after its closing quote",
		"JEV_CODEX_PRICES=prices.json":         "must be JSON in single quotes",
		`JEV_CODEX_PRICES={"a": {"input": 1}}`: "has no usable cached_input for a",

		"JEV_CODEX_PRICES=" + strings.Replace(lunaPrices, "0.25", `"0.25"`, 1):      "has no usable cache_write_input for gpt-6-luna",
		"JEV_CODEX_PRICES=" + strings.Replace(lunaPrices, "1}", `1, "long": 2}`, 1): "would ignore the rest",
	} {
		_, err := policy.Read(strings.NewReader("FIRST="+secret+"\n"+line+"\nKEY='"+secret+"'\n"), "router.env")
		if wantRefusal(t, line, err, want); err != nil && strings.Contains(err.Error(), secret) {
			t.Errorf("%q shows the secret: %v", line, err)
		}
	}
	_, err := policy.Read(strings.NewReader("\ufeffJEV_CODEX_MAX_SWITCHES=2"), "router.env")
	wantRefusal(t, "a mark", err, "router.env:1: a byte-order mark hides JEV_CODEX_MAX_SWITCHES")
}

func TestAnEnvFileIsKnownByItsNameOrItsText(t *testing.T) {
	for path, want := range map[string]string{
		".env": "env", "app/.env.production": "production", "Router.ENV": "Router", ".jev-codex.env": "jev-codex",
		"settings.yaml": "settings.yaml", "/dev/fd/63": "63",
	} {
		if p, err := policy.Read(strings.NewReader("KEY="+secret), path); err != nil || p.Name != want {
			t.Errorf("%s is named %q (%v), want %q", path, p.Name, err, want)
		}
	}
	_, err := policy.ReadDecision(strings.NewReader("KEY="+secret), "keys")
	wantRefusal(t, "keys", err, "keys is a .env file")
}

func TestSavingOverAFileChangesOnlyWhatItMust(t *testing.T) {
	const old = "# Mine\r\nKEY='" + secret + "'\r\nexport JEV_CODEX_MAX_SWITCHES=\"1\" # few\r\nJEV_CODEX_MIN_CONFIDENCE=.50\r\n" +
		"JEV_CODEX_PRICES='\r\n" + lunaPrices + "'\r\nJEV_ALLOW_LONG=1"
	const want = "# Mine\r\nKEY='" + secret + "'\r\nexport JEV_CODEX_MAX_SWITCHES=4 # few\r\nJEV_CODEX_MIN_CONFIDENCE=.50\r\n" +
		"# JEV_CODEX_PRICES='\r\n# " + lunaPrices + "'\r\nJEV_ALLOW_LONG=1\r\nJEV_CODEX_ALLOW_LONG=false\r\n"
	got, err := changed(t, readEnv(t, old), "max_switches=4", "downgrade=context", "allow_long=false").Env([]byte(old), ".env", unlisted)
	if err != nil || string(got) != want {
		t.Errorf("got %q (%v)\nwant %q", got, err, want)
	}
}

func TestBreakEvenIsSavedWithThePricesThatItWeighed(t *testing.T) {
	p := changed(t, builtinGate(t, policy.Shipped), "downgrade=break-even")
	rate := func(n int64) decimal.NullDecimal { return decimal.NewNullDecimal(decimal.NewFromInt(n)) }
	text, err := p.Env(nil, ".env", func(string) *model.Price {
		return &model.Price{Rates: model.Rates{model.Uncached: rate(4), model.CacheRead: rate(1), model.Output: rate(9)}}
	})
	if want := `"gpt-6-luna":{"input":4,"cached_input":1,"cache_write_input":4,"output":9}`; err != nil || !strings.Contains(string(text), want) {
		t.Errorf("got %s (%v)", text, err)
	}
	_, err = p.Env(nil, ".env", unlisted)
	wantRefusal(t, "no prices", err, "gpt-6-luna has no single input rate")
}

func TestWhatTheRouterLacksIsNamed(t *testing.T) {
	for _, pair := range []string{
		"downgrade=forecast", "downgrade=always", "guards=downgrades", "effort=request", "base_effort=low", "remaining_turns=0",
		"idle_reset=1.5ms", "keep_alive=1h", "subagents=route", "tiers.anthropic.fast=x", "after_compaction=once",
	} {
		_, err := changed(t, builtinGate(t, policy.Shipped), pair).Env(nil, ".env", unlisted)
		wantRefusal(t, pair, err, "no way to set "+pair+";")
	}
	if v11 := builtinGate(t, "v1.1"); v11.IsRouter() {
		t.Error("v1.1 is taken for the router")
	}
}
