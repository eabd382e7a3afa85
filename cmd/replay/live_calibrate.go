package main

import (
	"bytes"
	"errors"
	"fmt"
	"slices"

	"github.com/urfave/cli/v2"

	"github.com/replay/replay/model/report"
	"github.com/replay/replay/replay/live"
	"github.com/replay/replay/traces"
)

func liveCalibrateCommand() *cli.Command {
	return &cli.Command{
		Name:      "calibrate",
		Usage:     "measure how far a replay is from the real bill, for forecasts",
		UsageText: "replay live calibrate [flags] -o FILE.json RUNS TRACES...",
		Description: `RUNS has a row for each run of the same tasks under two or more arms: task, arm, accepted,
and session or cost_usd. The runs of --from need their sessions in TRACES. Each is replayed
under the other arms, and set against what those cost live. About 30 tasks are enough.

Example:
  replay live plan --preset calibration --tasks tasks.csv -o plan.json -o runs.csv
  replay live calibrate -o work.json runs.csv traces/
  replay --calibration work.json traces/`,
		Flags: slices.Concat(policyFlags(), priceFlags(), outputFlags(), []cli.Flag{
			assumeFlag(),
			&cli.StringFlag{
				Name: "from", Value: report.FixedStrong, Category: categoryExperiment,
				Usage: "replay the runs of this `ARM`, which should be the one that your logs were recorded on",
			},
			&cli.Uint64Flag{Name: "seed", Value: 1, Category: categoryExperiment, Usage: "seed the bootstrap with `N`"},
		}),
		Action: runner(liveCalibrateJob),
	}
}

func liveCalibrateJob(t *task) (*result, error) {
	if t.NArg() < 2 {
		return nil, errors.New(`name the table of runs, and then the logs or traces of its sessions; ` +
			`"replay live plan --preset calibration" writes a table to fill in`)
	}
	policies, err := t.policies()
	if err != nil {
		return nil, err
	}
	opts := live.CalibrateOptions{Options: t.engine, Policies: policies, From: t.String("from"), Seed: t.Uint64("seed")}
	runs, err := readRuns(t, &opts.Input)
	if err != nil {
		return nil, err
	}
	if opts.Traces, err = t.open(pathsAfterRuns, traces.Options{}, &opts.Options); err != nil {
		return nil, err
	}
	calibration, err := live.Calibrate(t.Context, runs, opts)
	if err != nil {
		return nil, err
	}
	return &result{record: calibration, notes: calibration.Notes}, nil
}

// calibrationFlag is that of every command that can forecast.
func calibrationFlag() cli.Flag {
	return &cli.StringFlag{
		Name: "calibration", Category: categoryCost,
		Usage: `forecast the real bill by this JSON ` + "`FILE`" + ` from "replay live calibrate"`,
	}
}

// calibration reads the file that --calibration names, and refuses it unless it is intact. It is
// nil if the flag is not set.
func (t *task) calibration() (calibration *report.Calibration, err error) {
	if !t.IsSet("calibration") {
		return nil, nil
	}
	text, err := t.file(t.String("calibration"))
	if err == nil {
		calibration, err = parseCalibration(text, t.String("calibration"))
	}
	if err != nil {
		return nil, fmt.Errorf("--calibration: %w", err)
	}
	return calibration, nil
}

func parseCalibration(text []byte, name string) (*report.Calibration, error) {
	const remedy = `give the file as "replay live calibrate -o FILE.json" wrote it`
	record, err := report.Read(bytes.NewReader(text), name)
	if err != nil {
		return nil, err
	}
	calibration, ok := record.(*report.Calibration)
	if !ok {
		return nil, fmt.Errorf("%s is another kind of report; %s", name, remedy)
	}
	if faults := report.Verify(calibration); len(faults) > 0 {
		return nil, fmt.Errorf("%s is not intact (%s); %s", name, faults[0], remedy)
	}
	return calibration, nil
}
