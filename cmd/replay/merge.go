package main

import (
	"errors"
	"slices"

	"github.com/urfave/cli/v2"
)

func mergeCommand() *cli.Command {
	return &cli.Command{
		Name:      "merge",
		Usage:     "turn the parts from shard into the report of one run",
		UsageText: "replay merge [flags] PART...",
		Description: `Needs every part once, and nothing else: each carries its policies, prices and flags.

Example:
  replay merge -o report.html 1.part 2.part`,
		Flags: slices.Concat(mergeFlags(), outputFlags(), unshardedFlags(),
			refuseFlags(`decides the figures; give it to every "replay shard", whose parts carry it here`, recipeFlags()...)),
		Action: runner(mergeJob),
	}
}

// mergeFlags say what is done with the figures, apart from where and how they are written.
func mergeFlags() []cli.Flag { return append(verdictFlags(), savePolicyFlag()) }

func mergeJob(t *task) (*result, error) {
	if t.NArg() == 0 {
		return nil, errors.New(`name the parts that "replay shard" wrote`)
	}
	var parts []*part
	for _, name := range t.Args().Slice() {
		p, err := readFile(name, readPart)
		if err != nil {
			return nil, err
		}
		parts = append(parts, p)
	}
	if err := checkWhole(parts); err != nil {
		return nil, err
	}
	if err := t.follow(parts[0].Recipe); err != nil {
		return nil, err
	}
	info := wholeInfo(parts)
	if err := t.checkLabels(info); err != nil {
		return nil, err
	}
	describeInput(&t.engine.Input, info)
	var shares [][]byte
	for _, p := range parts {
		shares = append(shares, p.Results)
	}
	return t.shardedJob().merge(t, shares)
}
