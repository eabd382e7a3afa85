package main

import (
	"slices"
	"strings"

	"github.com/urfave/cli/v2"

	"github.com/replay/replay/model/policy"
	"github.com/replay/replay/model/report"
	"github.com/replay/replay/replay/advise"
	"github.com/replay/replay/traces"
)

func adviseCommand() *cli.Command {
	// Advice chooses the policy itself.
	notTaken := refuseFlags(`is not for advise, which tries its own changes to what was recorded; give it to "replay PATH"`, policyFlags()...)
	taken := slices.DeleteFunc(replayFlags(), func(f cli.Flag) bool {
		return slices.ContainsFunc(notTaken, func(refused cli.Flag) bool { return refused.Names()[0] == f.Names()[0] })
	})
	return &cli.Command{
		Name: "advise", Category: groupStart,
		Usage:     "say where the money went, and what would save it",
		UsageText: "replay advise [flags] [PATH...]",
		Description: `Splits the recorded bill by cause, replays each change that could lower it, and ranks
them, each with how sure its saving is and how to turn it on. With no PATH it reads the
agents' usual folders.

Example:
  replay advise
  replay advise --since 2026-12-01 -o advice.html --save-policy advised.yaml traces/`,
		Flags: slices.Concat(taken, notTaken, outputFlags(), []cli.Flag{
			calibrationFlag(),
			&cli.StringFlag{Name: "by", Category: categoryReport, Usage: "also break the bill down by a `LABEL`, or by day, week, month, model, provider, session or thread"},
			&cli.BoolFlag{Name: "slow-tiers", Category: categoryReport, DisableDefaultText: true, Usage: "also try the service tiers flex and batch, which answer late"},
			&cli.Uint64Flag{Name: "seed", Value: 1, Category: categoryReport, Usage: "seed the bootstrap with `N`"},
			&cli.StringFlag{Name: "save-policy", Category: categoryOutput, Usage: "write the advised changes together to a policy `FILE`"},
		}),
		Action: adviseAction,
	}
}

func adviseAction(c *cli.Context) error {
	t, err := startTask(c)
	if err != nil {
		return err
	}
	defer t.out.close()
	opts := advise.Options{Options: t.opts, SlowTiers: c.Bool("slow-tiers"), Seed: t.Seed}
	if opts.Calibration, err = t.calibration(); err != nil {
		return err
	}
	open := openPaths
	if c.NArg() == 0 {
		folders, err := traces.UsualFolders()
		if err != nil {
			return err
		}
		say(c.App.ErrWriter, "Reading %s", strings.Join(folders, ", "))
		open = func(c *cli.Context, how traces.Options) (*traces.Set, error) {
			how.AllowEmptyPaths = true // an agent may be installed and not yet used
			return traces.Open(c.Context, folders, how)
		}
	}
	var advice *report.Advice
	err = t.read(open, traces.Options{}, &opts.Options, func(set *traces.Set) (err error) {
		advice, err = advise.Run(c.Context, set, opts)
		return err
	})
	if err != nil {
		return err
	}
	base, err := policy.Builtin(advise.BasePolicy)
	if err != nil {
		return err
	}
	if err := savePolicy(t.out, &base, advice.Together.Settings); err != nil {
		return err
	}
	return t.out.write(advice, advice.Notes)
}
