package gate

import "github.com/replay/replay/model"

// A BreakEven is the arithmetic by which a downgrade is judged, at base rates.
type BreakEven struct {
	Context   int64     `json:"context"`     // the prompt, in the current model's tokens
	Saving    model.USD `json:"saving_usd"`  // on each later turn
	Rebuild   model.USD `json:"rebuild_usd"` // to write the context on the target
	Remaining int64     `json:"remaining_turns"`
}

// downgrade allows or refuses a move down to target.
func (g *Gate) downgrade(s *State, r *Request, target model.Tier) choice {
	rule, fallback := g.rules.Downgrade, false
	if rule == DowngradeForecast || rule == DowngradeBreakEven && !g.canBreakEven(s, r, target) {
		rule, fallback = DowngradeContext, true
	}
	reason := DowngradeRefused
	switch cold := g.cold(s, r); {
	case rule == DowngradeAlways:
		reason = Jev
	case rule == DowngradeBreakEven:
		switch saving := g.saving(s, r, target); {
		case !(model.USD{}).Less(saving):
		case cold:
			reason = CacheCold
		case g.repays(s, saving, g.rebuild(s, r, target)):
			reason = CacheBreakEven
		}
	case cold && (!fallback || !g.leavesOut(s.Tier, target)):
		reason = CacheCold
	case r.Prompt[s.Tier].Known() && g.above(maxContext, float64(r.Prompt[s.Tier].Or(0)-1)):
		reason = Jev
	}
	if reason == DowngradeRefused {
		target = s.Tier
	}
	return choice{target, reason, fallback}
}

// cold reports whether the last response read nothing, and is recent.
func (g *Gate) cold(s *State, r *Request) bool {
	return s.ReadNothing && r.Time.Sub(s.RespondedAt) <= g.rules.IdleReset
}

// leavesOut reports whether the rules have prices of their own, but not for both tiers. The router
// then does not ask whether the cache is cold, though it does when it has no prices at all.
func (g *Gate) leavesOut(from, to model.Tier) bool {
	return g.rules.Prices != nil && !g.ladder.moves[from][to].priced
}

func (g *Gate) canBreakEven(s *State, r *Request, target model.Tier) bool {
	return r.Prompt[s.Tier].Known() && g.ladder.moves[s.Tier][target].priced && g.ladder.rungs[target].card.Has(g.writeClass(r))
}

func (g *Gate) breakEven(s *State, r *Request, target model.Tier) BreakEven {
	return BreakEven{r.Prompt[s.Tier].Or(0), g.saving(s, r, target), g.rebuild(s, r, target), g.remaining(s)}
}

// saving is what each later turn would save on the target.
func (g *Gate) saving(s *State, r *Request, target model.Tier) model.USD {
	m := &g.ladder.moves[s.Tier][target]
	return m.onRead.Times(r.Prompt[s.Tier].Or(0)).Add(m.onOutput.Times(g.rules.OutputPerTurn))
}

// rebuild is the cost of writing the prompt on the target.
func (g *Gate) rebuild(s *State, r *Request, target model.Tier) model.USD {
	return g.ladder.rungs[target].card.Price(g.writeClass(r), r.Prompt[s.Tier].Or(0))
}

// remaining is the number of turns that are expected to repay a rebuild.
func (g *Gate) remaining(s *State) int64 {
	if budget := g.rules.TaskTurnBudget; budget > 0 {
		return max(1, budget-s.Turns)
	}
	return g.rules.RemainingTurns
}

func (g *Gate) writeClass(r *Request) model.Class {
	if r.LongLifetime && !g.rules.ShortWrites {
		return model.CacheWriteLong
	}
	return model.CacheWrite
}
