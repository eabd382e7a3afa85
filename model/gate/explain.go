package gate

import "github.com/replay/replay/model"

// A Working is the arithmetic behind a decision.
type Working struct {
	From      model.Tier `json:"from"`                 // the tier before the decision
	Cold      bool       `json:"cold"`                 // the last response read nothing, and is recent
	BreakEven *BreakEven `json:"break_even,omitempty"` // if a downgrade was weighed by it
	Forecasts []Forecast `json:"forecasts,omitempty"`  // if tiers were weighed by them
}

// Explain gives the arithmetic that Route would do for a new turn.
func (g *Gate) Explain(s State, r *Request) Working {
	after := s
	d := g.Route(&after, r)
	g.prepare(&s, r)
	w := Working{From: s.Tier, Cold: g.cold(&s, r)}
	switch d.Reason {
	case DowngradeRefused, CacheCold, CacheBreakEven, ForecastCheaper, ForecastAboveSignal:
	default:
		return w
	}
	switch target := r.Signal.Tier; {
	case d.Fallback:
	case g.rules.Downgrade == DowngradeBreakEven:
		w.BreakEven = new(g.breakEven(&s, r, target))
	case g.rules.Downgrade == DowngradeForecast:
		for tier := target; tier <= model.Strong; tier++ {
			w.Forecasts = append(w.Forecasts, g.forecast(&s, r, tier, target))
		}
	}
	return w
}
