package claude

import (
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/replay/replay/model"
	"github.com/replay/replay/traces/internal/agentlog"
)

// agent is the label that tells these calls from those of other agents.
const agent = "claude-code"

// A place is what a transcript's path says of it. Transcripts lie at
// projects/FOLDER/SESSION.jsonl and projects/FOLDER/SESSION/subagents/agent-AGENT.jsonl.
type place struct{ folder, session, agent string }

func placeOf(path string) place {
	if absolute, err := filepath.Abs(path); err == nil {
		path = absolute
	}
	parts := strings.Split(filepath.ToSlash(path), "/")
	at := len(parts) - 1
	var p place
	p.session, _, _ = strings.Cut(parts[at], ".jsonl")
	// Workflows keep their subagents up to two folders further down.
	for i, part := range slices.Backward(parts[:at]) {
		if part == "subagents" && i > 0 && i >= len(parts)-4 {
			at = i - 1
			p.agent, p.session = strings.TrimPrefix(p.session, "agent-"), parts[at]
			break
		}
	}
	if at >= 2 && parts[at-2] == "projects" {
		p.folder = parts[at-1]
	}
	return p
}

var dashed = regexp.MustCompile(`[^a-zA-Z0-9]`)

// project labels a transcript whose first working directory is cwd. The folder
// is named after the directory where the session began, with a dash for all but
// letters and digits; a subagent may start below that.
func (p place) project(cwd string) model.Labels {
	if cwd == "" {
		return agentlog.Labels(agent, p.folder)
	}
	asFolder := dashed.ReplaceAllString(cwd, "-")
	if p.folder != "" && len(asFolder) >= len(p.folder) && strings.EqualFold(asFolder[:len(p.folder)], p.folder) {
		rest := string([]rune(cwd)[len(p.folder):])
		if strings.IndexAny(rest, `/\`) == 0 {
			cwd = strings.TrimSuffix(cwd, rest)
		}
	}
	return agentlog.Labels(agent, cwd)
}
