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

// A finding is a saving as a page leads with it: by the forecast, or for the same work.
type finding struct {
	forecast bool
	usd      model.USD
	pct      *float64
	interval *[2]float64
	chance   *float64 // that it saves; nil in a report from before release 1.2
	result   report.Result
	why      string // it is inconclusive
}

// findingOf takes the figures of a forecast, if there is one and the page leads with it. The judge's
// result and the chance go with the figures for the same work too.
func findingOf(sameWork report.Estimate, f *report.ForecastSaving, forecast bool) finding {
	v := finding{usd: sameWork.SavingUSD, pct: sameWork.Pct(), interval: sameWork.CIPct}
	if f == nil {
		return v
	}
	if forecast {
		v = finding{forecast: true, usd: f.SavingUSD, pct: f.Pct(), interval: f.CIPct}
	}
	if f.Basis != "" && sameWork.CIPct == nil {
		v.interval = nil // with so few sessions, it would leave out how much they differ
	}
	if forecast || f.Basis != "" {
		v.result, v.why = f.Result, f.Why
	}
	// Where nothing changes, or there is no interval, a chance would say more than is known.
	if v.interval != nil && v.usd.Sign() != 0 && (forecast || agrees(orNaN(f.ChancePct), v.interval)) {
		v.chance = f.ChancePct
	}
	return v
}

// agrees reports whether a chance can stand beside a 95% interval of the same work. The two are worked
// out in different ways, and where the chance claims more than the interval allows it is left out.
func agrees(chance float64, interval *[2]float64) bool {
	const tail = 2.5
	return (chance <= 100-tail || interval[0] >= 0) && (chance >= tail || interval[1] <= 0)
}

// allowsForWork reports whether a forecast of release 1.2 or later is more than the same work.
func allowsForWork(f *report.ForecastSaving) bool {
	return f != nil && f.Basis != "" && f.Basis != report.BasisSameWork
}

// usesCurve reports whether an arm's forecast has a range. Before release 1.2 that took live runs.
func usesCurve(f *report.Forecast) bool { return f != nil && f.LowUSD != f.HighUSD }

// kindOfCost titles a column of costs, and basisOf says the same in a sentence.
func kindOfCost(forecast bool) string { return cmp.Or(show.If(forecast, "Forecast"), "Same work") }

func basisOf(forecast bool) string {
	return cmp.Or(show.If(forecast, "by the forecast"), "for the same work")
}

// changeInCost words a saving. A forecast gets two figures.
func changeInCost(pct *float64, forecast bool) string {
	if forecast {
		return show.RoughSaved(pct)
	}
	return show.Saved(pct)
}

func (v finding) size() string {
	if v.pct != nil && *v.pct == 0 && v.usd.Sign() != 0 {
		return "almost same"
	}
	return changeInCost(v.pct, v.forecast)
}

func (v finding) span() string {
	if v.forecast {
		return show.RoughBetween(v.interval)
	}
	return show.SavedBetween(v.interval)
}

// than gives "15% less than b", or "the same as b".
func (v finding) than(baseline string) string {
	switch {
	case v.pct == nil:
		return "an amount that cannot be compared with " + baseline
	case v.usd.Sign() == 0:
		return "the same as " + baseline
	case *v.pct == 0:
		return "almost the same as " + baseline
	}
	return v.size() + " than " + baseline
}

// sureness follows a figure in a sentence: " (9.0% to 21% less)".
func (v finding) sureness() string {
	return show.If(v.interval != nil && v.usd.Sign() != 0, " ("+v.span()+")")
}

func (v finding) cells() []doc.Cell {
	return []doc.Cell{
		doc.Figure(kindOfCost(v.forecast), v.size()),
		doc.Figure("95% range", v.span()).If(v.interval != nil),
		doc.Figure("Chance that it saves", show.Chance(v.chance)).If(v.chance != nil),
	}
}

var resultTones = map[report.Result]doc.Tone{report.Cheaper: doc.Good, report.Dearer: doc.Bad,
	report.Inconclusive: doc.Caution}

// muchIsUnpriced reports whether calls with no price hold more than a twentieth of the tokens.
func muchIsUnpriced(tokensPct *float64) bool { return orNaN(tokensPct) > 5 }

// usableEstimate gives a cost's estimate, unless it leaves out so much that "about" would mislead.
func usableEstimate(e *report.CostEstimate, unpricedTokensPct *float64) *report.CostEstimate {
	if muchIsUnpriced(unpricedTokensPct) {
		return nil
	}
	return e
}

// costInOneFigure words a bill in every job: exact, "about", or "at least" where no estimate can be had.
func costInOneFigure(money show.Money, cost report.ArmCost, usable *report.CostEstimate) string {
	if usable != nil {
		return "about " + show.RoughUSD(usable.USD)
	}
	return inWords(money, cost)
}

// alarms gives what must never be left for the details: made-up data, calls with no price, and a
// fall in quality that live runs measured.
func alarms(t *report.Traces, f *report.Forecast) (sentences []string) {
	if f != nil && orNaN(f.AcceptancePP) < 0 {
		sentences = append(sentences, report.Sprintf("In your live runs, acceptance fell by %.1f points.", -*f.AcceptancePP))
	}
	switch t.SyntheticSessions {
	case 0:
	case t.Sessions:
		sentences = append(sentences, "The sessions are synthetic, so these figures say nothing about real use.")
	default:
		sentences = append(sentences, report.Sprintf("%d of %d sessions are synthetic.", t.SyntheticSessions, t.Sessions))
	}
	if muchIsUnpriced(t.UnpricedTokensPct) {
		sentences = append(sentences, "Calls with no price hold "+show.Rough(t.UnpricedTokensPct)+
			" of the tokens; the bill leaves them out.")
	}
	return sentences
}

// notesOf joins the text of the notes that have one of these codes.
func notesOf(notes []report.Note, codes ...string) (text string) {
	for _, note := range notes {
		if slices.Contains(codes, note.Code) {
			text = sentences(text, note.Text)
		}
	}
	return text
}

func sentences(all ...string) string {
	return strings.Join(slices.DeleteFunc(all, func(s string) bool { return s == "" }), " ")
}

// mayAskJev reports whether a policy has a gate or rules, and does not only pull levers.
func mayAskJev(p report.Policy) bool { return p.Keys["routing"] != "off" || p.Keys["rules"] != "" }

// smallPrint ends a first screen with what its figures rest on.
func smallPrint(t *report.Traces, p *report.Provenance, remarks ...string) doc.Block {
	var estimated string
	if s := t.Signals; s.Estimated > 0 && slices.ContainsFunc(p.Policies, mayAskJev) {
		estimated = "Jev's answers are estimated" + show.If(s.Recorded+s.Missing > 0,
			" on "+show.Share(s.Estimated, s.Recorded+s.Estimated+s.Missing)+" of turns") + "."
	}
	text := sentences(sentences(remarks...), estimated, show.If(t.UnmarkedTurns > 0, "Some turns are estimated from pauses."),
		strings.TrimSpace(changes(p)))
	return doc.Only(doc.Everywhere,
		doc.Only(doc.FirstScreen, doc.Asidef("%s", sentences(text, "--details says more."))),
		doc.Details(doc.Asidef("%s", text)))
}

// forecastSource says what a forecast adds to the same work, and on whose evidence.
func forecastSource(f *report.Forecast, p *report.Provenance) string {
	const opening = "The forecast adds the change in work that "
	switch {
	case p.CalibrationSHA256 == "" || f != nil && f.Basis == report.BasisPublished:
		return opening + "published runs of these models show."
	case f == nil || f.CalibratedPct >= 100:
		return opening + "your live runs showed."
	}
	return opening + "your live runs showed; they cover " + show.Percent(&f.CalibratedPct) + " of the calls moved."
}

const (
	compactionCaveat = "Compacting earlier changes what the model sees, so the work and its quality may change too."
	underservedMeans = "A call is underserved if it runs below the tier that Jev, the router's classifier, asked for"
)
