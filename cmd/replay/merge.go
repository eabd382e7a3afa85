package main

import (
	"errors"
	"slices"

	"github.com/urfave/cli/v2"
)

func mergeCommand() *cli.Command {
	return &cli.Command{
		Name: "merge", Category: groupScale,
		Usage:     "turn the parts from shard into the report of one run",
		UsageText: "replay merge [flags] PART...",
		Description: `Needs every part once, and nothing else: each carries its policies, prices and flags.

Example:
  replay merge -o report.html 1.part 2.part`,
		Flags: slices.Concat(mergeFlags(), outputFlags(), unshardedFlags(),
			refuseFlags(`decides the figures; give it to every "replay shard", whose parts carry it here`, recipeFlags()...)),
		Action: mergeAction,
	}
}

// mergeFlags say what is done with the figures, apart from where and how they are written.
func mergeFlags() []cli.Flag { return append(verdictFlags(), savePolicyFlag()) }

func mergeAction(c *cli.Context) error {
	if c.NArg() == 0 {
		return errors.New(`name the parts that "replay shard" wrote`)
	}
	out, err := openOutput(c)
	if err != nil {
		return err
	}
	defer out.close()
	parts := make([]*part, c.NArg())
	for i, name := range c.Args().Slice() {
		if parts[i], err = readFile(name, readPart); err != nil {
			return err
		}
	}
	if err := checkWhole(parts); err != nil {
		return err
	}
	var shards [][]byte
	for _, p := range parts {
		shards = append(shards, p.Results)
	}
	r, info := parts[0].Recipe, wholeInfo(parts)
	engine, err := r.options()
	if err == nil {
		err = checkLabels(r.By, r.Cluster, info)
	}
	if err != nil {
		return err
	}
	describeInput(&engine.Input, info)
	return r.shardJob().merge(out, engine, shards)
}
