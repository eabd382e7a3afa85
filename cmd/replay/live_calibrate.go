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
			&cli.StringFlag{Name: "from", Value: report.FixedStrong, Category: categoryExperiment, Usage: "replay the runs of this `ARM`, which should be the one that your logs were recorded on"},
			&cli.Uint64Flag{Name: "seed", Value: 1, Category: categoryExperiment, Usage: "seed the bootstrap with `N`"},
		}),
		Action: liveCalibrateAction,
	}
}

func liveCalibrateAction(c *cli.Context) error {
	if c.NArg() < 2 {
		return errors.New(`name the table of runs, and then the logs or traces of its sessions; "replay live plan --preset calibration" writes a table to fill in`)
	}
	t, err := startTask(c)
	if err != nil {
		return err
	}
	defer t.out.close()
	opts := live.CalibrateOptions{Options: t.opts, From: c.String("from"), Seed: t.Seed}
	if opts.Policies, err = t.policies(); err != nil {
		return err
	}
	runs, err := readRuns(c, &opts.Input)
	if err != nil {
		return err
	}
	var calibration *report.Calibration
	err = t.read(openRunTraces, traces.Options{}, &opts.Options, func(set *traces.Set) (err error) {
		opts.Traces = set
		calibration, err = live.Calibrate(c.Context, runs, opts)
		return err
	})
	if err != nil {
		return err
	}
	return t.out.write(calibration, calibration.Notes)
}

// calibrationFlag is that of every command that can forecast. The recipe reads it.
func calibrationFlag() cli.Flag {
	return &cli.StringFlag{Name: "calibration", Category: categoryCost, Usage: `forecast the real bill by this JSON ` + "`FILE`" + ` from "replay live calibrate"`}
}

// readCalibration gives the text of the file that --calibration names, if it is set. It
// refuses any but an intact calibration, before the traces are read.
func readCalibration(c *cli.Context) ([]byte, error) {
	if !c.IsSet("calibration") {
		return nil, nil
	}
	text, err := readFile(c.String("calibration"), readAll)
	if err == nil {
		_, err = parseCalibration(text, c.String("calibration"))
	}
	if err != nil {
		return nil, fmt.Errorf("--calibration: %w", err)
	}
	return text, nil
}

// calibration gives the recipe's calibration, or nil if it has none.
func (r *recipe) calibration() (*report.Calibration, error) {
	if r.Calibration == nil {
		return nil, nil
	}
	return parseCalibration(r.Calibration, "the shards' calibration")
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
