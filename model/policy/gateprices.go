package policy

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"github.com/shopspring/decimal"

	"github.com/replay/replay/model"
	"github.com/replay/replay/model/gate"
)

// gatePricesKey begins the keys of the rates that a gate weighs. What calls cost is still the price book's affair.
const gatePricesKey = "gate_prices."

// tableRates are the rates that the router's table has for a model, with both of the names that it takes for each.
var tableRates = [...]struct {
	class       model.Class
	name, other string
}{
	{model.Uncached, "input", "input"},
	{model.CacheRead, "cached_input", "cachedInput"},
	{model.CacheWrite, "cache_write_input", "cacheWriteInput"},
	{model.Output, "output", "output"},
}

// gatePrices is the open key for a model's four rates.
func (p *Policy) gatePrices() value {
	return value{members: slices.Sorted(maps.Keys(p.priceTable())), member: func(name string) (value, bool) {
		rates := p.priceTable()[name]
		v := optional(&rates, func(r *model.Rates) value { return field(r, parseRates, formatRates) })
		return v.then(func() { p.setGatePrice(name, rates) }), modelName.MatchString(name)
	}}
}

func (p *Policy) priceTable() gate.Prices {
	if p.Prices == nil {
		return nil
	}
	return *p.Prices
}

// setGatePrice gives a model its rates, or removes it if they are all missing.
func (p *Policy) setGatePrice(name string, rates model.Rates) {
	table := map[string]model.Rates(p.priceTable())
	put(&table, name, rates)
	if p.Prices = nil; len(table) > 0 {
		p.Prices = new(gate.Prices(table))
	}
}

func parseRates(text string) (rates model.Rates, err error) {
	parts := strings.FieldsFunc(text, func(r rune) bool { return strings.ContainsRune("[], ", r) })
	if len(parts) != len(tableRates) {
		return rates, fmt.Errorf("%.60q is not four rates; "+
			"write input, cache read, cache write and output as [2, 0.2, 2.5, 10]", text)
	}
	for i, part := range parts {
		if rates[tableRates[i].class], err = parseRate(part); err != nil {
			return rates, err
		}
	}
	rates[model.CacheWriteLong] = rates[model.CacheWrite]
	return rates, nil
}

// parseRate reads a price per million tokens. Twelve places are all that the price of one token can hold.
func parseRate(text string) (decimal.NullDecimal, error) {
	d, err := model.ParseDecimal(text)
	if err != nil || d.IsNegative() || d.GreaterThan(decimal.New(1, 6)) {
		return decimal.NullDecimal{}, fmt.Errorf("%.40q is not a price per million tokens, from 0 to 1000000", text)
	}
	return decimal.NewNullDecimal(d.Round(12)), nil
}

func formatRates(rates model.Rates) string {
	var parts []string
	for _, r := range tableRates {
		parts = append(parts, rates[r.class].Decimal.String())
	}
	return "[" + strings.Join(parts, ", ") + "]"
}

var errPriceTable = errors.New(`must be JSON in single quotes, such as ` +
	`'{"gpt-6-sol": {"input": 2, "cached_input": 0.2, "cache_write_input": 2.5, "output": 10}}'`)

// readPriceTable reads JEV_CODEX_PRICES. Having prices is what makes the router judge a downgrade by break-even.
func (p *Policy) readPriceTable(text string) error {
	var table map[string]map[string]jsontext.Value
	if json.Unmarshal([]byte(text), &table, jsontext.AllowDuplicateNames(true)) != nil || table == nil {
		return errPriceTable
	}
	for _, name := range slices.Sorted(maps.Keys(table)) {
		if !modelName.MatchString(name) {
			return errors.New("has an entry whose name is not that of a model; mend it")
		}
		row := table[name]
		var rates model.Rates
		for _, r := range tableRates {
			number := row[r.name]
			if number == nil || number.Kind() == 'n' {
				number = row[r.other]
			}
			var err error
			if rates[r.class], err = parseRate(string(number)); err != nil {
				return fmt.Errorf("has no usable %s for %s, and the router would drop that model; "+
					"give it a price per million tokens, without quotes", r.name, name)
			}
			delete(row, r.name)
			delete(row, r.other)
		}
		if len(row) > 0 {
			return fmt.Errorf("has more for %s than input, cached_input, cache_write_input and output, "+
				"and the router would ignore the rest; remove it", name)
		}
		rates[model.CacheWriteLong] = rates[model.CacheWrite]
		p.setGatePrice(name, rates)
		p.Downgrade = gate.DowngradeBreakEven
	}
	return nil
}

// writePriceTable gives JEV_CODEX_PRICES on one line, which every loader of .env files can read.
func (p *Policy) writePriceTable() string {
	if p.Downgrade != gate.DowngradeBreakEven || p.Prices == nil {
		return ""
	}
	var rows []string
	for _, name := range slices.Sorted(maps.Keys(*p.Prices)) {
		var members []string
		for _, r := range tableRates {
			members = append(members, fmt.Sprintf("%q:%s", r.name, (*p.Prices)[name][r.class].Decimal))
		}
		rows = append(rows, fmt.Sprintf("%q:{%s}", name, strings.Join(members, ",")))
	}
	return "{" + strings.Join(rows, ",") + "}"
}

// takeListPrices makes the rates that the gate took from the price book its own.
func (p *Policy) takeListPrices(listed func(name string) *model.Price) error {
	for _, name := range slices.Concat(p.openAI[:], p.anthropic[:]) {
		var rates model.Rates
		if price := listed(name); price != nil {
			rates = price.Rates.Billed()
		}
		for _, r := range tableRates {
			if !rates[r.class].Valid {
				return fmt.Errorf("downgrade=break-even needs one price table for the router, and %s has no single %s rate; "+
					"give --prices-at a date on which it has, or set JEV_CODEX_PRICES", name, r.name)
			}
		}
		rates[model.CacheWriteLong] = rates[model.CacheWrite]
		p.setGatePrice(name, rates)
	}
	return nil
}
