package replay

import (
	"github.com/replay/replay/model"
	"github.com/replay/replay/model/gate"
	"github.com/replay/replay/replay/internal/strategy"
)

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

// ownRouter puts a Router in the engine's terms.
type ownRouter struct{ Router }

func (o ownRouter) Route(r *gate.Request) (strategy.Answer, error) {
	answer, err := o.Router.Route(r)
	return strategy.Answer(answer), err
}

func (o ownRouter) Labels(labels model.Labels) {
	if labelled, ok := o.Router.(LabelledRouter); ok {
		labelled.Labels(labels)
	}
}

func (o ownRouter) WantsEverySignal() bool {
	_, labelled := o.Router.(LabelledRouter)
	return labelled
}
