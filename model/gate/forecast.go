package gate

import "github.com/replay/replay/model"

// A Forecast is what a turn is expected to cost on one tier.
type Forecast struct {
	Tier   model.Tier `json:"tier"`
	Warm   int64      `json:"warm_tokens"` // what the tier's cache is believed to hold
	Turn   model.USD  `json:"turn_usd"`    // the turn's calls, the rebuild included
	Return model.USD  `json:"return_usd"`  // the later rebuild on strong, times its chance
}

// cheapest gives the tier, from floor up to strong, with the lowest forecast.
// A tie goes to the stronger one.
func (g *Gate) cheapest(s *State, r *Request, floor model.Tier) choice {
	best, least := floor, model.USD{}
	if floor < model.Strong {
		for tier, first := floor, true; tier <= model.Strong; tier++ {
			if !g.fits(tier, r) {
				continue
			}
			f := g.forecast(s, r, tier, floor)
			if cost := f.Turn.Add(f.Return); first || !least.Less(cost) {
				best, least, first = tier, cost, false
			}
		}
	}
	switch {
	case best < s.Tier:
		return choice{tier: best, reason: ForecastCheaper}
	case best == floor:
		return choice{tier: best, reason: Jev}
	case best == s.Tier:
		return choice{tier: best, reason: DowngradeRefused}
	}
	return choice{tier: best, reason: ForecastAboveSignal}
}

func (g *Gate) canForecast(r *Request) bool {
	return g.ladder.priced[g.writeClass(r)] && r.Prompt[model.Strong].Known()
}

// forecast prices, on one tier, a turn for which Jev asked for another.
func (g *Gate) forecast(s *State, r *Request, tier, asked model.Tier) Forecast {
	rules := &g.rules
	calls := rules.CallsIfFast
	if asked > model.Fast {
		calls = rules.CallsIfBalanced
	}
	growth := (calls - 1) * rules.GrowthPerCall
	context, write := r.Prompt[tier].Or(0), g.writeClass(r)
	card := g.ladder.rungs[tier].cardFor(context + growth/2)

	f := Forecast{Tier: tier, Warm: g.warm(s, r, tier, 0)}
	f.Turn = card.Price(model.CacheRead, f.Warm+(calls-1)*(context+growth/2)).
		Add(card.Price(write, context-f.Warm+growth)).
		Add(card.Price(model.Output, calls*rules.OutputPerCall))

	if tier < model.Strong {
		context = r.Prompt[model.Strong].Or(0) + growth
		lost := int64(rules.ReturnChance * float64(context-g.warm(s, r, model.Strong, calls)))
		card = g.ladder.rungs[model.Strong].cardFor(context)
		f.Return = card.Price(write, lost).Sub(card.Price(model.CacheRead, lost))
	}
	return f
}

// warm gives the tokens that a tier could read after more calls on other tiers.
func (g *Gate) warm(s *State, r *Request, tier model.Tier, more int64) int64 {
	held := g.rules.SharedPrefix
	// A prompt that has shrunk was edited, and extends no cached one.
	edited := r.Prompt[s.Tier].Or(0) < s.Caches[s.Tier-1].Tokens
	if c := &s.Caches[tier-1]; !edited && r.Time <= c.Expires && c.CallsSince+more <= g.rules.WarmReturnCalls {
		held = max(held, c.Tokens)
	}
	return min(held, r.Prompt[tier].Or(0))
}

// remember notes what a response left in the current tier's cache.
func (g *Gate) remember(s *State, r *Response) {
	if s.Tier == model.NoTier {
		return
	}
	for i := range s.Caches {
		if s.Caches[i].Expires != 0 {
			s.Caches[i].CallsSince += 1 + r.Unreported
		}
	}
	lifetime := g.ladder.rungs[s.Tier].shortLifetime
	if r.LongLifetime {
		lifetime = g.ladder.rungs[s.Tier].longLifetime
	}
	s.Caches[s.Tier-1] = Cache{Tokens: r.Cached.Or(0), Expires: r.Time.Add(lifetime)}
}
