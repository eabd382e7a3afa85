package main

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/urfave/cli/v2"
)

var (
	fencedBlock = regexp.MustCompile("(?s)```(\\w*)\n(.*?)```")
	// A command may go on over lines that end in a backslash.
	shownCommand = regexp.MustCompile(`(?m)^ *(?:go run \./cmd/)?(replay (?:.*\\\n)*.*)$`)
	shownStatus  = regexp.MustCompile(`# exits (\d)`)
	localLink    = regexp.MustCompile(`\]\(([^):#%]*)(?:#([^)]+))?\)`)
	pageHeading  = regexp.MustCompile(`(?m)^#+ (.*)$`)
	notInAnchor  = regexp.MustCompile(`[^\w -]`)
)

// An example is a command that a page shows in a block marked "sh". It must exit with 0, unless
// a comment such as "# exits 3" follows it.
type example struct {
	command string
	// output is the text of any block marked "output" that follows. It belongs to the last command before it.
	output string
}

func examplesIn(page string) (all []example) {
	for _, block := range fencedBlock.FindAllStringSubmatch(page, -1) {
		switch block[1] {
		case "sh":
			for _, shown := range shownCommand.FindAllStringSubmatch(block[2], -1) {
				all = append(all, example{command: shown[1]})
			}
		case "output":
			all[len(all)-1].output += block[2]
		}
	}
	return all
}

// check runs the example in a folder. Each line of its output must be printed, in order and in
// whole words. A page may leave out lines or parts of them, and may space them differently.
func (e example) check(t *testing.T, dir string) error {
	cmd := exec.CommandContext(t.Context(), "sh", "-c", e.command)
	cmd.Dir, cmd.Env = dir, append(os.Environ(), "HOME="+dir)
	out, err := cmd.CombinedOutput()
	want := "0"
	if shown := shownStatus.FindStringSubmatch(e.command); shown != nil {
		want = shown[1]
	}
	if got := strconv.Itoa(cmd.ProcessState.ExitCode()); got != want {
		return errors.Join(fmt.Errorf("%s\nexits %s, want %s:\n%s", e.command, got, want, out), err)
	}
	words := func(text string) string { return strings.Join(strings.Fields(text), " ") + " " }
	rest := words(string(out))
	for line := range strings.Lines(e.output) {
		if strings.TrimSpace(line) == "" {
			continue
		}
		var found bool
		if _, rest, found = strings.Cut(" "+rest, " "+words(line)); !found {
			return fmt.Errorf("%s\ndoes not print %q, but:\n%s", e.command, line, out)
		}
	}
	return nil
}

// exampleFolder makes the folder in which examples run. It holds the sample as traces/, the
// files of testdata/docs and, where an agent keeps its own logs, those of the tests.
func exampleFolder(t *testing.T) string {
	if _, err := exec.LookPath("sh"); err != nil {
		t.Skip(err)
	}
	dir := t.TempDir()
	for to, from := range map[string]string{
		".": "testdata/docs", "traces": "traces/sample", "docs": "docs",
		".claude": "testdata/logs/claude", ".codex/sessions": "testdata/logs/router", ".codex-router": "testdata/logs/router",
	} {
		if err := os.CopyFS(filepath.Join(dir, to), os.DirFS(filepath.Join("../..", from))); err != nil {
			t.Fatal(err)
		}
	}
	return dir
}

// checkLink finds the file and any heading that a page links to. An empty file is the page itself.
func checkLink(page, file, anchor string) error {
	if file != "" {
		page = filepath.Join(filepath.Dir(page), file)
	}
	text, err := os.ReadFile(page)
	leadsThere := func(heading []string) bool {
		return strings.ReplaceAll(notInAnchor.ReplaceAllString(strings.ToLower(heading[1]), ""), " ", "-") == anchor
	}
	if err == nil && anchor != "" && !slices.ContainsFunc(pageHeading.FindAllStringSubmatch(string(text), -1), leadsThere) {
		return fmt.Errorf("%s has no heading #%s", page, anchor)
	}
	return err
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
				if err := checkLink(page, link[1], link[2]); err != nil {
					t.Error(err)
				}
			}
			dir := exampleFolder(t)
			for _, e := range examplesIn(string(text)) {
				if strings.Contains(e.command, "$REPLAY_DATA") && os.Getenv("REPLAY_DATA") == "" {
					t.Logf("not run without the real data: %s", e.command)
				} else if err := e.check(t, dir); err != nil {
					t.Error(err)
				}
			}
		})
	}
}

func TestAWrongExampleFails(t *testing.T) {
	const page = "```sh\nreplay breakeven --from claude-opus-4-6 --to claude-sonnet-4-6%s\n```\n\nIt prints:\n\n```output\n%s\n```\n"
	dir := exampleFolder(t)
	for _, c := range []struct {
		name, comment, output string
		passes                bool
	}{
		{"the right figures", "", "3 $0.2280   $0.1368\n\n11 $0.8800", true},
		{"a wrong digit", "", "3 $0.2280 $0.1369", false},
		{"a figure cut short", "", "3 $0.228", false},
		{"a figure without its start", "", "0.2280", false},
		{"the figure of another row", "", "3 $0.8800", false},
		{"rows out of order", "", "11 $0.8800\n3 $0.2280", false},
		{"a wrong exit status", " # exits 1", "3 $0.2280", false},
	} {
		if err := examplesIn(fmt.Sprintf(page, c.comment, c.output))[0].check(t, dir); (err == nil) != c.passes {
			t.Errorf("%s: %v", c.name, err)
		}
	}
}

func TestALinkToAMissingHeadingFails(t *testing.T) {
	for anchor, exists := range map[string]bool{"unknown": true, "the-cache": true, "cache": false} {
		if err := checkLink("../../README.md", "docs/cost.md", anchor); (err == nil) != exists {
			t.Errorf("#%s: %v", anchor, err)
		}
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
