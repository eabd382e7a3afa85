// Package pricecsv reads and writes the price table that people edit.
package pricecsv

import (
	"io"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/shopspring/decimal"

	"github.com/replay/replay/model"
	"github.com/replay/replay/model/table"
	"github.com/replay/replay/pricebook/internal/listing"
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

// Columns are the columns of a model's row, in the order that Rows fills.
var Columns = []string{
	"provider", "model", "valid_from", "valid_to",
	"input", "cache_read", "cache_write", "cache_write_long", "output",
	"tier_above", "tier_input", "tier_cache_read", "tier_cache_write", "tier_cache_write_long", "tier_output",
	"window", "efforts", "in_band_effort", "tokenizer", "services", "note",
	"hours", "period_services", "min_cached", "regional_premium", "audio_input", "audio_output",
}

// allColumns are the columns that a table may have.
var allColumns = slices.Concat(Columns, ruleColumns)

// usualCells gives the columns that few models need, each with the cell that all
// others have. A table in which every model has that cell is written without the column.
var usualCells = map[string]string{
	"hours": "", "period_services": "", "min_cached": "0", "regional_premium": "true",
	"audio_input": "", "audio_output": "",
}

// Write writes a table with a row for each provider, and then the rows of each
// model. The table can be laid over the specs in under: where one of those has an
// unusual fact, the table has the column that overrides it.
func Write(w io.Writer, providers []model.Provider, specs, under []*model.Spec) error {
	var rows []map[string]string
	for i := range providers {
		rows = append(rows, byColumn(ProviderColumns, ProviderRow(&providers[i])))
	}
	models, overridden := modelRows(specs), modelRows(under)
	columns := slices.DeleteFunc(slices.Clone(Columns), func(column string) bool {
		usual, optional := usualCells[column]
		unusual := func(row map[string]string) bool { return row[column] != usual }
		needed := len(providers) > 0 && slices.Contains(ProviderColumns, column) ||
			slices.ContainsFunc(models, unusual) || slices.ContainsFunc(overridden, unusual)
		return optional && !needed
	})
	if len(providers) > 0 {
		columns = append(columns, ruleColumns...)
	}
	out := table.NewWriter(w)
	out.Text(columns...)
	out.EndRow()
	for _, row := range append(rows, models...) {
		for _, column := range columns {
			out.Text(row[column]) // no number here is negative
		}
		out.EndRow()
	}
	return out.Flush()
}

func modelRows(specs []*model.Spec) (rows []map[string]string) {
	for _, spec := range specs {
		for i := range spec.Prices {
			for _, cells := range Rows(spec, &spec.Prices[i]) {
				rows = append(rows, byColumn(Columns, cells))
			}
		}
	}
	return rows
}

func byColumn(columns, cells []string) map[string]string {
	row := make(map[string]string, len(columns))
	for i, column := range columns {
		row[column] = cells[i]
	}
	return row
}

// Rows gives the cells of one price of a model. The first row holds two size
// bands, and each further band takes another row.
func Rows(spec *model.Spec, price *model.Price) [][]string {
	terms := listing.TermsOf(price)
	var rows [][]string
	for _, band := range slices.Concat([]model.Band{{Above: price.LongAbove, Rates: price.LongRates}}, terms.Bands) {
		var above string
		if band.Above > 0 {
			above = strconv.FormatInt(band.Above, 10)
		}
		rows = append(rows, slices.Concat(
			[]string{spec.Provider.Name, spec.Name, formatDate(price.From), formatDate(price.To)},
			formatRates(price.Rates), []string{above}, formatRates(band.Rates),
			[]string{
				strconv.FormatInt(spec.Window, 10), formatEfforts(spec.Efforts), strconv.FormatBool(spec.InBandEffort),
				spec.Tokenizer.String(), formatMultipliers(spec.Services), price.Note,
				formatHours(terms.Hours), formatMultipliers(terms.Services),
				strconv.FormatInt(spec.OwnMinCached, 10), strconv.FormatBool(!spec.NoRegionalPremium),
				formatRate(terms.AudioInput), formatRate(terms.AudioOutput),
			}))
	}
	return rows
}

// SamePrice reports whether two prices differ in nothing but their notes and sources.
func SamePrice(a, b *model.Price) bool {
	rows := func(price model.Price) [][]string {
		price.Note = ""
		return Rows(&model.Spec{}, &price)
	}
	return slices.EqualFunc(rows(*a), rows(*b), slices.Equal)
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
		cells[class] = formatRate(rate)
	}
	return cells
}

func formatRate(rate decimal.NullDecimal) string {
	if !rate.Valid {
		return ""
	}
	return rate.Decimal.String()
}

func formatEfforts(levels model.Efforts) string {
	if levels == (model.Efforts{}) {
		return noEfforts
	}
	return levels.Lowest.String() + "-" + levels.Highest.String()
}

func formatMultipliers(factors map[string]decimal.Decimal) string {
	var pairs []string
	for _, name := range slices.Sorted(maps.Keys(factors)) {
		pairs = append(pairs, name+"="+factors[name].String())
	}
	return strings.Join(pairs, " ")
}
