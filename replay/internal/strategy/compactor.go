package strategy

import (
	"cmp"

	"github.com/replay/replay/model"
	"github.com/replay/replay/model/policy"
	"github.com/replay/replay/replay/internal/lookup"
	"github.com/replay/replay/replay/internal/thread"
)

// largeRestarts are the 90th percentiles of 128 real compactions: the prompt that followed
// one, plus what was read again in the next 20 calls.
var largeRestarts = policy.Compaction{RestartAnthropic: 103_000, RestartOpenAI: 74_000}

// leastRoom is how far a prompt may grow after a large restart that is itself near or past
// the threshold. Without it such a thread would be compacted before every call.
const leastRoom = 20_000

// CompactionSizes gives the sizes that a policy's compactions have.
func CompactionSizes(levers *policy.Levers, assumed *policy.Assumptions) policy.Compaction {
	own, usual := levers.Compaction, assumed.Compaction
	return policy.Compaction{
		Summary:          cmp.Or(own.Summary, usual.Summary),
		RestartAnthropic: cmp.Or(own.RestartAnthropic, usual.RestartAnthropic),
		RestartOpenAI:    cmp.Or(own.RestartOpenAI, usual.RestartOpenAI),
	}
}

// A compactor summarises a conversation before its prompt grows too large. The prompt then
// restarts, and grows as it was recorded until the recording itself compacts.
type compactor struct {
	Strategy
	levers *policy.Levers
	mark   Applied // of compact_above, if it is set
	// forced asks for a compaction before the next step of known size.
	forced bool

	pass                        *Pass
	threshold, restart, summary int64 // in the tokens of the model in use
	// removed is what has been taken out of the recorded prompt, as that model counts it.
	removed   int64
	removedOn *lookup.Model
}

func compacts(inner Strategy, s *setting) wrapper {
	return &compactor{Strategy: inner, levers: s.all, mark: s.mark}
}

func (c *compactor) touches(t *thread.Thread) bool {
	if c.levers.CompactAbove == 0 || !t.AllListed {
		return false
	}
	// The threshold is in the tokens of the model in use, which may count more.
	mayMove := t.Ladder != nil && t.Unrouted == "" || len(c.levers.Replace)+len(c.levers.SubagentModel) > 0
	for _, step := range t.Steps {
		if mayMove || step.Tokens.Prompt() > c.levers.CompactAbove || step.Origin.Model != t.Steps[0].Origin.Model {
			return true
		}
	}
	return false
}

func (c *compactor) Begin(pass *Pass) error {
	c.pass, c.removed, c.forced = pass, 0, false
	if pass.Provider != nil {
		sizes := CompactionSizes(c.levers, pass.Assumptions)
		c.threshold, c.restart, c.summary = c.levers.CompactAbove, sizes.Restart(pass.Provider.Name), sizes.Summary
		if large := largeRestarts.Restart(pass.Provider.Name); pass.LargeRestarts && large > c.restart {
			if c.threshold > 0 {
				c.threshold = max(c.threshold, large+min(leastRoom, c.threshold-c.restart))
			}
			c.restart = large
		}
	}
	return c.Strategy.Begin(pass)
}

// follow sets how much of the plan's recorded prompt earlier compactions have taken out.
func (c *compactor) follow(p *Plan) {
	call := p.Call
	if call.AfterCompaction {
		c.removed = 0
	}
	if c.removed > 0 && call.Sized {
		// Where the recorded prompt has shrunk, less of it is left to take out.
		recorded := call.Origin.Model
		most := call.Tokens.Prompt() - c.inUse(p).Recount(c.restart, recorded)
		c.removed, c.removedOn = max(0, min(c.removedOn.Recount(c.removed, recorded), most)), recorded
		p.Removed = c.removed
	}
}

// inUse gives the model that holds the conversation before the plan's step.
func (c *compactor) inUse(p *Plan) *lookup.Model {
	if last := c.pass.Last.Target; last != nil {
		return last.Model
	}
	return p.Call.Origin.Model
}

func (c *compactor) Choose(p *Plan) error {
	if p.Call.IsPing {
		p.Removed = c.removed // the agent pings the conversation as it now stands
	}
	if !p.Call.IsStep || !c.pass.AllListed {
		return c.Strategy.Choose(p)
	}
	c.follow(p)
	before := p.Removed
	if p.Call.Sized {
		c.compactIfDue(p)
	}
	if p.Turn != nil && (p.Restart || p.Call.NewTurn && c.removed > 0) {
		c.tellGate(p)
	}
	err := c.Strategy.Choose(p)
	if p.Restart {
		p.Applied |= c.mark
		c.planSummary(p, before)
	}
	return err
}

func (c *compactor) compactIfDue(p *Plan) {
	m, recorded := c.inUse(p), p.Call.Origin.Model
	prompt := p.Prompt(m)
	due := c.forced || c.threshold > 0 && prompt > c.threshold
	c.forced = false
	if due && prompt > c.restart {
		c.removed, c.removedOn = p.Call.Tokens.Prompt()-m.Recount(c.restart, recorded), recorded
		p.Removed, p.Restart, c.pass.Compacted = c.removed, true, true
	}
}

// tellGate lets a gate see the shorter prompt, and the compaction.
func (c *compactor) tellGate(p *Plan) {
	request := p.editRequest()
	request.Compacted = request.Compacted || p.Restart
	for tier := model.Fast; tier <= model.Long; tier++ {
		if size := request.Prompt[tier]; size.Known() {
			removed := c.removedOn.Recount(c.removed, c.pass.Ladder.Models[tier])
			request.Prompt[tier] = model.CountOf(max(0, size.Or(0)-removed))
		}
	}
}

// planSummary has the model in use read the prompt as it was before the compaction.
func (c *compactor) planSummary(p *Plan, removedBefore int64) {
	summary := Plan{Call: p.Call, Choice: p.Choice, Extra: Extra{Kind: Summary, Time: p.Call.Time, Output: c.summary}}
	if last := c.pass.Last; last.Target != nil && (last.Moved() || p.Moved()) {
		summary.Choice = last
		summary.Target = c.pass.Table.Target(p.Call.Origin, last.Target.Model)
		summary.Effort = last.Target.Efforts.Nearest(cmp.Or(last.Effort, p.Call.Origin.AssumedEffort))
	}
	summary.Removed, summary.Restart = removedBefore, false
	p.Before = append(p.Before, summary)
}
