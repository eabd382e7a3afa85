package tally

import (
	"github.com/replay/replay/model"
	"github.com/replay/replay/replay/internal/billing"
	"github.com/replay/replay/replay/internal/strategy"
)

// A Counter is one of an arm's plain counts.
type Counter uint8

// The counters.
const (
	EffortUpdates Counter = iota
	JevCalls
	Upgrades
	Downgrades
	NeverRepaid
	RebuildTokens
	SimulatedCalls
	RateFallbacks
	ChangesInToolLoop
	ChangesOnRetry
	StaleEfforts
	InexactThreads
	Pings
	Summaries
	TooLarge      // calls that did not fit the model that a lever or a rule named
	LackedService // calls at standard rates because their model lacks the recorded service tier

	numCounters
)

// maxReasons leaves room for those that the gate may gain.
const maxReasons = 24

// Sums are one arm's figures over all sessions.
type Sums struct {
	Bill    Bill // the sum of the sessions' own, which the engine adds once each is complete
	Tokens  model.Tokens
	Count   [numCounters]int64
	Reasons [maxReasons]int64 // turns, by the built-in gate's reason
	Gaps    [billing.NumGaps]int64
	Applied strategy.Applied // the levers that applied to any request

	// The rest are whole only for an arm that wants detail.
	Parts        billing.Parts
	Simulated    model.USD // the cost of the prompts whose read was simulated
	Efforts      [model.Max + 1]int64
	Models       ByNumber // calls on listed models
	Unlisted     ByName   // calls on the others
	OtherReasons ByName   // turns that the built-in gate did not decide
	JevLatency   Histogram
	Sample       SwitchSample
}

// Add adds t to s.
func (s *Sums) Add(t *Sums) {
	s.Parts.Add(&t.Parts)
	s.Bill.Add(&t.Bill)
	s.Tokens.Add(&t.Tokens)
	AddEach(s.Count[:], t.Count[:])
	AddEach(s.Reasons[:], t.Reasons[:])
	AddEach(s.Gaps[:], t.Gaps[:])
	s.Applied |= t.Applied
	s.Simulated = s.Simulated.Add(t.Simulated)
	AddEach(s.Efforts[:], t.Efforts[:])
	s.Models.Add(t.Models)
	s.Unlisted.Add(t.Unlisted)
	s.OtherReasons.Add(t.OtherReasons)
	s.JevLatency.Add(&t.JevLatency)
	for _, sampled := range t.Sample.Switches {
		s.Sample.add(sampled)
	}
}
