// Package sweep replays every point of a grid of policy keys, assumptions and price
// factors, in one pass through the engine that serves a single run.
//
// The cheapest policy is always never to leave the cheap model, so points are ranked on
// the frontier of cost against underserved share. A recommendation is chosen on 70% of
// the sessions, and reported on the rest.
package sweep

import (
	"context"
	"encoding/json"
	"errors"

	"github.com/replay/replay/model"
	"github.com/replay/replay/model/policy"
	"github.com/replay/replay/model/report"
	"github.com/replay/replay/replay"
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

// A share is what Shard hands to Merge.
type share struct {
	Totals json.RawMessage
	Tally  *tally
}

// Shard replays some of the sessions of a sweep, for Merge to report on.
func Shard(ctx context.Context, source model.Source, opts Options) ([]byte, error) {
	j, err := start(ctx, source, opts)
	if err != nil {
		return nil, err
	}
	totals, err := j.totals.Export()
	if err != nil {
		return nil, err
	}
	return json.Marshal(share{totals, j.tally})
}

// Merge gives the report that Run would have given on the sessions of all the shards.
// They must have been made with these options, by this version of the package.
func Merge(ctx context.Context, opts Options, shards [][]byte) (*report.Sweep, error) {
	j, err := start(ctx, model.Sessions{}, opts)
	if err != nil {
		return nil, err
	}
	for _, data := range shards {
		var s share
		if err := json.Unmarshal(data, &s); err != nil {
			return nil, err
		}
		if s.Tally == nil || !s.Tally.fits(j.layout) {
			return nil, errors.New("a shard was made with other options")
		}
		if err := j.totals.Merge(s.Totals); err != nil {
			return nil, err
		}
		j.tally.merge(s.Tally)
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
