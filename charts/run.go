package charts

import (
	"cmp"
	"math"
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
	notes := doc.Notes(r.Notes)

	d := &doc.Document{Kind: "run", Title: "Cost of " + r.name(r.Subject), Sheet: r.sheet()}
	d.Add(r.coverage(), r.headline(), scope(&r.Traces, &r.Provenance), r.check())
	d.Add(doc.Only(doc.Terminal,
		r.armTable(), glossary, r.partTable(),
		doc.Section("What "+r.name(r.Subject)+" saves", r.verdicts(), r.doubts(), r.pooled(), r.accuracy()),
		r.ceiling(), r.reasonLines(), r.groups(), r.hypotheses(), doc.Section("Notes", notes),
	))
	d.Add(doc.Only(doc.Markdown,
		r.verdicts(), r.doubts(), r.pooled(), r.caveat(), r.accuracy(),
		doc.Section("Cost by arm", r.armTable(), r.ceiling()),
		doc.Section("Calls needed to repay a switch", r.breakEvenTable()),
		doc.Section("Switches", r.switchTable()),
		r.hypotheses(),
		doc.Fold("Notes and warnings", notes),
		doc.Fold("Cost by part", r.partTable(), r.groups()),
		doc.Fold("Why the gate decided as it did", r.reasonTable()),
	))
	d.Add(doc.Only(doc.HTML,
		r.cards(), r.caveat(), r.accuracy(),
		doc.Section("Cost by arm and part", doc.Charts{r.costChart()}, r.armTable(), glossary, r.ceiling(), doc.Fold("Cost by part, in figures", r.partTable())),
		r.groups(),
		doc.Section("Break-even", r.breakEvenCharts(), doc.Fold("Calls needed to repay a switch, in figures", r.breakEvenTable())),
		doc.Section("Switch counts", doc.Charts{r.switchChart(), r.reasonChart()}, r.switchTable(), doc.Fold("Reasons, in figures", r.reasonTable())),
		doc.Section("Where the saving comes from", r.pooled(), doc.Charts{r.cumulativeChart()}, r.causeCharts()),
		r.hypotheses(),
		doc.Section("Notes", notes),
	))
	d.Add(r.comparisons(), doc.Only(doc.HTML, doc.Section("Arms and simulator", r.details())), doc.Only(doc.Markdown, r.details()))
	d.Add(provenance(&r.Header, &r.Provenance))
	return d
}

func (r run) details() doc.Block {
	return doc.Only(doc.Everywhere,
		doc.Fold("Every arm's metrics", r.metrics(), r.counts()),
		doc.Fold("Back-test of the cache model", accuracyTable(r.Backtest)),
	)
}

// coverage opens a partial result, and says on how much of the traces it rests.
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
	return doc.Paragraph{Tone: doc.Caution, Text: report.Sprintf("Partial result: %d of %s could be priced in full.", c.Complete, show.Count(r.Traces.Sessions, "session")) +
		show.If(c.Incomplete > 0, report.Sprintf(" %d with an UNKNOWN cost are compared on their known parts.", c.Incomplete)) +
		show.If(c.LeftOut > 0, report.Sprintf(" %d that only one arm could price are left out.", c.LeftOut)) +
		" A cost after >= is a lower bound."}
}

var resultTones = map[report.Result]doc.Tone{report.Cheaper: doc.Good, report.Dearer: doc.Bad, report.Inconclusive: doc.Caution}

// headline gives the subject's result against each baseline. It is good or bad news
// only if all agree.
func (r run) headline() doc.Headline {
	var settled, unclear []string
	var tone doc.Tone
	for _, c := range r.Comparisons {
		if c.Arm != r.Subject {
			continue
		}
		if tone = cmp.Or(tone, resultTones[c.Result]); tone != resultTones[c.Result] {
			tone = doc.Caution
		}
		// What is unclear goes last, where its "possibly" cannot be read into the rest.
		if text := clause(&c, r.name(c.Baseline)); c.Result == report.Inconclusive {
			unclear = append(unclear, text)
		} else {
			settled = append(settled, text)
		}
	}
	return doc.Headline{Text: r.name(r.Subject) + " is " + cmp.Or(show.List(append(settled, unclear...)), "compared with nothing") + ".", Tone: tone}
}

func clause(c *report.Comparison, baseline string) string {
	switch {
	case c.Sessions == 0 || c.SavingPct == nil:
		return "not comparable with " + baseline
	case c.SavingUSD.Sign() == 0:
		return "equal in cost to " + baseline
	}
	size, than, amount := show.Percent(new(math.Abs(*c.SavingPct))), " cheaper than ", " less"
	if *c.SavingPct == 0 {
		size = "under 0.01%"
	}
	if c.SavingUSD.Sign() < 0 {
		than, amount = " dearer than ", " more"
	}
	if c.Result == report.Inconclusive {
		return "possibly" + than + baseline + " (" + size + amount + ", but inconclusive)"
	}
	return size + than + baseline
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

func (r run) check() doc.Block {
	if r.Check == nil {
		return nil
	}
	because := show.If(len(r.Check.Reasons) > 0, ": "+strings.Join(r.Check.Reasons, "; ")) + "."
	switch r.Check.Outcome {
	case report.Passed:
		return doc.Paragraph{Tone: doc.Good, Text: "The cost check passed" + because}
	case report.Failed:
		return doc.Paragraph{Tone: doc.Bad, Text: "The cost check failed" + because}
	}
	return doc.Paragraph{Tone: doc.Caution, Text: "The cost check lacks evidence" + because}
}

func (r run) ceiling() doc.Block {
	c := r.Ceiling
	switch {
	case c == nil:
		return nil
	case c.SavingUSD.Sign() <= 0:
		return doc.Textf("Ceiling: even with hindsight, no choice of tiers that meets each signal costs less than %s.", report.FixedStrong)
	}
	return doc.Textf("Ceiling: with hindsight, the cheapest tiers that meet each signal save %s (%s) against %s. %s captures %s of that%s.",
		r.money.USD(c.SavingUSD), show.Percent(c.SavingPct), report.FixedStrong, r.name(r.Subject), show.Percent(c.CapturedPct),
		show.If(orNaN(c.CapturedPct) > 100, ", which takes a lower effort or underserved calls"))
}

func (r run) hypotheses() doc.Block {
	tones := map[string]doc.Tone{"supported": doc.Good, "refuted": doc.Bad}
	t := doc.NewTable("Hypothesis", "Verdict", "Evidence")
	for _, h := range r.Hypotheses {
		t.Add(h.ID+" "+h.Question, strings.ReplaceAll(h.Verdict, "-", " "), h.Evidence).Tone = cmp.Or(tones[h.Verdict], doc.Caution)
	}
	return doc.Section("Hypotheses", t)
}
