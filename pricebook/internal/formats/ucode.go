package formats

import (
	"errors"
	"fmt"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/replay/replay/model"
	"github.com/replay/replay/pricebook/internal/listing"
)

var ucodeMembers = [model.Classes]string{
	model.Uncached:       "input",
	model.CacheRead:      "cache_read",
	model.CacheWrite:     "cache_write_5m",
	model.CacheWriteLong: "cache_write_1h",
	model.Output:         "output",
}

// isUcode reports whether a document is the price cache of the ucode router.
func isUcode(document listing.Object) bool {
	return document["models"] != nil && document["version"] != nil
}

// readUcode gives the cache's rates, which are per million tokens.
func readUcode(document listing.Object, file string) (listing.File, error) {
	if version := listing.Text(document["version"]); version != "1" && version != "1.0" {
		return listing.File{}, fmt.Errorf("%s: this price cache has version %.20q, and only version 1 is known; "+
			"give the rates as CSV", file, version)
	}
	var models listing.Object
	if listing.Unmarshal(document["models"], &models) != nil {
		return listing.File{}, fmt.Errorf(`%s: "models" must be an object with a member for each model`, file)
	}
	return listing.Collect(file, models, func(_ string, value jsontext.Value) (listing.Listing, error) {
		var row listing.Object
		if listing.Unmarshal(value, &row) != nil {
			return listing.Listing{}, listing.ErrNotAnObject
		}
		rates, err := row.Rates(ucodeMembers, 0)
		if err == nil && rates == (model.Rates{}) {
			err = errors.New("it has no rates")
		}
		return listing.Listing{Prices: []model.Price{{Rates: rates, Source: file}}}, err
	})
}
