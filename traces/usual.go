package traces

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// UsualFolders gives the folders in which coding agents keep the current user's
// logs, as far as they exist. It honours the variables that move them, such as
// CLAUDE_CONFIG_DIR and CODEX_HOME. If none exists, its error says where it
// looked. Some may hold no calls, so open them with Options.AllowEmptyPaths.
func UsualFolders() ([]string, error) {
	home, err := os.UserHomeDir()
	if err != nil {
		return nil, fmt.Errorf("the agents' usual folders cannot be found: %w; name a file or folder of logs", err)
	}
	var usual, found []string
	for _, format := range importers {
		if format.Folders != nil {
			usual = append(usual, format.Folders(home)...)
		}
	}
	for _, folder := range usual {
		folder = filepath.Clean(folder)
		if _, err := os.Stat(folder); err == nil && !slices.Contains(found, folder) {
			found = append(found, folder)
		}
	}
	if len(found) == 0 {
		return nil, fmt.Errorf("no agent's logs were found in %s; name a file or folder of logs", strings.Join(usual, ", "))
	}
	return found, nil
}
