package pricecsv

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"maps"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/replay/replay/model"
	"github.com/replay/replay/model/table"
	"github.com/replay/replay/pricebook/internal/listing"
)

// ruleColumns speak of a row's provider, whether or not the row names a model.
var ruleColumns = []string{
	"cache_lifetime", "cache_lifetime_long", "read_renews", "bills_writes", "implicit_cache", "regions", "web_search_fee",
}

// ProviderColumns are the columns of a provider's row, in the order that
// ProviderRow fills. In a row that names a model, the last three speak of the model.
var ProviderColumns = slices.Concat([]string{"provider"}, ruleColumns, []string{"min_cached", "services", "note"})

// ProviderRow gives the cells of a provider's rules.
func ProviderRow(p *model.Provider) []string {
	var searchFee string
	if p.WebSearch != nil {
		searchFee = p.WebSearch.String()
	}
	return []string{
		p.Name, formatLifetime(p.ShortLifetime), formatLifetime(p.LongLifetime),
		strconv.FormatBool(!p.FixedExpiry), strconv.FormatBool(!p.WritesAsInput), strconv.FormatBool(p.ImplicitCache),
		formatMultipliers(p.Regions), searchFee, strconv.FormatInt(p.MinCached, 10), formatMultipliers(p.Services), p.Note,
	}
}

// WriteProviders writes a table with a row for each provider.
func WriteProviders(w io.Writer, providers []model.Provider) error {
	out := table.NewWriter(w)
	out.Text(ProviderColumns...)
	out.EndRow()
	for i := range providers {
		out.Text(ProviderRow(&providers[i])...)
		out.EndRow()
	}
	return out.Flush()
}

func formatLifetime(lifetime time.Duration) string {
	switch {
	case lifetime%time.Hour == 0:
		return fmt.Sprintf("%dh", lifetime/time.Hour)
	case lifetime%time.Minute == 0:
		return fmt.Sprintf("%dm", lifetime/time.Minute)
	}
	return lifetime.String()
}

// unitWords shortens the units that people spell out, and drops spaces.
var unitWords = strings.NewReplacer(" ", "", ",", ".",
	"hours", "h", "hour", "h", "minutes", "m", "minute", "m", "min", "m", "seconds", "s", "second", "s")

func parseLifetime(text string) (time.Duration, error) {
	const longest = 30 * 24 * time.Hour
	lifetime, err := time.ParseDuration(unitWords.Replace(text))
	if err != nil || lifetime < time.Second || lifetime > longest {
		return 0, fmt.Errorf("%.40q is no lifetime from 1s to %s; write a number and its unit, such as 5m or 1h",
			text, formatLifetime(longest))
	}
	return lifetime, nil
}

// A providerEntry gathers what the rows say of one provider.
type providerEntry struct {
	listing.Provider
	given givenFacts
}

// providerEntries is keyed by the providers' names.
type providerEntries map[string]*providerEntry

// isProviderRow reports whether the current row speaks only of a provider.
func isProviderRow(rows *table.Reader) bool {
	for col, name := range rows.Columns() {
		if !rows.Empty(col) && !slices.Contains(ProviderColumns, name) {
			return false
		}
	}
	return true
}

// readOwnRow reads a row that names no model.
func (ps providerEntries) readOwnRow(rows *table.Reader) {
	p := ps.readRules(rows)
	p.given.read(rows, p.Name, "min_cached", func(col int, _ string) error {
		p.MinCached = rows.Count(col)
		return nil
	})
	p.given.read(rows, p.Name, "services", func(_ int, text string) (err error) {
		p.Services, err = parseServices(text)
		return err
	})
	p.Note = cmp.Or(p.Note, rows.Text(rows.Index("note")))
}

// readModelRow reads the rules that a model's row gives its provider, if any.
func (ps providerEntries) readModelRow(rows *table.Reader) {
	if slices.ContainsFunc(ruleColumns, func(column string) bool { return !rows.Empty(rows.Index(column)) }) {
		ps.readRules(rows)
	}
}

func (ps providerEntries) readRules(rows *table.Reader) *providerEntry {
	name := listing.ProviderName(rows.Text(rows.Index("provider")))
	if name == "" {
		rows.Fail(rows.Index("provider"), errors.New("the row does not say whose rules it gives; "+
			"name a provider in the column provider, or a model and its rates"))
	}
	p := ps[name]
	if p == nil {
		p = &providerEntry{listing.Provider{Name: name, Line: rows.Line()}, givenFacts{}}
		ps[name] = p
	}
	lifetime := func(column string, into *time.Duration) {
		p.given.read(rows, name, column, func(_ int, text string) (err error) {
			*into, err = parseLifetime(text)
			return err
		})
	}
	rule := func(column string, into **bool) {
		p.given.read(rows, name, column, func(col int, _ string) error {
			*into = new(rows.Bool(col))
			return nil
		})
	}
	lifetime("cache_lifetime", &p.ShortLifetime)
	lifetime("cache_lifetime_long", &p.LongLifetime)
	rule("read_renews", &p.ReadRenews)
	rule("bills_writes", &p.BillsWrites)
	rule("implicit_cache", &p.ImplicitCache)
	p.given.read(rows, name, "regions", func(_ int, text string) (err error) {
		p.Regions, err = parseMultipliers(text, "region", "us=1.1 eu=1.1")
		return err
	})
	p.given.read(rows, name, "web_search_fee", func(col int, _ string) error {
		const dearest = 100
		if p.WebSearch = rows.USD(col); p.WebSearch != nil && p.WebSearch.Float() > dearest {
			return fmt.Errorf("the fee %s is above the limit of %d; write USD for one search", p.WebSearch, dearest)
		}
		return nil
	})
	return p
}

// list gives the providers in order of name.
func (ps providerEntries) list() (providers []listing.Provider) {
	for _, name := range slices.Sorted(maps.Keys(ps)) {
		providers = append(providers, ps[name].Provider)
	}
	return providers
}
