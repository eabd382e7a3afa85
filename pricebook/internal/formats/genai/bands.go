package genai

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/go-json-experiment/json/jsontext"
	"github.com/shopspring/decimal"

	"github.com/replay/replay/model"
	"github.com/replay/replay/model/table"
	"github.com/replay/replay/pricebook/internal/listing"
)

// members names each class's rate, in USD per million tokens.
var members = [model.Classes]string{
	model.Uncached:       "input_mtok",
	model.CacheRead:      "cache_read_mtok",
	model.CacheWrite:     "cache_write_mtok",
	model.CacheWriteLong: "cache_write_1h_mtok",
	model.Output:         "output_mtok",
}

// readOffer reads a set of rates, as an offer that always holds.
func readOffer(value jsontext.Value) (o offer, err error) {
	var row listing.Object
	if listing.Unmarshal(value, &row) != nil {
		return o, listing.ErrNoRates
	}
	if o.bands, err = readBands(row); err != nil {
		return o, err
	}
	if o.audioInput, err = readBaseRate(row, "input_audio_mtok"); err != nil {
		return o, err
	}
	o.audioOutput, err = readBaseRate(row, "output_audio_mtok")
	return o, err
}

// readBaseRate reads the rate that a member gives the first size band.
func readBaseRate(row listing.Object, member string) (decimal.NullDecimal, error) {
	steps, err := readSteps(row[member])
	if err != nil {
		return decimal.NullDecimal{}, fmt.Errorf("%s: %w", member, err)
	}
	return steps[0], nil
}

// readBands reads the rates for text. In the file each class has its own size
// bands, so a band starts wherever any class's rate changes.
func readBands(row listing.Object) ([]model.Band, error) {
	var steps [model.Classes]map[int64]decimal.NullDecimal
	sizes := map[int64]bool{}
	for class, member := range members {
		var err error
		if steps[class], err = readSteps(row[member]); err != nil {
			return nil, fmt.Errorf("%s: %w", member, err)
		}
		for size := range steps[class] {
			sizes[size] = true
		}
	}
	var bands []model.Band
	var rates model.Rates
	for _, size := range slices.Sorted(maps.Keys(sizes)) {
		for class := range rates {
			if rate, changes := steps[class][size]; changes {
				rates[class] = rate
			}
		}
		if !rates[model.Uncached].Valid || !rates[model.Output].Valid {
			return nil, listing.ErrNoRates
		}
		bands = append(bands, model.Band{Above: size, Rates: listing.WithoutFreeWrites(rates)})
	}
	return bands, nil
}

var errBadTiers = errors.New("its tiers are no short list of starts and prices")

// readSteps reads one class's rates, by the size above which each holds. The value
// is a number, or a base with tiers.
func readSteps(value jsontext.Value) (map[int64]decimal.NullDecimal, error) {
	var tiered struct {
		Base  jsontext.Value `json:"base"`
		Tiers []struct {
			Start jsontext.Value `json:"start"`
			Price jsontext.Value `json:"price"`
		} `json:"tiers"`
	}
	if value.Kind() != '{' {
		tiered.Base = value
	} else if listing.Unmarshal(value, &tiered) != nil || len(tiered.Tiers) >= model.MaxBands {
		return nil, errBadTiers
	}
	base, err := listing.Rate(tiered.Base, 0)
	if err != nil {
		return nil, err
	}
	steps := map[int64]decimal.NullDecimal{0: base}
	for _, tier := range tiered.Tiers {
		start, err := table.ParseCount(listing.Text(tier.Start))
		if err != nil || !start.Known() {
			return nil, errBadTiers
		}
		rate, err := listing.Rate(tier.Price, 0)
		if err != nil || !rate.Valid {
			return nil, cmp.Or(err, errBadTiers)
		}
		steps[start.Or(0)] = rate
	}
	return steps, nil
}
