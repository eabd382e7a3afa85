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
		switch b := g.breakEven(s, r, target); {
		case !(model.USD{}).Less(b.Saving):
		case cold:
			reason = CacheCold
		case !b.Saving.Times(b.Remaining).Less(b.Rebuild):
			reason = CacheBreakEven
		}
	case cold:
		reason = CacheCold
	case r.Prompt[s.Tier].Known() && r.Prompt[s.Tier].Or(0) <= g.rules.DowngradeMaxContext:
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

func (g *Gate) canBreakEven(s *State, r *Request, target model.Tier) bool {
	from, to := &g.ladder.rungs[s.Tier].card, &g.ladder.rungs[target].card
	return r.Prompt[s.Tier].Known() && to.Has(writeClass(r)) &&
		from.Has(model.CacheRead) && from.Has(model.Output) && to.Has(model.CacheRead) && to.Has(model.Output)
}

func (g *Gate) breakEven(s *State, r *Request, target model.Tier) BreakEven {
	from, to := &g.ladder.rungs[s.Tier].card, &g.ladder.rungs[target].card
	context, output := r.Prompt[s.Tier].Or(0), g.rules.OutputPerTurn
	onReads := from.Price(model.CacheRead, context).Sub(to.Price(model.CacheRead, context))
	onOutput := from.Price(model.Output, output).Sub(to.Price(model.Output, output))
	remaining := g.rules.RemainingTurns
	if budget := g.rules.TaskTurnBudget; budget > 0 {
		remaining = max(1, budget-s.Turns)
	}
	return BreakEven{context, onReads.Add(onOutput), to.Price(writeClass(r), context), remaining}
}

func writeClass(r *Request) model.Class {
	if r.LongLifetime {
		return model.CacheWriteLong
	}
	return model.CacheWrite
}
