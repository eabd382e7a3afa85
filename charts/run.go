package charts

import (
	"cmp"
	"strings"

	"github.com/replay/replay/charts/internal/doc"
	"github.com/replay/replay/charts/internal/show"
	"github.com/replay/replay/model"
	"github.com/replay/replay/model/report"
)

// A run is the main job's record, while it is laid out.
type run struct {
	*report.Run
	cast
	money show.Money
}

var glossary = doc.Asidef("An arm is one way of serving the same calls. A call is underserved if it ran below the tier that " +
	"Jev, the router's classifier, asked for: a risk to quality, which a replay cannot measure.")

func runPage(record *report.Run) *doc.Document {
	var costs []model.USD
	for _, a := range record.Arms {
		costs = append(costs, a.KnownUSD)
	}
	r := run{record, record.Provenance.Policies, show.MoneyFor(costs...)}
	d := &doc.Document{Kind: "run", Title: "Cost of " + r.name(r.Subject), Sheet: r.sheet()}
	d.Add(r.forTerminal(), r.forMarkdown(), r.forHTML(), provenance(&r.Header, &r.Provenance))
	return d
}

// opening is all that a reader needs who reads nothing else.
func (r run) opening() doc.Block {
	return doc.Only(doc.Everywhere, r.headline(), r.otherResults(), r.check(), r.bill(), r.risk(), r.compactionRisk(), r.coverage(), scope(&r.Traces, &r.Provenance))
}

func (r run) forTerminal() doc.Block {
	return doc.Only(doc.Terminal,
		r.opening(), r.change().section(), r.forecasts(), r.armTable(), glossary, r.partTable(),
		doc.Section("What "+r.name(r.Subject)+" saves", r.verdicts(), r.doubts(), r.pooled(), r.accuracy()),
		r.ceiling(), r.efforts(), r.reasonLines(), r.groups(), r.hypotheses(), doc.Section("Notes", doc.Notes(r.Notes)),
	)
}

func (r run) forMarkdown() doc.Block {
	if c := r.change(); c != nil {
		return c.comment()
	}
	var comparisons []doc.Block
	for _, c := range r.shown() {
		comparisons = append(comparisons, r.inFull(c))
	}
	return doc.Only(doc.Markdown,
		r.opening(), r.forecasts(), r.verdicts(), r.doubts(), r.pooled(), r.caveat(), r.accuracy(),
		doc.Section("Cost by arm", r.armTable(), r.ceiling()),
		r.efforts(),
		doc.Section("Calls needed to repay a switch", r.breakEvenTable()),
		doc.Section("Switches", r.switchTable()),
		r.hypotheses(),
		doc.Fold("Notes and warnings", doc.Notes(r.Notes), publishedSources(r.Published)),
		doc.Fold("Cost by part", r.partTable(), r.groups()),
		doc.Fold("Why the gate decided as it did", r.reasonTable()),
		doc.Only(doc.Everywhere, comparisons...), r.details(),
	)
}

func (r run) forHTML() doc.Block {
	var comparisons, sessions []doc.Block
	for _, c := range r.shown() {
		comparisons = append(comparisons, r.inFull(c))
		if c != r.AgainstRecorded {
			sessions = append(sessions, doc.Section(r.against(c), r.winnersAndLosers(c)))
		}
	}
	return doc.Only(doc.HTML,
		r.opening(), r.cards(), r.caveat(), r.accuracy(), r.change().section(), r.forecasts(),
		doc.Section("Cost by arm and part", doc.Charts{r.costChart()}, r.armTable(), glossary, r.ceiling(), doc.Fold("Cost by part, in figures", r.partTable())),
		r.groups(), r.efforts(),
		doc.Section("Break-even", r.breakEvenCharts(), doc.Fold("Calls needed to repay a switch, in figures", r.breakEvenTable())),
		doc.Section("Switch counts", doc.Charts{r.switchChart(), r.reasonChart()}, r.switchTable(), doc.Fold("Reasons, in figures", r.reasonTable())),
		doc.Section("Where the saving comes from", r.pooled(), doc.Charts{r.cumulativeChart()}, r.causeCharts()),
		r.hypotheses(),
		doc.Section("Notes", doc.Notes(r.Notes), publishedSources(r.Published)),
		doc.Section("Sessions that win and lose most", sessions...), doc.Section("Each comparison in full", comparisons...),
		doc.Section("Arms and simulator", r.details()),
	)
}

// shown lists the comparisons that a page gives: the record's, and that with the recorded bill.
func (r run) shown() (all []*report.Comparison) {
	for i := range r.Comparisons {
		all = append(all, &r.Comparisons[i])
	}
	if r.AgainstRecorded != nil && r.Comparison(report.Recorded) == nil {
		all = append(all, r.AgainstRecorded)
	}
	return all
}

func (r run) details() doc.Block {
	return doc.Only(doc.Everywhere,
		doc.Fold("Every arm's metrics", r.metrics(), r.counts()),
		doc.Fold("Back-test of the cache model", accuracyTable(r.Backtest)),
	)
}

func (r run) caveat() doc.Paragraph {
	risk := "Quality is not measured."
	if a := r.Arm(r.Subject); a != nil && a.UnderservedPct != nil {
		risk = report.Sprintf("Quality is not measured: %s serves %s of routed calls below the tier that their turn asked for.", r.name(a.Name), show.Percent(a.UnderservedPct))
	}
	return caveat(&r.Traces, r.Notes, r.money, risk)
}

// accuracy quotes the back-test, which synthetic sessions would flatter.
func (r run) accuracy() doc.Block {
	if len(r.Backtest) == 0 || r.Traces.SyntheticSessions > 0 {
		return nil
	}
	return doc.Paragraph{Text: backtestHeadline(r.Backtest).Text, Tone: doc.Quiet}
}

func (r run) ceiling() doc.Block {
	c := r.Ceiling
	switch {
	case c == nil:
		return nil
	case c.SavingUSD.Sign() <= 0:
		return doc.Textf("Ceiling: even with hindsight, no choice of tiers that meets each signal costs less than %s.", report.FixedStrong)
	}
	return doc.Textf("Ceiling: with hindsight, the cheapest tiers that meet each signal save %s (%s) against %s.%s",
		r.money.USD(c.SavingUSD), show.Percent(c.SavingPct), report.FixedStrong, r.captured())
}

// captured gives the subject's share of the ceiling. A subject that underserves more than
// hindsight does is not bound by that ceiling, so it has no share of it.
func (r run) captured() string {
	subject, hindsight := r.Arm(r.Subject), r.Arm(report.Hindsight)
	switch {
	case subject == nil || hindsight == nil || r.Ceiling.CapturedPct == nil:
		return ""
	case orNaN(subject.UnderservedPct) > orNaN(hindsight.UnderservedPct):
		return report.Sprintf(" %s cannot be measured against that, because it underserves %s of calls where hindsight underserves %s.",
			r.name(r.Subject), show.Percent(subject.UnderservedPct), show.Percent(hindsight.UnderservedPct))
	case *r.Ceiling.CapturedPct < 0:
		return report.Sprintf(" %s captures none of that.", r.name(r.Subject))
	case *r.Ceiling.CapturedPct > 100:
		return report.Sprintf(" %s saves more than that, which takes something other than the choice of tiers, such as a lower effort.", r.name(r.Subject))
	}
	return report.Sprintf(" %s captures %s of that.", r.name(r.Subject), show.Percent(r.Ceiling.CapturedPct))
}

func (r run) hypotheses() doc.Block {
	tones := map[string]doc.Tone{"supported": doc.Good, "refuted": doc.Bad}
	t := doc.NewTable()
	for _, h := range r.Hypotheses {
		t.Add(
			doc.Text("Hypothesis", h.ID+" "+h.Question),
			doc.Text("Verdict", strings.ReplaceAll(h.Verdict, "-", " ")),
			doc.Text("Evidence", h.Evidence),
		).Tone = cmp.Or(tones[h.Verdict], doc.Caution)
	}
	return doc.Section("Hypotheses", t)
}

// row adds a row for an arm to a table, and marks the subject's.
func (r run) row(t *doc.Table, title, arm string, cells ...doc.Cell) *doc.Row {
	row := r.cast.row(t, title, arm, cells...)
	row.Strong = arm == r.Subject
	return row
}

// about says in a few words what an arm is.
func (r run) about(arm string) string {
	if builtin, ok := builtinArms[arm]; ok {
		return builtin.about
	}
	if arm == r.Subject {
		return "the policy under test"
	}
	return "another policy"
}
