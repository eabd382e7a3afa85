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
)

const (
	categoryReport = "Report"
	categoryCheck  = "Cost check for CI"
)

// compareFlags are those of the main job.
func compareFlags() []cli.Flag {
	return slices.Concat(replayFlags(), gateFlags(), groupingFlags(), evidenceFlags(), verdictFlags(),
		outputFlags(), []cli.Flag{
			calibrationFlag(), hypothesesFlag(), ledgerFlag(),
		})
}

func hypothesesFlag() cli.Flag {
	return &cli.BoolFlag{
		Name: "hypotheses", Category: categoryReport, DisableDefaultText: true,
		Usage: "test six claims about routing, H1 to H6, on these traces",
	}
}

func groupingFlags() []cli.Flag {
	return []cli.Flag{
		&cli.StringFlag{
			Name: "by", Category: categoryReport,
			Usage: "break the costs down by a `LABEL` such as project, or by " + strings.Join(replay.Dimensions(), ", "),
		},
		&cli.StringFlag{
			Name: "cluster", Category: categoryReport,
			Usage: "resample the values of a `LABEL`, not single sessions, for the interval",
		},
	}
}

func evidenceFlags() []cli.Flag {
	return []cli.Flag{
		&cli.BoolFlag{
			Name: "hindsight", Category: categoryReport, DisableDefaultText: true,
			Usage: "add the ceiling: the cheapest tiers that never serve a turn below its signal",
		},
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
		&cli.StringFlag{
			Name: "require", Category: categoryCheck,
			Usage: "the `CHECK` to make, cheaper or no-dearer; exit 1 if it fails, and 3 if the evidence is too weak",
		},
		&cli.StringFlag{
			Name: "tolerance", Category: categoryCheck,
			Usage: "the `PERCENT` more that no-dearer lets the policy cost (default 0)",
		},
		&cli.StringFlag{
			Name: "max-underserved", Category: categoryCheck,
			Usage: "the `PERCENT` of routed calls that may be served below their signal",
		},
		&cli.StringFlag{
			Name: "max-unknown", Category: categoryCheck,
			Usage: "the `PERCENT` of sessions that may have any UNKNOWN cost (default: only what could sway the result counts)",
		},
		&cli.BoolFlag{
			Name: "allow-estimates", Category: categoryCheck, DisableDefaultText: true,
			Usage: "accept estimated signals, turns and outputs, and synthetic traces",
		},
	}
}

// percentFlag reads a flag written as 5 or 5%. It is nil if the flag is not set.
func percentFlag(t *task, name string) (*float64, error) {
	if !t.IsSet(name) {
		return nil, nil
	}
	percent, err := strconv.ParseFloat(strings.TrimSuffix(t.String(name), "%"), 64)
	if within := percent >= 0 && percent <= 100; err != nil || !within {
		return nil, fmt.Errorf("--%s %s: write a percentage from 0 to 100, such as 5%%", name, t.String(name))
	}
	return &percent, nil
}

// readRequirement reads requireFlags. It is nil if nothing is required.
func readRequirement(t *task) (*compare.Requirement, error) {
	if !t.IsSet("require") {
		if i := slices.IndexFunc(requireFlags(), func(f cli.Flag) bool { return t.IsSet(f.Names()[0]) }); i >= 0 {
			return nil, fmt.Errorf("--%s belongs to a cost check; add --require cheaper or --require no-dearer",
				requireFlags()[i].Names()[0])
		}
		return nil, nil
	}
	check, valid := t.String("require"), []string{report.RequireCheaper, report.RequireNoDearer}
	if !slices.Contains(valid, check) {
		return nil, fmt.Errorf("--require: %w", &model.UnknownNameError{What: "check", Name: check, Valid: valid})
	}
	if check != report.RequireNoDearer && t.IsSet("tolerance") {
		return nil, errors.New("--tolerance belongs to --require no-dearer; a policy that is cheaper needs none")
	}
	underserved, err1 := percentFlag(t, "max-underserved")
	unknown, err2 := percentFlag(t, "max-unknown")
	tolerance, err3 := percentFlag(t, "tolerance")
	q := &compare.Requirement{
		NoDearer: check == report.RequireNoDearer, MaxUnderservedPct: underserved, MaxUnknownPct: unknown,
		AllowEstimates: t.Bool("allow-estimates"),
	}
	if tolerance != nil {
		q.TolerancePct = *tolerance
	}
	return q, errors.Join(err1, err2, err3)
}

func (t *task) compareOptions() (opts compare.Options, err error) {
	opts = compare.Options{
		Options: t.engine, Hindsight: t.Bool("hindsight"), Seed: t.Uint64("seed"),
		Cluster: table.ColumnName(t.String("cluster")), Baselines: t.StringSlice("baseline"),
	}
	if opts.Policies, err = t.policies(); err != nil {
		return opts, err
	}
	if opts.Calibration, err = t.calibration(); err != nil {
		return opts, err
	}
	opts.Require, err = readRequirement(t)
	return opts, err
}

// compareJob gives the main job, on the traces that find opens.
func compareJob(find finder) job {
	return func(t *task) (*result, error) {
		opts, err := t.compareOptions()
		if err != nil {
			return nil, err
		}
		if p := &opts.Policies[0]; t.Bool("hypotheses") && p.RoutingOff {
			return nil, fmt.Errorf("--hypotheses are claims about a gate, and %s does not route; "+
				"name a policy that does, such as %s", p.Name, policy.Default)
		}
		ledger, err := openLedger(t.out, t.String("ledger"))
		if err != nil {
			return nil, err
		}
		set, err := t.open(find, t.firstScreenOptions(), &opts.Options)
		if err != nil {
			return nil, err
		}
		if err := ledger.receive(set, &opts.Options); err != nil {
			return nil, err
		}
		opts.Hypotheses = t.Bool("hypotheses")
		run, err := compareWithGate(t, set, opts)
		if err != nil {
			return nil, err
		}
		return runResult(run), ledger.close()
	}
}

// runResult gives the main job's report, with the outcome of any check as the exit status.
func runResult(run *report.Run) *result {
	r := &result{record: run, notes: run.Notes}
	if check := run.Check; check != nil {
		r.status = statusOf(check.Outcome)
		r.reasons = []string{fmt.Sprintf("--require %s: %s: %s",
			check.Require, check.Outcome, strings.Join(check.Reasons, "; "))}
	}
	return r
}
