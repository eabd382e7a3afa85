package main

import (
	"slices"

	"github.com/urfave/cli/v2"

	"github.com/replay/replay/model/report"
	"github.com/replay/replay/replay/diagnose"
	"github.com/replay/replay/traces"
)

func backtestCommand() *cli.Command {
	return &cli.Command{
		Name: "backtest", Category: groupTrust,
		Usage:     "measure the cache model's error on your own traces",
		UsageText: "replay backtest [flags] PATH...",
		Description: `Predicts, blind, each call that follows a real switch, expiry or compaction, and prints
the bias and the absolute error by kind of event. Given a router's decision log, it also
says on how many turns the policy makes that router's decision, and lists the first that
differ.

Example:
  replay backtest traces/`,
		Flags:  slices.Concat(replayFlags(), outputFlags()),
		Action: backtestAction,
	}
}

func backtestAction(c *cli.Context) error {
	t, err := startTask(c)
	if err != nil {
		return err
	}
	defer t.out.close()
	opts := diagnose.BacktestOptions{Options: t.opts}
	if opts.Policy, err = t.onePolicy(); err != nil {
		return err
	}
	var b *report.Backtest
	err = t.read(openPaths, traces.Options{AllowNoCalls: true}, &opts.Options, func(set *traces.Set) (err error) {
		opts.Decisions = set.Decisions()
		b, err = diagnose.Backtest(c.Context, set, opts)
		return err
	})
	if err != nil {
		return err
	}
	return t.out.write(b, b.Notes)
}
