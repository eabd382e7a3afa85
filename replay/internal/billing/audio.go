package billing

import (
	"github.com/shopspring/decimal"

	"github.com/replay/replay/model"
)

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
