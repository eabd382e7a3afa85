package advise

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"unicode"

	"github.com/replay/replay/model"
	"github.com/replay/replay/model/report"
)

// These are the changes that a lever asks of an agent.
type (
	// cacheFor says whether main threads and subagents get a provider's long lifetime.
	cacheFor struct {
		provider                string
		mainLong, subagentsLong bool
	}
	compactAbove   int64
	capEffort      model.Effort
	replaceModels  map[*model.Spec]*model.Spec
	runSubagentsOn struct{ *model.Spec }
	useTier        string
	// useProxy is a change that only something between the agent and its provider can make.
	useProxy struct{}
)

// An agent is a program that makes calls.
type agent struct {
	name string
	// setting gives the line that makes a change to some of its calls, or the zero value if it has none.
	setting func(change any, calls usage) report.AgentSetting
}

// agents are listed by the value of a trace's label "agent".
var agents = map[string]*agent{
	"claude-code": {"Claude Code", claudeCodeSetting},
	"codex":       {"Codex", codexSetting},
	"pi":          {"pi", piSetting},
	"gemini-cli":  {"Gemini CLI", geminiSetting},
	"opencode":    {"OpenCode", openCodeSetting},
}

var otherAgents = &agent{"Other agents", func(any, usage) report.AgentSetting { return report.AgentSetting{} }}

// agentOf gives the agent that a label names. Where there is no label, it guesses the provider's own.
func agentOf(label string, m *model.Spec) (a *agent, guessed bool) {
	if guessed = label == ""; guessed {
		label = map[string]string{"anthropic": "claude-code", "openai": "codex", "google": "gemini-cli"}[m.Provider.Name]
	}
	return cmp.Or(agents[strings.NewReplacer(" ", "-", "_", "-").Replace(strings.ToLower(label))], otherAgents), guessed
}

// turnOn gives a line for each agent that made some of the calls which a change touches.
func turnOn(change any, touched usage) (settings []report.AgentSetting) {
	for _, a := range dearestFirst(touched, func(u *use) *agent { return u.agent }) {
		calls := touched.where(func(u *use) bool { return u.agent == a })
		s := a.setting(change, calls)
		if _, isProxy := change.(useProxy); isProxy {
			s.Setting = report.NeedsProxy
		}
		s.Agent, s.Setting = a.name, cmp.Or(s.Setting, report.NoSetting)
		s.Guessed = a != otherAgents && !calls.has(func(u *use) bool { return !u.guessed })
		settings = append(settings, s)
	}
	return settings
}

// claudeCodeSetting was checked against release 2.1.358.
func claudeCodeSetting(change any, calls usage) (none report.AgentSetting) {
	switch c := change.(type) {
	case cacheFor:
		if c.provider != "anthropic" {
			return none
		}
		ttl := map[bool]string{false: "5m", true: "1h"}
		variables := []string{"CLAUDE_CODE_PROMPT_CACHE_TTL=" + ttl[c.mainLong]}
		// Subagents have five minutes unless something says otherwise.
		if calls.has(func(u *use) bool { return u.subagent && (c.subagentsLong || u.WroteLong) }) {
			variables = append(variables, "CLAUDE_CODE_SUBAGENT_PROMPT_CACHE_TTL="+ttl[c.subagentsLong])
		}
		return inShell("2.1.242", variables...)
	case compactAbove:
		// It keeps 20k of the window for the summary, and compacts 13k short of the rest.
		return inShell("", fmt.Sprintf("CLAUDE_CODE_AUTO_COMPACT_WINDOW=%d", c+33_000))
	case capEffort:
		// The variable overrides a lower effort too, which the replay left as it was.
		if calls.has(func(u *use) bool { return u.effort < model.Effort(c) }) {
			return inFile("~/.claude/settings.json", "2.1.267", `{"maxEffortLevel": "%s"}`, model.Effort(c))
		}
		return inShell("", "CLAUDE_CODE_EFFORT_LEVEL="+model.Effort(c).String())
	case replaceModels:
		return inShell("", claudeCodeModels(c, calls)...)
	case runSubagentsOn:
		// Unless it is forced, the model yields to any that a subagent's own definition names.
		return inShell("2.1.257", "CLAUDE_CODE_SUBAGENT_MODEL="+shellWord(c.Name), "CLAUDE_CODE_SUBAGENT_MODEL_FORCE=1")
	case useTier:
		if c == "standard" {
			return inShell("", "CLAUDE_CODE_DISABLE_FAST_MODE=1")
		}
	}
	return none
}

// claudeCodeModels sets the model that sessions start on. The user reaches any other through an alias
// such as "opus", so that alias is pointed at its replacement.
func claudeCodeModels(replacements replaceModels, calls usage) (variables []string) {
	usual := calls.usualModel()
	if to := replacements[usual]; to != nil {
		variables = append(variables, "ANTHROPIC_MODEL="+shellWord(to.Name))
	}
	for _, from := range calls.models() {
		line, _ := lineOf(from.Name)
		alias, isClaude := strings.CutPrefix(line, "claude-")
		to, hasAlias := replacements[from], isClaude && slices.Contains([]string{"fable", "opus", "sonnet", "haiku"}, alias)
		if to == nil || !hasAlias || to == replacements[usual] {
			continue
		}
		variable := "ANTHROPIC_DEFAULT_" + strings.ToUpper(alias) + "_MODEL=" + shellWord(to.Name)
		if !slices.Contains(variables, variable) {
			variables = append(variables, variable)
		}
	}
	return variables
}

// codexSetting was checked against release 0.177.3.
func codexSetting(change any, calls usage) (none report.AgentSetting) {
	const file = "~/.codex/config.toml"
	switch c := change.(type) {
	case cacheFor:
		if c.provider == "openai" && c.isOneFor(calls) {
			return inFile(file, "0.177", `prompt_cache_ttl = "%s"`, map[bool]string{false: "30m", true: "12h"}[c.mainLong])
		}
	case compactAbove:
		return inFile(file, "", "model_auto_compact_token_limit = %d", c)
	case capEffort:
		return inFile(file, "", `model_reasoning_effort = "%s"`, model.Effort(c))
	case replaceModels:
		return c.setUsual(calls, func(m *model.Spec) report.AgentSetting { return inFile(file, "", `model = "%s"`, m.Name) })
	case runSubagentsOn:
		return inFile(file, "", `agents.default_subagent_model = "%s"`, c.Name)
	case useTier:
		// With no line at all, some models are served at priority.
		if tier := map[useTier]string{"standard": "default", "flex": "flex"}[c]; tier != "" {
			return inFile(file, "", `service_tier = "%s"`, tier)
		}
	}
	return none
}

// piSetting was checked against release 1.11.0.
func piSetting(change any, calls usage) (none report.AgentSetting) {
	const file = "~/.pi/agent/settings.json"
	switch c := change.(type) {
	case cacheFor:
		// Of the OpenAI models that sell 12 hours, "long" asks for only 30 minutes.
		if c.provider == "anthropic" && c.isOneFor(calls) {
			return inShell("0.50.2", "PI_CACHE_RETENTION="+map[bool]string{false: "short", true: "long"}[c.mainLong])
		}
	case compactAbove:
		// It compacts when less than the reserve is left of the window. One reserve for all models would
		// make any with a smaller window compact at every turn.
		var reserves []string
		for _, m := range calls.models() {
			if reserve := piWindow(m) - int64(c); reserve > 0 {
				reserves = append(reserves, fmt.Sprintf(`"%s/%s": {"reserveTokens": %d}`, m.Provider.Name, m.Name, reserve))
			}
		}
		byHand := fmt.Sprintf("set compaction.reserveTokens to the window less %d", c)
		if len(reserves) == 0 {
			return report.AgentSetting{Setting: byHand}
		}
		s := inFile(file, "0.86", `{"compaction": {"modelOverrides": {%s}}}`, strings.Join(reserves, ", "))
		s.Also = byHand + " for any other model, such as one that you move to"
		return s
	case capEffort:
		return inFile(file, "", `{"defaultThinkingLevel": "%s"}`, model.Effort(c))
	case replaceModels:
		return c.setUsual(calls, func(m *model.Spec) report.AgentSetting {
			return inFile(file, "", `{"defaultModel": "%s"}`, m.Name)
		})
	}
	return none
}

// piWindow gives the window that pi takes a model to have, or zero if that is not known.
func piWindow(m *model.Spec) int64 {
	const openAI = 272_000 // it stops where the higher rates begin
	switch {
	case !isWellKnown(m) || !isQuotable(m.Name):
		return 0
	case m.Provider.Name != "openai":
		return m.Window
	case m.Window > openAI:
		return openAI
	}
	return 0
}

// geminiSetting was checked against the source of release 0.56.
func geminiSetting(change any, calls usage) (none report.AgentSetting) {
	const window = 1_048_576 // of every Gemini model, as far as this agent knows
	switch c := change.(type) {
	case compactAbove:
		return inFile("~/.gemini/settings.json", "0.13", `{"model": {"compressionThreshold": %.3f}}`, float64(c)/window)
	case replaceModels:
		return c.setUsual(calls, func(m *model.Spec) report.AgentSetting {
			return inShell("", "GEMINI_MODEL="+shellWord(m.Name))
		})
	}
	return none
}

// openCodeSetting offers no threshold: OpenCode ignores compaction.reserved for any model that has no
// limit on input of its own, and the logs do not say which those are.
func openCodeSetting(change any, calls usage) (none report.AgentSetting) {
	if c, ok := change.(replaceModels); ok {
		return c.setUsual(calls, func(m *model.Spec) report.AgentSetting {
			if !isWellKnown(m) {
				return report.AgentSetting{Setting: "pick " + m.Name + " with /models"}
			}
			return inFile("~/.config/opencode/opencode.json", "", `{"model": "%s/%s"}`, m.Provider.Name, m.Name)
		})
	}
	return none
}

// isWellKnown reports whether the agents that serve many providers name this model's as the price book does.
func isWellKnown(m *model.Spec) bool {
	return slices.Contains([]string{"anthropic", "openai", "google"}, m.Provider.Name)
}

// isOneFor reports whether an agent with one lifetime for all its calls can make the change.
func (c cacheFor) isOneFor(calls usage) bool {
	return c.mainLong == c.subagentsLong || !calls.has(inSubagent)
}

// setUsual replaces the one model that an agent starts on. Any other was picked by hand, and so must its replacement be.
func (r replaceModels) setUsual(calls usage, set func(*model.Spec) report.AgentSetting) (s report.AgentSetting) {
	usual := r[calls.usualModel()]
	var picks []string
	for _, from := range calls.models() {
		if to := r[from]; to != nil && to != usual {
			picks = append(picks, "pick "+to.Name+" where you now pick "+from.Name)
		}
	}
	if usual == nil {
		return report.AgentSetting{Setting: strings.Join(picks, ", and ")}
	}
	s = set(usual)
	s.Also = strings.Join(picks, ", and ")
	return s
}

func inShell(version string, variables ...string) report.AgentSetting {
	if len(variables) == 0 {
		return report.AgentSetting{}
	}
	return report.AgentSetting{Setting: strings.Join(variables, " "), Where: report.InShell, Version: version}
}

func inFile(path, version, format string, args ...any) report.AgentSetting {
	return report.AgentSetting{Setting: fmt.Sprintf(format, args...), Where: path, Version: version}
}

// isQuotable reports whether quotes alone make a name plain text in TOML, in JSON and in any shell. A price
// file may hold any name, and shells differ in their escapes, so a model that would need one is never advised.
func isQuotable(name string) bool {
	return !strings.ContainsFunc(name, func(r rune) bool {
		return r > unicode.MaxASCII || r < '!' || strings.ContainsRune("'\"\\\x7f", r)
	})
}

// shellWord quotes a name that isQuotable, if a shell would read anything into it.
func shellWord(name string) string {
	if strings.ContainsAny(name, "!#$%&()*;<>?[]^`{|}~") {
		return "'" + name + "'"
	}
	return name
}
