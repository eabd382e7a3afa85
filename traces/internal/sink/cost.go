package sink

import (
	"math"

	"github.com/replay/replay/model"
	"github.com/replay/replay/pricebook"
)

// followLoggedCost fills in the service tier and the cache lifetime that a record leaves out, where
// only one choice of them gives the cost that it logged. Programs work that cost out from list
// prices, so those are what it is held against, whatever prices the user then replays with.
func followLoggedCost(c *model.Call) {
	if c.Logged == nil || c.Logged.Sign() <= 0 || !c.Uncached.Known() || !c.Output.Known() {
		return
	}
	book := pricebook.Builtin()
	spec := book.Lookup(c.Model)
	if spec == nil {
		return
	}
	price := spec.PriceOn(c.Time.Date())
	if price == nil {
		return
	}
	tiers := []string{book.ServiceTier(c.Model, c.ServiceTier)}
	if tiers[0] == "" {
		// Where two tiers have one price, the usual name comes first.
		tiers = append(tiers, "priority", "fast", "flex", "batch", "ultrafast")
	}
	longs := []model.Count{c.CacheWriteLong}
	if !c.CacheWriteLong.Known() && c.CacheWrite.Or(0) > 0 && price.Rates[model.CacheWriteLong].Valid {
		longs = []model.Count{model.CountOf(0), c.CacheWrite}
	}
	var found *model.Call
	var foundFactor float64
	for _, tier := range tiers {
		multiplier, sold := spec.ServiceFactor(price, tier)
		if !sold {
			continue
		}
		factor := multiplier.InexactFloat64()
		for _, long := range longs {
			if !isLogged(factor*listCost(price, c, long.Or(0)), c.Logged.Float()) {
				continue
			}
			if found != nil && (factor != foundFactor || long != found.CacheWriteLong) {
				return // the cost is too small to tell them apart
			}
			if found == nil {
				found, foundFactor = &model.Call{ServiceTier: tier, CacheWriteLong: long}, factor
			}
		}
	}
	if found != nil {
		c.ServiceTier, c.CacheWriteLong = found.ServiceTier, found.CacheWriteLong
	}
}

// isLogged allows for a program that rounds to a millionth of a dollar.
func isLogged(cost, logged float64) bool { return math.Abs(cost-logged) <= 0.51e-6 }

// listCost gives what a call's tokens cost at the standard tier, or NaN if a rate is missing.
func listCost(price *model.Price, c *model.Call, long int64) (usd float64) {
	var rates model.Rates
	for _, band := range price.Bands() {
		if c.Prompt() > band.Above {
			rates = band.Rates.Billed()
		}
	}
	for class, n := range (model.Tokens{c.Uncached.Or(0), c.CacheRead.Or(0), c.CacheWrite.Or(0) - long, long, c.Output.Or(0)}) {
		switch rate := rates[class]; {
		case n == 0:
		case !rate.Valid:
			return math.NaN()
		default:
			usd += float64(n) * float64(rate.Decimal.CoefficientInt64()) * math.Pow10(int(rate.Decimal.Exponent())-6)
		}
	}
	return usd
}
