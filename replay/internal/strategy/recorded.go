package strategy

import (
	"slices"

	"github.com/replay/replay/model"
	"github.com/replay/replay/model/gate"
	"github.com/replay/replay/replay/internal/billing"
	"github.com/replay/replay/replay/internal/lookup"
	"github.com/replay/replay/replay/internal/thread"
)

// Recorded sends every call as it was recorded, and pays for the recording's requests to Jev.
type Recorded struct {
	ignoresResponses
	// OwnDay pays the prices of each call's day, and not those that the other arms pay.
	OwnDay bool
}

// Begin has nothing to prepare.
func (Recorded) Begin(*Pass) error { return nil }

// Choose adds what the recording paid for besides the call itself.
func (r Recorded) Choose(p *Plan) error {
	p.Jev = p.Call.Jev
	if r.OwnDay {
		p.Target = &p.Call.Origin.Recorded
	}
	return nil
}

// WhereRouted shows a strategy only the steps of routed threads. All other calls stay as
// they were recorded.
type WhereRouted struct {
	Router Strategy
	routed bool
}

// Begin starts the router on a thread that has steps for it.
func (w *WhereRouted) Begin(pass *Pass) error {
	w.routed = pass.Unrouted == "" && len(pass.Steps) > 0
	if !w.routed {
		return nil
	}
	return w.Router.Begin(pass)
}

// Choose asks the router about a step.
func (w *WhereRouted) Choose(p *Plan) error {
	if !w.routed || !p.Call.IsStep {
		return nil
	}
	return w.Router.Choose(p)
}

// Observe passes on how a routed step went.
func (w *WhereRouted) Observe(step *thread.Call, r *gate.Response) error {
	if !w.routed {
		return nil
	}
	return w.Router.Observe(step, r)
}

// Assigned serves each step on the model that a function names, at the recorded effort.
// A thread in which it names an unlisted model stays as recorded, and is UNKNOWN.
type Assigned struct {
	ignoresResponses
	Assign func(session *model.Session, call int) string

	thread   *thread.Thread
	models   []*lookup.Model // the distinct ones, in order of their first use
	steps    []int           // an index of models, for each step to come
	unlisted bool
}

// Begin asks for the model of every step.
func (a *Assigned) Begin(pass *Pass) error {
	a.thread, a.models, a.steps, a.unlisted = pass.Thread, a.models[:0], a.steps[:0], false
	if !pass.AllListed || pass.Provider == nil {
		return nil
	}
	for _, c := range pass.Steps {
		m := pass.Table.Model(a.Assign(pass.Session, int(c.Index)))
		switch {
		case m.Spec == nil && !c.Anonymous():
			a.unlisted = true
			return nil
		case m.Spec != nil && !slices.ContainsFunc(a.models, m.Is):
			a.models = append(a.models, m)
		}
		a.steps = append(a.steps, max(0, slices.IndexFunc(a.models, m.Is)))
	}
	return nil
}

// Choose moves a step to its model. The tier only tells the thread's first four models apart.
func (a *Assigned) Choose(p *Plan) error {
	switch {
	case !p.Call.IsStep:
	case a.unlisted:
		p.Gaps = billing.UnlistedModel.Set()
	case len(a.models) > 0:
		n := a.steps[0]
		a.steps = a.steps[1:]
		p.Target = a.thread.Table.Target(p.Call.Origin, a.models[n])
		p.Effort = p.Target.Efforts.Nearest(p.Call.Origin.AssumedEffort)
		p.Tier = model.Fast + model.Tier(min(n, int(model.Long-model.Fast)))
	}
	return nil
}
