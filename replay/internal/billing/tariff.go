package billing

import (
	"math"
	"slices"

	"github.com/shopspring/decimal"

	"github.com/replay/replay/model"
)

// Terms are all that a tariff depends on. They can be the key of a map.
type Terms struct {
	Spec    *model.Spec  // nil if the model is not listed
	Price   *model.Price // nil if the model had no price on the day
	Service string
	// Offered is set if the service tier is known to exist, though perhaps not for this model
	// on this day. A model that lacks such a tier serves the call at its standard rates.
	Offered bool
	// Region is the factor of the region in which the call was recorded, as a decimal.
	Region string
	// ExtraWork is the assumption of that name as a decimal, or empty if there is none.
	ExtraWork string
	Quirks
}

// Quirks are the ways in which a call's record may change the rates that it is priced at.
type Quirks struct {
	// CacheUnknown is set if the record does not say how much of the prompt was read from the
	// cache. All of it may have been, so the least that it can have cost is the rate of a read.
	CacheUnknown bool
	// ExplicitCache is set if the call asked for a provider's explicit cache.
	ExplicitCache bool
	// Undated is set if the record has no time. The call pays the least rates of any hour and,
	// if Terms.Price is nil, of any day; and its cost is UNKNOWN where those are not the only ones.
	Undated bool
}

// A Tariff is what one model charges under some terms. It has a card for each band of
// prompt sizes.
type Tariff struct {
	cards []Card
	// Complete is set if every card has every rate.
	Complete bool
	// LacksService is set if the rates are the standard ones because the model lacks the service tier.
	LacksService bool
	// SellsLong is set if the provider has a long lifetime, and the model has a rate for it.
	SellsLong bool

	// A price that depends on the hour has a tariff for each of its Terms.Hours.
	price  *model.Price
	factor decimal.Decimal // of the service tier and the region
	byHour []*Tariff
}

// A Card holds the rates for prompts of more than Above tokens and at most UpTo.
type Card struct {
	Above, UpTo int64

	rates model.Card
	extra *model.Card // the rates of the assumed extra work; nil if there is none
	// hidden and hiddenExtra are those two rates of output, for a thousandth of a token.
	hidden, hiddenExtra model.USD
	gap                 Gap // why a rate is missing, if one is
	// doubtful has a bit for each class whose rate is only the least that an undated call can have paid.
	doubtful uint8
}

// NewTariff works out the rates that some terms give.
func NewTariff(terms Terms) *Tariff {
	if terms.Spec == nil {
		return unpriced(UnlistedModel)
	}
	if terms.Undated {
		return undated(terms)
	}
	if terms.Price == nil {
		return unpriced(UnpricedDay)
	}
	factor, sold := terms.Spec.ServiceFactor(terms.Price, terms.Service)
	switch {
	case !sold && !terms.Offered:
		return unpriced(UnknownService)
	case !sold:
		factor = decimal.NewFromInt(1)
	}
	if terms.Region != "" {
		factor = factor.Mul(decimal.RequireFromString(terms.Region))
	}
	t := priced(terms, factor)
	t.price, t.factor, t.LacksService = terms.Price, factor, !sold
	if terms.Price.Hourly() {
		for _, hours := range terms.Price.Terms.Hours {
			t.byHour = append(t.byHour, priced(terms, factor.Mul(hours.Factor)))
		}
	}
	return t
}

func unpriced(gap Gap) *Tariff {
	return &Tariff{cards: []Card{{Above: -1, UpTo: math.MaxInt64, gap: gap}}}
}

func priced(terms Terms, factor decimal.Decimal) *Tariff {
	provider := &terms.Spec.Provider
	t := &Tariff{Complete: true}
	t.SellsLong = provider.LongLifetime != provider.ShortLifetime && terms.Price.Rates[model.CacheWriteLong].Valid
	for i, band := range terms.Price.Bands() {
		rates := terms.adjust(band.Rates).Scale(factor)
		card := Card{
			Above: -1, UpTo: math.MaxInt64, rates: rates.Card(), hidden: perThousandth(rates[model.Output]),
			gap: MissingRate,
		}
		if i > 0 {
			card.Above, t.cards[i-1].UpTo = band.Above, band.Above
		}
		if terms.ExtraWork != "" {
			extra := rates.Scale(decimal.RequireFromString(terms.ExtraWork))
			card.extra, card.hiddenExtra = new(extra.Card()), perThousandth(extra[model.Output])
		}
		t.cards = append(t.cards, card)
		t.Complete = t.Complete && card.rates.Complete()
	}
	return t
}

// adjust gives the list rates as the quirks change them.
func (terms *Terms) adjust(rates model.Rates) model.Rates {
	input := rates[model.Uncached]
	if explicit := terms.Spec.Provider.ExplicitCache; terms.ExplicitCache && explicit != nil && input.Valid {
		write := decimal.NewNullDecimal(input.Decimal.Mul(explicit.Write))
		rates[model.CacheRead] = decimal.NewNullDecimal(input.Decimal.Mul(explicit.Read))
		rates[model.CacheWrite], rates[model.CacheWriteLong] = write, write
	}
	if read := rates[model.CacheRead]; terms.CacheUnknown && read.Valid && read.Decimal.LessThan(input.Decimal) {
		rates = rates.Billed()
		rates[model.Uncached] = read
	}
	return rates
}

// perThousandth converts a rate for a million tokens.
func perThousandth(rate decimal.NullDecimal) model.USD { return model.USDOf(rate.Decimal.Shift(-9)) }

// Hourly reports whether the rates depend on the time of day.
func (t *Tariff) Hourly() bool { return len(t.byHour) > 0 }

// At gives the tariff that holds for a call that starts at a time.
func (t *Tariff) At(start model.Time) *Tariff {
	if !t.Hourly() {
		return t
	}
	return t.atHour(start)
}

func (t *Tariff) atHour(start model.Time) *Tariff {
	factor := t.price.HourFactor(start)
	for i, hours := range t.price.Terms.Hours {
		if hours.Factor.Equal(factor) {
			return t.byHour[i]
		}
	}
	return t
}

// CheaperThan compares two tariffs by their base rates for output.
func (t *Tariff) CheaperThan(other *Tariff) bool {
	return t.cards[0].Price(model.Output, 1).Less(other.cards[0].Price(model.Output, 1))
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
	if c.gap != MissingRate || !c.rates.Covers(tokens) {
		return c.gap.Set()
	}
	for class := 0; c.doubtful>>class != 0; class++ {
		if c.doubtful>>class&1 != 0 && tokens[class] != 0 {
			return Undated.Set()
		}
	}
	return 0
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

// Hidden gives the cost of output that is estimated but was not logged, in thousandths of a token.
func (c *Card) Hidden(thousandths int64, reduced bool) model.USD {
	if reduced {
		return c.hidden.Add(c.hiddenExtra).Times(thousandths)
	}
	return c.hidden.Times(thousandths)
}

// cost is written out, since the compiler unrolls no loop and this is the engine's commonest sum.
func cost(rates *model.Card, t *model.Tokens) model.USD {
	return rates.Price(model.Uncached, t[model.Uncached]).
		Add(rates.Price(model.CacheRead, t[model.CacheRead])).
		Add(rates.Price(model.CacheWrite, t[model.CacheWrite])).
		Add(rates.Price(model.CacheWriteLong, t[model.CacheWriteLong])).
		Add(rates.Price(model.Output, t[model.Output]))
}

// AudioSurcharge gives what a call's audio cost beyond the same number of tokens of text, and
// whether that is known. A model that bills audio as text does so in every band of sizes.
func (t *Tariff) AudioSurcharge(audio *model.Audio) (surcharge model.USD, known bool) {
	if t.price == nil || t.price.Terms == nil {
		return model.USD{}, false
	}
	known = true
	add := func(tokens model.Count, rate, text decimal.NullDecimal) {
		if n := tokens.Or(0); n > 0 && rate.Valid {
			surcharge = surcharge.Add(model.USDOf(rate.Decimal.Sub(text.Decimal).Mul(t.factor).Shift(-6)).Times(n))
		} else if n > 0 {
			known = false
		}
	}
	add(audio.Input, t.price.Terms.AudioInput, t.price.Rates[model.Uncached])
	add(audio.Output, t.price.Terms.AudioOutput, t.price.Rates[model.Output])
	return surcharge, known
}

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
	least.SellsLong = !slices.ContainsFunc(possible, func(t *Tariff) bool { return !t.SellsLong })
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
