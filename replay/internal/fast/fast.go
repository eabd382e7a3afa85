// Package fast is the fast path, for strategies that hold one choice through a turn. It
// gives exactly what package sim does, which property tests check, by three shortcuts:
//
//   - Calls that stay as recorded are added up in batches, and each batch is priced once.
//   - A step that stays on the model of the step before nearly always reads what was recorded,
//     at the same rates. A run of such steps is a leg. Running totals give the tokens of any
//     part of a leg with one subtraction, so the cache and the prices are consulted only where
//     a leg begins or the choice changes.
//   - The gates of a sweep mostly decide alike. One that is asked answers for all whose
//     thresholds lie within its leeway, and a thread is served once for each series of decisions.
package fast

import (
	"slices"

	"github.com/replay/replay/model/gate"
	"github.com/replay/replay/replay/internal/cache"
	"github.com/replay/replay/replay/internal/lookup"
	"github.com/replay/replay/replay/internal/strategy"
	"github.com/replay/replay/replay/internal/tally"
	"github.com/replay/replay/replay/internal/thread"
)

// A Server serves one thread under one arm after another, and reuses its memory.
type Server struct {
	thread    *thread.Thread
	batches   []batch
	legs      legs
	legsFound bool
	decisions decisionTrie

	pass  *strategy.Pass
	store cache.Store
	// The entry is for the steps from first up to end, on the tokenizer of converted.
	entry      tally.Entry
	first, end int
	converted  *conversion
	// One of the plans is the entry's, and next points to the other.
	plans    [2]strategy.Plan
	next     *strategy.Plan
	response gate.Response
}

// Prepare takes up a thread, once its calls have their slices.
func (s *Server) Prepare(t *thread.Thread) {
	s.thread, s.legsFound, s.entry.Plan, s.next = t, false, &s.plans[0], &s.plans[1]
	s.findBatches()
}

// HasRoutedSteps reports whether the thread has anything for a gate to route.
func (s *Server) HasRoutedSteps() bool { return s.thread.Unrouted == "" && len(s.thread.Steps) > 0 }

// CanRoute reports whether Route can serve those steps. It cannot where they may change
// provider, or where their rates depend on the hour.
func (s *Server) CanRoute() bool {
	return s.thread.OneProvider && !slices.ContainsFunc(s.thread.Origins(), func(o *lookup.Origin) bool {
		return o.OnLadder.Hourly
	})
}

func (s *Server) findLegs() {
	if !s.legsFound {
		s.legs.find(s.thread)
		s.legsFound = true
	}
}
