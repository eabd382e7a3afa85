package tally

import (
	"github.com/replay/replay/model"
	"github.com/replay/replay/replay/internal/thread"
)

// AddRecorded adds one call that was billed as it was recorded, as a Collector would. It serves
// the jobs that group calls in several ways at once.
func (c *Cost) AddRecorded(t *thread.Thread, e *Entry) {
	call, card := e.Plan.Call, e.Order.Card
	c.Known = c.Known.Add(e.Charge.Total)
	if partial := &call.Partial; partial.Calls > 0 {
		c.HiddenLikely = c.HiddenLikely.Add(card.Hidden(1000*partial.Likely, false))
		c.HiddenMost = c.HiddenMost.Add(card.Hidden(1000*partial.Most, false))
	}
	switch {
	case e.Charge.Gaps != 0:
		c.UnknownCalls++
	case call.Partial.Calls > 0:
		c.UnknownCalls++
		c.EstimatedCalls++
	}
	if call.UnloggedPrompt > 0 {
		c.addUnlogged(t, e)
	}
}

// addUnlogged estimates the summarising call before the entry's first step, at that step's rates.
// It most likely read the conversation from the cache, and at worst it read none of it.
func (c *Cost) addUnlogged(t *thread.Thread, e *Entry) {
	const longSummary = 3 // times the usual one
	p, card := e.Plan, e.Order.Card
	prompt, summary := p.Call.Origin.Model.Recount(p.Call.UnloggedPrompt, p.Target.Model), t.Assumptions.Compaction.Summary
	c.Unlogged++
	c.HiddenLikely = c.HiddenLikely.Add(card.Cost(&model.Tokens{model.CacheRead: prompt, model.Output: summary}))
	c.HiddenMost = c.HiddenMost.Add(card.Cost(&model.Tokens{model.Uncached: prompt, model.Output: longSummary * summary}))
}
