package traces

import (
	"path/filepath"
	"slices"
	"testing"
)

func TestUsualFolders(t *testing.T) {
	home, moved := t.TempDir(), t.TempDir()
	for name, value := range map[string]string{"HOME": home, "USERPROFILE": home, "XDG_DATA_HOME": "", "CLAUDE_CONFIG_DIR": "", "CODEX_HOME": moved} {
		t.Setenv(name, value)
	}
	_, err := UsualFolders()
	wantError(t, err, "no agent's logs were found", filepath.Join(home, ".claude", "projects"), filepath.Join(moved, "sessions"))

	save(t, home, ".codex/sessions/a.csv", header+oneRow)
	want := []string{
		filepath.Dir(save(t, home, ".claude/projects/notes.md", "no calls")),
		filepath.Dir(save(t, moved, "archived_sessions/a.csv", header+oneRow)),
	}
	if got := must(UsualFolders()); !slices.Equal(got, want) {
		t.Fatalf("got %q, want %q", got, want)
	}
	if all := must(collect(t, openPaths(t, Options{AllowEmptyPaths: true}, want...))); len(all) != 1 {
		t.Errorf("got %d sessions", len(all))
	}
	_, err = Open(t.Context(), want[:1], Options{AllowEmptyPaths: true})
	wantError(t, err, "projects: no calls found")
}
