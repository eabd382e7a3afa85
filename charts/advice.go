package charts

import (
	"slices"

	"github.com/replay/replay/charts/internal/doc"
	"github.com/replay/replay/charts/internal/show"
	"github.com/replay/replay/model"
	"github.com/replay/replay/model/report"
)

// advice is a record with the way in which its amounts are shown.
type advice struct {
	*report.Advice
	money show.Money
}

func advicePage(record *report.Advice) *doc.Document {
	a := advice{record, show.MoneyFor(record.Spend.KnownUSD)}
	d := &doc.Document{Kind: "advice", Title: "Where the money went, and what would save it", Sheet: a.sheet()}
	d.Add(a.headline())
	if a.RepricedUSD.Sign() == 0 {
		d.Add(doc.Paragraph{Tone: doc.Caution, Text: "There is no advice, since none of these calls has a known cost."}, a.scope())
	} else {
		d.Add(doc.Only(doc.HTML, a.summaryCards()), a.safeAdvice(), a.adviceToTry(), a.scope(),
			a.causeSection(), a.placeSection(), a.leverSection(), a.togetherSection())
	}
	d.Add(a.noteSection(), provenance(&a.Header, &a.Provenance))
	return d
}

// scope leaves out the keys of the advised policy, which have their own place.
func (a advice) scope() doc.Paragraph {
	p := a.Provenance
	p.Policies = nil
	return scope(&a.Traces, &p)
}

// noteSection spares a terminal the notes that its other sections cover.
func (a advice) noteSection() doc.Block {
	brief := slices.DeleteFunc(slices.Clone(a.Notes), func(n report.Note) bool { return n.Code == "estimated-signals" || n.Code == "missing-summaries" })
	return doc.Section("Notes", doc.Only(doc.Terminal, doc.Notes(brief)), doc.Only(doc.Markdown|doc.HTML, doc.Notes(a.Notes), publishedSources(a.Published)))
}

// round shows an amount in running text, where cents would claim a precision that it lacks.
func (a advice) round(amount model.USD) string {
	if dollars := amount.Float(); dollars >= 20 {
		return report.Sprintf("$%.0f", dollars)
	}
	return a.money.USD(amount)
}

// spansAWeek reports whether enough days were counted to speak of a month.
func (a advice) spansAWeek() bool { return a.Spend.Days >= 7 }

func (a advice) headline() doc.Headline {
	s := &a.Spend
	sessions := show.Count(a.Traces.Sessions, a.kindOfSession())
	if s.USD == nil && s.KnownUSD.Sign() == 0 {
		return doc.Headline{Tone: doc.Caution, Text: "The cost of " + sessions + " is UNKNOWN. The notes say what it lacks."}
	}
	text := "At API prices, " + sessions + " cost " + show.If(s.USD == nil, "at least ") + a.money.USD(s.KnownUSD) +
		" in " + show.Count(s.Days, "day") + show.If(a.spansAWeek(), ", or "+a.round(s.Per30DaysUSD)+" per 30 days") + "."
	if len(s.Causes) > 0 && s.KnownUSD.Sign() > 0 {
		text += " The largest part, " + a.shareOfBill(s.Causes[0].USD) + ", went on " + causeOf(s.Causes[0].Name).name + "."
	}
	return doc.Headline{Text: text}
}

func (a advice) kindOfSession() string {
	switch a.Traces.SyntheticSessions {
	case 0:
		return "session"
	case a.Traces.Sessions:
		return "synthetic session"
	}
	return "real and synthetic session"
}

func (a advice) shareOfBill(amount model.USD) string {
	return show.Percent(report.Percent(amount.Float(), a.Spend.KnownUSD.Float()))
}

// saves gives "would have saved $37 (0.9%)", by the user's live runs if they cover the lever.
func (a advice) saves(l *report.Lever) string {
	if f := l.Forecast; f != nil {
		return "might have saved " + a.round(f.SavingUSD) + " (" + show.Percent(f.SavingPct) + ") by your live runs"
	}
	verb := "would have saved "
	if l.Evidence != report.SameWork {
		verb = "might have saved "
	}
	return verb + a.round(l.SavingUSD) + " (" + show.Percent(l.SavingPct) + ")"
}

// members gives the levers of which Together is made, the greatest saving first.
func (a advice) members() (members []*report.Lever) {
	for i := range a.Levers {
		if slices.Contains(a.Together.Includes, a.Levers[i].Name) {
			members = append(members, &a.Levers[i])
		}
	}
	return members
}

// safest gives the change to lead with among those that leave the work as it is, or nil if none
// saves. A recommended one goes first, and then one that needs no proxy.
func (a advice) safest() (best *report.Lever) {
	for i := range a.Levers {
		l := &a.Levers[i]
		if l.Evidence != report.SameWork || l.SavingUSD.Sign() <= 0 {
			continue
		}
		if best == nil || l.Recommended && !best.Recommended || l.Recommended == best.Recommended && needsProxy(best) && !needsProxy(l) {
			best = l
		}
	}
	return best
}

func (a advice) safeAdvice() doc.Paragraph {
	switch l := a.safest(); {
	case l == nil:
		return doc.Textf("No change to the billing alone would have saved money.")
	case l.Recommended:
		return doc.Paragraph{Tone: doc.Good, Text: "Safe, since only the billing changes: " + lowerFirst(l.Title) + ". That " + a.saves(l) + ". " + howToTurnOn(l)}
	default:
		return doc.Textf("No change to the billing alone is proven to save money. The best is to %s. That %s, but %s.", lowerFirst(l.Title), a.saves(l), l.Why)
	}
}

// toTry gives the members of Together that may change the work.
func (a advice) toTry() []*report.Lever {
	return slices.DeleteFunc(a.members(), func(l *report.Lever) bool { return l.Evidence == report.SameWork })
}

// adviceToTry names the changes that may save more, and says what they rest on.
func (a advice) adviceToTry() doc.Block {
	const condition = "hold only if the agent does the same work, and as well, which only live runs can show:"
	var list doc.List
	for _, l := range a.toTry() {
		list = append(list, l.Title+": "+a.saves(l)+". "+howToTurnOn(l))
	}
	opening := "Worth a trial, but not certain. These savings " + condition
	switch {
	case len(list) == 0:
		return doc.Textf("No change of model or of compaction is proven to save money.")
	case !slices.ContainsFunc(a.toTry(), func(l *report.Lever) bool { return l.Evidence != report.Calibrated }):
		opening = "Worth a trial, if you accept the quality that your live runs showed, which the notes give:"
	case a.HeldOutSessions == 0:
		opening = "There are too few sessions to be sure. These savings also " + condition
	}
	return doc.Only(doc.Everywhere, doc.Paragraph{Tone: doc.Caution, Text: opening}, list)
}

// summaryCards set the bill beside the sure saving and the unsure one.
func (a advice) summaryCards() *doc.Table {
	t := doc.NewTable("What", "Amount", "Per 30 days", "Share of the bill", "95% interval", "Sessions", "Calls", "Evidence")
	t.Cards = true
	monthly := func(amount model.USD) string { return show.If(a.spansAWeek(), a.money.USD(amount)) }
	t.Add("The bill", a.money.Cost(a.Spend.ArmCost), monthly(a.Spend.Per30DaysUSD), "", "", show.Int(a.Traces.Sessions), show.Int(a.Traces.Calls), "recorded")
	add := func(title string, l *report.Lever) {
		amount, perMonth, pct, interval := l.SavingUSD, monthly(l.Per30DaysUSD), l.SavingPct, l.CIPct
		if f := l.Forecast; f != nil {
			amount, perMonth, pct, interval = f.SavingUSD, "", f.SavingPct, f.CIPct
		}
		_, tone := verdict(l)
		t.Add(title, a.money.USD(amount), perMonth, show.Percent(pct), show.If(interval != nil, show.Interval(interval)), "", "", evidenceWords[l.Evidence]).Tone = tone
	}
	if l := a.safest(); l != nil && l.Recommended {
		add("A safe change saves", l)
	}
	if len(a.toTry()) > 0 {
		add("The advised changes might save", &a.Together)
	}
	return t
}

// sheet has a row for each cause, group and lever, so that one file holds all of the report's amounts.
func (a advice) sheet() doc.Sheet {
	s := doc.Sheet{Columns: []string{
		"section", "name", "known_usd", "main_cause", "evidence", "recommended", "saving_usd", "saving_pct", "ci_low_pct", "ci_high_pct",
		"held_out_saving_pct", "held_out_ci_low_pct", "held_out_ci_high_pct", "forecast_saving_usd", "why_not", "settings",
	}}
	add := func(values ...any) { s.Add(append(values, make([]any, len(s.Columns)-len(values))...)...) }
	addLever := func(section string, l *report.Lever) {
		heldOut, forecast := new(report.Estimate), (*model.USD)(nil)
		if l.HeldOut != nil {
			heldOut = l.HeldOut
		}
		if l.Forecast != nil {
			forecast = &l.Forecast.SavingUSD
		}
		add(slices.Concat(
			[]any{section, l.Name, l.ArmUSD, nil, string(l.Evidence), l.Recommended, l.SavingUSD, l.SavingPct}, ends(l.CIPct),
			[]any{heldOut.SavingPct}, ends(heldOut.CIPct), []any{forecast, l.Why, show.Settings(l.Settings)})...)
	}
	for i := range a.Levers {
		addLever("lever", &a.Levers[i])
	}
	addLever("together", &a.Together)
	for _, c := range a.Spend.Causes {
		add("cause", c.Name, c.USD)
	}
	addGroups := func(section string, groups []report.Spender) {
		for _, g := range groups {
			add(section, g.Value, g.KnownUSD, mainCause(&g).Name)
		}
	}
	for _, spenders := range []report.Spenders{a.Spend.Weeks, a.Spend.Projects, a.Spend.Models, a.Spend.Sessions} {
		addGroups(spenders.Label, spenders.Groups)
	}
	if by := a.Spend.By; by != nil {
		addGroups("by-"+by.Label, by.Groups)
	}
	return s
}

// ends gives the two cells of an interval.
func ends(interval *[2]float64) []any {
	if interval == nil {
		return []any{nil, nil}
	}
	return []any{interval[0], interval[1]}
}
