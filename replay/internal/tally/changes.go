package tally

import (
	"github.com/replay/replay/model"
	"github.com/replay/replay/model/report"
	"github.com/replay/replay/replay/internal/lookup"
	"github.com/replay/replay/replay/internal/strategy"
	"github.com/replay/replay/replay/internal/thread"
)

// lastStep is how the last step that named a model was served.
type lastStep struct {
	model  *lookup.Model // nil before the first
	tier   model.Tier
	effort model.Effort
	// wasRouted is set if the step before that one was routed.
	wasRouted bool
}

// addChange counts how a step differs from the one before, and reports whether it switched model.
func (c *Collector) addChange(e *Entry) (switched bool) {
	p, before := e.Plan, c.last
	if p.Target.Name == "" {
		return false
	}
	c.last = lastStep{p.Target.Model, p.Tier, p.Effort, before.tier != model.NoTier}
	switch {
	case before.model == nil:
	case !before.model.Is(p.Target.Model):
		c.addSwitch(p, before.tier)
		return true
	case p.Effort == model.NoEffort || before.effort == model.NoEffort:
	case p.Effort != before.effort:
		c.sums.Count[EffortUpdates]++
	case c.keepsStaleEffort(p):
		c.sums.Count[StaleEfforts]++
	}
	return false
}

// judged reports whether the step is held to a gate's promises, such as to keep its model in a turn.
func (c *Collector) judged(p *strategy.Plan) bool {
	return p.Tier != model.NoTier && c.last.wasRouted || c.wants.RecordedChanges
}

// keepsStaleEffort reports whether a compaction inside a turn should have reset the effort.
func (c *Collector) keepsStaleEffort(p *strategy.Plan) bool {
	compacted := p.Call.Compacted
	if p.Tier != model.NoTier {
		compacted = p.Call.AfterCompaction && !p.EffortByRule
	}
	efforts := p.Target.Efforts
	return compacted && !p.Call.NewTurn && c.judged(p) && efforts.Nearest(p.Effort) != efforts.Nearest(c.wants.BaseEffort)
}

func (c *Collector) addSwitch(p *strategy.Plan, from model.Tier) {
	c.bill.Switches++
	switch {
	case !c.wants.Detail:
		return
	case !c.judged(p):
	case p.Call.Kind == model.Retry && (p.Tier == model.NoTier || !p.Call.NewTurn):
		c.sums.Count[ChangesOnRetry]++
	case !p.Call.NewTurn:
		c.sums.Count[ChangesInToolLoop]++
	}
	c.endDowngrade()
	switch {
	case from == model.NoTier || p.Tier == model.NoTier || p.Turn == nil:
	case p.Tier > from:
		c.sums.Count[Upgrades]++
	default:
		c.downgrade = downgrade{
			open: true, sums: c.sums, first: p.Call, from: from, to: p.Target.Model,
			context: p.Turn.Request.Prompt[from].Or(0),
		}
	}
}

// A downgrade is the calls from a move to a lower tier up to the next switch.
type downgrade struct {
	open    bool
	sums    *Sums
	first   *thread.Call
	from    model.Tier
	to      *lookup.Model
	context int64
	calls   int64
	saved   model.USD // against staying on the higher tier, and reading what was recorded
}

func (c *Collector) continueDowngrade(e *Entry, alternatives Alternatives) {
	d := &c.downgrade
	higher := e.Plan.Call.Origin.OnLadder.Targets[d.from]
	card := alternatives.Staying(higher, higher.Efforts.Nearest(e.Plan.Effort), &c.tokens)
	d.calls += e.Order.Calls
	d.saved = d.saved.Add(card.Cost(&c.tokens)).Sub(e.Charge.Tokens)
}

func (c *Collector) endDowngrade() {
	d := &c.downgrade
	if !d.open {
		return
	}
	d.open = false
	repaid := d.saved.Sign() >= 0
	d.sums.Count[Downgrades]++
	if !repaid {
		d.sums.Count[NeverRepaid]++
	}
	if c.wants.Sample {
		d.sums.Sample.add(SampledSwitch{thread.Mix(c.thread.Hash() + uint64(d.first.StepIndex)), report.Switch{
			From: c.thread.Ladder.Models[d.from].Name, To: d.to.Name, Context: d.context, Calls: d.calls, Repaid: repaid,
		}})
	}
}
