package main

import (
	"fmt"
	"runtime/debug"

	"github.com/urfave/cli/v2"

	"github.com/replay/replay/model"
	"github.com/replay/replay/replay"
	"github.com/replay/replay/traces"
)

func ledgerFlag() cli.Flag {
	return &cli.StringFlag{
		Name: "ledger", Category: categoryOutput,
		Usage: "write a row for each arm and call to `FILE`: .parquet, .arrow or .csv",
	}
}

// A ledgerFile is the file that --ledger names. Without that flag it is nil, and does nothing.
type ledgerFile struct {
	ledger *traces.Ledger
	draft  *draft
}

// openLedger creates the file, so that a bad name fails before any trace is read. It is
// published with the reports.
func openLedger(out *output, name string) (*ledgerFile, error) {
	if name == "" {
		return nil, nil
	}
	d, err := out.create(name)
	if err != nil {
		return nil, err
	}
	ledger, err := traces.NewLedger(d, extension(name))
	if err != nil {
		return nil, fmt.Errorf("--ledger %s: %w", name, err)
	}
	return &ledgerFile{ledger, d}, nil
}

const ledgerGCPercent = 20

// receive has a job on the set send its rows to the file.
func (f *ledgerFile) receive(set *traces.Set, opts *replay.Options) error {
	if f == nil {
		return nil
	}
	// A long session's calls are held for as long as its rows take to write. Little is allocated
	// meanwhile, so collecting early costs next to no time, and keeps the peak near what is in use.
	debug.SetGCPercent(ledgerGCPercent)
	opts.Rows = func(_ int, rows []model.LedgerRow) error { return f.checked(f.ledger.Write(rows)) }
	return f.ledger.SetLabels(set.Info().Labels)
}

func (f *ledgerFile) close() error {
	if f == nil {
		return nil
	}
	return f.checked(f.ledger.Close())
}

func (f *ledgerFile) checked(err error) error {
	if err != nil {
		return f.draft.failed(err)
	}
	return nil
}
