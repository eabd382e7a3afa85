package replay

import (
	"math/bits"

	"github.com/replay/replay/model"
	"github.com/replay/replay/model/cache"
	"github.com/replay/replay/model/gate"
	"github.com/replay/replay/model/report"
)

// A meter adds up an arm's tokens by rate for as long as the offer and the slice stay
// the same, so that each rate is multiplied once.
type meter struct {
	account
	offer *offer
	slice *Slice
	cells [4 * (model.Long + 1)]cell // by tier, band and whether the service is reduced
	used  uint32                     // a bit for each cell
}

type cell struct {
	tokens model.Tokens
	// A receipt needs none of the rest.
	calls     int64
	flat      int64 // the output, if effort changed nothing
	recorded  model.Tokens
	simulated model.Tokens // the prompts whose read was simulated
	// shifted is what simulation added to the prompt's classes, and effort to the output.
	shifted model.Tokens
}

// open starts metering at a step's offer and slice.
func (w *walker) open(s *step) {
	m := &w.meter
	if m.offer, m.slice = s.origin.offer, s.slice; w.receipt != nil && s.slice != w.uncounted {
		m.account = w.receipt.account(s.slice)
	} else {
		m.account = w.account(s.slice, w.arm.index)
	}
	w.gate = m.offer.gates[w.arm.seat]
}

// reduced reports whether a decision serves below strong or below the base effort.
func (w *walker) reduced(d gate.Decision) bool {
	return w.arm.Kind != Assigned && (d.Tier < model.Strong || d.Effort < w.base[d.Tier])
}

// record meters a stride that the pin has served.
func (w *walker) record(s stride, v *service) {
	m, d := &w.meter, w.pin
	n := int(d.Tier)<<2 | s.band(d.Tier)<<1
	if w.reduced(d) {
		n++
	}
	m.used |= 1 << n
	m.cells[n].tokens.Add(&v.tokens)

	m.bill.Routed += s.calls()
	m.sums.Count[routedCalls] += s.calls()
	if asked := w.track.turns[s.turn].asked; asked != model.NoTier {
		m.bill.Signalled += s.calls()
		m.sums.Count[signalledCalls] += s.calls()
		if d.Tier < asked {
			m.bill.Underserved += s.calls()
			m.sums.Count[underservedCalls] += s.calls()
		}
	}
	if s.newTurn {
		m.sums.Reasons[d.Reason]++
	}
	switched := false
	if s.at > 0 && (d.Tier != w.served.Tier || d.Effort != w.served.Effort) {
		if switched = w.ladder.rungs[d.Tier].number != w.ladder.rungs[w.served.Tier].number; switched {
			m.bill.Switches++
			m.sums.Count[switches]++
		} else if d.Effort != w.served.Effort {
			m.sums.Count[effortUpdates]++
		}
	}
	if w.receipt == nil {
		w.detail(s, v, &m.cells[n], switched)
	}
}

// detail meters what only a full report needs.
func (w *walker) detail(s stride, v *service, c *cell, switched bool) {
	sums, d := w.meter.sums, w.pin
	rung := &w.ladder.rungs[d.Tier]
	c.calls += s.calls()
	var recorded model.Tokens
	w.track.recorded.between(s.at, s.end, &recorded)
	c.recorded.Add(&recorded)
	converted := w.track.converted[rung.view]
	c.flat += converted[s.end][model.Output] - converted[s.at][model.Output]
	if base := rung.efforts.Nearest(w.baseEffort); d.Effort != base {
		c.shifted[model.Output] += v.tokens[model.Output] - w.track.output(rung.view, base, s.at, s.end)
	}
	if v.source != cache.Recorded {
		c.shifted.Add(&v.shift)
		c.simulated.Add(&v.head)
		sums.Count[simulatedCalls]++
		if switched {
			sums.Count[rebuildTokens] += max(0, -v.shift[model.CacheRead])
		}
	}
	sums.Efforts[d.Effort] += s.calls()
	if d.Fallback {
		sums.Count[rateFallbacks]++
	}
	if s.newTurn && w.arm.Kind == Custom && w.reason != "" {
		sums.CustomReasons.count(w.reason, 1)
	}

	switch {
	case switched:
		w.noteSwitch(s)
	case s.compacted && !s.newTurn && d.Effort == w.served.Effort && d.Effort != w.base[d.Tier]:
		sums.Count[staleEfforts]++
	}
	if w.descent.open {
		w.continueDescent(s, v)
	}
}

func (w *walker) noteSwitch(s stride) {
	sums := w.meter.sums
	switch {
	case s.newTurn:
	case s.Kind == model.Retry:
		sums.Count[changesOnRetry]++
	default:
		sums.Count[changesInToolLoop]++
	}
	w.endDescent()
	if w.pin.Tier > w.served.Tier {
		sums.Count[upgrades]++
		return
	}
	w.descent = descent{open: true, sums: sums, at: s.at, from: w.served.Tier, to: w.pin.Tier}
}

// settle prices what has been metered, and closes the meter.
func (w *walker) settle() {
	m := &w.meter
	for ; m.used != 0; m.used &= m.used - 1 {
		n := bits.TrailingZeros32(m.used)
		c, tier, band := &m.cells[n], n>>2, n>>1&1
		tariff := m.offer.tariffs[tier]
		card := &tariff.cards[band]
		cost := m.chargeTokens(card, &c.tokens)
		reduced := n&1 != 0
		if reduced {
			m.bill.Reduced = m.bill.Reduced.Add(cost)
			if tariff.reworked {
				extra := tariff.extra[band].Cost(&c.tokens).Known
				m.charge(extraWorkPart, extra)
				m.bill.ExtraWork = m.bill.ExtraWork.Add(extra)
			}
		}
		if w.receipt != nil {
			c.tokens = model.Tokens{}
			continue
		}
		effort := card.Price(model.Output, c.shifted[model.Output])
		unsaved, flat := c.flat-c.tokens[model.Output], &m.bill.Range[EffortSavesNothing]
		if *flat = flat.Add(card.Price(model.Output, unsaved)); reduced {
			*flat = flat.Add(tariff.extra[band].Price(model.Output, unsaved))
		}
		m.bill.Effort = m.bill.Effort.Add(effort)
		m.bill.Rebuilds = m.bill.Rebuilds.Add(card.Cost(&c.shifted).Known.Sub(effort))
		m.bill.SameTokens = m.bill.SameTokens.Add(card.Cost(&c.recorded).Known)
		m.sums.Simulated = m.sums.Simulated.Add(card.Cost(&c.simulated).Known)
		m.sums.Models.count(w.ladder.rungs[tier].number, c.calls)
		*c = cell{}
	}
	m.offer = nil
}

// A descent is the calls from a move to a lower tier up to the next switch.
type descent struct {
	open     bool
	sums     *sums
	at       int // the first step
	from, to model.Tier
	calls    int64
	saved    model.USD // against staying, with the recording's reads
}

func (w *walker) continueDescent(s stride, v *service) {
	d, tariffs := &w.descent, &w.meter.offer.tariffs
	rung := &w.ladder.rungs[d.from]
	var stay model.Tokens
	w.track.converted[rung.view].between(s.at, s.end, &stay)
	stay[model.Output] = w.track.output(rung.view, rung.efforts.Nearest(w.pin.Effort), s.at, s.end)
	d.calls += s.calls()
	d.saved = d.saved.Add(tariffs[d.from].cards[s.band(d.from)].Cost(&stay).Known).
		Sub(tariffs[d.to].cards[s.band(d.to)].Cost(&v.tokens).Known)
}

func (w *walker) endDescent() {
	d := &w.descent
	if !d.open {
		return
	}
	d.open = false
	repaid := d.saved.Sign() >= 0
	d.sums.Count[downgrades]++
	if !repaid {
		d.sums.Count[neverRepaid]++
	}
	if w.arm.Kind == Gate || w.arm.Kind == Custom {
		from := &w.ladder.rungs[d.from]
		d.sums.Sample.add(sampledSwitch{mix(w.threadHash() + uint64(d.at)), report.Switch{
			From: from.name, To: w.ladder.rungs[d.to].name,
			Context: w.track.turns[w.track.steps[d.at].turn].request.Prompt[d.from].Or(0), Calls: d.calls, Repaid: repaid,
		}})
	}
}
