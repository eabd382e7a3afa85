package strategy

import (
	"cmp"
	"fmt"

	"github.com/replay/replay/model"
	"github.com/replay/replay/model/gate"
	"github.com/replay/replay/replay/internal/thread"
)

// Gate serves each turn as the built-in gate decides.
type Gate struct {
	Ladder
	state gate.State
	pass  *Pass
}

// Begin gives the gate a new thread.
func (g *Gate) Begin(pass *Pass) error {
	g.state, g.pass, pass.ByTurn = gate.State{}, pass, true
	return nil
}

// Choose asks the gate, and pays for Jev where the gate looked at the signal.
func (g *Gate) Choose(p *Plan) error {
	router, request := g.GateAt(p.Call), p.Request()
	if g.pass.Explain && p.Call.NewTurn {
		p.Working = new(router.Explain(g.state, request))
	}
	d := router.Route(&g.state, request)
	g.route(p, d.Tier, d.Effort)
	p.Grounds = d.Grounds
	if d.AskedJev {
		p.Jev, g.pass.ReadSignal = request.Signal, true
	}
	return nil
}

// Holds is all of the steps, since the gate keeps its choice through a turn. Where the counts
// that must be zero are reported, it asks about each, so that they are a real check of that.
func (g *Gate) Holds(p *Plan, next []*thread.Call) int {
	if !g.pass.Reported {
		return len(next)
	}
	router := g.GateAt(p.Call)
	var request gate.Request
	for i, c := range next {
		request.Time = c.Time
		d := router.Route(&g.state, &request)
		if d.Tier != p.Tier || d.Effort != p.Effort {
			return i
		}
	}
	return len(next)
}

// Observe tells the gate.
func (g *Gate) Observe(step *thread.Call, r *gate.Response) error {
	g.GateAt(step).Observe(&g.state, r)
	return nil
}

// A Router is a caller's own gate. It is told all that the built-in one is, for one thread
// at a time.
type Router interface {
	// Begin starts a thread, on these models.
	Begin(session, thread string, ladder [model.Long]*model.Spec, day model.Date) error
	// Route is asked about every step and retry. A new turn's request holds its
	// signal, if it has one, whether or not the router would have asked for it.
	Route(r *gate.Request) (Answer, error)
	Observe(r *gate.Response) error
}

// A LabelledRouter is a Router that wants to see more: the labels of each thread, and in
// the request for a call that does not open its turn, the signal for that call alone.
type LabelledRouter interface {
	Router
	// Labels is called just before Begin, with the labels of the thread's first step.
	Labels(labels model.Labels)
}

// An Answer is a Router's decision.
type Answer struct {
	Tier   model.Tier
	Effort model.Effort // served at the nearest level that the model has
	// These two count only on a new turn.
	Reason   string
	AskedJev bool
	// AskedJevAgain pays for a request to Jev about a call that does not open its turn.
	AskedJevAgain bool
}

// OwnGate serves each step as a caller's Router answers.
type OwnGate struct {
	Ladder
	Name string
	// Start makes the router. It is called when the first routed thread begins.
	Start func() (Router, error)

	router Router
	thread *thread.Thread
}

// Begin tells the router of the thread and its models.
func (o *OwnGate) Begin(pass *Pass) (err error) {
	if o.router == nil {
		if o.router, err = o.Start(); err != nil {
			return err
		}
	}
	o.thread, pass.ReadSignal, pass.ByTurn = pass.Thread, true, true
	if labelled, ok := o.router.(LabelledRouter); ok {
		labelled.Labels(pass.Steps[0].Labels)
	}
	return o.router.Begin(pass.Session.ID, pass.Name, pass.Ladder.Specs(), pass.PayDay(pass.Steps[0].Time.Date()))
}

// Choose asks the router, which gets a copy of the request since other arms share it.
func (o *OwnGate) Choose(p *Plan) error {
	request := *p.Request()
	if _, labelled := o.router.(LabelledRouter); labelled && !p.Call.NewTurn {
		request.Signal = o.callSignal(p)
	}
	answer, err := o.router.Route(&request)
	if err != nil {
		return err
	}
	if answer.Tier < model.Fast || answer.Tier > model.Long {
		return fmt.Errorf("arm %s chose no tier for session %q", o.Name, o.thread.Session.ID)
	}
	o.route(p, answer.Tier, cmp.Or(answer.Effort, o.Rules.BaseEffort))
	if p.Call.NewTurn {
		p.Reason = answer.Reason
		if answer.AskedJev {
			p.Jev = p.Request().Signal
		}
	} else if answer.AskedJevAgain {
		p.Jev = cmp.Or(p.Call.Jev, &assumedRequest)
	}
	return nil
}

// callSignal gives what Jev said of one call, or else an estimate if the run makes them.
func (o *OwnGate) callSignal(p *Plan) *model.Signal {
	if p.Call.Jev != nil || o.thread.RecordedSignals {
		return p.Call.Jev
	}
	signal := o.thread.EstimateSignal([]*thread.Call{p.Call})
	signal.Tier = p.Turn.Mistake.Move(signal.Tier)
	return &signal
}

// Observe tells the router.
func (o *OwnGate) Observe(_ *thread.Call, r *gate.Response) error {
	return o.router.Observe(new(*r))
}
