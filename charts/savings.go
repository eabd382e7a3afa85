package charts

import (
	"cmp"

	"github.com/replay/replay/charts/internal/doc"
	"github.com/replay/replay/charts/internal/show"
	"github.com/replay/replay/model"
	"github.com/replay/replay/model/report"
)

func savingsPage(s *report.Savings) *doc.Document {
	d := &doc.Document{Kind: "savings", Title: "Savings estimate"}
	d.Sheet.Columns = []string{
		"baseline", "served", "uncached_tokens", "cache_read_tokens", "cache_write_tokens", "output_tokens", "baseline_usd", "served_usd", "saved_usd",
	}
	notes := doc.Section("Notes", doc.Notes(s.Notes))
	if s.SavedUSD == nil || s.BaselineUSD == nil {
		d.Add(doc.Headline{Text: "There is no estimate.", Tone: doc.Caution}, doc.List(s.NoEstimate), notes)
		return d
	}

	money := show.MoneyFor(*s.BaselineUSD)
	routes := doc.NewTable("Served by", "In the place of", "Baseline", "Served", "Saving")
	for _, r := range s.Routes {
		saved := r.BaselineUSD.Sub(r.ServedUSD)
		routes.Add(r.Served, cmp.Or(show.If(r.Baseline == r.Served, "itself"), r.Baseline), money.USD(r.BaselineUSD), money.USD(r.ServedUSD), money.USD(saved))
		d.Sheet.Add(r.Baseline, r.Served, r.Tokens.Uncached, r.Tokens.CacheRead, r.Tokens.CacheWrite, r.Tokens.Output, r.BaselineUSD, r.ServedUSD, saved)
	}
	estimates := doc.NewTable("Estimate", "Saving", "Share", "Baseline", "Served")
	estimates.Add("Same tokens, repriced", money.Exact(s.SavedUSD), show.Percent(s.SavedPct), money.Exact(s.BaselineUSD), money.Exact(s.ServedUSD)).Tone = signTone(*s.SavedUSD)
	headline := doc.Headline{Text: "On the same tokens, routing " + outcome(*s.SavedUSD, s.SavedPct, money)}
	var gap doc.Block
	if c := s.CacheAware; c != nil {
		row := estimates.Add("With the cache replayed", money.Exact(c.ReplaySavedUSD), show.Percent(c.ReplaySavedPct), money.Exact(c.ReplayBaselineUSD), money.Exact(c.ReplayServedUSD))
		if c.ReplaySavedUSD != nil {
			row.Tone, headline.Tone = signTone(*c.ReplaySavedUSD), signTone(*c.ReplaySavedUSD)
			headline.Text += "; with the cache replayed, it " + outcome(*c.ReplaySavedUSD, c.ReplaySavedPct, money)
			gap = gapSection(s, money)
		}
	}
	headline.Text += "."
	d.Add(headline,
		doc.Asidef("Both sides pay %s.%s", pricesOf(s.PricesAt), show.If(s.SessionStart, " Calls before a user's switch are measured against the session's start model.")),
		estimates, gap, doc.Section("By model", routes), notes)
	return d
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
