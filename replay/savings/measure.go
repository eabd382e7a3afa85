package savings

import (
	"context"

	"github.com/replay/replay/model"
	"github.com/replay/replay/pricebook"
	"github.com/replay/replay/replay/internal/estimate"
	"github.com/replay/replay/replay/internal/evidence"
	"github.com/replay/replay/replay/internal/thread"
)

// A measurer stands between a source and the engine, so that one pass gives both
// figures. It takes out side calls, finds the baselines, and adds up the tokens.
type measurer struct {
	source   model.Source
	opts     Options
	workers  []worker
	workerOf map[*model.Session]*worker // by the session that the engine is given
}

// A worker holds the session that one goroutine has in hand, and the sums of those before it.
type worker struct {
	session   model.Session
	baselines []string    // by call
	tokens    routeTokens // of the session
	priced    bool        // every token of the session has a count and a price
	sums      *sums
	replayed  replayed

	reader *evidence.Reader
}

func newMeasurer(source model.Source, opts Options) *measurer {
	m := &measurer{source: source, opts: opts, workers: make([]worker, opts.Workers), workerOf: map[*model.Session]*worker{}}
	for i := range m.workers {
		w := &m.workers[i]
		w.tokens, w.sums, m.workerOf[&w.session] = routeTokens{}, newSums(), w
		w.reader = evidence.NewReader(opts.Options)
	}
	return m
}

// Each makes a measurer a model.Source.
func (m *measurer) Each(ctx context.Context, workers int, visit func(int, *model.Session) error) error {
	return m.source.Each(ctx, workers, func(index int, s *model.Session) error {
		w := &m.workers[index]
		w.session.ID, w.session.Calls = s.ID, withoutSideCalls(w.session.Calls[:0], s.Calls)
		w.baselines = baselines(w.baselines[:0], w.session.Calls, &m.opts)
		estimateOutputs(w.session.Calls, m.opts.Book)
		clear(w.tokens)
		err := w.reader.Each(&w.session, func(t *thread.Thread) {
			for i := range t.Calls {
				if c := &t.Calls[i]; c.Slice != thread.Uncounted && c.Status != model.Rejected {
					w.add(c.Call, w.baselines[c.Index], &m.opts)
				}
			}
		})
		if err != nil {
			return err
		}
		// Partial outputs have been counted as estimated, which rules out a figure for the
		// whole. The engine may now price them like any other.
		for i := range w.session.Calls {
			w.session.Calls[i].OutputPartial = false
		}
		w.priced = w.sums.addSession(w.tokens, &m.opts)
		return visit(index, &w.session)
	})
}

// baseline tells the engine which model to serve a call on.
func (m *measurer) baseline(s *model.Session, call int) string { return m.workerOf[s].baselines[call] }

// sums adds up those of all workers.
func (m *measurer) sums() *sums {
	all := newSums()
	for i := range m.workers {
		all.add(m.workers[i].sums)
	}
	return all
}

// withoutSideCalls appends the calls that count. A compaction that a side call
// marked passes to the thread's next call.
func withoutSideCalls(kept, calls []model.Call) []model.Call {
	compacted := "" // the thread
	for _, c := range calls {
		if c.Kind != model.Side {
			c.Compacted, compacted = c.Compacted || c.Thread == compacted, ""
			kept = append(kept, c)
		} else if c.Compacted {
			compacted = c.Thread
		}
	}
	return kept
}

// estimateOutputs puts an estimate in the place of each output that was logged only in
// part. The calls keep their mark.
func estimateOutputs(calls []model.Call, book *pricebook.Book) {
	for len(calls) > 0 {
		end := 1
		for end < len(calls) && calls[end].Thread == calls[0].Thread {
			end++
		}
		thread := calls[:end]
		for i := range thread {
			if !thread[i].OutputPartial {
				continue
			}
			if spec := book.Lookup(thread[i].Model); spec != nil {
				likely, _ := estimate.Output(thread, i, spec.Tokenizer.InexactFloat64())
				thread[i].Output = model.CountOf(likely)
			}
		}
		calls = calls[end:]
	}
}

func (w *worker) add(c *model.Call, baseline string, opts *Options) {
	day := opts.PricesAt
	if opts.RecordedPrices {
		day = c.Time.Date()
	}
	u := w.tokens.at(route{baseline, c.Model, day})
	switch {
	case !c.Uncached.Known() || !c.CacheRead.Known() || !c.Output.Known():
		u.uncounted++
	case c.OutputPartial:
		u.partial++
	case !c.CacheWrite.Known():
		u.writesUnseen++
	}
	long := c.CacheWriteLong.Or(c.CacheWrite.Or(0)) // the router's rule for a write with no split
	u.tokens.Add(&model.Tokens{
		model.Uncached: c.Uncached.Or(0), model.CacheRead: c.CacheRead.Or(0), model.Output: c.Output.Or(0),
		model.CacheWrite: max(0, c.CacheWrite.Or(0)-long), model.CacheWriteLong: long,
	})
}
