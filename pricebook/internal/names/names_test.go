package names

import (
	"strings"
	"testing"
)

var forms = []struct {
	name, normal string
	hosted       bool
}{
	{" Claude-Opus-4.6 ", "claude-opus-4-6", false},
	{"claude-opus-4-6[1m]", "claude-opus-4-6", true},
	{"anthropic-aigw-0a1b2c3d-system.ai.claude-opus-4-8", "claude-opus-4-8", true},
	{"openrouter/anthropic/claude-opus-4.6", "claude-opus-4-6", true},
	{"databricks-claude-sonnet-4", "claude-sonnet-4-0", true},
	{"us.anthropic.claude-haiku-4-5-20251001-v1:0", "claude-haiku-4-5", true},
	{"claude-3-5-haiku@20241022", "claude-3-5-haiku", true},
	{"glm-5.3-colo-on-sp-v1", "glm-5-3", true},
	{"claude-opus-4-20250514", "claude-opus-4-0", false},
	{"gpt-5.6-2026-07-01", "gpt-5-6-sol", false},
	{"jev-latest", "jev-1-13-0", false},
	{"gpt-5.5-nano", "gpt-5-5-nano", false},
	{"claude-opus-4-6-fast", "claude-opus-4-6-fast", false},
	{"anthropic/claude-4.6-opus-20260205", "claude-opus-4-6", true},
	{"anthropic/claude-4.5-haiku-20251001", "claude-haiku-4-5", true},
	{"claude-4-sonnet-20250522", "claude-sonnet-4-0", false},
	{"claude-5-fable", "claude-fable-5", false},
	{"claude-4.6-opus-fast", "claude-opus-4-6-fast", false},
	{"claude-sonnet-3.7", "claude-3-7-sonnet", false},
	{"anthropic/claude-3.7-sonnet:thinking", "claude-3-7-sonnet", true},
	{"z-ai/glm-5.1-20260406:nitro", "glm-5-1", true},
	{"z-ai/glm-4.6:free", "glm-4-6:free", true},
	{"us-gov.anthropic.claude-3-5-sonnet-20241022-v2:0", "claude-3-5-sonnet", true},
	{"in.anthropic.claude-sonnet-5", "claude-sonnet-5", true},
	{"openai.gpt-6.1-sol", "gpt-6-1-sol", true},
	{"bedrock/global.openai.gpt-5.6-terra", "gpt-5-6-terra", true},
	{"gpt-5.6-terra-pro", "gpt-5-6-terra", false},
	{"gpt-5.5-pro", "gpt-5-5-pro", false},
	{"deepseek-v3", "deepseek-v3", false},
	{"mars.anthropic.claude-opus-5", "mars-anthropic-claude-opus-5", false},
}

func TestNormal(t *testing.T) {
	for _, f := range forms {
		if normal, hosted := Normal(f.name), Hosted(f.name); normal != f.normal || hosted != f.hosted {
			t.Errorf("%q is %q, hosted %t; want %q, %t", f.name, normal, hosted, f.normal, f.hosted)
		}
	}
}

func FuzzNormal(f *testing.F) {
	for _, form := range forms {
		f.Add(form.name)
	}
	f.Fuzz(func(t *testing.T, name string) {
		normal := Normal(name)
		if strings.ContainsAny(normal, "./@") || Spelling(normal) != normal || Normal(" "+strings.ToLower(name)) != normal {
			t.Errorf("%q is %q", name, normal)
		}
	})
}
