package pricecsv

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"slices"

	"github.com/shopspring/decimal"

	"github.com/replay/replay/model"
	"github.com/replay/replay/model/table"
	"github.com/replay/replay/pricebook/internal/listing"
	"github.com/replay/replay/pricebook/internal/names"
)

var schema = table.Schema{Required: []string{"model", "input", "output"}, Optional: Columns}

// An entry gathers the rows of one model.
type entry struct {
	name    string
	facts   listing.Facts
	given   map[string]string // the text of each fact, for telling when rows disagree
	periods []period
}

type period struct {
	model.Price
	line int
}

// Read reads a price table. A person can mend it, so any fault is an error.
func Read(r io.Reader, file string) (listing.File, error) {
	rows, err := table.NewReader(r, file, schema)
	if err != nil {
		return listing.File{}, err
	}
	for col, name := range rows.Columns() {
		if !slices.Contains(Columns, name) {
			rows.Fail(col, fmt.Errorf("%w Rename or remove it; remarks go under note", &model.UnknownNameError{What: "column", Name: name, Valid: Columns}))
		}
	}
	entries := readEntries(rows, file)
	if err := rows.Err(); err != nil {
		return listing.File{}, err
	}
	var f listing.File
	var tiny []string
	for _, e := range entries {
		prices, err := e.prices(file)
		if err != nil {
			return f, err
		}
		f.Listings = append(f.Listings, listing.Listing{Name: e.name, Prices: prices, Facts: e.facts})
		if slices.ContainsFunc(prices, looksPerToken) {
			tiny = append(tiny, e.name)
		}
	}
	if len(tiny) > 0 {
		f.Warnings = append(f.Warnings, fmt.Sprintf(
			"%s: the rates of %s look like prices per token, and were read as USD per million tokens", file, listing.Some(tiny)))
	}
	return f, nil
}

func readEntries(rows *table.Reader, file string) []*entry {
	var entries []*entry
	bySpelling := map[string]*entry{}
	nameCol := rows.Index("model")
	for count := 1; rows.Next(); count++ {
		if count > listing.MaxRows {
			rows.Fail(-1, listing.ErrTooManyRows)
		}
		name := rows.Text(nameCol)
		rows.Fail(nameCol, listing.CheckName(name))
		e := bySpelling[names.Spelling(name)]
		if e == nil {
			e = &entry{name: name, given: map[string]string{}}
			bySpelling[names.Spelling(name)], entries = e, append(entries, e)
		}
		price := readPrice(rows)
		price.Source = file
		e.periods = append(e.periods, period{price, rows.Line()})
		e.readFacts(rows)
	}
	return entries
}

func readPrice(rows *table.Reader) model.Price {
	price := model.Price{
		From: rows.Date(rows.Index("valid_from")),
		To:   rows.Date(rows.Index("valid_to")),
		Note: rows.Text(rows.Index("note")),
	}
	if price.To != 0 && price.To < price.From {
		rows.Fail(rows.Index("valid_to"), fmt.Errorf("%s is before valid_from, %s; swap or correct the dates", price.To, price.From))
	}
	price.Rates, price.LongRates = readRates(rows, ""), readRates(rows, tierPrefix)
	price.LongAbove = rows.Count(rows.Index("tier_above")).Or(0)
	for _, class := range []model.Class{model.Uncached, model.Output} {
		if !price.Rates[class].Valid {
			rows.Fail(rows.Index(RateColumns[class]), errors.New("the rate is missing; write USD per million tokens, or 0 if they are free"))
		}
	}
	rows.Fail(-1, checkTier(&price))
	return price
}

func readRates(rows *table.Reader, prefix string) (rates model.Rates) {
	for class, name := range RateColumns {
		col := rows.Index(prefix + name)
		if rates[class] = rows.Decimal(col); rates[class].Valid {
			rows.Fail(col, listing.CheckRate(rates[class].Decimal))
		}
	}
	return rates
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
			return fmt.Errorf("tier_above is set but %s%s is missing; give that rate, or empty tier_above", tierPrefix, RateColumns[class])
		}
	}
	return nil
}

// prices puts the model's periods in order, and refuses any that overlap.
func (e *entry) prices(file string) ([]model.Price, error) {
	slices.SortStableFunc(e.periods, func(a, b period) int { return cmp.Compare(a.From, b.From) })
	prices := make([]model.Price, len(e.periods))
	for i, p := range e.periods {
		if prices[i] = p.Price; i > 0 && prices[i-1].Covers(p.From) {
			return nil, &table.Error{File: file, Line: p.line, Err: fmt.Errorf(
				"%s is also priced for some of these days in row %d; remove a row, or set valid_to of the earlier period to the day before the later one's valid_from",
				e.name, e.periods[i-1].line)}
		}
	}
	return prices, nil
}

// looksPerToken holds where output costs under a thousandth of a dollar a million.
func looksPerToken(price model.Price) bool {
	output := price.Rates[model.Output].Decimal
	return output.IsPositive() && output.LessThan(decimal.New(1, -3))
}
