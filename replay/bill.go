package replay

import (
	"github.com/replay/replay/model"
	"github.com/replay/replay/model/report"
	"github.com/replay/replay/replay/internal/tally"
)

// A Bill is what one arm pays for some calls.
type Bill struct {
	Known        model.USD
	UnknownCalls int64
	// Unpriced identifies the calls that lacked a model or a rate. Two arms could
	// price the same calls if their bills agree in it.
	Unpriced uint64
	Counts
	// RoutedUnknown counts the routed calls that lack more than a part of their output.
	RoutedUnknown int64
	// Unlogged counts the compactions whose summarising call is not in the traces.
	Unlogged int64

	// These are parts of Known. Rebuilds is the cost of reading less than the recording
	// did, and Effort that of leaving the first policy's base effort.
	Rebuilds, Effort, Jev, ExtraWork model.USD
	// Reduced is the token cost of calls served below strong or below the base
	// effort, which is what the assumption extra_work multiplies.
	Reduced model.USD
	// SameTokens prices the recorded tokens, unchanged, on the arm's models.
	SameTokens model.USD
	// Range is what each of the first three extremes would add to Known. It holds only
	// for a whole session.
	Range [Extremes]model.USD
	// FurtherRange is the same for the extremes that follow them.
	FurtherRange [4]model.USD

	// Moved is the token cost of calls served on another model than the recorded one.
	Moved model.USD
	// These are parts of Known too. Pings is the cost of keeping caches alive. Compaction is
	// that of summaries less what the shorter prompts saved, and so is usually negative.
	Pings, Compaction model.USD

	// HiddenLikely and HiddenMost are not in Known. They are the estimate and the ceiling of
	// what the outputs that were logged only in part add to it.
	HiddenLikely, HiddenMost model.USD
	// EstimatedCalls are the UnknownCalls that lack nothing but such an output.
	EstimatedCalls int64
}

// Counts are the counts of a Bill.
type Counts struct {
	Switches    int64
	Routed      int64 // calls
	Signalled   int64 // routed calls whose turn's signal named a tier
	Underserved int64 // those served below it
}

// Add adds c to b.
func (b *Bill) Add(c *Bill) {
	b.addBrief(c)
	b.Rebuilds, b.Effort = b.Rebuilds.Add(c.Rebuilds), b.Effort.Add(c.Effort)
	b.Jev, b.ExtraWork = b.Jev.Add(c.Jev), b.ExtraWork.Add(c.ExtraWork)
	b.Reduced, b.SameTokens = b.Reduced.Add(c.Reduced), b.SameTokens.Add(c.SameTokens)
	for i := range b.Range {
		b.Range[i] = b.Range[i].Add(c.Range[i])
	}
	for i := range b.FurtherRange {
		b.FurtherRange[i] = b.FurtherRange[i].Add(c.FurtherRange[i])
	}
	b.Moved, b.Pings, b.Compaction = b.Moved.Add(c.Moved), b.Pings.Add(c.Pings), b.Compaction.Add(c.Compaction)
	b.HiddenLikely, b.HiddenMost = b.HiddenLikely.Add(c.HiddenLikely), b.HiddenMost.Add(c.HiddenMost)
	b.EstimatedCalls += c.EstimatedCalls
}

func (b *Bill) addBrief(c *Bill) {
	b.Known = b.Known.Add(c.Known)
	b.UnknownCalls += c.UnknownCalls
	b.Unpriced += c.Unpriced
	b.Counts.Add(&c.Counts)
	b.RoutedUnknown += c.RoutedUnknown
	b.Unlogged += c.Unlogged
}

// collect adds what a collector has added up.
func (b *Bill) collect(c *tally.Bill) {
	b.collectBrief(&c.BriefBill)
	b.Rebuilds, b.Effort, b.Jev = b.Rebuilds.Add(c.Rebuilds), b.Effort.Add(c.Effort), b.Jev.Add(c.Jev)
	b.ExtraWork, b.Pings, b.Compaction = b.ExtraWork.Add(c.ExtraWork), b.Pings.Add(c.Pings), b.Compaction.Add(c.Compaction)
	b.Reduced, b.Moved, b.SameTokens = b.Reduced.Add(c.Reduced), b.Moved.Add(c.Moved), b.SameTokens.Add(c.SameTokens)
	b.HiddenLikely, b.HiddenMost = b.HiddenLikely.Add(c.HiddenLikely), b.HiddenMost.Add(c.HiddenMost)
	b.EstimatedCalls += c.EstimatedCalls
	b.Range[EffortSavesNothing] = b.Range[EffortSavesNothing].Add(c.IfEffortSavesNothing)
}

func (b *Bill) collectBrief(c *tally.BriefBill) {
	b.Known = b.Known.Add(c.Known)
	b.UnknownCalls += c.UnknownCalls
	b.Unpriced += c.Unpriced
	b.Switches += c.Switches
	b.Routed += c.Routed
	b.Signalled += c.Signalled
	b.Underserved += c.Underserved
	b.RoutedUnknown += c.RoutedUnknown
	b.Unlogged += c.Unlogged
}

func (b *Bill) clearBrief() {
	b.Known, b.UnknownCalls, b.Unpriced, b.Counts, b.RoutedUnknown, b.Unlogged = model.USD{}, 0, 0, Counts{}, 0, 0
}

// Add adds d to c.
func (c *Counts) Add(d *Counts) {
	c.Switches += d.Switches
	c.Routed += d.Routed
	c.Signalled += d.Signalled
	c.Underserved += d.Underserved
}

// UnderservedPct gives the share of routed calls that were served below their turn's
// signal, or nil if no turn had one.
func (c *Counts) UnderservedPct() *float64 {
	if c.Signalled == 0 {
		return nil
	}
	return report.Percent(float64(c.Underserved), float64(c.Routed))
}
