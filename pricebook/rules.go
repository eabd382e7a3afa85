package pricebook

import (
	"cmp"
	"fmt"
	"io"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/shopspring/decimal"

	"github.com/replay/replay/model"
	"github.com/replay/replay/model/table"
	"github.com/replay/replay/pricebook/internal/formats/pricecsv"
	"github.com/replay/replay/pricebook/internal/listing"
	"github.com/replay/replay/pricebook/internal/names"
)

// Providers gives the name of every provider that has rules or a model in the
// book, sorted.
func (b *Book) Providers() []string {
	list := slices.Collect(maps.Keys(b.families))
	for _, spec := range b.specs {
		if spec.Provider.Name != "" {
			list = append(list, spec.Provider.Name)
		}
	}
	slices.Sort(list)
	return slices.Compact(list)
}

// Rules gives the providers whose cache and billing rules are known, in order of
// name. The models of any other have Anthropic's lifetimes and no other rule.
func (b *Book) Rules() []model.Provider {
	var providers []model.Provider
	for _, name := range slices.Sorted(maps.Keys(b.families)) {
		providers = append(providers, b.families[name].Provider)
	}
	return providers
}

// WriteRulesCSV writes [Book.Rules] as a table that [Book.Overlay] reads back.
func (b *Book) WriteRulesCSV(w io.Writer) error { return pricecsv.WriteProviders(w, b.Rules()) }

// RegionFactor gives the premium that a call paid for where it ran, as a factor
// on its rates. A Bedrock profile in the model's name tells the region; failing
// that, the region recorded with the call does; failing both, a Bedrock id is an
// in-region call. The factor is 1 where there is no premium, and where a price file
// gave that regional name rates of its own.
func (b *Book) RegionFactor(name, region string) decimal.Decimal {
	spec := b.Lookup(name)
	if spec == nil {
		return one
	}
	named, recorded := names.Region(name), strings.ToLower(strings.TrimSpace(region))
	if _, listed := spec.Provider.Regions[recorded]; !listed && cloudRegion.MatchString(recorded) {
		recorded = cmp.Or(cloudRegion.FindStringSubmatch(recorded)[1], names.InRegion)
	}
	// A log may hold a word such as not_available, which does not say where the call ran.
	_, hasPremium := spec.Provider.Regions[recorded]
	if named == "" || named == names.InRegion && (hasPremium || recorded == "global") {
		return spec.RegionFactor(recorded)
	}
	return spec.RegionFactor(named)
}

// cloudRegion matches the name of one region of Bedrock or Vertex, such as us-east-1 or europe-west1.
var cloudRegion = regexp.MustCompile(`^(?:(us-gov)|[a-z]+)-[a-z]+-?\d+$`)

// family gives what is assumed of a model when only its provider's name is known,
// and whether the book has that provider's rules.
func (b *Book) family(provider string) (f family, known bool) {
	if f, known = b.families[provider]; !known {
		f = unknownProvider(provider)
	}
	return f, known
}

// changedProviders gives the providers whose rules are not the built-in ones.
func (b *Book) changedProviders() []model.Provider {
	return slices.DeleteFunc(b.Rules(), func(p model.Provider) bool {
		builtin, known := Builtin().families[p.Name]
		return known && slices.Equal(pricecsv.ProviderRow(&p), pricecsv.ProviderRow(&builtin.Provider))
	})
}

// withProviders gives a copy of the book in which providers, and all their models,
// follow the rules that a file gives them.
func (b *Book) withProviders(providers []listing.Provider, file string) (*Book, error) {
	changed := &Book{specs: maps.Clone(b.specs), families: map[string]family{}}
	maps.Copy(changed.families, b.families)
	changes := map[string]ruleChange{}
	for _, given := range providers {
		f, known := b.family(given.Name)
		if !known && given.ShortLifetime != 0 {
			f.Provider.LongLifetime = f.Provider.ShortLifetime // it has a second lifetime only if the file says so
		}
		change := ruleChange{from: f.Provider, to: amended(f.Provider, &given)}
		if short, long := change.to.ShortLifetime, change.to.LongLifetime; long < short {
			return nil, &table.Error{File: file, Line: given.Line, Err: fmt.Errorf(
				"the long cache lifetime of %s, %v, is below its short one, %v; "+
					"raise cache_lifetime_long, or make the two equal", given.Name, long, short)}
		}
		changes[given.Name], changed.families[given.Name] = change, family(*change.apply(model.Spec(f)))
	}
	for key, spec := range b.specs {
		if change, ok := changes[spec.Provider.Name]; ok {
			changed.specs[key] = change.apply(*spec)
		}
	}
	return changed, nil
}

// withoutModels names those of some providers that no model has.
func (b *Book) withoutModels(providers []listing.Provider) (idle []string) {
	used := map[string]bool{}
	for _, spec := range b.specs {
		used[spec.Provider.Name] = true
	}
	for _, p := range providers {
		if !used[p.Name] {
			idle = append(idle, p.Name)
		}
	}
	return idle
}

// amended lays the rules that a file gives over those that are known.
func amended(p model.Provider, given *listing.Provider) model.Provider {
	hasOneLifetime := p.ShortLifetime == p.LongLifetime
	p.ShortLifetime = cmp.Or(given.ShortLifetime, p.ShortLifetime)
	if hasOneLifetime {
		p.LongLifetime = p.ShortLifetime
	}
	p.LongLifetime = cmp.Or(given.LongLifetime, p.LongLifetime)
	if given.ReadRenews != nil {
		p.FixedExpiry = !*given.ReadRenews
	}
	if given.BillsWrites != nil {
		p.WritesAsInput = !*given.BillsWrites
	}
	p.ImplicitCache = *cmp.Or(given.ImplicitCache, &p.ImplicitCache)
	p.MinCached = given.MinCached.Or(p.MinCached)
	p.Services, p.Regions = merged(p.Services, given.Services), merged(p.Regions, given.Regions)
	p.WebSearch, p.Note = cmp.Or(given.WebSearch, p.WebSearch), cmp.Or(given.Note, p.Note)
	return p
}

// A ruleChange holds a provider's rules before and after a file.
type ruleChange struct{ from, to model.Provider }

// apply gives one of the provider's models under the new rules. A rule that the
// file only repeats leaves the model's own facts alone.
func (c *ruleChange) apply(spec model.Spec) *model.Spec {
	// A tier that is new to the provider is sold on every model. A new multiplier
	// for an old tier holds on the models that sell it.
	services := multipliers{}
	for name, factor := range c.to.Services {
		before, old := c.from.Services[name]
		if _, sold := spec.Services[name]; !old || sold && !before.Equal(factor) {
			services[name] = factor
		}
	}
	searchFee := cmp.Or(c.to.WebSearch, spec.Provider.WebSearch) // a model may have one where its provider has none
	spec.Provider, spec.Services = c.to, merged(spec.Services, services)
	spec.Provider.WebSearch = searchFee
	if c.to.WritesAsInput && !c.from.WritesAsInput {
		spec.Prices = withoutWriteRates(spec.Prices)
	}
	chargeGivenWriteRates(&spec)
	return &spec
}

func withoutWriteRates(prices []model.Price) []model.Price {
	prices = slices.Clone(prices)
	for i := range prices {
		bands := prices[i].Bands()
		for j := range bands {
			bands[j].Rates[model.CacheWrite] = decimal.NullDecimal{}
			bands[j].Rates[model.CacheWriteLong] = decimal.NullDecimal{}
		}
		_ = listing.SetBands(&prices[i], bands) // there are no more bands than before
	}
	return prices
}

// chargeGivenWriteRates makes a model that has a write rate an exception to its
// provider's rule that writes cost what any input does.
func chargeGivenWriteRates(spec *model.Spec) {
	for _, price := range spec.Prices {
		if price.Rates[model.CacheWrite].Valid || price.Rates[model.CacheWriteLong].Valid {
			spec.Provider.WritesAsInput = false
		}
	}
}
