package report

import (
	"math"

	"github.com/replay/replay/model"
)

// A BillChange says why a bill differs from that of an earlier period or of another group.
type BillChange struct {
	// Against is previous, or the KEY=VALUE of the other group.
	Against string `json:"against"`
	// BeforeSince and BeforeUntil bound the earlier period. Until is exclusive.
	BeforeSince *model.Time `json:"before_since,omitempty"`
	BeforeUntil *model.Time `json:"before_until,omitempty"`

	Before Spending `json:"before"`
	After  Spending `json:"after"`
	// Factors add up exactly to the difference between the known costs.
	Factors map[Factor]model.USD `json:"factors"`
	Largest Factor               `json:"largest"`
	// LargestIn lists the groups that hold most of the largest factor, for each of a few keys.
	LargestIn []FactorPart `json:"largest_in"`
	// Unequal is set if the traces cover much less of one period than of the other, and volume is the largest factor.
	Unequal *UnequalPeriods `json:"unequal_periods,omitempty"`

	// The factors follow from these. BookDate is the day of the fixed prices in them.
	BeforeTerms Terms      `json:"before_terms"`
	AfterTerms  Terms      `json:"after_terms"`
	BookDate    model.Date `json:"book_date"`

	PerTurn PerTurn `json:"per_turn"`
}

// UnequalPeriods says how many days the traces cover on each side. Volume then tells little, so it
// also names the next largest factor, and the groups that hold most of that.
type UnequalPeriods struct {
	BeforeDays int64        `json:"before_days"`
	AfterDays  int64        `json:"after_days"`
	Next       Factor       `json:"next"`
	NextIn     []FactorPart `json:"next_in"`
}

// A Factor is one of the five ratios whose product is a bill.
type Factor string

// The factors.
const (
	Volume  Factor = "volume"  // calls
	Size    Factor = "size"    // tokens for each call
	Models  Factor = "models"  // cost with nothing cached, at fixed prices, for each token
	Caching Factor = "caching" // cost at fixed prices, over that with nothing cached
	Prices  Factor = "prices"  // recorded cost, over that at fixed prices
)

// Factors lists the factors, each of which divides the next of the Terms by the one before.
func Factors() []Factor { return []Factor{Volume, Size, Models, Caching, Prices} }

// Terms are the steps from a number of calls to what they cost. They hold only the calls that
// have some known cost, since the others would pass for more work at lower prices.
type Terms struct {
	Calls       int64     `json:"calls"`
	Tokens      int64     `json:"tokens"`
	UncachedUSD model.USD `json:"uncached_usd"` // at fixed prices, with nothing cached
	BookUSD     model.USD `json:"book_usd"`     // at fixed prices
	KnownUSD    model.USD `json:"known_usd"`
}

// Add adds u to t.
func (t *Terms) Add(u *Terms) {
	t.Calls, t.Tokens = t.Calls+u.Calls, t.Tokens+u.Tokens
	t.UncachedUSD = t.UncachedUSD.Add(u.UncachedUSD)
	t.BookUSD = t.BookUSD.Add(u.BookUSD)
	t.KnownUSD = t.KnownUSD.Add(u.KnownUSD)
}

// Fraction gives a factor as its numerator and its denominator.
func (t *Terms) Fraction(f Factor) (over, under float64) {
	switch f {
	case Volume:
		return float64(t.Calls), 1
	case Size:
		return float64(t.Tokens), float64(t.Calls)
	case Models:
		return t.UncachedUSD.Float(), float64(t.Tokens)
	case Caching:
		return t.BookUSD.Float(), t.UncachedUSD.Float()
	}
	return t.KnownUSD.Float(), t.BookUSD.Float()
}

// Value gives a factor's value.
func (t *Terms) Value(f Factor) float64 {
	over, under := t.Fraction(f)
	return over / under
}

// Positive reports whether every factor is above zero, as SplitChange needs.
func (t *Terms) Positive() bool {
	return t.Calls > 0 && t.Tokens > 0 && t.UncachedUSD.Sign() > 0 && t.BookUSD.Sign() > 0 && t.KnownUSD.Sign() > 0
}

// factorPlaces is the precision of a factor, in decimal places of a dollar.
const factorPlaces = 6

// SplitChange gives each factor the part of the difference that its logarithm is of the bill's.
// Unlike changing one factor after another, that does not depend on their order.
func SplitChange(before, after *Terms) (factors map[Factor]model.USD, largest Factor) {
	difference := after.KnownUSD.Sub(before.KnownUSD)
	// This is the logarithmic mean of the two bills, whose limit where they are equal is the bill.
	weight := before.KnownUSD.Float()
	if difference.Sign() != 0 {
		weight = difference.Float() / math.Log1p(difference.Float()/weight)
	}
	factors, largest = map[Factor]model.USD{}, Volume
	rest := difference
	for _, f := range Factors() {
		amount := weight * math.Log(after.Value(f)/before.Value(f))
		if math.IsNaN(amount) || math.IsInf(amount, 0) {
			amount = 0 // only a report that was edited can hold such terms
		}
		factors[f] = model.RoundedUSD(amount, factorPlaces)
		if rest = rest.Sub(factors[f]); math.Abs(factors[f].Float()) > math.Abs(factors[largest].Float()) {
			largest = f
		}
	}
	factors[largest] = factors[largest].Add(rest) // what rounding left over
	return factors, largest
}

// A FactorPart is the part of a factor that lies in the calls with one value of a key.
type FactorPart struct {
	Key   string    `json:"key"`
	Value string    `json:"value"`
	USD   model.USD `json:"usd"`
}

// PerTurn says whether the cost of a typical turn changed by more than it drifts from day to day.
type PerTurn struct {
	// ChangePct is below zero where a turn became cheaper. CIPct is its 95% interval, which needs
	// two days on each side.
	ChangePct *float64    `json:"change_pct"`
	CIPct     *[2]float64 `json:"ci_pct"`
	Result    Result      `json:"result"`
	// DetectablePct is the smallest cut that these data would show four times in five.
	DetectablePct *float64 `json:"detectable_pct"`

	// SameDays is set if the sides ran on the same days, and were compared day by day.
	SameDays bool       `json:"same_days"`
	Before   TurnSample `json:"before"`
	After    TurnSample `json:"after"`
}

// A TurnSample is the sessions of one side that have a cost for each turn.
type TurnSample struct {
	Sessions int64 `json:"sessions"`
	Days     int64 `json:"days"` // on which they began
	// LeftOut are the others: they have no turn, no date or a call with no price, or with SameDays
	// no match on their day.
	LeftOut int64 `json:"left_out"`
}

// Judge gives the result that the interval supports.
func (p *PerTurn) Judge() Result {
	switch {
	case p.CIPct != nil && p.CIPct[1] < 0:
		return Cheaper
	case p.CIPct != nil && p.CIPct[0] > 0:
		return Dearer
	}
	return Inconclusive
}

func (c *BillChange) check(f *faults) {
	c.Before.check(f, "change: before")
	equal(f, "change: before_terms: known_usd", c.BeforeTerms.KnownUSD, c.Before.KnownUSD)
	equal(f, "change: after_terms: known_usd", c.AfterTerms.KnownUSD, c.After.KnownUSD)
	equal(f, "change: per_turn: result", c.PerTurn.Result, c.PerTurn.Judge())
	if !c.BeforeTerms.Positive() || !c.AfterTerms.Positive() {
		f.add("change: a side has no priced call")
		return
	}
	want, _ := SplitChange(&c.BeforeTerms, &c.AfterTerms)
	var all model.USD
	for _, factor := range Factors() {
		// Another machine's logarithm may differ in its last bit.
		if math.Abs(c.Factors[factor].Sub(want[factor]).Float()) > 1e-4 {
			equal(f, "change: factors: "+string(factor), c.Factors[factor], want[factor])
		}
		all = all.Add(c.Factors[factor])
	}
	equal(f, "change: the sum of the factors", all, c.After.KnownUSD.Sub(c.Before.KnownUSD))
}
