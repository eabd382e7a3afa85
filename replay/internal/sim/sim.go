// Package sim is the plain loop, which serves a thread one call at a time. It is the
// definition of every result: the fast path in package fast only has to agree with it.
//
// Each call flows one way:
//
//  1. The strategy says what to send.
//  2. The cache says what each request reads and writes.
//  3. Billing says what that costs.
//  4. A collector adds it up.
package sim

import (
	"github.com/replay/replay/model"
	"github.com/replay/replay/model/gate"
	"github.com/replay/replay/replay/internal/billing"
	"github.com/replay/replay/replay/internal/cache"
	"github.com/replay/replay/replay/internal/caching"
	"github.com/replay/replay/replay/internal/lookup"
	"github.com/replay/replay/replay/internal/strategy"
	"github.com/replay/replay/replay/internal/tally"
	"github.com/replay/replay/replay/internal/thread"
)

// A Collector takes the choice for each call, and the entry of each request. Both are valid
// only until it returns.
type Collector interface {
	AddChoice(p *strategy.Plan, calls int64)
	Add(e *tally.Entry, alternatives tally.Alternatives)
}

// A Loop serves one thread after another, and reuses its memory.
type Loop struct {
	pass     *strategy.Pass
	store    cache.Store
	plan     strategy.Plan
	entry    tally.Entry
	response gate.Response
}

// Run serves the pass's thread as the strategy chooses.
func (l *Loop) Run(pass *strategy.Pass, s strategy.Strategy, collector Collector) error {
	l.pass, pass.Pricer, pass.Last, pass.Spent = pass, l, strategy.Choice{}, model.USD{}
	l.store.Reset(pass.ReturnWithin)
	if err := s.Begin(pass); err != nil {
		return err
	}
	for i := range pass.Calls {
		plan := &l.plan
		plan.Reset(pass.Thread, &pass.Calls[i])
		if err := s.Choose(plan); err != nil {
			return err
		}
		collector.AddChoice(plan, 1)
		for j := range plan.Before {
			l.send(&plan.Before[j], collector)
		}
		l.send(plan, collector)
		if err := l.tell(s, plan); err != nil {
			return err
		}
		for j := range plan.After {
			l.send(&plan.After[j], collector)
		}
	}
	pass.WarmReturn, pass.ColdReturn = l.store.Returns()
	return nil
}

// send serves one request, and collects it. A ping is not sent where nothing is cached.
func (l *Loop) send(p *strategy.Plan, collector Collector) {
	l.serve(p, &l.store)
	if p.Extra.Kind == strategy.Ping && l.entry.Order.Tokens.Prompt() == 0 {
		return
	}
	l.pass.Spent = l.pass.Spent.Add(l.entry.Charge.Total)
	collector.Add(&l.entry, (*alternatives)(&l.entry))
}

// serve takes a request through the cache and through billing, and leaves the result in l.entry.
func (l *Loop) serve(p *strategy.Plan, store *cache.Store) {
	e := &l.entry
	e.Plan, e.Partial = p, thread.Partial{}
	if p.Extra.Kind == 0 {
		e.Partial = p.Call.Partial
	}
	e.Usage.Serve(l.pass, p, store)
	e.Bill(l.pass.Thread, 1, p.Target.Tariff.At(p.Time()).Card(e.Usage.Tokens.Prompt()))
}

// tell lets the strategy know how a step went.
func (l *Loop) tell(s strategy.Strategy, p *strategy.Plan) error {
	call, used := p.Call, &l.entry.Usage
	if !call.IsStep {
		return nil
	}
	if p.Target.Name != "" {
		l.pass.Last = p.Choice
	}
	l.response = gate.Response{Time: call.Time, Status: call.Status}
	if call.Sized {
		l.response.LongLifetime = used.Long
		l.response.Read = model.CountOf(used.Tokens[model.CacheRead])
		l.response.Cached = model.CountOf(cache.Extent(&used.Tokens))
	}
	return s.Observe(call, &l.response)
}

// PriceTurn serves a turn on the side, for a strategy that looks ahead.
func (l *Loop) PriceTurn(turn *thread.Turn, s strategy.Pinned, store *cache.Store) (cost model.Cost, err error) {
	for _, step := range l.pass.Steps[turn.First:turn.End] {
		l.plan.Reset(l.pass.Thread, step)
		if err := s.Choose(&l.plan); err != nil {
			return cost, err
		}
		l.serve(&l.plan, store)
		if step.Slice != thread.Uncounted {
			cost = cost.Add(l.entry.Charge.OfTokens())
		}
	}
	return cost, nil
}

// alternatives answers a collector's questions about an entry of one call.
type alternatives tally.Entry

func (a *alternatives) Recorded(tokens *model.Tokens) { *tokens = a.Plan.Call.Tokens }

func (a *alternatives) Output(on *lookup.Target, effort model.Effort) int64 {
	var tokens model.Tokens
	caching.Convert(a.Plan.Call, on, effort, &tokens)
	return tokens[model.Output]
}

func (a *alternatives) Staying(on *lookup.Target, effort model.Effort, tokens *model.Tokens) *billing.Card {
	call := a.Plan.Call
	caching.Convert(call, on, effort, tokens)
	if call.Sized {
		call.RoutedCache.Shape(tokens)
	}
	if removed := a.Plan.Removed; removed > 0 {
		caching.Shorten(tokens, call.RoutedCache, call.Origin.Model.Recount(removed, on.Model), 0)
	}
	return on.Tariff.At(call.Time).Card(tokens.Prompt())
}

func (a *alternatives) LaterTurn(int, *model.Tokens) (turnCalls int, hidden int64) { return 0, 0 }
