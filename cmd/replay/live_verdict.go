package main

import (
	"errors"
	"fmt"

	"github.com/urfave/cli/v2"

	"github.com/replay/replay/model/report"
	"github.com/replay/replay/replay/live"
	"github.com/replay/replay/traces"
)

func liveVerdictCommand() *cli.Command {
	return &cli.Command{
		Name:      "verdict",
		Usage:     "judge a table of live runs: quality first, then cost",
		UsageText: "replay live verdict [flags] RUNS [TRACES...]",
		Description: `RUNS has a row for each run: task, arm, accepted, and cost_usd or a session to price from
the traces. A claim of savings needs acceptance within the margin, a saving above zero,
no loss on a critical task, and traces that show a sound router.

Example:
  replay live verdict --plan plan.json runs.csv traces/
  replay live verdict --arm router --baseline opus runs.csv

Exit status: 0 savings are shown; 1 a criterion failed; 3 evidence is lacking.`,
		Flags: append(liveFlags(),
			&cli.StringFlag{
				Name: "arm", Category: categoryExperiment,
				Usage: "the `ARM` on trial (default: the plan's, or the policy's name)",
			},
			&cli.StringSliceFlag{
				Name: "baseline", Category: categoryExperiment,
				Usage: "judge it against this `ARM` (default: the plan's, or fixed-strong and fixed-balanced)",
			},
			&cli.StringFlag{
				Name: "plan", Category: categoryExperiment,
				Usage: "hold the runs to this JSON `FILE` from \"replay live plan\", and take its baselines, margin, " +
					"policy and seed",
			},
		),
		Action: runner(liveVerdictJob),
	}
}

func liveVerdictJob(t *task) (*result, error) {
	if t.NArg() == 0 {
		return nil, errors.New(`name the table of runs; "replay live plan -o runs.csv" writes one to fill in`)
	}
	opts, err := readVerdictOptions(t)
	if err != nil {
		return nil, err
	}
	runs, err := readRuns(t, &opts.Input)
	if err != nil {
		return nil, err
	}
	if t.NArg() > 1 {
		if opts.Traces, err = t.open(pathsAfterRuns, traces.Options{}, &opts.Options); err != nil {
			return nil, err
		}
	}
	v, err := live.Judge(t.Context, runs, opts)
	if err != nil {
		return nil, err
	}
	return &result{record: v, notes: v.Notes, status: statusOf(v.Outcome)}, nil
}

func readVerdictOptions(t *task) (opts live.Options, err error) {
	opts = live.Options{Options: t.engine, Arm: t.String("arm"), Baselines: t.StringSlice("baseline"), Seed: t.Uint64("seed")}
	if opts.MarginPP, err = marginFlag(t); err != nil {
		return opts, err
	}
	if t.IsSet("policy") || t.IsSet("set") {
		p, err := t.onePolicy()
		if err != nil {
			return opts, err
		}
		opts.Policy = &p
	}
	if !t.IsSet("plan") {
		return opts, nil
	}
	name := t.String("plan")
	record, err := readFile(name, report.Read)
	if err != nil {
		return opts, fmt.Errorf("--plan: %w", err)
	}
	t.out.inputs = append(t.out.inputs, name)
	switch opts.Plan, _ = record.(*report.Plan); {
	case opts.Plan == nil:
		return opts, fmt.Errorf(`--plan: %s is another kind of report; give the file that "replay live plan -o `+
			`plan.json" wrote`, name)
	case t.IsSet("seed") && t.Uint64("seed") != opts.Plan.Provenance.Seed:
		return opts, fmt.Errorf("the plan froze the seed %d; leave out --seed", opts.Plan.Provenance.Seed)
	}
	return opts, nil
}
