// Package litellm reads LiteLLM's model_prices_and_context_window.json.
package litellm

import (
	"bytes"
	"cmp"

	"github.com/go-json-experiment/json/jsontext"
	"github.com/shopspring/decimal"

	"github.com/replay/replay/model"
	"github.com/replay/replay/model/table"
	"github.com/replay/replay/pricebook/internal/listing"
	"github.com/replay/replay/pricebook/internal/names"
)

const (
	inputMember = "input_cost_per_token"
	writeMember = "cache_creation_input_token_cost"
	perMillion  = 6 // the file's rates are per token
)

// Recognises reports whether a document is such a file.
func Recognises(document listing.Object) bool {
	for _, row := range document {
		if row.Kind() == '{' && bytes.Contains(row, []byte(inputMember)) {
			return true
		}
	}
	return false
}

// Read gives the rates of the file's language models.
func Read(document listing.Object, file string) (listing.File, error) {
	return listing.Collect(file, document, func(name string, value jsontext.Value) (listing.Listing, error) {
		var row listing.Object
		if name == "sample_spec" || name == "fallback_generalizations" {
			return listing.Listing{}, listing.ErrNotAModel
		}
		if listing.Unmarshal(value, &row) != nil {
			return listing.Listing{}, listing.ErrNotAnObject
		}
		switch table.ColumnName(listing.Text(row["mode"])) {
		case "", "null", "chat", "responses", "completion":
		default:
			return listing.Listing{}, listing.ErrNotAModel
		}
		price, err := readPrice(row)
		if err != nil {
			return listing.Listing{}, err
		}
		price.Source = file
		return listing.Listing{
			Prices: []model.Price{price},
			Hosted: names.Hosted(name),
			Facts:  listing.Facts{Services: services(row, price.Rates)},
			Hints:  hints(row),
		}, nil
	})
}

var serviceSuffixes = map[string]string{"priority": "_priority", "flex": "_flex", "batch": "_batches"}

// services gives the tiers that multiply input and output by one factor.
func services(row listing.Object, base model.Rates) map[string]decimal.Decimal {
	factors := map[string]decimal.Decimal{}
	for service, suffix := range serviceSuffixes {
		if row[inputMember+suffix] == nil || base[model.Uncached].Decimal.IsZero() {
			continue
		}
		tier, err := rates(row, suffix)
		if err != nil || !tier[model.Uncached].Valid || !tier[model.Output].Valid {
			continue
		}
		factor := tier[model.Uncached].Decimal.DivRound(base[model.Uncached].Decimal, 3)
		if listing.ValidMultiplier(factor) && base[model.Output].Decimal.Mul(factor).Equal(tier[model.Output].Decimal) {
			factors[service] = factor
		}
	}
	if factor, ok := factors["priority"]; ok && listing.Text(row["litellm_provider"]) == "openai" {
		factors["fast"] = factor // the same tier's newer name
	}
	var specific listing.Object
	if listing.Unmarshal(row["provider_specific_entry"], &specific) == nil {
		if factor, err := model.ParseDecimal(listing.Text(specific["fast"])); err == nil && listing.ValidMultiplier(factor) {
			factors["fast"] = factor
		}
	}
	return factors
}

// hostedProviders gives the provider whose rules hold at a host that sells only
// that provider's models.
var hostedProviders = map[string]string{
	"azure":                      "openai",
	"chatgpt":                    "openai",
	"text_completion_openai":     "openai",
	"vertex_ai_anthropic_models": "anthropic",
	"vertex_ai_language_models":  "google",
}

func hints(row listing.Object) listing.Facts {
	window, _ := table.ParseCount(listing.Text(row["max_input_tokens"])) // a hint may be junk
	provider := listing.ProviderName(listing.Text(row["litellm_provider"]))
	return listing.Facts{Provider: cmp.Or(hostedProviders[provider], provider), Window: window}
}
