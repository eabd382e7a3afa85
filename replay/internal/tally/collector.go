// Package tally is the engine's last stage. A Collector takes an Entry for each call that
// was served, and adds it to a Bill for its slice of the session and to the arm's Sums.
//
// Everything here is a whole number, and so adds up exactly in any order. That is why no
// result depends on the number of workers or shards.
package tally

import (
	"math/bits"

	"github.com/replay/replay/model"
	"github.com/replay/replay/replay/internal/billing"
	"github.com/replay/replay/replay/internal/caching"
	"github.com/replay/replay/replay/internal/lookup"
	"github.com/replay/replay/replay/internal/strategy"
	"github.com/replay/replay/replay/internal/thread"
)

// An Entry is how one request was served, and what it cost. The fast path makes one entry of
// several calls that were served alike, and the plan and the read are then those of the first.
type Entry struct {
	Plan    *strategy.Plan
	Usage   caching.Usage
	Partial thread.Partial
	Order   billing.Order
	Charge  billing.Charge
	// Rebuild is the part of the charge that comes of reading less than the recording did.
	// It is negative if the entry read more.
	Rebuild model.USD
}

// Bill has billing price the entry's usage, as so many calls of its plan at a card's rates.
func (e *Entry) Bill(t *thread.Thread, calls int64, card *billing.Card) {
	e.Plan.Order(t, calls, &e.Order)
	e.BillOrder(card)
}

// BillOrder is Bill for an entry whose order is already filled in.
func (e *Entry) BillOrder(card *billing.Card) {
	e.Order.Tokens, e.Order.Card = &e.Usage.Tokens, card
	e.Order.Charge(&e.Charge)
	if e.Rebuild = (model.USD{}); e.Usage.Read.Simulated() {
		e.Rebuild = card.Cost(&e.Usage.Read.Shift)
	}
}

// Alternatives say what the calls of an entry would have used if served otherwise. An entry
// that is billed just as it was recorded needs none.
type Alternatives interface {
	// Recorded gives their tokens as they were recorded.
	Recorded(tokens *model.Tokens)
	// Output gives what they emit on a target at an effort. NoEffort keeps the recorded one.
	Output(on *lookup.Target, effort model.Effort) int64
	// Staying gives their tokens and their card on a target that reads what was recorded.
	Staying(on *lookup.Target, effort model.Effort, tokens *model.Tokens) *billing.Card
	// LaterTurn describes the entry's calls in the nth turn after its first: their tokens, the length
	// of that turn, and the estimate of their unlogged output. The length is 0 past the entry's end.
	LaterTurn(n int, tokens *model.Tokens) (turnCalls int, hidden int64)
}

// Wants say which figures an arm keeps beyond its cost.
type Wants struct {
	// Detail is everything that a full report shows.
	Detail bool
	// RecordedChanges counts, among the changes that a gate must not make, those that the
	// recording made.
	RecordedChanges bool
	// Ruled is set for an arm with rules. Every step that a gate could route then counts as
	// routed, so that the underserved share has the same base as a gate's.
	Ruled bool
	// Sample keeps a sample of the downgrades.
	Sample bool
	// BaseEffort is the arm's own, and ReportedEffort the one from which Bill.Effort is measured.
	BaseEffort, ReportedEffort model.Effort
}

// A Collector adds up one pass over a thread at a time.
type Collector struct {
	// Known is the known cost of the pass's counted calls so far.
	Known model.USD

	thread *thread.Thread
	wants  *Wants
	books  *Books

	// The bill is for the latest calls, which lie in one slice. Calls that are not counted go
	// to sums that nobody reads.
	slice     int32
	bill      Bill
	sums      *Sums
	uncounted Sums

	// tokens takes the answers of Alternatives. A local variable would escape to the heap.
	tokens model.Tokens
	// moves holds each that the collector has come upon.
	moves map[moveKey]*Move

	last      lastStep
	downgrade downgrade
}

// Begin starts a pass. With no books, only Known is kept.
func (c *Collector) Begin(t *thread.Thread, wants *Wants, books *Books) {
	c.thread, c.wants, c.books, c.Known, c.last = t, wants, books, model.USD{}, lastStep{}
	c.slice, c.sums = thread.Uncounted, &c.uncounted
}

// Counts reports whether the pass keeps any figure but Known.
func (c *Collector) Counts() bool { return c.books != nil }

// End finishes the pass, and hands the last bill to the books.
func (c *Collector) End() {
	c.endDowngrade()
	if c.slice != thread.Uncounted {
		c.turnTo(thread.Uncounted)
	}
}

// turnTo hands the bill to the books, and starts one for another slice.
func (c *Collector) turnTo(slice int32) {
	if c.slice != thread.Uncounted {
		c.books.Take(c.slice, &c.bill)
	}
	c.slice, c.sums = slice, &c.uncounted
	if slice != thread.Uncounted {
		c.bill, c.sums = Bill{HasDetail: c.wants.Detail}, &c.books.Sums
	}
}

// Add adds the cost of the pass's next entry. Its choices are given to AddChoice.
func (c *Collector) Add(e *Entry, alternatives Alternatives) {
	call := e.Plan.Call
	if call.Slice != thread.Uncounted {
		c.Known = c.Known.Add(e.Charge.Total)
	}
	if c.books == nil {
		return
	}
	if call.Slice != c.slice {
		c.turnTo(call.Slice)
	}
	c.bill.Known = c.bill.Known.Add(e.Charge.Total)
	e.Charge.AddTo(&c.sums.Parts)
	c.sums.Tokens.Add(&e.Usage.Tokens)
	c.sums.Applied |= e.Plan.Applied
	c.sums.Count[JevCalls] += e.Order.Jev.Count
	var hidden model.USD
	if e.Charge.Gaps != 0 || e.Partial.Calls > 0 {
		c.addGaps(e)
		hidden = c.addEstimate(e)
	}
	if e.Plan.Extra.Kind != 0 {
		c.addExtra(e)
		return
	}
	if call.UnloggedPrompt > 0 {
		c.bill.addUnlogged(c.thread, e)
	}
	switched := call.IsStep && c.addChange(e)
	if call.Slice != thread.Uncounted {
		c.addMove(e, hidden, alternatives)
	}
	if c.wants.Detail || e.Plan.Tier == model.NoTier {
		c.addModel(e)
	}
	if c.wants.Detail {
		c.addDetail(e, alternatives, switched)
	}
}

// addGaps counts the calls whose cost is UNKNOWN. Only an entry's first call can have a gap
// other than a partial output.
func (c *Collector) addGaps(e *Entry) {
	p := e.Plan
	unknown, estimated := e.Partial.Calls, e.Partial.Calls
	if e.Charge.Gaps != 0 {
		firstIsPartial := min(p.Call.Partial.Calls, e.Partial.Calls)
		unknown, estimated = unknown+1-firstIsPartial, estimated-firstIsPartial
		if p.Tier != model.NoTier && p.Extra.Kind == 0 {
			c.bill.RoutedUnknown++
		}
	}

	c.bill.UnknownCalls += unknown
	c.bill.EstimatedCalls += estimated
	c.sums.Gaps[billing.PartialOutput] += e.Partial.Calls
	if e.Charge.Gaps&billing.Unpriced != 0 && p.Extra.Kind == 0 {
		c.bill.UnpricedFingerprint += thread.Mix(uint64(p.Call.Index))
	}
	for gaps := e.Charge.Gaps; gaps != 0; gaps &= gaps - 1 {
		c.sums.Gaps[bits.TrailingZeros16(uint16(gaps))]++
	}
}

// addEstimate prices the output that was not logged, and gives its likely cost.
func (c *Collector) addEstimate(e *Entry) model.USD {
	likely := priceHidden(e, e.Partial.Likely)
	c.bill.HiddenLikely = c.bill.HiddenLikely.Add(likely)
	c.bill.HiddenMost = c.bill.HiddenMost.Add(priceHidden(e, e.Partial.Most))
	return likely
}

// priceHidden prices so many unlogged tokens of recorded output, as the entry is served.
func priceHidden(e *Entry, hidden int64) model.USD {
	switch p := e.Plan; {
	case hidden == 0:
		return model.USD{}
	case p.Moved():
		return e.Order.Card.Hidden(p.Target.Scale.OutputThousandths(hidden, p.Effort), p.Reduced)
	}
	return e.Order.Card.Hidden(1000*hidden, false)
}

func (c *Collector) addExtra(e *Entry) {
	counter, part := Summaries, &c.bill.Compaction
	if e.Plan.Extra.Kind == strategy.Ping {
		counter, part = Pings, &c.bill.Pings
	}
	c.sums.Count[counter]++
	*part = part.Add(e.Charge.Total)
}

// AddChoice counts what the strategy chose for so many calls of one turn, and why.
func (c *Collector) AddChoice(p *strategy.Plan, calls int64) {
	if c.books == nil {
		return
	}
	if p.Call.Slice != c.slice {
		c.turnTo(p.Call.Slice)
	}
	if p.Jev != nil && c.wants.Detail {
		c.sums.JevLatency.Observe(p.Jev.LatencyMS)
	}
	if p.Call.NewTurn {
		c.sums.Reasons[p.Grounds.Reason]++
	}
	if p.Reason != "" {
		c.sums.OtherReasons.Count(p.Reason, 1)
	}
	c.AddHeld(p, p.Turn, calls)
}

// AddHeld counts so many calls of a turn that a choice holds for.
func (c *Collector) AddHeld(p *strategy.Plan, turn *thread.Turn, calls int64) {
	if p.TooLarge {
		c.sums.Count[TooLarge] += calls
	}
	if p.Target.Tariff.LacksService {
		c.sums.Count[LackedService] += calls
	}
	routed := p.Tier != model.NoTier || c.wants.Ruled && p.Call.IsStep && c.thread.Unrouted == ""
	if !routed {
		return
	}
	c.bill.Routed += calls
	if p.Tier != model.NoTier && turn != nil && turn.Asked != model.NoTier {
		c.bill.Signalled += calls
		if p.Tier < turn.Asked {
			c.bill.Underserved += calls
		}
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

// AddRecorded adds one call that was billed as it was recorded, as a Collector would. It serves
// the jobs that group calls in several ways at once.
func (c *Cost) AddRecorded(t *thread.Thread, e *Entry) {
	call, card := e.Plan.Call, e.Order.Card
	c.Known = c.Known.Add(e.Charge.Total)
	if partial := &call.Partial; partial.Calls > 0 {
		c.HiddenLikely = c.HiddenLikely.Add(card.Hidden(1000*partial.Likely, false))
		c.HiddenMost = c.HiddenMost.Add(card.Hidden(1000*partial.Most, false))
	}
	switch {
	case e.Charge.Gaps != 0:
		c.UnknownCalls++
	case call.Partial.Calls > 0:
		c.UnknownCalls++
		c.EstimatedCalls++
	}
	if call.UnloggedPrompt > 0 {
		c.addUnlogged(t, e)
	}
}

// addUnlogged estimates the summarising call before the entry's first step, at that step's rates.
// It most likely read the conversation from the cache, and at worst it read none of it.
func (c *Cost) addUnlogged(t *thread.Thread, e *Entry) {
	const longSummary = 3 // times the usual one
	p, card := e.Plan, e.Order.Card
	prompt, summary := p.Call.Origin.Model.Recount(p.Call.UnloggedPrompt, p.Target.Model), t.Assumptions.Compaction.Summary
	c.Unlogged++
	c.HiddenLikely = c.HiddenLikely.Add(card.Cost(&model.Tokens{model.CacheRead: prompt, model.Output: summary}))
	c.HiddenMost = c.HiddenMost.Add(card.Cost(&model.Tokens{model.Uncached: prompt, model.Output: longSummary * summary}))
}
