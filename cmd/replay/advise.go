package main

import (
	"io"
	"slices"

	"github.com/urfave/cli/v2"

	"github.com/replay/replay/model/policy"
	"github.com/replay/replay/replay/advise"
)

func adviseCommand() *cli.Command {
	// Advice chooses the policy itself.
	notTaken := refuseFlags(
		`is not for advise, which tries its own changes to what was recorded; give it to "replay PATH"`, policyFlags()...)
	return &cli.Command{
		Name:      "advise",
		Usage:     "say what would lower the bill, with the lines to paste",
		UsageText: "replay advise [flags] [PATH...]",
		Description: `Replays each change that could lower the bill of the last 30 days, and lists those that
do, the least risky first: what each saves, how sure that is, and the line that turns it on.
With no PATH it reads the agents' usual folders.

Example:
  replay advise
  replay advise --since 2026-12-01 -o advice.html --save-policy advised.yaml traces/`,
		Flags: slices.Concat(without(replayFlags(), "policy", "set"), notTaken, outputFlags(), []cli.Flag{
			calibrationFlag(),
			&cli.StringFlag{Name: "by", Category: categoryReport,
				Usage: "also break the bill down by a `LABEL`, or by day, week, month, model, provider, session or thread"},
			&cli.BoolFlag{Name: "slow-tiers", Category: categoryReport, DisableDefaultText: true,
				Usage: "also try the service tiers flex and batch, which answer late"},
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
	set, err := t.open(pathsOrUsualFolders, t.firstScreenOptions(), &opts.Options)
	if err != nil {
		return nil, err
	}
	advice, err := advise.Run(t.Context, set, opts)
	if err != nil {
		return nil, err
	}
	return &result{record: advice, notes: advice.Notes}, t.out.attach("save-policy", func(w io.Writer) error {
		return writeAdvised(w, advice.Together.Settings)
	})
}

// writeAdvised writes a policy file that holds only what the advice changes.
func writeAdvised(w io.Writer, settings map[string]string) error {
	base, err := policy.Builtin(advise.BasePolicy)
	if err != nil {
		return err
	}
	advised := base
	if err := setEach(&advised, settings); err != nil {
		return err
	}
	extends := []policy.Setting{{Key: "extends", Value: advise.BasePolicy}}
	return policy.WriteYAML(w, append(extends, policy.Changes(base.Settings(), advised.Settings())...))
}
