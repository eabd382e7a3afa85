package replay

import (
	"github.com/replay/replay/model"
	"github.com/replay/replay/model/cache"
)

// itemizeAsRecorded gives every arm that wants items one for each of the thread's
// calls, as recorded. A walker then rewrites those that it routes.
func (w *worker) itemizeAsRecorded(r *resolver) {
	for _, arm := range r.itemized {
		day := armsDay
		if arm.Kind == Recorded {
			day = ownDay
		}
		for i := range w.thread.calls {
			c := &w.thread.calls[i]
			item := &w.outcome.Items[arm.index][c.index]
			*item = Item{Counted: c.slice != w.uncounted, LedgerRow: model.LedgerRow{
				Arm: arm.Name, Session: w.outcome.Session.ID, Thread: c.Thread, Time: c.Time, Turn: c.Turn, Model: c.Model, Effort: c.Effort,
				Uncached: c.Uncached, CacheRead: c.CacheRead, CacheWrite: c.CacheWrite, Output: c.Output,
			}}
			if c.Status == model.Rejected {
				item.setTokens(&c.tokens)
			}
			t := c.origin.tariffs[day]
			edge, search := c.fees(r)
			item.Cost = model.Cost{Known: edge.Add(search), Unknown: c.gaps != 0}
			if arm.simulated() && c.routable && w.thread.ladder != nil {
				continue
			}
			item.Cost.Known = item.Cost.Known.Add(t.cards[t.band(c.tokens.Prompt())].Cost(&c.tokens).Known)
			item.Cost.Unknown = item.Cost.Unknown || c.recordedGaps(day) != 0 || c.routable && w.thread.unassigned && arm.simulated()
			if c.Jev != nil && !arm.simulated() {
				amount, causes := c.origin.jev[day].jevCharge(c.Jev, r.assumptions.JevTokens)
				item.Cost = item.Cost.Add(model.Cost{Known: amount, Unknown: causes != 0})
			}
		}
	}
}

func (i *Item) setTokens(t *model.Tokens) {
	i.Uncached, i.CacheRead = model.CountOf(t[model.Uncached]), model.CountOf(t[model.CacheRead])
	i.CacheWrite, i.Output = model.CountOf(t.Written()), model.CountOf(t[model.Output])
}

// openItem notes what is known of a step before the arm decides it.
func (w *walker) openItem(s stride) *Item {
	item, u := &w.outcome.Items[w.arm.index][s.index], &w.track.turns[s.turn]
	item.NewTurn, item.Estimated = s.newTurn, u.estimated
	if u.request.Signal != nil {
		item.Signal = new(*u.request.Signal)
	}
	if s.newTurn && w.arm.Kind == Gate {
		item.Working = new(w.gate.Explain(w.state, &u.request))
	}
	return item
}

// closeItem notes how the pin served a step. The cost is that of its Jev request, and
// is UNKNOWN if that or the arm's tokens are.
func (w *walker) closeItem(item *Item, s stride, v *service, cost model.Cost) {
	d := w.pin
	item.Tier, item.Model, item.Effort = d.Tier, w.ladder.rungs[d.Tier].name, d.Effort
	if item.Reason = d.Reason.String(); s.newTurn && w.arm.Kind == Custom {
		item.Reason = w.reason
	}
	item.Cache, item.Simulated = "untouched", v.source != cache.Recorded
	if s.sized {
		item.Cache = v.source.String()
		item.setTokens(&v.tokens)
		if !s.Output.Known() {
			item.Output = model.Count{}
		}
	}
	t, band := w.meter.offer.tariffs[d.Tier], s.band(d.Tier)
	cost.Known = cost.Known.Add(t.cards[band].Cost(&v.tokens).Known)
	if w.reduced(d) {
		cost.Known = cost.Known.Add(t.extra[band].Cost(&v.tokens).Known)
	}
	item.Cost = item.Cost.Add(cost)
}
