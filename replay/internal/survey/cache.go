package survey

import (
	"maps"
	"slices"

	"github.com/replay/replay/model"
	"github.com/replay/replay/model/report"
	"github.com/replay/replay/replay/internal/cache"
	"github.com/replay/replay/replay/internal/thread"
)

// A Provider describes the threads that began on one provider.
type Provider struct {
	// These are of routed steps, in the strong model's tokens.
	Growth, Output, Prefix, LongWrites Average
	// Trials test the cache model on each kind of event.
	Trials [cache.ColdReturn + 1]Trial
}

// An Average is a sum, and what to divide it by.
type Average struct{ Sum, Of int64 }

func (a *Average) add(b Average) { a.Sum, a.Of = a.Sum+b.Sum, a.Of+b.Of }

// Mean is unknown if there is nothing to divide by, and is never negative.
func (a Average) Mean() model.Count {
	if a.Of == 0 {
		return model.Count{}
	}
	return model.CountOf(max(0, a.Sum/a.Of))
}

// A Trial compares the predicted cost of some prompts with their real cost.
type Trial struct {
	Calls                    int64
	Actual, Predicted, Error model.USD
}

func (t *Trial) add(u *Trial) {
	t.Calls += u.Calls
	t.Actual, t.Predicted, t.Error = t.Actual.Add(u.Actual), t.Predicted.Add(u.Predicted), t.Error.Add(u.Error)
}

func (s *Survey) provider(name string) *Provider {
	if s.Providers[name] == nil {
		s.Providers[name] = new(Provider)
	}
	return s.Providers[name]
}

func (p *Provider) add(q *Provider) {
	p.Growth.add(q.Growth)
	p.Output.add(q.Output)
	p.Prefix.add(q.Prefix)
	p.LongWrites.add(q.LongWrites)
	for event := range q.Trials {
		p.Trials[event].add(&q.Trials[event])
	}
}

// addCache tests the cache model on the thread's switches and expiries, and measures its growth.
func (s *Survey) addCache(t *thread.Thread) {
	p := s.provider(t.Provider.Name)
	s.witness.Reset(t.Assumptions.ReturnWithin(t.Provider.Name))
	first, promptBefore, pingedUntil := true, int64(0), model.Time(0)
	for i, step := range t.Steps {
		if !step.Sized || step.Origin.Model.Spec == nil {
			continue
		}
		shaped := step.Tokens
		step.RoutedCache.Shape(&shaped)
		event, source, held := s.witness.Predict(step.RoutedCache)
		s.witness.Keep(step.RoutedCache, cache.Extent(&shaped), 1)
		counted := step.Slice != thread.Uncounted
		if event == cache.Expiry && step.Time <= pingedUntil {
			event = cache.NoEvent // the agent's own pings kept the entry alive
		}
		if pingedUntil = 0; step.LastPing != 0 {
			pingedUntil = step.LastPing.Add(step.Cache.Lifetime())
		}
		if event != cache.NoEvent && counted {
			if source == cache.SharedPrefix {
				held = t.SharedPrefix(step.Origin.Model)
			}
			p.Trials[event].try(step, &shaped, held)
		}
		if t.Unrouted != "" {
			continue
		}

		strong := step.Origin.OnLadder.Targets[model.Strong]
		var tokens model.Tokens
		strong.Scale.Convert(&step.Tokens, &tokens)
		step.RoutedCache.Shape(&tokens)
		switch {
		case !counted:
		case first:
			p.Prefix.add(Average{t.SharedPrefix(strong.Model), 1})
		case step.RoutedCache.Steady() && t.Steps[i-1].Sized:
			p.Growth.add(Average{tokens.Prompt() - promptBefore, 1})
		}
		if counted {
			p.measure(step, &tokens)
		}
		first, promptBefore = false, tokens.Prompt()
	}
}

func (p *Provider) measure(step *thread.Call, tokens *model.Tokens) {
	if step.Gaps == 0 && step.Partial.Calls == 0 {
		p.Output.add(Average{tokens[model.Output], 1})
	}
	p.LongWrites.add(Average{tokens[model.CacheWriteLong], tokens.Written()})
}

// try adds a step of which the model says that it read so many tokens.
func (t *Trial) try(step *thread.Call, shaped *model.Tokens, read int64) {
	actual, predicted := *shaped, *shaped
	step.RoutedCache.Reread(&predicted, read)
	actual[model.Output], predicted[model.Output] = 0, 0
	card := step.Origin.Repriced.Tariff.At(step.Time).Card(actual.Prompt())
	if card.Gaps(&actual)|card.Gaps(&predicted) != 0 {
		return
	}
	was, said := card.Cost(&actual), card.Cost(&predicted)
	miss := said.Sub(was)
	t.add(&Trial{1, was, said, miss.Times(int64(miss.Sign()))})
}

// Backtest gives the accuracy of the cache model on each kind of event, and then on all.
func (s *Survey) Backtest() []report.Accuracy {
	events := []report.Accuracy{}
	var all Trial
	for _, provider := range slices.Sorted(maps.Keys(s.Providers)) {
		for event, tried := range s.Providers[provider].Trials {
			if tried.Calls > 0 {
				events = append(events, tried.accuracy(provider, cache.Event(event).String()))
				all.add(&tried)
			}
		}
	}
	if all.Calls > 0 {
		events = append(events, all.accuracy("all", "all"))
	}
	return events
}

func (t *Trial) accuracy(provider, event string) report.Accuracy {
	return report.Accuracy{
		Provider: provider, Event: event, Calls: t.Calls, ActualUSD: t.Actual, PredictedUSD: t.Predicted, ErrorUSD: t.Error,
		BiasPct:  report.Percent(t.Predicted.Sub(t.Actual).Float(), t.Actual.Float()),
		ErrorPct: report.Percent(t.Error.Float(), t.Actual.Float()),
	}
}
