package replay

import "github.com/replay/replay/model"

// The days whose prices a call can pay, as indexes of an origin's tariffs.
const (
	ownDay = iota
	armsDay
)

// A batch is neighbouring calls that are billed as recorded at the same rates. Their
// tokens are added up, and priced once.
type batch struct {
	calls  []call
	tokens model.Tokens
	bands  [2]int // by day
	// plain is set if no call has a fee, a Jev request, a latency or a gap of its own
	// other than a partial output.
	plain   bool
	partial int64
	changes changes
}

// changes counts how the recording moved between consecutive steps.
type changes struct{ switches, effortUpdates, inToolLoop, onRetry, staleEfforts int64 }

// billAsRecorded charges the thread in hand to the recorded and repriced arms, and to
// the simulated ones all that routing cannot change.
func (w *worker) billAsRecorded(r *resolver) {
	var b batch
	var before *call // the last step or retry that named a model
	for rest := w.thread.calls; len(rest) > 0; rest = rest[len(b.calls):] {
		before = b.take(rest, before, r)
		first := &b.calls[0]
		for _, arm := range r.recorded {
			b.bill(w.account(first.slice, arm.index), r, ownDay)
		}
		for _, arm := range r.repriced {
			b.bill(w.account(first.slice, arm.index), r, armsDay)
		}
		common := w.commonAccount(first.slice, r)
		if first.routable && w.thread.ladder != nil {
			b.billExtras(common, r, func(*call) gaps { return 0 })
			continue
		}
		known := common.bill.Known
		b.billUnrouted(common, r, w.thread.unassigned)
		if r.index == 0 && first.slice != w.uncounted {
			w.sums.UnroutedUSD = w.sums.UnroutedUSD.Add(common.bill.Known.Sub(known))
		}
	}
	w.itemizeAsRecorded(r)
}

// take makes b the longest batch at the start of calls, and gives the new last step.
func (b *batch) take(calls []call, before *call, r *resolver) *call {
	first := &calls[0]
	o := first.origin
	prompt := first.tokens.Prompt()
	*b = batch{bands: [2]int{o.tariffs[ownDay].band(prompt), o.tariffs[armsDay].band(prompt)}}
	b.plain = r.edge == model.USD{}
	n := 0
	for ; n < len(calls); n++ {
		c := &calls[n]
		if prompt = c.tokens.Prompt(); c.origin != o || c.slice != first.slice || c.routable != first.routable ||
			o.tariffs[ownDay].band(prompt) != b.bands[ownDay] || o.tariffs[armsDay].band(prompt) != b.bands[armsDay] {
			break
		}
		b.tokens.Add(&c.tokens)
		if c.gaps != 0 {
			b.partial++
		}
		b.plain = b.plain && c.gaps&^partialOutput.set() == 0 && c.Edge == nil && c.Jev == nil && c.WebSearches.Or(0) == 0 &&
			!c.LatencyMS.Known() && !c.FirstOutputMS.Known() && (c.CacheWrite.Known() || !o.billsWrite)
		if c.routable && c.Model != "" {
			if before != nil && (n == 0 || c.Compacted) {
				b.changes.note(before, c, r.policy.BaseEffort)
			}
			before = c
		}
	}
	b.calls = calls[:n]
	return before
}

func (ch *changes) note(before, c *call, baseEffort model.Effort) {
	spec := c.origin.spec
	switch {
	case spec != before.origin.spec || spec == nil && c.Model != before.Model:
		ch.switches++
		if c.Kind == model.Retry {
			ch.onRetry++
		} else if !c.newTurn {
			ch.inToolLoop++
		}
	case c.Effort == model.NoEffort || before.Effort == model.NoEffort:
	case c.Effort != before.Effort:
		ch.effortUpdates++
	case c.Compacted && !c.newTurn && spec != nil && spec.Efforts.Nearest(c.Effort) != spec.Efforts.Nearest(baseEffort):
		ch.staleEfforts++
	}
}

// bill charges the batch to an arm that serves it as recorded, Jev included.
func (b *batch) bill(a account, r *resolver, day int) {
	b.billTokens(a, day)
	a.sums.Count[changesInToolLoop] += b.changes.inToolLoop
	a.sums.Count[changesOnRetry] += b.changes.onRetry
	a.sums.Count[staleEfforts] += b.changes.staleEfforts
	b.billExtras(a, r, func(c *call) gaps {
		causes := c.recordedGaps(day)
		if c.Jev != nil {
			amount, unknown := c.origin.jev[day].jevCharge(c.Jev, r.assumptions.JevTokens)
			a.chargeJev(amount, 1)
			a.sums.JevLatency.observe(c.Jev.LatencyMS)
			causes |= unknown
		}
		if day == ownDay {
			a.sums.FirstOutput.observe(c.FirstOutputMS)
			a.sums.EndToEnd.observe(c.LatencyMS)
		}
		return causes
	})
}

// billUnrouted charges the batch to the simulated arms, none of which routes it.
func (b *batch) billUnrouted(a account, r *resolver, unassigned bool) {
	b.billTokens(a, armsDay)
	b.plain = b.plain && !unassigned
	b.billExtras(a, r, func(c *call) gaps {
		if unassigned && c.routable {
			return unlistedModel.set()
		}
		return c.recordedGaps(armsDay)
	})
}

func (b *batch) billTokens(a account, day int) {
	o, calls := b.calls[0].origin, int64(len(b.calls))
	cost := a.chargeTokens(&o.tariffs[day].cards[b.bands[day]], &b.tokens)
	a.bill.SameTokens = a.bill.SameTokens.Add(cost)
	a.bill.Switches += b.changes.switches
	a.sums.Count[switches] += b.changes.switches
	a.sums.Count[effortUpdates] += b.changes.effortUpdates
	a.sums.Efforts[o.effort] += calls
	if o.spec != nil {
		a.sums.Models.count(o.number, calls)
	} else {
		a.sums.Unlisted.count(o.model, calls)
	}
	b.plain = b.plain && o.tariffs[day].gaps(b.bands[day], &b.tokens) == 0
}

// billExtras charges fees and notes UNKNOWNs. Unless the batch is plain, it calls each
// for every call, to do the arm's own part and give any further causes.
func (b *batch) billExtras(a account, r *resolver, each func(*call) gaps) {
	if b.plain {
		a.bill.UnknownCalls += b.partial
		a.sums.Count[unknownCalls] += b.partial
		a.sums.Gaps[partialOutput] += b.partial
		return
	}
	for i := range b.calls {
		c := &b.calls[i]
		edge, search := c.fees(r)
		a.charge(edgePart, edge)
		a.charge(searchPart, search)
		if causes := c.gaps | each(c); causes != 0 {
			a.unknown(int(c.index), causes, 0)
		}
	}
}

// fees gives the known charges that no choice of model changes.
func (c *call) fees(r *resolver) (edge, search model.USD) {
	if c.Status == model.Rejected {
		return edge, search
	}
	if edge = r.edge; c.Edge != nil {
		edge = *c.Edge
	}
	if fee := c.searchFee(); fee != nil {
		search = fee.Times(c.WebSearches.Or(0))
	}
	return edge, search
}

// recordedGaps gives the further causes of UNKNOWN where a call's tokens are billed as
// they stand.
func (c *call) recordedGaps(day int) gaps {
	if c.Status == model.Rejected {
		return 0
	}
	t := c.origin.tariffs[day]
	causes := t.gaps(t.band(c.tokens.Prompt()), &c.tokens)
	if c.origin.billsWrite && !c.CacheWrite.Known() {
		causes |= missingCount.set()
	}
	return causes
}
