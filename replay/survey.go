package replay

import (
	"github.com/replay/replay/model"
	"github.com/replay/replay/model/cache"
)

// A fact is one of the counts that describe the traces.
type fact uint8

const (
	allSessions fact = iota
	syntheticSessions
	allCalls
	failedCalls
	allTurns
	unmarkedTurns // calls that count as turns because none was recorded
	callsRouted
	recordedSignals
	estimatedSignals
	missingSignals
	inferredSignals
	compactions
	missingSummaries
	numFacts
)

// runSums are everything that a run adds up.
type runSums struct {
	Arms        []sums
	Facts       [numFacts]int64
	First, Last model.Time
	Unrouted    names
	UnroutedUSD model.USD
	Providers   map[string]*providerSums
}

// providerSums describe the threads of one provider.
type providerSums struct {
	// Of routed calls, in the strong model's tokens.
	Growth, Output, Prefix, LongWrites average
	Events                             [cache.ColdReturn + 1]trial
}

type average struct{ Sum, Of int64 }

func (a *average) add(b average) { a.Sum, a.Of = a.Sum+b.Sum, a.Of+b.Of }

func (a average) mean() model.Count {
	if a.Of == 0 {
		return model.Count{}
	}
	return model.CountOf(max(0, a.Sum/a.Of))
}

// A trial compares the predicted cost of some prompts with their real cost.
type trial struct {
	Calls                    int64
	Actual, Predicted, Error model.USD
}

func newRunSums(arms int) *runSums {
	return &runSums{Arms: make([]sums, arms), First: model.MaxTime, Providers: map[string]*providerSums{}}
}

func (s *runSums) provider(name string) *providerSums {
	if s.Providers[name] == nil {
		s.Providers[name] = new(providerSums)
	}
	return s.Providers[name]
}

func (s *runSums) add(t *runSums) {
	for i := range t.Arms {
		s.Arms[i].add(&t.Arms[i])
	}
	addEach(s.Facts[:], t.Facts[:])
	s.First, s.Last = min(s.First, t.First), max(s.Last, t.Last)
	s.Unrouted.merge(t.Unrouted)
	s.UnroutedUSD = s.UnroutedUSD.Add(t.UnroutedUSD)
	for name, from := range t.Providers {
		p := s.provider(name)
		p.Growth.add(from.Growth)
		p.Output.add(from.Output)
		p.Prefix.add(from.Prefix)
		p.LongWrites.add(from.LongWrites)
		for event := range from.Events {
			p.Events[event].add(&from.Events[event])
		}
	}
}

func (t *trial) add(u *trial) {
	t.Calls += u.Calls
	t.Actual, t.Predicted, t.Error = t.Actual.Add(u.Actual), t.Predicted.Add(u.Predicted), t.Error.Add(u.Error)
}

// surveyThread counts what the thread in hand holds.
func (w *worker) surveyThread(r *resolver) {
	th, facts := &w.thread, &w.sums.Facts
	var side, routable int64
	for i := range th.calls {
		c := &th.calls[i]
		if c.Kind == model.Side {
			w.sideCalls++
		}
		if c.slice == w.uncounted {
			continue
		}
		c.slice.Calls++
		w.outcome.Began, w.sums.Last = min(w.outcome.Began, c.Time), max(w.sums.Last, c.Time)
		if c.routable {
			routable++
		} else {
			side++
		}
		if c.Status != model.OK {
			facts[failedCalls]++
		}
		if c.Compacted {
			w.compactions++
		}
		if c.newTurn && (th.ladder != nil || th.name == model.MainThread) {
			c.slice.Turns++
			if c.Turn == "" {
				facts[unmarkedTurns]++
			}
		}
	}
	if side > 0 {
		w.sums.Unrouted.count(unroutedSide, side)
	}
	if th.ladder != nil {
		facts[callsRouted] += routable
		w.surveySignals()
	} else if routable > 0 {
		w.sums.Unrouted.count(th.unrouted, routable)
	}
	if th.provider != nil && (th.ladder != nil || th.unrouted != unroutedUnlisted) {
		w.surveyCache(r)
	}
}

func (w *worker) surveySignals() {
	facts := &w.sums.Facts
	for i := range w.track.turns {
		u := &w.track.turns[i]
		switch first := &w.track.steps[u.first]; {
		case first.slice == w.uncounted:
		case u.estimated:
			facts[estimatedSignals]++
		case u.request.Signal == nil:
			facts[missingSignals]++
		default:
			facts[recordedSignals]++
			if first.Labels.Get(model.InferredLabel) != "" {
				facts[inferredSignals]++
			}
		}
	}
}

// surveyCache measures the thread's growth, and tests the cache model on its events.
func (w *worker) surveyCache(r *resolver) {
	p := w.sums.provider(w.thread.provider.Name)
	w.witness.Reset(r.assumptions.ReturnWithin(w.thread.provider.Name))
	var first *step
	for i := range w.track.steps {
		s := &w.track.steps[i]
		if !s.sized || s.origin.spec == nil {
			continue
		}
		if first == nil {
			first = s
		}
		shaped := s.tokens
		s.cache.Shape(&shaped)
		event, source, held := w.witness.Predict(&s.cache)
		w.witness.Keep(&s.cache, cache.Extent(&shaped), 1)
		counted := s.slice != w.uncounted
		if event != cache.NoEvent && counted {
			if source == cache.SharedPrefix {
				held = w.track.recordedPrefix * r.tokenizer(s.origin.spec) / r.tokenizer(first.origin.spec)
			}
			p.Events[event].try(s, &shaped, held)
		}
		if counted && w.thread.ladder != nil {
			p.measure(&w.track, i, w.thread.ladder.rungs[model.Strong].view, s == first)
		}
	}
}

// try adds a call of which the model says that it read so many tokens.
func (t *trial) try(s *step, shaped *model.Tokens, read int64) {
	actual, predicted := *shaped, *shaped
	s.cache.Reread(&predicted, read)
	actual[model.Output], predicted[model.Output] = 0, 0
	tariff := s.origin.tariffs[armsDay]
	card := &tariff.cards[tariff.band(actual.Prompt())]
	was, said := card.Cost(&actual), card.Cost(&predicted)
	if was.Unknown || said.Unknown {
		return
	}
	miss := said.Known.Sub(was.Known)
	t.add(&trial{1, was.Known, said.Known, miss.Times(int64(miss.Sign()))})
}

func (p *providerSums) measure(t *track, i, view int, first bool) {
	s, converted := &t.steps[i], t.converted[view]
	var tokens model.Tokens
	converted.between(i, i+1, &tokens)
	if first {
		p.Prefix.add(average{t.prefix[view], 1})
	} else if s.cache.Steady() && t.steps[i-1].sized {
		p.Growth.add(average{tokens.Prompt() - converted.prompt(i-1), 1})
	}
	if s.gaps == 0 {
		p.Output.add(average{tokens[model.Output], 1})
	}
	p.LongWrites.add(average{tokens[model.CacheWriteLong], tokens.Written()})
}

// surveySession counts the session in hand, once all its threads are done.
func (w *worker) surveySession() {
	facts := &w.sums.Facts
	facts[compactions] += w.compactions
	facts[missingSummaries] += max(0, w.compactions-w.sideCalls)
	w.compactions, w.sideCalls = 0, 0
	if len(w.outcome.Slices) == 0 {
		return
	}
	facts[allSessions]++
	w.sums.First = min(w.sums.First, w.outcome.Began)
	synthetic := false
	for _, s := range w.outcome.Slices {
		facts[allCalls] += s.Calls
		facts[allTurns] += s.Turns
		synthetic = synthetic || s.Synthetic
	}
	if synthetic {
		facts[syntheticSessions]++
	}
}
