package model

import "github.com/shopspring/decimal"

// A Class is a sort of token that has a rate of its own.
type Class uint8

// The classes of token. They are disjoint: a long write is not also a write.
const (
	Uncached Class = iota
	CacheRead
	CacheWrite
	CacheWriteLong
	Output

	// Classes is the number of classes, for ranging over them.
	Classes
)

// Tokens counts tokens by class.
type Tokens [Classes]int64

// Add adds u to t.
func (t *Tokens) Add(u *Tokens) {
	t[Uncached] += u[Uncached]
	t[CacheRead] += u[CacheRead]
	t[CacheWrite] += u[CacheWrite]
	t[CacheWriteLong] += u[CacheWriteLong]
	t[Output] += u[Output]
}

// Written gives the tokens written to the cache, at either lifetime.
func (t *Tokens) Written() int64 { return t[CacheWrite] + t[CacheWriteLong] }

// Prompt gives all tokens but the output.
func (t *Tokens) Prompt() int64 { return t[Uncached] + t[CacheRead] + t.Written() }

// Rates are list prices by class, in USD per million tokens. A rate of 0 is a
// price; a missing rate is not.
type Rates [Classes]decimal.NullDecimal

// Scale gives the rates multiplied by factor.
func (r Rates) Scale(factor decimal.Decimal) Rates {
	for class, rate := range r {
		r[class] = scaleRate(rate, factor)
	}
	return r
}

// scaleRate multiplies a rate by factor. A missing rate stays missing.
func scaleRate(rate decimal.NullDecimal, factor decimal.Decimal) decimal.NullDecimal {
	if rate.Valid {
		rate.Decimal = rate.Decimal.Mul(factor)
	}
	return rate
}

// Billed gives the rates that are charged: a model with no write rate bills writes
// as uncached input.
func (r Rates) Billed() Rates {
	if !r[CacheWrite].Valid {
		r[CacheWrite] = r[Uncached]
		if !r[CacheWriteLong].Valid {
			r[CacheWriteLong] = r[Uncached]
		}
	}
	return r
}

// Card prepares the rates for billing.
func (r Rates) Card() Card {
	var card Card
	for class, rate := range r.Billed() {
		if rate.Valid {
			card.perToken[class] = USDOf(rate.Decimal.Shift(-6))
			card.priced |= 1 << class
		}
	}
	return card
}

// A Card is a set of Rates in the form that bills tokens without allocating.
// The zero value prices nothing.
type Card struct {
	perToken [Classes]USD
	priced   uint8 // a bit for each class that has a rate
}

// Has reports whether the class has a rate.
func (c *Card) Has(class Class) bool { return c.priced>>class&1 != 0 }

// Set gives a class the price of one token.
func (c *Card) Set(class Class, perToken USD) {
	c.perToken[class], c.priced = perToken, c.priced|1<<class
}

// Complete reports whether every class has a rate.
func (c *Card) Complete() bool { return c.priced == 1<<Classes-1 }

// Covers reports whether every class that t uses has a rate.
func (c *Card) Covers(t *Tokens) bool {
	if c.Complete() {
		return true
	}
	for class := range Classes {
		if t[class] != 0 && !c.Has(class) {
			return false
		}
	}
	return true
}

// Price gives the known price of n tokens of one class: nothing, if the class
// has no rate.
func (c *Card) Price(class Class, n int64) USD { return c.perToken[class].Times(n) }

// Cost prices t. It is UNKNOWN if t uses a class that has no rate.
func (c *Card) Cost(t *Tokens) Cost {
	cost := Cost{Unknown: !c.Covers(t)}
	for class := range Classes {
		cost.Known = cost.Known.Add(c.Price(class, t[class]))
	}
	return cost
}
