// Package strategy is the stage that decides what to send. Each way of choosing is a type.
//
// A strategy is shown the calls of a thread one at a time, each as a Plan that would send
// the call as it was recorded, and changes the plan as it sees fit.
package strategy

import (
	"github.com/replay/replay/model"
	"github.com/replay/replay/model/cache"
	"github.com/replay/replay/model/gate"
	"github.com/replay/replay/replay/internal/billing"
	"github.com/replay/replay/replay/internal/lookup"
	"github.com/replay/replay/replay/internal/recording"
)

// A Strategy chooses how the calls of a thread are served. It belongs to one goroutine.
type Strategy interface {
	// Begin starts a pass over a thread, and forgets the one before.
	Begin(pass *Pass) error
	// Choose changes the plan for the next call.
	Choose(p *Plan) error
	// Observe is told how a step went, before the next is chosen.
	Observe(step *recording.Call, r *gate.Response) error
}

// A Pinned strategy routes steps, and holds each choice for a while. The fast path can serve it.
type Pinned interface {
	Strategy
	// Holds counts the steps, at the start of next, that would be served as the plan that
	// was just chosen is. They follow that plan's step in the same turn, with no retry,
	// compaction or change of origin. The strategy is not shown them again.
	Holds(p *Plan, next []*recording.Call) int
}

// A Pass is one replay of a thread under one arm.
type Pass struct {
	*recording.Thread
	Conditions
	Findings
	// Explain asks a gate to leave its arithmetic in each plan.
	Explain bool
	// Pricer is the loop that runs the pass.
	Pricer TurnPricer
}

// Conditions are the assumptions that differ between the passes that find an arm's range.
type Conditions struct {
	// ReturnWithin is the number of calls on other models that a cache entry survives.
	ReturnWithin int64
}

// Findings say what a pass came upon. Other conditions can change its cost only where it did.
type Findings struct {
	// WarmReturn and ColdReturn say how the returns to a model within its lifetime were taken.
	WarmReturn, ColdReturn bool
	// Inexact is set if hindsight cut its search short.
	Inexact bool
}

// A TurnPricer says what a turn would cost, for a strategy that looks ahead.
type TurnPricer interface {
	// PriceTurn serves a turn as the strategy chooses, from the cache in store, which it
	// updates. It gives the cost of the tokens that are counted.
	PriceTurn(turn *recording.Turn, s Pinned, store *cache.Store) (model.Cost, error)
}

// A Plan says how to serve a call.
type Plan struct {
	Call *recording.Call
	// Turn is that of a step in a thread with a ladder, and otherwise nil.
	Turn *recording.Turn
	Choice

	// Working is a gate's arithmetic on a new turn, if the pass asks for it.
	Working *gate.Working

	inTurn gate.Request
}

// A Choice is the model and effort that serve a call, and the grounds for them.
type Choice struct {
	Target *lookup.Target
	Effort model.Effort
	// Tier is set on a routed call.
	Tier model.Tier
	// Reduced is set on a call that is served below the strong tier or the base effort.
	Reduced bool
	// Gaps are further reasons why the call's cost is UNKNOWN.
	Gaps billing.Gaps

	// Jev is the signal of the request to the classifier that the call pays for, if any.
	// JevAgain is set if the steps for which the choice holds each pay for one too.
	Jev      *model.Signal
	JevAgain bool
	// Grounds are the built-in gate's, and Reason is the word of any other that decided the turn.
	Grounds gate.Grounds
	Reason  string
}

// Reset makes p the plan that sends a call as it was recorded, without asking Jev.
func (p *Plan) Reset(t *recording.Thread, c *recording.Call) {
	p.Call, p.Turn, p.Working = c, nil, nil
	p.Choice = Choice{Target: &c.Origin.Repriced, Effort: c.Effort}
	if c.IsStep && len(t.Turns) > 0 {
		p.Turn = &t.Turns[c.TurnIndex]
	}
}

// Moved reports whether the call is served on a model or at an effort that the arm chose.
func (c *Choice) Moved() bool { return c.Target.Scale != nil }

// Request gives what a gate is told before the plan's step. It is valid until the next Reset.
func (p *Plan) Request() *gate.Request {
	if p.Call.NewTurn {
		return &p.Turn.Request
	}
	p.inTurn.Time, p.inTurn.Compacted = p.Call.Time, p.Call.AfterCompaction
	return &p.inTurn
}

// Order fills in what the plan settles of the order for so many calls. Their tokens and
// their card are left for the cache stage to give.
func (p *Plan) Order(t *recording.Thread, calls int64, o *billing.Order) {
	c := p.Call
	o.Calls, o.Rejected, o.Reduced = calls, c.Status == model.Rejected, p.Reduced
	o.Edge, o.Search, o.Gaps = t.Edge, c.SearchCost(), c.Gaps|p.Gaps
	if c.Edge != nil {
		o.Edge = *c.Edge
	}
	if !p.Moved() && p.Gaps == 0 && c.WritesUnknown() {
		o.Gaps |= billing.MissingCount.Set()
	}
	o.Jev.Count = 0
	if p.Jev != nil {
		o.Jev = billing.JevRequests{Count: 1, Signal: p.Jev, Tariff: p.Target.JevTariff, AssumedTokens: t.Assumptions.JevTokens}
		if p.JevAgain {
			o.Jev.Count = calls
		}
	}
}

// ignoresResponses is embedded by the strategies that learn nothing from how a call went.
type ignoresResponses struct{}

func (ignoresResponses) Observe(*recording.Call, *gate.Response) error { return nil }
