// Package compare is the main job: it replays every arm, and says whether a policy is
// cheaper than its baselines, how sure that is, and what it risks.
//
// The first policy is always set against both fixed-strong and fixed-balanced. Against
// the strong model alone, not using the dearest model for everything would pass for
// clever routing.
package compare

import (
	"context"

	"github.com/replay/replay/model"
	"github.com/replay/replay/model/policy"
	"github.com/replay/replay/model/report"
	"github.com/replay/replay/replay"
	"github.com/replay/replay/replay/internal/evidence"
)

// Options say what to compare.
type Options struct {
	replay.Options
	// Policies are the subject, then further arms that serve as baselines too. None is
	// the default policy.
	Policies []policy.Policy
	// Hindsight adds the arm that shows the most that any gate could save.
	Hindsight bool
	// External, if set, makes each worker's router for an arm named external.
	External func(worker int) (replay.Router, error)
	// ExternalSubject makes that arm the subject, and every policy a baseline.
	ExternalSubject bool
	// Baselines name the arms that the report leads with: fixed-strong, fixed-balanced,
	// recorded, repriced or a further policy. None stands for those of Require, if it has any,
	// or else for repriced if the only policy does not route.
	Baselines []string

	// Calibration, if set, narrows the forecast on the calls that it covers.
	Calibration *report.Calibration

	Seed uint64 // of the bootstrap
	// Cluster names a label whose values are resampled, in place of single sessions.
	Cluster string
	// Require, if set, adds a cost check to the report.
	Require *Requirement
	// Hypotheses adds the tests of six claims that are made for routers. They read the source
	// several times, and so cannot be sharded.
	Hypotheses bool
}

// Run replays the source and reports on it. If Rows is set, it is called from one goroutine, and
// is given the rows of every arm.
func Run(ctx context.Context, source model.Source, opts Options) (*report.Run, error) {
	j, err := replayed(ctx, source, opts, false)
	if err != nil {
		return nil, err
	}
	r, err := j.report()
	if err == nil && j.Hypotheses {
		r.Hypotheses, err = testHypotheses(ctx, source, hypothesisRun{j.plan, j.Policies[0]})
	}
	return r, err
}

// Shard replays some of the sessions of a run, for Merge to report on.
func Shard(ctx context.Context, source model.Source, opts Options) ([]byte, error) {
	j, err := replayed(ctx, source, opts, true)
	if err != nil {
		return nil, err
	}
	return evidence.Store(j.found, j.sums)
}

// Merge gives the report that Run would have given on the sessions of all the shards.
// They must have been made with these options, by this version of the package.
func Merge(ctx context.Context, opts Options, shards [][]byte) (*report.Run, error) {
	j, err := newJob(opts, true)
	if err == nil {
		j.found, j.sums, err = evidence.Join(ctx, shards, j.plan, j.newSums)
	}
	if err != nil {
		return nil, err
	}
	return j.report()
}

func replayed(ctx context.Context, source model.Source, opts Options, sharded bool) (*job, error) {
	j, err := newJob(opts, sharded)
	if err == nil {
		j.found, j.sums, err = evidence.Fold(ctx, source, j.plan, j.newSums)
	}
	return j, err
}
