package charts

import (
	"cmp"
	"slices"
	"strings"

	"github.com/replay/replay/charts/internal/doc"
	"github.com/replay/replay/charts/internal/plot"
	"github.com/replay/replay/charts/internal/show"
	"github.com/replay/replay/model/report"
)

// mostLiveArms is the number of arms that a chart has room for.
const mostLiveArms = 20

// color colours an arm. Those of a live experiment may have any names, not only a policy's.
func (v liveVerdict) color(arm string) plot.Color {
	own := policyList{{Name: v.Arm}}
	for _, a := range v.Arms[:min(len(v.Arms), mostLiveArms)] {
		if _, builtin := builtinArms[a.Name]; !builtin && a.Name != v.Arm {
			own = append(own, report.Policy{Name: a.Name})
		}
	}
	return own.color(arm)
}

func (v liveVerdict) perAccepted(arm *report.LiveArm) string {
	if arm.Accepted == 0 {
		return show.None
	}
	return v.each.Exact(arm.PerAcceptedUSD)
}

func (v liveVerdict) armTable() *doc.Table {
	t := doc.NewTable()
	for _, a := range v.Arms {
		row := t.Add(
			doc.Text("Arm", a.Name),
			doc.Int("Runs", a.Runs),
			doc.Figure("Accepted", show.Share(a.Accepted, a.Runs)),
			doc.Figure("Cost", v.total.Cost(report.ArmCost{USD: a.USD, KnownUSD: a.KnownUSD})),
			doc.Figure("Per accepted run", v.perAccepted(&a)),
			doc.Figure("UNKNOWN runs", show.If(a.UnknownRuns > 0, show.Int(a.UnknownRuns))),
		)
		row.Color, row.Strong = v.color(a.Name), a.Name == v.Arm
	}
	return t
}

func (v liveVerdict) measureTable() doc.Block {
	var measures []string
	for _, a := range v.Arms {
		for _, m := range a.Measures {
			if !slices.Contains(measures, m.Name) {
				measures = append(measures, m.Name)
			}
		}
	}
	if len(measures) == 0 && !slices.ContainsFunc(v.Arms, func(a report.LiveArm) bool { return a.LatencyMS != nil }) {
		return nil
	}
	t := doc.NewTable()
	for _, a := range v.Arms {
		cells, means := []doc.Cell{doc.Text("Arm", a.Name)}, map[string]*float64{}
		for _, m := range a.Measures {
			means[m.Name] = &m.Mean
		}
		for _, name := range measures {
			cells = append(cells, doc.Number("Mean "+strings.ReplaceAll(name, "_", " "), means[name],
				2).If(means[name] != nil))
		}
		if l := a.LatencyMS; l != nil {
			cells = append(cells, doc.Figure("Latency p50", show.Int(l.P50)+" ms"), doc.Figure("p95", show.Int(l.P95)+" ms"))
		}
		row := t.Add(cells...)
		row.Color, row.Strong = v.color(a.Name), a.Name == v.Arm
	}
	return doc.Only(doc.Everywhere, t, doc.Asidef("%s",
		show.If(len(measures) > 0, "Means are over the runs that state a figure, and a pass counts as 1.")))
}

func (v liveVerdict) fallbacks() doc.Block {
	if len(v.Conduct.Fallbacks) == 0 {
		return nil
	}
	return doc.Textf("Fallbacks of %s, by reason: %s.", v.Arm, show.Counts(v.Conduct.Fallbacks))
}

// taskTable puts critical regressions first, then losses of quality, UNKNOWNs and losses of money.
func (v liveVerdict) taskTable(c *report.LiveComparison) *doc.Table {
	first := func(condition bool) int { return map[bool]int{true: -1}[condition] }
	tasks := slices.Clone(c.PerTask)
	slices.SortStableFunc(tasks, func(a, b report.TaskResult) int {
		return cmp.Or(first(a.Regressed())-first(b.Regressed()), cmp.Compare(min(0, a.Gain()), min(0, b.Gain())),
			first(!a.Priced())-first(!b.Priced()),
			cmp.Compare(a.BaselineRuns.PerRun()-a.ArmRuns.PerRun(), b.BaselineRuns.PerRun()-b.ArmRuns.PerRun()))
	})
	mean := func(t report.Tally) string {
		if t.USD == nil {
			return show.Unknown
		}
		return v.each.USD(usdOf(t.PerRun()))
	}
	t := doc.NewTable()
	for _, task := range tasks {
		row := t.Add(
			doc.Text("Task", task.ID+show.If(task.Critical != nil && *task.Critical, " (critical)")),
			doc.Text("Accepted", acceptedRuns(task.ArmRuns)),
			doc.Text("Baseline's", acceptedRuns(task.BaselineRuns)),
			doc.Figure("Cost a run", mean(task.ArmRuns)),
			doc.Figure("Baseline's", mean(task.BaselineRuns)),
			doc.Figure("Saving", liveSaving(task.Alone())),
		)
		if row.Strong = task.Regressed(); task.Gain() < 0 {
			row.Tone = doc.Bad
		}
	}
	return t
}

// planeChart draws each comparison as a cross of its two intervals, above or below the margin.
func (v liveVerdict) planeChart() *plot.Chart {
	chart := &plot.Chart{
		Kind: plot.Lines, Title: "Acceptance against saving",
		Caption: "A claim needs each whole cross above the margin and to the right of zero.",
		X:       plot.Axis{Title: "Saving (% of the baseline's cost)", Unit: plot.Percent, Zero: true},
		Y:       plot.Axis{Title: "Difference in acceptance (points)", Zero: true},
	}
	var left, right float64
	for _, c := range v.Comparisons {
		x, y, tall := c.Cost.SavingPct, c.Acceptance.DeltaPP, c.Acceptance.CIPP
		if x == nil || y == nil || tall == nil {
			continue
		}
		wide, color := cmp.Or(c.Cost.CIPct, &[2]float64{*x, *x}), v.color(c.Baseline)
		tip := "Against " + c.Baseline + "\nAcceptance: " + points(y) + " (" + pointsInterval(tall) + ")\nSaving: " +
			show.Percent(x) + " (" + show.Interval(c.Cost.CIPct) + ")"
		chart.Series = append(chart.Series,
			plot.Series{Color: color, Points: []plot.Point{{X: *x, Y: tall[0], Tip: tip}, {X: *x, Y: tall[1], Tip: tip}}},
			plot.Series{Color: color, Points: []plot.Point{{X: wide[0], Y: *y, Tip: tip}, {X: wide[1], Y: *y, Tip: tip}}},
			plot.Series{Name: "Against " + c.Baseline, Color: color, Mark: plot.Diamonds,
				Points: []plot.Point{{X: *x, Y: *y, Tip: tip}}})
		left, right = min(left, wide[0]), max(right, wide[1])
	}
	if len(chart.Series) == 0 {
		return nil
	}
	tip := report.Sprintf("Margin: %v points", v.MarginPP)
	chart.Series = append(chart.Series, plot.Series{Name: "Margin", Color: plot.Loss, Mark: plot.Dashed,
		Points: []plot.Point{{X: left, Y: v.MarginPP, Tip: tip}, {X: right, Y: v.MarginPP, Tip: tip}}})
	return chart
}

func (v liveVerdict) perAcceptedChart() *plot.Chart {
	chart := &plot.Chart{
		Kind: plot.StackedBars, Title: "Cost per accepted run", Caption: "Runs that were not accepted are paid for too.",
		X: plot.Axis{Title: "Cost (USD)", Unit: plot.Dollars},
	}
	var bars plot.Series
	for i, a := range v.Arms[:min(len(v.Arms), mostLiveArms)] {
		chart.Y.Labels, chart.Totals = append(chart.Y.Labels, a.Name), append(chart.Totals, v.perAccepted(&a))
		if a.PerAcceptedUSD != nil {
			bars.Points = append(bars.Points, plot.Point{X: a.PerAcceptedUSD.Float(), Y: float64(i),
				Color: v.color(a.Name), Tip: a.Name + ": " + v.perAccepted(&a)})
		}
	}
	chart.Series = []plot.Series{bars}
	return chart
}
