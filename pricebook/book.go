// Package pricebook says what a model costs on a given day, and what else about
// it bears on a bill: its cache lifetimes, window, tokenizer and effort levels.
//
// A name matches exactly, by a declared alias, or by its normal form, which
// drops dates and hosts' marks. It never matches by resemblance: a model that is
// not listed has no price, rather than a neighbour's.
package pricebook

import (
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"

	"github.com/shopspring/decimal"

	"github.com/replay/replay/model"
	"github.com/replay/replay/model/table"
	"github.com/replay/replay/pricebook/internal/formats/pricecsv"
	"github.com/replay/replay/pricebook/internal/listing"
	"github.com/replay/replay/pricebook/internal/names"
)

// A Book holds the specs of models. It never changes, and is safe for concurrent
// use. The specs that it gives are shared, and must not be changed either.
type Book struct {
	// specs is keyed by normal form. A name with a price of its own, such as a
	// host's or an old snapshot's, is keyed by its spelling.
	specs map[string]*model.Spec
	// families holds, for each provider whose rules are known, those rules and
	// what is assumed of a model of which nothing else is.
	families map[string]family
}

// AsOf gives the day on which the built-in prices were last checked.
func (b *Book) AsOf() model.Date { return day(checkedOn) }

// Lookup gives the named model's spec, or nil if it is not listed. All names of
// one model give the same pointer, including a name for its fast mode, which
// [Book.ServiceTier] tells from the others.
func (b *Book) Lookup(name string) *model.Spec {
	if spec := b.listed(name); spec != nil {
		return spec
	}
	return b.fastModeOf(name)
}

// ServiceTier gives the service tier that a call is billed at. That is the
// recorded one, if there is one. Otherwise it is "fast" for a name such as
// gpt-5.5-fast, which is how some programs write a model's fast mode, and empty
// for any other name. A name that is itself listed is never a fast mode.
func (b *Book) ServiceTier(name, recorded string) string {
	if recorded == "" && b.listed(name) == nil && b.fastModeOf(name) != nil {
		return fastTier
	}
	return recorded
}

const fastTier = "fast"

// fastModeOf gives the model that a name with -fast after it stands for, or nil.
// Where no fast tier is sold, such a name is another model, at an unknown price.
func (b *Book) fastModeOf(name string) *model.Spec {
	base, marked := names.CutFast(name)
	if !marked {
		return nil
	}
	spec := b.listed(base)
	if spec == nil || !mayHaveFastMode(spec) {
		return nil
	}
	return spec
}

// mayHaveFastMode reports whether a model's provider sells a fast tier, or the
// model itself ever had one.
func mayHaveFastMode(spec *model.Spec) bool {
	_, usual := spec.Provider.Services[fastTier]
	return usual || slices.ContainsFunc(spec.Prices, func(p model.Price) bool {
		_, sold := spec.ServiceFactor(&p, fastTier)
		return sold
	})
}

// listed gives the spec under a name's spelling or its normal form, or nil.
func (b *Book) listed(name string) *model.Spec {
	if spec := b.specs[names.Spelling(name)]; spec != nil {
		return spec
	}
	return b.specs[names.Normal(name)]
}

// Names gives the name of every listed model, sorted.
func (b *Book) Names() []string {
	list := make([]string, 0, len(b.specs))
	for _, spec := range b.specs {
		list = append(list, spec.Name)
	}
	slices.Sort(list)
	return list
}

// Unknown gives the [*model.UnknownNameError] that refuses an unlisted name.
func (b *Book) Unknown(name string) error {
	return &model.UnknownNameError{What: "model", Name: name, Valid: b.Names()}
}

// With gives a copy of the book in which each spec stands in for the model of its
// name, or is added if the book lacks that model. The specs must not be changed
// afterwards.
func (b *Book) With(specs ...*model.Spec) *Book {
	changed := *b
	changed.specs = maps.Clone(b.specs)
	for _, spec := range specs {
		key := names.Spelling(spec.Name)
		if listed := b.Lookup(spec.Name); listed != nil && listed.Name == spec.Name && b.specs[key] == nil {
			key = names.Normal(spec.Name)
		}
		changed.specs[key] = spec
	}
	return &changed
}

// Scale gives a copy of the book in which a model's rates, under all of its
// names, are multiplied by a factor from 0 to 100.
func (b *Book) Scale(name string, factor decimal.Decimal) (*Book, error) {
	named := b.Lookup(name)
	if named == nil {
		return nil, b.Unknown(name)
	}
	if !listing.ValidMultiplier(factor) {
		return nil, fmt.Errorf("the prices of %s cannot be multiplied by %s; give a factor from 0 to %d",
			name, factor, listing.MaxMultiplier)
	}
	scaled, normal := maps.Clone(b.specs), names.Normal(named.Name)
	for key, spec := range b.specs {
		if names.Normal(spec.Name) != normal {
			continue
		}
		changed := *spec
		changed.Prices = slices.Clone(spec.Prices)
		for i := range changed.Prices {
			changed.Prices[i] = changed.Prices[i].Scale(factor)
			changed.Prices[i].Source += " x " + factor.String()
		}
		scaled[key] = &changed
	}
	return &Book{scaled, b.families}, nil
}

// WriteCSV writes the named models, or all if none is named, as a price table
// that [Book.Overlay] reads back to the same rates and facts. Where their
// providers' rules are not the built-in ones, the table holds those too.
func (b *Book) WriteCSV(w io.Writer, models ...string) error {
	providers := b.changedProviders()
	all := len(models) == 0
	if all {
		models = b.Names()
	}
	var specs, builtins []*model.Spec
	written := map[*model.Spec]bool{}
	for _, name := range models {
		spec := b.Lookup(name)
		if spec == nil {
			return b.Unknown(name)
		}
		if !written[spec] {
			written[spec], specs = true, append(specs, spec)
		}
		if builtin := Builtin().Lookup(name); builtin != nil {
			builtins = append(builtins, builtin)
		}
	}
	providers = slices.DeleteFunc(providers, func(p model.Provider) bool {
		return !all && !slices.ContainsFunc(specs, func(s *model.Spec) bool { return s.Provider.Name == p.Name })
	})
	return pricecsv.Write(w, providers, specs, builtins)
}

// MissingLine gives the header and the row of a price table that would price a
// model, on two lines. The row has a question mark in place of each rate.
func MissingLine(name string) string {
	var text strings.Builder
	w := table.NewWriter(&text)
	w.Text("model")
	w.Text(pricecsv.RateColumns[:]...)
	w.EndRow()
	w.Text(name)
	w.Text(slices.Repeat([]string{"?"}, len(pricecsv.RateColumns))...)
	w.EndRow()
	_ = w.Flush() // a Builder takes all that it is given
	return strings.TrimSuffix(text.String(), "\n")
}
