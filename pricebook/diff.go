package pricebook

import (
	"github.com/replay/replay/model"
	"github.com/replay/replay/pricebook/internal/pricecsv"
)

// A Difference is one cell of a price table in which a book differs from the
// built-in one. An empty value is a rate that the book does not have.
type Difference struct {
	Model   string `json:"model"`
	Column  string `json:"column"`
	Builtin string `json:"built_in"`
	Value   string `json:"value"`
	Source  string `json:"source"` // of Value
}

// Diff gives the rates and facts of built-in models that are otherwise in this
// book on a day, in order of model and column.
func (b *Book) Diff(day model.Date) []Difference {
	var differences []Difference
	for _, name := range Builtin().Names() {
		spec := b.Lookup(name)
		was, now := rowOn(Builtin().Lookup(name), day), rowOn(spec, day)
		for i, column := range pricecsv.Columns {
			if was[i] != now[i] {
				differences = append(differences, Difference{name, column, was[i], now[i], spec.Prices[0].Source})
			}
		}
	}
	return differences
}

// rowOn leaves out a price's period and note, which change no bill on that day.
func rowOn(spec *model.Spec, day model.Date) []string {
	var bare model.Price
	if price := spec.PriceOn(day); price != nil {
		bare = model.Price{Rates: price.Rates, LongAbove: price.LongAbove, LongRates: price.LongRates}
	}
	return pricecsv.Row(spec, &bare)
}
