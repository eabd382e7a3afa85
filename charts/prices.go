package charts

import (
	"cmp"
	"fmt"
	"io"
	"maps"
	"math"
	"slices"
	"strings"
	"time"

	"github.com/shopspring/decimal"

	"github.com/replay/replay/charts/internal/doc"
	"github.com/replay/replay/charts/internal/show"
	"github.com/replay/replay/model"
	"github.com/replay/replay/model/report"
)

// Prices is the part of a price book that is to be listed.
type Prices struct {
	At        string // a date, or recorded for every period
	Models    []*model.Spec
	Providers []model.Provider
	// Differences are from the built-in book. Compared is set if their absence is worth a line.
	Differences []PriceDifference
	Compared    bool
}

// A PriceDifference is a figure of a model or a provider that a price file has changed.
type PriceDifference struct{ Subject, Column, Builtin, Value, Source string }

// WritePrices lists prices for a terminal. Each row keeps to one line, so that it can be searched for.
func WritePrices(w io.Writer, p Prices) error {
	d := &doc.Document{}
	if p.Models != nil {
		when := cmp.Or(show.If(p.At == "recorded", "in every period"), "on "+p.At)
		d.Add(doc.Textf("USD per million tokens, %s. A dash is no rate.", when), modelTable(p.Models))
	}
	d.Add(providerRules(p.Providers))
	differences := doc.NewTable()
	for _, c := range p.Differences {
		differences.Add(
			doc.Text("Model", model.Mask(c.Subject)), doc.Text("Column", c.Column),
			doc.Text("Built in", cmp.Or(c.Builtin, show.None)),
			doc.Text("Now", model.Mask(cmp.Or(c.Value, show.None))), doc.Text("Source", model.Mask(c.Source)),
		)
	}
	d.Add(doc.Section("Differences from the built-in book", differences))
	if p.Compared && len(p.Differences) == 0 {
		d.Add(doc.Textf("No built-in model differs."))
	}
	return d.WriteTerminal(w, doc.Detailed, math.MaxInt32, false)
}

func modelTable(specs []*model.Spec) *doc.Table {
	t := doc.NewTable()
	add := func(name string, rates []doc.Cell, period, source string) {
		t.Add(slices.Concat([]doc.Cell{doc.Text("Model", model.Mask(name))}, rates,
			[]doc.Cell{doc.Text("Period", period), doc.Text("Source", model.Mask(source))})...)
	}
	for _, spec := range specs {
		if len(spec.Prices) == 0 {
			add(spec.Name, rateCells(model.Rates{}), "", "no price on this day")
		}
		for _, p := range spec.Prices {
			add(spec.Name, append(rateCells(p.Rates), audioCells(p.Terms)...), periodOf(&p), p.Source)
			for _, band := range p.Bands()[1:] {
				add(report.Sprintf("  above %d tokens", band.Above), rateCells(band.Rates), periodOf(&p), p.Source)
			}
			if p.Hourly() {
				for _, hours := range p.Terms.Hours {
					add(fmt.Sprintf("  %s UTC", hours), rateCells(p.Rates.Scale(hours.Factor)), periodOf(&p), p.Source)
				}
			}
		}
	}
	return t
}

func rateCells(rates model.Rates) []doc.Cell {
	return []doc.Cell{
		rate("Input", rates[model.Uncached]),
		rate("Cache read", rates[model.CacheRead]),
		rate("Cache write", rates[model.CacheWrite]),
		rate("Long write", rates[model.CacheWriteLong]),
		rate("Output", rates[model.Output]),
	}
}

// audioCells are empty for a model that has no rates for audio.
func audioCells(terms *model.Terms) []doc.Cell {
	if terms == nil || !terms.AudioInput.Valid && !terms.AudioOutput.Valid {
		return nil
	}
	return []doc.Cell{rate("Audio in", terms.AudioInput), rate("Audio out", terms.AudioOutput)}
}

func rate(title string, usd decimal.NullDecimal) doc.Cell {
	if !usd.Valid {
		return doc.Figure(title, show.None)
	}
	return doc.Figure(title, usd.Decimal.String())
}

func periodOf(p *model.Price) string {
	switch {
	case p.From != 0 && p.To != 0:
		return fmt.Sprint(p.From, " to ", p.To)
	case p.From != 0:
		return fmt.Sprint("from ", p.From)
	case p.To != 0:
		return fmt.Sprint("until ", p.To)
	}
	return "any day"
}

func providerRules(providers []model.Provider) doc.Block {
	t, yes := doc.NewTable(), map[bool]string{true: "yes", false: "no"}
	blocks := []doc.Block{t}
	for _, p := range providers {
		lifetime, shortest, search := lifetimeText(p.ShortLifetime), show.None, show.Unknown
		if p.LongLifetime != p.ShortLifetime {
			lifetime += " or " + lifetimeText(p.LongLifetime)
		}
		if p.MinCached > 0 {
			shortest = report.Sprintf("%d tokens", p.MinCached)
		}
		if p.WebSearch != nil {
			search = "$" + p.WebSearch.String()
		}
		t.Add(
			doc.Text("Provider", model.Mask(p.Name)),
			doc.Text("Lifetime", lifetime),
			doc.Text("A read renews", yes[!p.FixedExpiry]),
			doc.Text("Writes billed", yes[!p.WritesAsInput]),
			doc.Text("Implicit", yes[p.ImplicitCache]),
			doc.Figure("Shortest cached", shortest),
			doc.Figure("Web search", search),
		)
		terms := doc.List{multipliersText("Service tiers", p.Services), multipliersText("Regions", p.Regions),
			model.Mask(p.Note)}
		blocks = append(blocks, doc.Section(model.Mask(p.Name),
			slices.DeleteFunc(terms, func(term string) bool { return term == "" })))
	}
	return doc.Only(doc.Everywhere, blocks...)
}

func lifetimeText(lifetime time.Duration) string {
	if lifetime%time.Hour == 0 {
		return fmt.Sprintf("%d h", lifetime/time.Hour)
	}
	return fmt.Sprintf("%.4g min", lifetime.Minutes())
}

func multipliersText(title string, factors map[string]decimal.Decimal) string {
	if len(factors) == 0 {
		return ""
	}
	var pairs []string
	for _, name := range slices.Sorted(maps.Keys(factors)) {
		pairs = append(pairs, name+" x "+factors[name].String())
	}
	return title + ": " + strings.Join(pairs, ", ")
}
