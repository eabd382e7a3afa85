package main

import (
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"testing"
)

// The manual's Go program must build from outside this module, which is what keeps the names that it shows public.
func TestTheManualsProgramRunsAsAnotherModule(t *testing.T) {
	root, err := filepath.Abs("../..")
	if err != nil {
		t.Fatal(err)
	}
	read := func(name string) string {
		text, err := os.ReadFile(filepath.Join(root, name))
		if err != nil {
			t.Fatal(err)
		}
		return string(text)
	}
	_, program, _ := strings.Cut(read("docs/own-gate.md"), "```go\n")
	program, _, _ = strings.Cut(program, "```")

	// This module's own requirements stand in for "go mod tidy", which would need the network.
	const ours = "github.com/replay/replay"
	mod := strings.Replace(read("go.mod"), ours, "mygate", 1) + "require " + ours + " v0.0.0\nreplace " + ours + " => " + strconv.Quote(root) + "\n"
	dir := t.TempDir()
	write := func(name, text string) error { return os.WriteFile(filepath.Join(dir, name), []byte(text), 0o666) }
	if err := errors.Join(write("main.go", program), write("go.mod", mod), write("go.sum", read("go.sum"))); err != nil {
		t.Fatal(err)
	}
	cmd := exec.CommandContext(t.Context(), "go", "run", ".", filepath.Join(root, "traces", "sample"))
	cmd.Dir = dir
	out, err := cmd.CombinedOutput()
	costs := regexp.MustCompile(`^v1\.1: at least \$([\d.]+)\nexternal: at least \$([\d.]+)\n$`).FindStringSubmatch(string(out))
	if err != nil || costs == nil {
		t.Fatalf("%v:\n%s", err, out)
	}
	builtin, _ := strconv.ParseFloat(costs[1], 64)
	own, _ := strconv.ParseFloat(costs[2], 64)
	if builtin <= 0 || own <= builtin {
		t.Errorf("a gate that never uses the fast model should cost more:\n%s", out)
	}
}
