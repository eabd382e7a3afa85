package main

import (
	"errors"
	"fmt"
	"slices"

	"github.com/urfave/cli/v2"

	"github.com/replay/replay/replay"
	"github.com/replay/replay/replay/compare"
	"github.com/replay/replay/replay/sweep"
)

func mergeCommand() *cli.Command {
	return &cli.Command{
		Name: "merge", Category: groupScale,
		Usage:     "turn the parts from shard into the report of one run",
		UsageText: "replay merge [flags] PART...",
		Description: `Needs every part once, and nothing else: each carries its policies, prices and flags.

Example:
  replay merge -o report.html 1.part 2.part`,
		Flags:  slices.Concat(verdictFlags(), outputFlags(), []cli.Flag{savePolicyFlag()}),
		Action: mergeAction,
	}
}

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
		err = errors.Join(checkLabel("by", r.By, info), checkLabel("cluster", r.Cluster, info))
	}
	if err != nil {
		return err
	}
	if describeInput(&engine.Input, info); len(r.Vary) > 0 {
		return mergeSweep(out, r, engine, shards)
	}
	return mergeRun(out, r, engine, shards)
}

func mergeRun(out *output, r *recipe, engine replay.Options, shards [][]byte) error {
	if out.c.IsSet("save-policy") {
		return errors.New("--save-policy needs the parts of a sweep, and these were made without --vary")
	}
	opts, err := r.compareOptions(out.c, engine)
	if err != nil {
		return err
	}
	run, err := compare.Merge(out.c.Context, opts, shards)
	if err != nil {
		return err
	}
	return writeRun(out, run)
}

func mergeSweep(out *output, r *recipe, engine replay.Options, shards [][]byte) error {
	for _, flag := range []string{"require", "baseline", "tolerance"} {
		if out.c.IsSet(flag) {
			return fmt.Errorf("--%s is about one policy, and these are the parts of a sweep", flag)
		}
	}
	opts, err := r.sweepOptions(out.c, engine)
	if err != nil {
		return err
	}
	s, err := sweep.Merge(out.c.Context, opts, shards)
	if err != nil {
		return err
	}
	return writeSweep(out, s, opts.Policy)
}
