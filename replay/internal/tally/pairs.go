package tally

import (
	"github.com/replay/replay/model"
	"github.com/replay/replay/model/report"
)

// A PairCost is what an arm paid for the counted calls of a session that were recorded on one
// model and effort, and that it served on one model and effort.
type PairCost struct {
	// Recorded has the assumed effort where none was recorded. Both efforts are levels that
	// their models have, so the two are equal for a call that was left where it was.
	Recorded, Served report.Serving
	// Routed is false, and the two above are empty, for the calls that the arm did not choose for.
	Routed bool
	Calls  int64
	// USD is the known cost of the calls' tokens, less that of rebuilding the cache.
	USD model.USD
}

// Pairs are a session's costs by pair. A pair may stand in it more than once.
type Pairs []PairCost

func (p *Pairs) add(cost *PairCost) {
	// A thread goes back and forth among a few pairs, so only the latest are searched.
	const searched = 8
	for i := len(*p) - 1; i >= max(0, len(*p)-searched); i-- {
		if to := &(*p)[i]; to.Recorded == cost.Recorded && to.Served == cost.Served {
			to.Calls, to.USD = to.Calls+cost.Calls, to.USD.Add(cost.USD)
			return
		}
	}
	*p = append(*p, *cost)
}

func (c *Collector) addPair(e *Entry) {
	p, origin := e.Plan, e.Plan.Call.Origin
	cost := PairCost{Calls: e.Order.Calls, USD: e.Charge.Tokens}
	if p.Moved() && origin.Model.Spec != nil {
		cost.Recorded = report.Serving{Model: origin.Model.Name, Effort: origin.Model.Efforts.Nearest(origin.AssumedEffort)}
		cost.Served, cost.Routed = report.Serving{Model: p.Target.Name, Effort: p.Effort}, true
	}
	if e.Usage.Read.Simulated() {
		cost.USD = cost.USD.Sub(e.Order.Card.Cost(&e.Usage.Read.Shift))
	}
	c.books.Pairs.add(&cost)
}
