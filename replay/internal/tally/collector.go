// Package tally is the engine's last stage. A Collector takes an Entry for each call that
// was served, and adds it to a Bill for its slice of the session and to the arm's Sums.
//
// Everything here is a whole number, and so adds up exactly in any order. That is why no
// result depends on the number of workers or shards.
package tally

import (
	"math/bits"

	"github.com/replay/replay/model"
	"github.com/replay/replay/model/cache"
	"github.com/replay/replay/replay/internal/billing"
	"github.com/replay/replay/replay/internal/lookup"
	"github.com/replay/replay/replay/internal/recording"
	"github.com/replay/replay/replay/internal/strategy"
)

// An Entry is how one call was served, and what it cost. The fast path makes one entry of
// several calls that were served alike, and Plan is then that of the first.
type Entry struct {
	Plan   strategy.Plan
	Order  billing.Order
	Charge billing.Charge
	// Partial counts the calls whose output was logged only in part.
	Partial int64

	// Source says what the first call read. If that was simulated, SimulatedPrompt is the
	// call's prompt, and Shift is what the simulation added to each class.
	Source                 cache.Source
	SimulatedPrompt, Shift model.Tokens
}

// NoteSimulated notes how a simulated read changed the first call's tokens.
func (e *Entry) NoteSimulated(asRecorded, simulated *model.Tokens) {
	for class := range model.Output {
		e.SimulatedPrompt[class], e.Shift[class] = simulated[class], simulated[class]-asRecorded[class]
	}
}

// Alternatives say what the calls of an entry would have used if served otherwise.
type Alternatives interface {
	// Recorded gives their tokens as they were recorded.
	Recorded(tokens *model.Tokens)
	// Output gives what they emit on a target at an effort. NoEffort keeps the recorded one.
	Output(on *lookup.Target, effort model.Effort) int64
	// Staying gives their tokens and their card on a target that reads what was recorded.
	Staying(on *lookup.Target, effort model.Effort, tokens *model.Tokens) *billing.Card
}

// Wants say which figures an arm keeps beyond the brief ones.
type Wants struct {
	// Detail is everything that a full report shows.
	Detail bool
	// RecordedChanges counts, among the changes that a gate must not make, those that the
	// recording made.
	RecordedChanges bool
	// Sample keeps a sample of the downgrades.
	Sample bool
	// BaseEffort is the arm's own, and ReportedEffort the one from which Bill.Effort is measured.
	BaseEffort, ReportedEffort model.Effort
}

// A Collector adds up one pass over a thread at a time.
type Collector struct {
	// Known is the known cost of the pass's counted calls so far.
	Known model.USD

	thread *recording.Thread
	wants  *Wants
	books  Books

	// The account of the entry in hand. Calls that are not counted go to the scratch one.
	slice       int32
	bill        *Bill
	sums        *Sums
	scratchBill Bill
	scratchSums Sums

	last      lastStep
	downgrade downgrade
}

// Begin starts a pass. With no books, only Known is kept.
func (c *Collector) Begin(t *recording.Thread, wants *Wants, books Books) {
	c.thread, c.wants, c.books, c.Known, c.last = t, wants, books, model.USD{}, lastStep{}
	c.open(recording.Uncounted)
}

// End finishes the pass.
func (c *Collector) End() { c.endDowngrade() }

func (c *Collector) open(slice int32) {
	c.slice, c.bill, c.sums = slice, &c.scratchBill, &c.scratchSums
	if slice != recording.Uncounted {
		c.bill, c.sums = c.books.account(slice)
	}
}

// Add adds the pass's next entry.
func (c *Collector) Add(e *Entry, alternatives Alternatives) {
	call := e.Plan.Call
	if call.Slice != recording.Uncounted {
		c.Known = c.Known.Add(e.Charge.Total)
	}
	if c.books == nil {
		return
	}
	if call.Slice != c.slice {
		c.open(call.Slice)
	}
	c.addCharge(e)
	if e.Charge.Gaps != 0 || e.Partial > 0 {
		c.addGaps(e)
	}
	if e.Plan.Tier != model.NoTier {
		c.addRouting(e)
	}
	switched := call.IsStep && c.addChange(e)
	if c.wants.Detail || e.Plan.Tier == model.NoTier {
		c.addModel(e)
	}
	if c.wants.Detail {
		c.addDetail(e, alternatives, switched)
	}
}

func (c *Collector) addCharge(e *Entry) {
	c.bill.Known = c.bill.Known.Add(e.Charge.Total)
	c.sums.Parts.Add(&e.Charge.Parts)
	c.sums.Tokens.Add(&e.Order.Tokens)
	c.sums.Count[JevCalls] += e.Order.Jev.Count
}

// addGaps counts the calls whose cost is UNKNOWN. Only an entry's first call can have a gap
// other than a partial output.
func (c *Collector) addGaps(e *Entry) {
	unknown := e.Partial
	if e.Charge.Gaps != 0 && !e.Plan.Call.Partial {
		unknown++
	}
	c.bill.UnknownCalls += unknown
	c.sums.Count[UnknownCalls] += unknown
	c.sums.Gaps[billing.PartialOutput] += e.Partial
	if e.Charge.Gaps&billing.Unpriced != 0 {
		c.bill.Unpriced += recording.Mix(uint64(e.Plan.Call.Index))
	}
	for gaps := e.Charge.Gaps; gaps != 0; gaps &= gaps - 1 {
		c.sums.Gaps[bits.TrailingZeros16(uint16(gaps))]++
	}
}

func (c *Collector) addRouting(e *Entry) {
	p, calls := &e.Plan, e.Order.Calls
	c.bill.Routed += calls
	c.sums.Count[RoutedCalls] += calls
	if p.Turn != nil && p.Turn.Asked != model.NoTier {
		c.bill.Signalled += calls
		c.sums.Count[SignalledCalls] += calls
		if p.Tier < p.Turn.Asked {
			c.bill.Underserved += calls
			c.sums.Count[UnderservedCalls] += calls
		}
	}
	if p.Call.NewTurn {
		c.sums.Reasons[p.Grounds.Reason]++
	}
	if p.Reason != "" {
		c.sums.OtherReasons.Count(p.Reason, 1)
	}
}

func (c *Collector) addModel(e *Entry) {
	c.sums.Efforts[e.Plan.Effort] += e.Order.Calls
	if m := e.Plan.Target.Model; m.Spec != nil {
		c.sums.Models.Count(m.Number, e.Order.Calls)
	} else {
		c.sums.Unlisted.Count(m.Name, e.Order.Calls)
	}
}

// addDetail says what the entry's cost is made of.
func (c *Collector) addDetail(e *Entry, alternatives Alternatives, switched bool) {
	p, bill, card := &e.Plan, c.bill, e.Order.Card
	if p.Jev != nil {
		bill.Jev = bill.Jev.Add(e.Charge.Parts[billing.JevPart])
		c.sums.JevLatency.Observe(p.Jev.LatencyMS)
	}
	if !p.Moved() {
		bill.SameTokens = bill.SameTokens.Add(e.Charge.Tokens)
		return
	}
	var recorded model.Tokens
	alternatives.Recorded(&recorded)
	bill.SameTokens = bill.SameTokens.Add(card.Cost(&recorded))
	if p.Reduced {
		bill.Reduced = bill.Reduced.Add(e.Charge.Tokens)
		bill.ExtraWork = bill.ExtraWork.Add(e.Charge.Parts[billing.ExtraWorkPart])
	}
	if p.Grounds.Fallback {
		c.sums.Count[RateFallbacks]++
	}
	c.addEffort(e, alternatives)
	if e.Source != cache.Recorded {
		bill.Rebuilds = bill.Rebuilds.Add(card.Cost(&e.Shift))
		c.sums.Simulated = c.sums.Simulated.Add(card.Cost(&e.SimulatedPrompt))
		c.sums.Count[SimulatedCalls]++
		if switched {
			c.sums.Count[RebuildTokens] += max(0, -e.Shift[model.CacheRead])
		}
	}
	if c.downgrade.open && p.Call.IsStep {
		c.continueDowngrade(e, alternatives)
	}
}

// addEffort says what the entry's effort saved, and what it would cost if effort saved nothing.
func (c *Collector) addEffort(e *Entry, alternatives Alternatives) {
	p, card, output := &e.Plan, e.Order.Card, e.Order.Tokens[model.Output]
	if base := p.Target.Efforts.Nearest(c.wants.ReportedEffort); p.Effort != base {
		c.bill.Effort = c.bill.Effort.Add(card.Price(model.Output, output-alternatives.Output(p.Target, base)))
	}
	if saved := alternatives.Output(p.Target, model.NoEffort) - output; saved != 0 {
		added := card.Price(model.Output, saved)
		if p.Reduced {
			added = added.Add(card.ExtraWork(&model.Tokens{model.Output: saved}))
		}
		c.bill.Range[EffortSavesNothing] = c.bill.Range[EffortSavesNothing].Add(added)
	}
}
