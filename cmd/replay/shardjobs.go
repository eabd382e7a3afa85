package main

import (
	"cmp"
	"errors"
	"fmt"
	"os"

	"github.com/urfave/cli/v2"

	"github.com/replay/replay/model"
	"github.com/replay/replay/replay"
	"github.com/replay/replay/replay/compare"
	"github.com/replay/replay/replay/sweep"
)

// A shardedJob is a job that can be done in shares.
type shardedJob struct {
	// share checks the job's settings, before any trace is read, and gives what replays a share.
	share func(t *task) (replayShare, error)
	// merge reports on the sums of all the shares.
	merge func(t *task, shares [][]byte) (*result, error)
}

// A replayShare gives the sums of some sessions. It takes the engine's options afresh, since a
// period such as 30d has no start until the traces are open.
type replayShare func(model.Source, replay.Options) ([]byte, error)

// shardedJob gives the job that the flags ask for.
func (t *task) shardedJob() shardedJob {
	if t.IsSet("vary") {
		return shardedJob{sweepShare, mergeSweep}
	}
	return shardedJob{runShare, mergeRun}
}

// insteadOfShards says what to do for the jobs that cannot be sharded, where there is more to say
// than to run them by themselves.
var insteadOfShards = map[string]string{
	"advise": "run it on a sample, then shard the main job with the policy from its --save-policy",
	"bill":   `run "replay bill" by itself, or shard the main job with --policy as-recorded and one --by`,
}

// refuseJob answers a line such as "replay shard bill", which would otherwise look for a file.
func refuseJob(app *cli.App, command, first string) error {
	if _, err := os.Stat(first); err == nil || command != "shard" && command != "merge" || app.Command(first) == nil {
		return nil
	}
	if first == "sweep" {
		return fmt.Errorf(`%s takes no command; a sweep is sharded by giving --vary to "replay shard"`, command)
	}
	instead := cmp.Or(insteadOfShards[first], `run "replay `+first+`" by itself`)
	return fmt.Errorf("%s cannot be sharded, as only the main job and sweeps can; %s", first, instead)
}

func runShare(t *task) (replayShare, error) {
	opts, err := t.compareOptions()
	return func(source model.Source, engine replay.Options) ([]byte, error) {
		opts.Options = engine
		return compare.Shard(t.Context, source, opts)
	}, err
}

func mergeRun(t *task, shares [][]byte) (*result, error) {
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

func sweepShare(t *task) (replayShare, error) {
	if t.String("by") != "" || t.String("cluster") != "" {
		return nil, errors.New("a sweep takes neither --by nor --cluster; drop them, or drop --vary")
	}
	opts, err := t.sweepOptions()
	return func(source model.Source, engine replay.Options) ([]byte, error) {
		opts.Options = engine
		return sweep.Shard(t.Context, source, opts)
	}, err
}

func mergeSweep(t *task, shares [][]byte) (*result, error) {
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
	flags = append(flags, refuseFlags("cannot be sharded; run the main job with it, on all the traces or on a sample",
		hypothesesFlag())...)
	flags = append(flags, refuseFlags("cannot be sharded, since a part holds sums and no calls; "+
		"run the main job with it on each folder of traces", ledgerFlag())...)
	return append(flags, refuseFlags("cannot be sharded, since a part cannot carry your gate; run the main job with it",
		gateFlags()...)...)
}
