// Package strategy is the stage that decides what to send. Each way of choosing is a type.
//
// A strategy is shown the calls of a thread one at a time, each as a Plan that would send
// the call as it was recorded, and changes the plan as it sees fit. It may add requests, and
// shorten the prompt, so levers and rules are strategies too, which wrap any other.
package strategy

import (
	"github.com/replay/replay/model/gate"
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
