package main

import (
	"errors"
	"flag"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"
)

var update = flag.Bool("update", false, "rewrite the expected output in the scripts")

func TestMain(m *testing.M) { testscript.Main(m, map[string]func(){"replay": main}) }

// TestScripts runs testdata/script. Beside testscript's own commands, a script has:
//
//	$ROOT             the top of the checkout
//	$SAMPLE           the synthetic sample
//	$DATA, [data]     the real data, and whether it is there
//	status N CMD...   run a program that must exit with status N
//	replace FILE A B  change the first A in a file to B
func TestScripts(t *testing.T) { testscript.Run(t, scripts(t, "../../testdata/script")) }

func scripts(t *testing.T, dir string) testscript.Params {
	root, err := filepath.Abs("../..")
	if err != nil {
		t.Fatal(err)
	}
	data := os.Getenv("REPLAY_DATA")
	return testscript.Params{
		Dir: dir, UpdateScripts: *update,
		Setup: func(env *testscript.Env) error {
			env.Setenv("ROOT", root)
			env.Setenv("SAMPLE", filepath.Join(root, "traces", "sample"))
			env.Setenv("DATA", data)
			return nil
		},
		Condition: func(name string) (bool, error) {
			if name != "data" {
				return false, fmt.Errorf("unknown condition %q", name)
			}
			return data != "", nil
		},
		Cmds: map[string]func(*testscript.TestScript, bool, []string){"status": status, "replace": replace},
	}
}

func status(ts *testscript.TestScript, negated bool, args []string) {
	if len(args) < 2 {
		ts.Fatalf("usage: status N program args...")
	}
	got := 0
	err := ts.Exec(args[1], args[2:]...)
	if exit, ok := errors.AsType[*exec.ExitError](err); ok {
		got = exit.ExitCode()
	} else {
		ts.Check(err)
	}
	if (strconv.Itoa(got) == args[0]) == negated {
		ts.Fatalf("exit status %d", got)
	}
}

func replace(ts *testscript.TestScript, negated bool, args []string) {
	if negated || len(args) != 3 || !strings.Contains(ts.ReadFile(args[0]), args[1]) {
		ts.Fatalf("usage: replace FILE A B, where the file holds A")
	}
	ts.Check(os.WriteFile(ts.MkAbs(args[0]), []byte(strings.Replace(ts.ReadFile(args[0]), args[1], args[2], 1)), 0o666))
}
