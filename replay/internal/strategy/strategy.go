// Package strategy is the stage that decides what to send. Each way of choosing is a type.
//
// A strategy is shown the calls of a thread one at a time, each as a Plan that would send
// the call as it was recorded, and changes the plan as it sees fit. It may add requests, and
// shorten the prompt, so levers and rules are strategies too, which wrap any other.
package strategy

import (
	"time"

	"github.com/replay/replay/model"
	"github.com/replay/replay/model/gate"
	"github.com/replay/replay/replay/internal/cache"
	"github.com/replay/replay/replay/internal/thread"
)

// A Strategy chooses how the calls of a thread are served. It belongs to one goroutine.
type Strategy interface {
	// Begin starts a pass over a thread, and forgets the one before.
	Begin(pass *Pass) error
	// Choose changes the plan for the next call.
	Choose(p *Plan) error
	// Observe is told how a step went, before the next is chosen.
	Observe(step *thread.Call, r *gate.Response) error
}

// A Pinned strategy routes steps, and holds each choice for a while. The fast path can serve it.
type Pinned interface {
	Strategy
	// Holds counts the steps, at the start of next, that would be served as the plan that
	// was just chosen is. They follow that plan's step with no retry, compaction or change
	// of origin, and fit the same models. The strategy is not shown them again.
	Holds(p *Plan, next []*thread.Call) int
	// ReadsSignals is false if a new turn gives the strategy no cause to choose again. Only
	// then may next go on into later turns.
	ReadsSignals() bool
}

// ignoresResponses is embedded by the strategies that learn nothing from how a call went.
type ignoresResponses struct{}

func (ignoresResponses) Observe(*thread.Call, *gate.Response) error { return nil }

func (ignoresResponses) ignores() {}

// Listens reports whether a strategy learns anything from Observe.
func Listens(s Strategy) bool {
	_, ignores := s.(interface{ ignores() })
	return !ignores
}

// A Pass is one replay of a thread under one arm.
type Pass struct {
	*thread.Thread
	Conditions
	Findings
	// Zone is the one in which rules see the hour and the weekday.
	Zone *time.Location
	// Reported is set if the pass is one of which a report shows all the figures.
	Reported bool
	// Explain asks a gate to leave its arithmetic in each plan.
	Explain bool
	// Pricer is the loop that runs the pass.
	Pricer TurnPricer

	// Last is how the latest step that named a model was served, and has no Target before
	// there is one. Spent is the thread's known cost so far. Only the plain loop keeps them.
	Last  Choice
	Spent model.USD
}

// Conditions are the assumptions that differ between the passes that find an arm's range.
type Conditions struct {
	// ReturnWithin is the number of calls on other models that a cache entry survives.
	ReturnWithin int64
	// ColdStart is set if other sessions keep nothing warm for a thread that has left its
	// recorded model. The recording shows only what was warm for the thread as it ran.
	ColdStart bool
	// HitShare is the share of reads that remain on another provider that promises no hit.
	HitShare float64
	// LargeRestarts is set if a compaction leaves a prompt as large as one in ten real ones do.
	LargeRestarts bool
}

// UsualConditions gives those that the assumptions set for a thread.
func UsualConditions(t *thread.Thread) Conditions {
	c := Conditions{HitShare: t.Assumptions.ImplicitHitShare}
	switch {
	case t.Unrouted == "":
		c.ReturnWithin = t.Assumptions.ReturnWithin(t.Ladder.Models[model.Strong].Spec.Provider.Name)
	case t.Provider != nil:
		c.ReturnWithin = t.Assumptions.ReturnWithin(t.Provider.Name)
	}
	return c
}

// Findings say what a pass came upon. Other conditions can change its cost only where it did.
type Findings struct {
	// WarmReturn and ColdReturn say how the returns to a model within its lifetime were taken.
	WarmReturn, ColdReturn bool
	// LeftRecording is set once a step is served on another model than its recorded one, and
	// WarmStart if that step or a later one reads what other sessions keep warm.
	LeftRecording, WarmStart bool
	// Unpromised is set if a read was made on another provider that promises no hit.
	Unpromised bool
	// ByTurn is set if the strategy chooses anew at the start of each turn.
	ByTurn     bool
	ReadSignal bool
	Compacted  bool
	// Inexact is set if hindsight cut its search short.
	Inexact bool
}

// A TurnPricer says what a turn would cost, for a strategy that looks ahead.
type TurnPricer interface {
	// PriceTurn serves a turn as the strategy chooses, from the cache in store, which it
	// updates. It gives the cost of the tokens that are counted.
	PriceTurn(turn *thread.Turn, s Pinned, store *cache.Store) (model.Cost, error)
}
