package charts

import (
	"math"
	"slices"

	"github.com/replay/replay/charts/internal/doc"
	"github.com/replay/replay/charts/internal/plot"
	"github.com/replay/replay/charts/internal/show"
	"github.com/replay/replay/model/report"
)

// switchers are the arms that choose their models. Repriced only repeats the recording.
func (r run) switchers() []report.Arm {
	return slices.DeleteFunc(slices.Clone(r.Arms), func(a report.Arm) bool {
		return !a.Gate && !slices.Contains([]string{report.Recorded, report.PerCall, report.Hindsight}, a.Name)
	})
}

func (r run) gates() []report.Arm {
	return slices.DeleteFunc(slices.Clone(r.Arms), func(a report.Arm) bool { return !a.Gate })
}

func (r run) switchTable() *doc.Table {
	t := doc.NewTable()
	for _, a := range r.switchers() {
		r.row(t, "Arm", a.Name,
			doc.Int("Switches", a.Switches),
			doc.Number("Per session", a.SwitchesPerSession, 2),
			doc.Figure("Downgrades", optional(a.Downgrades)),
			doc.Figure("Never repaid", optional(a.NeverRepaid)),
			doc.Int("Rebuilds refused", a.RefusedRebuilds),
			doc.Number("Tokens rebuilt per switch", a.RebuildTokensPerSwitch, 0),
			doc.Int("Effort updates", a.EffortUpdates),
		)
	}
	return t
}

func optional(n *int64) string {
	if n == nil {
		return show.None
	}
	return show.Int(*n)
}

func (r run) switchChart() *plot.Chart {
	bins := []string{"0", "1", "2", "3", "4", "5+"}
	c := &plot.Chart{
		Kind: plot.GroupedBars, Title: "Model switches in a session",
		X: plot.Axis{Title: "Switches in the session", Labels: bins}, Y: plot.Axis{Title: "Sessions", Unit: plot.Whole},
	}
	for _, a := range r.switchers() {
		counts := make([]int64, len(bins))
		for n, sessions := range a.SessionsBySwitches {
			counts[min(n, len(bins)-1)] += sessions
		}
		s := plot.Series{Name: r.name(a.Name), Color: r.color(a.Name)}
		for n, sessions := range counts {
			s.Points = append(s.Points, plot.Point{X: float64(n), Y: float64(sessions),
				Tip: s.Name + "\n" + show.Count(sessions, "session") + " with " + bins[n]})
		}
		c.Series = append(c.Series, s)
	}
	return c
}

func (r run) reasonLines() doc.Block {
	var list doc.List
	for _, a := range r.gates() {
		if len(a.Reasons) > 0 {
			list = append(list, r.name(a.Name)+": "+show.Counts(a.Reasons)+".")
		}
	}
	return doc.Section("Reasons for the gate's decisions, in turns", list)
}

func (r run) reasonTable() *doc.Table {
	t, gates, all := doc.NewTable(), r.gates(), map[string]int64{}
	for _, a := range gates {
		for reason, turns := range a.Reasons {
			all[reason] += turns
		}
	}
	for _, reason := range show.ByCount(all) {
		cells := []doc.Cell{doc.Text("Turns, by reason", reason)}
		for _, a := range gates {
			cells = append(cells, doc.Int(r.name(a.Name), a.Reasons[reason]))
		}
		t.Add(cells...)
	}
	return t
}

func (r run) reasonChart() *plot.Chart {
	a := r.Arm(r.Subject)
	if a == nil {
		return nil
	}
	c := &plot.Chart{
		Kind: plot.StackedBars, Title: "Why " + r.name(a.Name) + " decided as it did",
		X: plot.Axis{Title: "Turns", Unit: plot.Whole}, Y: plot.Axis{Labels: show.ByCount(a.Reasons)},
	}
	s := plot.Series{Color: r.color(a.Name)}
	for i, reason := range c.Y.Labels {
		c.Totals = append(c.Totals, show.Int(a.Reasons[reason]))
		s.Points = append(s.Points, plot.Point{X: float64(a.Reasons[reason]), Y: float64(i),
			Tip: reason + ": " + show.Count(a.Reasons[reason], "turn")})
	}
	c.Series = []plot.Series{s}
	return c
}

// downgrades gives the subject's sampled switches along a curve.
func (r run) downgrades(c *report.Curve) []report.Switch {
	a := r.Arm(r.Subject)
	if a == nil {
		return nil
	}
	return slices.DeleteFunc(slices.Clone(a.SwitchSample),
		func(s report.Switch) bool { return s.From != c.From || s.To != c.To })
}

func (r run) breakEvenTable() *doc.Table {
	contexts := []int64{20_000, 50_000, 100_000, 200_000, 400_000}
	t := doc.NewTable()
	for _, c := range r.BreakEven {
		calls := map[int64]string{}
		for _, p := range c.Points {
			if calls[p.Context] = "never"; p.Calls != nil {
				calls[p.Context] = show.Int(*p.Calls)
			}
		}
		cells := []doc.Cell{doc.Text("Switch, at a context of", c.From+" to "+c.To)}
		for _, context := range contexts {
			cells = append(cells, doc.Figure(show.Short(float64(context)), calls[context]))
		}
		t.Add(cells...)
	}
	return t
}

func (r run) breakEvenCharts() doc.Block {
	if len(r.BreakEven) == 0 {
		return nil
	}
	var charts doc.Charts
	for _, c := range r.BreakEven {
		charts = append(charts, r.breakEvenChart(&c))
	}
	var sampled string
	if a := r.Arm(r.Subject); a != nil && a.Downgrades != nil && int64(len(a.SwitchSample)) < *a.Downgrades {
		sampled = report.Sprintf(" A sample of %d of its %d downgrades is drawn.", len(a.SwitchSample), *a.Downgrades)
	}
	return doc.Only(doc.Everywhere, doc.Asidef("A switch throws the prompt cache away, and the cheaper model has to "+
		"earn that back. "+
		"The line is the number of average calls that this takes. Each mark is a downgrade by %s, at the number of "+
		"calls that followed it. "+
		"One below the line can still repay, if the cache had already expired or its calls were large.%s",
		r.name(r.Subject), sampled), charts)
}

func (r run) breakEvenChart(c *report.Curve) *plot.Chart {
	needed := plot.Series{Name: "Calls needed", Color: plot.Ink, Mark: plot.Dashed}
	var never []string
	for i, p := range c.Points {
		point, size := plot.Point{X: float64(p.Context), Y: math.NaN()}, show.Short(float64(p.Context))
		switch {
		case p.Calls != nil:
			point.Y, point.Tip = float64(*p.Calls), report.Sprintf("At %s tokens: repaid on call %d", size, *p.Calls)
		case i == 0 || c.Points[i-1].Calls != nil:
			never = append(never, size)
		case i == len(c.Points)-1 || c.Points[i+1].Calls != nil:
			never[len(never)-1] += " to " + size
		}
		needed.Points = append(needed.Points, point)
	}
	repaid := plot.Series{Name: "Repaid", Color: plot.Gain, Mark: plot.Dots}
	lost := plot.Series{Name: "Not repaid", Color: plot.Loss, Mark: plot.Rings}
	for _, s := range r.downgrades(c) {
		series := &lost
		if s.Repaid {
			series = &repaid
		}
		series.Points = append(series.Points, plot.Point{X: float64(s.Context), Y: float64(s.Calls),
			Tip: report.Sprintf("%s: %s at %d tokens", series.Name, show.Count(s.Calls, "call"), s.Context)})
	}
	return &plot.Chart{
		Kind: plot.Lines, Title: report.Sprintf("From %s to %s (%s)", c.FromTier, c.ToTier, c.Provider),
		Caption: report.Sprintf("From %s to %s. A call adds %d tokens and emits %d.", c.From, c.To, c.Growth, c.Output) +
			show.If(len(never) > 0, " Never repaid at "+show.List(never)+"."),
		X:      plot.Axis{Title: "Context at the switch (tokens, log scale)", Log: true},
		Y:      plot.Axis{Title: "Calls after the switch (log scale)", Log: true},
		Series: []plot.Series{repaid, lost, needed},
	}
}
