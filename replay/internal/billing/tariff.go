package billing

import (
	"math"
	"strings"

	"github.com/shopspring/decimal"

	"github.com/replay/replay/model"
)

// Terms are all that a tariff depends on. They can be the key of a map.
type Terms struct {
	Spec    *model.Spec  // nil if the model is not listed
	Price   *model.Price // nil if the model had no price on the day
	Service string
	// StandIn is set for a model that an arm puts in the place of the recorded one. If it
	// lacks the service tier, it pays the provider's usual multiplier.
	StandIn bool
	// ExtraWork is the assumption of that name as a decimal, or empty if there is none.
	ExtraWork string
}

// A Tariff is what one model charges under some terms. It has a card for each band of
// prompt sizes.
type Tariff struct {
	cards []Card
	// Complete is set if every card has every rate.
	Complete bool
}

// A Card holds the rates for prompts of more than Above tokens and at most UpTo.
type Card struct {
	Above, UpTo int64

	rates model.Card
	extra *model.Card // the rates of the assumed extra work; nil if there is none
	gap   Gap         // why a rate is missing, if one is
}

// NewTariff works out the rates that some terms give.
func NewTariff(terms Terms) *Tariff {
	if terms.Spec == nil {
		return unpriced(UnlistedModel)
	}
	if terms.Price == nil {
		return unpriced(UnpricedDay)
	}
	factor, known := terms.Spec.ServiceFactor(terms.Price, terms.Service)
	if !known && terms.StandIn {
		factor, known = terms.Spec.Provider.Services[strings.ToLower(terms.Service)]
	}
	if !known {
		return unpriced(UnknownService)
	}
	return priced(terms, factor)
}

func unpriced(gap Gap) *Tariff {
	return &Tariff{cards: []Card{{Above: -1, UpTo: math.MaxInt64, gap: gap}}}
}

func priced(terms Terms, factor decimal.Decimal) *Tariff {
	t := &Tariff{Complete: true}
	for i, band := range terms.Price.Bands() {
		rates := band.Rates.Scale(factor)
		card := Card{Above: -1, UpTo: math.MaxInt64, rates: rates.Card(), gap: MissingRate}
		if i > 0 {
			card.Above, t.cards[i-1].UpTo = band.Above, band.Above
		}
		if terms.ExtraWork != "" {
			card.extra = new(rates.Scale(decimal.RequireFromString(terms.ExtraWork)).Card())
		}
		t.cards = append(t.cards, card)
		t.Complete = t.Complete && card.rates.Complete()
	}
	return t
}

// Card gives the rates that a prompt of this size pays on all of its tokens.
func (t *Tariff) Card(prompt int64) *Card {
	i := 0
	for prompt > t.cards[i].UpTo {
		i++
	}
	return &t.cards[i]
}

// Holds reports whether a prompt of this size pays the card's rates.
func (c *Card) Holds(prompt int64) bool { return c.Above < prompt && prompt <= c.UpTo }

// Gaps gives the reason why some of these tokens cannot be priced, if there is one.
func (c *Card) Gaps(tokens *model.Tokens) Gaps {
	if c.gap == MissingRate && c.rates.Covers(tokens) {
		return 0
	}
	return c.gap.Set()
}

// Price gives the known cost of n tokens of one class.
func (c *Card) Price(class model.Class, n int64) model.USD { return c.rates.Price(class, n) }

// Cost gives the known cost of some tokens, whose counts may be negative.
func (c *Card) Cost(tokens *model.Tokens) model.USD { return cost(&c.rates, tokens) }

// ExtraWork gives what the assumed extra work adds to the cost of some tokens.
func (c *Card) ExtraWork(tokens *model.Tokens) model.USD {
	if c.extra == nil {
		return model.USD{}
	}
	return cost(c.extra, tokens)
}

func cost(rates *model.Card, tokens *model.Tokens) (total model.USD) {
	for class := range model.Classes {
		if tokens[class] != 0 {
			total = total.Add(rates.Price(class, tokens[class]))
		}
	}
	return total
}
