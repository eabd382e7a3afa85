package codex

import (
	"cmp"
	"strconv"

	"github.com/replay/replay/model"
	"github.com/replay/replay/traces/internal/record"
)

// This file makes calls of the two rows that count tokens. Every version writes a
// token_count for a call. Newer ones write a token_usage_record too, and only
// that for a summarising call.

const (
	noteUncounted   = "Codex logged no usage for some answers, such as interrupted ones, so their cost is missing"
	noteSteppedBack = "a running total of Codex steps back with no usage beside it; " +
		"a short step was taken for a late row, and a long one for a new start"
	noteSearches = "Codex logged uses of its web search tool without saying whether each was a billed search, " +
		"so their fees are missing"
)

// A stamp tells a token_count from the others of its thread.
type stamp struct {
	written model.Time
	tokens  int64 // the running total, or failing that the number of counts before
}

func (s stamp) id() string {
	return strconv.FormatInt(int64(s.written/1000), 10) + ":" + strconv.FormatInt(s.tokens, 10)
}

// searches counts the uses of the web search tool since the last call.
type searches struct {
	billed, unclear int
	items, ends     int // a search that the provider ran has both; one that Codex ran has only an end
}

// count takes in a token_count.
func (t *rollout) count(r *row) error {
	if r.last.estimate || r.last == (usage{}) && r.total.tokens() == 0 {
		return nil
	}
	used, reading := t.counter.read(&r.total, &r.last, t.next.prompts != t.last.prompts)
	key := stamp{t.now, cmp.Or(r.total.tokens(), t.counts)}
	empty := used.input.Or(1) == 0 || reading != newCall && r.last.input.Or(1) == 0
	switch {
	case t.counted[key], empty && t.open == nil:
		return nil
	case empty: // an answer whose usage was not reported
		used.input = model.CountOf(0)
	case reading == repeated:
		return nil
	case reading == stale:
		t.retracted = append(t.retracted, key.id())
		return nil
	}
	if t.copied(r.fingerprint()) {
		t.retracted = append(t.retracted, key.id())
		t.passCopy()
		return nil
	}
	if i, found := t.recordsAlone[used.size()]; found {
		// The call has the id of its token_count, as it has in logs with no records.
		delete(t.recordsAlone, used.size())
		t.retracted, t.calls[i].ID = append(t.retracted, t.calls[i].ID), key.id()
	} else {
		if err := t.addCall(key.id(), &used); err != nil {
			return err
		}
		t.countAlone = used.size()
	}
	if t.counted[key] = true; !empty {
		t.counts++
	}
	return nil
}

// record takes in a token_usage_record.
func (t *rollout) record(r *row) error {
	used := r.last.size()
	id := cmp.Or(r.responseID, stamp{t.now, r.last.tokens()}.id()+":record")
	if _, known := t.responses[id]; known || used.input == 0 {
		return nil
	}
	if t.meta.source() != "" && r.threadID != "" && r.threadID != t.meta.id || t.copied(r.fingerprint()) {
		t.passCopy()
		return nil
	}
	if used != t.countAlone {
		if err := t.addCall(id, &r.last); err != nil {
			return err
		}
		t.recordsAlone[used] = len(t.calls) - 1
	}
	t.responses[id], t.countAlone = len(t.calls)-1, size{}
	if id == t.summary {
		t.markSummary(len(t.calls) - 1)
	}
	return nil
}

// compact takes in a compacted row, which names the response that wrote the summary.
func (t *rollout) compact(response string) {
	if i, known := t.responses[response]; known {
		t.markSummary(i)
	}
	t.summary, t.next.compacted, t.open = response, true, nil
	t.input()
}

// markSummary leaves the mark of the compaction to the call that follows it.
func (t *rollout) markSummary(call int) {
	c := &t.calls[call]
	c.Kind, c.Compacted, t.next.compacted = model.Side, false, true
}

// addCall ends the request that is open, or else the one that would be sent now.
func (t *rollout) addCall(id string, used *usage) error {
	if t.now == 0 {
		return record.ErrNoTime
	}
	req := *cmp.Or(t.open, &t.next)
	t.open = nil
	c := model.Call{
		ID: id, Time: cmp.Or(req.start, t.now),
		Model: req.model, Effort: req.effort, ServiceTier: req.serviceTier, Compacted: req.compacted,
		LatencyMS: record.Latency(req.start, req.end),
	}
	if err := used.fill(&c); err != nil {
		return err
	}
	if t.turns == 0 || req.prompts != t.last.prompts {
		t.turns++
	}
	if t.last = req; t.next.inputs == req.inputs {
		t.next.start = t.now // unless input comes, the next call follows at once
	}
	c.Turn = strconv.Itoa(t.turns)
	if t.searches.billed > 0 {
		c.WebSearches = model.CountOf(int64(t.searches.billed))
	}
	t.own.unclear += t.searches.unclear
	t.own.items += t.searches.items
	t.own.ends += t.searches.ends
	t.calls, t.searches, t.next.compacted = append(t.calls, c), searches{}, false
	return nil
}

// endTurn notes an answer of the thread's own that no row has counted.
func (t *rollout) endTurn() {
	if t.open != nil && (len(t.calls) > 0 || t.meta.forkedFrom == "") {
		t.notes[noteUncounted]++
	}
	t.open = nil
}

// A counter follows a thread's running total. Codex logs the same total again
// whenever its rate limits change, now and then logs an old one, and starts from
// zero again after some resumes.
type counter struct {
	seen    map[size]bool
	latest  size  // as last logged, even if it was an old one
	total   usage // what the calls so far come to
	before  int64 // the tokens of the total before that
	guesses int   // how often a total with no usage beside it stepped back
}

// A reading is what a token_count turned out to be.
type reading int

const (
	newCall  reading = iota
	repeated         // the total that was logged last
	stale            // an earlier total
)

// read takes a token_count's running total and its last usage, either of which
// may be absent, and gives the usage of the call that it reports. Prompted says
// whether a turn has begun since the last call.
func (c *counter) read(total, last *usage, prompted bool) (usage, reading) {
	if total.tokens() == 0 {
		c.total = c.total.plus(1, last)
		return *last, newCall
	}
	now := total.size()
	if now == c.latest {
		return usage{}, repeated
	}
	c.latest = now
	// A counter that has started again may reach a total that it had before.
	restarted := prompted && total.input == last.input
	if restarted {
		clear(c.seen)
	}
	if c.seen[now] {
		return usage{}, stale
	}
	c.seen[now] = true

	used := *last
	if used == (usage{}) {
		switch tokens := total.tokens(); {
		case tokens >= c.total.tokens():
			used = total.plus(-1, &c.total)
		case tokens > c.before && c.before > 0: // it was logged late, and the last step covered it
			c.guesses++
			return usage{}, stale
		default:
			c.guesses++
			used = *total
		}
	}
	c.before, c.total = c.total.tokens(), *total
	return used, newCall
}
