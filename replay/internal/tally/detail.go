package tally

import (
	"github.com/replay/replay/model"
	"github.com/replay/replay/replay/internal/billing"
)

// addDetail says what the entry's cost is made of.
func (c *Collector) addDetail(e *Entry, alternatives Alternatives, switched bool) {
	p, bill, card := e.Plan, &c.bill, e.Order.Card
	bill.Jev = bill.Jev.Add(e.Charge.Parts[billing.JevPart])

	if e.Usage.Read.Simulated() {
		c.addSimulated(e, switched)
	}
	if p.Removed > 0 {
		c.addShortening(e)
	}
	if alternatives == nil {
		bill.SameTokens = bill.SameTokens.Add(e.Charge.Tokens)
		return
	}
	alternatives.Recorded(&c.tokens)
	bill.SameTokens = bill.SameTokens.Add(card.Cost(&c.tokens))
	if !p.Moved() {
		return
	}
	if !p.Target.Is(p.Call.Origin.Model) {
		bill.Moved = bill.Moved.Add(e.Charge.Tokens)
	}
	if p.Reduced {
		bill.Reduced = bill.Reduced.Add(e.Charge.Tokens)
		bill.ExtraWork = bill.ExtraWork.Add(e.Charge.Parts[billing.ExtraWorkPart])
	}
	if p.Grounds.Fallback {
		c.sums.Count[RateFallbacks]++
	}
	c.addEffort(e, alternatives)
	if c.downgrade.open && p.Call.IsStep {
		c.continueDowngrade(e, alternatives)
	}
}

func (c *Collector) addSimulated(e *Entry, switched bool) {
	read, card := &e.Usage.Read, e.Order.Card
	c.bill.Rebuilds = c.bill.Rebuilds.Add(e.Rebuild)
	c.sums.Simulated = c.sums.Simulated.Add(card.Cost(&read.Prompt))
	c.sums.Count[SimulatedCalls]++
	if switched {
		c.sums.Count[RebuildTokens] += max(0, -read.Shift[model.CacheRead])
	}
}

// addShortening says what a shorter prompt saved, apart from the rebuild that followed it.
func (c *Collector) addShortening(e *Entry) {
	uncut := e.Plan.Target.Tariff.At(e.Plan.Time()).Card(e.Usage.Uncut.Prompt()).Cost(&e.Usage.Uncut)
	c.bill.Compaction = c.bill.Compaction.Add(e.Charge.Tokens).Sub(e.Rebuild).Sub(uncut)
}

// addEffort says what the entry's effort saved, and what it would cost if effort saved nothing.
func (c *Collector) addEffort(e *Entry, alternatives Alternatives) {
	p, card, output := e.Plan, e.Order.Card, e.Usage.Tokens[model.Output]
	usual := c.wants.ReportedEffort
	if p.Tier == model.NoTier {
		usual = p.Call.Origin.AssumedEffort
	}
	if usual = p.Target.Efforts.Nearest(usual); p.Effort != usual {
		c.bill.Effort = c.bill.Effort.Add(card.Price(model.Output, output-alternatives.Output(p.Target, usual)))
	}
	if saved := alternatives.Output(p.Target, model.NoEffort) - output; saved != 0 {
		added := card.Price(model.Output, saved)
		if p.Reduced {
			added = added.Add(card.ExtraWork(&model.Tokens{model.Output: saved}))
		}
		c.bill.Range[EffortSavesNothing] = c.bill.Range[EffortSavesNothing].Add(added)
	}
}
