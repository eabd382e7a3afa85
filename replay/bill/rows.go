package bill

import (
	"cmp"
	"maps"
	"slices"

	"github.com/replay/replay/model"
	"github.com/replay/replay/model/report"
	"github.com/replay/replay/replay/internal/thread"
)

// listed is the number of dearest values that a report names for each of the usual keys.
const listed = 10

func dearestFirst(a, b *row) int {
	if order := b.Likely().Cmp(a.Likely()); order != 0 {
		return order
	}
	return slices.Compare(a.values[:], b.values[:])
}

func (b *breakdown) rows() []*row {
	rows := make([]*row, 0, len(b.groups))
	for _, g := range b.groups {
		rows = append(rows, &g.Sums)
	}
	return rows
}

// inOrder sorts the rows so that time runs in order, and anything else comes dearest first. The rows
// that share the keys before a period stay together, so that each developer's months read as a series.
func (b *breakdown) inOrder() []*row {
	nested := 0
	for i, key := range b.keys {
		if thread.IsPeriod(key) {
			nested = i + 1
		}
	}
	firstOf := func(v values, n int) (first values) {
		copy(first[:n], v[:])
		return first
	}
	rows := b.rows()
	var subtotals [maxKeys]map[values]model.USD
	for i := range nested {
		subtotals[i] = map[values]model.USD{}
		for _, r := range rows {
			first := firstOf(r.values, i+1)
			subtotals[i][first] = subtotals[i][first].Add(r.Likely())
		}
	}
	slices.SortFunc(rows, func(x, y *row) int {
		for i := range nested {
			byName := cmp.Compare(x.values[i], y.values[i])
			switch {
			case byName != 0 && thread.IsPeriod(b.keys[i]):
				return byName
			case byName != 0:
				return cmp.Or(subtotals[i][firstOf(y.values, i+1)].Cmp(subtotals[i][firstOf(x.values, i+1)]), byName)
			}
		}
		return dearestFirst(x, y)
	})
	return rows
}

func (s *side) rows() []report.BillRow {
	return s.describe(s.breakdowns[0].keys, s.breakdowns[0].inOrder())
}

func (s *side) describe(keys []string, rows []*row) []report.BillRow {
	described := make([]report.BillRow, len(rows))
	for i, r := range rows {
		described[i] = report.BillRow{Keys: map[string]string{}, Spending: s.spending(&r.group)}
		for j, key := range keys {
			described[i].Keys[key] = r.values[j]
		}
	}
	return described
}

func (s *side) spending(g *group) report.Spending {
	cost, t := g.Named("", s.opts.Input.Incomplete), &g.tokens
	spent := report.Spending{
		USD: cost.USD, KnownUSD: cost.KnownUSD, UnknownCalls: cost.UnknownCalls, MissingCalls: cost.MissingCalls,
		Estimate: g.Estimate(), UnpricedCalls: g.UnknownCalls - g.EstimatedCalls, Incomplete: s.opts.Input.Incomplete,
		Sessions: g.sessions, Calls: g.Calls, Causes: g.Paid(),
		Tokens: report.Tokens{Uncached: t[model.Uncached], CacheRead: t[model.CacheRead], CacheWrite: t.Written(),
			Output: t[model.Output]},
	}
	spent.CachedPct = spent.Tokens.CachedPct()
	if g.unpricedTokens > 0 {
		spent.UnpricedTokensPct = report.Percent(float64(g.unpricedTokens), float64(t.Prompt()+t[model.Output]))
	}
	return spent
}

// total takes its cost from the engine, so that verify checks the rows against a second sum.
func (s *side) total() report.Spending {
	total, cost := s.spending(&s.whole), s.totals.Brief(0)
	total.USD = cost.USD
	total.KnownUSD = cost.KnownUSD
	total.UnknownCalls = cost.UnknownCalls
	total.MissingCalls = cost.MissingCalls
	return total
}

// dearest lists the dearest values of each usual key that some call has, and the dearest sessions.
func (s *side) dearest() (all []report.Dearest) {
	for _, b := range s.breakdowns[1 : 1+len(usualKeys)] {
		rows := b.rows()
		if len(rows) == 1 && rows[0].values[0] == "" {
			continue
		}
		slices.SortFunc(rows, dearestFirst)
		all = append(all, report.Dearest{
			Key: b.keys[0], Values: int64(len(rows)), Rows: s.describe(b.keys, rows[:min(listed, len(rows))]),
		})
	}
	return append(all,
		report.Dearest{Key: "session", Values: s.whole.sessions, Rows: s.describe([]string{"session"}, s.sessions)})
}

func (s *side) dayCosts() []report.DayCost {
	days := []report.DayCost{}
	for _, day := range slices.Sorted(maps.Keys(s.days)) {
		days = append(days, report.DayCost{Day: day, USD: s.days[day]})
	}
	return days
}
