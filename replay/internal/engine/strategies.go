package engine

import (
	"github.com/replay/replay/model"
	"github.com/replay/replay/replay/internal/strategy"
)

// strategies are one worker's strategy for an arm, and the parts of it that the fast path
// can serve. A part that the arm does not have is nil.
type strategies struct {
	whole strategy.Strategy
	// wrapped is the whole, if the policy has levers or rules. The rest are then what is inside them.
	wrapped  *strategy.Wrapped
	recorded *strategy.Recorded
	router   strategy.Pinned
	gate     *strategy.Gate // the router, if it is the built-in gate
}

// newStrategies is the one place that turns a Kind into a type.
func (a *Arm) newStrategies(indexInGroup, worker int) (s strategies) {
	ladder := strategy.Ladder{Arm: indexInGroup, Rules: &a.Policy.Rules}
	switch a.Kind {
	case Recorded, Repriced:
		s.recorded = &strategy.Recorded{OwnDay: a.Kind == Recorded}
	case Assigned:
		s.whole = &strategy.Assigned{Assign: a.Assign}
	case Custom:
		start := func() (strategy.Router, error) { return a.Router(worker) }
		s.whole = &strategy.WhereRouted{Router: &strategy.OwnGate{Ladder: ladder, Name: a.Name, Start: start}}
	case FixedStrong:
		s.router = &strategy.Fixed{Ladder: ladder, Tier: model.Strong}
	case FixedBalanced:
		s.router = &strategy.Fixed{Ladder: ladder, Tier: model.Balanced}
	case FixedCheap:
		s.router = &strategy.Fixed{Ladder: ladder, Tier: model.Fast}
	case EffortOnly:
		s.router = strategy.NewEffortOnly(ladder)
	case PerCall:
		s.router = &strategy.PerCall{Ladder: ladder}
	case Hindsight:
		s.router = &strategy.Hindsight{Ladder: ladder}
	default:
		if a.Policy.RoutingOff {
			s.recorded = new(strategy.Recorded)
		} else {
			s.gate = &strategy.Gate{Ladder: ladder}
			s.router = s.gate
		}
	}

	if s.recorded != nil {
		s.whole = s.recorded
	} else if s.router != nil {
		s.whole = &strategy.WhereRouted{Router: s.router}
	}
	// The baselines go without the levers, so that a lever's saving shows against them.
	if a.followsPolicy() {
		s.wrapped = strategy.Wrap(s.whole, &a.Policy, ladder)
	}
	if s.wrapped != nil {
		s.whole = s.wrapped
	}
	return s
}
