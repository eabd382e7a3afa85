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
	"github.com/replay/replay/replay/internal/shard"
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

	// Calibration, if set, adds a forecast of the real bill to each arm and comparison.
	Calibration *report.Calibration

	Seed uint64 // of the bootstrap
	// Cluster names a label whose values are resampled, in place of single sessions.
	Cluster string
	// Require, if set, adds a cost check to the report.
	Require *Requirement
	// Ledger, if set, is given each session's rows for each arm. It is called from one
	// goroutine, and the rows are valid until it returns.
	//
	// That holds all of a session's rows in memory. To stream them set Rows, which is then
	// called from one goroutine too, and is given the rows of every arm whatever RowArms says.
	Ledger func(rows []model.LedgerRow) error
}

// Run replays the source and reports on it.
func Run(ctx context.Context, source model.Source, opts Options) (*report.Run, error) {
	j, err := start(ctx, source, opts)
	if err != nil {
		return nil, err
	}
	return j.report()
}

// Shard replays some of the sessions of a run, for Merge to report on.
func Shard(ctx context.Context, source model.Source, opts Options) ([]byte, error) {
	j, err := start(ctx, source, opts)
	if err != nil {
		return nil, err
	}
	return shard.Pack(j.totals, j.tally)
}

// Merge gives the report that Run would have given on the sessions of all the shards.
// They must have been made with these options, by this version of the package.
func Merge(ctx context.Context, opts Options, shards [][]byte) (*report.Run, error) {
	j, err := start(ctx, model.Sessions{}, opts)
	if err != nil {
		return nil, err
	}
	if err := shard.Merge(shards, j.totals, j.fits, j.tally.merge); err != nil {
		return nil, err
	}
	if err := j.tally.Groups.checkLimit(j.By); err != nil {
		return nil, err
	}
	return j.report()
}

// A job is a comparison whose sessions have been replayed.
type job struct {
	*lineup
	totals *replay.Totals
	tally  *tally
}

func start(ctx context.Context, source model.Source, opts Options) (*job, error) {
	l, err := newLineup(opts)
	if err != nil {
		return nil, err
	}
	tallies, groups := make([]*tally, l.Workers), newGroups()
	for i := range tallies {
		tallies[i] = newTally(l, groups)
	}
	engine, ledger := l.Options.Options, sessionLedger{stream: l.Rows, write: l.Ledger}
	if l.wantsRows() {
		engine.Rows, engine.RowArms = ledger.add, l.order
	}
	totals, err := replay.Run(ctx, source, engine, l.replayed, func(worker int, o *replay.Outcome) error {
		if err := tallies[worker].count(l, o); err != nil {
			return err
		}
		return ledger.endSession()
	})
	if err != nil {
		return nil, err
	}
	for _, t := range tallies[1:] {
		tallies[0].merge(t)
	}
	return &job{l, totals, tallies[0]}, nil
}
