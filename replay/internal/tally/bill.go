package tally

import (
	"github.com/replay/replay/model"
	"github.com/replay/replay/model/report"
)

// A Cost is what is known of the cost of some calls, and what is known to be missing from that.
type Cost struct {
	Known model.USD
	// HiddenLikely and HiddenMost are not in Known. They are the estimate and the ceiling of
	// what partly logged outputs and unlogged compactions add to it.
	HiddenLikely, HiddenMost model.USD
	// UnknownCalls lack some part of their cost. The EstimatedCalls among them lack nothing but
	// a part of their output.
	UnknownCalls, EstimatedCalls int64
	// Unlogged counts the compactions whose summarising call is not in the traces.
	Unlogged int64
}

// Add adds d to c.
func (c *Cost) Add(d *Cost) {
	c.Known = c.Known.Add(d.Known)
	c.HiddenLikely, c.HiddenMost = c.HiddenLikely.Add(d.HiddenLikely), c.HiddenMost.Add(d.HiddenMost)
	c.UnknownCalls += d.UnknownCalls
	c.EstimatedCalls += d.EstimatedCalls
	c.Unlogged += d.Unlogged
}

// Likely gives the known cost with the estimate of what was not logged.
func (c *Cost) Likely() model.USD { return c.Known.Add(c.HiddenLikely) }

// HasEstimate reports whether some of the cost had to be estimated.
func (c *Cost) HasEstimate() bool { return c.EstimatedCalls > 0 || c.HiddenMost.Sign() > 0 }

// Estimate gives the estimate in a report's terms, or nil if none was needed.
func (c *Cost) Estimate() *report.CostEstimate {
	if !c.HasEstimate() {
		return nil
	}
	return &report.CostEstimate{USD: c.Likely(), HighUSD: c.Known.Add(c.HiddenMost)}
}

// Named gives the cost in a report's terms. It is a bound if the input as a whole is incomplete.
func (c *Cost) Named(name string, incompleteInput bool) report.ArmCost {
	return report.NewArmCost(name, c.Known, c.UnknownCalls, incompleteInput || c.Unlogged > 0)
}

// A Bill is what one arm pays for some calls.
type Bill struct {
	Cost
	// Unchosen is the likely token cost of the calls for which the arm chose no model or effort.
	Unchosen model.USD
	// UnpricedFingerprint identifies the calls that lacked a model or a rate. Two arms could
	// price the same calls if their bills agree in it.
	UnpricedFingerprint uint64
	Switches            int64
	Routed              int64 // calls
	RoutedUnknown       int64 // routed calls that lack more than a part of their output
	Signalled           int64 // routed calls whose turn's signal named a tier
	Underserved         int64 // those served below it

	// HasDetail is set if Detail was kept. A sweep's thousands of arms are quicker without.
	HasDetail bool
	Detail    `json:"Detail,omitzero"`
}

// Detail says what a bill is made of, and how sure it is.
type Detail struct {
	// These are parts of Known. Rebuilds is the cost of reading less than the recording did,
	// Effort that of leaving the first policy's base effort, and Pings that of keeping caches alive.
	// Compaction is that of summaries less what the shorter prompts saved, and so is usually negative.
	Rebuilds, Effort, Jev, ExtraWork, Pings, Compaction model.USD
	// Reduced is the token cost of calls served below strong or below the base
	// effort, which is what the assumption extra_work multiplies.
	Reduced model.USD
	// Moved is the token cost of calls served on another model than the recorded one.
	Moved model.USD
	// SameTokens prices the recorded tokens, unchanged, on the arm's models.
	SameTokens model.USD
	// Range is what each extreme would add to Known. It holds only for whole sessions.
	Range [NumExtremes]model.USD
}

// Add adds c to b.
func (b *Bill) Add(c *Bill) {
	b.Cost.Add(&c.Cost)
	b.Unchosen = b.Unchosen.Add(c.Unchosen)
	b.UnpricedFingerprint += c.UnpricedFingerprint
	b.Switches += c.Switches
	b.Routed += c.Routed
	b.RoutedUnknown += c.RoutedUnknown
	b.Signalled += c.Signalled
	b.Underserved += c.Underserved
	if c.HasDetail {
		b.HasDetail = true
		b.add(&c.Detail)
	}
}

func (d *Detail) add(e *Detail) {
	d.Rebuilds, d.Effort, d.Jev = d.Rebuilds.Add(e.Rebuilds), d.Effort.Add(e.Effort), d.Jev.Add(e.Jev)
	d.ExtraWork, d.Pings, d.Compaction = d.ExtraWork.Add(e.ExtraWork), d.Pings.Add(e.Pings), d.Compaction.Add(e.Compaction)
	d.Reduced, d.Moved, d.SameTokens = d.Reduced.Add(e.Reduced), d.Moved.Add(e.Moved), d.SameTokens.Add(e.SameTokens)
	for i := range d.Range {
		d.Range[i] = d.Range[i].Add(e.Range[i])
	}
}

// CopyCost makes b equal to c, where neither has a Detail.
func (b *Bill) CopyCost(c *Bill) {
	b.Cost, b.Unchosen, b.UnpricedFingerprint = c.Cost, c.Unchosen, c.UnpricedFingerprint
	b.Switches = c.Switches
	b.Routed = c.Routed
	b.RoutedUnknown = c.RoutedUnknown
	b.Signalled = c.Signalled
	b.Underserved = c.Underserved
}

// noBill is the bill for no calls.
var noBill Bill

// Clear empties a bill, and leaves alone the memory of a Detail that was never kept.
func (b *Bill) Clear() {
	if b.HasDetail {
		*b = Bill{}
	} else {
		b.CopyCost(&noBill)
	}
}

// UnderservedPct gives the share of routed calls that were served below their turn's
// signal, or nil if no turn had one.
func (b *Bill) UnderservedPct() *float64 {
	if b.Signalled == 0 {
		return nil
	}
	return report.Percent(float64(b.Underserved), float64(b.Routed))
}

// An Extreme is one end of the range within which the cost model is uncertain.
type Extreme int

// The extremes.
const (
	ReturnsWarm        Extreme = iota // every return to a model within the lifetime finds its cache
	ReturnsCold                       // none does
	EffortSavesNothing                // every effort emits what was recorded
	WrongClassifier                   // a fifth of the estimated signals are wrong by a tier
	ColdStart                         // other sessions keep nothing warm for a thread that leaves its recorded model
	FewerHits                         // another provider that promises no hit gives half as many
	LargeRestarts                     // a compaction leaves a prompt as large as one in ten real ones do
	ShorterTurns                      // a turn that was not recorded starts after half of the usual pause
	LongerTurns                       // it starts after twice that pause
	NumExtremes
)

func (e Extreme) String() string {
	return [NumExtremes]string{
		"returns-warm", "returns-cold", "effort-saves-nothing", "wrong-classifier", "cold-start", "fewer-hits",
		"large-restarts",
		"shorter-turns", "longer-turns",
	}[e]
}

// Books are where a collector puts what it adds up for one arm.
type Books struct {
	// Take is given the bills of the session in hand, each for some calls of one slice.
	Take  func(slice int32, b *Bill)
	Moves []MoveCost // of the session in hand
	Sums  Sums       // over all sessions
}
