package merge

import (
	"cmp"
	"slices"
	"strings"

	"github.com/replay/replay/model"
	"github.com/replay/replay/traces/internal/agentlog"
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
	return withBestUsage(place, best)
}

// withBestUsage gives the row that stands in place, with the usage of the other if that saw more.
func withBestUsage(place, other *row) *row {
	if byUsage(&other.Call, &place.Call) >= 0 {
		return place
	}
	merged := *place
	takeUsage(&merged.Call, &other.Call)
	return &merged
}

// byPlace puts first the copy that says best where a call stands. A copy with
// Jev's answer or the real model outlives the decision log that gave them;
// otherwise input replaces what was stored. A subagent's log may open with a copy
// of the main thread, but never the other way round.
func byPlace(x, y *row) int {
	order := cmp.Or(prefer(x.Jev != nil, y.Jev != nil),
		prefer(x.Model != routerlog.RouterModel, y.Model != routerlog.RouterModel), prefer(!x.renamed, !y.renamed),
		cmp.Compare(x.Store, y.Store), prefer(x.isLog() && x.Thread == model.MainThread, y.isLog() && y.Thread == model.MainThread),
		cmp.Compare(y.support, x.support), cmp.Compare(x.Time, y.Time))
	if order != 0 {
		return order
	}
	return strings.Compare(content(&y.Call), content(&x.Call))
}

// byUsage puts first the copy that saw most of a call.
func byUsage(x, y *model.Call) int {
	return cmp.Or(cmp.Compare(knownOutput(y), knownOutput(x)), prefer(!x.OutputPartial, !y.OutputPartial),
		cmp.Compare(knownPrompt(y), knownPrompt(x)), cmp.Compare(replyBytes(y), replyBytes(x)))
}

func replyBytes(c *model.Call) int64 {
	if c.Reply == nil {
		return -1
	}
	return c.Reply.TextBytes.Or(0) + c.Reply.ToolInputBytes.Or(0) + c.Reply.SignatureBytes.Or(0)
}

func prompt(c *model.Call) int64 { return c.Uncached.Or(0) + c.CacheRead.Or(0) + c.CacheWrite.Or(0) }

// knownOutput and knownPrompt take a call whose counts are all zero for one whose
// usage was not reported.
func knownOutput(c *model.Call) int64 {
	if prompt(c) == 0 && c.Output.Or(0) == 0 {
		return -1
	}
	return c.Output.Or(-1)
}

func knownPrompt(c *model.Call) byte {
	if prompt(c) == 0 {
		return 0
	}
	return bit(c.Uncached.Known(), 1) + bit(c.CacheRead.Known(), 1) + bit(c.CacheWrite.Known(), 1)
}

// takeUsage gives c what another copy says that it used. It keeps the details
// that not every source logs.
func takeUsage(c, from *model.Call) {
	if from.CacheWriteLong.Known() || from.CacheWrite != c.CacheWrite {
		c.CacheWriteLong = from.CacheWriteLong
	}
	c.Uncached, c.CacheRead, c.CacheWrite = from.Uncached, from.CacheRead, from.CacheWrite
	c.Output, c.Reasoning, c.OutputPartial = from.Output, from.Reasoning, from.OutputPartial
	c.WebSearches, c.Status, c.Reply = cmp.Or(from.WebSearches, c.WebSearches), from.Status, from.Reply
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

// withoutSideCopies takes rows in order of id. It drops each answer that a side
// thread, such as that of /btw, has copied under another request id.
func withoutSideCopies(rows []*row) []*row {
	kept := rows[:0]
	for len(rows) > 0 {
		message, _, whole := agentlog.Halves(rows[0].ID)
		n := 1
		for whole && n < len(rows) && strings.HasPrefix(rows[n].ID, message) {
			n++
		}
		if n == 1 {
			kept = append(kept, rows[0])
		} else {
			kept = append(kept, originals(slices.Clone(rows[:n]), message)...)
		}
		rows = rows[n:]
	}
	return kept
}

// originals takes rows with one message id, and gives those that are no copies.
func originals(rows []*row, message string) (kept []*row) {
	type counts struct{ prompt, read int64 }
	first := map[counts]int{} // indexes of kept
	slices.SortFunc(rows, func(x, y *row) int {
		return cmp.Or(prefer(x.Thread == model.MainThread, y.Thread == model.MainThread), cmp.Compare(x.Time, y.Time), strings.Compare(x.ID, y.ID))
	})
	for _, r := range rows {
		key := counts{prompt(&r.Call), r.CacheRead.Or(0)}
		i, found := first[key]
		if found && key.prompt > 0 && isSideCopy(r, kept[i], message) {
			kept[i] = withBestUsage(kept[i], r)
			continue
		}
		if !found {
			first[key] = len(kept)
		}
		kept = append(kept, r)
	}
	return kept
}

// isSideCopy takes two rows with the same message id and prompt. Two subagents may
// by chance get the same counts and, from a gateway, the same short id.
func isSideCopy(r, original *row, message string) bool {
	sameOutput := r.Output == original.Output || r.OutputPartial || original.OutputPartial
	return sameOutput && r.Thread != original.Thread && (original.Thread == model.MainThread || agentlog.IsRandom(message))
}
