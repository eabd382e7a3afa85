package replay

import (
	"cmp"
	"fmt"

	"github.com/replay/replay/model"
	"github.com/replay/replay/model/gate"
)

// start readies whatever the arm needs before the track's first step.
func (w *walker) start() error {
	switch w.arm.Kind {
	case Hindsight:
		w.search.run(w)
	case Custom:
		if w.custom[w.arm.index] == nil {
			router, err := w.arm.Router(w.number)
			if err != nil {
				return err
			}
			w.custom[w.arm.index] = router
		}
		day := w.payDay(w.track.steps[0].Time.Date())
		return w.custom[w.arm.index].Begin(w.outcome.Session.ID, w.thread.name, w.ladder.specs, day)
	}
	return nil
}

// decide sets the pin for a stride's first step, and cuts the stride short where the arm
// would decide otherwise. It gives the signal that the arm asked Jev for.
func (w *walker) decide(s *stride) (asked *model.Signal, err error) {
	u := &w.track.turns[s.turn]
	switch w.arm.Kind {
	case Gate:
		w.askGate(s)
	case Custom:
		s.end, err = s.at+1, w.askRouter(s)
	case FixedStrong:
		w.fix(s, model.Strong)
	case FixedBalanced:
		w.fix(s, model.Balanced)
	case FixedCheap:
		w.fix(s, model.Fast)
	case EffortOnly:
		w.routeEffort(s, u)
	case PerCall:
		return w.followJev(s, u), nil
	case Hindsight:
		w.pin = w.atBaseEffort(w.search.best[s.turn])
	case Assigned:
		s.end = s.at + 1
		w.pin = gate.Decision{Tier: s.assigned, Effort: w.ladder.rungs[s.assigned].efforts.Nearest(s.origin.assumed)}
	}
	if w.pin.AskedJev {
		asked = u.request.Signal
	}
	return asked, err
}

// askGate asks about every call of a full walk, so that the counts which must be zero are a
// real check of the gate's pin.
func (w *walker) askGate(s *stride) {
	if w.pin = w.gate.Route(&w.state, w.track.request(s.step)); w.receipt != nil {
		return
	}
	for i := s.at + 1; i < s.end; i++ {
		if d := w.gate.Route(&w.state, w.track.request(&w.track.steps[i])); d.Tier != w.pin.Tier || d.Effort != w.pin.Effort {
			s.end = i
		}
	}
}

func (w *walker) atBaseEffort(tier model.Tier) gate.Decision {
	return gate.Decision{Tier: tier, Effort: w.base[tier]}
}

// fix serves each turn on one tier, wherever that is usable.
func (w *walker) fix(s *stride, tier model.Tier) {
	if s.newTurn {
		w.pin = w.atBaseEffort(w.gate.Usable(tier, cmp.Or(w.pin.Tier, tier), &w.track.turns[s.turn].request))
	}
}

// routeEffort stays on strong, and lets every turn's signal choose the effort.
func (w *walker) routeEffort(s *stride, u *turn) {
	w.fix(s, model.Strong)
	if w.pin.AskedJev = s.newTurn; s.newTurn {
		w.pin.Effort = w.gate.Effort(w.pin.Tier, u.request.Signal)
	} else if s.compacted {
		w.pin = w.atBaseEffort(w.pin.Tier)
	}
}

// assumedRequest stands for a request to Jev of which nothing was recorded.
var assumedRequest model.Signal

// followJev serves a call on the tier that its own signal names, and gives that signal.
func (w *walker) followJev(s *stride, u *turn) *model.Signal {
	current, end := cmp.Or(w.pin.Tier, w.arm.Policy.StartTier), s.end
	want, signal := current, s.Jev
	s.end = s.at + 1
	switch {
	case s.Kind == model.Retry && w.pin.Tier != model.NoTier:
		return nil
	case signal == nil:
		estimated := s.estimatedTier()
		for steps := w.track.steps; s.end < end && steps[s.end].Jev == nil && steps[s.end].estimatedTier() == estimated; {
			s.end++
		}
		if !w.RecordedSignals {
			want, signal = u.blunder.move(estimated), &assumedRequest
		}
	case !signal.Failed:
		want = cmp.Or(signal.Tier, current)
	}
	var request gate.Request
	w.track.describe(&request, w.ladder, s.at)
	w.pin = w.atBaseEffort(w.gate.Usable(want, current, &request))
	return signal
}

func (w *walker) askRouter(s *stride) error {
	request := *w.track.request(s.step)
	answer, err := w.custom[w.arm.index].Route(&request)
	if err != nil {
		return err
	}
	if answer.Tier < model.Fast || answer.Tier > model.Long {
		return fmt.Errorf("arm %s chose no tier for session %q", w.arm.Name, w.outcome.Session.ID)
	}
	effort := w.ladder.rungs[answer.Tier].efforts.Nearest(cmp.Or(answer.Effort, w.arm.Policy.BaseEffort))
	w.pin, w.reason = gate.Decision{Tier: answer.Tier, Effort: effort, Grounds: gate.Grounds{AskedJev: s.newTurn && answer.AskedJev}}, answer.Reason
	return nil
}
