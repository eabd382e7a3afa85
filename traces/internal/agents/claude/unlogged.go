package claude

import (
	"bytes"
	"cmp"
	"maps"
	"slices"

	"github.com/replay/replay/model"
	"github.com/replay/replay/traces/internal/record"
	"github.com/replay/replay/traces/internal/tables"
)

// This file counts what was billed and has no usage in a transcript.

const (
	noteBackground = "Claude Code logs no usage for its recaps and titles, so their cost is missing"
	noteSearches   = "Claude Code makes a request of its own for each web search and logs no usage for it, " +
		"so its tokens are missing; its fee is counted where the search's result is logged"
	noteRefusals = "refusals that came before any output are counted as billed, " +
		"since the log gives no category that is known to be free"
)

// An unloggedRow is a row that shows such a request. It counts once, however
// often the transcript repeats it. One with no note has been counted in a call.
type unloggedRow struct{ note, id string }

// countSearches takes the result of any tool, and counts the searches that
// Anthropic's servers ran for it.
func countSearches(d *record.Decoder) (n int64) {
	if !d.Is('{') {
		return 0
	}
	for key := range d.Fields() {
		if string(key) != "results" || !d.Is('[') {
			continue
		}
		for range d.Items() {
			if isSearch(d) {
				n++
			}
		}
	}
	return n
}

func isSearch(d *record.Decoder) (found bool) {
	if !d.Is('{') {
		return false
	}
	for key := range d.Fields() {
		if string(key) == "tool_use_id" {
			found = bytes.HasPrefix(d.Opening(), []byte("srvtoolu_"))
		}
	}
	return found
}

// addSearches charges the searches in a tool's result to the call that asked for them.
func (t *transcript) addSearches(th *thread, e *entry, line int) {
	if e.searches == 0 || len(th.attempts) == 0 {
		return
	}
	if row := (unloggedRow{id: th.rowID(e, line)}); t.unlogged[row] == 0 {
		t.unlogged[row] = 1
		th.attempts[len(th.attempts)-1].toolSearches += e.searches
	}
}

// notes says what is missing, unless a total of the session is used, which covers it.
func (t *transcript) notes(totalled bool) map[string]int {
	notes := map[string]int{}
	for row, n := range t.unlogged {
		if row.note != "" {
			notes[row.note] += n
		}
	}
	if totalled {
		notes = map[string]int{noteCostState: 1}
	}
	for _, th := range t.threads {
		for _, a := range th.attempts {
			notes[noteRefusals] += a.unclearRefusals()
		}
	}
	return notes
}

const noteCostState = "Claude Code's cost-state rows total a session's usage, and what its logged calls leave of that, " +
	"such as recaps, titles and searches, " +
	"is counted as side calls"

// A costState is Claude Code's own running total of a session's tokens, by model.
// It covers subagents, and the requests that have no rows.
type costState map[string]record.Sum

// decodeCostState leaves out the searches, whose fees are charged to the calls that
// asked for them, and a model that has used more than a total can hold.
func decodeCostState(d *record.Decoder) costState {
	const limit = 1e15
	state := costState{}
	for name := range d.Fields() {
		if !d.Is('{') {
			continue
		}
		served := tables.Clean(string(name[:min(len(name), tables.MaxText)]))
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
			state[served] = record.Sum{int64(input), int64(read), int64(write), 0, int64(output), 0}
		}
	}
	return state
}

// appendTotals appends a call for the total of each model, beside the last of a
// session's calls. The merger cuts each down to what the other calls leave.
func (s costState) appendTotals(calls []model.Call, session string) []model.Call {
	last := slices.MaxFunc(calls, func(a, b model.Call) int { return cmp.Compare(a.Time, b.Time) })
	byKey, names := map[string]record.Sum{}, map[string]string{}
	for _, name := range slices.Sorted(maps.Keys(s)) { // one model may stand under two names, as with [1m]
		key := record.ModelKey(name)
		sum := byKey[key]
		for i, n := range s[name] {
			sum[i] = min(sum[i]+n, model.MaxCount)
		}
		byKey[key], names[key] = sum, cmp.Or(names[key], name)
	}
	for _, key := range slices.Sorted(maps.Keys(byKey)) {
		sum := byKey[key]
		calls = append(calls, record.Total(session, model.Call{
			Thread: last.Thread, Time: last.Time, Turn: last.Turn, Model: names[key], Region: last.Region, Labels: last.Labels,
			Uncached: model.CountOf(sum[0]), CacheRead: model.CountOf(sum[1]), CacheWrite: model.CountOf(sum[2]),
			Output: model.CountOf(sum.Output()),
		}, sum))
	}
	return calls
}
