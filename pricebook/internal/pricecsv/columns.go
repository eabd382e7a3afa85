// Package pricecsv reads and writes the price table that people edit.
package pricecsv

import (
	"io"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/replay/replay/model"
	"github.com/replay/replay/model/table"
)

// RateColumns names the column of each class's rate.
var RateColumns = [model.Classes]string{
	model.Uncached:       "input",
	model.CacheRead:      "cache_read",
	model.CacheWrite:     "cache_write",
	model.CacheWriteLong: "cache_write_long",
	model.Output:         "output",
}

// tierPrefix turns a rate's column into that of its long-context rate.
const tierPrefix = "tier_"

// Columns are all the columns of a price table, in the order that Row fills.
var Columns = []string{
	"provider", "model", "valid_from", "valid_to",
	"input", "cache_read", "cache_write", "cache_write_long", "output",
	"tier_above", "tier_input", "tier_cache_read", "tier_cache_write", "tier_cache_write_long", "tier_output",
	"window", "efforts", "in_band_effort", "tokenizer", "services", "note",
}

// Write writes a table with a row for each price of each model.
func Write(w io.Writer, specs []*model.Spec) error {
	out := table.NewWriter(w)
	out.Text(Columns...)
	out.EndRow()
	for _, spec := range specs {
		for i := range spec.Prices {
			out.Text(Row(spec, &spec.Prices[i])...) // no number here is negative
			out.EndRow()
		}
	}
	return out.Flush()
}

// Row gives the cells of one price of a model.
func Row(spec *model.Spec, price *model.Price) []string {
	return slices.Concat(
		[]string{spec.Provider.Name, spec.Name},
		PriceCells(price),
		[]string{
			strconv.FormatInt(spec.Window, 10), formatEfforts(spec.Efforts), strconv.FormatBool(spec.InBandEffort),
			spec.Tokenizer.String(), formatServices(spec), price.Note,
		})
}

// PriceCells gives the cells of a price's period and rates.
func PriceCells(price *model.Price) []string {
	var above string
	if price.LongAbove > 0 {
		above = strconv.FormatInt(price.LongAbove, 10)
	}
	return slices.Concat(
		[]string{formatDate(price.From), formatDate(price.To)},
		formatRates(price.Rates), []string{above}, formatRates(price.LongRates))
}

func formatDate(day model.Date) string {
	if day == 0 {
		return ""
	}
	return day.String()
}

func formatRates(rates model.Rates) []string {
	cells := make([]string, len(rates))
	for class, rate := range rates {
		if rate.Valid {
			cells[class] = rate.Decimal.String()
		}
	}
	return cells
}

func formatEfforts(levels model.Efforts) string {
	if levels == (model.Efforts{}) {
		return noEfforts
	}
	return levels.Lowest.String() + "-" + levels.Highest.String()
}

func formatServices(spec *model.Spec) string {
	var pairs []string
	for _, service := range slices.Sorted(maps.Keys(spec.Services)) {
		pairs = append(pairs, service+"="+spec.Services[service].String())
	}
	return strings.Join(pairs, " ")
}
