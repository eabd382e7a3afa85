package advise

import (
	"cmp"

	"github.com/replay/replay/model"
	"github.com/replay/replay/model/report"
)

// agents names the providers whose agents a lever is turned on in.
type agents []string

func agentsOf(providers []*model.Provider) (in agents) {
	for _, p := range providers {
		in = append(in, p.Name)
	}
	return in
}

// set says how to turn a lever on, given an environment variable of Claude Code and a line of
// Codex's config.toml. Those are the agents of Anthropic and OpenAI; others are not covered.
func (in agents) set(claudeCode, codex string) (settings []report.AgentSetting) {
	for _, provider := range in {
		switch provider {
		case "anthropic":
			settings = append(settings, report.AgentSetting{Agent: "Claude Code", Setting: claudeCode})
		case "openai":
			settings = append(settings, report.AgentSetting{Agent: "Codex", Setting: codex})
		}
	}
	return settings
}

// useModel says how to make a model the usual one of its provider's agent.
func useModel(m *model.Spec) []report.AgentSetting {
	return agents{m.Provider.Name}.set("ANTHROPIC_MODEL="+m.Name, `model = "`+m.Name+`"`)
}

func useForSubagents(m *model.Spec) []report.AgentSetting {
	return agents{m.Provider.Name}.set("CLAUDE_CODE_SUBAGENT_MODEL="+m.Name, `agents.default_subagent_model = "`+m.Name+`"`)
}

func providerTitle(name string) string {
	return cmp.Or(map[string]string{"anthropic": "Anthropic", "openai": "OpenAI"}[name], name)
}
