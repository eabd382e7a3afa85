package main

import (
	"errors"
	"fmt"
	"io"
	"path/filepath"
	"slices"

	"github.com/urfave/cli/v2"

	"github.com/replay/replay/model"
	"github.com/replay/replay/model/decision"
	"github.com/replay/replay/model/policy"
	"github.com/replay/replay/model/report"
	"github.com/replay/replay/replay/decisions"
	"github.com/replay/replay/scenarios/skills"
	"github.com/replay/replay/traces/routers"
)

const categorySweep = "Sweep"

func decisionsCommand() *cli.Command {
	return &cli.Command{
		Name:      "decisions",
		Usage:     "replay a skill router, a question router or a cascade on labelled cases",
		UsageText: "replay decisions [flags] FILE...\nreplay decisions [flags] --sample",
		Description: `Decides recorded cases again under other thresholds, and scores them against their
labels. A FILE is a JSON recording, a cascade's table in CSV or Parquet, or askjev's
cases or one of its reports. Further recordings, or further policies, are compared
with the first, case by case. A gated case that fails exits 1.

Example:
  replay decisions --sample --vary confidence=0.5:0.8:0.05 -o report.html
  replay decisions --policy cascade --set first=small --set second=large answers.csv
  replay decisions --policy questions cases.json report1.json report2.json
  replay decisions --policy skills-1.0 --policy skills-1.1 old.json new.json`,
		Flags: slices.Concat(priceFlags(), outputFlags(), []cli.Flag{
			&cli.BoolFlag{Name: "sample", Usage: "replay a generated recording of a skill router, in place of a FILE"},
			&cli.StringSliceFlag{
				Name: "policy", Category: categoryPolicy,
				Usage: "replay under `NAME|FILE`: one for all recordings, or one for each (default: the one that suits each)",
			},
			&cli.StringSliceFlag{
				Name: "set", Category: categoryPolicy,
				Usage: "change a key of the first policy, as `KEY=VALUE`; \"replay policies skills-1.0\" lists that one's",
			},
			&cli.StringSliceFlag{
				Name: "vary", Category: categorySweep,
				Usage: "vary a policy key, as `KEY=FROM:TO:STEP` or KEY=A,B,C",
			},
			&cli.StringFlag{
				Name: "choose-on", Value: string(decision.Dev), Category: categorySweep,
				Usage: "choose on this `SPLIT`; test stamps the report \"test set reused\"",
			},
			&cli.StringFlag{
				Name: "max-wrong", Category: categorySweep, Usage: "choose only within this `PERCENT` of wrong routes",
			},
			saveYAMLFlag("write a sweep's recommended policy to `FILE`, if it holds"),
			&cli.StringFlag{
				Name: "save-recording", Category: categoryOutput,
				Usage: "write the first recording to `FILE`, in the JSON form",
			},
		}),
		Action: runner(decisionsJob),
	}
}

func decisionsJob(t *task) (*result, error) {
	opts, err := decisionOptions(t)
	if err != nil {
		return nil, err
	}
	policies, err := decisionPolicies(t)
	if err != nil {
		return nil, err
	}
	recordings, err := readRecordings(t, policies, &opts)
	if err != nil {
		return nil, err
	}
	arms, err := decisionArms(recordings, policies, t.StringSlice("set"))
	if err != nil {
		return nil, err
	}
	d, err := decisions.Run(t.Context, arms, opts)
	if err != nil {
		return nil, err
	}
	return decisionsResult(t, d, arms[0])
}

func decisionOptions(t *task) (opts decisions.Options, err error) {
	prices := &t.engine
	opts = decisions.Options{
		Book: prices.Book, PricesAt: prices.PricesAt, RecordedPrices: prices.RecordedPrices, Notes: prices.Input.Notes,
	}
	if opts.Grid, err = policy.ParseGrid(t.StringSlice("vary")); err != nil {
		return opts, fmt.Errorf("--vary: %w", err)
	}
	for _, flag := range []string{"choose-on", "max-wrong", "save-policy"} {
		if t.IsSet(flag) && len(opts.Grid) == 0 {
			return opts, fmt.Errorf("--%s belongs to a sweep; add a key to vary, as --vary KEY=FROM:TO:STEP", flag)
		}
	}
	split := decision.Split(t.String("choose-on"))
	if opts.ChooseOnTest = split == decision.Test; !opts.ChooseOnTest && split != decision.Dev {
		return opts, fmt.Errorf("--choose-on: %w",
			&model.UnknownNameError{
				What: "split", Name: string(split), Valid: []string{string(decision.Dev), string(decision.Test)},
			})
	}
	opts.MaxWrongPct, err = percentFlag(t, "max-wrong")
	return opts, err
}

func decisionPolicies(t *task) (policies []policy.Decision, err error) {
	for _, name := range t.StringSlice("policy") {
		p, err := policy.BuiltinDecision(name)
		if err != nil && isPolicyFile(name, nil) {
			p, err = readFile(name, policy.ReadDecision)
		}
		if err != nil {
			return nil, fmt.Errorf("--policy: %w", err)
		}
		policies = append(policies, p)
	}
	return policies, nil
}

// readRecordings reads the files, and describes them in opts. With --sample it generates
// the recording of each policy's questions instead.
func readRecordings(t *task, policies []policy.Decision, opts *decisions.Options) (recordings []routers.Named, err error) {
	switch sample := t.Bool("sample"); {
	case sample == (t.NArg() > 0):
		return nil, errors.New(`give either the files of a recording, or --sample; see "replay decisions --help"`)
	case sample:
		for i := range max(1, len(policies)) {
			reworded := i < len(policies) && policies[i].Skills.QuestionSet == "1.1"
			recordings = append(recordings,
				routers.Named{Name: "the sample", Recording: skills.Generate(skills.Options{Reworded: reworded})})
		}
		return recordings, nil
	}
	var files []routers.File
	for _, name := range t.Args().Slice() {
		data, err := readFile(name, readAll)
		if err != nil {
			return nil, err
		}
		files = append(files, routers.File{Name: name, Data: data})
		opts.Files = append(opts.Files, describeFile(name, data))
	}
	return routers.Read(files...)
}

// decisionArms pairs recordings with policies. Where there is one of either, it serves all
// of the other.
func decisionArms(recordings []routers.Named, policies []policy.Decision, set []string) ([]decisions.Arm, error) {
	if len(policies) > 1 && len(recordings) > 1 && len(policies) != len(recordings) {
		return nil, fmt.Errorf("there are %d policies for %d recordings; give one --policy, or one for each recording",
			len(policies), len(recordings))
	}
	arms := make([]decisions.Arm, max(len(recordings), len(policies)))
	for i := range arms {
		rec := recordings[i%len(recordings)]
		arm := decisions.Arm{Name: shortName(rec.Name, recordings), Recording: rec.Recording}
		var err error
		if len(policies) > 0 {
			arm.Policy = policies[i%len(policies)]
		} else if arm.Policy, err = policy.DecisionFor(&rec.Setup); err != nil {
			return nil, err
		}
		if i == 0 || len(policies) < 2 {
			if err := setAll("--set", set, arm.Policy.Set); err != nil {
				return nil, err
			}
		}
		if _, err := arm.Policy.Gate(rec.Recording); err != nil && i > 0 && len(policies) == 1 {
			return nil, fmt.Errorf("%s: %w. Give a --policy for each recording, or none to have each take its own",
				arm.Name, err)
		}
		// Where one file does not tell the arms apart, their policies do.
		if len(policies) > 1 && !slices.ContainsFunc(recordings, func(r routers.Named) bool { return r.Name != rec.Name }) {
			if arm.Name = arm.Policy.Name; len(arm.Policy.Changed()) > 0 {
				arm.Name += "*"
			}
		}
		arms[i] = arm
	}
	return arms, nil
}

// shortName drops a file's folder, unless that tells it from another.
func shortName(path string, all []routers.Named) string {
	sharesName := func(r routers.Named) bool { return r.Name != path && filepath.Base(r.Name) == filepath.Base(path) }
	if slices.ContainsFunc(all, sharesName) {
		return path
	}
	return filepath.Base(path)
}

// decisionsResult gives the report, and saves the recording and the chosen policy if asked.
func decisionsResult(t *task, d *report.Decisions, first decisions.Arm) (*result, error) {
	if err := t.out.attach("save-recording", func(w io.Writer) error { return routers.Write(w, first.Recording) }); err != nil {
		return nil, err
	}
	chosen := d.Sweep != nil && d.Sweep.Chosen != nil
	if chosen {
		first.Policy.TestSetReused = d.TestSetReused
		if err := savePolicy(t.out, &first.Policy, d.Sweep.Chosen.Settings); err != nil {
			return nil, err
		}
	}
	r := &result{record: d, notes: d.Notes}
	if name := t.String("save-policy"); d.Check != nil && d.Check.Outcome != report.Passed {
		r.status, r.reasons = statusOf(d.Check.Outcome), d.Check.Reasons
	} else if name != "" && !chosen {
		r.status = exitLacking
		r.reasons = []string{name + " was not written, since no point was chosen; the report's notes say why"}
	}
	return r, nil
}
