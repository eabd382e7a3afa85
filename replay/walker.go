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
	base   [model.Long + 1]model.Effort // the arm's base effort, as each tier has it
	gate   *gate.Gate                   // under the prices of the step in hand
	state  gate.State
	store  cache.Store
	// pin is the last decision, and served that of the last step that was served.
	pin, served gate.Decision
	reason      string // of pin, from a Router
	meter       meter
	descent     descent
	// receipt, if set, takes the charges in place of the arm, and the walk keeps no detail.
	receipt *receipt
}

// A stride is the steps of one leg that are served under one decision.
type stride struct {
	*step   // the first
	at, end int
}

func (s stride) calls() int64 { return int64(s.end - s.at) }

// leg gives the stride from a step to the end of its leg.
func (t *track) leg(at int) stride { return stride{&t.steps[at], at, int(t.steps[at].legEnd)} }

// walk serves the track under one arm, whose cache entries survive so many calls on other
// keys. The charges go to the receipt, or to the arm if that is nil.
func (w *walker) walk(arm *plannedArm, returnWithin int64, to *receipt) error {
	w.arm, w.ladder, w.receipt = arm, w.thread.ladder, to
	w.state, w.pin, w.served = gate.State{}, gate.Decision{}, gate.Decision{}
	for tier := model.Fast; tier <= model.Long; tier++ {
		w.base[tier] = w.ladder.rungs[tier].efforts.Nearest(arm.Policy.BaseEffort)
	}
	w.store.Reset(returnWithin)
	if err := w.start(); err != nil {
		return err
	}
	for at := 0; at < len(w.track.steps); {
		s := w.track.leg(at)
		if s.origin.offer != w.meter.offer || s.slice != w.meter.slice {
			w.settle()
			w.open(s.step)
		}
		var err error
		if at, err = w.take(s); err != nil {
			return err
		}
	}
	w.endDescent()
	w.settle()
	return nil
}

// take decides the first step of a stride, serves as much of the stride as that decision
// holds for, and tells the arm's gate how it went. It gives the next step.
func (w *walker) take(s stride) (next int, err error) {
	var item *Item
	if w.arm.Itemize && w.receipt == nil {
		item, s.end = w.openItem(s), s.at+1
	}
	asked, err := w.decide(&s)
	if err != nil {
		return 0, err
	}
	var v service
	w.serve(s, &w.store, w.pin, &v)
	var jev model.USD
	var causes gaps
	if asked != nil {
		jev, causes = w.askJev(s, asked)
	}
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
	if w.arm.Kind == Gate || w.arm.Kind == Custom {
		err = w.observe(s, &v)
	}
	return s.end, err
}

// A service is what a stride used on one model.
type service struct {
	tokens model.Tokens
	source cache.Source
	// If the first call's read was simulated, head is its prompt, and shift what the
	// simulation added to each class.
	head, shift model.Tokens
}

// serve works out the tokens of a stride under a decision, and updates the store.
func (w *walker) serve(s stride, store *cache.Store, d gate.Decision, v *service) {
	rung := &w.ladder.rungs[d.Tier]
	converted := w.track.converted[rung.view]
	converted.between(s.at, s.end, &v.tokens)
	v.tokens[model.Output] = w.track.output(rung.view, d.Effort, s.at, s.end)
	if !s.sized {
		return
	}
	var held int64
	if v.source, held = store.Lookup(&s.cache, rung.keys[d.Effort]); v.source != cache.Recorded {
		if v.source == cache.SharedPrefix {
			held = w.track.prefix[rung.view]
		}
		converted.between(s.at, s.at+1, &v.head)
		v.head[model.Output] = 0
		asRecorded := v.head
		s.cache.Reread(&v.head, held)
		for class := model.CacheRead; class < model.Output; class++ {
			v.shift[class] = v.head[class] - asRecorded[class]
			v.tokens[class] += v.shift[class]
		}
	}
	store.Keep(&w.track.steps[s.end-1].cache, cache.Extent(&converted[s.end])-cache.Extent(&converted[s.end-1]), s.calls())
}

// askJev charges for the requests that gave a stride's signal, and gives the price of one.
func (w *walker) askJev(s stride, signal *model.Signal) (model.USD, gaps) {
	amount, causes := w.meter.offer.jev.jevCharge(signal, w.arm.Assumptions.JevTokens)
	requests := int64(1)
	if w.arm.Kind == PerCall {
		requests = s.calls()
	}
	w.meter.chargeJev(amount, requests)
	if w.receipt == nil {
		w.meter.sums.JevLatency.observe(signal.LatencyMS)
	}
	return amount, causes
}

// observe tells a gate how the last call of a stride went.
func (w *walker) observe(s stride, v *service) error {
	last := &w.track.steps[s.end-1]
	response := gate.Response{Time: last.Time, Status: last.Status, Unreported: s.calls() - 1}
	if last.sized {
		tokens := v.tokens
		if s.calls() > 1 {
			w.track.converted[w.ladder.rungs[w.pin.Tier].view].between(s.end-1, s.end, &tokens)
		}
		response.LongLifetime, response.Read, response.Cached = last.cache.Long, model.CountOf(tokens[model.CacheRead]), model.CountOf(cache.Extent(&tokens))
	}
	if w.arm.Kind == Custom {
		return w.custom[w.arm.index].Observe(new(response))
	}
	w.gate.Observe(&w.state, &response)
	if w.receipt != nil {
		w.receipt.trail = append(w.receipt.trail, footprint{w.pin, response})
	}
	return nil
}
