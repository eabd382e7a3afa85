// Package replay is the engine: it serves recorded sessions again under other
// policies and prices, and says what each would have cost.
//
// An arm is one way of serving the calls: as recorded, on a fixed tier, or
// through a gate. A thread is routed if the arm may move its calls to the models
// of a ladder. A slice is the calls of a session that share a provider and a
// label, and a Bill is what one arm pays for one slice.
//
// A replay holds the work fixed: the same calls, at the same times, with the same
// history. It estimates cost, and says nothing of quality.
//
// Run is the one entry point. The packages below this one are jobs on top of it.
package replay

import (
	"cmp"
	"context"
	"errors"
	"runtime"

	"github.com/replay/replay/model"
	"github.com/replay/replay/model/policy"
	"github.com/replay/replay/model/report"
	"github.com/replay/replay/pricebook"
)

// ErrNoCalls is a job's answer when there is nothing to report on.
var ErrNoCalls = errors.New("no call lies in the period that is counted")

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
	// By names the label by which sessions are sliced.
	By string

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
	Notes        []report.Note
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
	o.Workers = cmp.Or(o.Workers, runtime.GOMAXPROCS(0))
	return o
}

// Run replays every session under every arm, in one pass, and adds up the results.
// Figures that describe the traces are those of the first arm's policy.
//
// If visit is not nil it is given each session's outcome, which is valid until it
// returns. Calls with the same worker number, which is below Options.Workers, never
// overlap. A session with no counted call has no outcome.
func Run(ctx context.Context, source model.Source, opts Options, arms []Arm, visit func(worker int, o *Outcome) error) (*Totals, error) {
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
		if err != nil || len(outcome.Slices) == 0 || visit == nil {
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
