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

// standing splits the subject's comparisons into those that the headline gives and the rest.
// If the leading baselines are only fixed arms, or there are none, it gives every comparison, so
// that naming fixed-strong cannot hide fixed-balanced.
func (r run) standing() (leading, rest []*report.Comparison) {
	for _, c := range r.shown() {
		switch {
		case c.Arm != r.Subject:
		case r.leadsWith(c.Baseline) && c.Baseline != report.FixedStrong && c.Baseline != report.FixedBalanced:
			leading = append(leading, c)
		default:
			rest = append(rest, c)
		}
	}
	if len(leading) == 0 {
		return rest, nil
	}
	return leading, rest
}

// leadsWith reports whether a baseline is one that the user cares most about. Those are the ones
// named with --baseline, or else any further policies.
func (r run) leadsWith(baseline string) bool {
	if len(r.Baselines) > 0 {
		return slices.Contains(r.Baselines, baseline)
	}
	return r.index(baseline) >= 0
}

// routes reports whether the subject chooses among tiers, and does not only pull levers.
func (r run) routes() bool { return r.index(r.Subject) != 0 || r.cast[0].Keys["routing"] != "off" }

var resultTones = map[report.Result]doc.Tone{report.Cheaper: doc.Good, report.Dearer: doc.Bad, report.Inconclusive: doc.Caution}

// headline gives the subject's result against the leading baselines. It is good or bad news
// only if all agree.
func (r run) headline() doc.Headline {
	if r.foundNothingToRoute() {
		return doc.Headline{Tone: doc.Caution, Text: r.name(r.Subject) + " routes none of these calls, so there is nothing to compare. The notes say why."}
	}
	leading, _ := r.standing()
	var tone doc.Tone
	for i := range leading {
		leading[i] = r.verdict(leading[i])
		if tone = cmp.Or(tone, resultTones[leading[i].Result]); tone != resultTones[leading[i].Result] {
			tone = doc.Caution
		}
	}
	return doc.Headline{Text: r.basis() + ", " + r.name(r.Subject) + " is " + cmp.Or(r.clauses(leading), "compared with nothing") + ".", Tone: tone}
}

// foundNothingToRoute reports whether every arm served the calls as they were recorded, as happens
// to those of a provider that has no ladder. To call the arms equal would then mislead.
func (r run) foundNothingToRoute() bool {
	differs := func(c report.Comparison) bool { return c.Baseline != report.Recorded && c.SavingUSD.Sign() != 0 }
	return r.routes() && r.Traces.Calls > 0 && r.Traces.RoutedCalls == 0 && !slices.ContainsFunc(r.Comparisons, differs)
}

// otherResults gives what the headline leaves out: the other baselines or, under a forecast,
// the same work.
func (r run) otherResults() doc.Paragraph {
	leading, rest := r.standing()
	switch {
	case r.foundNothingToRoute():
		return doc.Paragraph{}
	case r.forecasting():
		return doc.Paragraph{Text: "For the same work, it would be " + r.clauses(leading) + "."}
	}
	return doc.Paragraph{Text: show.If(len(rest) > 0, "It is "+r.clauses(rest)+".")}
}

// clauses words some results as a list. What is unclear goes last, where its "possibly" cannot
// be read into the rest.
func (r run) clauses(comparisons []*report.Comparison) string {
	var settled, unclear, incomparable []string
	for _, c := range comparisons {
		switch baseline := r.baselineName(c.Baseline); {
		case c.Sessions == 0 || c.SavingPct == nil:
			incomparable = append(incomparable, baseline)
		case c.Result == report.Inconclusive:
			unclear = append(unclear, clause(c, baseline))
		default:
			settled = append(settled, clause(c, baseline))
		}
	}
	if len(incomparable) > 0 {
		unclear = append(unclear, "not comparable with "+strings.Join(incomparable, " or "))
	}
	return show.List(append(settled, unclear...))
}

func (r run) baselineName(arm string) string {
	switch arm {
	case report.Recorded:
		return "the recorded bill"
	case report.Repriced:
		return "the recorded calls at these prices"
	}
	return r.name(arm)
}

func clause(c *report.Comparison, baseline string) string {
	switch {
	case c.SavingUSD.Sign() == 0 && c.Coverage.LeftOut > 0:
		return "no different from " + baseline + " in the " + show.Count(c.Sessions, "session") + " that both could price"
	case c.SavingUSD.Sign() == 0 && c.Partial:
		return "no different from " + baseline + " in the costs that are known"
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

// bill sets the subject's cost beside the recorded one, in dollars.
func (r run) bill() doc.Block {
	subject, recorded := r.Arm(r.Subject), r.Arm(report.Recorded)
	if subject == nil || recorded == nil {
		return nil
	}
	text := "The recorded bill is " + r.costInWords(recorded) + ". "
	if c := r.AgainstRecorded; c != nil && c.Coverage.LeftOut > 0 {
		return doc.Textf("%sThe whole cost of %s cannot be set beside it, because the two could not be priced alike in %s.",
			text, r.name(subject.Name), show.Count(c.Coverage.LeftOut, "session"))
	}
	if f := subject.Forecast; r.forecasting() {
		return doc.Paragraph{Text: text + "Under " + r.name(subject.Name) + " the forecast" + show.If(subject.USD == nil, " of the known costs") + " is " + r.forecastInWords(f) + "." +
			show.If(f.CalibratedPct < 100, " The calibration covers "+show.Percent(&f.CalibratedPct)+" of the calls that it moves; the others stay as replayed.")}
	}
	return doc.Paragraph{Text: text + "Under " + r.name(subject.Name) + " it would be " + r.costInWords(subject) + "." + whyNoForecast(subject.Forecast)}
}

// costInWords gives "$218.55" or, if only a lower bound is known, "at least $218.55; about
// $224; unlikely above $242".
func (r run) costInWords(a *report.Arm) string {
	text := inWords(r.money, a.ArmCost)
	if e := a.Estimate; e != nil {
		text += "; about " + roughly(e.USD, a.KnownUSD) + "; unlikely above " + roughly(e.HighUSD, a.KnownUSD)
	}
	return text
}

// inWords gives a cost as a sentence has it, with "at least" before a lower bound.
func inWords(money show.Money, cost report.ArmCost) string {
	return strings.Replace(money.Cost(cost), ">=", "at least", 1)
}

// roughly gives an estimate in whole dollars, unless those would be too coarse to set it apart
// from the known cost.
func roughly(estimate, known model.USD) string {
	if dollars := math.Round(estimate.Float()); dollars >= 100 && dollars > known.Float() {
		return report.Sprintf("$%.0f", dollars)
	}
	return show.MoneyFor(known).USD(estimate)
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
	rest := " The rest are compared on their known parts."
	if c.LeftOut > 0 {
		rest = report.Sprintf(" %d had to be left out for lack of a price", c.LeftOut) + show.If(c.Incomplete > 0, ", and the rest are compared on their known parts") + "."
	}
	return doc.Paragraph{Tone: doc.Caution, Text: report.Sprintf("Partial result: %d of %s could be priced in full.", c.Complete, show.Count(r.Traces.Sessions, "session")) + rest +
		" A cost after >= is a lower bound" + show.If(worst.AtEstimate != nil, `, and "about" adds an estimate of outputs that were logged only in part`) + "."}
}

func (r run) check() doc.Block {
	k := r.Check
	if k == nil {
		return nil
	}
	because := show.If(len(k.Reasons) > 0, ": "+strings.Join(k.Reasons, "; ")) + "."
	switch k.Outcome {
	case report.Passed:
		if k.Require == report.RequireNoDearer {
			because = report.Sprintf(": %s costs %s than %s.", r.name(r.Subject),
				cmp.Or(show.If(k.TolerancePct > 0, report.Sprintf("at most %v%% more", k.TolerancePct)), "no more"), show.List(k.Baselines))
		}
		return doc.Paragraph{Tone: doc.Good, Text: "The cost check passed" + because}
	case report.Failed:
		return doc.Paragraph{Tone: doc.Bad, Text: "The cost check failed" + because}
	}
	return doc.Paragraph{Tone: doc.Caution, Text: "The cost check lacks evidence" + because}
}
