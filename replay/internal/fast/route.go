package fast

import (
	"github.com/replay/replay/model"
	"github.com/replay/replay/model/gate"
	"github.com/replay/replay/replay/internal/billing"
	"github.com/replay/replay/replay/internal/cache"
	"github.com/replay/replay/replay/internal/lookup"
	"github.com/replay/replay/replay/internal/strategy"
	"github.com/replay/replay/replay/internal/tally"
	"github.com/replay/replay/replay/internal/thread"
)

// Route serves the thread's routed steps as the strategy chooses.
func (s *Server) Route(pass *strategy.Pass, router strategy.Pinned, collector *tally.Collector) error {
	return s.route(pass, router, collector, nil)
}

// route also appends each decision to the trail, unless that is nil.
func (s *Server) route(pass *strategy.Pass, router strategy.Pinned, collector *tally.Collector, trail *[]decision) error {
	s.findLegs()
	s.pass, pass.Pricer = pass, s
	s.store.Reset(pass.ReturnWithin)
	if err := router.Begin(pass); err != nil {
		return err
	}
	listens, byTurn := strategy.Listens(router), router.ReadsSignals()
	for at := 0; at < len(s.thread.Steps); at = s.end {
		end, err := s.choose(at, router, byTurn)
		if err != nil {
			return err
		}
		plan := s.next
		if at > 0 && s.joinsEntry(at) {
			plan.AddTo(s.thread, int64(end-at), &s.entry.Order)
		} else {
			if at > 0 {
				s.collect(collector)
			}
			s.openEntry(at, end, &s.store)
		}
		s.extendEntry(at, end, &s.store)
		if collector.Counts() {
			s.addChoice(collector, plan, at)
		}
		if listens {
			err = s.tell(router, at)
		}
		if err != nil {
			return err
		}
		if trail != nil {
			*trail = append(*trail,
				decision{gate.Decision{Tier: plan.Tier, Effort: plan.Effort, Grounds: plan.Grounds}, s.response})
		}
	}
	s.collect(collector)
	pass.WarmReturn, pass.ColdReturn = s.store.Returns()
	return nil
}

// choose has the strategy make s.next the plan for a step. It gives the index after the last
// step that the choice holds for, which is in the same leg, and if byTurn in the same turn.
func (s *Server) choose(at int, router strategy.Pinned, byTurn bool) (end int, err error) {
	s.next.Reset(s.thread, s.thread.Steps[at])
	err = router.Choose(s.next)
	limit := int(s.legs.ends[at])
	if byTurn {
		limit = s.legs.endInTurn(s.thread, at)
	}
	if rest := s.thread.Steps[at+1 : limit]; err == nil && len(rest) > 0 {
		return at + 1 + router.Holds(s.next, rest), nil
	}
	return at + 1, err
}

// addChoice gives the collector a plan that holds from at to the entry's end, turn by turn.
func (s *Server) addChoice(collector *tally.Collector, plan *strategy.Plan, at int) {
	collector.AddChoice(plan, int64(min(s.end, plan.Turn.End)-at))
	for n := plan.Call.TurnIndex; s.thread.Turns[n].End < s.end; n++ {
		turn := &s.thread.Turns[n+1]
		collector.AddHeld(plan, turn, int64(min(s.end, turn.End)-turn.First))
	}
}

// joinsEntry reports whether the next plan serves its step just as the entry's steps are served.
func (s *Server) joinsEntry(at int) bool {
	return at < int(s.legs.ends[s.first]) && s.next.Tier == s.entry.Plan.Tier && s.next.Effort == s.entry.Plan.Effort
}

// openEntry makes the next plan the entry's, and asks the cache about its step. The other
// steps of a leg read what was recorded.
func (s *Server) openEntry(at, end int, store *cache.Store) {
	e := &s.entry
	e.Plan, s.next = s.next, e.Plan
	e.Plan.Order(s.thread, int64(end-at), &e.Order)
	s.first, s.converted, e.Usage.Read.Source = at, s.legs.on(e.Plan.Target), cache.Recorded
	if step := e.Plan.Call; step.Sized {
		s.converted.tokens.between(at, at+1, &e.Usage.Tokens)
		e.Usage.Read.Consult(s.pass, e.Plan, step.RoutedCache, store, &e.Usage.Tokens)
	}
}

// extendEntry adds the steps from at up to end to the entry, and leaves the last one in the cache.
func (s *Server) extendEntry(at, end int, store *cache.Store) {
	s.end = end
	if last := s.thread.Steps[end-1]; last.Sized {
		store.Keep(last.RoutedCache, s.converted.tokens.extent(end-1), int64(end-at))
	}
}

// bill adds up the entry's tokens, and prices them.
func (s *Server) bill() {
	e := &s.entry
	card := s.Staying(e.Plan.Target, e.Plan.Effort, &e.Usage.Tokens)
	if e.Usage.Read.Simulated() {
		e.Usage.Tokens.Add(&e.Usage.Read.Shift)
	}
	e.Partial = s.legs.partial[s.end].Minus(s.legs.partial[s.first])
	e.BillOrder(card)
}

func (s *Server) collect(collector *tally.Collector) {
	s.bill()
	collector.Add(&s.entry, s)
}

// tell lets the strategy know how the steps from at to the entry's end went.
func (s *Server) tell(router strategy.Pinned, at int) error {
	i, running := s.end-1, s.converted.tokens
	last := s.thread.Steps[i]
	s.response = gate.Response{Time: last.Time, Status: last.Status, Unreported: int64(i - at)}
	if last.Sized {
		read := running[i+1][model.CacheRead] - running[i][model.CacheRead]
		if i == s.first && s.entry.Usage.Read.Simulated() {
			read += s.entry.Usage.Read.Shift[model.CacheRead]
		}
		s.response.LongLifetime = last.RoutedCache.Long
		s.response.Read, s.response.Cached = model.CountOf(read), model.CountOf(running.extent(i))
	}
	return router.Observe(last, &s.response)
}

// PriceTurn serves a turn on the side, for a strategy that looks ahead.
func (s *Server) PriceTurn(turn *thread.Turn, router strategy.Pinned, store *cache.Store) (cost model.Cost, err error) {
	for at := turn.First; at < turn.End; at = s.end {
		end, err := s.choose(at, router, true)
		if err != nil {
			return cost, err
		}
		s.openEntry(at, end, store)
		s.extendEntry(at, end, store)
		if s.entry.Plan.Call.Slice != thread.Uncounted {
			s.bill()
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

// LaterTurn describes the entry's steps in the nth turn after its first.
func (s *Server) LaterTurn(n int, tokens *model.Tokens) (turnCalls int, hidden int64) {
	index := int(s.entry.Plan.Call.TurnIndex) + n
	if s.thread.Turns[index-1].End >= s.end {
		return 0, 0
	}
	turn := &s.thread.Turns[index]
	end := min(s.end, turn.End)
	s.converted.tokens.between(turn.First, end, tokens)
	tokens[model.Output] = s.converted.output(s.entry.Plan.Effort, turn.First, end)
	return turn.End - turn.First, s.legs.partial[end].Likely - s.legs.partial[turn.First].Likely
}
