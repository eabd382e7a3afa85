package main

import (
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
)

// The command of the documented workflow must be able to pass, and to fail, on raw logs.
func TestTheWorkflowForPullRequestsOnRealLogs(t *testing.T) {
	data := os.Getenv("REPLAY_DATA")
	if _, err := exec.LookPath("sh"); err != nil || data == "" {
		t.Skip("it needs a shell, and REPLAY_DATA to name the real data")
	}
	page, err := os.ReadFile("../../docs/examples/routing-cost.yml")
	command := regexp.MustCompile(`(?s)replay --policy proposed\.env.*? traces`).FindString(string(page))
	if err != nil || command == "" {
		t.Fatalf("the workflow has no such command (%v)", err)
	}
	const base = "JEV_CODEX_BALANCED_MODEL=gpt-6.1-terra\nJEV_CODEX_DOWNGRADE_MAX_CONTEXT_TOKENS=60000\n"
	for change, want := range map[string]exitStatus{"# A comment": 0, "JEV_CODEX_UNCERTAIN_CEILING=fast": 0, "JEV_CODEX_STRONG_MODEL=gpt-6-astra": exitFailed} {
		dir := t.TempDir()
		write := func(name, text string) error { return os.WriteFile(filepath.Join(dir, name), []byte(text), 0o666) }
		if err := errors.Join(write("base.env", base), write("proposed.env", base+change)); err != nil {
			t.Fatal(err)
		}
		cmd := exec.CommandContext(t.Context(), "sh", "-c", strings.Replace(command, " traces", ` "$REPLAY_DATA/logs"`, 1))
		cmd.Dir = dir
		out, _ := cmd.CombinedOutput()
		comment, err := os.ReadFile(filepath.Join(dir, "comment.md"))
		opening, _, _ := strings.Cut(string(comment), "<details>")
		if got := exitStatus(cmd.ProcessState.ExitCode()); err != nil || got != want || strings.Count(opening, "\n") > 30 {
			t.Errorf("%q: %v, want %v (%v); the comment opens:\n%s\n%.2000s", change, got, want, err, opening, out)
		}
	}
}
