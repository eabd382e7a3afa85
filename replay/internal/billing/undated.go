package billing

import (
	"math"
	"slices"

	"github.com/replay/replay/model"
)

// undated gives the tariff of a call that could have been made at any hour, and perhaps on any day.
func undated(terms Terms) *Tariff {
	prices := []*model.Price{terms.Price}
	if terms.Price == nil {
		prices = nil
		for i := range terms.Spec.Prices {
			prices = append(prices, &terms.Spec.Prices[i])
		}
	}
	var possible []*Tariff
	bounds := []int64{math.MaxInt64}
	for _, price := range prices {
		terms.Price, terms.Undated = price, false
		t := NewTariff(terms)
		if t.price == nil { // the service tier was not sold then, so the call was made at another time
			continue
		}
		possible = append(append(possible, t), t.byHour...)
		for _, card := range t.cards {
			bounds = append(bounds, card.UpTo)
		}
	}
	if len(possible) == 0 {
		return unpriced(UnknownService)
	}
	slices.Sort(bounds)
	least, above := &Tariff{Complete: true, LacksService: possible[0].LacksService}, int64(-1)
	for _, upTo := range slices.Compact(bounds) {
		card := *possible[0].Card(upTo)
		for _, t := range possible[1:] {
			card.lowerTo(t.Card(upTo))
		}
		card.Above, card.UpTo, above = above, upTo, upTo
		least.cards = append(least.cards, card)
		least.Complete = least.Complete && card.rates.Complete() && card.doubtful == 0
	}
	return least
}

// lowerTo takes each of another card's rates that is lower, and notes those that differ.
func (c *Card) lowerTo(other *Card) {
	for class := range model.Classes {
		if !other.rates.Has(class) || c.rates.Has(class) && other.Price(class, 1) == c.Price(class, 1) {
			continue
		}
		c.doubtful |= 1 << class
		if !c.rates.Has(class) || other.Price(class, 1).Less(c.Price(class, 1)) {
			c.rates.Set(class, other.Price(class, 1))
		}
	}
}
