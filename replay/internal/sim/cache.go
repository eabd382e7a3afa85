package sim

import (
	"github.com/replay/replay/model"
	"github.com/replay/replay/model/cache"
	"github.com/replay/replay/replay/internal/billing"
	"github.com/replay/replay/replay/internal/lookup"
	"github.com/replay/replay/replay/internal/tally"
)

// useCache works out the tokens of the entry's plan, and updates the store.
func (l *Loop) useCache(e *tally.Entry, store *cache.Store) {
	p, tokens := &e.Plan, &e.Order.Tokens
	l.convert(p.Target, p.Effort, tokens)
	e.Source = cache.Recorded
	if !p.Moved() || !p.Call.Sized {
		return
	}

	seen := p.Call.RoutedCache
	var held int64
	e.Source, held = store.Lookup(seen, p.Target.Keys[p.Effort])
	if e.Source == cache.SharedPrefix {
		held = l.pass.SharedPrefix(p.Target.Model)
	}
	if e.Source != cache.Recorded {
		asRecorded := *tokens
		seen.Reread(tokens, held)
		e.NoteSimulated(&asRecorded, tokens)
	}
	store.Keep(seen, cache.Extent(tokens), 1)
}

// convert gives the tokens that the call in hand uses on a target, if it reads what was
// recorded. A call of unknown size keeps its recorded counts.
func (l *Loop) convert(on *lookup.Target, effort model.Effort, tokens *model.Tokens) {
	call := l.entry.Plan.Call
	if on.Scale == nil || !call.Sized {
		*tokens = call.Tokens
		return
	}
	on.Scale.Convert(&call.Tokens, tokens)
	tokens[model.Output] = l.Output(on, effort)
	call.RoutedCache.Shape(tokens)
}

// Recorded gives the tokens that the call in hand was recorded with.
func (l *Loop) Recorded(tokens *model.Tokens) { *tokens = l.entry.Plan.Call.Tokens }

// Output gives what the call in hand emits on a target at an effort.
func (l *Loop) Output(on *lookup.Target, effort model.Effort) int64 {
	call := l.entry.Plan.Call
	if on.Scale == nil || !call.Sized {
		return call.Tokens[model.Output]
	}
	return on.Scale.Output(call.Tokens[model.Output], effort)
}

// Staying gives the tokens and the card of the call in hand on a target that reads what was recorded.
func (l *Loop) Staying(on *lookup.Target, effort model.Effort, tokens *model.Tokens) *billing.Card {
	l.convert(on, effort, tokens)
	return on.Tariff.Card(tokens.Prompt())
}
