package charts

import (
	"cmp"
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
	return cmp.Or(cmp.Compare(orNaN(a.UnderservedPct), orNaN(b.UnderservedPct)),
		ranked(&a.Totals).KnownUSD.Cmp(ranked(&b.Totals).KnownUSD))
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
	if !s.routes() {
		slices.SortStableFunc(points, safestFirst)
		chosen := s.pointOf(s.Recommended)
		if points = points[:most]; chosen != nil && !slices.Contains(points, chosen) {
			points = append(points, chosen)
		}
		return points, doc.Asidef("These are the cheapest; JSON and CSV hold all %d points.", len(s.Points))
	}
	frontier := s.frontier()
	points = spaced(frontier, most)
	aside = doc.Asidef("These are %d of the frontier's %s%s; JSON and CSV hold all %d points.",
		len(points), show.Count(len(frontier), "distinct outcome"),
		show.If(len(best) > 0, ", and the points that are marked"), len(s.Points))
	for _, p := range append(spaced(best, most), s.pointOf(s.Recommended), s.pointOf(s.RunnerUp)) {
		if p != nil && !slices.Contains(points, p) {
			points = append(points, p)
		}
	}
	slices.SortStableFunc(points, safestFirst)
	return points, aside
}

// shortList has the chosen point, the starting policy and a few of the best others.
func (s sweep) shortList() doc.Block {
	// Where the keys take more room, the second baseline is left to the details.
	const most, roomForKeys = 4, 26
	var points []*report.Point
	best, _ := s.listed()
	if slices.SortStableFunc(best, safestFirst); !s.routes() && s.Recommended != nil {
		best = best[:min(most, len(best))]
	}
	if p := s.pointOf(s.Recommended); p != nil {
		points = append(points, p)
	}
	fillFrom := func(others []*report.Point) {
		others = slices.DeleteFunc(others, func(p *report.Point) bool { return slices.Contains(points, p) })
		if room := most - len(points); room > 0 && !s.numbered() {
			points = append(points, spaced(others, room)...)
		}
	}
	// The frontier comes first, so that no point is left out for one that it beats.
	if s.routes() && len(best) > most {
		fillFrom(s.frontier())
	}
	fillFrom(best)
	slices.SortStableFunc(points, safestFirst)
	t, title, name := doc.NewTable(), s.keysTitle(), s.pointName
	add := func(name string, p *report.Point, mark string) *doc.Row {
		cells := []doc.Cell{doc.Text(title, name), doc.Figure(kindOfCost(s.byForecast), s.cost(&p.Totals))}
		for i, baseline := range s.baselines() {
			saving := changeInCost(s.saving(p, baseline).Pct(), s.byForecast)
			cells = append(cells, doc.Figure("Against "+baseline, saving).If(i == 0 || len(title) <= roomForKeys))
		}
		return t.Add(append(cells, doc.Percent("Underserved", p.UnderservedPct).If(s.routes()), doc.Text("", mark))...)
	}
	for _, p := range points {
		mark, _, _ := strings.Cut(s.marks(p, false), ",")
		if s.Recommended == nil {
			mark = "" // each point may have baselines of its own, and be the best among one
		}
		add(name(p), p, mark).Strong = p == s.replacement()
	}
	row := add(s.name(s.Start.Name)+", as given", &s.Start, "")
	row.Color, row.Strong = s.color(s.Start.Name), s.Recommended != nil && s.replacement() == nil
	return t
}

// keysTitle heads the column of keys. They share one, since one for each would not fit.
func (s sweep) keysTitle() string {
	if s.numbered() {
		return "Point"
	}
	return s.joinKeys(func(key string) string { return key })
}

func (s sweep) pointName(p *report.Point) string {
	if s.numbered() {
		return s.number(p)
	}
	return s.joinKeys(func(key string) string { return p.Settings[key] })
}

func (s sweep) joinKeys(word func(key string) string) string {
	var words []string
	for _, a := range s.Axes {
		words = append(words, word(a.Key))
	}
	return strings.Join(words, ", ")
}

func (s sweep) pointTable() doc.Block {
	t, title, name := doc.NewTable(), s.keysTitle(), s.pointName
	add := func(name string, p *report.Point, marks string) *doc.Row {
		return t.Add(slices.Concat([]doc.Cell{doc.Text(title, name)}, s.figures(&p.Totals, p),
			[]doc.Cell{doc.Text("", marks)})...)
	}
	points, aside := s.listed()
	for _, p := range points {
		add(name(p), p, s.marks(p, aside == nil)).Strong = p == s.pointOf(s.Recommended)
	}
	add(s.name(s.Start.Name)+", as given", &s.Start, "").Color = s.color(s.Start.Name)
	for _, b := range s.sharedBaselines() {
		s.row(t, title, b.Name, s.figures(&b, nil)...)
	}
	own := doc.Asidef("Each point is set against its own baselines, under the same models, prices and assumptions, " +
		"and on the sessions in which both could price the same calls.")
	if !s.ownBaselines {
		own.Text = ""
	}
	return doc.Only(doc.Everywhere, t, aside, own, s.changesFold(points))
}

// figures gives the cells of an arm, with its savings if it is a point and no baseline.
func (s sweep) figures(t *report.Totals, p *report.Point) []doc.Cell {
	cells := []doc.Cell{doc.Figure(kindOfCost(s.byForecast), s.cost(t))}
	if f := t.Forecast; s.byForecast && usesCurve(f) && !s.ownBaselines {
		cells = append(cells, doc.Text("95% range", show.RoughUSD(f.LowUSD)+" to "+show.RoughUSD(f.HighUSD)))
	}
	for _, baseline := range s.baselines() {
		cells = append(cells, doc.Figure("Against "+baseline, s.against(p, baseline)))
	}
	// The interval, or a point's own baselines, take the room of the switches.
	routes := s.routes()
	return append(cells,
		doc.Percent("Underserved", t.UnderservedPct).If(routes),
		doc.Int("Switches", t.Switches).If(routes && !s.ownBaselines && !s.byForecast),
	)
}

// numbered reports whether a search has too many keys for their values to fit in a row.
func (s sweep) numbered() bool { return s.Searched && len(s.Axes) > 4 }

// number names a point by its index in JSON.
func (s sweep) number(p *report.Point) string {
	for i := range s.Points {
		if p == &s.Points[i] {
			return strconv.Itoa(i)
		}
	}
	return show.None
}

func (s sweep) changesFold(points []*report.Point) doc.Block {
	if !s.numbered() {
		return nil
	}
	t := doc.NewTable()
	for _, p := range points {
		t.Add(
			doc.Text("Point", s.number(p)),
			doc.Text("Changes to "+s.name(s.Start.Name), s.settings(p)),
		)
	}
	return doc.Only(doc.Everywhere, doc.Fold("What these points change", t),
		doc.Only(doc.Terminal, doc.Asidef("A point's number is its index in the JSON report, from 0. With -o, the "+
			"other formats give its settings too.")))
}

// against words a point's saving, with the baseline's cost if that is the point's own.
func (s sweep) against(p *report.Point, baseline string) string {
	if p == nil {
		return ""
	}
	saving := s.saving(p, baseline)
	if !s.ownBaselines || saving.SavingPct == nil {
		return changeInCost(saving.Pct(), s.byForecast)
	}
	than := " than "
	if *saving.SavingPct == 0 {
		than = " as "
	}
	return changeInCost(saving.Pct(), s.byForecast) + than + cmp.Or(show.If(s.byForecast,
		show.RoughUSD(saving.BaselineUSD)), s.money.USD(saving.BaselineUSD))
}

func (s sweep) marks(p *report.Point, markFrontier bool) string {
	var marks []string
	switch p {
	case s.pointOf(s.Recommended):
		marks = append(marks, cmp.Or(show.If(s.equalsStart(p), "no change"), show.If(s.Recommended.Holds, "chosen"),
			"does not hold"))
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
	if p.Frontier && markFrontier && p.UnderservedPct != nil {
		marks = append(marks, "frontier")
	}
	return strings.Join(marks, ", ")
}

// baselinesVary reports whether any point has other baselines than the starting policy.
func (s sweep) baselinesVary() bool {
	for _, name := range s.baselines() {
		if slices.ContainsFunc(s.Points,
			func(p report.Point) bool { return p.Savings[name].BaselineUSD != s.Start.Savings[name].BaselineUSD }) {
			return true
		}
	}
	return false
}

// sharedBaselines gives the arms that every point can be read against.
func (s sweep) sharedBaselines() (shared []report.Totals) {
	for _, b := range s.Baselines {
		switch {
		case b.Name == report.Hindsight && s.ownBaselines:
			b.Name += ", as given"
		case b.Name == report.Hindsight:
		case s.ownBaselines || !slices.Contains(s.baselines(), b.Name):
			continue
		}
		shared = append(shared, b)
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
		some[i] = items[i*(len(items)-1)/max(1, most-1)]
	}
	return some
}

// sheet has a row for each point.
func (s sweep) sheet() doc.Sheet {
	type row struct {
		report.Point
		chosen bool
	}
	rows := func(yield func(row) bool) {
		for i := range s.Points {
			if !yield(row{s.Points[i], &s.Points[i] == s.pointOf(s.Recommended)}) {
				return
			}
		}
	}
	return doc.SheetOf(rows, func(r row) []doc.Cell { return s.pointCells(&r.Point, r.chosen) })
}

func (s sweep) pointCells(p *report.Point, chosen bool) (cells []doc.Cell) {
	for _, a := range s.Axes {
		cells = append(cells, doc.Exact(a.Key, p.Settings[a.Key]))
	}
	strong, balanced := p.Savings[report.FixedStrong], p.Savings[report.FixedBalanced]
	cells = append(append(cells, totalsCells(&p.Totals)...),
		doc.Exact("frontier", p.Frontier),
		doc.Exact("recommended", chosen),
		doc.Exact("saving_usd_fixed_strong", strong.SavingUSD),
		doc.Exact("saving_pct_fixed_strong", strong.SavingPct),
		doc.Exact("saving_usd_fixed_balanced", balanced.SavingUSD),
		doc.Exact("saving_pct_fixed_balanced", balanced.SavingPct),
		doc.Exact("train_saving_pct", p.Train.SavingPct),
		doc.Exact("train_underserved_pct", p.Train.UnderservedPct),
		doc.Exact("test_saving_pct", p.Test.SavingPct),
		doc.Exact("test_underserved_pct", p.Test.UnderservedPct),
		doc.Exact("best_within_limit", p.BestWithinLimit),
		doc.Exact("fixed_strong_known_usd", strong.BaselineUSD),
		doc.Exact("fixed_balanced_known_usd", balanced.BaselineUSD),
	)
	if repriced := p.Savings[report.Repriced]; s.Baseline == report.Repriced {
		cells = append(cells,
			doc.Exact("saving_usd_repriced", repriced.SavingUSD),
			doc.Exact("saving_pct_repriced", repriced.SavingPct),
			doc.Exact("repriced_known_usd", repriced.BaselineUSD),
		)
	}
	if s.forecasts() {
		cells = append(cells, forecastCells(p.Forecast)...)
	}
	return cells
}
