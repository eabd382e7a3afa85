package pricebook

import (
	"slices"
	"strings"
	"sync"

	"github.com/shopspring/decimal"

	"github.com/replay/replay/model"
	"github.com/replay/replay/pricebook/internal/formats/pricecsv"
	"github.com/replay/replay/pricebook/internal/listing"
	"github.com/replay/replay/pricebook/internal/names"
)

// builtinSource is the Source of the prices in the built-in book.
const builtinSource = "built-in"

// Builtin gives the book of the vendors' list prices.
func Builtin() *Book { return builtin() }

var builtin = sync.OnceValue(func() *Book {
	specs := map[string]*model.Spec{}
	for _, spec := range slices.Concat(
		claudeModels(), openAIModels(), classifiers(),
		geminiModels(), deepSeekModels(), glmModels(), kimiModels(), qwenModels(), grokModels(),
		miniMaxModels(), mistralModels(), museModels(), mimoModels(), lingModels(),
	) {
		specs[names.Normal(spec.Name)] = spec
	}
	families := map[string]family{}
	for _, f := range []family{
		anthropic, openAI, google, deepSeek, zai, moonshot, qwen, xai, miniMax, mistral, meta, xiaomi, inclusionAI,
	} {
		families[f.Provider.Name] = f
	}
	return &Book{specs, families}
})

// What follows is the notation of the catalogue. It panics on a slip, which any
// test of this package shows.

// A family holds the facts that several models share.
type family model.Spec

func (f family) model(name string, periods ...period) *model.Spec {
	spec := model.Spec(f)
	spec.Name = name
	for _, p := range periods {
		spec.Prices = append(spec.Prices, model.Price(p))
	}
	return &spec
}

func (f family) window(tokens int64) family {
	f.Window = tokens
	return f
}

func (f family) selling(services multipliers) family {
	f.Services = services
	return f
}

func (f family) effortsUpTo(highest model.Effort) family {
	f.Efforts = model.Efforts{Lowest: model.Low, Highest: highest}
	return f
}

func (f family) withoutRegionalPremium() family {
	f.NoRegionalPremium = true
	return f
}

// searchingFor gives the models a fee for one search that not all of their
// provider's models have.
func (f family) searchingFor(fee string) family {
	f.Provider.WebSearch = new(model.USDOf(decimal.RequireFromString(fee)))
	return f
}

type period model.Price

// costs reads a rate for each class of token, in order; "-" is none.
func costs(rates string) period { return period{Rates: parseRates(rates), Source: builtinSource} }

// above adds a size band, after those that the period has.
func (p period) above(tokens int64, rates string) period {
	price := (*model.Price)(&p)
	must(listing.SetBands(price, append(price.Bands(), model.Band{Above: tokens, Rates: parseRates(rates)})))
	return p
}

// audio gives the rate for audio input.
func (p period) audio(input string) period {
	listing.SetAudio((*model.Price)(&p), decimal.NewNullDecimal(decimal.RequireFromString(input)), decimal.NullDecimal{})
	return p
}

// audioAsText says that audio input costs what text does.
func (p period) audioAsText() period { return p.audio(p.Rates[model.Uncached].Decimal.String()) }

// hours reads dearer or cheaper hours, as a price table's column holds them.
func (p period) hours(text string) period {
	hours, err := pricecsv.ParseHours(text)
	must(err)
	terms := listing.TermsOf((*model.Price)(&p))
	terms.Hours, p.Terms = hours, &terms
	return p
}

// selling gives the service tiers that were sold in this period only.
func (p period) selling(services multipliers) period {
	terms := listing.TermsOf((*model.Price)(&p))
	terms.Services, p.Terms = services, &terms
	return p
}

func (p period) from(first string) period {
	p.From = day(first)
	return p
}

func (p period) through(last string) period {
	p.To = day(last)
	return p
}

func (p period) doubt(note string) period {
	p.Note = note
	return p
}

func parseRates(text string) (rates model.Rates) {
	for class, rate := range [model.Classes]string(strings.Fields(text)) {
		if rate != "-" {
			rates[class] = decimal.NewNullDecimal(decimal.RequireFromString(rate))
		}
	}
	return rates
}

func day(text string) (d model.Date) {
	must(d.UnmarshalText([]byte(text)))
	return d
}

func must(err error) {
	if err != nil {
		panic(err)
	}
}
