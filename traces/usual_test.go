package traces

import (
	"path/filepath"
	"slices"
	"testing"
)

func TestUsualFolders(t *testing.T) {
	home, moved := t.TempDir(), t.TempDir()
	liveIn(t, home)
	t.Setenv("CODEX_HOME", moved)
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

func TestUsualFoldersOfOtherAgents(t *testing.T) {
	home := filepath.Join(t.TempDir(), "[me]")
	liveIn(t, home)
	save(t, home, ".local/share/opencode/auth.json", "{}")
	want := []string{
		filepath.Dir(save(t, home, ".gemini/tmp/shop/chats/session.jsonl", "")),
		filepath.Dir(save(t, home, ".cache/.gemini/tmp/shop/chats/session.jsonl", "")),
		filepath.Dir(save(t, home, ".pi/agent/sessions/session.jsonl", "")),
		filepath.Dir(save(t, home, "moved/session.jsonl", "")),
		save(t, home, ".local/share/opencode/opencode.db", ""),
	}
	t.Setenv("PI_CODING_AGENT_SESSION_DIR", want[3])
	for database, more := range map[string][]string{
		"": nil, ":memory:": nil, "opencode.db": nil,
		"work.db":                      {save(t, home, ".local/share/opencode/work.db", "")},
		filepath.Join(home, "mine.db"): {save(t, home, "mine.db", "")},
	} {
		t.Setenv("OPENCODE_DB", database)
		if got := must(UsualFolders()); !slices.Equal(got, slices.Concat(want, more)) {
			t.Errorf("with OPENCODE_DB=%s, got %q", database, got)
		}
	}
}

// liveIn makes a folder the user's home, and clears the variables that move an agent's logs.
func liveIn(t *testing.T, home string) {
	for _, name := range []string{
		"XDG_DATA_HOME", "CLAUDE_CONFIG_DIR", "CODEX_HOME", "GEMINI_CLI_HOME",
		"PI_CODING_AGENT_DIR", "PI_CODING_AGENT_SESSION_DIR", "OPENCODE_DB",
	} {
		t.Setenv(name, "")
	}
	t.Setenv("HOME", home)
	t.Setenv("USERPROFILE", home)
}
