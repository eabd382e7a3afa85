package main

import (
	"errors"
	"fmt"
	"io"
	"slices"

	"github.com/urfave/cli/v2"

	"github.com/replay/replay/model/policy"
	"github.com/replay/replay/model/report"
	"github.com/replay/replay/replay"
	"github.com/replay/replay/replay/sweep"
	"github.com/replay/replay/traces"
)

func sweepCommand() *cli.Command {
	return &cli.Command{
		Name: "sweep", Category: groupTune,
		Usage:     "replay many policies or assumptions in one pass",
		UsageText: "replay sweep --vary KEY=VALUES | --search N [flags] PATH...",
		Description: fmt.Sprintf(`Replays every combination of the values, up to %d, or the N that a search picks,
and ranks them on cost against the share of calls served below their signal. On 70%% of
the sessions it chooses the cheapest that is within --max-underserved by a margin, and
checks it on the other 30%%.

Example:
  replay sweep --vary remaining_turns=1:10:1 --vary upgrade=always,triggered traces/
  replay sweep --search 2000 --max-underserved 20 --save-policy tuned.yaml traces/`, policy.MaxPoints),
		Flags: slices.Concat(replayFlags(), evidenceFlags(), outputFlags(), []cli.Flag{
			varyFlag(), savePolicyFlag(), calibrationFlag(),
			&cli.IntFlag{Name: "search", Category: categoryPolicy, DefaultText: "the whole grid", Usage: "replay only `N` points, picked in search of the frontier; with no --vary, from the gate's thresholds"},
			&cli.StringFlag{Name: "max-underserved", Category: categoryPolicy, Usage: "recommend only within this `PERCENT` of underserved calls (default: the starting policy's)"},
		}),
		Action: sweepAction,
	}
}

func varyFlag() cli.Flag {
	return &cli.StringSliceFlag{Name: "vary", Category: categoryPolicy, Usage: "vary a policy key, an assumption or prices.MODEL, as `KEY=FROM:TO:STEP` or KEY=A,B,C"}
}

// refusedSearchFlag lets shard say why it takes no --search.
func refusedSearchFlag() cli.Flag {
	return &cli.StringFlag{Name: "search", Hidden: true, Action: func(*cli.Context, string) error {
		return errors.New(`--search cannot be sharded, since each round needs the last one's results on all sessions; run "replay sweep --search" on a sample, and shard a --vary grid around its choice`)
	}}
}

func savePolicyFlag() cli.Flag {
	return &cli.StringFlag{Name: "save-policy", Category: categoryOutput, Usage: "write a sweep's recommended policy to `FILE`, if it holds"}
}

func (r *recipe) sweepOptions(c *cli.Context, engine replay.Options) (opts sweep.Options, err error) {
	opts = sweep.Options{Options: engine, Search: c.Int("search"), Hindsight: r.Hindsight, Seed: r.Seed}
	parse := policy.ParseGrid
	switch {
	case opts.Search > 0:
		parse = policy.ParseSpace
	case c.IsSet("search"):
		return opts, fmt.Errorf("--search %d: write the number of points to replay, such as 2000", opts.Search)
	case len(r.Vary) == 0:
		return opts, errors.New("a sweep needs a key to vary, such as --vary remaining_turns=1:10:1, or --search 2000")
	}
	if opts.Grid, err = parse(r.Vary); err != nil {
		return opts, fmt.Errorf("--vary: %w", err)
	}
	if opts.Policy, err = r.onePolicy(); err != nil {
		return opts, err
	}
	if opts.Calibration, err = r.calibration(); err != nil {
		return opts, err
	}
	if opts.MaxUnderservedPct, err = percentFlag(c, "max-underserved"); err != nil {
		return opts, err
	}
	return opts, opts.Check(c.Context)
}

func sweepAction(c *cli.Context) error {
	t, err := startTask(c)
	if err != nil {
		return err
	}
	defer t.out.close()
	opts, err := t.sweepOptions(c, t.opts)
	if err != nil {
		return err
	}
	var s *report.Sweep
	err = t.read(openPaths, traces.Options{}, &opts.Options, func(set *traces.Set) (err error) {
		s, err = sweep.Run(c.Context, set, opts)
		return err
	})
	if err != nil {
		return err
	}
	return writeSweep(t.out, s, opts.Policy)
}

// writeSweep writes the report, and the recommended policy if that was asked for and holds.
func writeSweep(out *output, s *report.Sweep, winner policy.Policy) error {
	name, holds := out.c.String("save-policy"), s.Recommended != nil && s.Recommended.Holds
	if name != "" && holds {
		if err := savePolicy(out, &winner, s.Recommended.Settings); err != nil {
			return err
		}
	}
	if err := out.write(s, s.Notes); err != nil {
		return err
	}
	if name == "" || holds {
		return nil
	}
	why := s.Notes[0].Text
	if s.Recommended != nil {
		why = "The chosen point does not hold on the held-out sessions: " + s.Recommended.Why + "."
	}
	say(out.c.App.ErrWriter, "replay: %s was not written. %s", name, why)
	return exitLacking
}

// A settable is a policy of any sort.
type settable interface {
	Set(key, value string) error
	Settings() []policy.Setting
}

// savePolicy changes a policy to a sweep's choice, and writes it where --save-policy says.
func savePolicy(out *output, p settable, chosen map[string]string) error {
	for key, value := range chosen {
		if err := p.Set(key, value); err != nil {
			return err
		}
	}
	return out.attach("save-policy", func(w io.Writer) error { return policy.WriteYAML(w, p.Settings()) })
}
