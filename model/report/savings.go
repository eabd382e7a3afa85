package report

import "github.com/replay/replay/model"

// Savings is a router's same-token estimate: the tokens that were used, priced on
// the models that served them and on their baselines. Where there is no estimate
// every figure is null, NoEstimate says why, and Priced may give one for some sessions.
type Savings struct {
	Header
	Text        *string    `json:"savings"`   // as a status bar shows it; on traces, the cache-aware figure
	SavedUSD    *model.USD `json:"saved_usd"` // negative where routing cost more
	BaselineUSD *model.USD `json:"baseline_usd"`
	ServedUSD   *model.USD `json:"served_usd"`
	SavedPct    *float64   `json:"saved_pct"`
	*CacheAware            // nil for a usage file, which does not show the cache

	NoEstimate []string `json:"no_estimate,omitempty"`
	Routes     []Route  `json:"routes"` // largest baseline first
	// Priced is set if there is no estimate for all the sessions, but one for some.
	Priced *PricedSavings `json:"priced,omitempty"`
	// SessionStart is set if calls before a user's switch were measured against the
	// session's start model.
	SessionStart bool   `json:"baseline_session_start"`
	PricesAt     string `json:"prices_at"` // a date, or recorded
	Notes        []Note `json:"notes"`
}

func (*Savings) kind() string { return "savings" }

// PricedSavings is the estimate over the sessions in which every token has a price, and
// a count that is logged or can be estimated. They are no fair sample of the rest, so
// the figures are not scaled up.
type PricedSavings struct {
	Sessions    int64    `json:"sessions"`
	AllSessions int64    `json:"all_sessions"`
	SessionsPct *float64 `json:"sessions_pct"`
	// TokensPct is their share of the known tokens, and ReroutedPct of those that were
	// served on another model than their baseline.
	TokensPct   *float64 `json:"tokens_pct"`
	ReroutedPct *float64 `json:"rerouted_tokens_pct"`
	// PartialCalls had their output logged only in part, and count at an estimate of it.
	PartialCalls int64 `json:"estimated_output_calls"`

	SavedUSD    model.USD `json:"saved_usd"`
	BaselineUSD model.USD `json:"baseline_usd"`
	ServedUSD   model.USD `json:"served_usd"`
	SavedPct    *float64  `json:"saved_pct"`
	*CacheAware
	Routes []Route `json:"routes"`
}

// Estimate gives the figures as those of a report on the priced sessions alone.
func (p *PricedSavings) Estimate() *Savings {
	return &Savings{
		SavedUSD: &p.SavedUSD, BaselineUSD: &p.BaselineUSD, ServedUSD: &p.ServedUSD, SavedPct: p.SavedPct,
		CacheAware: p.CacheAware, Routes: p.Routes,
	}
}

// A Route is the tokens that one model served in the place of another, or of itself.
type Route struct {
	Baseline    string    `json:"baseline"`
	Served      string    `json:"served"`
	Tokens      Tokens    `json:"tokens"`
	BaselineUSD model.USD `json:"baseline_usd"`
	ServedUSD   model.USD `json:"served_usd"`
}

// CacheAware is the saving against a replay of every call on its baseline model.
// Its figures are null if either cost is UNKNOWN.
type CacheAware struct {
	ReplaySavedUSD    *model.USD `json:"cache_aware_saved_usd"`
	ReplayBaselineUSD *model.USD `json:"cache_aware_baseline_usd"`
	ReplayServedUSD   *model.USD `json:"cache_aware_served_usd"`
	ReplaySavedPct    *float64   `json:"cache_aware_saved_pct"`
	Gap               *Gap       `json:"gap"`
}

// A Gap splits the cache-aware saving less the same-token one by cause.
type Gap struct {
	Cache      model.USD `json:"cache_usd"`      // the baseline would have read more from the cache, or less
	Tokenizers model.USD `json:"tokenizers_usd"` // it counts the same text as more tokens, or fewer
	Jev        model.USD `json:"jev_usd"`        // it would not have asked the classifier
	// Other is long-context and service tiers, effort levels, and the lifetime of
	// writes with no split.
	Other model.USD `json:"other_usd"`
}

func (s *Savings) check(f *faults) {
	if p := s.Priced; p != nil {
		p.Estimate().check(f)
		f.percent("priced: sessions_pct", p.SessionsPct, Percent(float64(p.Sessions), float64(p.AllSessions)))
	}
	if s.SavedUSD == nil || s.BaselineUSD == nil || s.ServedUSD == nil {
		return
	}
	var baseline, served model.USD
	for _, r := range s.Routes {
		baseline, served = baseline.Add(r.BaselineUSD), served.Add(r.ServedUSD)
	}
	equal(f, "baseline_usd", *s.BaselineUSD, baseline)
	equal(f, "served_usd", *s.ServedUSD, served)
	equal(f, "saved_usd", *s.SavedUSD, baseline.Sub(served))
	if c := s.CacheAware; c != nil && c.ReplaySavedUSD != nil && c.Gap != nil {
		equal(f, "cache_aware_saved_usd", *c.ReplaySavedUSD,
			sum(*s.SavedUSD, c.Gap.Cache, c.Gap.Tokenizers, c.Gap.Jev, c.Gap.Other))
	}
}
