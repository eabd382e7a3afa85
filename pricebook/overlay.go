package pricebook

import (
	"cmp"
	"fmt"
	"io"
	"maps"
	"slices"

	"github.com/shopspring/decimal"

	"github.com/replay/replay/model"
	"github.com/replay/replay/pricebook/internal/formats"
	"github.com/replay/replay/pricebook/internal/formats/pricecsv"
	"github.com/replay/replay/pricebook/internal/listing"
	"github.com/replay/replay/pricebook/internal/names"
)

// Overlay gives a copy of the book with a price file laid over it, and warnings
// about that file. The file is a CSV table of models or providers, the price file
// of LiteLLM, genai-prices or the router, a saved Databricks endpoint-rates reply
// or ucode's price cache; its content tells which. Messages, and the Source of its
// prices, call it name.
//
// A model that the file lists loses all of its earlier rates, and keeps the facts
// that the file does not give. A provider keeps the rules that it does not give.
func (b *Book) Overlay(r io.Reader, name string) (*Book, []string, error) {
	file, err := formats.Read(r, name)
	if err != nil {
		return nil, nil, err
	}
	if len(file.Listings)+len(file.Providers) == 0 {
		return nil, nil, fmt.Errorf("%s: the file prices no model; add a row for each model, or leave the file out", name)
	}
	under, err := b.withProviders(file.Providers, name)
	if err != nil {
		return nil, nil, err
	}
	byModel := map[string][]listing.Listing{}
	for _, l := range file.Listings {
		normal := names.Normal(l.Name)
		byModel[normal] = append(byModel[normal], l)
	}
	o := overlay{under: under, specs: map[string]*model.Spec{}}
	for _, normal := range slices.Sorted(maps.Keys(byModel)) {
		o.add(normal, byModel[normal])
	}
	book := o.book()
	o.idle = book.withoutModels(file.Providers)
	return book, append(file.Warnings, o.warnings(name)...), nil
}

// An overlay gathers the specs that one file makes.
type overlay struct {
	under *Book
	specs map[string]*model.Spec

	// Names to warn of.
	assumed, disputed, keptProvider, idle []string
}

// add takes all the listings of one model. One of them prices the model itself;
// any that differs from it, by more than its region explains, prices only its own
// name.
func (o *overlay) add(normal string, listings []listing.Listing) {
	main := o.mainListing(normal, listings)
	base := cmp.Or(o.under.specs[normal], Builtin().specs[normal])
	if main != nil {
		spec := o.spec(base, main)
		if base != nil {
			spec.Name = base.Name
		}
		o.specs[normal], base = spec, spec
	}
	for i := range listings {
		l, key := &listings[i], names.Spelling(listings[i].Name)
		if key == normal || l == main || l.LastResort && base != nil {
			continue
		}
		if main == nil || !samePrices(l, main, base.RegionFactor(names.Region(l.Name))) {
			o.specs[key] = o.spec(cmp.Or(o.under.specs[key], base), l)
		}
	}
}

// mainListing gives the listing under the model's plain name, or else one on
// whose prices all but the hosts agree, or nil.
func (o *overlay) mainListing(normal string, listings []listing.Listing) *listing.Listing {
	var plain, marked []*listing.Listing
	for i := range listings {
		switch l := &listings[i]; {
		case l.Hosted:
		case names.Spelling(l.Name) == normal:
			plain = append(plain, l)
		default:
			marked = append(marked, l)
		}
	}
	candidates := plain
	if len(plain) == 0 {
		candidates = marked
	}
	if len(candidates) == 0 {
		return nil
	}
	if slices.ContainsFunc(candidates, func(l *listing.Listing) bool { return !samePrices(l, candidates[0], one) }) {
		o.disputed = append(o.disputed, normal)
		return nil
	}
	return candidates[0]
}

// samePrices reports whether a's prices are b's, multiplied by factor.
func samePrices(a, b *listing.Listing, factor decimal.Decimal) bool {
	return a == b || slices.EqualFunc(a.Prices, b.Prices, func(p, q model.Price) bool {
		return pricecsv.SamePrice(&p, new(q.Scale(factor)))
	})
}

// spec lays a listing over what is known of its model, which may be nothing.
func (o *overlay) spec(base *model.Spec, l *listing.Listing) *model.Spec {
	provider := l.Facts.Provider
	assumed, knownProvider := o.under.family(cmp.Or(provider, l.Hints.Provider))
	spec := model.Spec(assumed)
	switch {
	case base == nil:
		apply(&spec, l.Hints)
		if !l.Hosted && (!l.Facts.Tokenizer.Valid || l.Facts.Efforts == nil || !l.Facts.Window.Known()) {
			o.assumed = append(o.assumed, l.Name)
		}
	case provider == "" || provider == base.Provider.Name:
		spec = *base
	case knownProvider || base.Provider.Name == "":
		given := spec.Provider
		spec = *base
		spec.Provider = given
	default: // a reseller's name, which would lose the vendor's lifetimes
		spec = *base
		o.keptProvider = append(o.keptProvider, l.Name)
	}
	spec.Name, spec.Prices = l.Name, l.Prices
	if region := names.Region(l.Name); region != "" && region != "global" {
		spec.NoRegionalPremium = true // the premium is in the rates
	}
	chargeGivenWriteRates(&spec)
	apply(&spec, l.Facts)
	return &spec
}

func apply(spec *model.Spec, facts listing.Facts) {
	spec.Window = facts.Window.Or(spec.Window)
	if facts.Tokenizer.Valid {
		spec.Tokenizer = facts.Tokenizer.Decimal
	}
	spec.Efforts = *cmp.Or(facts.Efforts, &spec.Efforts)
	spec.InBandEffort = *cmp.Or(facts.InBandEffort, &spec.InBandEffort)
	spec.Services = merged(spec.Services, facts.Services)
	spec.OwnMinCached = facts.MinCached.Or(spec.OwnMinCached)
	if facts.RegionalPremium != nil {
		spec.NoRegionalPremium = !*facts.RegionalPremium
	}
}

// merged lays given multipliers over known ones, and changes neither.
func merged(known, given multipliers) multipliers {
	if len(given) == 0 {
		return known
	}
	all := multipliers{}
	maps.Copy(all, known)
	maps.Copy(all, given)
	return all
}

// book completes the new specs with the old ones. A model that was priced anew
// also loses the prices that earlier files gave to its other names.
func (o *overlay) book() *Book {
	specs := maps.Clone(o.specs)
	for key, spec := range o.under.specs {
		if o.specs[key] == nil && o.specs[names.Normal(spec.Name)] == nil {
			specs[key] = spec
		}
	}
	return &Book{specs, o.under.families}
}

func (o *overlay) warnings(file string) (warnings []string) {
	warn := func(models []string, format string) {
		if len(models) > 0 {
			warnings = append(warnings, file+": "+fmt.Sprintf(format, listing.Some(models)))
		}
	}
	warn(o.assumed, "not in the built-in book: %s. Facts that are not given are assumed (no window limit, no effort levels, "+
		"the provider's tokenizer or else OpenAI's); set them in the CSV columns provider, window, efforts and tokenizer")
	warn(o.disputed, "several names of one model have different prices, so none of them prices the plain name: %s")
	warn(o.keptProvider, "the provider's cache rules are not known, so the known one is kept for %s. "+
		"To use it, give it a row with a cache_lifetime")
	warn(o.idle, "no model so far has the provider %s, so its rules change nothing; "+
		"check the name against replay prices --providers, or add its models")
	return warnings
}
