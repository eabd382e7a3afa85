package charts

import (
	"cmp"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/replay/replay/charts/internal/doc"
	"github.com/replay/replay/charts/internal/plot"
	"github.com/replay/replay/charts/internal/show"
	"github.com/replay/replay/model/report"
)

// frontierCharts draws the points twice, since the baselines usually lie far from them.
func (s sweep) frontierCharts() doc.Charts {
	at := func(name string, t *report.Totals) plot.Point {
		return plot.Point{X: orNaN(t.UnderservedPct), Y: ranked(t).KnownUSD.Float(),
			Tip: name + "\n" + s.cost(t) + ", " + show.Percent(t.UnderservedPct) + " underserved"}
	}
	point := func(p *report.Point) plot.Point { return at(s.settings(p), &p.Totals) }
	others := plot.Series{Name: "Other points", Color: plot.Faint, Mark: plot.Dots}
	for i := range s.Points {
		if !s.Points[i].Frontier {
			others.Points = append(others.Points, point(&s.Points[i]))
		}
	}
	frontier := plot.Series{Name: "Frontier", Color: plot.Ink, Mark: plot.Dots}
	for _, p := range s.frontier() {
		frontier.Points = append(frontier.Points, point(p))
	}
	near := plot.Chart{
		Kind: plot.Lines, Title: "The frontier", Series: []plot.Series{others, frontier},
		Caption: "A point is on the frontier if no other, under the same models, prices and assumptions, is better " +
			"in one measure and no worse in the other.",
		X: plot.Axis{Title: "Underserved calls (% of routed calls)", Unit: plot.Percent},
		Y: plot.Axis{Title: "Cost of the same work (USD)", Unit: plot.Dollars},
	}
	if s.byForecast {
		near.Y.Title = "Forecast cost (USD)"
	}
	landmark := func(name string, color plot.Color, p plot.Point) plot.Series {
		return plot.Series{Name: name, Color: color, Mark: plot.Diamonds, Points: []plot.Point{p}}
	}
	start := s.name(s.Start.Name) + ", as given"
	chosen := landmark(start, s.color(s.Start.Name), at(start, &s.Start.Totals))
	if p := s.onlyBest(); p != nil && p != s.pointOf(s.Recommended) && !s.equalsStart(p) {
		near.Series = append(near.Series, landmark("Best within the limit", plot.Nth(1), point(p)))
	}
	if p := s.pointOf(s.Recommended); p != nil && !s.equalsStart(p) {
		near.Series, chosen = append(near.Series, chosen),
			landmark(cmp.Or(show.If(s.Recommended.Holds, "Chosen"), "Best, but does not hold"), plot.Gain, point(p))
	}
	// It goes last, so that no other mark covers it.
	chosen.Focus = true
	near.Series = append(near.Series, chosen)
	if s.ownBaselines || s.Baseline == report.Repriced {
		return doc.Charts{s.withLimit(near)}
	}
	far := near
	far.Title, far.Caption, far.Series = "The frontier among the baselines",
		"Lower is cheaper; further left is less risk.", slices.Clone(near.Series[1:])
	for _, b := range s.Baselines {
		far.Series = append(far.Series, landmark(b.Name, s.color(b.Name), at(b.Name, &b)))
	}
	return doc.Charts{s.withLimit(near), s.withLimit(far)}
}

// withLimit draws the limit on underserved calls as an upright line.
func (s sweep) withLimit(c plot.Chart) *plot.Chart {
	if limit := s.limit(); limit != nil {
		name := "Limit: " + show.Percent(limit)
		c.Series = append(slices.Clip(c.Series),
			plot.Series{Name: name, Color: plot.Loss, Mark: plot.Upright, Points: []plot.Point{{X: *limit}}})
	}
	return &c
}

// A measure is a figure of a point, to be drawn against the keys.
type measure struct {
	name  string
	color plot.Color
	of    func(*report.Point) (value float64, text string)
}

func (s sweep) savingCharts() doc.Block {
	var measures []measure
	for _, baseline := range s.baselines() {
		measures = append(measures, measure{"Against " + baseline, s.color(baseline),
			func(p *report.Point) (float64, string) {
				pct := s.saving(p, baseline).Pct()
				if s.byForecast {
					return orNaN(pct), show.Rough(pct)
				}
				return orNaN(pct), show.Percent(pct)
			}})
	}
	return s.draw("Saving", plot.Axis{Title: "Saving (% of the baseline's cost)", Unit: plot.Percent, Zero: true},
		measures...)
}

func (s sweep) switchCharts() doc.Block {
	if !s.routes() {
		return nil
	}
	return s.draw("Model switches", plot.Axis{Title: "Switches, over all sessions", Unit: plot.Whole, Zero: true},
		measure{"Switches", s.color(s.Start.Name),
			func(p *report.Point) (float64, string) { return float64(p.Switches), show.Int(p.Switches) }})
}

// draw gives a heat map of each measure for two keys, and otherwise curves along each key.
func (s sweep) draw(title string, y plot.Axis, measures ...measure) doc.Block {
	size := 1
	for _, a := range s.Axes {
		size = min(size*len(a.Values), len(s.Points)+1)
	}
	if size != len(s.Points) || size == 0 {
		return nil
	}
	var blocks []doc.Block
	if len(s.Axes) == 2 {
		for _, m := range measures {
			blocks = append(blocks, doc.Charts{s.heatMap(y, m)})
		}
		return doc.Only(doc.HTML, blocks...)
	}
	// With more keys, the others are held at one point.
	anchor, held := 0, "the first point"
	if s.pointOf(s.Recommended) != nil {
		anchor, held = s.Recommended.Point, "the chosen point"
	}
	var charts doc.Charts
	stride := len(s.Points)
	for _, a := range s.Axes {
		stride /= len(a.Values)
		first := anchor - anchor/stride%len(a.Values)*stride
		c := curves(a, y, measures, func(value int) *report.Point { return &s.Points[first+value*stride] })
		c.Title, c.Caption = title+" by "+a.Key, show.If(len(s.Axes) > 1, "The other keys are as at "+held+".")
		charts = append(charts, c)
	}
	return charts
}

// curves draws measures along one key: as lines if its values are numbers, and else as bars.
func curves(a report.Axis, y plot.Axis, measures []measure, point func(value int) *report.Point) *plot.Chart {
	c := &plot.Chart{Kind: plot.Lines, X: plot.Axis{Title: a.Key, Unit: plot.Whole}, Y: y}
	numbers := make([]float64, len(a.Values))
	for i, value := range a.Values {
		var err error
		if numbers[i], err = strconv.ParseFloat(value, 64); err != nil {
			c.X.Labels = a.Values
		} else if numbers[i] != math.Trunc(numbers[i]) {
			c.X.Unit = plot.Plain
		}
	}
	for _, m := range measures {
		s := plot.Series{Name: show.If(len(measures) > 1, m.name), Color: m.color}
		for i, value := range a.Values {
			height, text := m.of(point(i))
			p := plot.Point{X: numbers[i], Y: height, Tip: a.Key + "=" + value + "\n" + m.name + ": " + text}
			if c.X.Labels != nil {
				p.X = float64(i)
			}
			s.Points = append(s.Points, p)
		}
		slices.SortStableFunc(s.Points, func(a, b plot.Point) int { return cmp.Compare(a.X, b.X) })
		c.Series = append(c.Series, s)
	}
	if c.X.Labels != nil && len(a.Values) <= plot.MostCells {
		c.Kind = plot.GroupedBars
	}
	return c
}

func (s sweep) heatMap(unit plot.Axis, m measure) *plot.Chart {
	rows, columns := sampleAxis(s.Axes[0]), sampleAxis(s.Axes[1])
	c := &plot.Chart{Kind: plot.HeatMap, Title: unit.Title, X: columns.Axis, Y: rows.Axis, ZUnit: unit.Unit,
		Series: []plot.Series{{Color: m.color}, {}}}
	c.Caption = show.If(len(rows.indexes)*len(columns.indexes) < len(s.Points), "Evenly spaced values stand for the rest.")
	if unit.Unit == plot.Percent {
		c.Title = "Saving " + strings.ToLower(m.name) + " (% of its cost)"
		c.Series = []plot.Series{{Name: "Cheaper", Color: plot.Gain}, {Name: "Dearer", Color: plot.Loss}}
	}
	for y, row := range rows.indexes {
		for x, column := range columns.indexes {
			p := &s.Points[row*len(s.Axes[1].Values)+column]
			value, text := m.of(p)
			side := &c.Series[0]
			if value < 0 {
				side = &c.Series[1]
			}
			if !math.IsNaN(value) {
				side.Points = append(side.Points, plot.Point{X: float64(x), Y: float64(y), Z: value, Label: text,
					Tip: show.Settings(p.Settings) + "\n" + text})
			}
		}
	}
	return c
}

// A sampledAxis holds as many of a key's values as a heat map has room for.
type sampledAxis struct {
	plot.Axis
	indexes []int
}

func sampleAxis(a report.Axis) sampledAxis {
	indexes := make([]int, len(a.Values))
	for i := range indexes {
		indexes[i] = i
	}
	return sampledAxis{plot.Axis{Title: a.Key, Labels: spaced(a.Values, plot.MostCells)}, spaced(indexes, plot.MostCells)}
}
