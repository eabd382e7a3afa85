package model

import (
	"strings"
	"time"

	"github.com/shopspring/decimal"
)

// A Spec is what a price book knows of one model.
type Spec struct {
	Name     string   `json:"name"`
	Provider Provider `json:"provider"`
	// Window is the largest prompt that the model takes; 0 is no known limit.
	Window int64 `json:"window"`
	// Tokenizer is the model's count of tokens for a text, over OpenAI's. It is
	// from 0.1 to 10, with at most three decimal places.
	Tokenizer decimal.Decimal `json:"tokenizer"`
	Efforts   Efforts         `json:"efforts"`
	// InBandEffort is set if the effort can change without breaking the cache.
	InBandEffort bool `json:"in_band_effort"`
	// Services multiplies the rates, by service tier in lower case.
	Services map[string]decimal.Decimal `json:"services,omitempty"`
	// Prices are in order of date, and do not overlap.
	Prices []Price `json:"prices"`
}

// PriceOn gives the price in force on a day, or nil if there was none.
func (s *Spec) PriceOn(day Date) *Price {
	for i := range s.Prices {
		if s.Prices[i].Covers(day) {
			return &s.Prices[i]
		}
	}
	return nil
}

// Multiplier gives the factor that a service tier puts on the model's rates,
// if the model is known to offer that tier.
func (s *Spec) Multiplier(service string) (decimal.Decimal, bool) {
	switch service = strings.ToLower(service); service {
	case "", "default", "standard", "auto":
		return decimal.NewFromInt(1), true
	}
	factor, ok := s.Services[service]
	return factor, ok
}

// A Price is a model's rates over a period.
type Price struct {
	From  Date  `json:"from,omitempty"` // inclusive; zero is since ever
	To    Date  `json:"to,omitempty"`   // inclusive; zero is until further notice
	Rates Rates `json:"rates"`
	// A request whose prompt is strictly above LongAbove tokens pays LongRates
	// on all of its tokens. Zero is no such tier.
	LongAbove int64 `json:"long_above,omitempty"`
	LongRates Rates `json:"long_rates,omitzero"`
	// Source says where the rates came from, and Note how certain they are.
	Source string `json:"source"`
	Note   string `json:"note,omitempty"`
}

// Covers reports whether the price was in force on a day.
func (p *Price) Covers(day Date) bool { return p.From <= day && (p.To == 0 || day <= p.To) }

// A Provider holds the billing facts that a vendor's models share.
type Provider struct {
	Name          string        `json:"name"`
	ShortLifetime time.Duration `json:"short_lifetime_ns"`
	LongLifetime  time.Duration `json:"long_lifetime_ns"`
	// Services gives the usual multiplier of each service tier, for a model that
	// a replay puts in the place of one that offered it.
	Services map[string]decimal.Decimal `json:"services,omitempty"`
	// WebSearch is the fee for one search; nil if it is not known.
	WebSearch *USD `json:"web_search_usd"`
}
