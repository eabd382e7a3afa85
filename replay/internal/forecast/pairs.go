package forecast

import (
	"cmp"
	"slices"

	"github.com/replay/replay/model"
	"github.com/replay/replay/model/report"
	"github.com/replay/replay/pricebook"
	"github.com/replay/replay/replay"
)

// A PairCost is what an arm paid for the calls of a session that were recorded on one
// model and effort, and that it served on another.
type PairCost struct {
	Recorded, Served report.Serving
	Routed           bool
	Calls            int64
	USD              model.USD
}

// AskForPairs makes the engine give what Pairs needs of an arm.
func AskForPairs(arm *replay.Arm) {
	arm.Itemize = arm.Itemize || arm.Kind != replay.Recorded && arm.Kind != replay.Repriced
}

// Pairs gives an arm's cost by pair, from its items.
func Pairs(o *replay.Outcome, arm int) (pairs []PairCost) {
	if arm >= len(o.Items) {
		return nil
	}
	for i := range o.Items[arm] {
		item, call := &o.Items[arm][i], &o.Session.Calls[i]
		if !item.Counted {
			continue
		}
		var key PairCost
		if spec := pricebook.Builtin().Lookup(call.Model); spec != nil && item.Tier != model.NoTier {
			key.Recorded = report.Serving{Model: spec.Name, Effort: spec.Efforts.Nearest(cmp.Or(call.Effort, model.High))}
			key.Served, key.Routed = report.Serving{Model: item.Model, Effort: item.Effort}, true
		}
		at := slices.IndexFunc(pairs, func(p PairCost) bool { return p.Recorded == key.Recorded && p.Served == key.Served })
		if at < 0 {
			at, pairs = len(pairs), append(pairs, key)
		}
		pairs[at].Calls, pairs[at].USD = pairs[at].Calls+1, pairs[at].USD.Add(item.Cost.Known)
	}
	return pairs
}
