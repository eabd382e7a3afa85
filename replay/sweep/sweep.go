// Package sweep replays every point of a grid of policy keys, assumptions and price
// factors, in one pass through the engine that serves a single run. Where the grid is
// too large for that, it searches for the points that matter.
//
// The cheapest policy is always never to leave the cheap model, so points are ranked on
// the frontier of cost against underserved share. A recommendation is chosen on 70% of
// the sessions, the training sessions, and checked on the rest, which are held out.
package sweep

import (
	"context"
	"errors"

	"github.com/replay/replay/model"
	"github.com/replay/replay/model/policy"
	"github.com/replay/replay/model/report"
	"github.com/replay/replay/replay"
	"github.com/replay/replay/replay/internal/evidence"
)

// Options say what to sweep.
type Options struct {
	replay.Options
	// Policy is the one that every point starts from.
	Policy policy.Policy
	// Grid varies policy keys, assumptions and keys of the form prices.MODEL, which
	// multiply that model's rates.
	Grid policy.Grid
	// Search, if not zero, is the number of points to replay, picked from the grid in
	// rounds that see the training sessions alone. With no Grid, the gate's thresholds
	// are searched. Each round reads the source again, so a search cannot be sharded.
	Search int
	// MaxUnderservedPct limits a recommendation. If nil, it is the starting policy's share.
	MaxUnderservedPct *float64
	// Calibration, if not nil, narrows the forecasts on which the points are ranked.
	Calibration *report.Calibration
	Hindsight   bool
	Seed        uint64 // of the search and the held-out intervals
}

// Check reports a key or a value that cannot work, without reading any session. Run, Shard
// and Merge refuse the same options.
func (o Options) Check(ctx context.Context) error {
	o, err := o.withDefaults()
	if err != nil {
		return err
	}
	_, err = replayPoints(ctx, model.Sessions{}, o, o.pointsToCheck())
	return err
}

// pointsToCheck tries each value by itself. Models, prices and assumptions can be wrong only
// together, as a ladder with a tier missing is, so a grid that varies them is tried whole.
func (o *Options) pointsToCheck() (points [][]policy.Setting) {
	if _, varied := o.unrankableKey(); varied {
		return everyPoint(o.Grid)
	}
	for _, axis := range o.Grid {
		for _, value := range axis.Values {
			points = append(points, []policy.Setting{{Key: axis.Key, Value: value}})
		}
	}
	return points
}

func (o Options) withDefaults() (Options, error) {
	o.Options = o.WithDefaults()
	o.By = ""
	switch {
	case o.Search != 0:
		return o.withSpace()
	case len(o.Grid) == 0:
		return o, errors.New("nothing is varied; give a key and its values, such as remaining_turns=1:10:1")
	}
	return o, nil
}

// Run replays the source under every point, and reports on them.
func Run(ctx context.Context, source model.Source, opts Options) (*report.Sweep, error) {
	j, err := start(ctx, source, opts)
	if err == nil {
		err = j.findRanges(ctx, source, j.finalists())
	}
	if err != nil {
		return nil, err
	}
	return j.report()
}

var errShardedSearch = errors.New("a search cannot be sharded, since each round needs the last one's results on all sessions")

// Shard replays some of the sessions of a sweep, for Merge to report on.
func Shard(ctx context.Context, source model.Source, opts Options) ([]byte, error) {
	if opts.Search != 0 {
		return nil, errShardedSearch
	}
	j, err := start(ctx, source, opts)
	if err != nil {
		return nil, err
	}
	// Which points will be judged is known only once all shards are merged.
	points := make([]int, len(j.points))
	for i := range points {
		points[i] = i
	}
	if err := j.findRanges(ctx, source, points); err != nil {
		return nil, err
	}
	return evidence.Store(j.found, j.sums)
}

// Merge gives the report that Run would have given on the sessions of all the shards.
// They must have been made with these options, by this version of the package.
func Merge(ctx context.Context, opts Options, shards [][]byte) (*report.Sweep, error) {
	if opts.Search != 0 {
		return nil, errShardedSearch
	}
	opts, err := opts.withDefaults()
	if err != nil {
		return nil, err
	}
	l, err := newLayout(opts, everyPoint(opts.Grid))
	if err != nil {
		return nil, err
	}
	found, sums, err := evidence.Join(ctx, shards, l.plan(), l.newSums)
	if err != nil {
		return nil, err
	}
	return newJob(found, sums).report()
}

// A job is a sweep whose sessions have been replayed.
type job struct {
	*layout
	found   *evidence.Evidence
	sums    *sums
	figures [][both + 1]figures // by arm and split
}

func start(ctx context.Context, source model.Source, opts Options) (*job, error) {
	opts, err := opts.withDefaults()
	if err != nil {
		return nil, err
	}
	if !opts.searches() {
		return replayPoints(ctx, source, opts, everyPoint(opts.Grid))
	}
	points, err := searchPoints(ctx, source, opts)
	if err != nil {
		return nil, err
	}
	return replayPoints(ctx, source, opts, points)
}

func everyPoint(grid policy.Grid) [][]policy.Setting {
	points := make([][]policy.Setting, grid.Size())
	for i := range points {
		points[i] = grid.Point(i)
	}
	return points
}

// replayPoints replays the starting policy, the points and their baselines in one pass.
func replayPoints(ctx context.Context, source model.Source, opts Options, points [][]policy.Setting) (*job, error) {
	l, err := newLayout(opts, points)
	if err != nil {
		return nil, err
	}
	found, sums, err := evidence.Fold(ctx, source, l.plan(), l.newSums)
	if err != nil {
		return nil, err
	}
	return newJob(found, sums), nil
}
