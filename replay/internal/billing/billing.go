// Package billing is the only code of the engine that turns tokens into money.
//
// A Tariff is what a model charges, and a Card is its rates for one band of prompt sizes.
// An Order says what some calls used, and gives a Charge. What cannot be priced adds
// nothing to a charge, and is named by a Gap.
package billing

import "github.com/replay/replay/model"

// The parts of a charge that follow the classes of token.
const (
	JevPart = iota + model.Classes
	EdgePart
	SearchPart
	ExtraWorkPart

	NumParts
)

// Parts splits a cost by class of token, and then by the parts above.
type Parts [NumParts]model.USD

// Add adds q to p.
func (p *Parts) Add(q *Parts) {
	for i := range q {
		p[i] = p[i].Add(q[i])
	}
}

// An Order is one call, or several that were served alike and so pay the same rates.
type Order struct {
	Calls  int64
	Tokens *model.Tokens // of all the calls together
	Card   *Card

	// Rejected calls have no tokens and pay no fee, even where the card lacks a rate.
	Rejected bool
	// Reduced calls were served below the strong tier or the base effort, and pay for the
	// assumed extra work.
	Reduced bool
	// Edge and Search are the fees of each call.
	Edge, Search model.USD
	// Audio is what the audio of a single call adds to the cost of its input.
	Audio model.USD
	Jev   JevRequests
	// Gaps are those that the recording has, whatever the rates.
	Gaps Gaps
}

// JevRequests are some requests to the classifier.
type JevRequests struct {
	Tariff *Tariff
	Count  int64

	tokens int64
	failed bool // one of them failed with no count of its tokens
}

// Add adds n requests that gave a signal. One that recorded no tokens is taken to have used
// the assumed number, unless it failed.
func (r *JevRequests) Add(signal *model.Signal, n, assumedTokens int64) {
	r.Count += n
	if signal.Failed && !signal.Tokens.Known() {
		r.failed = true
	} else {
		r.tokens += n * signal.Tokens.Or(assumedTokens)
	}
}

// A Charge is what an order costs.
type Charge struct {
	Parts  Parts
	Tokens model.USD // the parts that are classes of token
	Total  model.USD // all the parts
	Gaps   Gaps

	// beyondTokens is set if any other part may be above zero. Most charges have none.
	beyondTokens bool
}

// Charge prices the order, and puts the result in c.
func (o *Order) Charge(c *Charge) {
	if c.beyondTokens {
		clear(c.Parts[model.Classes:])
	}
	c.beyondTokens, c.Gaps = false, o.Gaps
	var total model.USD
	for class, n := range o.Tokens {
		c.Parts[class] = o.Card.Price(model.Class(class), n)
		total = total.Add(c.Parts[class])
	}
	c.Tokens, c.Total = total, total
	if !o.Rejected {
		c.Gaps |= o.Card.Gaps(o.Tokens)
		if o.Audio != (model.USD{}) {
			c.Parts[model.Uncached], c.Total = c.Parts[model.Uncached].Add(o.Audio), c.Total.Add(o.Audio)
		}
		if o.Reduced && o.Card.extra != nil {
			c.add(ExtraWorkPart, o.Card.ExtraWork(o.Tokens))
		}
		if o.Edge != (model.USD{}) || o.Search != (model.USD{}) {
			c.add(EdgePart, o.Edge.Times(o.Calls))
			c.add(SearchPart, o.Search.Times(o.Calls))
		}
	}
	if o.Jev.Count > 0 {
		c.add(JevPart, o.Jev.Tariff.cards[0].Price(model.Uncached, o.Jev.tokens))
		c.Gaps |= o.Jev.gaps()
	}
}

// AddTo adds the parts of the charge to a sum of parts.
func (c *Charge) AddTo(sum *Parts) {
	if c.beyondTokens {
		sum.Add(&c.Parts)
		return
	}
	for class := range model.Classes {
		sum[class] = sum[class].Add(c.Parts[class])
	}
}

// OfTokens gives the part of the charge that depends on the model: the tokens and their extra work.
func (c *Charge) OfTokens() model.Cost {
	return model.Cost{Known: c.Tokens.Add(c.Parts[ExtraWorkPart]), Unknown: c.Gaps&Unpriced != 0}
}

func (c *Charge) add(part model.Class, amount model.USD) {
	c.Parts[part], c.Total, c.beyondTokens = amount, c.Total.Add(amount), true
}

func (r *JevRequests) gaps() Gaps {
	switch {
	case r.failed:
		return JevFailed.Set()
	case !r.Tariff.PricesInput():
		return JevUnpriced.Set()
	}
	return 0
}

// PricesInput reports whether the tariff has the one rate that a request to Jev needs.
func (t *Tariff) PricesInput() bool { return t.cards[0].rates.Has(model.Uncached) }

// A Gap is a reason why the cost of a call is UNKNOWN.
type Gap uint8

// The gaps.
const (
	UnlistedModel Gap = iota
	UnpricedDay
	UnknownService
	MissingRate
	MissingCount
	PartialOutput
	UnknownSearchFee
	JevFailed
	JevUnpriced
	Undated

	NumGaps
)

var gapWords = [NumGaps]struct{ name, phrase string }{
	UnlistedModel:    {"unlisted-model", "on a model with no price"},
	UnpricedDay:      {"no-price-on-that-day", "on a model not yet released, or not priced, on that day"},
	UnknownService:   {"unknown-service-tier", "at a service tier with no known multiplier"},
	MissingRate:      {"missing-rate", "using a rate that the price table lacks"},
	MissingCount:     {"missing-token-count", "with a token count missing"},
	PartialOutput:    {"partial-output", "whose output was logged only in part"},
	UnknownSearchFee: {"unknown-search-fee", "with web searches at no known fee"},
	JevFailed:        {"jev-failed-without-tokens", "whose Jev request failed with no token count"},
	Undated:          {"undated", "with no date, on a model whose price has changed"},
	JevUnpriced:      {"jev-unpriced", "whose Jev request has no price on that day"},
}

// String gives the gap's name in a JSON report.
func (g Gap) String() string { return gapWords[g].name }

// Phrase describes the calls that have the gap, in words that follow their number.
func (g Gap) Phrase() string { return gapWords[g].phrase }

// Gaps is a set of gaps.
type Gaps uint16

// Set gives the set that holds only g.
func (g Gap) Set() Gaps { return 1 << g }

// Unpriced holds the gaps that depend on which model serves a call.
const Unpriced Gaps = 1<<UnlistedModel | 1<<UnpricedDay | 1<<UnknownService | 1<<MissingRate
