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
	d.Add(
		a.headline(), a.safeAdvice(), a.adviceToTry(), scope(&a.Traces, &a.Provenance),
		a.causeSection(), a.placeSection(), a.leverSection(), a.togetherSection(),
		doc.Section("Notes", doc.Notes(a.Notes), doc.Only(doc.Markdown|doc.HTML, publishedSources(a.Published))),
		provenance(&a.Header, &a.Provenance),
	)
	return d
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
	text := "At API prices, " + show.Count(a.Traces.Sessions, "session") + " cost " + show.If(s.USD == nil, "at least ") + a.money.USD(s.KnownUSD) +
		" in " + show.Count(s.Days, "day") + show.If(a.spansAWeek(), ", or "+a.round(s.Per30DaysUSD)+" per 30 days") + "."
	if len(s.Causes) > 0 && s.KnownUSD.Sign() > 0 {
		text += " The largest part, " + a.shareOfBill(s.Causes[0].USD) + ", went on " + causeOf(s.Causes[0].Name).name + "."
	}
	return doc.Headline{Text: text}
}

func (a advice) shareOfBill(amount model.USD) string {
	return show.Percent(report.Percent(amount.Float(), a.Spend.KnownUSD.Float()))
}

// worthPulling reports whether a lever is recommended or, with too few sessions to tell, part of Together.
func (a advice) worthPulling(l *report.Lever) bool {
	return l.Recommended || slices.Contains(a.Together.Includes, l.Name)
}

// saves gives "would have saved $37.00 (0.9%)", by the user's live runs if they cover the lever.
func (a advice) saves(l *report.Lever) string {
	if f := l.Forecast; f != nil {
		return "by your live runs would have saved about " + a.round(f.SavingUSD) + " (" + show.Percent(f.SavingPct) + ")"
	}
	return "would have saved " + a.round(l.SavingUSD) + " (" + show.Percent(l.SavingPct) + ")"
}

// safeAdvice names the best change that leaves the work as it is.
func (a advice) safeAdvice() doc.Paragraph {
	var unproven *report.Lever
	for i := range a.Levers {
		switch l := &a.Levers[i]; {
		case l.Evidence != report.SameWork || l.SavingUSD.Sign() <= 0:
		case l.Recommended:
			return doc.Paragraph{Tone: doc.Good, Text: "Safe to change, since only the billing differs: " + lowerFirst(l.Title) + ". That " + a.saves(l) + ". " + howToTurnOn(l)}
		case unproven == nil:
			unproven = l
		}
	}
	if unproven != nil {
		return doc.Textf("No change to the billing alone is shown to save money. The best is to %s, which %s; but %s.", lowerFirst(unproven.Title), a.saves(unproven), unproven.Why)
	}
	return doc.Textf("No change to the billing alone would have saved money.")
}

// adviceToTry names the changes that may save more, and says what they rest on.
func (a advice) adviceToTry() doc.Block {
	var list doc.List
	calibrated := true
	for i := range a.Levers {
		if l := &a.Levers[i]; l.Evidence != report.SameWork && slices.Contains(a.Together.Includes, l.Name) {
			list = append(list, l.Title+": "+a.saves(l)+". "+howToTurnOn(l))
			calibrated = calibrated && l.Evidence == report.Calibrated
		}
	}
	opening := "Worth a trial, but not certain. These hold only if the agent does the same work as well as before, which only live runs can show:"
	switch {
	case len(list) == 0:
		return doc.Textf("No other model or earlier compaction is shown to save money.")
	case calibrated:
		opening = "Worth changing, if you accept the quality that your live runs showed (see the notes):"
	case a.HeldOutSessions == 0:
		opening = "Too few sessions to be sure, and these hold only if the agent does the same work as well as before, which only live runs can show:"
	}
	return doc.Only(doc.Everywhere, doc.Paragraph{Tone: doc.Caution, Text: opening}, list)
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
