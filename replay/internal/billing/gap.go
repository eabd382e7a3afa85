package billing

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
