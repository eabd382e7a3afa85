package main

import (
	"errors"
	"fmt"

	"github.com/urfave/cli/v2"

	"github.com/replay/replay/model"
	"github.com/replay/replay/replay"
	"github.com/replay/replay/replay/compare"
	"github.com/replay/replay/replay/sweep"
)

// A shardJob is a job that can be done in shares. To add one, give it a type here, and a case
// in recipe.shardJob.
type shardJob interface {
	// prepare checks the job's settings, before any trace is read, and gives what replays a share.
	prepare(c *cli.Context, engine replay.Options) (replayShare, error)
	// merge writes the report on the results of all the shares.
	merge(out *output, engine replay.Options, shares [][]byte) error
}

// A replayShare replays some of the sessions, and gives its sums.
type replayShare func(model.Source) ([]byte, error)

// shardJob gives the job that the recipe asks for.
func (r *recipe) shardJob() shardJob {
	if len(r.Vary) > 0 {
		return shardedSweep{r}
	}
	return shardedRun{r}
}

// shardedRun is the main job.
type shardedRun struct{ *recipe }

func (j shardedRun) prepare(c *cli.Context, engine replay.Options) (replayShare, error) {
	opts, err := j.compareOptions(c, engine)
	return func(source model.Source) ([]byte, error) { return compare.Shard(c.Context, source, opts) }, err
}

func (j shardedRun) merge(out *output, engine replay.Options, shares [][]byte) error {
	if out.c.IsSet("save-policy") {
		return errors.New("--save-policy needs the parts of a sweep, and these were made without --vary")
	}
	opts, err := j.compareOptions(out.c, engine)
	if err != nil {
		return err
	}
	run, err := compare.Merge(out.c.Context, opts, shares)
	if err != nil {
		return err
	}
	return writeRun(out, run)
}

type shardedSweep struct{ *recipe }

func (j shardedSweep) prepare(c *cli.Context, engine replay.Options) (replayShare, error) {
	if j.By != "" || j.Cluster != "" {
		return nil, errors.New("a sweep takes neither --by nor --cluster; drop them, or drop --vary")
	}
	opts, err := j.sweepOptions(c, engine)
	return func(source model.Source) ([]byte, error) { return sweep.Shard(c.Context, source, opts) }, err
}

func (j shardedSweep) merge(out *output, engine replay.Options, shares [][]byte) error {
	for _, flag := range []string{"require", "baseline", "tolerance"} {
		if out.c.IsSet(flag) {
			return fmt.Errorf("--%s is about one policy, and these are the parts of a sweep", flag)
		}
	}
	opts, err := j.sweepOptions(out.c, engine)
	if err != nil {
		return err
	}
	s, err := sweep.Merge(out.c.Context, opts, shares)
	if err != nil {
		return err
	}
	return writeSweep(out, s, opts.Policy)
}

// unshardedFlags are the flags of the main job that neither shard nor merge can honour.
func unshardedFlags() (flags []cli.Flag) {
	flags = append(flags, refuseFlags("cannot be sharded; run the main job with it, on all the traces or on a sample", hypothesesFlag())...)
	flags = append(flags, refuseFlags("cannot be sharded, since a part holds sums and no calls; run the main job with it on each folder of traces", ledgerFlag())...)
	return append(flags, refuseFlags("cannot be sharded, since a part cannot carry your gate; run the main job with it", gateFlags()...)...)
}

// refuseFlags gives hidden flags of the same names, which end a command by saying why it does
// not take them. That is more help than calling them unknown.
func refuseFlags(why string, flags ...cli.Flag) (refused []cli.Flag) {
	for _, flag := range flags {
		name := flag.Names()[0]
		err := fmt.Errorf("--%s %s", name, why)
		if _, isSwitch := flag.(*cli.BoolFlag); isSwitch {
			refused = append(refused, &cli.BoolFlag{Name: name, Hidden: true, Action: func(*cli.Context, bool) error { return err }})
		} else {
			refused = append(refused, &cli.StringFlag{Name: name, Hidden: true, Action: func(*cli.Context, string) error { return err }})
		}
	}
	return refused
}
