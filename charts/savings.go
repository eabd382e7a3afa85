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

func savingsPage(s *report.Savings) *doc.Document {
	d := &doc.Document{Kind: "savings", Title: "Savings estimate"}
	d.Sheet = routeSheet(nil)
	notes := doc.Section("Notes", doc.Notes(s.Notes))
	terms := doc.Asidef("Both sides pay %s.%s", pricesOf(s.PricesAt),
		show.If(s.SessionStart, " Calls before a user's switch are measured against the session's start model."))
	switch p := s.Priced; {
	case s.SavedUSD != nil && s.BaselineUSD != nil:
		addEstimate(d, s, "On the same tokens", terms)
		d.Sheet = routeSheet(s.Routes)
	case p != nil:
		opening := report.Sprintf("In the %d of %d sessions that can be priced (%s), on the same tokens", p.Sessions,
			p.AllSessions, show.Percent(p.SessionsPct))
		if p.Sessions == p.AllSessions {
			opening = "In the calls that were logged, on the same tokens"
		}
		if p.Sessions == p.AllSessions && p.PartialCalls > 0 {
			opening = "With some outputs estimated, on the same tokens"
		}
		addEstimate(d, p.Estimate(), opening, pricedShare(p), terms)
		d.Sheet = routeSheet(p.Estimate().Routes, doc.Exact("priced_sessions_pct", p.SessionsPct))
		d.Add(doc.Section("Why there is no figure for the whole, as logged", reasonsForNone(s)))
	default:
		d.Add(doc.Headline{Text: "There is no estimate.", Tone: doc.Caution}, reasonsForNone(s))
	}
	d.Add(notes)
	return d
}

// reasonsForNone lists why there is no estimate. They are laid out as notes, since a reason in a
// stored report may end in lines of a price file.
func reasonsForNone(s *report.Savings) (reasons doc.Notes) {
	for _, reason := range s.NoEstimate {
		reasons = append(reasons, report.Note{Text: reason})
	}
	return reasons
}

// pricedShare says how much the figure for the priced sessions leaves out, or estimates.
func pricedShare(p *report.PricedSavings) doc.Paragraph {
	var sentences []string
	if p.Sessions < p.AllSessions {
		sentences = append(sentences, report.Sprintf(
			"Those sessions hold %s of the known tokens, and %s of those that ran on another model than their "+
				"baseline. They are no fair sample, so do not scale the figure up.",
			show.Percent(p.TokensPct), show.Percent(p.ReroutedPct)))
	}
	if p.PartialCalls > 0 {
		sentences = append(sentences, "The output of "+show.Count(p.PartialCalls, "call")+
			" was logged only in part, and is estimated.")
	}
	return doc.Paragraph{Tone: doc.Caution, Text: strings.Join(sentences, " ")}
}

// addEstimate lays out the figures of a report that has them. The headline begins with
// the opening, and the remarks follow it.
func addEstimate(d *doc.Document, s *report.Savings, opening string, remarks ...doc.Block) {
	money := show.MoneyFor(*s.BaselineUSD)
	routes := doc.NewTable()
	for _, r := range s.Routes {
		routes.Add(routeCells(r, money)...)
	}
	estimates := doc.NewTable()
	add := func(name string, saved *model.USD, pct *float64, baseline, served *model.USD) *doc.Row {
		return estimates.Add(
			doc.Text("Estimate", name), doc.Figure("Saving", money.Exact(saved)), doc.Percent("Share", pct),
			doc.Figure("Baseline", money.Exact(baseline)), doc.Figure("Served", money.Exact(served)),
		)
	}
	add("Same tokens, repriced", s.SavedUSD, s.SavedPct, s.BaselineUSD, s.ServedUSD).Tone = signTone(*s.SavedUSD)
	headline := doc.Headline{Text: opening + ", routing " + outcome(*s.SavedUSD, s.SavedPct, money)}
	var gap doc.Block
	if c := s.CacheAware; c != nil {
		row := add("With the cache replayed", c.ReplaySavedUSD, c.ReplaySavedPct, c.ReplayBaselineUSD, c.ReplayServedUSD)
		if c.ReplaySavedUSD != nil {
			row.Tone, headline.Tone = signTone(*c.ReplaySavedUSD), signTone(*c.ReplaySavedUSD)
			headline.Text += "; with the cache replayed, it " + outcome(*c.ReplaySavedUSD, c.ReplaySavedPct, money)
			gap = gapSection(s, money)
		}
	}
	headline.Text += "."
	d.Add(headline, doc.Only(doc.Everywhere, remarks...), estimates, gap, doc.Section("By model", routes))
}

func routeCells(r report.Route, money show.Money) []doc.Cell {
	return []doc.Cell{
		doc.Exact("baseline", r.Baseline),
		doc.Text("Served by", r.Served).CSV("served"),
		doc.Text("In the place of", cmp.Or(show.If(r.Baseline == r.Served, "itself"), r.Baseline)),
		doc.Exact("uncached_tokens", r.Tokens.Uncached),
		doc.Exact("cache_read_tokens", r.Tokens.CacheRead),
		doc.Exact("cache_write_tokens", r.Tokens.CacheWrite),
		doc.Exact("output_tokens", r.Tokens.Output),
		doc.USD("Baseline", money, r.BaselineUSD).CSV("baseline_usd"),
		doc.USD("Served", money, r.ServedUSD).CSV("served_usd"),
		doc.USD("Saving", money, r.Saved()).CSV("saved_usd"),
	}
}

// routeSheet has a row for each route, which ends in the cells that all share.
func routeSheet(routes []report.Route, shared ...doc.Cell) doc.Sheet {
	return doc.SheetOf(slices.Values(routes),
		func(r report.Route) []doc.Cell { return append(routeCells(r, show.MoneyFor()), shared...) })
}

// outcome gives "saved $0.24 (48.0%)" or "cost $0.04 more (10.0%)".
func outcome(saved model.USD, pct *float64, money show.Money) string {
	if saved.Sign() >= 0 {
		return "saved " + money.USD(saved) + " (" + show.Percent(pct) + ")"
	}
	if pct != nil {
		pct = new(-*pct)
	}
	return "cost " + money.USD(saved.Times(-1)) + " more (" + show.Percent(pct) + ")"
}

func gapSection(s *report.Savings, money show.Money) doc.Block {
	if s.Gap == nil {
		return nil
	}
	steps := []amount{
		{"Same tokens, repriced", *s.SavedUSD},
		{"What the baseline would have cached", s.Gap.Cache},
		{"Tokenizers", s.Gap.Tokenizers},
		{"Jev", s.Gap.Jev},
		{"Price tiers, effort and lifetimes", s.Gap.Other},
		{"With the cache replayed", *s.ReplaySavedUSD},
	}
	return doc.Section("Why the two differ", doc.Charts{amountChart("From one estimate to the other", steps, money)},
		doc.Only(doc.Terminal|doc.Markdown, amountTable("Step", steps, money)))
}
