package litellm

import (
	"errors"
	"slices"
	"strconv"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/replay/replay/model"
	"github.com/replay/replay/model/table"
	"github.com/replay/replay/pricebook/internal/listing"
)

// audioMembers names the rates for audio tokens.
var audioMembers = [model.Classes]string{
	model.Uncached: "input_cost_per_audio_token",
	model.Output:   "output_cost_per_audio_token",
}

func readPrice(row listing.Object) (price model.Price, err error) {
	readBands := suffixedBands
	if row[inputMember] == nil && row["tiered_pricing"] != nil {
		readBands = listedBands
	}
	bands, err := readBands(row)
	if err != nil {
		return price, err
	}
	base := bands[0].Rates
	if !base[model.Uncached].Valid || !base[model.Output].Valid {
		return price, listing.ErrNoRates
	}
	if row["off_peak_pricing"] != nil {
		price.Note = "the file's off-peak rates are not read, so every hour pays the peak"
	}
	for i := range bands {
		// Left missing, a write would be billed as input, which the file does not say.
		for _, class := range []model.Class{model.Uncached, model.CacheWrite, model.Output} {
			if base[class].Valid && !bands[i].Rates[class].Valid {
				bands[i].Rates[class] = base[class]
				price.Note = "a long-context rate is missing, and is taken to be the base rate"
			}
		}
	}
	audio, err := row.Rates(audioMembers, perMillion)
	if err != nil {
		return price, err
	}
	listing.SetAudio(&price, audio[model.Uncached], audio[model.Output])
	err = listing.SetBands(&price, bands)
	return price, err
}

// suffixedBands reads the size bands from members whose names end as
// _above_200k_tokens does.
func suffixedBands(row listing.Object) (bands []model.Band, err error) {
	sizes := []int64{0}
	for member := range row {
		threshold, isBand := strings.CutPrefix(member, inputMember+"_above_")
		if thousands, err := strconv.ParseUint(strings.TrimSuffix(threshold, "k_tokens"), 10, 16); isBand && err == nil {
			sizes = append(sizes, int64(thousands))
		}
	}
	slices.Sort(sizes)
	for _, thousands := range slices.Compact(sizes) {
		var suffix string
		if thousands > 0 {
			suffix = "_above_" + strconv.FormatInt(thousands, 10) + "k_tokens"
		}
		band := model.Band{Above: thousands * 1000}
		if band.Rates, err = rates(row, suffix); err != nil {
			return nil, err
		}
		bands = append(bands, band)
	}
	return bands, nil
}

var errBadTiers = errors.New("its tiered_pricing is no list of ranges that rise from 0")

// listedBands reads the size bands from the list under tiered_pricing.
func listedBands(row listing.Object) (bands []model.Band, err error) {
	var tiers []listing.Object
	if listing.Unmarshal(row["tiered_pricing"], &tiers) != nil || len(tiers) == 0 {
		return nil, errBadTiers
	}
	for i, tier := range tiers {
		var limits [2]jsontext.Value
		if listing.Unmarshal(tier["range"], &limits) != nil {
			return nil, errBadTiers
		}
		start, err := table.ParseCount(listing.Text(limits[0]))
		band := model.Band{Above: start.Or(0)}
		if err != nil || i == 0 && band.Above != 0 || i > 0 && band.Above <= bands[i-1].Above {
			return nil, errBadTiers
		}
		if band.Rates, err = rates(tier, ""); err != nil {
			return nil, err
		}
		bands = append(bands, band)
	}
	return bands, nil
}

func rates(row listing.Object, suffix string) (model.Rates, error) {
	// either gives the member's second name if the row lacks its first.
	either := func(first, second string) string {
		if row[first+suffix] == nil {
			return second + suffix
		}
		return first + suffix
	}
	rates, err := row.Rates([model.Classes]string{
		model.Uncached:       inputMember + suffix,
		model.CacheRead:      either("cache_read_input_token_cost", inputMember+"_cache_hit"),
		model.CacheWrite:     writeMember + suffix,
		model.CacheWriteLong: either(writeMember+"_above_1hr", writeMember+"_above_12hr"),
		model.Output:         "output_cost_per_token" + suffix,
	}, perMillion)
	return listing.WithoutFreeWrites(rates), err
}
