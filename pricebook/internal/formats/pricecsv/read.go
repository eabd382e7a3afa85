package pricecsv

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/shopspring/decimal"

	"github.com/replay/replay/model"
	"github.com/replay/replay/model/table"
	"github.com/replay/replay/pricebook/internal/listing"
	"github.com/replay/replay/pricebook/internal/names"
)

// An entry gathers the rows of one model.
type entry struct {
	name    string
	facts   listing.Facts
	given   givenFacts
	periods []period
}

// A period is the price in one row.
type period struct {
	model.Price
	line int
}

// Read reads a table of models, of providers, or of both. A person can mend it, so
// any fault is an error.
func Read(text []byte, file string) (listing.File, error) {
	rows, err := open(text, file)
	if err != nil {
		return listing.File{}, err
	}
	for col, name := range rows.Columns() {
		if !slices.Contains(allColumns, name) {
			rows.Fail(col, fmt.Errorf("%w (rename or remove it; remarks go under note)",
				&model.UnknownNameError{What: "column", Name: name, Valid: allColumns}))
		}
	}
	entries, providers := readRows(rows, file)
	if err := rows.Err(); err != nil {
		return listing.File{}, err
	}
	f := listing.File{Providers: providers}
	for _, e := range entries {
		prices, err := e.prices(file)
		if err != nil {
			return f, err
		}
		f.Listings = append(f.Listings, listing.Listing{Name: e.name, Prices: prices, Facts: e.facts})
	}
	return f, nil
}

// open finds the header. A table with none of the columns that a model needs may
// still be a table of providers.
func open(text []byte, file string) (*table.Reader, error) {
	required := []string{"model", "input", "output"}
	rows, err := table.NewReader(bytes.NewReader(text), file, table.Schema{Required: required, Optional: allColumns})
	if missing, ok := errors.AsType[*table.MissingColumnsError](err); ok && len(missing.Missing) == len(required) {
		schema := table.Schema{Required: []string{"provider"}, Optional: ProviderColumns}
		if providers, err := table.NewReader(bytes.NewReader(text), file, schema); err == nil {
			return providers, nil
		}
	}
	return rows, err
}

func readRows(rows *table.Reader, file string) ([]*entry, []listing.Provider) {
	var entries []*entry
	bySpelling := map[string]*entry{}
	providers := providerEntries{}
	nameCol := rows.Index("model")
	for count := 1; rows.Next(); count++ {
		if count > listing.MaxRows {
			rows.Fail(-1, listing.ErrTooManyRows)
		}
		if isProviderRow(rows) {
			providers.readOwnRow(rows)
			continue
		}
		name := rows.Text(nameCol)
		rows.Fail(nameCol, listing.CheckName(name))
		e := bySpelling[names.Spelling(name)]
		if e == nil {
			e = &entry{name: name, given: givenFacts{}}
			bySpelling[names.Spelling(name)], entries = e, append(entries, e)
		}
		price := readPrice(rows)
		price.Source = file
		e.periods = append(e.periods, period{price, rows.Line()})
		e.readFacts(rows)
		providers.readModelRow(rows)
	}
	return entries, providers.list()
}

func readPrice(rows *table.Reader) model.Price {
	price := model.Price{
		From: rows.Date(rows.Index("valid_from")),
		To:   rows.Date(rows.Index("valid_to")),
		Note: rows.Text(rows.Index("note")),
	}
	if price.To != 0 && price.To < price.From {
		rows.Fail(rows.Index("valid_to"), fmt.Errorf("%s is before valid_from, %s; swap or correct the dates",
			price.To, price.From))
	}
	price.Rates, price.LongRates = readRates(rows, ""), readRates(rows, tierPrefix)
	price.LongAbove = rows.Count(rows.Index("tier_above")).Or(0)
	for _, class := range []model.Class{model.Uncached, model.Output} {
		if !price.Rates[class].Valid {
			rows.Fail(rows.Index(RateColumns[class]), listing.ErrMissingRate)
		}
	}
	rows.Fail(-1, checkTier(&price))
	price.Terms = readTerms(rows)
	listing.SetAudio(&price, readRate(rows, "audio_input", model.Uncached), readRate(rows, "audio_output", model.Output))
	return price
}

func readTerms(rows *table.Reader) *model.Terms {
	var terms model.Terms
	var err error
	if col := rows.Index("hours"); !rows.Empty(col) {
		terms.Hours, err = ParseHours(rows.Text(col))
		rows.Fail(col, err)
	}
	if col := rows.Index("period_services"); !rows.Empty(col) {
		terms.Services, err = parseServices(strings.ToLower(rows.Text(col)))
		rows.Fail(col, err)
	}
	if len(terms.Hours)+len(terms.Services) == 0 {
		return nil
	}
	return &terms
}

func readRates(rows *table.Reader, prefix string) (rates model.Rates) {
	for class, name := range RateColumns {
		rates[class] = readRate(rows, prefix+name, model.Class(class))
	}
	return rates
}

func readRate(rows *table.Reader, column string, class model.Class) decimal.NullDecimal {
	col := rows.Index(column)
	rate := rows.Decimal(col)
	if rate.Valid {
		rows.Fail(col, listing.CheckTypedRate(class, rate.Decimal))
	}
	return rate
}

func checkTier(price *model.Price) error {
	if price.LongAbove == 0 {
		if price.LongRates != (model.Rates{}) {
			return errors.New("there are long-context rates but no tier_above; give the prompt size above which they apply")
		}
		return nil
	}
	// A tier with no write rate would bill the model's writes as input.
	for _, class := range []model.Class{model.Uncached, model.CacheWrite, model.Output} {
		if price.Rates[class].Valid && !price.LongRates[class].Valid {
			return fmt.Errorf("tier_above is set but %s%s is missing; give that rate, or empty tier_above",
				tierPrefix, RateColumns[class])
		}
	}
	return nil
}

// prices puts the model's periods in order, joins the rows that give one period
// further size bands, and refuses any others that overlap.
func (e *entry) prices(file string) ([]model.Price, error) {
	slices.SortStableFunc(e.periods, func(a, b period) int {
		return cmp.Or(cmp.Compare(a.From, b.From), cmp.Compare(a.LongAbove, b.LongAbove))
	})
	var prices []model.Price
	for i, p := range e.periods {
		if i == 0 || !e.periods[i-1].Covers(p.From) {
			prices = append(prices, p.Price)
			continue
		}
		if err := e.addBand(&prices[len(prices)-1], &e.periods[i-1], &p); err != nil {
			return nil, &table.Error{File: file, Line: p.line, Err: err}
		}
	}
	return prices, nil
}

// addBand adds a row's size band to the price that ends with the row before it.
func (e *entry) addBand(price *model.Price, before, row *period) error {
	if before.From != row.From || before.To != row.To || before.LongAbove == 0 || before.LongAbove == row.LongAbove {
		return fmt.Errorf(
			"%s is also priced for some of these days in row %d; "+
				"remove a row, or set valid_to of the earlier period to the day before the later one's valid_from",
			e.name, before.line)
	}
	rest := row.Price
	rest.LongAbove, rest.LongRates = before.LongAbove, before.LongRates
	if !SamePrice(&rest, &before.Price) {
		return fmt.Errorf("this row adds a size band to row %d, but its other rates or terms differ; "+
			"change only tier_above and the tier_ rates", before.line)
	}
	price.Note = cmp.Or(price.Note, row.Note)
	return listing.SetBands(price, append(price.Bands(), model.Band{Above: row.LongAbove, Rates: row.LongRates}))
}
