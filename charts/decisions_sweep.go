package charts

import (
	"cmp"
	"maps"
	"slices"

	"github.com/replay/replay/charts/internal/doc"
	"github.com/replay/replay/charts/internal/plot"
	"github.com/replay/replay/charts/internal/show"
	"github.com/replay/replay/model/decision"
	"github.com/replay/replay/model/report"
)

func (r decisions) sweep() doc.Block {
	s := r.Sweep
	var figures doc.Charts
	for _, split := range []decision.Split{decision.Dev, decision.Test} {
		figures = append(figures, r.tradeChart(split, false))
	}
	if s.Against == report.AgainstAbstentions {
		figures = append(figures, r.tradeChart(decision.Test, true))
	}
	return doc.Section("Sweep of "+show.Count(len(s.Points), "point"), r.choice(), figures, r.pointTable())
}

func (r decisions) choice() doc.Paragraph {
	s := r.Sweep
	if s.Chosen == nil {
		return doc.Paragraph{Tone: doc.Caution, Text: "No point was chosen: " +
			cmp.Or(show.If(s.ChosenOn == "", "there are no dev cases to choose on."), "each has too many wrong routes.")}
	}
	on := s.Chosen.On(s.ChosenOn)
	text := report.Sprintf("Chosen on %s: %s, with %d of %d right.", string(s.ChosenOn),
		show.Settings(s.Chosen.Settings), on.Correct, on.Cases)
	if s.ChosenOn == decision.Test || s.Chosen.Test == nil {
		return doc.Paragraph{Tone: doc.Caution, Text: text + " No case was held out to check it."}
	}
	return doc.Textf("%s On test it gets %s. The starting policy gets %s.", text, r.briefText(s.Chosen.Test),
		r.briefText(report.BriefOf(r.BySplit[decision.Test])))
}

func (r decisions) briefText(b *report.Brief) string {
	if b == nil {
		return "no cases"
	}
	text := report.Sprintf("%d of %d right (%s)", b.Correct, b.Cases, fraction(b.Accuracy))
	if r.router == decision.Cascade {
		return text + report.Sprintf(" with %d escalated, for %s", b.Escalated, r.cost(b.USD, b.KnownUSD))
	}
	return text + report.Sprintf(" with %d routed wrongly and %d sent to review", b.WrongRoutes, b.Abstentions)
}

func (r decisions) chosen(p *report.ThresholdPoint) bool {
	return r.Sweep.Chosen != nil && maps.Equal(p.Settings, r.Sweep.Chosen.Settings)
}

// pointTable lists every point of a small sweep. Of a large one it lists a point for each
// result: those on the frontier, then the most accurate of the rest.
func (r decisions) pointTable() doc.Block {
	const small = 25
	s := r.Sweep
	points := s.Points
	if len(points) > small {
		points = r.steps(s.FrontierOn, func(p *report.ThresholdPoint) bool { return p.Frontier || r.chosen(p) })
		rest := r.steps(s.FrontierOn, func(p *report.ThresholdPoint) bool { return !p.Frontier && !r.chosen(p) })
		slices.SortStableFunc(rest, func(p, q report.ThresholdPoint) int {
			return cmp.Compare(q.On(s.FrontierOn).Correct, p.On(s.FrontierOn).Correct)
		})
		points = append(points, rest[:min(len(rest), max(0, mostCases-len(points)))]...)
	}
	t := doc.NewTable()
	for _, p := range points {
		var cells []doc.Cell
		for _, axis := range s.Axes {
			cells = append(cells, doc.Figure(axis.Key, p.Settings[axis.Key]))
		}
		right := func(b *report.Brief) string {
			if b == nil {
				return ""
			}
			return show.Int(b.Correct)
		}
		b, cascade := cmp.Or(p.Test, p.Dev), r.router == decision.Cascade
		t.Add(append(cells,
			doc.Figure("Dev right", right(p.Dev)),
			doc.Figure("Test right", right(p.Test)),
			doc.Figure("Accuracy", fraction(b.Accuracy)),
			doc.Int("Wrong", b.WrongRoutes),
			doc.Int("Review", b.Abstentions).If(!cascade),
			doc.Int("Escalated", b.Escalated).If(cascade),
			doc.Figure("Cost", r.cost(b.USD, b.KnownUSD)).If(cascade),
			doc.Text("", cmp.Or(show.If(r.chosen(&p), "chosen"), show.If(p.Frontier, "frontier"))),
		)...).Strong = r.chosen(&p)
	}
	return doc.Only(doc.Everywhere, t, doc.Asidef("The frontier is drawn on the %s cases.%s%s", string(s.FrontierOn),
		show.If(len(r.BySplit) > 1, " From Accuracy on, the figures are of the test cases."),
		show.If(len(points) < len(s.Points),
			" One point stands for all with its result, and only the best are listed; the CSV has every point.")))
}

// steps gives some points in order of burden on a split, one for each result: the chosen
// point, or else the first.
func (r decisions) steps(split decision.Split, keep func(*report.ThresholdPoint) bool) (points []report.ThresholdPoint) {
	for _, p := range r.Sweep.Points {
		if p.On(split) == nil || !keep(&p) {
			continue
		}
		if points = append(points, p); r.chosen(&p) {
			points[0], points[len(points)-1] = p, points[0]
		}
	}
	order := func(p, q report.ThresholdPoint) int {
		a, b := p.On(split), q.On(split)
		return cmp.Or(cmp.Compare(r.Sweep.Burden(a), r.Sweep.Burden(b)), cmp.Compare(a.Correct, b.Correct))
	}
	slices.SortStableFunc(points, order)
	return slices.CompactFunc(points, func(p, q report.ThresholdPoint) bool { return order(p, q) == 0 })
}

// A trade places results on a chart of accuracy against what it costs.
type trade struct {
	decisions
	against   string
	automatic bool // the accuracy is that of the decisions that are not review
}

func (t trade) chart(title string) *plot.Chart {
	c := &plot.Chart{Kind: plot.Lines, Title: title, Y: plot.Axis{Title: "Accuracy", Unit: plot.Percent}}
	switch t.against {
	case report.AgainstUSD:
		c.X = plot.Axis{Title: "Cost (USD)", Unit: plot.Dollars, Zero: true}
	case report.AgainstEscalated:
		c.X = plot.Axis{Title: "Cases escalated", Unit: plot.Whole, Zero: true}
	default:
		c.X = plot.Axis{Title: "Cases sent to review", Unit: plot.Percent, Zero: true}
	}
	if t.automatic {
		c.Y.Title = "Accuracy of the rest"
	}
	return c
}

// add puts a result in a series, unless it has no place on the chart.
func (t trade) add(s *plot.Series, name string, b *report.Brief) {
	if b == nil || t.against == report.AgainstUSD && b.USD == nil || t.automatic && b.AutomaticAccuracy == nil {
		return
	}
	p := plot.Point{X: 100 * *b.AbstentionRate, Y: 100 * *b.Accuracy, Tip: name + "\n" + t.briefText(b)}
	switch t.against {
	case report.AgainstUSD:
		p.X = b.USD.Float()
	case report.AgainstEscalated:
		p.X = float64(b.Escalated)
	}
	if t.automatic {
		p.Y = 100 * *b.AutomaticAccuracy
	}
	s.Points = append(s.Points, p)
}

func (t trade) landmark(name string, color plot.Color, mark plot.Mark, b *report.Brief) plot.Series {
	s := plot.Series{Name: name, Color: color, Mark: mark}
	t.add(&s, name, b)
	return s
}

// tradeChart draws a sweep's points on a split, beside the starting policy and the baselines.
func (r decisions) tradeChart(split decision.Split, automatic bool) *plot.Chart {
	if r.BySplit[split].Cases == 0 {
		return nil
	}
	t := trade{r, r.Sweep.Against, automatic}
	c := t.chart(report.Sprintf("Accuracy%s, on %d %s cases", show.If(automatic, " of automatic decisions"),
		r.BySplit[split].Cases, string(split)))
	all, frontier := plot.Series{Name: "Points of the sweep", Color: plot.Faint, Mark: plot.Dots},
		plot.Series{Name: "Frontier", Color: plot.Ink}
	for _, p := range r.steps(split, func(*report.ThresholdPoint) bool { return true }) {
		t.add(&all, show.Settings(p.Settings), p.On(split))
	}
	if split == r.Sweep.FrontierOn && !automatic {
		for _, p := range r.steps(split, func(p *report.ThresholdPoint) bool { return p.Frontier }) {
			t.add(&frontier, show.Settings(p.Settings), p.On(split))
		}
	}
	if len(frontier.Points) == 1 {
		frontier.Points = nil // one point makes no line
	}
	c.Series = []plot.Series{all, frontier,
		t.landmark("Starting policy", plot.Nth(0), plot.Diamonds, report.BriefOf(r.BySplit[split]))}
	if r.Sweep.Chosen != nil {
		c.Series = append(c.Series, t.landmark("Chosen on "+string(r.Sweep.ChosenOn), plot.Gain, plot.Diamonds,
			r.Sweep.Chosen.On(split)))
	}
	for i, b := range r.Baselines {
		if t.against != report.AgainstEscalated {
			c.Series = append(c.Series, t.landmark(r.baselineName(b), r.color(b.Name, i), plot.Rings,
				report.BriefOf(b.BySplit[split])))
		}
	}
	c.Series = nonEmpty(c.Series...)
	return c
}

// costChart sets a cascade beside its models, where no sweep does so.
func (r decisions) costChart() *plot.Chart {
	if r.router != decision.Cascade || r.Sweep != nil {
		return nil
	}
	t := trade{decisions: r, against: report.AgainstUSD}
	c := t.chart("Accuracy against cost")
	for _, run := range r.Runs() {
		c.Series = append(c.Series, t.landmark(r.title(run), plot.Nth(len(c.Series)), plot.Diamonds,
			report.BriefOf(run.Metrics)))
	}
	for i, b := range r.Baselines {
		c.Series = append(c.Series, t.landmark(r.baselineName(b), r.color(b.Name, i), plot.Rings, report.BriefOf(b.Metrics)))
	}
	c.Series = nonEmpty(c.Series...)
	return c
}

// sweepSheet has a row for each point and split.
func (r decisions) sweepSheet() doc.Sheet {
	type row struct {
		report.Brief
		point report.ThresholdPoint
		split decision.Split
	}
	var rows []row
	for _, p := range r.Sweep.Points {
		for _, split := range []decision.Split{decision.Dev, decision.Test} {
			if b := p.On(split); b != nil {
				rows = append(rows, row{*b, p, split})
			}
		}
	}
	return doc.SheetOf(slices.Values(rows), func(b row) (cells []doc.Cell) {
		for _, axis := range r.Sweep.Axes {
			cells = append(cells, doc.Exact(axis.Key, b.point.Settings[axis.Key]))
		}
		return append(cells,
			doc.Exact("frontier", b.point.Frontier),
			doc.Exact("chosen", r.chosen(&b.point)),
			doc.Exact("split", b.split),
			doc.Exact("cases", b.Cases),
			doc.Exact("correct", b.Correct),
			doc.Exact("accuracy", b.Accuracy),
			doc.Exact("wrong_routes", b.WrongRoutes),
			doc.Exact("abstentions", b.Abstentions),
			doc.Exact("automatic_accuracy", b.AutomaticAccuracy),
			doc.Exact("escalated", b.Escalated),
			doc.Exact("usd", b.USD),
			doc.Exact("known_usd", b.KnownUSD),
		)
	})
}
