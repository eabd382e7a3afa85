package claude

import (
	"bytes"

	"github.com/replay/replay/traces/internal/agentlog"
)

// This file counts what was billed and has no usage in a transcript.

const (
	noteBackground = "Claude Code logs no usage for its recaps and titles, so their cost is missing"
	noteSearches   = "Claude Code makes a request of its own for each web search and logs no usage for it, " +
		"so its tokens are missing; its fee is counted where the search's result is logged"
	noteRefusals = "refusals that came before any output are counted as billed, since the log gives no category that is known to be free"
)

// An unloggedRow is a row that shows such a request. It counts once, however
// often the transcript repeats it. One with no note has been counted in a call.
type unloggedRow struct{ note, id string }

// countSearches takes the result of any tool, and counts the searches that
// Anthropic's servers ran for it.
func countSearches(d *agentlog.Decoder) (n int64) {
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

func isSearch(d *agentlog.Decoder) (found bool) {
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
