package evidence

import (
	"context"
	"slices"

	"github.com/replay/replay/model"
	"github.com/replay/replay/model/policy"
	"github.com/replay/replay/replay/internal/engine"
	"github.com/replay/replay/replay/internal/lookup"
	"github.com/replay/replay/replay/internal/thread"
)

// A ScanState is what a job keeps of the sessions as they were recorded. Each worker has its own.
type ScanState[S any] interface {
	// AddThread adds a thread, which is valid only until it returns.
	AddThread(t *thread.Thread)
	// EndSession follows the last thread of a session.
	EndSession(s *model.Session)
	// Merge adds a state of other sessions, which is not used again.
	Merge(other S)
}

// Scan is a fold with no arms: it adds every session to a state, and replays nothing. The options
// must have their defaults.
func Scan[S ScanState[S]](ctx context.Context, source model.Source, opts engine.Options, newState func() S) (S, error) {
	readers, states := make([]*Reader, opts.Workers), make([]S, opts.Workers)
	for worker := range states {
		readers[worker], states[worker] = NewReader(opts), newState()
	}
	err := source.Each(ctx, opts.Workers, func(worker int, s *model.Session) error {
		if err := readers[worker].Each(s, states[worker].AddThread); err != nil {
			return err
		}
		states[worker].EndSession(s)
		return nil
	})
	for _, other := range states[1:] {
		states[0].Merge(other)
	}
	return states[0], err
}

// A Reader loads threads as they were recorded, and marks the calls that are counted just as the engine
// does. It finds no turns or signals, since no gate will see them. It belongs to one goroutine.
type Reader struct {
	thread *thread.Thread
	slicer *thread.Slicer
}

// NewReader makes a reader. The options must have their defaults.
func NewReader(opts engine.Options) *Reader {
	s := &thread.Settings{
		Settings: lookup.Settings{
			Book: opts.Book, Assumptions: opts.Assumptions, Listed: slices.Sorted(slices.Values(opts.Book.Names())),
			OwnDays: true,
		},
		Policy: new(policy.Policy),
	}
	if !opts.RecordedPrices {
		s.PricesAt = opts.PricesAt
	}
	return &Reader{thread.NewThread(s), thread.NewSlicer(opts.Slicing())}
}

// Each visits the threads of a session. A thread is valid only until visit returns.
func (r *Reader) Each(s *model.Session, visit func(*thread.Thread)) error {
	r.slicer.Reset()
	return r.slicer.Each(r.thread, s, func() error {
		visit(r.thread)
		return nil
	})
}
