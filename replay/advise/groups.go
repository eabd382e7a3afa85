package advise

import (
	"cmp"
	"slices"
	"time"

	"github.com/replay/replay/model"
	"github.com/replay/replay/model/report"
	"github.com/replay/replay/replay/internal/thread"
)

const (
	// listed is the number of dearest projects, models and sessions that a report names.
	listed = 10
	// mostValues bounds the memory of a breakdown. One with more values is given up.
	mostValues = 100_000
)

// groups are the spendings of the calls that share a value.
type groups struct {
	byValue map[string]*spending
	tooMany bool
}

func (g *groups) add(value string, s *spending) {
	switch {
	case g.tooMany:
	case g.byValue[value] != nil:
		g.byValue[value].add(s)
	case len(g.byValue) == mostValues:
		*g = groups{tooMany: true}
	case g.byValue == nil:
		g.byValue = map[string]*spending{value: new(*s)}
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
		totals = append(totals, total{value, s.total()})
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
		causes := slices.DeleteFunc(s.ranked(), func(c report.SpendCause) bool { return c.USD.Sign() == 0 })
		r.Groups = append(r.Groups, report.Spender{Value: value, Calls: s.calls, UnknownCalls: s.unknownCalls, KnownUSD: s.total(), Causes: causes})
		r.OthersUSD = r.OthersUSD.Sub(s.total())
	}
	return r
}

// A week is an ISO week in some time zone.
type week struct {
	name        string
	monday      model.Date
	from, until model.Time
}

func weekOf(at model.Time, zone *time.Location) week {
	local := at.UTC().In(zone)

	sinceMonday := (int(local.Weekday()) + 6) % 7
	midnight := func(days int) model.Time {
		return model.TimeOf(time.Date(local.Year(), local.Month(), local.Day()+days, 0, 0, 0, 0, zone))
	}
	return week{
		name: thread.PeriodOf("week", thread.DayOf(at, zone)), monday: thread.DayOf(at, zone) - model.Date(sinceMonday),
		from: midnight(-sinceMonday), until: midnight(7 - sinceMonday),
	}
}

func (w *week) holds(at model.Time) bool { return w.from <= at && at < w.until }
