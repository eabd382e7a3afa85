package main

import (
	"slices"

	"github.com/urfave/cli/v2"

	"github.com/replay/replay/replay/diagnose"
	"github.com/replay/replay/traces"
)

func backtestCommand() *cli.Command {
	return &cli.Command{
		Name:      "backtest",
		Usage:     "measure the cache model's error on your own traces",
		UsageText: "replay backtest [flags] PATH...",
		Description: `Predicts, blind, each call that follows a real switch, expiry or compaction, and prints
the bias and the absolute error by kind of event. Given a router's decision log, it also
says on how many turns the policy makes that router's decision, and lists the first that
differ.

Example:
  replay backtest traces/`,
		Flags:  slices.Concat(replayFlags(), outputFlags()),
		Action: runner(backtestJob),
	}
}

func backtestJob(t *task) (*result, error) {
	p, err := t.onePolicy()
	if err != nil {
		return nil, err
	}
	set, err := t.open(namedPaths, traces.Options{AllowNoCalls: true}, &t.engine)
	if err != nil {
		return nil, err
	}
	b, err := diagnose.Backtest(t.Context, set,
		diagnose.BacktestOptions{Options: t.engine, Policy: p, Decisions: set.Decisions()})
	if err != nil {
		return nil, err
	}
	return &result{record: b, notes: b.Notes}, nil
}
