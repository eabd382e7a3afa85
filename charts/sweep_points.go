package charts

import (
	"cmp"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/replay/replay/charts/internal/doc"
	"github.com/replay/replay/charts/internal/show"
	"github.com/replay/replay/model/report"
)

// frontier gives the points on the frontier, the safest first, with each outcome once.
func (s sweep) frontier() (points []*report.Point) {
	if p := s.pointOf(s.Recommended); p != nil && p.Frontier {
		points = append(points, p)
	}
	for i := range s.Points {
		if s.Points[i].Frontier {
			points = append(points, &s.Points[i])
		}
	}
	slices.SortStableFunc(points, safestFirst)
	return slices.CompactFunc(points, func(a, b *report.Point) bool { return safestFirst(a, b) == 0 })
}

func safestFirst(a, b *report.Point) int {
	return cmp.Or(cmp.Compare(orNaN(a.UnderservedPct), orNaN(b.UnderservedPct)), ranked(&a.Totals).KnownUSD.Cmp(ranked(&b.Totals).KnownUSD))
}

// orNaN turns a figure that is missing into one that no chart draws.
func orNaN(v *float64) float64 {
	if v == nil {
		return math.NaN()
	}
	return *v
}

// listed gives every point of a small sweep. Of a large one it gives part of the frontier, and
// whichever points the report speaks of.
func (s sweep) listed() (points []*report.Point, aside doc.Block) {
	const most = 25
	var best []*report.Point
	for i := range s.Points {
		points = append(points, &s.Points[i])
		if s.Points[i].BestWithinLimit {
			best = append(best, &s.Points[i])
		}
	}
	if len(points) <= most {
		return points, nil
	}
	frontier := s.frontier()
	points = spaced(frontier, most)
	aside = doc.Asidef("These are %d of the frontier's %s%s; JSON and CSV hold all %d points.",
		len(points), show.Count(len(frontier), "distinct outcome"), show.If(len(best) > 0, ", and the points that are marked"), len(s.Points))
	for _, p := range append(spaced(best, most), s.pointOf(s.Recommended), s.pointOf(s.RunnerUp)) {
		if p != nil && !slices.Contains(points, p) {
			points = append(points, p)
		}
	}
	slices.SortStableFunc(points, safestFirst)
	return points, aside
}

func (s sweep) pointTable() doc.Block {
	// The keys share a column, since one for each would not fit.
	joined := func(of func(key string) string) string {
		var words []string
		for _, a := range s.Axes {
			words = append(words, of(a.Key))
		}
		return strings.Join(words, ", ")
	}
	title, name := "Point", s.number
	if !s.Searched {
		title = joined(func(key string) string { return key })
		name = func(p *report.Point) string { return joined(func(key string) string { return p.Settings[key] }) }
	}
	t := doc.NewTable(title, "Cost", "95% interval", "Against fixed-strong", "Against fixed-balanced", "Underserved", "Switches", "")
	if s.calibrated() {
		t.Columns[1] = "Forecast"
	}
	cells := func(totals *report.Totals, strong, balanced, marks string) []string {
		var interval string
		if f := totals.Forecast; f != nil {
			interval = s.money.USD(f.LowUSD) + " to " + s.money.USD(f.HighUSD)
		}
		// The interval, or a point's own baselines, take the room of the switches.
		switches := show.If(!s.ownBaselines && !s.calibrated(), show.Int(totals.Switches))
		return []string{s.money.Cost(ranked(totals)), interval, strong, balanced, show.Percent(totals.UnderservedPct), switches, marks}
	}
	add := func(name string, p *report.Point, marks string) *doc.Row {
		return t.Add(append([]string{name}, cells(&p.Totals, s.against(p, report.FixedStrong), s.against(p, report.FixedBalanced), marks)...)...)
	}
	points, aside := s.listed()
	for _, p := range points {
		add(name(p), p, s.marks(p, aside == nil)).Strong = p == s.pointOf(s.Recommended)
	}
	add(s.name(s.Start.Name)+", as given", &s.Start, "").Color = s.color(s.Start.Name)
	for _, b := range s.sharedBaselines() {
		s.row(t, b.Name, cells(&b, "", "", "")...)
	}
	own := doc.Asidef("Each point is set against its own baselines, under the same tiers, prices and assumptions, and on the sessions in which both could price the same calls.")
	if !s.ownBaselines {
		own.Text = ""
	}
	return doc.Only(doc.Everywhere, t, aside, own, s.changesFold(points))
}

// number names a point by its index in JSON, for a search, whose settings would not fit in a row.
func (s sweep) number(p *report.Point) string {
	for i := range s.Points {
		if p == &s.Points[i] {
			return strconv.Itoa(i)
		}
	}
	return show.None
}

func (s sweep) changesFold(points []*report.Point) doc.Block {
	if !s.Searched {
		return nil
	}
	t := doc.NewTable("Point", "Changes to "+s.name(s.Start.Name))
	for _, p := range points {
		t.Add(s.number(p), s.settings(p))
	}
	return doc.Only(doc.Everywhere, doc.Fold("What these points change", t),
		doc.Only(doc.Terminal, doc.Asidef("A point's number is its index in the JSON report, from 0. With -o, the other formats give its settings too.")))
}

// against words a point's saving, with the baseline's cost if that is the point's own.
func (s sweep) against(p *report.Point, baseline string) string {
	saving := s.saving(p, baseline)
	if !s.ownBaselines || saving.SavingPct == nil {
		return show.Saved(saving.SavingPct)
	}
	than := " than "
	if *saving.SavingPct == 0 {
		than = " as "
	}
	return show.Saved(saving.SavingPct) + than + s.money.USD(saving.BaselineUSD)
}

func (s sweep) marks(p *report.Point, markFrontier bool) string {
	var marks []string
	switch p {
	case s.pointOf(s.Recommended):
		marks = append(marks, "chosen")
	case s.pointOf(s.RunnerUp):
		marks = append(marks, "runner-up")
	}
	if p.BestWithinLimit {
		marks = append(marks, "best within limit")
	}
	if len(marks) > 0 {
		return strings.Join(marks, ", ")
	}
	if limit := s.limit(); limit != nil && orNaN(p.UnderservedPct) > *limit {
		marks = append(marks, "over limit")
	}
	if p.Frontier && markFrontier {
		marks = append(marks, "frontier")
	}
	return strings.Join(marks, ", ")
}

// baselinesVary reports whether any point has other baselines than the starting policy.
func baselinesVary(s *report.Sweep) bool {
	for i := range s.Points {
		for name, saving := range s.Points[i].Savings {
			if saving.BaselineUSD != s.Start.Savings[name].BaselineUSD {
				return true
			}
		}
	}
	return false
}

// sharedBaselines gives the arms that every point can be read against.
func (s sweep) sharedBaselines() []report.Totals {
	if !s.ownBaselines {
		return s.Baselines
	}
	var shared []report.Totals
	for _, b := range s.Baselines {
		if _, own := s.Start.Savings[b.Name]; !own {
			b.Name += ", as given"
			shared = append(shared, b)
		}
	}
	return shared
}

// spaced gives at most so many items, evenly spaced from the first to the last.
func spaced[T any](items []T, most int) []T {
	if len(items) <= most {
		return items
	}
	some := make([]T, most)
	for i := range some {
		some[i] = items[i*(len(items)-1)/(most-1)]
	}
	return some
}

func (s sweep) sheet() (sheet doc.Sheet) {
	for _, a := range s.Axes {
		sheet.Columns = append(sheet.Columns, a.Key)
	}
	sheet.Columns = slices.Concat(sheet.Columns, totalsColumns, []string{
		"frontier", "recommended", "saving_usd_fixed_strong", "saving_pct_fixed_strong", "saving_usd_fixed_balanced", "saving_pct_fixed_balanced",
		"train_saving_pct", "train_underserved_pct", "test_saving_pct", "test_underserved_pct",
		"best_within_limit", "fixed_strong_known_usd", "fixed_balanced_known_usd",
	})
	if s.calibrated() {
		sheet.Columns = append(sheet.Columns, "forecast_usd", "forecast_low_usd", "forecast_high_usd", "calibrated_pct")
	}
	for i := range s.Points {
		p := &s.Points[i]
		var forecast []any
		if s.calibrated() {
			forecast = make([]any, 4)
			if f := p.Forecast; f != nil {
				forecast = []any{f.USD, f.LowUSD, f.HighUSD, f.CalibratedPct}
			}
		}
		var settings []any
		for _, a := range s.Axes {
			settings = append(settings, p.Settings[a.Key])
		}
		strong, balanced := p.Savings[report.FixedStrong], p.Savings[report.FixedBalanced]
		sheet.Add(slices.Concat(settings, totalsValues(&p.Totals), []any{
			p.Frontier, p == s.pointOf(s.Recommended), strong.SavingUSD, strong.SavingPct, balanced.SavingUSD, balanced.SavingPct,
			p.Train.SavingPct, p.Train.UnderservedPct, p.Test.SavingPct, p.Test.UnderservedPct,
			p.BestWithinLimit, strong.BaselineUSD, balanced.BaselineUSD,
		}, forecast)...)
	}
	return sheet
}
