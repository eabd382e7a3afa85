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

// useModels says how to make an agent use some models of one provider. It has only one usual
// model, so among several the user must choose for each session.
func useModels(models ...*model.Spec) []report.AgentSetting {
	if len(models) == 0 {
		return nil
	}
	m, in := models[0], agents{models[0].Provider.Name}
	if len(models) > 1 {
		return in.set("pick them with /model", "pick them with /model")
	}
	return in.set("ANTHROPIC_MODEL="+m.Name, `model = "`+m.Name+`"`)
}

func useForSubagents(m *model.Spec) []report.AgentSetting {
	return agents{m.Provider.Name}.set("CLAUDE_CODE_SUBAGENT_MODEL="+m.Name, `agents.default_subagent_model = "`+m.Name+`"`)
}

func providerTitle(name string) string {
	return cmp.Or(map[string]string{"anthropic": "Anthropic", "openai": "OpenAI"}[name], name)
}
