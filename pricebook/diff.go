package pricebook

import (
	"fmt"
	"strings"

	"github.com/replay/replay/model"
	"github.com/replay/replay/pricebook/internal/formats/pricecsv"
)

// A Difference is one cell of a price table in which a book differs from the
// built-in one. An empty value is a rate that the book does not have.
type Difference struct {
	Model   string `json:"model"` // empty if the cell is one of a provider's rules
	Column  string `json:"column"`
	Builtin string `json:"built_in"`
	Value   string `json:"value"`
	Source  string `json:"source"` // of a model's Value
	// Provider is set in place of Model.
	Provider string `json:"provider,omitempty"`
}

// Diff gives the rates and facts of built-in models that are otherwise in this
// book on a day, in order of model and column. The changed rules of built-in
// providers follow.
func (b *Book) Diff(day model.Date) []Difference {
	var differences []Difference
	for _, name := range Builtin().Names() {
		spec := b.Lookup(name)
		was, now := rowsOn(Builtin().Lookup(name), day), rowsOn(spec, day)
		for row := range max(len(was), len(now)) {
			for i, column := range pricecsv.Columns {
				if row > 0 { // it holds only one more size band
					if !strings.HasPrefix(column, "tier_") {
						continue
					}
					column = fmt.Sprintf("%s (band %d)", column, row+2)
				}
				if builtin, value := cell(was, row, i), cell(now, row, i); builtin != value {
					differences = append(differences, Difference{
						Model: name, Column: column, Builtin: builtin, Value: value, Source: spec.Prices[0].Source,
					})
				}
			}
		}
	}
	for _, builtin := range Builtin().Rules() {
		f, _ := b.family(builtin.Name)
		was, now := pricecsv.ProviderRow(&builtin), pricecsv.ProviderRow(&f.Provider)
		for i, column := range pricecsv.ProviderColumns {
			if was[i] != now[i] && column != "note" {
				differences = append(differences, Difference{
					Provider: builtin.Name, Column: column, Builtin: was[i], Value: now[i],
				})
			}
		}
	}
	return differences
}

// rowsOn leaves out a price's period and note, which change no bill on that day.
func rowsOn(spec *model.Spec, day model.Date) [][]string {
	var bare model.Price
	if price := spec.PriceOn(day); price != nil {
		bare = *price
		bare.From, bare.To, bare.Note = 0, 0, ""
	}
	return pricecsv.Rows(spec, &bare)
}

func cell(rows [][]string, row, column int) string {
	if row >= len(rows) {
		return ""
	}
	return rows[row][column]
}
