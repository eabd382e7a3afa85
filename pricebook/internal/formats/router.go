package formats

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/replay/replay/model"
	"github.com/replay/replay/pricebook/internal/listing"
)

// routerMembers names each class's rate, in USD per million tokens. The table has none
// for a long write.
var routerMembers = [model.Classes]string{
	model.Uncached:   "input",
	model.CacheRead:  "cached_input",
	model.CacheWrite: "cache_write_input",
	model.Output:     "output",
}

var routerRateNames = slices.DeleteFunc(slices.Clone(routerMembers[:]), func(name string) bool { return name == "" })

// isRouterTable reports whether a document is the price table that the Jev router takes from
// JEV_CODEX_PRICES.
func isRouterTable(document listing.Object) bool {
	for _, value := range document {
		var row listing.Object
		if listing.Unmarshal(value, &row) == nil && slices.ContainsFunc(routerRateNames, func(name string) bool {
			return row[name] != nil
		}) {
			return true
		}
	}
	return false
}

// readRouterTable gives the table's rates. A person wrote it and can mend it, so any fault is
// an error.
func readRouterTable(document listing.Object, file string) (listing.File, error) {
	if len(document) > listing.MaxRows {
		return listing.File{}, fmt.Errorf("%s: %w", file, listing.ErrTooManyRows)
	}
	var f listing.File
	for _, name := range slices.Sorted(maps.Keys(document)) {
		rates, err := routerRates(document[name])
		if err = cmp.Or(listing.CheckName(name), err); err != nil {
			return listing.File{}, fmt.Errorf("%s, model %.80q: %w", file, name, err)
		}
		f.Listings = append(f.Listings,
			listing.Listing{Name: strings.TrimSpace(name), Prices: []model.Price{{Rates: rates, Source: file}}})
	}
	return f, nil
}

func routerRates(value jsontext.Value) (model.Rates, error) {
	var row listing.Object
	if listing.Unmarshal(value, &row) != nil {
		return model.Rates{},
			errors.New(`it is not an object; write one such as {"input": 1, "cached_input": 0.1, "output": 4}`)
	}
	for _, name := range slices.Sorted(maps.Keys(row)) {
		if !slices.Contains(routerRateNames, name) {
			return model.Rates{}, fmt.Errorf("%w (rename or remove it)",
				&model.UnknownNameError{What: "rate", Name: name, Valid: routerRateNames})
		}
	}
	rates, err := row.Rates(routerMembers, 0)
	if err != nil {
		return rates, err
	}
	for class := range model.Classes {
		if err := listing.CheckTypedRate(class, rates[class].Decimal); err != nil {
			return rates, fmt.Errorf("%s: %w", routerMembers[class], err)
		}
	}
	for _, class := range []model.Class{model.Uncached, model.Output} {
		if !rates[class].Valid {
			return rates, fmt.Errorf("%s: %w", routerMembers[class], listing.ErrMissingRate)
		}
	}
	return rates, nil
}
