package main

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/urfave/cli/v2"
)

const categoryExperiment = "Experiment"

func liveCommand() *cli.Command {
	return &cli.Command{
		Name: "live", Category: groupTrust,
		Usage:     "plan an experiment of live runs, and judge it",
		UsageText: "replay live plan|verdict [flags] ...",
		Description: `A replay cannot show quality, so only live paired runs can support a claim of savings.
Plan them, make them with your own agent, fill in the table, and ask for the verdict.

Example:
  replay live plan -o plan.json -o runs.csv
  replay live verdict --plan plan.json runs.csv traces/`,
		Subcommands: []*cli.Command{livePlanCommand(), liveVerdictCommand()},
	}
}

// liveFlags are the terms of an experiment, which a plan freezes and a verdict applies.
func liveFlags() []cli.Flag {
	// Live runs pay the prices of their own day.
	prices := slices.DeleteFunc(priceFlags(), func(f cli.Flag) bool { return f.Names()[0] == "prices-at" })
	return slices.Concat(policyFlags(), prices, outputFlags(), []cli.Flag{
		assumeFlag(),
		&cli.StringFlag{Name: "margin", Category: categoryExperiment, Usage: "the `POINTS` of acceptance that the arm may lose; 5 and -5 mean the same (default -5)"},
		&cli.Uint64Flag{Name: "seed", Value: 1, Category: categoryExperiment, Usage: "seed the order of arms and the bootstrap with `N`"},
	})
}

// marginFlag reads --margin as a difference, which is never positive. It is nil if not set.
func marginFlag(c *cli.Context) (*float64, error) {
	if !c.IsSet("margin") {
		return nil, nil
	}
	points, err := strconv.ParseFloat(strings.TrimSuffix(c.String("margin"), "%"), 64)
	if err != nil || !(math.Abs(points) < 100) {
		return nil, fmt.Errorf("--margin %s: write percentage points below 100, such as -5", c.String("margin"))
	}
	return new(0 - math.Abs(points)), nil
}
