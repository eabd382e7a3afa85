package pricebook

import (
	"slices"
	"strings"
	"sync"

	"github.com/shopspring/decimal"

	"github.com/replay/replay/model"
	"github.com/replay/replay/pricebook/internal/names"
)

// builtinSource is the Source of the prices in the built-in book.
const builtinSource = "built-in"

// Builtin gives the book of the vendors' list prices.
func Builtin() *Book { return builtin() }

var builtin = sync.OnceValue(func() *Book {
	specs := map[string]*model.Spec{}
	for _, spec := range slices.Concat(claudeModels(), openAIModels(), classifiers()) {
		specs[names.Normal(spec.Name)] = spec
	}
	return &Book{specs}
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

type period model.Price

// costs reads a rate for each class of token, in order; "-" is none.
func costs(rates string) period { return period{Rates: parseRates(rates), Source: builtinSource} }

func (p period) above(tokens int64, rates string) period {
	p.LongAbove, p.LongRates = tokens, parseRates(rates)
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
	if err := d.UnmarshalText([]byte(text)); err != nil {
		panic(err)
	}
	return d
}
