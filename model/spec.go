package model

import (
	"cmp"
	"strings"
	"time"

	"github.com/shopspring/decimal"
)

var one = decimal.NewFromInt(1)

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
	// OwnMinCached takes the place of the provider's MinCached, unless it is 0.
	OwnMinCached int64 `json:"min_cached,omitempty"`
	// NoRegionalPremium is set if the rates hold in all of the provider's regions.
	NoRegionalPremium bool `json:"no_regional_premium,omitempty"`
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

// ServiceFactor gives the factor that a service tier puts on the model's rates, if the model
// is known to offer that tier, always or during the period of a price, which may be nil.
func (s *Spec) ServiceFactor(price *Price, service string) (decimal.Decimal, bool) {
	service = strings.ToLower(service)
	if price != nil && price.Terms != nil {
		if factor, ok := price.Terms.Services[service]; ok {
			return factor, true
		}
	}
	switch service {
	case "", "default", "standard", "auto":
		return one, true
	}
	factor, ok := s.Services[service]
	return factor, ok
}

// RegionFactor gives the factor that a region puts on the model's rates, which
// is 1 where it has no premium.
func (s *Spec) RegionFactor(region string) decimal.Decimal {
	if factor, ok := s.Provider.Regions[strings.ToLower(region)]; ok && !s.NoRegionalPremium {
		return factor
	}
	return one
}

// MinCached gives the length of the shortest prompt that the model caches, or 0
// if no such limit is known.
func (s *Spec) MinCached() int64 { return cmp.Or(s.OwnMinCached, s.Provider.MinCached) }

// A Provider holds the cache and billing rules that a vendor's models share.
type Provider struct {
	Name string `json:"name"`
	// A cache entry lives for ShortLifetime, or for LongLifetime after a long write.
	// The two are equal where the provider offers no choice.
	ShortLifetime time.Duration `json:"short_lifetime_ns"`
	LongLifetime  time.Duration `json:"long_lifetime_ns"`
	// FixedExpiry is set if an entry's lifetime runs from its write. Otherwise
	// every read starts it again.
	FixedExpiry bool `json:"fixed_expiry,omitempty"`
	// WritesAsInput is set if a write costs what any input does. A price book then
	// gives the model no write rate, so that [Rates.Billed] follows the rule.
	WritesAsInput bool `json:"writes_as_input,omitempty"`
	// ImplicitCache is set if the provider caches unasked, and promises no hit.
	ImplicitCache bool `json:"implicit_cache,omitempty"`
	// ExplicitCache is set if the provider also has a cache that a request can ask
	// for, at other rates than the model's own.
	ExplicitCache *CacheFactors `json:"explicit_cache,omitempty"`
	// MinCached is the length of the shortest prompt that is cached. A model may
	// have its own, so ask [Spec.MinCached].
	MinCached int64 `json:"min_cached,omitempty"`
	// Services gives the usual multiplier of each service tier, for a model that
	// a replay puts in the place of one that offered it.
	Services map[string]decimal.Decimal `json:"services,omitempty"`
	// Regions gives the multiplier of each region that has one, by its name in
	// lower case.
	Regions map[string]decimal.Decimal `json:"regions,omitempty"`
	// WebSearch is the fee for one search; nil if it is not known. A model's copy
	// of its provider may hold a fee that the provider's other models lack.
	WebSearch *USD `json:"web_search_usd"`
	// Note says which of these rules are assumed.
	Note string `json:"note,omitempty"`
}

// CacheFactors give a cache's rates as multiples of the rate for uncached input.
type CacheFactors struct {
	Read  decimal.Decimal `json:"read"`
	Write decimal.Decimal `json:"write"`
}
