package charts

import (
	"cmp"
	"math"
	"slices"

	"github.com/replay/replay/charts/internal/doc"
	"github.com/replay/replay/charts/internal/plot"
	"github.com/replay/replay/charts/internal/show"
	"github.com/replay/replay/model"
	"github.com/replay/replay/model/report"
)

// taskMoney shows what one task costs, which is often less than a cent.
const taskMoney show.Money = 4

// A calibration is the record of that name, while it is laid out.
type calibration struct {
	*report.Calibration
	policies policyList
	total    show.Money // for the cost of all tasks
}

func calibrationPage(record *report.Calibration) *doc.Document {
	c := calibration{Calibration: record, policies: record.Provenance.Policies}
	var totals []model.USD
	for i := range c.Arms {
		totals = append(totals, c.Arms[i].Live.KnownUSD, c.Arms[i].From.KnownUSD)
	}
	c.total = show.MoneyFor(totals...)

	d := &doc.Document{Kind: "calibration", Title: "Calibration against " + c.From, Sheet: c.sheet()}
	d.Add(c.findings()...)
	d.Add(doc.Asidef("Each run of %s was replayed under the other arms, at %s.%s To forecast by it, save it with -o "+
		"FILE.json and pass that to --calibration.",
		c.From, pricesOf(c.Provenance.PricesAt), changes(&c.Provenance)))
	for i := range c.Arms {
		arm := &c.Arms[i]
		d.Add(doc.Section(c.policies.name(arm.Name)+", on "+show.Count(len(arm.Tasks), "task"),
			c.acceptance(arm), c.yieldTable(arm), c.cheapFirst(arm), doc.Charts{c.costChart(arm)}, c.curve(arm)))
	}
	d.Add(doc.Section("Notes", doc.Notes(c.Notes)))
	for i := range c.Arms {
		arm := &c.Arms[i]
		d.Add(doc.Fold("Tasks of "+arm.Name, c.taskTable(arm)), doc.Fold("Tasks left out of "+arm.Name, excludedTable(arm)))
	}
	d.Add(provenance(&c.Header, &c.Provenance))
	return d
}

// findings give a sentence to each arm. The first is the headline.
func (c calibration) findings() (blocks []doc.Block) {
	for i := range c.Arms {
		arm := &c.Arms[i]
		live, replayed := arm.Savings()
		text := report.Sprintf("On the same tasks, %s really cost %s than %s%s, where the replay said %s.",
			c.policies.name(arm.Name), show.Saved(live.Pct()), c.From,
			show.If(arm.Live.LowerBound || arm.From.LowerBound, " by the known costs"), show.Saved(replayed.Pct()))
		if delta := arm.Acceptance.DeltaPP; delta != nil && *delta < 0 {
			text += report.Sprintf(" Its acceptance was %.1f points lower.", -*delta)
		}
		if i == 0 {
			blocks = append(blocks, doc.Headline{Text: text})
		} else {
			blocks = append(blocks, doc.Paragraph{Text: text})
		}
	}
	return blocks
}

func (c calibration) acceptance(arm *report.CalibratedArm) doc.Paragraph {
	a := arm.Acceptance
	p := doc.Textf("%s of its work was accepted, against %s on %s: a difference of %s points (95%% interval %s).",
		show.Percent(a.ArmPct), show.Percent(a.BaselinePct), c.From, points(a.DeltaPP), pointsInterval(a.CIPP))
	if a.DeltaPP != nil && *a.DeltaPP < 0 {
		p.Tone = doc.Caution
	}
	return p
}

func (c calibration) yieldTable(arm *report.CalibratedArm) *doc.Table {
	t := doc.NewTable()
	add := func(name string, y report.Yield) *doc.Row {
		atLeast, each := show.If(y.LowerBound, ">= "), show.None
		if y.PerAcceptedUSD != nil {
			each = atLeast + taskMoney.USD(*y.PerAcceptedUSD)
		}
		return t.Add(
			doc.Text("Each task once", name), doc.Figure("Cost", atLeast+c.total.USD(y.KnownUSD)),
			doc.Percent("Accepted", y.AcceptedPct), doc.Figure("Per accepted task", each),
		)
	}
	add(c.From+", live", arm.From)
	add(arm.Name+", replayed", report.Yield{KnownUSD: arm.ReplayedUSD, LowerBound: arm.From.LowerBound})
	add(arm.Name+", live", arm.Live).Strong = true
	add(arm.Name+" first", arm.CheapFirst)
	return t
}

func (c calibration) cheapFirst(arm *report.CalibratedArm) doc.Paragraph {
	return doc.Asidef("The last row tries %s, and then %s where its work is not accepted. It holds only if every "+
		"failure is caught.", arm.Name, c.From)
}

// curve says what the fit means, by the smallest and the largest task.
func (c calibration) curve(arm *report.CalibratedArm) doc.Block {
	if len(arm.Tasks) == 0 {
		return nil
	}
	smallest, largest := sizesOf(arm)
	holds := "for " + arm.Name + " itself, on calls recorded on " + arm.Recorded.String()
	if arm.Served != nil {
		holds = "wherever a call moves from " + arm.Recorded.String() + " to " + arm.Served.String()
	}
	factor := func(size model.USD) float64 { return arm.Fit.Live(size.Float()) / size.Float() }
	return doc.Textf("Live, it cost %s times the replay: by the fitted curve, %.2f times for a task replayed at %s, "+
		"and %.2f times for one at %s. The curve, %.3f × size^%.3f, holds %s.",
		show.Number(arm.Work, 2), factor(smallest), taskMoney.USD(smallest), factor(largest), taskMoney.USD(largest),
		arm.Fit.Scale, arm.Fit.Beta, holds)
}

// sizesOf gives the least and the greatest replayed cost of an arm's tasks, of which it must have some.
func sizesOf(arm *report.CalibratedArm) (smallest, largest model.USD) {
	bySize := func(a, b report.CalibratedTask) int { return a.ReplayedUSD.Cmp(b.ReplayedUSD) }
	return slices.MinFunc(arm.Tasks, bySize).ReplayedUSD, slices.MaxFunc(arm.Tasks, bySize).ReplayedUSD
}

// mostPlottedTasks bounds the size of a page. Beyond it, the tasks are thinned evenly.
const mostPlottedTasks = 1000

func (c calibration) costChart(arm *report.CalibratedArm) *plot.Chart {
	if len(arm.Tasks) == 0 {
		return nil
	}
	accepted := plot.Series{Name: "A task, accepted", Color: plot.Nth(0), Mark: plot.Dots}
	rejected := plot.Series{Name: "A task, not always accepted", Color: plot.Loss, Mark: plot.Rings}
	step := (len(arm.Tasks)-1)/mostPlottedTasks + 1
	for i := 0; i < len(arm.Tasks); i += step {
		task, series := &arm.Tasks[i], &accepted
		if task.ArmRuns.Accepted < task.ArmRuns.Runs {
			series = &rejected
		}
		series.Points = append(series.Points, plot.Point{X: task.ReplayedUSD.Float(), Y: task.ArmRuns.PerRun(),
			Tip: task.Task + "\nReplayed: " + taskMoney.USD(task.ReplayedUSD) + "\nLive: " + meanCost(task.ArmRuns)})
	}
	fitted := plot.Series{Name: "The forecast", Color: plot.Ink}
	equal := plot.Series{Name: "If the replay were right", Color: plot.Faint, Mark: plot.Dashed}
	smallest, largest := sizesOf(arm)
	for _, size := range []model.USD{smallest, largest} {
		x, tip := size.Float(), "Replayed: "+taskMoney.USD(size)
		fitted.Points = append(fitted.Points,
			plot.Point{X: x, Y: arm.Fit.Live(x), Tip: tip + "\nForecast: " + taskMoney.USD(usdOf(arm.Fit.Live(x)))})
		equal.Points = append(equal.Points, plot.Point{X: x, Y: x, Tip: tip})
	}
	return &plot.Chart{
		Kind: plot.Lines, Title: "Replayed against live cost, on " + arm.Name,
		Caption: "A task above the dashed line cost more live than the replay said." +
			show.If(step > 1, report.Sprintf(" One task in %d is drawn.", step)),
		X: plot.Axis{Title: "Replayed cost (USD)", Unit: plot.Dollars, Log: true},
		Y: plot.Axis{Title: "Live cost (USD)", Unit: plot.Dollars, Log: true},
		Series: slices.DeleteFunc([]plot.Series{equal, fitted, accepted, rejected},
			func(s plot.Series) bool { return len(s.Points) == 0 }),
	}
}

// usdOf converts a mean or a fitted amount, to nine places.
func usdOf(dollars float64) model.USD {
	if math.IsNaN(dollars) || math.IsInf(dollars, 0) {
		return model.USD{}
	}
	return model.RoundedUSD(dollars, 9)
}

// meanCost shows the cost of one run, or its lower bound.
func meanCost(runs report.Tally) string {
	return show.If(runs.UnknownRuns > 0, ">= ") + taskMoney.USD(usdOf(runs.PerRun()))
}

// taskTable puts first the tasks that cost the most beyond their replay.
func (c calibration) taskTable(arm *report.CalibratedArm) *doc.Table {
	excess := func(t report.CalibratedTask) float64 { return t.ArmRuns.PerRun() - t.ReplayedUSD.Float() }
	tasks := slices.Clone(arm.Tasks)
	slices.SortStableFunc(tasks, func(a, b report.CalibratedTask) int { return cmp.Compare(excess(b), excess(a)) })
	t := doc.NewTable()
	t.Most = 200
	for _, task := range tasks {
		t.Add(
			doc.Text("Task", task.Task),
			doc.USD("Replayed", taskMoney, task.ReplayedUSD),
			doc.Figure("Live", meanCost(task.ArmRuns)),
			doc.Figure("Times", show.Number(report.Ratio(task.ArmRuns.PerRun(), task.ReplayedUSD.Float()), 2)),
			doc.Text("Accepted", acceptedRuns(task.ArmRuns)),
			doc.Figure("Live on "+c.From, meanCost(task.BaselineRuns)),
			doc.Text("Accepted on "+c.From, acceptedRuns(task.BaselineRuns)),
		)
	}
	return t
}

func acceptedRuns(t report.Tally) string { return report.Sprintf("%d of %d", t.Accepted, t.Runs) }

func excludedTable(arm *report.CalibratedArm) *doc.Table {
	t := doc.NewTable()
	t.Most = 200
	for _, task := range arm.Excluded {
		t.Add(doc.Text("Task", task.Task), doc.Text("Why", task.Why))
	}
	return t
}

// A taskRow is a row of the CSV: a task of an arm, or one that was left out of it.
type taskRow struct {
	report.CalibratedTask
	arm, leftOut string
	forecast     model.USD
}

func (r taskRow) cells() []doc.Cell {
	live, from, kept := r.ArmRuns, r.BaselineRuns, r.leftOut == ""
	return []doc.Cell{
		doc.Exact("arm", r.arm),
		doc.Exact("task", r.Task),
		doc.Exact("replayed_usd", r.ReplayedUSD).If(kept),
		doc.Exact("forecast_usd", r.forecast).If(kept),
		doc.Exact("live_known_usd", usdOf(live.PerRun())).If(kept),
		doc.Exact("runs", live.Runs).If(kept),
		doc.Exact("accepted", live.Accepted).If(kept),
		doc.Exact("from_known_usd", usdOf(from.PerRun())).If(kept),
		doc.Exact("from_runs", from.Runs).If(kept),
		doc.Exact("from_accepted", from.Accepted).If(kept),
		doc.Exact("lower_bound", !r.Priced()).If(kept),
		doc.Exact("left_out", r.leftOut),
	}
}

// sheet has a row for each task of each arm. Its costs are those of one run.
func (c calibration) sheet() doc.Sheet {
	var rows []taskRow
	for _, arm := range c.Arms {
		for _, t := range arm.Tasks {
			rows = append(rows, taskRow{CalibratedTask: t, arm: arm.Name,
				forecast: usdOf(arm.Fit.Live(t.ReplayedUSD.Float()))})
		}
		for _, t := range arm.Excluded {
			rows = append(rows, taskRow{CalibratedTask: report.CalibratedTask{Task: t.Task}, arm: arm.Name, leftOut: t.Why})
		}
	}
	return doc.SheetOf(slices.Values(rows), taskRow.cells)
}
