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
	d.Add(r.headline(), doc.Paragraph{Text: show.If(len(r.Others) > 0, r.outcomes())}, r.stamp(), r.scope(), r.gates(),
		r.overall())
	if r.Sweep != nil {
		d.Sheet = r.sweepSheet()
		d.Add(r.sweep())
	}
	d.Add(
		r.comparisons(), r.spread(),
		doc.Section("Outcomes"+show.If(len(r.Others) > 0, " of "+r.Name), r.errorLine(), doc.Charts{r.groupChart()},
			r.groupTable(), r.splitTable(),
			doc.Asidef("Reasons: %s.", show.Counts(reasonCounts(r.Metrics)))),
		r.misses(), r.calibration(),
		doc.Section("Notes", doc.Notes(r.Notes)), r.provenance(),
	)
	return d
}

func policyName(run *report.DecisionRun) string { return policyList{run.Policy}.name(run.Policy.Name) }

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
	return doc.Paragraph{Tone: doc.Caution,
		Text: show.If(len(stamps) > 0, "Caution: "+strings.Join(stamps, "; ")+". See the notes.")}
}

func (r decisions) scope() doc.Paragraph {
	text := report.Sprintf("%d dev and %d test cases", r.BySplit[decision.Dev].Cases, r.BySplit[decision.Test].Cases)
	text += show.If(r.router == decision.Skills, ", and "+show.Count(len(r.Recording.Catalogue), "skill"))
	text += show.If(len(r.Prices) > 0, ", at "+pricesOf(r.PricesAt)) + "."
	if keys := r.Policy.Keys; r.router == decision.Cascade {
		return doc.Asidef("%s %s answers first, and %s where its confidence is below %s.", text, keys["first"],
			keys["second"], keys["min_confidence"])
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
	t := doc.NewTable()
	priced := r.Metrics.USD != nil || r.Metrics.KnownUSD.Sign() > 0 || r.router != decision.Questions
	add := func(name string, m decision.Metrics) *doc.Row {
		cells := append([]doc.Cell{doc.Text("Router", name)}, r.metricCells(m)...)
		cells = append(cells, doc.Figure("Cost", r.cost(m.USD, m.KnownUSD)).If(priced))
		if l := m.LatencyMS; l != nil {
			cells = append(cells, doc.Figure("Median", show.Number(&l.Median, 0)+" ms"),
				doc.Figure("p95", show.Number(&l.P95, 0)+" ms"))
		}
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

// addPart adds the metrics of some of the cases.
func (r decisions) addPart(t *doc.Table, name doc.Cell, m decision.Metrics) {
	t.Add(append([]doc.Cell{name, doc.Int("Cases", m.Cases)}, r.metricCells(m)...)...)
}

// metricCells leaves a cell empty where no row has a use for it, which drops its column.
func (r decisions) metricCells(m decision.Metrics) []doc.Cell {
	reviews := r.router != decision.Cascade || r.Metrics.Abstentions > 0 || m.Abstentions > 0
	var kind, rubric string
	if m.Marks != nil {
		kind, rubric = fraction(m.KindAccuracy), fraction(m.RubricAccuracy)
	}
	return []doc.Cell{
		doc.Int("Right", m.Correct),
		doc.Figure("Accuracy", fraction(m.Accuracy)),
		doc.Int("Wrong", m.WrongRoutes),
		doc.Int("Review", m.Abstentions).If(reviews),
		doc.Int("Errors", m.APIErrors).If(r.Metrics.APIErrors > 0 || m.APIErrors > 0),
		doc.Figure("Automatic", fraction(m.AutomaticAccuracy)).If(reviews),
		doc.Int("Escalated", m.Escalated).If(r.router == decision.Cascade),
		doc.Figure("Kind", kind),
		doc.Figure("Rubric", rubric),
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
	const automatic = "Review counts every review, right or needless. Automatic is the accuracy of the decisions " +
		"that are not review."
	switch r.router {
	case decision.Skills:
		return doc.Textf("Of %s labelled with a skill, %d went to another and %d to none. Of %d labelled no-skill, "+
			"%d loaded one. %s",
			show.Count(m.SkillLabels, "case"), m.WrongSpecialist, m.MissedSpecialist, m.NoSkillLabels, m.NeedlessLoads,
			automatic)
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
	t := doc.NewTable()
	for _, name := range slices.Sorted(maps.Keys(groups)) {
		r.addPart(t, doc.Text(by, cmp.Or(name, "(none)")), groups[name])
	}
	return t
}

func (r decisions) splitTable() *doc.Table {
	if len(r.BySplit) < 2 {
		return nil
	}
	t := doc.NewTable()
	for _, split := range slices.Sorted(maps.Keys(r.BySplit)) {
		r.addPart(t, doc.Text("Split", string(split)), r.BySplit[split])
	}
	return t
}

func (r decisions) groupChart() *plot.Chart {
	const mostBars = 30
	by, groups := r.groups()
	c := &plot.Chart{Kind: plot.StackedBars, Title: "Outcomes by " + strings.ToLower(by),
		X: plot.Axis{Title: "Cases", Unit: plot.Whole}, Series: []plot.Series{
			{Name: "Right", Color: plot.Gain}, {Name: "Needless review, or an error", Color: plot.Faint},
			{Name: "Wrong, and acted on", Color: plot.Loss},
		}}
	for y, name := range slices.Sorted(maps.Keys(groups))[:min(len(groups), mostBars)] {
		m := groups[name]
		wrong := m.Automatic - m.AutomaticCorrect
		c.Y.Labels, c.Totals = append(c.Y.Labels, cmp.Or(name, "(none)")), append(c.Totals, fraction(m.Accuracy))
		for i, n := range []int64{m.Correct, m.Cases - m.Correct - wrong, wrong} {
			s := &c.Series[i]
			s.Points = append(s.Points, plot.Point{X: float64(n), Y: float64(y),
				Tip: report.Sprintf("%s\n%s: %d of %d", name, s.Name, n, m.Cases)})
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
	facts := newFacts("Setting")
	var policies policyList
	for _, run := range r.Runs() {
		if policies.index(run.Policy.Name) < 0 {
			policies = append(policies, run.Policy)
		}
		s := run.Recording
		for _, fact := range [][2]string{
			{"Models", strings.Join(run.Models, ", ")}, {"Started", show.If(s.Started != 0, s.Started.String())},
			{"Dataset version", s.DatasetVersion}, {"SDK version", s.SDKVersion},
			{"SHA-256 of the policy", run.PolicySHA256},
			{"SHA-256 of the catalogue", show.If(len(s.Catalogue) > 0, run.CatalogueSHA256)},
		} {
			if fact[1] != "" {
				facts.add(fact[0]+show.If(len(r.Others) > 0, ", "+run.Name), fact[1])
			}
		}
	}
	facts.add("Version of replay", r.Version)
	facts.add("SHA-256 of the dataset", r.DatasetSHA256)
	facts.add("SHA-256 of the report", r.SHA256)
	return doc.Section("Provenance", doc.Fold("Policies", policyKeys(policies)),
		doc.Fold("Files, versions and digests", facts.Table, fileTable(r.Files)))
}

func (r decisions) headline() doc.Headline {
	if len(r.Comparisons) == 0 || len(r.Comparisons) != len(r.Others) {
		return doc.Headline{Text: "Policy " + r.outcomes()}
	}
	// Of several runs, the headline sets the best of the others against the first.
	best := 0
	for i := range r.Others {
		if r.Others[i].Metrics.Correct > r.Others[best].Metrics.Correct {
			best = i
		}
	}
	ahead, behind := &r.DecisionRun, &r.Others[best]
	if behind.Metrics.Correct > ahead.Metrics.Correct {
		ahead, behind = behind, ahead
	}
	a, b, cases := ahead.Metrics.Correct, behind.Metrics.Correct, show.Count(r.Metrics.Cases, "case")
	lead := show.If(len(r.Others) > 1, report.Sprintf("Of %d runs, ", len(r.Others)+1))
	const clearBelow = 0.05
	switch chance := r.Comparisons[best].P; {
	case a == b:
		return doc.Headline{Text: report.Sprintf("%s%s and %s are level: each gets %d of %s right.", lead, ahead.Name,
			behind.Name, a, cases)}
	case chance > clearBelow:
		return doc.Headline{Tone: doc.Caution,
			Text: report.Sprintf("%s%s does better than %s, with %d of %s right against %d, but so small a lead may "+
				"be chance.",
				lead, ahead.Name, behind.Name, a, cases, b)}
	}
	return doc.Headline{Text: report.Sprintf("%s%s is clearly better than %s, with %d of %s right against %d.", lead,
		ahead.Name, behind.Name, a, cases, b)}
}

// outcomes says what became of the first run's cases, in figures that add up to their number. A
// review is right where the label asks for one, so the reviews alone would not.
func (r decisions) outcomes() string {
	m := r.Metrics
	text := report.Sprintf("%s gets %d of %s right (%s)", r.title(&r.DecisionRun), m.Correct,
		show.Count(m.Cases, "case"), show.Share(m.Correct, m.Cases))
	text += show.If(r.router == decision.Cascade, report.Sprintf(" and escalates %d", m.Escalated))
	if m.USD != nil {
		text += ", for " + r.money.USD(*m.USD)
	}
	wrong := m.Automatic - m.AutomaticCorrect
	var rest []string
	for _, part := range []struct {
		cases int64
		words string
	}{
		{wrong, "decides %d wrongly"},
		{m.Cases - m.Correct - wrong - m.APIErrors, "sends %d to review needlessly"},
		{m.APIErrors, "loses %d to failed calls"},
	} {
		if part.cases > 0 {
			rest = append(rest, report.Sprintf(part.words, part.cases))
		}
	}
	return text + "." + show.If(len(rest) > 0, " It "+show.List(rest)+".")
}
