// Package litellm reads LiteLLM's model_prices_and_context_window.json.
package litellm

import (
	"bytes"
	"errors"
	"strconv"
	"strings"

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
			return listing.Listing{}, errors.New("it is not an object")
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

func readPrice(row listing.Object) (price model.Price, err error) {
	if price.Rates, err = rates(row, ""); err != nil {
		return price, err
	}
	if !price.Rates[model.Uncached].Valid || !price.Rates[model.Output].Valid {
		return price, errors.New("it lacks a price per token for input or output")
	}
	for member := range row {
		threshold, isTier := strings.CutPrefix(member, inputMember+"_above_")
		thousands, err := strconv.ParseUint(strings.TrimSuffix(threshold, "k_tokens"), 10, 16)
		if !isTier || err != nil {
			continue
		}
		if price.LongAbove != 0 {
			return price, errors.New("it has more than one long-context tier")
		}
		price.LongAbove = int64(thousands) * 1000
	}
	if price.LongAbove == 0 {
		return price, nil
	}
	price.LongRates, err = rates(row, "_above_"+strconv.FormatInt(price.LongAbove/1000, 10)+"k_tokens")
	// Left missing, a write would be billed as input, which the file does not say.
	for _, class := range []model.Class{model.Uncached, model.CacheWrite, model.Output} {
		if price.Rates[class].Valid && !price.LongRates[class].Valid {
			price.LongRates[class] = price.Rates[class]
			price.Note = "a long-context rate is missing, and is taken to be the base rate"
		}
	}
	return price, err
}

func rates(row listing.Object, suffix string) (model.Rates, error) {
	longWrite := writeMember + "_above_1hr" + suffix
	if row[longWrite] == nil {
		longWrite = writeMember + "_above_12hr" + suffix
	}
	return row.Rates([model.Classes]string{
		model.Uncached:       inputMember + suffix,
		model.CacheRead:      "cache_read_input_token_cost" + suffix,
		model.CacheWrite:     writeMember + suffix,
		model.CacheWriteLong: longWrite,
		model.Output:         "output_cost_per_token" + suffix,
	}, perMillion)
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
	return factors
}

func hints(row listing.Object) listing.Facts {
	window, _ := table.ParseCount(listing.Text(row["max_input_tokens"])) // a hint may be junk
	return listing.Facts{Provider: table.ColumnName(listing.Text(row["litellm_provider"])), Window: window}
}
