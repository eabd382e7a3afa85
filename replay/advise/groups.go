package advise

import (
	"cmp"
	"slices"

	"github.com/replay/replay/model"
	"github.com/replay/replay/model/report"
	"github.com/replay/replay/replay/internal/causes"
	"github.com/replay/replay/replay/internal/thread"
)

// listed is the number of dearest projects, models and sessions that a report names.
const listed = 10

// groups are the spendings of the calls that share a value. Past thread.MaxGroups values, they are given up.
type groups struct {
	byValue map[string]*causes.Spending
	tooMany bool
}

func (g *groups) add(value string, s *causes.Spending) {
	switch {
	case g.tooMany:
	case g.byValue[value] != nil:
		g.byValue[value].Add(s)
	case len(g.byValue) == thread.MaxGroups:
		*g = groups{tooMany: true}
	case g.byValue == nil:
		g.byValue = map[string]*causes.Spending{value: new(*s)}
	default:
		g.byValue[value] = new(*s)
	}
}

func (g *groups) merge(h *groups) {
	if h.tooMany {
		*g = groups{tooMany: true}
	}
	for value, s := range h.byValue {
		g.add(value, s)
	}
}

// dearest gives the values, the dearest first.
func (g *groups) dearest() []string {
	type total struct {
		value string
		usd   model.USD
	}
	totals := make([]total, 0, len(g.byValue))
	for value, s := range g.byValue {
		totals = append(totals, total{value, s.Known})
	}
	slices.SortFunc(totals, func(a, b total) int { return cmp.Or(b.usd.Cmp(a.usd), cmp.Compare(a.value, b.value)) })
	values := make([]string, len(totals))
	for i := range totals {
		values[i] = totals[i].value
	}
	return values
}

// keepDearest forgets all but the values that will be listed. It suits only values that
// never come again, as the ids of sessions do not.
func (g *groups) keepDearest() {
	const slack = 256
	if len(g.byValue) > slack {
		for _, value := range g.dearest()[listed:] {
			delete(g.byValue, value)
		}
	}
}

// report lists at most so many of the values, whose calls are part of a whole bill.
func (g *groups) report(label string, most int, whole model.USD) report.Spenders {
	r := report.Spenders{Label: label, Groups: []report.Spender{}, OthersUSD: whole}
	for _, value := range g.dearest()[:min(most, len(g.byValue))] {
		s := g.byValue[value]
		r.Groups = append(r.Groups, report.Spender{
			Value: value, Calls: s.Calls, UnknownCalls: s.UnknownCalls, KnownUSD: s.Known, Causes: s.Paid(),
		})
		r.OthersUSD = r.OthersUSD.Sub(s.Known)
	}
	return r
}
