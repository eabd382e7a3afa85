package main

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/urfave/cli/v2"

	"github.com/replay/replay/model"
	"github.com/replay/replay/model/policy"
	"github.com/replay/replay/model/report"
	"github.com/replay/replay/model/table"
	"github.com/replay/replay/replay"
	"github.com/replay/replay/replay/compare"
	"github.com/replay/replay/replay/hypotheses"
	"github.com/replay/replay/traces"
)

const (
	categoryReport = "Report"
	categoryCheck  = "Cost check for CI"
)

// compareFlags are those of the main job.
func compareFlags() []cli.Flag {
	return slices.Concat(replayFlags(), gateFlags(), groupingFlags(), evidenceFlags(), verdictFlags(), outputFlags(), []cli.Flag{
		calibrationFlag(), hypothesesFlag(), ledgerFlag(),
	})
}

func hypothesesFlag() cli.Flag {
	return &cli.BoolFlag{Name: "hypotheses", Category: categoryReport, DisableDefaultText: true, Usage: "test six claims about routing, H1 to H6, on these traces"}
}

func groupingFlags() []cli.Flag {
	return []cli.Flag{
		&cli.StringFlag{Name: "by", Category: categoryReport, Usage: "break the costs down by a `LABEL` such as project, or by " + strings.Join(replay.Dimensions(), ", ")},
		&cli.StringFlag{Name: "cluster", Category: categoryReport, Usage: "resample the values of a `LABEL`, not single sessions, for the interval"},
	}
}

func evidenceFlags() []cli.Flag {
	return []cli.Flag{
		&cli.BoolFlag{Name: "hindsight", Category: categoryReport, DisableDefaultText: true, Usage: "add the ceiling: the cheapest tiers that never serve a turn below its signal"},
		&cli.Uint64Flag{Name: "seed", Value: 1, Category: categoryReport, Usage: "seed the bootstrap with `N`"},
	}
}

// verdictFlags say what the subject is judged against, and how. They change no sum, so merge takes them.
func verdictFlags() []cli.Flag {
	return append(requireFlags(), &cli.StringSliceFlag{
		Name: "baseline", Category: categoryReport,
		Usage: "lead with, and check against, this `ARM`: a further policy, recorded, repriced, fixed-strong or fixed-balanced",
	})
}

func requireFlags() []cli.Flag {
	return []cli.Flag{
		&cli.StringFlag{Name: "require", Category: categoryCheck, Usage: "the `CHECK` to make, cheaper or no-dearer; exit 1 if it fails, and 3 if the evidence is too weak"},
		&cli.StringFlag{Name: "tolerance", Category: categoryCheck, Usage: "the `PERCENT` more that no-dearer lets the policy cost (default 0)"},
		&cli.StringFlag{Name: "max-underserved", Category: categoryCheck, Usage: "the `PERCENT` of routed calls that may be served below their signal"},
		&cli.StringFlag{Name: "max-unknown", Category: categoryCheck, Usage: "the `PERCENT` of sessions that may have an UNKNOWN cost (default 0)"},
		&cli.BoolFlag{Name: "allow-estimates", Category: categoryCheck, DisableDefaultText: true, Usage: "accept estimated signals and outputs, and synthetic traces"},
	}
}

// percentFlag reads a flag written as 5 or 5%. It is nil if the flag is not set.
func percentFlag(c *cli.Context, name string) (*float64, error) {
	if !c.IsSet(name) {
		return nil, nil
	}
	percent, err := strconv.ParseFloat(strings.TrimSuffix(c.String(name), "%"), 64)
	if within := percent >= 0 && percent <= 100; err != nil || !within {
		return nil, fmt.Errorf("--%s %s: write a percentage from 0 to 100, such as 5%%", name, c.String(name))
	}
	return &percent, nil
}

// readRequirement reads requireFlags. It is nil if nothing is required.
func readRequirement(c *cli.Context) (*compare.Requirement, error) {
	if !c.IsSet("require") {
		if i := slices.IndexFunc(requireFlags(), func(f cli.Flag) bool { return c.IsSet(f.Names()[0]) }); i >= 0 {
			return nil, fmt.Errorf("--%s belongs to a cost check; add --require cheaper or --require no-dearer", requireFlags()[i].Names()[0])
		}
		return nil, nil
	}
	check, valid := c.String("require"), []string{report.RequireCheaper, report.RequireNoDearer}
	if !slices.Contains(valid, check) {
		return nil, fmt.Errorf("--require: %w", &model.UnknownNameError{What: "check", Name: check, Valid: valid})
	}
	if check != report.RequireNoDearer && c.IsSet("tolerance") {
		return nil, errors.New("--tolerance belongs to --require no-dearer; a policy that is cheaper needs none")
	}
	underserved, err1 := percentFlag(c, "max-underserved")
	unknown, err2 := percentFlag(c, "max-unknown")
	tolerance, err3 := percentFlag(c, "tolerance")
	q := &compare.Requirement{NoDearer: check == report.RequireNoDearer, MaxUnderservedPct: underserved, AllowEstimates: c.Bool("allow-estimates")}
	if unknown != nil {
		q.MaxUnknownPct = *unknown
	} else {
		q.AllowPartialOutputs = q.AllowEstimates
	}
	if tolerance != nil {
		q.TolerancePct = *tolerance
	}
	return q, errors.Join(err1, err2, err3)
}

func (r *recipe) compareOptions(c *cli.Context, engine replay.Options) (opts compare.Options, err error) {
	opts = compare.Options{Options: engine, Hindsight: r.Hindsight, Seed: r.Seed, Cluster: table.ColumnName(r.Cluster), Baselines: c.StringSlice("baseline")}
	if opts.Policies, err = r.policies(); err != nil {
		return opts, err
	}
	if opts.Calibration, err = r.calibration(); err != nil {
		return opts, err
	}
	opts.Require, err = readRequirement(c)
	return opts, err
}

// compareAction is the main job, on the traces that open finds.
func compareAction(open opener) cli.ActionFunc {
	return func(c *cli.Context) error {
		t, err := startTask(c)
		if err != nil {
			return err
		}
		defer t.out.close()
		opts, err := t.compareOptions(c, t.opts)
		if err != nil {
			return err
		}
		if p := &opts.Policies[0]; c.Bool("hypotheses") && p.RoutingOff {
			return fmt.Errorf("--hypotheses are claims about a gate, and %s does not route; name a policy that does, such as %s", p.Name, policy.Default)
		}
		ledger, err := openLedger(t.out, c.String("ledger"))
		if err != nil {
			return err
		}
		var run *report.Run
		err = t.read(open, traces.Options{}, &opts.Options, func(set *traces.Set) (err error) {
			if err := ledger.receive(set, &opts.Options); err != nil {
				return err
			}
			if run, err = compareWithGate(c, set, opts); err != nil || !c.Bool("hypotheses") {
				return err
			}
			run.Hypotheses, err = hypotheses.Run(c.Context, set, hypotheses.Options{
				Options: opts.Options, Policy: opts.Policies[0], Seed: opts.Seed, Cluster: opts.Cluster,
			})
			return err
		})
		if err != nil {
			return err
		}
		if err := ledger.close(); err != nil {
			return err
		}
		return writeRun(t.out, run)
	}
}

func writeRun(out *output, run *report.Run) error {
	if err := out.write(run, run.Notes); err != nil || run.Check == nil {
		return err
	}
	if run.Check.Outcome != report.Passed {
		say(out.c.App.ErrWriter, "replay: --require %s: %s: %s", run.Check.Require, run.Check.Outcome, strings.Join(run.Check.Reasons, "; "))
	}
	return exitOn(run.Check.Outcome)
}
