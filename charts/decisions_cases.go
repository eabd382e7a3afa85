package charts

import (
	"slices"
	"strings"

	"github.com/replay/replay/charts/internal/doc"
	"github.com/replay/replay/charts/internal/plot"
	"github.com/replay/replay/charts/internal/show"
	"github.com/replay/replay/model/decision"
	"github.com/replay/replay/model/report"
)

// mostCases is the number of cases that a terminal lists.
const mostCases = 10

// listing shows the head of a table on a terminal, and all of it elsewhere.
func listing(t *doc.Table) doc.Block {
	head := *t
	head.Most = mostCases
	return doc.Only(doc.Everywhere, doc.Only(doc.Terminal, &head), doc.Only(doc.Markdown|doc.HTML, t))
}

// A caseRow is a row of the CSV: what one run made of one case.
type caseRow struct {
	run     string
	item    decision.Item
	decided report.DecidedCase
}

func (r caseRow) cells() []doc.Cell {
	c := &r.decided
	return []doc.Cell{
		doc.Exact("run", r.run),
		doc.Exact("id", c.ID),
		doc.Exact("category", r.item.Category),
		doc.Exact("split", r.item.Split),
		doc.Exact("gate", r.item.Gate),
		doc.Exact("labels", strings.Join(r.item.Labels, " | ")),
		doc.Exact("route", c.Route),
		doc.Exact("reason", c.Reason),
		doc.Exact("correct", c.Correct),
		doc.Exact("answer", c.Answer),
		doc.Exact("confidence", c.Confidence),
		doc.Exact("latency_ms", c.LatencyMS),
		doc.Exact("input_tokens", c.InputTokens),
		doc.Exact("output_tokens", c.OutputTokens),
		doc.Exact("usd", c.USD),
		doc.Exact("known_usd", c.KnownUSD),
	}
}

func (r decisions) caseSheet() doc.Sheet {
	return doc.SheetOf(func(yield func(caseRow) bool) {
		for _, run := range r.Runs() {
			for i, c := range run.Cases {
				if !yield(caseRow{run.Name, r.Dataset[i], c}) {
					return
				}
			}
		}
	}, caseRow.cells)
}

// misses lists gated cases first, then those on which a wrong answer was acted on.
func (r decisions) misses() doc.Block {
	var missed []int
	for i, c := range r.Cases {
		if !c.Correct {
			missed = append(missed, i)
		}
	}
	rank := func(i int) int {
		switch {
		case r.Dataset[i].Gate:
			return 0
		case r.Cases[i].Route != decision.Review:
			return 1
		}
		return 2
	}
	slices.SortStableFunc(missed, func(a, b int) int { return rank(a) - rank(b) })
	t := doc.NewTable()
	for _, i := range missed {
		c, item := &r.Cases[i], r.Dataset[i]
		t.Add(
			doc.Text("Case", c.ID+show.If(item.Gate, " (gated)")),
			doc.Text("Label", strings.Join(item.Labels, " or ")),
			doc.Text("Decision", outcomeText(c)),
			doc.Number("Confidence", c.Confidence, 2),
		).Strong = item.Gate
	}
	title := "Cases missed" + show.If(len(r.Others) > 0, " by "+r.Name)
	return doc.Only(doc.Everywhere, doc.Only(doc.Terminal, doc.Section(title, listing(t))), doc.Fold(title, t))
}

func outcomeText(c *report.DecidedCase) string {
	return c.Route + show.If(c.Reason != decision.Accepted, " ("+string(c.Reason)+")")
}

func (r decisions) comparisons() doc.Block {
	var blocks []doc.Block
	for n, c := range r.Comparisons {
		t := doc.NewTable()
		for _, fixed := range []bool{false, true} {
			for i := range r.Cases {
				before, after := &r.Cases[i], &r.Others[n].Cases[i]
				if before.Correct == after.Correct || after.Correct != fixed {
					continue
				}
				change, tone := "broken", doc.Bad
				if fixed {
					change, tone = "fixed", doc.Good
				}
				t.Add(
					doc.Text("Case", before.ID), doc.Text("Change", change),
					doc.Text(r.Name, outcomeText(before)), doc.Text(c.Run, outcomeText(after)),
				).Tone = tone
			}
		}
		blocks = append(blocks, doc.Textf("%s against %s: %d fixed, %d broken, %d the same.%s", c.Run, c.Baseline,
			len(c.Fixed), len(c.Broken), c.Same,
			show.If(len(t.Rows) > 0,
				report.Sprintf(" The chance of so uneven a split between equally good runs is %.4f.", c.P))), listing(t))
	}
	t := doc.NewTable()
	for _, b := range r.Baselines {
		c := b.Policy
		t.Add(
			doc.Text(r.title(&r.DecisionRun)+" against", r.baselineName(b)),
			doc.Int("Fixed", len(c.Fixed)), doc.Int("Broken", len(c.Broken)), doc.Int("Same", c.Same),
			doc.Number("Chance", &c.P, 4),
		)
	}
	if len(t.Rows) > 0 {
		blocks = append(blocks, t, doc.Asidef("Chance is that of so uneven a split between equally good routers. "+
			"Above 0.05, these cases do not tell them apart."))
	}
	return doc.Section("Case by case", blocks...)
}

func (r decisions) spread() doc.Block {
	s := r.Spread
	if s == nil {
		return nil
	}
	t := doc.NewTable()
	for _, d := range s.Drifts[:min(len(s.Drifts), mostCases/2)] {
		t.Add(
			doc.Text("Largest drifts", d.ID),
			doc.Number("Lowest", &d.Min, 2),
			doc.Number("Highest", &d.Max, 2),
			doc.Number("Drift", &d.Drift, 2),
		)
	}
	return doc.Section(report.Sprintf("Spread over %d runs", s.Runs),
		doc.Textf("Accuracy runs from %s to %s, with a mean of %s. Cases right in some runs only: %d. A case's "+
			"confidence drifts by %s on average, which never fails a run.",
			fraction(&s.MinAccuracy), fraction(&s.MaxAccuracy), fraction(&s.MeanAccuracy), len(s.Unstable),
			show.Number(s.MeanDrift, 3)), t)
}

func (r decisions) calibration() doc.Block {
	summary := doc.NewTable()
	bins := doc.NewTable()
	chart := &plot.Chart{
		Kind: plot.Lines, Title: "Accuracy against confidence",
		Caption: "Each mark is a tenth of the range of confidence. Below the dashed line, answers are surer " +
			"than they are right. A ring stands for fewer than 10 answers.",
		X: plot.Axis{Title: "Mean confidence", Unit: plot.Percent, Zero: true},
		Y: plot.Axis{Title: "Answers that were right", Unit: plot.Percent, Zero: true},
	}
	for i, c := range r.Calibration {
		summary.Add(doc.Text("Answers of", c.Name), doc.Int("Answers", c.Answers),
			doc.Number("Mean gap", new(100*c.Error), 1))
		many, few := plot.Series{Name: c.Name, Color: r.color(c.Name, i), Mark: plot.Dots},
			plot.Series{Color: r.color(c.Name, i), Mark: plot.Rings}
		for _, b := range c.Bins {
			span := report.Sprintf("%.1f to %.1f", b.From, b.To)
			bins.Add(
				doc.Text("Answers of", c.Name), doc.Figure("Confidence", span), doc.Int("Answers", b.Answers),
				doc.Figure("Mean confidence", fraction(&b.Confidence)), doc.Figure("Right", fraction(&b.Accuracy)),
			)
			p := plot.Point{X: 100 * b.Confidence, Y: 100 * b.Accuracy,
				Tip: report.Sprintf("%s, confidence %s\n%d of %d right", c.Name, span, b.Correct, b.Answers)}
			if b.Answers < 10 {
				few.Points = append(few.Points, p)
			} else {
				many.Points = append(many.Points, p)
			}
		}
		if len(many.Points) == 0 {
			few.Name = c.Name
		}
		chart.Series = append(chart.Series, nonEmpty(few, many)...)
	}
	if len(r.Calibration) == 0 {
		return nil
	}
	chart.Series = append(chart.Series, plot.Series{Color: plot.Faint, Mark: plot.Dashed,
		Points: []plot.Point{{}, {X: 100, Y: 100}}})
	return doc.Section("Calibration", doc.Charts{chart}, summary,
		doc.Asidef("The gap is between confidence and accuracy, in points, before any threshold."),
		doc.Fold("Calibration, in figures", bins))
}

// color gives a cascade's model the colour that it has as a baseline, and anything else the nth.
func (r decisions) color(name string, n int) plot.Color {
	if i := slices.IndexFunc(r.Baselines, func(b report.DecisionBaseline) bool { return b.Name == name }); i >= 0 {
		return plot.Nth(len(r.Runs()) + i)
	}
	return plot.Nth(n)
}

func nonEmpty(series ...plot.Series) []plot.Series {
	return slices.DeleteFunc(series, func(s plot.Series) bool { return len(s.Points) == 0 })
}
