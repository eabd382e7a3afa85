package charts

import (
	"cmp"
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
	t := doc.NewTable()
	t.Cards = true
	monthly := func(amount model.USD) doc.Cell { return doc.USD("Per 30 days", a.money, amount).If(a.spansAWeek()) }
	t.Add(
		doc.Text("What", "The bill"), doc.Figure("Amount", a.money.Cost(a.Spend.ArmCost)), monthly(a.Spend.Per30DaysUSD),
		doc.Int("Sessions", a.Traces.Sessions), doc.Int("Calls", a.Traces.Calls), doc.Text("Evidence", "recorded"),
	)
	add := func(title string, l *report.Lever) {
		amount, pct, interval := l.SavingUSD, l.SavingPct, l.CIPct
		if f := l.Forecast; f != nil {
			amount, pct, interval = f.SavingUSD, f.SavingPct, f.CIPct
		}
		_, tone := verdict(l)
		t.Add(
			doc.Text("What", title), doc.USD("Amount", a.money, amount), monthly(l.Per30DaysUSD).If(l.Forecast == nil),
			doc.Percent("Share of the bill", pct), doc.Figure("95% interval", show.Interval(interval)).If(interval != nil),
			doc.Text("Evidence", evidenceWords[l.Evidence]),
		).Tone = tone
	}
	if l := a.safest(); l != nil && l.Recommended {
		add("A safe change saves", l)
	}
	if len(a.toTry()) > 0 {
		add("The advised changes might save", &a.Together)
	}
	return t
}

// An adviceRow is a row of the CSV: a cause, a group or a lever.
type adviceRow struct {
	section, name, mainCause string
	cost                     model.USD
	lever                    *report.Lever
}

func (r adviceRow) cells() []doc.Cell {
	l := cmp.Or(r.lever, &report.Lever{})
	heldOut, forecast := cmp.Or(l.HeldOut, &report.Estimate{}), (*model.USD)(nil)
	if l.Forecast != nil {
		forecast = &l.Forecast.SavingUSD
	}
	return []doc.Cell{
		doc.Exact("section", r.section),
		doc.Exact("name", r.name),
		doc.Exact("known_usd", r.cost),
		doc.Exact("main_cause", r.mainCause),
		doc.Exact("evidence", l.Evidence),
		doc.Exact("recommended", l.Recommended).If(r.lever != nil),
		doc.Exact("saving_usd", l.SavingUSD).If(r.lever != nil),
		doc.Exact("saving_pct", l.SavingPct),
		doc.Exact("ci_low_pct", lowEnd(l.CIPct)),
		doc.Exact("ci_high_pct", highEnd(l.CIPct)),
		doc.Exact("held_out_saving_pct", heldOut.SavingPct),
		doc.Exact("held_out_ci_low_pct", lowEnd(heldOut.CIPct)),
		doc.Exact("held_out_ci_high_pct", highEnd(heldOut.CIPct)),
		doc.Exact("forecast_saving_usd", forecast),
		doc.Exact("why_not", l.Why),
		doc.Exact("settings", show.Settings(l.Settings)),
	}
}

// sheet has a row for each cause, group and lever, so that one file holds all of the report's amounts.
func (a advice) sheet() doc.Sheet {
	var rows []adviceRow
	addLever := func(section string, l *report.Lever) {
		rows = append(rows, adviceRow{section: section, name: l.Name, cost: l.ArmUSD, lever: l})
	}
	for i := range a.Levers {
		addLever("lever", &a.Levers[i])
	}
	addLever("together", &a.Together)
	for _, c := range a.Spend.Causes {
		rows = append(rows, adviceRow{section: "cause", name: c.Name, cost: c.USD})
	}
	addGroups := func(section string, groups []report.Spender) {
		for _, g := range groups {
			rows = append(rows, adviceRow{section: section, name: g.Value, cost: g.KnownUSD, mainCause: mainCause(&g).Name})
		}
	}
	for _, spenders := range []report.Spenders{a.Spend.Weeks, a.Spend.Projects, a.Spend.Models, a.Spend.Sessions} {
		addGroups(spenders.Label, spenders.Groups)
	}
	if by := a.Spend.By; by != nil {
		addGroups("by-"+by.Label, by.Groups)
	}
	return doc.SheetOf(slices.Values(rows), adviceRow.cells)
}
