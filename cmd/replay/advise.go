package main

import (
	"slices"

	"github.com/urfave/cli/v2"

	"github.com/replay/replay/model/policy"
	"github.com/replay/replay/replay/advise"
	"github.com/replay/replay/traces"
)

func adviseCommand() *cli.Command {
	// Advice chooses the policy itself.
	notTaken := refuseFlags(`is not for advise, which tries its own changes to what was recorded; give it to "replay PATH"`, policyFlags()...)
	return &cli.Command{
		Name:      "advise",
		Usage:     "say where the money went, and what would save it",
		UsageText: "replay advise [flags] [PATH...]",
		Description: `Splits the recorded bill by cause, replays each change that could lower it, and ranks
them, each with how sure its saving is and how to turn it on. With no PATH it reads the
agents' usual folders.

Example:
  replay advise
  replay advise --since 2026-12-01 -o advice.html --save-policy advised.yaml traces/`,
		Flags: slices.Concat(without(replayFlags(), "policy", "set"), notTaken, outputFlags(), []cli.Flag{
			calibrationFlag(),
			&cli.StringFlag{Name: "by", Category: categoryReport, Usage: "also break the bill down by a `LABEL`, or by day, week, month, model, provider, session or thread"},
			&cli.BoolFlag{Name: "slow-tiers", Category: categoryReport, DisableDefaultText: true, Usage: "also try the service tiers flex and batch, which answer late"},
			&cli.Uint64Flag{Name: "seed", Value: 1, Category: categoryReport, Usage: "seed the bootstrap with `N`"},
			saveYAMLFlag("write the advised changes together to a policy `FILE`"),
		}),
		Action: runner(adviseJob),
	}
}

func adviseJob(t *task) (*result, error) {
	calibration, err := t.calibration()
	if err != nil {
		return nil, err
	}
	opts := advise.Options{Options: t.engine, Calibration: calibration, SlowTiers: t.Bool("slow-tiers"), Seed: t.Uint64("seed")}
	set, err := t.open(pathsOrUsualFolders, traces.Options{}, &opts.Options)
	if err != nil {
		return nil, err
	}
	advice, err := advise.Run(t.Context, set, opts)
	if err != nil {
		return nil, err
	}
	base, err := policy.Builtin(advise.BasePolicy)
	if err != nil {
		return nil, err
	}
	return &result{record: advice, notes: advice.Notes}, savePolicy(t.out, &base, advice.Together.Settings)
}
