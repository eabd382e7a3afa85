// Package sim is the plain loop, which serves a thread one call at a time. It is the
// definition of every result: the fast path in package pinned only has to agree with it.
//
// Each call flows one way:
//
//  1. The strategy says what to send.
//  2. The cache says what that request reads and writes.
//  3. Billing says what it costs.
//  4. A collector adds it up.
package sim

import (
	"github.com/replay/replay/model"
	"github.com/replay/replay/model/cache"
	"github.com/replay/replay/model/gate"
	"github.com/replay/replay/replay/internal/recording"
	"github.com/replay/replay/replay/internal/strategy"
	"github.com/replay/replay/replay/internal/tally"
)

// A Collector takes the entry of each call. The entry is valid until it returns.
type Collector interface {
	Add(e *tally.Entry, alternatives tally.Alternatives)
}

// A Loop serves one thread after another, and reuses its memory.
type Loop struct {
	pass  *strategy.Pass
	store cache.Store
	entry tally.Entry
	// response is a field so that passing it to a strategy allocates nothing.
	response gate.Response
}

// Run serves the pass's thread as the strategy chooses.
func (l *Loop) Run(pass *strategy.Pass, s strategy.Strategy, collector Collector) error {
	l.pass, pass.Pricer = pass, l
	l.store.Reset(pass.ReturnWithin)
	if err := s.Begin(pass); err != nil {
		return err
	}
	for i := range pass.Calls {
		call := &pass.Calls[i]
		if err := l.serve(call, s, &l.store); err != nil {
			return err
		}
		collector.Add(&l.entry, l)
		if err := l.tell(s, call); err != nil {
			return err
		}
	}
	pass.WarmReturn, pass.ColdReturn = l.store.Returns()
	return nil
}

// serve takes a call through the first three stages, and leaves the result in l.entry.
func (l *Loop) serve(call *recording.Call, s strategy.Strategy, store *cache.Store) error {
	e := &l.entry
	e.Plan.Reset(l.pass.Thread, call)
	if err := s.Choose(&e.Plan); err != nil {
		return err
	}

	l.useCache(e, store)

	e.Plan.Order(l.pass.Thread, 1, &e.Order)
	e.Order.Card = e.Plan.Target.Tariff.Card(e.Order.Tokens.Prompt())
	e.Order.Charge(&e.Charge)
	e.Partial = 0
	if call.Partial {
		e.Partial = 1
	}
	return nil
}

// tell lets the strategy know how a step went.
func (l *Loop) tell(s strategy.Strategy, call *recording.Call) error {
	if !call.IsStep {
		return nil
	}
	l.response = gate.Response{Time: call.Time, Status: call.Status}
	if tokens := &l.entry.Order.Tokens; call.Sized {
		l.response.LongLifetime = call.RoutedCache.Long
		l.response.Read, l.response.Cached = model.CountOf(tokens[model.CacheRead]), model.CountOf(cache.Extent(tokens))
	}
	return s.Observe(call, &l.response)
}

// PriceTurn serves a turn on the side, for a strategy that looks ahead.
func (l *Loop) PriceTurn(turn *recording.Turn, s strategy.Pinned, store *cache.Store) (cost model.Cost, err error) {
	for _, step := range l.pass.Steps[turn.First:turn.End] {
		if err := l.serve(step, s, store); err != nil {
			return cost, err
		}
		if step.Slice != recording.Uncounted {
			cost = cost.Add(l.entry.Charge.OfTokens())
		}
	}
	return cost, nil
}
