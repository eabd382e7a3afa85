package claude

import (
	"cmp"
	"maps"
	"slices"

	"github.com/replay/replay/model"
	"github.com/replay/replay/traces/internal/agentlog"
	"github.com/replay/replay/traces/internal/schema"
	"github.com/replay/replay/traces/internal/totals"
)

const noteCostState = "Claude Code's cost-state rows total a session's usage, and what its logged calls leave of that, such as recaps, titles and searches, " +
	"is counted as side calls"

// A costState is Claude Code's own running total of a session's tokens, by model.
// It covers subagents, and the requests that have no rows.
type costState map[string]totals.Sum

// decodeCostState leaves out the searches, whose fees are charged to the calls that
// asked for them, and a model that has used more than a total can hold.
func decodeCostState(d *agentlog.Decoder) costState {
	const limit = 1e15
	state := costState{}
	for name := range d.Fields() {
		if !d.Is('{') {
			continue
		}
		served := schema.Clean(string(name[:min(len(name), schema.MaxText)]))
		var input, read, write, output float64
		for key := range d.Fields() {
			switch string(key) {
			case "inputTokens":
				input, _ = d.Number(limit)
			case "cacheReadInputTokens":
				read, _ = d.Number(limit)
			case "cacheCreationInputTokens":
				write, _ = d.Number(limit)
			case "outputTokens":
				output, _ = d.Number(limit)
			}
		}
		if most := max(input, read, write, output); most > 0 && most <= model.MaxCount {
			state[served] = totals.Sum{int64(input), int64(read), int64(write), 0, int64(output), 0}
		}
	}
	return state
}

// appendTotals appends a call for the total of each model, beside the last of a
// session's calls. The merger cuts each down to what the other calls leave.
func (s costState) appendTotals(calls []model.Call, session string) []model.Call {
	last := slices.MaxFunc(calls, func(a, b model.Call) int { return cmp.Compare(a.Time, b.Time) })
	byKey, names := map[string]totals.Sum{}, map[string]string{}
	for _, name := range slices.Sorted(maps.Keys(s)) { // one model may stand under two names, as with [1m]
		key := totals.ModelKey(name)
		sum := byKey[key]
		for i, n := range s[name] {
			sum[i] = min(sum[i]+n, model.MaxCount)
		}
		byKey[key], names[key] = sum, cmp.Or(names[key], name)
	}
	for _, key := range slices.Sorted(maps.Keys(byKey)) {
		sum := byKey[key]
		calls = append(calls, totals.Of(session, model.Call{
			Thread: last.Thread, Time: last.Time, Turn: last.Turn, Model: names[key], Region: last.Region, Labels: last.Labels,
			Uncached: model.CountOf(sum[0]), CacheRead: model.CountOf(sum[1]), CacheWrite: model.CountOf(sum[2]), Output: model.CountOf(sum.Output()),
		}, sum))
	}
	return calls
}
