package charts

import (
	"cmp"
	"slices"
	"strings"

	"github.com/replay/replay/charts/internal/doc"
	"github.com/replay/replay/charts/internal/show"
	"github.com/replay/replay/model"
	"github.com/replay/replay/model/report"
)

// A liveVerdict is the verdict on live runs, while it is laid out.
type liveVerdict struct {
	*report.Verdict
	// Amounts for all of an arm's runs, and for one.
	total, each show.Money
}

var outcomeTones = map[report.Outcome]doc.Tone{report.Passed: doc.Good, report.Failed: doc.Bad, report.Lacking: doc.Caution}

func verdictPage(record *report.Verdict) *doc.Document {
	v := liveVerdict{Verdict: record}
	v.total, v.each = liveMoney(record.Arms)
	d := &doc.Document{Kind: "live-verdict", Title: "Live verdict on " + v.Arm, Sheet: v.sheet()}
	d.Add(v.headline(), v.reversals(), v.scope(), doc.Only(doc.HTML, v.cards()),
		doc.Only(doc.Terminal|doc.Markdown, v.figures()))
	for _, c := range v.Comparisons {
		d.Add(doc.Section("Criteria against "+c.Baseline, criteriaTable(c.Criteria)))
	}
	d.Add(doc.Section("Quality and cost", doc.Charts{v.planeChart(), v.perAcceptedChart()}, v.armTable(),
		v.measureTable(), v.fallbacks()))
	for _, c := range v.Comparisons {
		d.Add(doc.Section("Strata against "+c.Baseline, liveStrata(c.Strata)))
	}
	d.Add(doc.Section("Notes", doc.Notes(v.Notes)))
	for _, c := range v.Comparisons {
		title, tasks := "Tasks against "+c.Baseline+", worst first", v.taskTable(&c)
		worst := *tasks
		worst.Most = 10
		d.Add(doc.Only(doc.Terminal|doc.HTML, doc.Section(title, &worst)), doc.Only(doc.Markdown, doc.Fold(title, tasks)))
		if len(tasks.Rows) > worst.Most {
			d.Add(doc.Only(doc.HTML, doc.Fold("The longer list", tasks)))
		}
	}
	d.Add(provenance(&v.Header, &v.Provenance))
	return d
}

// liveMoney gives a run's cost more places where runs cost less than a cent, as a
// classifier's do.
func liveMoney(arms []report.LiveArm) (total, each show.Money) {
	var totals []model.USD
	each = 4
	for _, arm := range arms {
		if totals = append(totals, arm.KnownUSD); arm.PerRun() > 0 && arm.PerRun() < 0.001 {
			each = 6
		}
	}
	return show.MoneyFor(totals...), each
}

func (v liveVerdict) headline() doc.Headline {
	var savings, unmet []string
	for _, c := range v.Comparisons {
		savings = append(savings, show.Saved(c.Cost.SavingPct)+" than "+c.Baseline)
		for _, criterion := range c.Criteria {
			if criterion.Outcome == v.Outcome && !slices.Contains(unmet, criterion.Name) {
				unmet = append(unmet, criterion.Name)
			}
		}
	}
	text := "No claim of savings: the evidence on " + v.Arm + " is too weak for " + criteriaNames(unmet) + "."
	switch v.Outcome {
	case report.Passed:
		text = report.Sprintf("Savings shown: %s costs %s, with acceptance within the margin of %v points.", v.Arm,
			show.List(savings), v.MarginPP)
	case report.Failed:
		text = "No claim of savings: " + v.Arm + " fails " + criteriaNames(unmet) + "."
	}
	return doc.Headline{Text: text, Tone: outcomeTones[v.Outcome]}
}

// reversals says where the total cost and the cost of each accepted task point opposite ways.
func (v liveVerdict) reversals() doc.Paragraph {
	var sentences []string
	for _, c := range v.Comparisons {
		arm, baseline := c.Cost.ArmPerAcceptedUSD, c.Cost.BaselinePerAcceptedUSD
		if each := c.Cost.PerAcceptedPct(); orNaN(each)*orNaN(c.Cost.SavingPct) < 0 {
			sentences = append(sentences,
				report.Sprintf("%s costs %s than %s in total, but %s for each accepted task: %s against %s.",
					v.Arm, show.Saved(c.Cost.SavingPct), c.Baseline, show.Saved(each), v.each.USD(*arm),
					v.each.USD(*baseline)))
		}
	}
	return doc.Paragraph{Text: strings.Join(sentences, " "), Tone: doc.Caution}
}

func criteriaNames(names []string) string {
	if len(names) == 1 {
		return "the " + names[0] + " criterion"
	}
	return "the " + show.List(names) + " criteria"
}

func (v liveVerdict) scope() doc.Paragraph {
	var synthetic string
	for _, c := range v.Comparisons {
		for _, s := range c.Strata {
			if s.By == "source" && s.Value == model.Synthetic {
				synthetic = report.Sprintf(" %d of %d tasks are synthetic.", s.Tasks, c.Tasks)
			}
		}
	}
	return doc.Asidef("%s of %s, %d of them traced.%s The margin is %v points%s. Intervals are 95%%, over tasks.",
		show.Count(v.Conduct.Runs, "live run"), v.Arm, v.Conduct.TracedRuns, synthetic, v.MarginPP,
		show.If(v.PlanSHA256 != "", report.Sprintf(", as plan %.12s froze it", v.PlanSHA256)))
}

// points gives a difference in percentage points. It keeps both of the record's places,
// since a bound is judged against the margin on them.
func points(pp *float64) string { return show.If(pp != nil && *pp > 0, "+") + show.Number(pp, 2) }

func pointsInterval(pp *[2]float64) string {
	if pp == nil {
		return show.None
	}
	return points(&pp[0]) + " to " + points(&pp[1])
}

func liveSaving(c *report.Contrast) string {
	if !c.Priced() {
		return show.Unknown
	}
	return show.Percent(c.Cost.SavingPct)
}

// pricedOnly gives the saving on the tasks with no UNKNOWN, if they are not all.
func pricedOnly(c *report.Contrast) string {
	return show.If(!c.Priced() && c.Cost.PricedTasks > 0,
		show.Percent(c.Cost.PricedSavingPct)+" on "+show.Count(c.Cost.PricedTasks, "task"))
}

func addContrast(t *doc.Table, name doc.Cell, c *report.Contrast) *doc.Row {
	return t.Add(name,
		doc.Figure("Acceptance (points)", points(c.Acceptance.DeltaPP)),
		doc.Figure("95% interval", pointsInterval(c.Acceptance.CIPP)),
		doc.Figure("Saving", liveSaving(c)),
		doc.Figure("95% interval", show.Interval(c.Cost.CIPct)),
		doc.Int("Tasks", c.Tasks),
		doc.Text("Saving where known", pricedOnly(c)),
	)
}

func (v liveVerdict) figures() *doc.Table {
	t := doc.NewTable()
	for _, c := range v.Comparisons {
		addContrast(t, doc.Text("Against", c.Baseline), &c.Contrast)
	}
	return t
}

func (v liveVerdict) cards() *doc.Table {
	t := doc.NewTable()
	t.Cards = true
	for _, c := range v.Comparisons {
		_, outcome := (&report.Verdict{Comparisons: []report.LiveComparison{c}}).Judge()
		row := t.Add(
			doc.Text("", "Against "+c.Baseline),
			doc.Text("", outcomeName(outcome)),
			doc.Figure("Accepted", show.Percent(c.Acceptance.ArmPct)+", against "+show.Percent(c.Acceptance.BaselinePct)),
			doc.Figure("Difference, in points", points(c.Acceptance.DeltaPP)),
			doc.Figure("Its 95% interval", pointsInterval(c.Acceptance.CIPP)),
			doc.Figure("Saving", liveSaving(&c.Contrast)),
			doc.Figure("Its 95% interval", show.Interval(c.Cost.CIPct)),
			doc.Text("Saving where known", pricedOnly(&c.Contrast)),
			doc.Int("Tasks", c.Tasks),
		)
		row.Tone, row.Color = outcomeTones[outcome], v.color(c.Baseline)
	}
	return t
}

func outcomeName(o report.Outcome) string { return strings.ReplaceAll(string(o), "-", " ") }

func criteriaTable(criteria []report.Criterion) *doc.Table {
	t := doc.NewTable()
	for _, c := range criteria {
		t.Add(
			doc.Text("Criterion", c.Name),
			doc.Text("Outcome", outcomeName(c.Outcome)),
			doc.Text("Why", c.Why),
		).Tone = outcomeTones[c.Outcome]
	}
	return t
}

func liveStrata(strata []report.LiveStratum) *doc.Table {
	t := doc.NewTable()
	t.Most = 30
	for _, s := range strata {
		addContrast(t, doc.Text("Stratum", s.By+": "+cmp.Or(s.Value, "(none)")+show.If(s.Losing, " (loses)")),
			&s.Contrast).Strong = s.Losing
	}
	return t
}

// sheet has a row for each comparison, and for each of its strata and tasks.
func (v liveVerdict) sheet() doc.Sheet {
	type row struct {
		baseline, by, value string
		report.Contrast
	}
	var rows []row
	for _, c := range v.Comparisons {
		rows = append(rows, row{c.Baseline, "all", "", c.Contrast})
		for _, stratum := range c.Strata {
			rows = append(rows, row{c.Baseline, stratum.By, stratum.Value, stratum.Contrast})
		}
		for _, task := range c.PerTask {
			rows = append(rows, row{c.Baseline, "task", task.ID, *task.Alone()})
		}
	}
	return doc.SheetOf(slices.Values(rows), func(r row) []doc.Cell {
		return []doc.Cell{
			doc.Exact("arm", v.Arm),
			doc.Exact("baseline", r.baseline),
			doc.Exact("by", r.by),
			doc.Exact("value", r.value),
			doc.Exact("tasks", r.Tasks),
			doc.Exact("arm_runs", r.ArmRuns.Runs),
			doc.Exact("arm_accepted", r.ArmRuns.Accepted),
			doc.Exact("baseline_runs", r.BaselineRuns.Runs),
			doc.Exact("baseline_accepted", r.BaselineRuns.Accepted),
			doc.Exact("arm_usd", r.ArmRuns.USD),
			doc.Exact("baseline_usd", r.BaselineRuns.USD),
			doc.Exact("delta_pp", r.Acceptance.DeltaPP),
			doc.Exact("delta_low_pp", lowEnd(r.Acceptance.CIPP)),
			doc.Exact("delta_high_pp", highEnd(r.Acceptance.CIPP)),
			doc.Exact("saving_pct", r.Cost.SavingPct),
			doc.Exact("saving_low_pct", lowEnd(r.Cost.CIPct)),
			doc.Exact("saving_high_pct", highEnd(r.Cost.CIPct)),
			doc.Exact("claim", v.Claim).If(r.by == "all"),
		}
	})
}
