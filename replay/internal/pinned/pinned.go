// Package pinned is the fast path, for strategies that hold one choice through a turn. It
// gives exactly what package sim does, which property tests check, by three shortcuts:
//
//   - Calls that stay as recorded are added up in batches, and each batch is priced once.
//   - Most steps are served just like the step before, and read what was recorded. A run of
//     such steps is a leg. Running totals give the tokens of any part of a leg with one
//     subtraction, so the cache and the prices are consulted once for each.
//   - The gates of a sweep mostly decide alike. Each is asked about every turn, but a thread
//     is served only once for each distinct series of decisions.
package pinned

import (
	"slices"

	"github.com/replay/replay/model"
	"github.com/replay/replay/model/cache"
	"github.com/replay/replay/model/gate"
	"github.com/replay/replay/replay/internal/billing"
	"github.com/replay/replay/replay/internal/lookup"
	"github.com/replay/replay/replay/internal/recording"
	"github.com/replay/replay/replay/internal/strategy"
	"github.com/replay/replay/replay/internal/tally"
)

// A Server serves one thread under one arm after another, and reuses its memory.
type Server struct {
	thread    *recording.Thread
	batches   []batch
	legs      legs
	legsFound bool
	decisions decisionTrie

	store    cache.Store
	pass     *strategy.Pass
	plan     strategy.Plan
	entry    tally.Entry
	response gate.Response
	// The entry is for the steps from first up to end.
	first, end int
}

// Prepare takes up a thread, once its calls have their slices.
func (s *Server) Prepare(t *recording.Thread) {
	s.thread, s.entry.Plan, s.legsFound = t, &s.plan, false
	s.findBatches()
}

// HasRoutedSteps reports whether the thread has anything for a gate to route.
func (s *Server) HasRoutedSteps() bool { return s.thread.Unrouted == "" && len(s.thread.Steps) > 0 }

// CanRoute reports whether Route can serve those steps. It cannot where they may change
// provider, or where their rates depend on the hour.
func (s *Server) CanRoute() bool {
	return s.thread.OneProvider && !slices.ContainsFunc(s.thread.Origins(), func(o *lookup.Origin) bool { return o.OnLadder.Hourly })
}

func (s *Server) findLegs() {
	if !s.legsFound {
		s.legs.find(s.thread)
		s.decisions.reset()
		s.legsFound = true
	}
}

// Route serves the thread's routed steps as the strategy chooses.
func (s *Server) Route(pass *strategy.Pass, router strategy.Pinned, collector *tally.Collector) error {
	return s.route(pass, router, collector, nil)
}

// route also appends to the trail, unless that is nil.
func (s *Server) route(pass *strategy.Pass, router strategy.Pinned, collector *tally.Collector, trail *[]legOutcome) error {
	s.findLegs()
	s.pass, pass.Pricer = pass, s
	s.store.Reset(pass.ReturnWithin)
	if err := router.Begin(pass); err != nil {
		return err
	}
	listens := strategy.Listens(router)
	for at := 0; at < len(s.thread.Steps); at = s.end {
		if err := s.serve(at, router, &s.store); err != nil {
			return err
		}
		collector.Add(&s.entry, s)
		if !listens {
			continue
		}
		if err := s.tell(router); err != nil {
			return err
		}
		if p := &s.plan; trail != nil {
			*trail = append(*trail, legOutcome{gate.Decision{Tier: p.Tier, Effort: p.Effort, Grounds: p.Grounds}, s.response})
		}
	}
	pass.WarmReturn, pass.ColdReturn = s.store.Returns()
	return nil
}

// serve has the strategy choose for one step, and serves as much of that step's leg as the
// choice holds for. It leaves the result in s.entry.
func (s *Server) serve(at int, router strategy.Pinned, store *cache.Store) error {
	e, steps := &s.entry, s.thread.Steps
	e.Plan.Reset(s.thread, steps[at])
	if err := router.Choose(e.Plan); err != nil {
		return err
	}
	s.first, s.end = at, at+1
	if rest := steps[at+1 : s.legs.ends[at]]; len(rest) > 0 {
		s.end += router.Holds(e.Plan, rest)
	}

	card := s.Staying(e.Plan.Target, e.Plan.Effort, &e.Usage.Tokens)
	e.Usage.Read.Source = cache.Recorded
	if steps[at].Sized {
		s.useCache(store)
	}
	e.Partial = s.legs.partial[s.end].Minus(s.legs.partial[at])
	e.Bill(s.thread, int64(s.end-at), card)
	return nil
}

// useCache asks the cache about the entry's first step. The other steps of a leg read what
// was recorded.
func (s *Server) useCache(store *cache.Store) {
	used, converted := &s.entry.Usage, s.legs.on(s.plan.Target).tokens
	var first model.Tokens
	converted.between(s.first, s.first+1, &first)
	used.Read.Consult(s.pass, &s.plan, s.plan.Call.RoutedCache, store, &first)
	if used.Read.Simulated() {
		used.Tokens.Add(&used.Read.Shift)
	}
	extent := cache.Extent(&converted[s.end]) - cache.Extent(&converted[s.end-1])
	store.Keep(s.thread.Steps[s.end-1].RoutedCache, extent, int64(s.end-s.first))
}

// tell lets the strategy know how the entry's last step went.
func (s *Server) tell(router strategy.Pinned) error {
	last := s.thread.Steps[s.end-1]
	s.response = gate.Response{Time: last.Time, Status: last.Status, Unreported: int64(s.end - s.first - 1)}
	if last.Sized {
		tokens := s.entry.Usage.Tokens
		if s.response.Unreported > 0 {
			s.legs.on(s.entry.Plan.Target).tokens.between(s.end-1, s.end, &tokens)
		}
		s.response.LongLifetime = last.RoutedCache.Long
		s.response.Read, s.response.Cached = model.CountOf(tokens[model.CacheRead]), model.CountOf(cache.Extent(&tokens))
	}
	return router.Observe(last, &s.response)
}

// PriceTurn serves a turn on the side, for a strategy that looks ahead.
func (s *Server) PriceTurn(turn *recording.Turn, router strategy.Pinned, store *cache.Store) (cost model.Cost, err error) {
	for at := turn.First; at < turn.End; at = s.end {
		if err := s.serve(at, router, store); err != nil {
			return cost, err
		}
		if s.entry.Plan.Call.Slice != recording.Uncounted {
			cost = cost.Add(s.entry.Charge.OfTokens())
		}
	}
	return cost, nil
}

// Recorded gives the tokens that the entry's steps were recorded with.
func (s *Server) Recorded(tokens *model.Tokens) { s.legs.recorded.between(s.first, s.end, tokens) }

// Output gives what the entry's steps emit on a target at an effort.
func (s *Server) Output(on *lookup.Target, effort model.Effort) int64 {
	return s.legs.on(on).output(effort, s.first, s.end)
}

// Staying gives the tokens and the card of the entry's steps on a target that reads what was recorded.
func (s *Server) Staying(on *lookup.Target, effort model.Effort, tokens *model.Tokens) *billing.Card {
	c := s.legs.on(on)
	c.tokens.between(s.first, s.end, tokens)
	tokens[model.Output] = c.output(effort, s.first, s.end)
	return on.Tariff.Card(c.tokens.prompt(s.first))
}
