package model

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/shopspring/decimal"
)

// A Price is a model's rates over a period.
type Price struct {
	From  Date  `json:"from,omitempty"` // inclusive; zero is since ever
	To    Date  `json:"to,omitempty"`   // inclusive; zero is until further notice
	Rates Rates `json:"rates"`
	// A request whose prompt is strictly above LongAbove tokens pays LongRates
	// on all of its tokens. Zero is no such band. Terms may add further bands, so
	// code that bills a call asks [Price.Bands].
	LongAbove int64 `json:"long_above,omitempty"`
	LongRates Rates `json:"long_rates,omitzero"`
	// Terms is nil for most prices. Copies of a price share it, so it must not be
	// changed.
	Terms *Terms `json:"terms,omitempty"`
	// Source says where the rates came from, and Note how certain they are.
	Source string `json:"source"`
	Note   string `json:"note,omitempty"`
}

// Terms are the parts of a price that few models have.
type Terms struct {
	// Bands are the size bands after the one that LongAbove starts, in rising order.
	Bands []Band `json:"bands,omitempty"`
	// Hours are the times at which the rates are dearer or cheaper. They do not overlap.
	Hours []Hours `json:"hours,omitempty"`
	// Services are the multipliers of service tiers that were sold in this period
	// only, by their names in lower case.
	Services map[string]decimal.Decimal `json:"services,omitempty"`
	// AudioInput and AudioOutput are USD per million uncached audio tokens, in the
	// first size band. A model that bills audio as text has its rate for text here.
	AudioInput  decimal.NullDecimal `json:"audio_input,omitzero"`
	AudioOutput decimal.NullDecimal `json:"audio_output,omitzero"`
}

// MaxBands is the most size bands that a price may have, counting the first.
const MaxBands = 8

// A Band holds the rates for prompts of some sizes. A request whose prompt is
// strictly above Above tokens pays them on all of its tokens, unless it reaches
// a later band.
type Band struct {
	Above int64 `json:"above"`
	Rates Rates `json:"rates"`
}

// Hours are a part of the UTC day in which every rate is multiplied by Factor.
type Hours struct {
	// Days are the days of the week on which the hours hold, each the day after the
	// one before it. Empty is every day.
	Days []time.Weekday `json:"days,omitempty"`
	// From and Until count minutes after midnight. From is inside the hours, and
	// below Until, which is outside them.
	From   int             `json:"from_minute"`
	Until  int             `json:"until_minute"`
	Factor decimal.Decimal `json:"factor"`
}

// String gives the days and times, such as "mon-fri 01:00-04:00".
func (h Hours) String() string {
	text := fmt.Sprintf("%02d:%02d-%02d:%02d", h.From/60, h.From%60, h.Until/60, h.Until%60)
	switch len(h.Days) {
	case 0:
		return text
	case 1:
		return strings.ToLower(fmt.Sprintf("%.3s %s", h.Days[0], text))
	}
	return strings.ToLower(fmt.Sprintf("%.3s-%.3s %s", h.Days[0], h.Days[len(h.Days)-1], text))
}

// Covers reports whether the price was in force on a day.
func (p *Price) Covers(day Date) bool { return p.From <= day && (p.To == 0 || day <= p.To) }

// Bands gives every size band in rising order. The first holds Rates, and has an
// Above of 0.
func (p *Price) Bands() []Band {
	bands := []Band{{Rates: p.Rates}}
	if p.LongAbove > 0 {
		bands = append(bands, Band{p.LongAbove, p.LongRates})
	}
	if p.Terms != nil {
		bands = append(bands, p.Terms.Bands...)
	}
	return bands
}

// Hourly reports whether the rates depend on the time of day.
func (p *Price) Hourly() bool { return p.Terms != nil && len(p.Terms.Hours) > 0 }

// HourFactor gives the factor on the rates of a call that starts at t.
func (p *Price) HourFactor(t Time) decimal.Decimal {
	if !p.Hourly() {
		return one
	}
	utc := t.UTC()
	day, minute := utc.Weekday(), utc.Hour()*60+utc.Minute()
	for _, h := range p.Terms.Hours {
		if h.From <= minute && minute < h.Until && (len(h.Days) == 0 || slices.Contains(h.Days, day)) {
			return h.Factor
		}
	}
	return one
}

// Scale gives a copy of the price with all of its rates multiplied by factor.
func (p *Price) Scale(factor decimal.Decimal) Price {
	scaled := *p
	scaled.Rates, scaled.LongRates = p.Rates.Scale(factor), p.LongRates.Scale(factor)
	if p.Terms != nil {
		scaled.Terms = &Terms{
			Hours: p.Terms.Hours, Services: p.Terms.Services,
			AudioInput: scaleRate(p.Terms.AudioInput, factor), AudioOutput: scaleRate(p.Terms.AudioOutput, factor),
		}
		for _, band := range p.Terms.Bands {
			scaled.Terms.Bands = append(scaled.Terms.Bands, Band{band.Above, band.Rates.Scale(factor)})
		}
	}
	return scaled
}
