package fast

import (
	"github.com/replay/replay/model"
	"github.com/replay/replay/replay/internal/cache"
	"github.com/replay/replay/replay/internal/strategy"
	"github.com/replay/replay/replay/internal/tally"
	"github.com/replay/replay/replay/internal/thread"
)

// A batch is neighbouring calls that, left as recorded, pay the same rates and fees, and
// give a collector nothing to note after the first.
type batch struct {
	first   *thread.Call
	calls   int64
	partial thread.Partial
	tokens  model.Tokens
}

func (s *Server) findBatches() {
	s.batches = s.batches[:0]
	for calls := s.thread.Calls; len(calls) > 0; {
		s.batches = append(s.batches, batch{first: &calls[0]})
		b := &s.batches[len(s.batches)-1]
		b.fill(calls)
		calls = calls[b.calls:]
	}
}

// fill makes b the longest batch at the start of calls.
func (b *batch) fill(calls []thread.Call) {
	first := b.first
	b.add(first)
	prompt := first.Tokens.Prompt()
	recorded, repriced := first.Origin.Recorded.Tariff.Card(prompt), first.Origin.Repriced.Tariff.Card(prompt)
	complete := first.Origin.Recorded.Tariff.Complete && first.Origin.Repriced.Tariff.Complete
	ordinary := func(c *thread.Call) bool {
		priced := complete || recorded.Gaps(&c.Tokens)|repriced.Gaps(&c.Tokens) == 0
		return priced && c.Jev == nil && !c.WritesUnknown() && billedAlike(first, c)
	}
	if !ordinary(first) || first.Origin.Recorded.Tariff.Hourly() || first.Origin.Repriced.Tariff.Hourly() {
		return
	}
	for i := 1; i < len(calls); i++ {
		c := &calls[i]
		prompt = c.Tokens.Prompt()
		if !ordinary(c) || c.IsStep != first.IsStep || c.Compacted || !recorded.Holds(prompt) || !repriced.Holds(prompt) {
			return
		}
		b.add(c)
	}
}

func (b *batch) add(c *thread.Call) {
	b.calls++
	b.tokens.Add(&c.Tokens)
	b.partial = b.partial.Plus(c.Partial)
}

// billedAlike reports whether c is Plain, and shares its origin, slice and gateway fee with first.
func billedAlike(first, c *thread.Call) bool {
	return c.Plain && c.Origin == first.Origin && c.Slice == first.Slice &&
		(c.Edge == first.Edge || c.Edge != nil && first.Edge != nil && *c.Edge == *first.Edge)
}

// ServeAsRecorded serves all of the thread's calls as they were recorded.
func (s *Server) ServeAsRecorded(recorded strategy.Recorded, collector *tally.Collector) error {
	for i := range s.batches {
		s.entry.Plan.Reset(s.thread, s.batches[i].first)
		if err := recorded.Choose(s.entry.Plan); err != nil {
			return err
		}
		s.serveBatch(&s.batches[i], collector)
	}
	return nil
}

// ServeUnrouted serves the calls that Route does not.
func (s *Server) ServeUnrouted(collector *tally.Collector) {
	for i := range s.batches {
		if b := &s.batches[i]; !b.first.IsStep || s.thread.Unrouted != "" {
			s.entry.Plan.Reset(s.thread, b.first)
			s.serveBatch(b, collector)
		}
	}
}

func (s *Server) serveBatch(b *batch, collector *tally.Collector) {
	e := &s.entry
	e.Usage.Tokens, e.Usage.Read.Source, e.Partial = b.tokens, cache.Recorded, b.partial
	e.Bill(s.thread, b.calls, e.Plan.Target.Tariff.At(b.first.Time).Card(b.first.Tokens.Prompt()))
	collector.AddChoice(e.Plan, b.calls)
	collector.Add(e, nil)
}
