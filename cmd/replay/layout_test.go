package main

import (
	"os/exec"
	"slices"
	"strings"
	"testing"
)

const module = "github.com/replay/replay/"

// mayImport gives, for each folder at the top, the others that its source may import.
var mayImport = map[string][]string{
	"cmd":       {"charts", "scenarios", "replay", "traces", "pricebook", "model"},
	"charts":    {"model"},
	"scenarios": {"model"},
	"replay":    {"pricebook", "model"},
	"traces":    {"pricebook", "model"},
	"pricebook": {"model"},
	"model":     {},
}

// imports lists the imports of each package that the program is built from.
func imports(t *testing.T) map[string][]string {
	out, err := exec.CommandContext(t.Context(), "go", "list", "-deps", "-f", `{{.ImportPath}} {{join .Imports " "}}`, ".").Output()
	if err != nil {
		t.Fatal(err)
	}
	all := map[string][]string{}
	for line := range strings.Lines(string(out)) {
		fields := strings.Fields(line)
		if name, ours := strings.CutPrefix(fields[0], module); ours {
			all[name] = fields[1:]
		}
	}
	if len(all) < len(mayImport) {
		t.Fatalf("found only %d packages", len(all))
	}
	return all
}

func TestImportsPointDown(t *testing.T) {
	for name, paths := range imports(t) {
		from, _, _ := strings.Cut(name, "/")
		for _, path := range paths {
			path, ours := strings.CutPrefix(path, module)
			if to, _, _ := strings.Cut(path, "/"); ours && to != from && !slices.Contains(mayImport[from], to) {
				t.Errorf("%s imports %s", name, path)
			}
		}
	}
}

func TestNothingOpensAConnectionAndTheModelOpensNoFile(t *testing.T) {
	for name, paths := range imports(t) {
		for _, path := range paths {
			if path == "net" || path == "net/http" || path == "os" && strings.HasPrefix(name, "model") {
				t.Errorf("%s imports %s", name, path)
			}
		}
	}
}
