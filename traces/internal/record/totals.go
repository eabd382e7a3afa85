package record

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/cespare/xxhash/v2"
	"github.com/shopspring/decimal"

	"github.com/replay/replay/model"
	"github.com/replay/replay/traces/internal/tables"
)

// This file books usage that a source states only as a sum.
//
// A session's total covers calls that may also be known one by one, from the same
// file, from another source or from an earlier import. So an importer does not
// subtract. It hands over the whole total as a call made by [Total], and the merger
// has [SettleTotals] cut it down to what the session's other calls leave. The call's id
// spells the total out, so that a stored remainder can be worked out again.

// SharedOutputLabel is "true" on a call whose output is a share of a sum.
const SharedOutputLabel = "output_inferred"

const (
	idPrefix = "total/"
	idLayout = idPrefix + "%x/%d/%d/%d/%d/%d/%d"

	// largestPiece is a prompt that no model bills at its long-context rates.
	largestPiece = 100_000
)

// A Sum is the counts of any number of calls: uncached, read, written, written
// for long, output and searches.
type Sum [6]int64

const (
	longIndex   = 3
	outputIndex = 4
)

func countsOf(c *model.Call) [len(Sum{})]*model.Count {
	return [...]*model.Count{&c.Uncached, &c.CacheRead, &c.CacheWrite, &c.CacheWriteLong, &c.Output, &c.WebSearches}
}

// Add adds the known counts of a call.
func (s *Sum) Add(c *model.Call) {
	for i, count := range countsOf(c) {
		s[i] += count.Or(0)
	}
}

// Prompt gives the tokens of the prompts.
func (s *Sum) Prompt() int64 { return s[0] + s[1] + s[2] }

// Read gives the tokens that were read from the cache.
func (s *Sum) Read() int64 { return s[1] }

// Output gives the tokens of the outputs.
func (s *Sum) Output() int64 { return s[outputIndex] }

// Total gives the call that stands for all of a session's usage of one model. The
// template gives its place, its model, and which of its counts are known.
func Total(session string, template model.Call, s Sum) model.Call {
	template.Kind = model.Side
	template.ID = fmt.Sprintf(idLayout, xxhash.Sum64String(session+" "+ModelKey(template.Model)), s[0], s[1], s[2],
		s[3], s[4], s[5])
	return template
}

// IsTotal reports whether a call comes from [Total], or is what Settle left of one.
func IsTotal(c *model.Call) bool {
	_, ok := StatedTotal(c)
	return ok
}

// StatedTotal gives the total that a call from Total stands for.
func StatedTotal(c *model.Call) (s Sum, ok bool) {
	if c.Kind != model.Side || !strings.HasPrefix(c.ID, idPrefix) {
		return s, false
	}
	return parseID(c.ID)
}

// parseID is apart from Stated because its result lives on the heap, which other calls are spared.
func parseID(id string) (s Sum, ok bool) {
	var owner uint64
	_, err := fmt.Sscanf(id, idLayout, &owner, &s[0], &s[1], &s[2], &s[3], &s[4], &s[5])
	return s, err == nil && slices.Min(s[:]) >= 0 && slices.Max(s[:]) <= model.MaxCount
}

// SettleTotals replaces the totals among the calls of a session by what the other calls
// leave of them, and keeps the order. Of several totals for one model the largest
// counts, since the others are earlier readings of it. Once the calls are more than
// a session may have, which the caller refuses, it makes no more.
func SettleTotals(calls []model.Call) []model.Call {
	type account struct {
		index       int // of the call that states the total
		total, used Sum
	}
	var accounts map[string]*account
	for i := range calls {
		total, ok := StatedTotal(&calls[i])
		if !ok {
			continue
		}
		if accounts == nil {
			accounts = map[string]*account{}
		}
		key := ModelKey(calls[i].Model)
		if a := accounts[key]; a == nil || total.Prompt()+total.Output() > a.total.Prompt()+a.total.Output() {
			accounts[key] = &account{index: i, total: total}
		}
	}
	if accounts == nil {
		return calls
	}
	for i := range calls {
		if !IsTotal(&calls[i]) {
			if a := accounts[ModelKey(calls[i].Model)]; a != nil {
				a.used.Add(&calls[i])
			}
		}
	}
	settled := make([]model.Call, 0, len(calls))
	for i, c := range calls {
		if !IsTotal(&c) {
			settled = append(settled, c)
		} else if a := accounts[ModelKey(c.Model)]; a.index == i && len(settled) <= tables.MaxSessionCalls {
			settled = append(settled, remainder(c, a.total, a.used)...)
		}
	}
	return settled
}

func remainder(c model.Call, total, used Sum) []model.Call {
	for i, count := range countsOf(&c) {
		if total[i] = max(0, total[i]-used[i]); count.Known() {
			*count = model.CountOf(total[i])
		}
	}
	if total[longIndex] = 0; total == (Sum{}) {
		return nil
	}
	c.ID, _, _ = strings.Cut(c.ID, "#")
	return splitSum(c)
}

// splitSum divides a call that is the sum of several into side calls of equal size,
// as few as keep it from being priced as one very long prompt.
func splitSum(sum model.Call) []model.Call {
	var s Sum
	s.Add(&sum)
	n := piecesOf(s.Prompt())
	sum.Kind, sum.Reasoning = model.Side, model.Count{}
	if sum.Logged != nil {
		sum.Logged = new(model.USDOf(sum.Logged.Decimal().DivRound(decimal.NewFromInt(n), 12)))
	}
	s[longIndex] = min(s[longIndex], sum.CacheWrite.Or(0))
	pieces := make([]model.Call, n)
	for piece := range n {
		c := &pieces[piece]
		if *c = sum; n > 1 {
			c.ID = fmt.Sprintf("%s#%05d", sum.ID, piece+1)
		}
		if a := sum.Audio; a != nil {
			c.Audio = &model.Audio{Input: model.CountOf(Share(a.Input.Or(0), piece, n)),
				Output: model.CountOf(Share(a.Output.Or(0), piece, n))}
		}
		for i, count := range countsOf(c) {
			if count.Known() {
				*count = model.CountOf(Share(s[i], piece, n))
			}
		}
	}
	return pieces
}

// piecesOf gives the number of calls into which Split divides a prompt of this size.
func piecesOf(prompt int64) int64 { return max(1, (prompt+largestPiece-1)/largestPiece) }

// Share gives the part of a total that falls to number i, from 0, of n equal takers.
func Share(total, i, n int64) int64 { return (total + n - 1 - i) / n }

var modelTrimmings = regexp.MustCompile(`^.*claude-|([-@]\d{8})?(-v\d+(:\d+)?)?(\[\w+\])?$`)

// ModelKey is equal for the names that a client and a provider have for one of
// Claude's models: with or without a cloud's prefix, a date or a context size.
func ModelKey(name string) string { return modelTrimmings.ReplaceAllString(name, "") }
