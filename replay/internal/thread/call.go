package thread

import (
	"github.com/replay/replay/model"
	"github.com/replay/replay/replay/internal/billing"
	"github.com/replay/replay/replay/internal/cache"
	"github.com/replay/replay/replay/internal/lookup"
)

// A Call is a recorded call with its names looked up and its counts read.
type Call struct {
	*model.Call
	Origin *lookup.Origin
	// Tokens are as recorded. They are 0 where a count is unknown, and for a rejected call.
	Tokens model.Tokens

	// Cache is what the recording shows of the cache, for a step whose size is known.
	// RoutedCache is the same under the lifetime that routed calls are assumed to have.
	Cache       cache.Call
	RoutedCache *cache.Call

	// LastPing is the time of the last of the agent's own pings after a step, or 0.
	LastPing model.Time

	Partial Partial
	// UnloggedPrompt is set on the first step after a compaction whose summarising call was not
	// logged. It is the size of the conversation that was summarised.
	UnloggedPrompt int64

	Index     int32 // in the session
	StepIndex int32 // in the thread, for a step
	TurnIndex int32 // in the thread, for a step
	// Slice is the index of the session's slice that counts the call, or Uncounted.
	Slice int32
	// Gaps are those that the call has under every arm, apart from a partial output.
	Gaps billing.Gaps

	IsStep          bool // it is one of the thread's Steps, and so can be routed
	Plain           bool // it went well, and has no gap, search or audio
	IsPing          bool // it is a side call by which the agent kept the cache warm
	Sized           bool // it was served, and the size of its prompt is known
	OpensTurn       bool // it is the first call of a user's turn, and a step unless its model is unlisted
	NewTurn         bool // it is the first step of a user's turn
	AfterCompaction bool // the history was compacted since the step before
}

// A Partial describes some calls whose output was logged only in part.
type Partial struct {
	Calls int64
	// Likely and Most are the estimate and the ceiling of the output that was not logged.
	Likely, Most int64
}

// Plus gives the sum of two.
func (p Partial) Plus(q Partial) Partial {
	return Partial{p.Calls + q.Calls, p.Likely + q.Likely, p.Most + q.Most}
}

// Minus gives the difference of two.
func (p Partial) Minus(q Partial) Partial {
	return Partial{p.Calls - q.Calls, p.Likely - q.Likely, p.Most - q.Most}
}

// Uncounted is the Slice of a call outside the period that is counted.
const Uncounted = -1

// readCounts fills in the tokens, and the gaps that they leave.
func (c *Call) readCounts(unsplitLong bool) {
	c.Gaps = 0
	if c.Status == model.Rejected {
		c.Tokens, c.Sized, c.Plain = model.Tokens{}, false, false
		return
	}
	long := c.CacheWriteLong.Or(0)
	written := max(c.CacheWrite.Or(0), long)
	if unsplitLong && !c.CacheWriteLong.Known() {
		long = written
	}
	t := &c.Tokens
	t[model.Uncached], t[model.CacheRead], t[model.Output] = c.Uncached.Or(0), c.CacheRead.Or(0), c.Output.Or(0)
	t[model.CacheWrite], t[model.CacheWriteLong] = written-long, long
	c.Sized = c.Uncached.Known() && c.CacheRead.Known()
	if !c.Sized || !c.Output.Known() {
		c.Gaps = billing.MissingCount.Set()
	}
	if c.WebSearches.Or(0) > 0 && c.searchFee() == nil {
		c.Gaps |= billing.UnknownSearchFee.Set()
	}
	c.Plain = c.Status == model.OK && c.Gaps == 0 && c.WebSearches.Or(0) == 0 && c.Audio == nil
}

func (c *Call) searchFee() *model.USD {
	if spec := c.Origin.Model.Spec; spec != nil {
		return spec.Provider.WebSearch
	}
	return nil
}

// SearchCost gives the known cost of the call's web searches.
func (c *Call) SearchCost() model.USD {
	if n := c.WebSearches.Or(0); n > 0 && c.searchFee() != nil {
		return c.searchFee().Times(n)
	}
	return model.USD{}
}

// WritesUnknown reports whether the call may have paid for writes that were not recorded.
// Only an arm that leaves the call as it was has that gap: any other works the writes out.
func (c *Call) WritesUnknown() bool {
	return c.Origin.Model.BillsWrites && !c.CacheWrite.Known() && c.Status != model.Rejected
}

// InConversation reports whether the call answers the user, or is a retry of one that does.
func (c *Call) InConversation() bool { return c.Kind == model.Step || c.Kind == model.Retry }

// Anonymous reports whether the call is a failed attempt that names no model. Such a call
// says nothing of which models the thread used.
func (c *Call) Anonymous() bool { return c.Status != model.OK && !c.Sized && c.Model == "" }
