package main

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/urfave/cli/v2"

	"github.com/replay/replay/traces"
)

// maxParts is far more than a cluster has use for.
const maxParts = 100_000

func shardCommand() *cli.Command {
	forMerge := refuseFlags(`shapes only the report; give it to "replay merge"`, mergeFlags()...)
	return &cli.Command{
		Name:      "shard",
		Usage:     "replay one share of the sessions, for merge",
		UsageText: "replay shard --part N/OF -o PART [flags] PATH...",
		Description: `Does its share of the main job, or of a sweep if --vary is given. Of an imported
folder it reads only that share. Flags that shape only the report go to merge. No other
job can be sharded.

Example:
  replay shard --part 1/2 -o 1.part --policy v2 traces/`,
		Flags: slices.Concat(recipeFlags(), unshardedFlags(), forMerge, []cli.Flag{
			refusedSearchFlag(),
			&cli.StringFlag{Name: "part", Category: categoryCalls, Usage: "the share to replay, as `N/OF`, from 1/8 to 8/8"},
			&cli.StringFlag{
				Name: "output", Aliases: []string{"o"}, Category: categoryOutput,
				Usage: "write the partial result to the file `PART`",
			},
		}),
		Action: shardAction,
	}
}

func shardAction(c *cli.Context) (err error) {
	p, name := &part{Version: version}, c.String("output")
	if p.Number, p.Of, err = parsePart(c.String("part")); err != nil {
		return err
	}
	if name == "" {
		return errors.New("shard needs -o PART, the file for its result")
	}
	t, err := newTask(c)
	if err != nil {
		return err
	}
	defer t.closeTraces()
	share, err := t.shardedJob().share(t)
	if err != nil {
		return err
	}
	set, err := t.open(namedPaths, traces.Options{Part: p.Number, Parts: p.Of}, &t.engine)
	if err != nil {
		return err
	}
	if p.Results, err = share(set, t.engine); err != nil {
		return err
	}
	if err := refuseInput(name, c.Args().Slice()); err != nil {
		return err
	}
	p.Recipe, p.Traces = t.recipe(), set.Info()
	return writeFile(name, p.write)
}

func parsePart(text string) (number, of int, err error) {
	before, after, _ := strings.Cut(text, "/")
	number, err1 := strconv.Atoi(before)
	of, err2 := strconv.Atoi(after)
	if errors.Join(err1, err2) != nil || number < 1 || number > of || of > maxParts {
		return 0, 0, fmt.Errorf("--part %q: write N/OF, such as 2/8, with N from 1 to OF and OF at most %d", text, maxParts)
	}
	return number, of, nil
}
