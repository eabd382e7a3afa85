package replay

import (
	"github.com/replay/replay/model"
	"github.com/replay/replay/model/cache"
	"github.com/replay/replay/model/gate"
)

// A walker serves the track in hand under one arm after another.
type walker struct {
	*worker
	track  *track
	custom map[int]Router // by arm
	search search

	arm    *plannedArm
	ladder *ladder
	gate   *gate.Gate // under the prices of the step in hand
	state  gate.State
	store  cache.Store
	// pin is the last decision, and served that of the last step that was served.
	pin, served gate.Decision
	reason      string // of pin, from a Router
	meter       meter
	descent     descent
}

// A stride is a step and its tail, if the arm takes that along.
type stride struct {
	*step
	at   int // the step's index
	tail *tail
	// calls counts the step and its tail.
	calls int64
}

// walk serves the track under one arm.
func (w *walker) walk(arm *plannedArm) error {
	w.arm, w.ladder = arm, w.thread.ladder
	w.state, w.pin, w.served = gate.State{}, gate.Decision{}, gate.Decision{}
	w.store.Reset(arm.Assumptions.ReturnWithin(w.thread.provider.Name))
	if err := w.start(); err != nil {
		return err
	}
	everyCall := arm.everyCall()
	for at := 0; at < len(w.track.steps); {
		s := w.track.stride(at, everyCall)
		if s.origin.offer != w.meter.offer || s.slice != w.meter.slice {
			w.settle()
			w.open(s.step)
		}
		if err := w.take(&s); err != nil {
			return err
		}
		at += int(s.calls)
	}
	w.endDescent()
	w.settle()
	return nil
}

// everyCall reports whether the arm decides each call by itself. A gate is asked about
// every call, so that the counts which must be zero are a real check of its pin.
func (a *plannedArm) everyCall() bool {
	return a.Itemize || a.Kind == PerCall || a.Kind == Custom || a.Kind == Assigned || a.Kind == Gate && !a.Brief
}

func (t *track) stride(at int, alone bool) stride {
	s := stride{step: &t.steps[at], at: at, calls: 1}
	if s.step.tail >= 0 && !alone {
		s.tail = &t.tails[s.step.tail]
		s.calls += int64(s.tail.calls)
	}
	return s
}

// take decides one stride, serves it, and tells the arm's gate how it went.
func (w *walker) take(s *stride) error {
	var item *Item
	if w.arm.Itemize {
		item = w.openItem(s)
	}
	asked, err := w.decide(s)
	if err != nil {
		return err
	}
	var v service
	w.serve(s, &w.store, w.pin, &v)
	jev, causes := w.askJev(asked)
	if !w.meter.offer.complete && s.Status != model.Rejected {
		causes |= w.meter.offer.tariffs[w.pin.Tier].gaps(s.band(w.pin.Tier), &v.tokens)
	}
	if causes != 0 {
		w.meter.unknown(int(s.index), causes, s.gaps)
	}
	w.record(s, &v)
	if item != nil {
		w.closeItem(item, s, &v, model.Cost{Known: jev, Unknown: causes != 0})
	}
	w.served = w.pin
	return w.observe(s, &v)
}

// A service is what a stride used on one model.
type service struct {
	tokens model.Tokens
	source cache.Source
	// head is the first call's prompt, if its read was simulated.
	head model.Tokens
	// read and cached are those of the last call.
	read, cached int64
}

// serve works out the tokens of a stride under a decision, and updates the store.
func (w *walker) serve(s *stride, store *cache.Store, d gate.Decision, v *service) {
	rung := &w.ladder.rungs[d.Tier]
	prompts := w.track.prompts[rung.view]
	v.tokens, v.source = prompts[s.at], cache.Recorded
	if s.sized {
		var held int64
		if v.source, held = store.Lookup(&s.cache, rung.keys[d.Effort]); v.source != cache.Recorded {
			if v.source == cache.SharedPrefix {
				held = w.track.prefix[rung.view]
			}
			s.cache.Reread(&v.tokens, held)
			v.head = v.tokens
		}
		last := s.at + int(s.calls) - 1
		v.read, v.cached = v.tokens[model.CacheRead], cache.Extent(&prompts[last])
		if s.tail != nil {
			v.read = prompts[last][model.CacheRead]
			v.tokens.Add(&s.tail.views[rung.view].prompt)
		}
		store.Keep(&w.track.steps[last].cache, v.cached, s.calls)
	}
	v.tokens[model.Output] = w.output(s, rung, d.Effort)
}

// output gives the tokens that a stride emits on a rung at an effort.
func (w *walker) output(s *stride, rung *rung, effort model.Effort) int64 {
	if w.arm.flat {
		effort = model.NoEffort
	}
	n := s.step.output(rung.view, effort)
	if s.tail != nil {
		n += s.tail.views[rung.view].output[effort]
	}
	return n
}

// askJev charges for the request that gave a signal, if there was one.
func (w *walker) askJev(signal *model.Signal) (model.USD, gaps) {
	if signal == nil {
		return model.USD{}, 0
	}
	amount, causes := w.meter.offer.jev.jevCharge(signal, w.arm.Assumptions.JevTokens)
	w.meter.chargeJev(amount)
	if !w.arm.Brief {
		w.meter.sums.JevLatency.observe(signal.LatencyMS)
	}
	return amount, causes
}

// observe tells a gate how the last call of a stride went.
func (w *walker) observe(s *stride, v *service) error {
	if w.arm.Kind != Gate && w.arm.Kind != Custom {
		return nil
	}
	last := &w.track.steps[s.at+int(s.calls)-1]
	response := gate.Response{Time: last.Time, Status: last.Status, Unreported: s.calls - 1}
	if last.sized {
		response.LongLifetime, response.Read, response.Cached = last.cache.Long, model.CountOf(v.read), model.CountOf(v.cached)
	}
	if w.arm.Kind == Custom {
		return w.custom[w.arm.index].Observe(new(response))
	}
	w.gate.Observe(&w.state, &response)
	return nil
}
