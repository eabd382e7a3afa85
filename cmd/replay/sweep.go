package main

import (
	"errors"
	"fmt"
	"slices"

	"github.com/urfave/cli/v2"

	"github.com/replay/replay/model/policy"
	"github.com/replay/replay/model/report"
	"github.com/replay/replay/replay/sweep"
)

func sweepCommand() *cli.Command {
	return &cli.Command{
		Name:      "sweep",
		Usage:     "replay many policies or assumptions in one pass",
		UsageText: "replay sweep --vary KEY=VALUES | --search N [flags] PATH...",
		Description: fmt.Sprintf(`Replays every combination of the values, up to %d, or the N that a search picks,
and ranks them on cost against the share of calls served below their signal. On 70%% of
the sessions it chooses the cheapest that is within --max-underserved by a margin, and
checks it on the other 30%%.

Example:
  replay sweep --vary remaining_turns=1:10:1 --vary upgrade=always,triggered traces/
  replay sweep --policy router.env --search 2000 --save-policy tuned.env traces/`, policy.MaxPoints),
		Flags: slices.Concat(replayFlags(), evidenceFlags(), outputFlags(), []cli.Flag{
			varyFlag(), savePolicyFlag(), calibrationFlag(),
			&cli.IntFlag{
				Name: "search", Category: categoryPolicy, DefaultText: "the whole grid",
				Usage: "replay only `N` points, picked in search of the frontier; with no --vary, from the gate's thresholds",
			},
			&cli.StringFlag{
				Name: "max-underserved", Category: categoryPolicy,
				Usage: "recommend only within this `PERCENT` of underserved calls (default: the starting policy's)",
			},
		}),
		Action: runner(sweepJob),
	}
}

func varyFlag() cli.Flag {
	return &cli.StringSliceFlag{
		Name: "vary", Category: categoryPolicy,
		Usage: "vary a policy key, an assumption or prices.MODEL, as `KEY=FROM:TO:STEP` or KEY=A,B,C",
	}
}

// refusedSearchFlag lets shard say why it takes no --search.
func refusedSearchFlag() cli.Flag {
	return &cli.StringFlag{Name: "search", Hidden: true, Action: func(*cli.Context, string) error {
		return errors.New(`--search cannot be sharded, since each round needs the last one's results on all sessions; ` +
			`run "replay sweep --search" on a sample, and shard a --vary grid around its choice`)
	}}
}

func (t *task) sweepOptions() (opts sweep.Options, err error) {
	opts = sweep.Options{Options: t.engine, Search: t.Int("search"), Hindsight: t.Bool("hindsight"), Seed: t.Uint64("seed")}
	parse := policy.ParseGrid
	switch {
	case opts.Search > 0:
		parse = policy.ParseSpace
	case t.IsSet("search"):
		return opts, fmt.Errorf("--search %d: write the number of points to replay, such as 2000", opts.Search)
	case !t.IsSet("vary"):
		return opts, errors.New("a sweep needs a key to vary, such as --vary remaining_turns=1:10:1, or --search 2000")
	}
	if opts.Grid, err = parse(t.StringSlice("vary")); err != nil {
		return opts, fmt.Errorf("--vary: %w", err)
	}
	if opts.Policy, err = t.onePolicy(); err != nil {
		return opts, err
	}
	if opts.Calibration, err = t.calibration(); err != nil {
		return opts, err
	}
	if opts.MaxUnderservedPct, err = percentFlag(t, "max-underserved"); err != nil {
		return opts, err
	}
	if err := opts.Check(t.Context); err != nil {
		return opts, err
	}
	return opts, t.checkSavable(&opts)
}

func sweepJob(t *task) (*result, error) {
	opts, err := t.sweepOptions()
	if err != nil {
		return nil, err
	}
	set, err := t.open(namedPaths, t.firstScreenOptions(), &opts.Options)
	if err != nil {
		return nil, err
	}
	s, err := sweep.Run(t.Context, set, opts)
	if err != nil {
		return nil, err
	}
	return sweepResult(t, s, opts.Policy)
}

// sweepResult gives a sweep's report, and saves the recommended policy if that was asked for and holds.
func sweepResult(t *task, s *report.Sweep, start policy.Policy) (*result, error) {
	r, name := &result{record: s, notes: s.Notes}, t.String("save-policy")
	var why string
	switch {
	case name == "":
		return r, nil
	case s.Recommended == nil:
		why = s.Notes[0].Text
	case !s.Recommended.Holds:
		why = "The chosen point does not hold on the held-out sessions: " + s.Recommended.Why + "."
	default:
		return r, t.saveTuned(start, s.Recommended.Settings)
	}
	r.status, r.reasons = exitLacking, []string{name + " was not written. " + why}
	return r, nil
}
