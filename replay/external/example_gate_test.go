package external_test

import (
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"github.com/replay/replay/model"
	"github.com/replay/replay/model/policy"
	"github.com/replay/replay/model/report"
	"github.com/replay/replay/replay"
	"github.com/replay/replay/replay/compare"
	"github.com/replay/replay/replay/external"
	"github.com/replay/replay/traces"
)

func TestThePythonGateGivesTheBuiltInLedger(t *testing.T) {
	if err := exec.Command("python3", "-c", "import sys; sys.exit(sys.version_info < (3, 10))").Run(); err != nil {
		t.Skip("no python3 of 3.10 or later")
	}
	const sample = "../../traces/sample"
	t.Run("sample", func(t *testing.T) { sameLedger(t, sample, replay.Options{}, nil) })
	t.Run("sample, with signals missing and a narrow model without effort", func(t *testing.T) {
		sameLedger(t, sample, replay.Options{RecordedSignals: true}, map[string]string{"subagents": "route", "tiers.anthropic.fast": "claude-haiku-4-5"})
	})
	t.Run("real calls", func(t *testing.T) {
		data := os.Getenv("REPLAY_DATA")
		if data == "" {
			t.Skip("REPLAY_DATA is not set")
		}
		sameLedger(t, filepath.Join(data, "calls.csv.gz"), replay.Options{}, nil)
	})
}

func sameLedger(t *testing.T, path string, opts replay.Options, keys map[string]string) {
	set, err := traces.Open(t.Context(), []string{path}, traces.Options{})
	if err != nil {
		t.Fatal(err)
	}
	defer set.Close()
	p, err := policy.Builtin("v1.1")
	for key, value := range keys {
		err = errors.Join(err, p.Set(key, value))
	}
	if err != nil {
		t.Fatal(err)
	}
	g, err := external.Start(t.Context(), "python3 ../../docs/examples/gate.py", external.Options{})
	if err != nil {
		t.Fatal(err)
	}
	ledgers := map[string][]model.LedgerRow{}
	opts.Rows = func(_ int, rows []model.LedgerRow) error {
		for _, row := range rows {
			if arm := row.Arm; arm == p.Name || arm == report.External {
				row.Arm = ""
				ledgers[arm] = append(ledgers[arm], row)
			}
		}
		return nil
	}
	_, err = compare.Run(t.Context(), set, compare.Options{Options: opts, Policies: []policy.Policy{p}, External: g.Router})
	if err := errors.Join(err, g.Close()); err != nil {
		t.Fatal(err)
	}
	want, got := ledgers[p.Name], ledgers[report.External]
	if len(want) == 0 || len(got) != len(want) {
		t.Fatalf("%d rows, against the built-in gate's %d", len(got), len(want))
	}
	for i := range want {
		if got[i] != want[i] {
			t.Fatalf("row %d:\n got %+v\nwant %+v", i, got[i], want[i])
		}
	}
}
