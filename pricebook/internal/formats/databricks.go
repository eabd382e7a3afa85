package formats

import (
	"errors"
	"fmt"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/replay/replay/model"
	"github.com/replay/replay/pricebook/internal/listing"
)

const databricksMember = "model_service_rates"

var databricksTokenTypes = [model.Classes]string{
	model.Uncached:       "TOKEN_TYPE_INPUT",
	model.CacheRead:      "TOKEN_TYPE_CACHE_READ",
	model.CacheWrite:     "TOKEN_TYPE_CACHE_CREATION",
	model.CacheWriteLong: "TOKEN_TYPE_CACHE_CREATION_1H",
	model.Output:         "TOKEN_TYPE_OUTPUT",
}

type databricksService struct {
	Name  string         `json:"model_service"`
	Costs jsontext.Value `json:"costs"`
}

type databricksCosts struct {
	Unit   string `json:"unit"`
	Tokens []struct {
		Type string         `json:"token_type"`
		Cost jsontext.Value `json:"cost"`
	} `json:"token_costs"`
}

// isDatabricks reports whether a document is a saved reply of Databricks' endpoint-rates:batchGet.
func isDatabricks(document listing.Object) bool { return document[databricksMember] != nil }

// readDatabricks gives the reply's rates in USD per million tokens. A model that is priced
// only in other units is listed with no rates: its list price is not what this
// workspace pays.
func readDatabricks(document listing.Object, file string) (listing.File, error) {
	var services []databricksService
	if listing.Unmarshal(document[databricksMember], &services) != nil {
		return listing.File{}, fmt.Errorf(`%s: %q must be a list of objects, each with a "model_service" name; `+
			`save the reply unchanged`, file, databricksMember)
	}
	costs := map[string]jsontext.Value{}
	for _, s := range services {
		if earlier, ok := costs[s.Name]; ok && string(earlier) != string(s.Costs) {
			return listing.File{}, fmt.Errorf("%s: %.80q is listed twice with different costs; keep one", file, s.Name)
		}
		costs[s.Name] = s.Costs
	}
	f, err := listing.Collect(file, costs, func(_ string, value jsontext.Value) (listing.Listing, error) {
		rates, err := databricksRates(value)
		return listing.Listing{Prices: []model.Price{{Rates: rates, Source: file}}}, err
	})
	var unpriced []string
	for _, l := range f.Listings {
		if l.Prices[0].Rates == (model.Rates{}) {
			unpriced = append(unpriced, l.Name)
		}
	}
	if len(unpriced) > 0 {
		f.Warnings = append(f.Warnings, fmt.Sprintf("%s: no rates in USD, so the cost is UNKNOWN for %s",
			file, listing.Some(unpriced)))
	}
	return f, err
}

func databricksRates(costs jsontext.Value) (model.Rates, error) {
	var groups []databricksCosts
	if costs != nil && listing.Unmarshal(costs, &groups) != nil {
		return model.Rates{}, errors.New(`"costs" is not a list of units with their "token_costs"`)
	}
	byType := listing.Object{}
	for _, group := range groups {
		if !strings.EqualFold(group.Unit, "USD") {
			continue
		}
		for _, token := range group.Tokens {
			if earlier, ok := byType[token.Type]; ok && string(earlier) != string(token.Cost) {
				return model.Rates{}, fmt.Errorf("it has two costs for %.40q", token.Type)
			}
			byType[token.Type] = token.Cost
		}
	}
	return byType.Rates(databricksTokenTypes, 0)
}
