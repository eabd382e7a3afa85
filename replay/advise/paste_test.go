package advise

import (
	"os/exec"
	"testing"

	"github.com/replay/replay/model"
	"github.com/replay/replay/model/report"
	"github.com/replay/replay/pricebook"
)

func TestLinesToPaste(t *testing.T) {
	named := pricebook.Builtin().Lookup
	fable, opus, sonnet, sol, terra := named("claude-fable-5"), named("claude-opus-5-6"), named("claude-sonnet-5-6"), named("gpt-6.2-sol"), named("gpt-6.1-terra")
	pro, flash := named("gemini-3.1-pro-preview"), named("gemini-3.8-flash")
	on := func(m *model.Spec) habit { return habit{model: m, effort: model.High} }
	helper := habit{model: opus, subagent: true}
	hour, mainHour := cacheFor{"anthropic", true, true}, cacheFor{"anthropic", true, false}
	for _, test := range []struct {
		agent  string
		calls  []habit // the dearest first
		change any
		want   string
	}{
		{"claude-code", []habit{on(opus)}, compactAbove(150_000), "CLAUDE_CODE_AUTO_COMPACT_WINDOW=183000"},
		{"claude-code", []habit{on(opus), helper}, mainHour, "CLAUDE_CODE_PROMPT_CACHE_TTL=1h"},
		{"claude-code", []habit{on(opus), helper}, hour, "CLAUDE_CODE_PROMPT_CACHE_TTL=1h CLAUDE_CODE_SUBAGENT_PROMPT_CACHE_TTL=1h"},
		{"claude-code", []habit{on(opus)}, capEffort(model.Medium), "CLAUDE_CODE_EFFORT_LEVEL=medium"},
		{"claude-code", []habit{on(opus), {model: opus, effort: model.Low}}, capEffort(model.Medium), `{"maxEffortLevel": "medium"}`},
		{"claude-code", []habit{helper}, runSubagentsOn{sonnet}, "CLAUDE_CODE_SUBAGENT_MODEL=claude-sonnet-5-6 CLAUDE_CODE_SUBAGENT_MODEL_FORCE=1"},
		{
			"claude-code", []habit{on(fable), on(opus)}, replaceModels{fable: opus, opus: sonnet},
			"ANTHROPIC_MODEL=claude-opus-5-6 ANTHROPIC_DEFAULT_OPUS_MODEL=claude-sonnet-5-6",
		},
		{"claude-code", []habit{on(fable), on(opus)}, replaceModels{opus: sonnet}, "ANTHROPIC_DEFAULT_OPUS_MODEL=claude-sonnet-5-6"},
		{"Claude Code", []habit{on(opus)}, useProxy{}, report.NeedsProxy},
		{"codex", []habit{on(sol)}, compactAbove(150_000), "model_auto_compact_token_limit = 150000"},
		{"codex", []habit{on(sol)}, cacheFor{"openai", true, true}, `prompt_cache_ttl = "12h"`},
		{"codex", []habit{on(sol)}, useTier("standard"), `service_tier = "default"`},
		{"codex", []habit{on(sol)}, replaceModels{sol: terra}, `model = "gpt-6.1-terra"`},
		{"codex", []habit{on(terra), on(sol)}, replaceModels{sol: terra}, "pick gpt-6.1-terra where you now pick gpt-6.2-sol"},
		{"pi", []habit{on(opus)}, hour, "PI_CACHE_RETENTION=long"},
		{"pi", []habit{on(opus), helper}, mainHour, report.NoSetting},
		{"pi", []habit{on(sol)}, cacheFor{"openai", true, true}, report.NoSetting},
		{
			"pi", []habit{on(opus), on(sol)}, compactAbove(150_000),
			`{"compaction": {"modelOverrides": {"anthropic/claude-opus-5-6": {"reserveTokens": 850000}, "openai/gpt-6.2-sol": {"reserveTokens": 122000}}}}`,
		},
		{"gemini-cli", []habit{on(pro)}, compactAbove(150_000), `{"model": {"compressionThreshold": 0.143}}`},
		{"gemini-cli", []habit{on(pro)}, replaceModels{pro: flash}, "GEMINI_MODEL=gemini-3.8-flash"},
		{"opencode", []habit{on(opus)}, replaceModels{opus: sonnet}, `{"model": "anthropic/claude-sonnet-5-6"}`},
		{"opencode", []habit{on(opus)}, hour, report.NoSetting},
		{"aider", []habit{on(opus)}, hour, report.NoSetting},
	} {
		var calls usage
		for _, h := range test.calls {
			h.agent, h.guessed = agentOf(test.agent, h.model)
			calls = append(calls, &use{habit: h})
		}
		if got := turnOn(test.change, calls); len(got) != 1 || got[0].Setting != test.want || got[0].Guessed {
			t.Errorf("%s, %+v: got %+v, want %s", test.agent, test.change, got, test.want)
		}
	}
}

func TestAShellReadsANameBackUnchanged(t *testing.T) {
	if _, err := exec.LookPath("sh"); err != nil {
		t.Skip(err)
	}
	for char := range rune(128) {
		name := "x" + string(char) + "y"
		if !isQuotable(name) {
			continue
		}
		shell := exec.CommandContext(t.Context(), "sh", "-c", "M="+shellWord(name)+`; printf %s "$M"`)
		shell.Dir = t.TempDir()
		if got, err := shell.Output(); err != nil || string(got) != name {
			t.Errorf("%q came back as %q: %v", name, got, err)
		}
	}
}
