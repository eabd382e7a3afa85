package decisions

import (
	"github.com/replay/replay/model"
	"github.com/replay/replay/model/decision"
	"github.com/replay/replay/model/report"
	"github.com/replay/replay/pricebook"
)

// tariff looks up the rates of the models whose calls have tokens and no cost of their own.
func tariff(rec *decision.Recording, book *pricebook.Book, day model.Date, notes *report.Notes) decision.Tariff {
	t, seen := decision.Tariff{}, map[string]bool{}
	for _, c := range rec.Cases {
		for _, call := range c.Calls {
			name := call.Served()
			if call.USD != nil {
				notes.Add("recorded-cost", "Calls that were recorded with a cost keep it, whatever the price book says.")
			}
			if call.USD != nil || call.Usage == (decision.Usage{}) || seen[name] {
				continue
			}
			seen[name] = true
			var price *model.Price
			if spec := book.Lookup(name); spec != nil {
				price = spec.PriceOn(day)
			}
			switch rate := rateOf(price); {
			case rate != nil && (len(price.Bands()) > 2 || price.Hourly()):
				notes.Warn("unpriced", "The price of %q depends on the hour or on more than two size bands, which a recording cannot follow, so the cost of its calls is UNKNOWN. Record each call's cost, or give --prices a file with:\n%s",
					name, pricebook.MissingLine(name))
			case rate != nil:
				t[name] = *rate
			default:
				notes.Warn("unpriced", "%q has no price on %s, so the cost of its calls is UNKNOWN. Give --prices a file with:\n%s",
					name, day.String(), pricebook.MissingLine(name))
			}
		}
	}
	return t
}

func rateOf(price *model.Price) *decision.Rate {
	if price == nil {
		return nil
	}
	rate := perToken(price.Rates)
	if rate != nil {
		rate.LongAbove, rate.Long = price.LongAbove, perToken(price.LongRates)
	}
	return rate
}

func perToken(rates model.Rates) *decision.Rate {
	card := rates.Card()
	if !card.Has(model.Uncached) || !card.Has(model.Output) {
		return nil
	}
	return &decision.Rate{Input: card.Price(model.Uncached, 1), Output: card.Price(model.Output, 1)}
}
