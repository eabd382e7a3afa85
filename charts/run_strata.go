package charts

import (
	"cmp"
	"slices"
	"strings"

	"github.com/replay/replay/charts/internal/doc"
	"github.com/replay/replay/charts/internal/show"
	"github.com/replay/replay/model/report"
)

// pooled takes apart what the headline pools: providers, and real and synthetic sessions.
// A sort of stratum with one value is left out, as it would repeat the headline.
func (r run) pooled() *doc.Table {
	columns, names := []string{"Share saved, by stratum"}, []string(nil)
	cells := map[string][]string{}
	for i := range r.Comparisons {
		c := &r.Comparisons[i]
		columns = append(columns, r.against(c))
		for _, s := range c.Strata {
			differs := func(o report.Stratum) bool { return o.By == s.By && o.Value != s.Value }
			if s.By != "provider" && s.By != "source" || !slices.ContainsFunc(c.Strata, differs) {
				continue
			}
			name := stratumName(&s)
			if cells[name] == nil {
				names, cells[name] = append(names, name), make([]string, len(r.Comparisons))
			}
			cells[name][i] = show.Percent(s.SavingPct) + " of " + r.money.USD(s.BaselineUSD)
		}
	}
	t := doc.NewTable(columns...)
	for _, name := range names {
		t.Add(append([]string{name}, cells[name]...)...)
	}
	return t
}

func stratumName(s *report.Stratum) string {
	return strings.TrimPrefix(s.By, "label:") + ": " + cmp.Or(s.Value, "(none)")
}

// strataTable puts a label's values, which may be very many, last, and its worst first.
func (r run) strataTable(c *report.Comparison) doc.Block {
	const most = 30
	strata := make([]*report.Stratum, len(c.Strata))
	for i := range strata {
		strata[i] = &c.Strata[i]
	}
	if first := slices.IndexFunc(strata, func(s *report.Stratum) bool { return strings.HasPrefix(s.By, "label:") }); first >= 0 {
		slices.SortFunc(strata[first:], func(a, b *report.Stratum) int {
			return cmp.Or(a.SavingUSD.Cmp(b.SavingUSD), cmp.Compare(a.Value, b.Value))
		})
	}
	t := doc.NewTable("Stratum", "Saving", "Share", "Sessions", "Baseline")
	for _, s := range strata[:min(most, len(strata))] {
		name := stratumName(s) + show.If(s.Losing, " (loses)")
		if row := t.Add(name, saved(s.Saving, r.money), show.Percent(s.SavingPct), show.Int(s.Sessions), r.money.USD(s.BaselineUSD)); s.Losing {
			row.Tone = doc.Bad
		}
	}
	return doc.Only(doc.Everywhere, t, heldBack("first", len(t.Rows), len(strata)))
}
