package charts

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/replay/replay/charts/internal/doc"
	"github.com/replay/replay/charts/internal/plot"
	"github.com/replay/replay/charts/internal/show"
	"github.com/replay/replay/model"
	"github.com/replay/replay/model/decision"
	"github.com/replay/replay/model/report"
)

// decisions is a decision router's record, while it is laid out.
type decisions struct {
	*report.Decisions
	router decision.Router
	money  show.Money
}

func decisionsPage(record *report.Decisions) *doc.Document {
	r := decisions{record, record.Recording.Router, show.MoneyFor(record.Metrics.KnownUSD)}
	// A whole run of a classifier may cost less than a cent.
	if r.Metrics.KnownUSD.Float() < 1 {
		r.money = 6
	}
	d := &doc.Document{Kind: "decisions", Title: "Decisions of " + policyName(&r.DecisionRun), Sheet: r.caseSheet()}
	d.Add(r.headline(), doc.Paragraph{Text: show.If(len(r.Others) > 0, r.outcomes())}, r.stamp(), r.scope(), r.gates(), r.overall())
	if r.Sweep != nil {
		d.Sheet = r.sweepSheet()
		d.Add(r.sweep())
	}
	d.Add(
		r.comparisons(), r.spread(),
		doc.Section("Outcomes"+show.If(len(r.Others) > 0, " of "+r.Name), r.errorLine(), doc.Charts{r.groupChart()}, r.groupTable(), r.splitTable(),
			doc.Asidef("Reasons: %s.", show.Counts(reasonCounts(r.Metrics)))),
		r.misses(), r.calibration(),
		doc.Section("Notes", doc.Notes(r.Notes)), r.provenance(),
	)
	return d
}

func policyName(run *report.DecisionRun) string { return cast{run.Policy}.name(run.Policy.Name) }

// title names a run by its policy, unless it must be told from others.
func (r decisions) title(run *report.DecisionRun) string {
	if len(r.Others) == 0 {
		return policyName(run)
	}
	return run.Name
}

// stamp says, next to the verdict, why it may not be quoted.
func (r decisions) stamp() doc.Paragraph {
	var stamps []string
	if slices.ContainsFunc(r.Runs(), func(run *report.DecisionRun) bool { return run.Recording.Synthetic }) {
		stamps = append(stamps, "generated answers")
	}
	if r.TestSetReused {
		stamps = append(stamps, "test set reused")
	}
	return doc.Paragraph{Tone: doc.Caution, Text: show.If(len(stamps) > 0, "Caution: "+strings.Join(stamps, "; ")+". See the notes.")}
}

func (r decisions) scope() doc.Paragraph {
	text := report.Sprintf("%d dev and %d test cases", r.BySplit[decision.Dev].Cases, r.BySplit[decision.Test].Cases)
	text += show.If(r.router == decision.Skills, ", and "+show.Count(len(r.Recording.Catalogue), "skill"))
	text += show.If(len(r.Prices) > 0, ", at "+pricesOf(r.PricesAt)) + "."
	if keys := r.Policy.Keys; r.router == decision.Cascade {
		return doc.Asidef("%s %s answers first, and %s where its confidence is below %s.", text, keys["first"], keys["second"], keys["min_confidence"])
	}
	return doc.Asidef("%s%s", text, changes(&report.Provenance{Policies: []report.Policy{r.Policy}}))
}

func (r decisions) gates() doc.Block {
	switch {
	case r.Check == nil:
		return nil
	case r.Check.Outcome == report.Passed:
		return doc.Paragraph{Tone: doc.Good, Text: "Every gated case passed."}
	}
	return doc.Paragraph{Tone: doc.Bad, Text: "The check failed. " + strings.Join(r.Check.Reasons, "; ") + "."}
}

// overall sets every run and baseline side by side.
func (r decisions) overall() doc.Block {
	t := r.metricsTable("Router")
	t.Columns = append(t.Columns, "Cost", "Median", "p95")
	add := func(name string, m decision.Metrics) *doc.Row {
		var cost, median, p95 string
		if r.Metrics.USD != nil || r.Metrics.KnownUSD.Sign() > 0 || r.router != decision.Questions {
			cost = r.cost(m.USD, m.KnownUSD)
		}
		if l := m.LatencyMS; l != nil {
			median, p95 = show.Number(&l.Median, 0)+" ms", show.Number(&l.P95, 0)+" ms"
		}
		cells := append(r.metricCells(name, m), cost, median, p95)
		cells[1] = "" // every row has the same cases
		return t.Add(cells...)
	}
	for i, run := range r.Runs() {
		add(r.title(run), run.Metrics).Strong = i == 0
	}
	for _, b := range r.Baselines {
		add(r.baselineName(b), b.Metrics)
	}
	return doc.Only(doc.Everywhere, t, doc.Only(doc.HTML, doc.Charts{r.costChart()}))
}

func (r decisions) baselineName(b report.DecisionBaseline) string {
	if r.router == decision.Cascade {
		return b.Name + " alone"
	}
	return b.Name + " baseline"
}

func (r decisions) cost(usd *model.USD, known model.USD) string {
	return r.money.Cost(report.ArmCost{USD: usd, KnownUSD: known})
}

func (r decisions) metricsTable(first string) *doc.Table {
	return doc.NewTable(first, "Cases", "Right", "Accuracy", "Wrong", "Review", "Errors", "Automatic", "Escalated", "Kind", "Rubric")
}

// metricCells leaves a cell empty where no row has a use for it, which drops its column.
func (r decisions) metricCells(name string, m decision.Metrics) []string {
	reviews := r.router != decision.Cascade || r.Metrics.Abstentions > 0 || m.Abstentions > 0
	var kind, rubric string
	if m.Marks != nil {
		kind, rubric = fraction(m.KindAccuracy), fraction(m.RubricAccuracy)
	}
	return []string{
		name, show.Int(m.Cases), show.Int(m.Correct), fraction(m.Accuracy), show.Int(m.WrongRoutes), show.If(reviews, show.Int(m.Abstentions)),
		show.If(r.Metrics.APIErrors > 0 || m.APIErrors > 0, show.Int(m.APIErrors)), show.If(reviews, fraction(m.AutomaticAccuracy)),
		show.If(r.router == decision.Cascade, show.Int(m.Escalated)), kind, rubric,
	}
}

// fraction shows a share of 1 as a percentage.
func fraction(share *float64) string {
	if share == nil {
		return show.None
	}
	return show.Percent(new(100 * *share))
}

func (r decisions) errorLine() doc.Block {
	m := r.Metrics
	const automatic = "Review counts every review, right or needless. Automatic is the accuracy of the decisions that are not review."
	switch r.router {
	case decision.Skills:
		return doc.Textf("Of %s labelled with a skill, %d went to another and %d to none. Of %d labelled no-skill, %d loaded one. %s",
			show.Count(m.SkillLabels, "case"), m.WrongSpecialist, m.MissedSpecialist, m.NoSkillLabels, m.NeedlessLoads, automatic)
	case decision.Questions:
		return doc.Textf("Kind and Rubric are scored apart, before the threshold. %s", automatic)
	}
	return nil
}

func (r decisions) groups() (by string, groups map[string]decision.Metrics) {
	if by, groups = "Category", r.ByCategory; r.router == decision.Questions {
		by, groups = "Branch", r.ByBranch
	}
	if _, unnamed := groups[""]; unnamed && len(groups) == 1 {
		return by, nil
	}
	return by, groups
}

func (r decisions) groupTable() *doc.Table {
	by, groups := r.groups()
	t := r.metricsTable(by)
	for _, name := range slices.Sorted(maps.Keys(groups)) {
		t.Add(r.metricCells(cmp.Or(name, "(none)"), groups[name])...)
	}
	return t
}

func (r decisions) splitTable() *doc.Table {
	if len(r.BySplit) < 2 {
		return nil
	}
	t := r.metricsTable("Split")
	for _, split := range slices.Sorted(maps.Keys(r.BySplit)) {
		t.Add(r.metricCells(string(split), r.BySplit[split])...)
	}
	return t
}

func (r decisions) groupChart() *plot.Chart {
	const mostBars = 30
	by, groups := r.groups()
	c := &plot.Chart{Kind: plot.StackedBars, Title: "Outcomes by " + strings.ToLower(by), X: plot.Axis{Title: "Cases", Unit: plot.Whole}, Series: []plot.Series{
		{Name: "Right", Color: plot.Gain}, {Name: "Needless review, or an error", Color: plot.Faint}, {Name: "Wrong, and acted on", Color: plot.Loss},
	}}
	for y, name := range slices.Sorted(maps.Keys(groups))[:min(len(groups), mostBars)] {
		m := groups[name]
		wrong := m.Automatic - m.AutomaticCorrect
		c.Y.Labels, c.Totals = append(c.Y.Labels, cmp.Or(name, "(none)")), append(c.Totals, fraction(m.Accuracy))
		for i, n := range []int64{m.Correct, m.Cases - m.Correct - wrong, wrong} {
			s := &c.Series[i]
			s.Points = append(s.Points, plot.Point{X: float64(n), Y: float64(y), Tip: report.Sprintf("%s\n%s: %d of %d", name, s.Name, n, m.Cases)})
		}
	}
	return c
}

func reasonCounts(m decision.Metrics) map[string]int64 {
	counts := map[string]int64{}
	for reason, n := range m.Reasons {
		counts[string(reason)] = n
	}
	return counts
}

func (r decisions) provenance() doc.Block {
	facts := doc.NewTable("Setting", "Value")
	var policies cast
	for _, run := range r.Runs() {
		if policies.index(run.Policy.Name) < 0 {
			policies = append(policies, run.Policy)
		}
		s := run.Recording
		for _, fact := range [][2]string{
			{"Models", strings.Join(run.Models, ", ")}, {"Started", show.If(s.Started != 0, s.Started.String())},
			{"Dataset version", s.DatasetVersion}, {"SDK version", s.SDKVersion},
			{"SHA-256 of the policy", run.PolicySHA256}, {"SHA-256 of the catalogue", show.If(len(s.Catalogue) > 0, run.CatalogueSHA256)},
		} {
			if fact[1] != "" {
				facts.Add(fact[0]+show.If(len(r.Others) > 0, ", "+run.Name), fact[1])
			}
		}
	}
	facts.Add("Version of replay", r.Version)
	facts.Add("SHA-256 of the dataset", r.DatasetSHA256)
	facts.Add("SHA-256 of the report", r.SHA256)
	return doc.Section("Provenance", doc.Fold("Policies", policyKeys(policies)), doc.Fold("Files, versions and digests", facts, fileTable(r.Files)))
}
