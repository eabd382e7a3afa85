package charts

import (
	"cmp"
	"math"
	"slices"
	"strings"

	"github.com/replay/replay/charts/internal/doc"
	"github.com/replay/replay/charts/internal/show"
	"github.com/replay/replay/model"
	"github.com/replay/replay/model/report"
)

// A run is the main job's record, while it is laid out.
type run struct {
	*report.Run
	policyList
	money show.Money
	// byForecast is set if the page leads with a forecast, and not with the same work.
	byForecast bool
}

func runPage(record *report.Run) *doc.Document {
	var costs []model.USD
	for _, a := range record.Arms {
		costs = append(costs, a.KnownUSD)
	}
	r := run{Run: record, policyList: record.Provenance.Policies, money: show.MoneyFor(costs...)}
	r.byForecast = r.forecasting()
	d := &doc.Document{Kind: "run", Title: "Cost of " + r.name(r.Subject), Sheet: r.sheet()}
	d.Add(r.forTerminal(), r.forMarkdown(), r.forHTML(), provenance(&r.Header, &r.Provenance))
	return d
}

// requested is what the user's flags asked for, which a terminal never holds back.
func (r run) requested() doc.Block {
	return doc.Only(doc.Everywhere, r.ceiling(), r.groups(), r.hypotheses())
}

// sameWork opens the details, all of whose figures hold the work fixed.
func (r run) sameWork() doc.Block {
	return doc.Section("What "+r.name(r.Subject)+" saves on the same work",
		doc.Asidef("From here on, every figure is for the same work: the recorded calls and tokens, with the cache "+
			"replayed."),
		scope(&r.Traces, &r.Provenance), r.coverage(), r.verdicts(), r.doubts(), r.pooled(), r.accuracy())
}

func (r run) forTerminal() doc.Block {
	return doc.Only(doc.Terminal, r.answer(), r.requested(), doc.Warnings(r.Notes), doc.Details(
		r.change().section(), r.forecasts(), r.sameWork(), r.armTable(), r.partTable(), r.reasonLines(),
		doc.Section("Notes", doc.Remarks(r.Notes)),
	))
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
		r.answer(), r.requested(),
		doc.Fold(notesTitle(r.Notes), doc.Notes(r.Notes)),
		doc.Fold("Every baseline and arm", r.forecasts(), r.sameWork(), r.armTable(), r.partTable()),
		doc.Fold("Switches, and the calls needed to repay one", r.switchTable(), r.breakEvenTable()),
		doc.Fold("Why the gate decided as it did", r.reasonTable()),
		doc.Only(doc.Everywhere, comparisons...), r.details(),
	)
}

// notesTitle says, on a closed fold, that there are warnings inside.
func notesTitle(notes []report.Note) string {
	warnings := len(notes) - len(doc.Remarks(notes))
	return "Notes" + show.If(warnings > 0, " and "+show.Count(warnings, "warning"))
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
		r.answer(), doc.Warnings(r.Notes), r.change().section(), r.forecasts(), r.sameWork(),
		doc.Section("Cost by arm and part", doc.Charts{r.costChart()}, r.armTable(),
			doc.Fold("Cost by part, in figures", r.partTable())),
		r.requested(),
		doc.Section("Break-even", r.breakEvenCharts(),
			doc.Fold("Calls needed to repay a switch, in figures", r.breakEvenTable())),
		doc.Section("Switch counts", doc.Charts{r.switchChart(), r.reasonChart()}, r.switchTable(),
			doc.Fold("Reasons, in figures", r.reasonTable())),
		doc.Section("Where the same-work saving comes from", doc.Charts{r.cumulativeChart()}, r.causeCharts()),
		doc.Section("Notes", doc.Remarks(r.Notes)),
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

// coverage says on how much of the traces a partial result rests.
func (r run) coverage() doc.Block {
	var worst *report.Comparison
	for i := range r.Comparisons {
		if c := &r.Comparisons[i]; c.Partial && (worst == nil || c.Coverage.Complete < worst.Coverage.Complete) {
			worst = c
		}
	}
	if worst == nil {
		return nil
	}
	c := worst.Coverage
	text := report.Sprintf("Partial result: %d of %s could be priced in full.", c.Complete,
		show.Count(r.Traces.Sessions, "session"))
	var estimate string
	if a := r.Arm(report.Recorded); a != nil && a.Estimate != nil {
		estimate = "The recorded bill is " + inWords(r.money, a.ArmCost) + ", and unlikely above " +
			roughly(a.Estimate.HighUSD, a.KnownUSD) + "."
	}
	return doc.Paragraph{Tone: doc.Caution, Text: sentences(text,
		show.If(c.LeftOut > 0, report.Sprintf("%d had to be left out for lack of a price.", c.LeftOut)),
		show.If(c.Incomplete > 0, "The rest are compared on their known parts."), "A cost after >= is a lower bound.",
		estimate)}
}

// roughly gives an estimate in whole dollars, unless those would be too coarse to set it apart
// from the known cost.
func roughly(estimate, known model.USD) string {
	if dollars := math.Round(estimate.Float()); dollars >= 100 && dollars > known.Float() {
		return report.Sprintf("$%.0f", dollars)
	}
	return show.MoneyFor(known).USD(estimate)
}

// forecasts gives the range of each arm's forecast, and the forecast of each comparison.
func (r run) forecasts() doc.Block {
	if !r.byForecast {
		return nil
	}
	verdicts, doubts := doc.NewTable(), doc.List{}
	for _, c := range r.shown() {
		v := r.finding(c)
		verdicts.Add(slices.Concat([]doc.Cell{doc.Text("", r.against(c))}, v.cells(), []doc.Cell{
			doc.Figure("Saving", show.RoughUSD(v.usd)).If(v.pct != nil), doc.Text("Result", string(v.result)),
		})...).Tone = resultTones[v.result]
		if v.why != "" {
			doubts = append(doubts, r.against(c)+": inconclusive, as "+v.why+".")
		}
	}
	arms := doc.NewTable()
	for _, a := range r.Arms {
		if f := a.Forecast; f != nil && a.Name != report.Recorded {
			r.row(arms, "Arm", a.Name,
				doc.Figure("Forecast", r.forecastFigure(&a)),
				doc.Figure("95% range", show.RoughUSD(f.LowUSD)+" to "+show.RoughUSD(f.HighUSD)).If(usesCurve(f)),
				doc.Percent("Moved calls that live runs cover", &f.CalibratedPct).If(r.Provenance.CalibrationSHA256 != ""),
			)
		}
	}
	return doc.Section("The forecast", verdicts, doubts, arms)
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
		return doc.Textf("Ceiling: even with hindsight, no choice of tiers that meets each signal costs less than %s.",
			report.FixedStrong)
	}
	return doc.Textf("Ceiling: with hindsight, the cheapest tiers that meet each signal save %s (%s) against %s for "+
		"the same work.%s",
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
		return report.Sprintf(" %s cannot be measured against that, because it underserves %s of calls where "+
			"hindsight underserves %s.",
			r.name(r.Subject), show.Percent(subject.UnderservedPct), show.Percent(hindsight.UnderservedPct))
	case *r.Ceiling.CapturedPct < 0:
		return report.Sprintf(" %s captures none of that.", r.name(r.Subject))
	case *r.Ceiling.CapturedPct > 100:
		return report.Sprintf(" %s saves more than that, which takes something other than the choice of tiers, such "+
			"as a lower effort.", r.name(r.Subject))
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
	row := r.policyList.row(t, title, arm, cells...)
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
