package merge

import (
	"cmp"
	"slices"
	"strings"

	"github.com/replay/replay/model"
	"github.com/replay/replay/traces/internal/record"
)

// oneOf makes one call of the rows that have one id within a session.
func (m *Merger) oneOf(copies []*row) *row {
	if len(copies) == 1 {
		return copies[0]
	}
	whole := withoutGuesses(copies)
	merged := m.combine(slices.MinFunc(whole, byPlace), whole, record.Table)
	for _, c := range copies {
		merged.Labels = m.Given.inherit(merged.Labels, c.Labels)
		merged.Store, merged.fresh = max(merged.Store, c.Store), merged.fresh || c.fresh
	}
	return merged
}

// withoutGuesses leaves out the copies of a call that an agent's printed output gave,
// whose output is a share of a sum or which name no model, if another copy is whole.
func withoutGuesses(copies []*row) []*row {
	guessed := func(r *row) bool { return r.Model == "" || r.Labels.Get(record.SharedOutputLabel) != "" }
	measured := func(r *row) bool { return r.Output.Known() && !r.OutputPartial && !guessed(r) }
	if !slices.ContainsFunc(copies, guessed) || !slices.ContainsFunc(copies, measured) {
		return copies
	}
	return slices.DeleteFunc(slices.Clone(copies), guessed)
}

// combine gives the row that stands in place, with what other copies of its call know better.
//
// A copy of the standing secondHand or below may have been made from the row in place, and have
// lost the mark of a partial output or put 0 for an unknown count. Its counts are taken only if
// they are larger.
func (m *Merger) combine(place *row, copies []*row, secondHand record.Standing) *row {
	merged, best := *place, place
	for _, c := range slices.SortedFunc(slices.Values(copies), byPlace) {
		merged.Labels = m.Given.inherit(merged.Labels, c.Labels)
		misread := c.old && place.fresh && place.Output.Known() && !place.OutputPartial // and now read better
		if c == place || misread {
			continue
		}
		addsNothing := c.standing >= secondHand && c.standing > best.standing &&
			knownOutput(&c.Call) <= knownOutput(&best.Call) && (best.CacheRead.Known() || !c.CacheRead.Known())
		if !addsNothing && byUsage(&c.Call, &best.Call) < 0 {
			best = c
			takeUsage(&merged.Call, &c.Call)
		}
		if corrected := c.standing == record.Table && place.standing == record.Table && place.fresh && !c.fresh; !corrected {
			takeDetails(&merged.Call, &c.Call)
		}
	}
	return &merged
}

// takeDetails gives c what only another copy of it has recorded.
func takeDetails(c, from *model.Call) {
	if c.Model == "" || record.IsRouter(c.Model) {
		c.Model = cmp.Or(from.Model, c.Model)
	}
	if !c.CacheWriteLong.Known() && c.CacheWrite == from.CacheWrite {
		c.CacheWriteLong = from.CacheWriteLong
	}
	c.ServiceTier, c.Region = cmp.Or(c.ServiceTier, from.ServiceTier), cmp.Or(c.Region, from.Region)
	c.Effort, c.WebSearches = cmp.Or(c.Effort, from.Effort), cmp.Or(c.WebSearches, from.WebSearches)
	c.Edge, c.Logged, c.Audio = cmp.Or(c.Edge, from.Edge), cmp.Or(c.Logged, from.Logged), cmp.Or(c.Audio, from.Audio)
	c.Jev, c.Override, c.ExplicitCache = cmp.Or(c.Jev, from.Jev), cmp.Or(c.Override, from.Override), c.ExplicitCache ||
		from.ExplicitCache
	for _, l := range from.Labels {
		if l.Name != record.SharedOutputLabel && l.Name != model.InferredLabel {
			c.Labels = c.Labels.With(l.Name, l.Value)
		}
	}
}

// byPlace puts first the copy that says best where a call stands. A copy with
// Jev's answer or the real model outlives the decision log that gave them;
// otherwise input replaces what was stored from the same sort of file. A subagent's log may
// open with a copy of the main thread, but never the other way round.
func byPlace(x, y *row) int {
	inMain := func(r *row) bool { return r.Began != 0 && r.Store == 0 && r.Thread == model.MainThread }
	order := cmp.Or(prefer(x.Jev != nil, y.Jev != nil),
		prefer(!record.IsRouter(x.Model), !record.IsRouter(y.Model)), prefer(!x.renamed, !y.renamed),
		prefer(!x.old, !y.old), cmp.Compare(x.standing, y.standing), cmp.Compare(x.Store, y.Store),
		prefer(inMain(x), inMain(y)),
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

// knownOutput and knownPrompt take a call whose counts are all zero for one whose
// usage was not reported.
func knownOutput(c *model.Call) int64 {
	if c.Prompt() == 0 && c.Output.Or(0) == 0 {
		return -1
	}
	return c.Output.Or(-1)
}

func knownPrompt(c *model.Call) byte {
	if c.Prompt() == 0 {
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

// withoutSideCopies takes rows in order of id. It drops each answer that a side
// thread, such as that of /btw, has copied under another request id.
func (m *Merger) withoutSideCopies(rows []*row) []*row {
	kept := rows[:0]
	for len(rows) > 0 {
		message, _, whole := record.SplitID(rows[0].ID)
		n := 1
		for whole && n < len(rows) && strings.HasPrefix(rows[n].ID, message) {
			n++
		}
		if n == 1 {
			kept = append(kept, rows[0])
		} else {
			kept = append(kept, m.originals(slices.Clone(rows[:n]), message)...)
		}
		rows = rows[n:]
	}
	return kept
}

// originals takes rows with one message id, and gives those that are no copies.
func (m *Merger) originals(rows []*row, message string) (kept []*row) {
	type counts struct{ prompt, read int64 }
	first := map[counts]int{} // indexes of kept
	slices.SortFunc(rows, func(x, y *row) int {
		return cmp.Or(prefer(x.Thread == model.MainThread, y.Thread == model.MainThread), cmp.Compare(x.Time, y.Time),
			strings.Compare(x.ID, y.ID))
	})
	for _, r := range rows {
		key := counts{r.Prompt(), r.CacheRead.Or(0)}
		i, found := first[key]
		if found && key.prompt > 0 && isSideCopy(r, kept[i], message) {
			kept[i] = m.combine(kept[i], []*row{r}, record.Table)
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
	return sameOutput && r.Thread != original.Thread && (original.Thread == model.MainThread || record.IsRandomID(message))
}
