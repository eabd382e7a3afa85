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
	d := &doc.Document{Kind: "advice", Title: "What would lower the bill", Sheet: a.sheet()}
	d.Add(a.firstScreen()...)
	if a.RepricedUSD.Sign() != 0 {
		d.Add(doc.Details(a.leverSection(), a.causeSection(), a.placeSection()))
	}
	d.Add(doc.Details(
		doc.Section("Notes", a.scope(), doc.Remarks(a.Notes), publishedSources(a.Published)),
		provenance(&a.Header, &a.Provenance),
	))
	return d
}

// scope leaves out the keys of the advised policy, which have their own place.
func (a advice) scope() doc.Paragraph {
	p := a.Provenance
	p.Policies = nil
	return scope(&a.Traces, &p)
}

// publishedSources credits the runs that a report quotes.
func publishedSources(p *report.Published) doc.Block {
	if p == nil {
		return nil
	}
	return doc.Asidef("What is said of tasks passed on other models was worked out from %s.", show.List(p.Sources))
}

func (a advice) shareOfBill(amount model.USD) string {
	return show.Share(amount.Float(), a.Spend.KnownUSD.Float())
}

// An adviceRow is a row of the CSV: a cause, a group or a lever.
type adviceRow struct {
	section, name, mainCause string
	cost                     model.USD
	lever                    *report.Lever
}

func (r adviceRow) cells() []doc.Cell {
	l := cmp.Or(r.lever, &report.Lever{})
	heldOut, forecast := cmp.Or(l.HeldOut, &report.Estimate{}), cmp.Or(l.Forecast, &report.ForecastSaving{})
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
		doc.Exact("forecast_saving_usd", forecast.SavingUSD).If(l.Forecast != nil),
		doc.Exact("why_not", l.Why),
		doc.Exact("settings", show.Settings(l.Settings)),
		doc.Exact("chance_pct", forecast.ChancePct),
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
