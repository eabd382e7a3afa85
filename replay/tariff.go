package replay

import (
	"math"
	"strings"

	"github.com/shopspring/decimal"

	"github.com/replay/replay/model"
)

// A gap is a cause of an UNKNOWN cost.
type gap uint8

const (
	unlistedModel gap = iota
	unpricedDay
	unknownService
	missingRate
	missingCount
	partialOutput
	unknownSearchFee
	jevFailed
	jevUnpriced
	numGaps
)

var gapNames = [numGaps]string{
	unlistedModel:    "unlisted-model",
	unpricedDay:      "no-price-on-that-day",
	unknownService:   "unknown-service-tier",
	missingRate:      "missing-rate",
	missingCount:     "missing-token-count",
	partialOutput:    "partial-output",
	unknownSearchFee: "unknown-search-fee",
	jevFailed:        "jev-failed-without-tokens",
	jevUnpriced:      "jev-unpriced",
}

// gaps is a set of causes.
type gaps uint16

func (g gap) set() gaps { return 1 << g }

// unpriced are the gaps that depend on which model serves a call.
const unpriced gaps = 1<<unlistedModel | 1<<unpricedDay | 1<<unknownService | 1<<missingRate

// A tariff is what one model charges, on one day, at one service tier.
type tariff struct {
	// Both are indexed by band: 0, or 1 for a prompt above longAbove.
	cards, extra [2]model.Card
	longAbove    int64
	cause        gap  // of a rate's being missing
	complete     bool // no rate is
	reworked     bool // extra holds the rates of the assumed extra work
}

func (t *tariff) band(prompt int64) int {
	if prompt > t.longAbove {
		return 1
	}
	return 0
}

// gaps gives the causes for which some of these tokens cannot be priced.
func (t *tariff) gaps(band int, tokens *model.Tokens) gaps {
	if t.complete || t.cause == missingRate && t.cards[band].Covers(tokens) {
		return 0
	}
	return t.cause.set()
}

type tariffKey struct {
	spec    *model.Spec
	price   *model.Price
	service string
	// standIn is set for a model that an arm puts in the recorded one's place. If it
	// lacks the service tier, it pays the provider's usual multiplier.
	standIn   bool
	extraWork string // a decimal
}

func newTariff(k tariffKey) *tariff {
	t := &tariff{longAbove: math.MaxInt64, cause: missingRate, reworked: k.extraWork != ""}
	if k.spec == nil {
		t.cause = unlistedModel
		return t
	}
	multiplier, known := k.spec.Multiplier(k.service)
	if !known && k.standIn {
		multiplier, known = k.spec.Provider.Services[strings.ToLower(k.service)]
	}
	switch {
	case k.price == nil:
		t.cause = unpricedDay
		return t
	case !known:
		t.cause = unknownService
		return t
	}
	bands := [2]model.Rates{k.price.Rates, k.price.Rates}
	if k.price.LongAbove > 0 {
		t.longAbove, bands[1] = k.price.LongAbove, k.price.LongRates
	}
	for band, rates := range bands {
		rates = rates.Scale(multiplier)
		t.cards[band] = rates.Card()
		if t.reworked {
			t.extra[band] = rates.Scale(decimal.RequireFromString(k.extraWork)).Card()
		}
	}
	t.complete = t.cards[0].Complete() && t.cards[1].Complete()
	return t
}

// jevCharge prices one request to Jev. If it recorded no tokens it is taken to have
// used the assumed number, unless it failed.
func (t *tariff) jevCharge(signal *model.Signal, assumed int64) (model.USD, gaps) {
	switch {
	case signal.Failed && !signal.Tokens.Known():
		return model.USD{}, jevFailed.set()
	case !t.cards[0].Has(model.Uncached):
		return model.USD{}, jevUnpriced.set()
	}
	return t.cards[0].Price(model.Uncached, signal.Tokens.Or(assumed)), 0
}

// A memo makes each value once. It forgets all when it is full, so that traces with
// endless names cannot exhaust memory.
type memo[K comparable, V any] map[K]V

func (m memo[K, V]) get(key K, build func(K) V) V {
	const full = 1 << 16
	v, ok := m[key]
	if !ok {
		if len(m) == full {
			clear(m)
		}
		v = build(key)
		m[key] = v
	}
	return v
}
