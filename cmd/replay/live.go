package main

import (
	"bytes"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/urfave/cli/v2"

	"github.com/replay/replay/replay"
	"github.com/replay/replay/replay/live"
	"github.com/replay/replay/traces"
)

const categoryExperiment = "Experiment"

func liveCommand() *cli.Command {
	return &cli.Command{
		Name:      "live",
		Usage:     "plan live runs, judge them, or calibrate forecasts on them",
		UsageText: "replay live plan|verdict|calibrate [flags] ...",
		Description: `A replay cannot show quality, so only live paired runs can support a claim of savings.
Plan them, make them with your own agent, fill in the table, and ask for the verdict.
About 30 paired tasks also calibrate the replay, so that it forecasts the real bill.

Example:
  replay live plan -o plan.json -o runs.csv
  replay live verdict --plan plan.json runs.csv traces/`,
		Subcommands: []*cli.Command{livePlanCommand(), liveVerdictCommand(), liveCalibrateCommand()},
	}
}

// liveFlags are the terms of an experiment, which a plan freezes and a verdict applies.
func liveFlags() []cli.Flag {
	// Live runs pay the prices of their own day.
	prices := without(priceFlags(), "prices-at")
	return slices.Concat(policyFlags(), prices, outputFlags(), []cli.Flag{
		assumeFlag(),
		&cli.StringFlag{
			Name: "margin", Category: categoryExperiment,
			Usage: "the `POINTS` of acceptance that the arm may lose; 5 and -5 mean the same (default -5)",
		},
		&cli.Uint64Flag{
			Name: "seed", Value: 1, Category: categoryExperiment,
			Usage: "seed the order of arms and the bootstrap with `N`",
		},
	})
}

// marginFlag reads --margin as a difference, which is never positive. It is nil if not set.
func marginFlag(t *task) (*float64, error) {
	if !t.IsSet("margin") {
		return nil, nil
	}
	points, err := strconv.ParseFloat(strings.TrimSuffix(t.String("margin"), "%"), 64)
	if err != nil || !(math.Abs(points) < 100) {
		return nil, fmt.Errorf("--margin %s: write percentage points below 100, such as -5", t.String("margin"))
	}
	return new(0 - math.Abs(points)), nil
}

// readRuns reads the table of runs that the first argument names, and adds it to the input's files.
func readRuns(t *task, input *replay.Input) (*live.Runs, error) {
	name := t.Args().First()
	text, err := readFile(name, readAll)
	if err != nil {
		return nil, err
	}
	input.Files = append(input.Files, describeFile(name, text))
	return live.ReadRuns(bytes.NewReader(text), name)
}

// pathsAfterRuns opens the traces that are named after the table of runs.
func pathsAfterRuns(t *task, how traces.Options) (*traces.Set, error) {
	return traces.Open(t.Context, t.Args().Tail(), how)
}
