package claude

import (
	"context"
	"os"
	"path/filepath"
	"strings"

	"github.com/replay/replay/traces/internal/importer"
)

// Format is a transcript of Claude Code.
var Format = &importer.Format{
	Name: "claude-code", Standing: importer.AgentLog,
	Recognize: func(head importer.Head) bool { return Recognize(head.Text) },
	Read: func(_ context.Context, f *importer.File) error {
		log, err := Read(f.Path, f.Text)
		if err != nil {
			return err
		}
		return f.AddLog(log)
	},
	Folders: folders,
}

// folders gives the one place that CLAUDE_CONFIG_DIR names, or else the two that
// releases of Claude Code have used.
func folders(home string) []string {
	if config := strings.TrimSpace(os.Getenv("CLAUDE_CONFIG_DIR")); config != "" {
		return []string{filepath.Join(config, "projects")}
	}
	return []string{filepath.Join(home, ".claude", "projects"), filepath.Join(home, ".config", "claude", "projects")}
}
