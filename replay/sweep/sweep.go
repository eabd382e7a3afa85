// Package sweep replays every point of a grid of policy keys, assumptions and price
// factors, in one pass through the engine that serves a single run.
//
// The cheapest policy is always never to leave the cheap model, so points are ranked on
// the frontier of cost against underserved share. A recommendation is chosen on 70% of
// the sessions, and reported on the rest.
package sweep

import (
	"context"

	"github.com/replay/replay/model"
	"github.com/replay/replay/model/policy"
	"github.com/replay/replay/model/report"
	"github.com/replay/replay/replay"
	"github.com/replay/replay/replay/internal/shard"
)

// Options say what to sweep.
type Options struct {
	replay.Options
	// Policy is the one that every point starts from.
	Policy policy.Policy
	// Grid varies policy keys, assumptions and keys of the form prices.MODEL, which
	// multiply that model's rates.
	Grid policy.Grid
	// MaxUnderservedPct limits a recommendation. If nil, it is the starting policy's share.
	MaxUnderservedPct *float64
	Hindsight         bool
	Seed              uint64 // of the held-out intervals
}

// Run replays the source under every point, and reports on them.
func Run(ctx context.Context, source model.Source, opts Options) (*report.Sweep, error) {
	j, err := start(ctx, source, opts)
	if err != nil {
		return nil, err
	}
	return j.report()
}

// Shard replays some of the sessions of a sweep, for Merge to report on.
func Shard(ctx context.Context, source model.Source, opts Options) ([]byte, error) {
	j, err := start(ctx, source, opts)
	if err != nil {
		return nil, err
	}
	return shard.Pack(j.totals, j.tally)
}

// Merge gives the report that Run would have given on the sessions of all the shards.
// They must have been made with these options, by this version of the package.
func Merge(ctx context.Context, opts Options, shards [][]byte) (*report.Sweep, error) {
	j, err := start(ctx, model.Sessions{}, opts)
	if err != nil {
		return nil, err
	}
	fits := func(t *tally) bool { return t.fits(j.layout) }
	if err := shard.Merge(shards, j.totals, fits, j.tally.merge); err != nil {
		return nil, err
	}
	return j.report()
}

// A job is a sweep whose sessions have been replayed.
type job struct {
	*layout
	totals *replay.Totals
	tally  *tally
}

func start(ctx context.Context, source model.Source, opts Options) (*job, error) {
	l, err := newLayout(opts)
	if err != nil {
		return nil, err
	}
	tallies := make([]*tally, l.Workers)
	for i := range tallies {
		tallies[i] = newTally(l)
	}
	totals, err := replay.Run(ctx, source, l.Options.Options, l.arms, func(worker int, o *replay.Outcome) error {
		tallies[worker].count(l, o)
		return nil
	})
	if err != nil {
		return nil, err
	}
	for _, t := range tallies[1:] {
		tallies[0].merge(t)
	}
	return &job{l, totals, tallies[0]}, nil
}
