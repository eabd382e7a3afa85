package main

import (
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/urfave/cli/v2"
)

var (
	shellBlock = regexp.MustCompile("(?s)```sh\n(.*?)```")
	// A command may go on over lines that end in a backslash.
	shownCommand = regexp.MustCompile(`(?m)^ *(?:go run \./cmd/)?(replay (?:.*\\\n)*.*)$`)
	localLink    = regexp.MustCompile(`\]\(([^):#%]+)[)#]`)
)

// runShown runs each replay command in a text, in order, in a folder that holds the sample as
// traces/ and the files of testdata/docs. A check may fail or lack evidence, but nothing may be refused.
func runShown(t *testing.T, text string) {
	if _, err := exec.LookPath("sh"); err != nil {
		t.Skip(err)
	}
	dir := t.TempDir()
	if err := errors.Join(os.CopyFS(dir, os.DirFS("../../testdata/docs")), os.CopyFS(filepath.Join(dir, "traces"), os.DirFS("../../traces/sample")),
		os.CopyFS(filepath.Join(dir, "docs"), os.DirFS("../../docs"))); err != nil {
		t.Fatal(err)
	}
	// The logs of the tests stand where an agent keeps its own.
	for to, from := range map[string]string{".claude": "claude", ".codex/sessions": "router", ".codex-router": "router"} {
		if err := os.CopyFS(filepath.Join(dir, to), os.DirFS(filepath.Join("../../testdata/logs", from))); err != nil {
			t.Fatal(err)
		}
	}
	for _, shown := range shownCommand.FindAllStringSubmatch(text, -1) {
		cmd := exec.CommandContext(t.Context(), "sh", "-c", shown[1])
		cmd.Dir, cmd.Env = dir, append(os.Environ(), "HOME="+dir)
		out, err := cmd.CombinedOutput()
		if code := exitStatus(cmd.ProcessState.ExitCode()); err != nil && code != exitFailed && code != exitLacking {
			t.Errorf("%s: %v\n%s", shown[1], err, out)
		}
	}
}

func TestDocs(t *testing.T) {
	pages, err := filepath.Glob("../../docs/*.md")
	readme, err2 := os.ReadFile("../../README.md")
	if err := errors.Join(err, err2); err != nil {
		t.Fatal(err)
	}
	for _, page := range append(pages, "../../README.md") {
		t.Run(filepath.Base(page), func(t *testing.T) {
			t.Parallel()
			text, err := os.ReadFile(page)
			if err != nil {
				t.Fatal(err)
			}
			if name := strings.TrimPrefix(filepath.ToSlash(page), "../../"); name != "README.md" && !strings.Contains(string(readme), "("+name+")") {
				t.Error("the README does not lead here")
			}
			for _, link := range localLink.FindAllStringSubmatch(string(text), -1) {
				if _, err := os.Stat(filepath.Join(filepath.Dir(page), link[1])); err != nil {
					t.Error(err)
				}
			}
			runShown(t, strings.Join(shellBlock.FindAllString(string(text), -1), "\n"))
		})
	}
}

func TestEveryCommandHasAGroupAndAnExample(t *testing.T) {
	var check func(c *cli.Command)
	check = func(c *cli.Command) {
		if _, example, _ := strings.Cut(c.Description, "Example:"); !strings.Contains(example, c.Name) {
			t.Errorf("%s has no example", c.Name)
		}
		for _, below := range c.Subcommands {
			check(below)
		}
	}
	for _, c := range commands() {
		if check(c); c.Category == "" {
			t.Errorf("%s is in no group", c.Name)
		}
	}
}
