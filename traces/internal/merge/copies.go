package merge

import (
	"cmp"
	"slices"
	"strings"

	"github.com/replay/replay/model"
	"github.com/replay/replay/traces/internal/routerlog"
)

// oneOf makes one call of its copies within a session.
func oneOf(copies []*row) *row {
	copies = withoutGuesses(copies)
	place := slices.MinFunc(copies, byPlace)
	best := slices.MinFunc(copies, func(x, y *row) int {
		if order := byUsage(&x.Call, &y.Call); order != 0 {
			return order
		}
		return byPlace(x, y)
	})
	if best == place {
		return place
	}
	merged := *place
	takeUsage(&merged.Call, &best.Call)
	return &merged
}

// byPlace puts first the copy that says best where a call stands. A copy with
// Jev's answer or the real model outlives the decision log that gave them;
// otherwise input replaces what was stored.
func byPlace(x, y *row) int {
	order := cmp.Or(prefer(x.Jev != nil, y.Jev != nil),
		prefer(x.Model != routerlog.RouterModel, y.Model != routerlog.RouterModel), cmp.Compare(x.Store, y.Store),
		cmp.Compare(y.support, x.support), cmp.Compare(x.Time, y.Time))
	if order != 0 {
		return order
	}
	return strings.Compare(content(&y.Call), content(&x.Call))
}

// byUsage puts first the copy that saw most of a call.
func byUsage(x, y *model.Call) int {
	return cmp.Or(cmp.Compare(y.Output.Or(-1), x.Output.Or(-1)), prefer(!x.OutputPartial, !y.OutputPartial),
		cmp.Compare(knownPrompt(y), knownPrompt(x)), cmp.Compare(replyBytes(y), replyBytes(x)))
}

func replyBytes(c *model.Call) int64 {
	if c.Reply == nil {
		return -1
	}
	return c.Reply.TextBytes.Or(0) + c.Reply.ToolInputBytes.Or(0) + c.Reply.SignatureBytes.Or(0)
}

func knownPrompt(c *model.Call) byte {
	return bit(c.Uncached.Known(), 1) + bit(c.CacheRead.Known(), 1) + bit(c.CacheWrite.Known(), 1)
}

// takeUsage gives c what another copy says that it used.
func takeUsage(c, from *model.Call) {
	c.Uncached, c.CacheRead, c.CacheWrite, c.CacheWriteLong = from.Uncached, from.CacheRead, from.CacheWrite, from.CacheWriteLong
	c.Output, c.Reasoning, c.OutputPartial = from.Output, from.Reasoning, from.OutputPartial
	c.WebSearches, c.Status, c.Reply = from.WebSearches, from.Status, from.Reply
}

// withoutRepeatedInputs takes rows that have no id, and keeps as many with the
// same content as the one input that has most of them.
func withoutRepeatedInputs(rows []*row) []*row {
	if !slices.ContainsFunc(rows, func(r *row) bool { return r.Store != rows[0].Store }) {
		return rows
	}
	type tally struct{ store, seen, kept int }
	tallies := make(map[string]tally, len(rows)/2)
	slices.SortFunc(rows, inInputOrder)
	return slices.DeleteFunc(rows, func(r *row) bool {
		key := content(&r.Call)
		t := tallies[key]
		if t.store != r.Store {
			t.store, t.seen = r.Store, 0
		}
		t.seen++
		repeated := t.seen <= t.kept
		t.kept = max(t.kept, t.seen)
		tallies[key] = t
		return repeated
	})
}
