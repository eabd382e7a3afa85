package sim

import (
	"github.com/replay/replay/model"
	"github.com/replay/replay/replay/internal/billing"
	"github.com/replay/replay/replay/internal/caching"
	"github.com/replay/replay/replay/internal/lookup"
	"github.com/replay/replay/replay/internal/tally"
)

// alternatives answers a collector's questions about an entry of one call.
type alternatives tally.Entry

func (a *alternatives) Recorded(tokens *model.Tokens) { *tokens = a.Plan.Call.Tokens }

func (a *alternatives) Output(on *lookup.Target, effort model.Effort) int64 {
	var tokens model.Tokens
	caching.Convert(a.Plan.Call, on, effort, &tokens)
	return tokens[model.Output]
}

func (a *alternatives) Staying(on *lookup.Target, effort model.Effort, tokens *model.Tokens) *billing.Card {
	call := a.Plan.Call
	caching.Convert(call, on, effort, tokens)
	if call.Sized {
		call.RoutedCache.Shape(tokens)
	}
	if removed := a.Plan.Removed; removed > 0 {
		caching.Shorten(tokens, call.RoutedCache, call.Origin.Model.Recount(removed, on.Model), 0)
	}
	return on.Tariff.At(call.Time).Card(tokens.Prompt())
}

func (a *alternatives) LaterTurn(int, *model.Tokens) (turnCalls int, hidden int64) { return 0, 0 }
