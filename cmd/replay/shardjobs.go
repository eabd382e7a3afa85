package main

import (
	"errors"
	"fmt"

	"github.com/urfave/cli/v2"

	"github.com/replay/replay/model"
	"github.com/replay/replay/replay/compare"
	"github.com/replay/replay/replay/sweep"
)

// A shardJob is a job that can be done in shares. To add one, give it a type here, and a case
// in task.shardJob.
type shardJob interface {
	// prepare checks the job's settings, before any trace is read, and gives what replays a share.
	prepare(t *task) (replayShare, error)
	// merge reports on the results of all the shares.
	merge(t *task, shares [][]byte) (*result, error)
}

// A replayShare replays some of the sessions, and gives its sums.
type replayShare func(model.Source) ([]byte, error)

// shardJob gives the job that the flags ask for.
func (t *task) shardJob() shardJob {
	if t.IsSet("vary") {
		return shardedSweep{}
	}
	return shardedRun{}
}

// shardedRun is the main job.
type shardedRun struct{}

func (shardedRun) prepare(t *task) (replayShare, error) {
	opts, err := t.compareOptions()
	return func(source model.Source) ([]byte, error) { return compare.Shard(t.Context, source, opts) }, err
}

func (shardedRun) merge(t *task, shares [][]byte) (*result, error) {
	if t.IsSet("save-policy") {
		return nil, errors.New("--save-policy needs the parts of a sweep, and these were made without --vary")
	}
	opts, err := t.compareOptions()
	if err != nil {
		return nil, err
	}
	run, err := compare.Merge(t.Context, opts, shares)
	if err != nil {
		return nil, err
	}
	return runResult(run), nil
}

type shardedSweep struct{}

func (shardedSweep) prepare(t *task) (replayShare, error) {
	if t.String("by") != "" || t.String("cluster") != "" {
		return nil, errors.New("a sweep takes neither --by nor --cluster; drop them, or drop --vary")
	}
	opts, err := t.sweepOptions()
	return func(source model.Source) ([]byte, error) { return sweep.Shard(t.Context, source, opts) }, err
}

func (shardedSweep) merge(t *task, shares [][]byte) (*result, error) {
	for _, flag := range []string{"require", "baseline", "tolerance"} {
		if t.IsSet(flag) {
			return nil, fmt.Errorf("--%s is about one policy, and these are the parts of a sweep", flag)
		}
	}
	opts, err := t.sweepOptions()
	if err != nil {
		return nil, err
	}
	s, err := sweep.Merge(t.Context, opts, shares)
	if err != nil {
		return nil, err
	}
	return sweepResult(t, s, opts.Policy)
}

// unshardedFlags are the flags of the main job that neither shard nor merge can honour.
func unshardedFlags() (flags []cli.Flag) {
	flags = append(flags, refuseFlags("cannot be sharded; run the main job with it, on all the traces or on a sample", hypothesesFlag())...)
	flags = append(flags, refuseFlags("cannot be sharded, since a part holds sums and no calls; run the main job with it on each folder of traces", ledgerFlag())...)
	return append(flags, refuseFlags("cannot be sharded, since a part cannot carry your gate; run the main job with it", gateFlags()...)...)
}
