package report

import (
	"math"

	"github.com/replay/replay/model"
)

// Work says how much more work the cheaper models may need before a saving is gone, and how
// often published runs of the same tasks needed that much.
type Work struct {
	// ErasingFactor is the multiple of the replayed work at which the saving is gone.
	ErasingFactor float64 `json:"erasing_factor"`
	// Published counts the published comparisons of models, and ErasedIn those of them in
	// which the cheaper model needed at least that multiple.
	Published int `json:"published"`
	ErasedIn  int `json:"erased_in"`
}

// Published sums up public runs of the same tasks on a dearer and a cheaper model. No cost
// is scaled by these figures.
type Published struct {
	Comparisons int `json:"comparisons"`
	// MedianWork is of the cheaper model's real cost over its replayed one.
	MedianWork float64 `json:"median_work"`
	// MedianAcceptancePP is of the change in tasks passed, in percentage points.
	MedianAcceptancePP float64  `json:"median_acceptance_pp"`
	Sources            []string `json:"sources"`
}

// An EffortChange sets what a replay makes of an effort beside what published runs show.
type EffortChange struct {
	Effort model.Effort `json:"effort"`
	Calls  int64        `json:"calls"` // that the subject serves at this effort
	// Replayed is what the traces cost on the strong model at this effort, over their cost at
	// high. A replay scales only the output, so it stays close to 1.
	Replayed  *float64        `json:"replayed"`
	Published PublishedEffort `json:"published"`
}

// A PublishedEffort compares public runs of whole tasks at one effort with the same tasks at high.
type PublishedEffort struct {
	Comparisons int `json:"comparisons"`
	// These are percentiles of the cost at this effort over the cost at high.
	CostP5     float64 `json:"cost_p5"`
	CostMedian float64 `json:"cost_median"`
	CostP95    float64 `json:"cost_p95"`
	// MedianAcceptancePP is of the change in tasks passed, in percentage points.
	MedianAcceptancePP float64 `json:"median_acceptance_pp"`
}

func (w *Work) check(f *faults, where string, c *Comparison) {
	const rounding = 1e-6
	byTier := c.ErasingExtraWork != nil && c.Baseline != Recorded && c.Baseline != Repriced
	if w.ErasingFactor < 1 || byTier && math.Abs(w.ErasingFactor-1-*c.ErasingExtraWork) > rounding {
		f.add("%s: erasing_factor is %v, which does not follow from the saving", where, w.ErasingFactor)
	}
	if w.ErasedIn < 0 || w.ErasedIn > w.Published {
		f.add("%s: erased_in is %d, of only %d published comparisons", where, w.ErasedIn, w.Published)
	}
}
