package charts

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"github.com/replay/replay/charts/internal/doc"
	"github.com/replay/replay/charts/internal/show"
	"github.com/replay/replay/model"
	"github.com/replay/replay/model/report"
)

// firstScreen says what the calls cost, what is wrong, and what to change.
func (a advice) firstScreen() []doc.Block {
	opening := a.opening()
	if a.RepricedUSD.Sign() == 0 {
		none := doc.Paragraph{Tone: doc.Caution, Text: "There is no advice, since none of these calls has a known cost."}
		return append(opening, none, doc.Warnings(a.Notes))
	}
	var steps doc.Steps
	for _, l := range a.members() {
		step := a.step(l)
		for _, part := range l.Includes {
			if i := slices.Index(a.Together.Includes, part); i >= 0 {
				step.Text += " It includes " + show.Int(i+1) + "."
			}
		}
		steps = append(steps, step)
	}
	return slices.Concat(opening, a.faults(), []doc.Block{
		a.caveat(), steps,
		doc.Only(doc.FirstScreen, a.closing("--details has every change that was tried.")), doc.Details(a.closing("")),
		a.breakdown(), doc.Warnings(a.Notes),
	})
}

// opening is one paragraph in a terminal, which has no lines to spare.
func (a advice) opening() []doc.Block {
	const subscription = "On a subscription you do not pay these prices."
	headline, alarming := a.headline(), sentences(alarms(&a.Traces, nil)...)
	return []doc.Block{
		doc.Only(doc.Terminal, doc.Headline{Text: sentences(headline.Text, alarming, subscription), Tone: headline.Tone}),
		doc.Only(doc.Markdown|doc.HTML, headline, doc.Asidef(subscription), doc.Paragraph{Tone: doc.Caution, Text: alarming}),
	}
}

func (a advice) headline() doc.Headline {
	s := &a.Spend
	if s.USD == nil && s.KnownUSD.Sign() == 0 {
		return doc.Headline{Tone: doc.Caution, Text: "The cost of " + show.Count(a.Traces.Sessions, "session") + " is UNKNOWN."}
	}
	estimate := usableEstimate(s.Estimate, a.Traces.UnpricedTokensPct)
	text := a.period() + " cost " + costInOneFigure(a.money, s.ArmCost, estimate) + " at API prices"
	if a.speaksOfMonths() && s.Days != 30 {
		about, amount := show.If(s.USD == nil, "at least "), s.KnownUSD
		if estimate != nil {
			about, amount = "about ", estimate.USD
		}
		text += " (" + about + show.RoughUSD(*s.Per30Days(amount)) + " a month)"
	}
	if len(s.Causes) > 0 && s.KnownUSD.Sign() > 0 {
		cause := causeOf(s.Causes[0].Name)
		text += ", " + a.shareOfBill(s.Causes[0].USD) + " of it for " +
			cmp.Or(show.If(cause.code == "carrying-context", "reading the conversation again"), cause.name)
	}
	return doc.Headline{Text: text + "."}
}

func (a advice) period() string {
	last := a.Traces.Last
	if until := a.Provenance.Until; until != nil && a.Provenance.Since != nil {
		last = *until - 1
	}
	date := last.UTC().In(zoneOf(&a.Provenance)).Format(time.DateOnly)
	switch a.Spend.Days {
	case 0:
		return "These undated calls"
	case 1:
		return "The calls of " + date
	}
	return report.Sprintf("The %d days to %s", a.Spend.Days, date)
}

// speaksOfMonths reports whether enough days were counted for that.
func (a advice) speaksOfMonths() bool { return a.Spend.Days >= 7 && a.Spend.Per30DaysUSD != nil }

// faults come before any lever, since a lever may save nothing until they are mended.
func (a advice) faults() (blocks []doc.Block) {
	var broken []report.Fault
	for _, f := range a.Faults {
		if f.Kind == report.BrokenCache {
			broken = append(broken, f)
			continue
		}
		blocks = append(blocks, doc.Paragraph{Tone: doc.Caution, Text: report.Sprintf(
			"Check your gateway first. Of its %d calls to %s, none shows a write at the long lifetime. "+
				"If it drops the request for one, the longer cache below will save nothing.", f.Calls, f.Value)})
	}
	if len(broken) == 0 {
		return blocks
	}
	const most = 3
	said := []string{"Fix the cache first."}
	for _, f := range broken[:min(most, len(broken))] {
		who := cmp.Or(show.If(f.Label != "", f.Label+" "+f.Value+"'s calls"), "calls")
		said = append(said, report.Sprintf("From %s to %s, %d of %s missed a cache that should have been warm. "+
			"That cost %s, or %s of their bill for those days.",
			f.First, f.Last, f.Calls, show.If(f.Label == "", "the ")+who, show.RoughUSD(f.USD), show.Rough(f.SharePct)))
	}
	if more := len(broken) - most; more > 0 {
		said = append(said, "The JSON report has "+show.Count(more, "more "+broken[0].Label)+".")
	}
	if others := broken[0].OthersPct; others != nil {
		said = append(said, "Elsewhere such misses are "+show.Rough(others)+".")
	}
	text := sentences(append(said, "A gateway or proxy may be dropping the cache.")...)
	return append([]doc.Block{doc.Paragraph{Tone: doc.Bad, Text: text}}, blocks...)
}

func (a advice) lever(name string) *report.Lever {
	if i := slices.IndexFunc(a.Levers, func(l report.Lever) bool { return l.Name == name }); i >= 0 {
		return &a.Levers[i]
	}
	return nil
}

// members gives the levers of which Together is made, the least risky first.
func (a advice) members() (members []*report.Lever) {
	for _, name := range a.Together.Includes {
		if l := a.lever(name); l != nil {
			members = append(members, l)
		}
	}
	return members
}

// caveat says why the list that follows is unsure, or why there is none.
func (a advice) caveat() doc.Block {
	switch {
	case len(a.members()) > 0 && a.HeldOutSessions == 0:
		return doc.Paragraph{Tone: doc.Caution, Text: "With " + show.Count(a.Traces.Sessions, "session") +
			" there are too few to be sure of anything. These changes would have saved in them:"}
	case len(a.members()) > 0:
		return nil
	}
	for i := range a.Levers {
		if l := &a.Levers[i]; a.finding(l).usd.Sign() > 0 && l.Why != "" {
			return doc.Textf("No change is shown to save money. To %s might save %s, but is unproven: %s.",
				lowerFirst(l.Title), a.saving(l), l.Why)
		}
	}
	return doc.Textf("No change that was tried would save money.")
}

func (a advice) step(l *report.Lever) doc.Step {
	// A report from before release 1.2 names no risk.
	risk := cmp.Or(l.Risk, show.If(l.Evidence != report.SameWork, "The work or its quality may change."))
	step := doc.Step{Text: sentences(l.Title+": saves "+a.saving(l)+a.sureness(l)+".", risk, a.aboutRouting(l))}
	if l.NeedsProxy() {
		step.Text += " It needs a proxy."
		return step
	}
	for _, s := range l.TurnOn {
		if step.Lines = append(step.Lines, pasteLine(s)); s.Also != "" {
			step.Lines = append(step.Lines, doc.Line{Words: "Also " + s.Also + "."})
		}
	}
	return step
}

func pasteLine(s report.AgentSetting) doc.Line {
	who := show.If(s.Guessed, "If you use ") + s.Agent + show.If(s.Version != "", " "+s.Version+"+")
	switch s.Where {
	case "":
		return doc.Line{Words: who + ": " + s.Setting}
	case report.InShell:
		return doc.Line{Words: who + ":", Code: "export " + s.Setting}
	}
	return doc.Line{Words: who + ", in " + s.Where + ":", Code: s.Setting}
}

// finding gives a lever's forecast, unless that is no more than the same work.
func (a advice) finding(l *report.Lever) finding {
	return findingOf(l.Estimate, l.Forecast, l.Forecast != nil && l.Forecast.Basis != report.BasisSameWork)
}

// amount gives "about $95.00 a month", or what was saved in the period if that is too short to scale.
func (a advice) amount(l *report.Lever) string {
	v, monthly := a.finding(l), l.Per30DaysUSD
	if v.forecast {
		monthly = l.ForecastPer30DaysUSD
	}
	inWords := func(amount model.USD) string {
		if l.Evidence == report.SameWork {
			return a.money.USD(amount)
		}
		return "about " + show.RoughUSD(amount)
	}
	if a.speaksOfMonths() && monthly != nil {
		return inWords(*monthly) + " a month"
	}
	return inWords(v.usd)
}

// saving gives that amount with what it rests on.
func (a advice) saving(l *report.Lever) string {
	return a.amount(l) + " " + basisOf(a.finding(l).forecast)
}

// sureness gives " (18%; range -2.0% to 45%; 81% chance of a saving)".
func (a advice) sureness(l *report.Lever) string {
	v := a.finding(l)
	parts := []string{show.Rough(v.pct)}
	if span := roughSpan(v.interval); span != "" {
		parts = append(parts, "range "+span)
	}
	if v.forecast && v.chance != nil {
		parts = append(parts, show.Chance(v.chance)+" chance of a saving")
	}
	return " (" + strings.Join(parts, "; ") + ")"
}

// roughSpan gives nothing if there is no interval, or both its ends round alike.
func roughSpan(interval *[2]float64) string {
	low, high := show.Rough(lowEnd(interval)), show.Rough(highEnd(interval))
	return show.If(low != high, low+" to "+high)
}

// aboutRouting keeps routing from being credited with what its models save, or with a classifier that sees ahead.
func (a advice) aboutRouting(l *report.Lever) string {
	strong := l.StrongOnly
	if strong == nil {
		return ""
	}
	return sentences(
		show.If(strong.SavingUSD.Sign() > 0,
			"For the same work it saves "+show.Percent(l.Pct())+", and its strong model alone "+show.Percent(strong.Pct())+"."),
		show.If(a.Traces.Signals.Estimated > 0, "It is flattered by signals that are estimated from hindsight."))
}

// closing says how the changes overlap, which rivals they have, and how to check them.
func (a advice) closing(hint string) (list doc.List) {
	members := a.members()
	if all := &a.Together; len(members) > 1 {
		which := cmp.Or(show.If(len(members) == 2, "1 and 2"), "1 to "+show.Int(len(members)))
		span := roughSpan(a.finding(all).interval)
		text := "Savings overlap: " + which + " together save " + a.saving(all) + show.If(span != "", " ("+span+")") + "."
		savesMore := func(l *report.Lever) bool { return a.finding(all).usd.Less(a.finding(l).usd) }
		if i := slices.IndexFunc(members, savesMore); i >= 0 {
			text += " That is less than " + show.Int(i+1) + " alone."
		}
		list = append(list, text)
	}
	for i, member := range members {
		if rivals := a.rivalsOf(member); rivals != "" {
			list = append(list, "In place of "+show.Int(i+1)+", "+rivals+".")
		}
	}
	if older := a.Spend.OlderSessions; older > 0 {
		hint = sentences("This leaves out "+show.Count(older, "older session")+": see --since.", hint)
	}
	if hint != "" {
		list = append(list, hint)
	}
	const bill = "replay bill --since 30d --against previous"
	switch same := "logs" + show.If(len(a.Provenance.Where) > 0, " and --where"); {
	case a.Spend.Days == 0:
		return list
	case len(members) == 0:
		return append(list, "To watch the bill, run on the same "+same+": "+bill)
	default:
		return append(list, "In a month, check on the same "+same+" with: "+bill)
	}
}

// rivalsOf names the recommended changes that yield to one.
func (a advice) rivalsOf(member *report.Lever) string {
	var rivals []string
	for _, l := range a.Levers {
		if l.YieldsTo != member.Name {
			continue
		}
		byItsModels := l.StrongOnly != nil && l.SavingUSD.Less(l.StrongOnly.SavingUSD.Times(2))
		rivals = append(rivals, show.If(l.NeedsProxy(), "have a proxy ")+lowerFirst(shortTitle(&l))+
			" ("+a.saving(&l)+show.If(byItsModels, ", mostly from its models")+")")
	}
	return strings.Join(rivals, ", or ")
}

// breakdown is on the first screen because the user asked for it.
func (a advice) breakdown() doc.Block {
	const most = 40
	if a.Spend.By == nil {
		return nil
	}
	return a.spenderTable(a.Spend.By, most)
}
