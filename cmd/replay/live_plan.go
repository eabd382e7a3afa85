package main

import (
	"cmp"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/urfave/cli/v2"

	"github.com/replay/replay/model"
	"github.com/replay/replay/model/report"
	"github.com/replay/replay/model/table"
	"github.com/replay/replay/replay/live"
	"github.com/replay/replay/scenarios"
)

const (
	presetPilot    = "pilot"
	presetWorkload = "workload"
	presetShapes   = "shapes"
)

// presetTasks names the tasks and shapes of the catalogue that each preset runs.
var presetTasks = map[string][]string{
	presetPilot:  {"T01", "T04", "T06", "T08", "T11", "T12"},
	presetShapes: {"S4", "S5", "S6", "S7", "S8", "S9", "S10"},
}

func livePlanCommand() *cli.Command {
	return &cli.Command{
		Name:      "plan",
		Usage:     "write the schedule of an experiment, and freeze its terms",
		UsageText: "replay live plan [flags] -o plan.json -o runs.csv",
		Description: `Schedules every task under both fixed arms, effort-only and each policy, in an order
drawn from the seed. The CSV is the table to fill in, and the JSON is the frozen plan
that "replay live verdict --plan" takes. The preset calibration runs each of your tasks
once under fixed-strong and fixed-balanced, for "replay live calibrate". To forecast
a policy, run it too, with --arm.

Example:
  replay live plan --preset pilot -o plan.json -o runs.csv
  replay live plan --tasks tasks.csv --freeze revision=4f2a9c1 --freeze prompts=@prompts.md`,
		Flags: append(liveFlags(),
			&cli.StringFlag{
				Name: "preset", Category: categoryExperiment,
				Usage: "the `NAME` of the plan: pilot (six built-in tasks), shapes (S4 to S10), or for --tasks, " +
					"workload or calibration",
			},
			&cli.StringSliceFlag{
				Name: "arm", Category: categoryExperiment,
				Usage: "also run this `ARM`: fixed-cheap, per-call or, in a calibration, a policy",
			},
			&cli.StringSliceFlag{
				Name: "baseline", Category: categoryExperiment,
				Usage: "run this `ARM`, and hold the verdict to it (default: fixed-strong and fixed-balanced)",
			},
			&cli.StringFlag{
				Name: "tasks", Category: categoryExperiment,
				Usage: "read your own tasks from a `FILE`: task, and any of title, source, difficulty, critical",
			},
			&cli.IntFlag{
				Name: "repeats", DefaultText: "3, or 1 in a calibration", Category: categoryExperiment,
				Usage: "make each run `N` times",
			},
			&cli.StringSliceFlag{
				Name: "cache", Category: categoryExperiment,
				Usage: "start runs only in this `STATE`: cold or warm (default: both, or cold in a calibration)",
			},
			&cli.StringFlag{
				Name: "disagree", Category: categoryExperiment,
				Usage: "the `PERCENT` of pairs expected to end differently, for the tasks needed (default 10)",
			},
			&cli.StringSliceFlag{
				Name: "freeze", Category: categoryExperiment,
				Usage: "record revision, prompts, checks, models, tools or jev, as `KEY=VALUE`; " +
					"KEY=@FILE records the file's SHA-256",
			},
		),
		Action: runner(livePlanJob),
	}
}

func livePlanJob(t *task) (*result, error) {
	if t.NArg() > 0 {
		return nil, fmt.Errorf("live plan takes no argument such as %q; name a preset with --preset, "+
			"or a task list with --tasks", t.Args().First())
	}
	t.out.inputs = append(t.out.inputs, t.String("tasks"))
	for _, name := range t.StringSlice("output") {
		// A file that cannot be read as runs holds none to lose.
		if started, _ := readFile(name, holdsResults); started {
			return nil, fmt.Errorf("%s holds the results of runs, which would be lost; write to another file", name)
		}
	}
	opts, err := readPlanOptions(t)
	if err != nil {
		return nil, err
	}
	plan, err := live.Plan(t.Context, opts)
	if err != nil {
		return nil, err
	}
	return &result{record: plan, notes: plan.Notes}, nil
}

func readPlanOptions(t *task) (opts live.PlanOptions, err error) {
	opts = live.PlanOptions{
		Options: t.engine, Arms: t.StringSlice("arm"), Baselines: t.StringSlice("baseline"),
		Repeats: t.Int("repeats"), Caches: t.StringSlice("cache"), Frozen: map[string]string{}, Seed: t.Uint64("seed"),
	}
	if t.IsSet("repeats") && opts.Repeats < 1 {
		return opts, fmt.Errorf("--repeats %d: write 1 or more", opts.Repeats)
	}
	if opts.Policies, err = t.policies(); err != nil {
		return opts, err
	}
	if opts.Preset, opts.Tasks, err = readTasks(t); err != nil {
		return opts, err
	}
	if opts.MarginPP, err = marginFlag(t); err != nil {
		return opts, err
	}
	switch disagree, err := percentFlag(t, "disagree"); {
	case err != nil:
		return opts, err
	case disagree != nil && *disagree == 0:
		return opts, errors.New("--disagree 0: live runs always vary; write a share above 0, such as 10%")
	case disagree != nil:
		opts.DisagreePct = *disagree
	}
	return opts, setAll("--freeze", t.StringSlice("freeze"), func(key, value string) error {
		if name, isFile := strings.CutPrefix(value, "@"); isFile {
			text, err := readFile(name, readAll)
			if err != nil {
				return err
			}
			value, t.out.inputs = fmt.Sprintf("sha256:%x", sha256.Sum256(text)), append(t.out.inputs, name)
		}
		opts.Frozen[key] = value
		return nil
	})
}

func readTasks(t *task) (preset string, tasks []report.Task, err error) {
	if t.IsSet("tasks") {
		if preset = cmp.Or(t.String("preset"), presetWorkload); preset != presetWorkload && preset != live.PresetCalibration {
			return "", nil, fmt.Errorf("--tasks is the %s preset; leave out --preset %s", presetWorkload, preset)
		}
		tasks, err = readFile(t.String("tasks"), live.ReadTasks)
		return preset, tasks, err
	}
	switch preset = cmp.Or(t.String("preset"), presetPilot); {
	case preset == presetWorkload || preset == live.PresetCalibration:
		return "", nil, fmt.Errorf("--preset %s runs your own tasks; list them in a table with a column task, "+
			"and add --tasks FILE", preset)
	case presetTasks[preset] == nil:
		return "", nil, fmt.Errorf("--preset: %w",
			&model.UnknownNameError{
				What: "preset", Name: preset, Valid: []string{
					presetPilot, presetWorkload, presetShapes, live.PresetCalibration,
				},
			})
	}
	for _, s := range scenarios.Tasks() {
		tasks = append(tasks, report.Task{
			ID: s.ID, Title: s.Title, Accept: s.Accept, Source: model.Synthetic, Difficulty: string(s.Difficulty),
			Critical: &s.Critical,
		})
	}
	for _, s := range scenarios.Shapes() {
		tasks = append(tasks, report.Task{
			ID: s.ID, Title: s.Title, Accept: s.MustShow, Source: model.Synthetic, Critical: new(false),
		})
	}
	return preset, slices.DeleteFunc(tasks, func(t report.Task) bool {
		return !slices.Contains(presetTasks[preset], t.ID)
	}), nil
}

// holdsResults reports whether a file is a schedule that someone has begun to fill in.
func holdsResults(r io.Reader, name string) (bool, error) {
	t, err := table.NewReader(r, name, table.Schema{Required: []string{"accepted"}, Optional: []string{"cost_usd", "session"}})
	if err != nil {
		return false, err
	}
	for t.Next() {
		if !t.Empty(t.Index("accepted")) || !t.Empty(t.Index("cost_usd")) || !t.Empty(t.Index("session")) {
			return true, nil
		}
	}
	// A damaged row may hide results.
	return t.Err() != nil, nil
}
