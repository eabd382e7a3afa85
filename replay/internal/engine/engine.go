// Package engine gives whole sessions to workers, and chooses the path on which each arm serves each thread.
//
// Each call flows one way, through a package for each stage:
//
//  1. thread reads the call, its turn and its signal, and says which slice counts it.
//  2. strategy says what to send.
//  3. caching says what that reads and writes.
//  4. billing says what it costs.
//  5. tally adds it up.
//
// Package sim is the plain loop over those stages, and fast is a path that must agree with it.
package engine

import (
	"cmp"
	"context"
	"errors"
	"runtime"
	"time"

	"github.com/replay/replay/model"
	"github.com/replay/replay/model/policy"
	"github.com/replay/replay/model/report"
	"github.com/replay/replay/pricebook"
	"github.com/replay/replay/replay/internal/tally"
	"github.com/replay/replay/replay/internal/thread"
)

// Options hold for all arms of a run. The zero value is ready to use.
type Options struct {
	Book        *pricebook.Book     // nil is the built-in one
	Assumptions *policy.Assumptions // nil is the defaults

	// PricesAt is the day whose prices the arms pay; zero is the book's own date.
	// With RecordedPrices each call pays those of its own day instead.
	PricesAt       model.Date
	RecordedPrices bool
	// RecordedSignals leaves a turn that recorded no Jev signal without one.
	// Otherwise it gets an estimate, made from hindsight.
	RecordedSignals bool

	// Only calls from Since and before Until are counted, though earlier ones still
	// warm the cache. Zero is no bound.
	Since, Until model.Time
	// Where counts only the calls that have, for each of its labels or Dimensions, one of the
	// values. An empty value is no label. The other calls still warm the cache.
	Where map[string][]string
	// By names the label by which sessions are sliced. It may also be one of the
	// Dimensions, which then stands in for a call that has no such label.
	By string
	// Zone is the one in which days begin and rules see the hour; nil is UTC.
	Zone *time.Location

	// Rows, if set, is given a ledger row for every counted request of the arms whose
	// indexes are in RowArms. Each session's rows come from one worker, an arm at a time
	// in that order and in several batches, each of which is valid until Rows returns.
	Rows    func(worker int, rows []model.LedgerRow) error
	RowArms []int
	// EachThread lets a job of this module see every thread as it was recorded, counted or not,
	// before its session's outcome.
	EachThread func(worker int, t *thread.Thread) error

	// Input describes where the sessions came from, for reports.
	Input Input
	// Workers is the number of goroutines; zero is one for each core. It changes
	// no result.
	Workers int
}

// An Input is what a report says of the files that were read.
type Input struct {
	Files        []report.File
	SkippedLines int64
	// Incomplete is set if the files show that something was billed which they do not hold.
	Incomplete bool
	Notes      []report.Note
}

// WithDefaults gives the options with every default filled in.
func (o Options) WithDefaults() Options {
	if o.Book == nil {
		o.Book = pricebook.Builtin()
	}
	if o.Assumptions == nil {
		o.Assumptions = new(policy.DefaultAssumptions())
	}
	o.PricesAt = cmp.Or(o.PricesAt, o.Book.AsOf())
	o.Zone = cmp.Or(o.Zone, time.UTC)
	o.Workers = cmp.Or(o.Workers, runtime.GOMAXPROCS(0))
	return o
}

// Run does what replay.Run describes.
func Run(
	ctx context.Context, source model.Source, opts Options, arms []Arm, visit func(worker int, o *Outcome) error,
) (*Totals, error) {
	if len(arms) == 0 {
		return nil, errors.New("no arm to replay")
	}
	p, err := newPlan(opts.WithDefaults(), arms)
	if err != nil {
		return nil, err
	}
	workers := make([]*worker, p.Workers)
	err = source.Each(ctx, p.Workers, func(n int, session *model.Session) error {
		if workers[n] == nil {
			workers[n] = newWorker(p, n)
		}
		outcome, err := workers[n].replay(session)
		if err != nil || outcome.Calls == 0 || visit == nil {
			return err
		}
		return visit(n, outcome)
	})
	if err != nil {
		return nil, err
	}
	totals := &Totals{plan: p, sums: newRunSums(len(arms))}
	for _, w := range workers {
		if w != nil {
			w.addTo(totals.sums)
		}
	}
	return totals, nil
}

// Slicing says which calls the options count, and how they are sliced. They must have their defaults.
func (o *Options) Slicing() thread.Slicing {
	where := map[string][]string{}
	for key, values := range o.Where {
		for _, value := range values {
			where[key] = append(where[key], model.StoredForms(value)...)
			if spec := o.Book.Lookup(value); spec != nil && key == "model" {
				where[key] = append(where[key], spec.Name)
			}
		}
	}
	return thread.Slicing{Since: o.Since, Until: o.Until, Where: where, By: o.By, Zone: o.Zone}
}

// An Outcome is what one session cost under each arm.
type Outcome struct {
	Session *model.Session
	Began   model.Time // the first counted call; model.MaxTime if none has a date
	// Calls and Turns are those that are counted.
	Calls, Turns int64
	// Bills are by arm.
	Bills []tally.Bill
	// Like gives, for each arm, one that is known to have the same bill and moves, or else itself.
	// The arm that it gives is Like itself.
	Like []int
	// Slices divide the counted calls by provider, by source and by the value of Options.By.
	Slices []thread.Slice
	// Items holds, for each arm that asked, an item for each of the session's calls.
	Items [][]Item
	// Extras holds, for the same arms, the requests that their levers added.
	Extras [][]Extra
	// Moves holds each arm's cost by recorded and served model and effort.
	Moves [][]tally.MoveCost

	sliceCosts [][]tally.Cost // by arm and slice
}

// SliceCost gives the cost of a slice under an arm that is not CostOnly.
func (o *Outcome) SliceCost(slice, arm int) *tally.Cost { return &o.sliceCosts[arm][slice] }

// charge adds the bill for some calls of a slice.
func (o *Outcome) charge(arm int, slice int32, b *tally.Bill) {
	o.Bills[arm].Add(b)
	if b.HasDetail {
		o.SliceCost(int(slice), arm).Add(&b.Cost)
	}
}
