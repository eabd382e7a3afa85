package claude

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/replay/replay/model"
	"github.com/replay/replay/traces/internal/record"
)

// A thread follows the rows of the main conversation, or of one subagent.
type thread struct {
	session, name string
	attempts      []*attempt

	turns     int
	inputs    int        // how many user rows there have been
	prompted  bool       // a prompt has come since the last attempt
	compacted bool       // a compaction has come since the last answer
	ready     model.Time // the time of the input since the last attempt, or zero
}

// An attempt is a request, gathered from all of its rows.
type attempt struct {
	model.Call
	line   int
	end    model.Time // the time of its last row
	extras []iteration
	used   tokens // as the row that counts has them

	noRequestID   bool
	formerPrompts []int64 // sizes that later rows corrected
	inputs        int     // those of its thread, at its last row

	refused           bool
	refusal, declined category // of the answer, and of an attempt that a fallback replaced
	toolSearches      int64

	reply replySize
	rows  map[string]bool // the uuids of those that reply has counted
}

func (t *thread) user(e *entry) {
	t.ready = e.time
	t.inputs++
	t.prompted = t.prompted || !e.notPrompt
}

// begin adds an attempt, whose first row was written at a time.
func (t *thread) begin(id string, line int, written model.Time) *attempt {
	if n := len(t.attempts); t.ready == 0 && !t.prompted && n > 0 {
		t.ready = t.attempts[n-1].end // a hook or a paused turn went on with no user row
	}
	if t.prompted || t.turns == 0 {
		t.turns++
	}
	a := &attempt{line: line, Call: model.Call{
		Thread: t.name, ID: id, Time: cmp.Or(t.ready, written), Turn: strconv.Itoa(t.turns), OutputPartial: true,
	}}
	t.attempts, t.ready, t.prompted = append(t.attempts, a), 0, false
	return a
}

// answer takes in one of the rows of a call.
func (a *attempt) answer(e *entry) {
	u := e.usage
	a.OutputPartial = a.OutputPartial && e.stopReason == ""
	a.Effort = cmp.Or(a.Effort, e.effort)
	a.end = max(a.end, e.time)
	a.measure(e)
	a.refused = a.refused || e.stopReason == "refusal"
	a.refusal, a.declined = max(a.refusal, e.refusal), max(a.declined, e.content.declined)
	if u.output.Or(-1) < a.used.output.Or(-1) || u.sum() == 0 && a.used.sum() > 0 {
		return
	}
	if a.noRequestID && a.used != (tokens{}) && a.used.prompt() != u.prompt() {
		a.formerPrompts = append(a.formerPrompts, a.used.prompt())
	}
	a.used = u.tokens
	u.fill(&a.Call)
	a.Model = cmp.Or(e.model, a.Model)
	a.ServiceTier = cmp.Or(u.speed, u.serviceTier, a.ServiceTier)
	a.Region = cmp.Or(u.region, a.Region)
	a.WebSearches = cmp.Or(u.webSearches, a.WebSearches)
	if len(u.iterations) > 0 {
		a.extras = u.extras(e.model, e.advisorModel)
	}
}

// measure adds a row's blocks to the size of a reply whose output is not yet
// counted. A row may stand twice, since a progress row copies it.
func (a *attempt) measure(e *entry) {
	if !a.OutputPartial || e.content.size == (replySize{}) || a.rows[e.uuid] {
		return
	}
	if a.rows == nil {
		a.rows = map[string]bool{}
	}
	a.rows[e.uuid] = e.uuid != ""
	a.reply.add(e.content.size)
}

// fail marks an attempt as failed, and notes when the next one was due.
func (t *thread) fail(a *attempt, e *entry) {
	a.Status, a.OutputPartial = model.Cut, false
	if e.httpStatus.Known() || e.unsent {
		a.Status = model.Rejected
	}
	if a.end = e.time; a.end != 0 {
		wait := time.Duration(e.retryInMS) * time.Millisecond
		t.ready = min(a.end.Add(wait), model.MaxTime-1)
	}
}

// appendCalls gives each attempt what only its neighbours can tell, and appends
// the thread's calls.
func (t *thread) appendCalls(calls []model.Call) []model.Call {
	t.nameFailures()
	for i, a := range t.attempts {
		if a.refused && a.refusal.free(a.used) {
			a.Status = model.Rejected
		}
		if a.toolSearches > 0 {
			a.WebSearches = model.CountOf(min(a.WebSearches.Or(0)+a.toolSearches, model.MaxCount))
		}
		a.LatencyMS = record.Latency(a.Time, a.end)
		if i > 0 && t.attempts[i-1].Status != model.OK && t.attempts[i-1].Turn == a.Turn {
			a.Kind = model.Retry
		}
		if strings.HasPrefix(t.name, "acompact") {
			a.Kind = model.Side
		}
		for _, x := range a.extras {
			calls = append(calls, a.side(x))
			a.Compacted = a.Compacted || x.typ == "compaction"
		}
		calls = append(calls, a.Call)
	}
	return calls
}

// nameFailures gives each failed attempt, whose row names no model, that of the
// answer which followed it, or failing that of the last answer.
func (t *thread) nameFailures() {
	answer := &attempt{}
	for _, a := range t.attempts {
		if a.Status == model.OK {
			answer = a
		}
	}
	for _, a := range slices.Backward(t.attempts) {
		if a.Status == model.OK {
			answer = a
		}
		a.Model, a.Effort, a.ServiceTier = answer.Model, answer.Effort, answer.ServiceTier
	}
}

// side makes a call of an extra. It starts with the attempt, and its ID sorts
// first, so that a summary stays ahead of the call that it compacted.
func (a *attempt) side(x iteration) model.Call {
	message, request, _ := strings.Cut(a.ID, ":")
	c := model.Call{
		Thread: a.Thread, Time: a.Time, Turn: a.Turn, Region: a.Region, Labels: a.Labels,
		ID: fmt.Sprintf("%s#%d:%s", message, x.index, request), Kind: model.Side, Model: x.model,
	}
	if c.Model == a.Model {
		c.ServiceTier = a.ServiceTier
	}
	if x.replaced && a.declined.free(x.tokens) {
		c.Status = model.Rejected
	}
	x.fill(&c)
	return c
}

// This file says which rows are one call. Anthropic's API gives each call a message
// id and a request id. A gateway often gives no request id, and may give the same
// message id to many calls, so those are told apart by their prompts as well.

// attemptOf gives the attempt to which an assistant's row belongs, which may be new.
func (t *transcript) attemptOf(th *thread, e *entry, line int, written model.Time) *attempt {
	id := e.messageID + ":" + e.requestID
	if id == ":" {
		id += th.rowID(e, line)
	}
	noRequestID := e.requestID == "" && e.messageID != ""
	key := id
	if noRequestID {
		key += th.session + "/" + th.name
		if a := t.byRow[key+e.uuid]; a != nil && e.uuid != "" && a.Model == e.model && !a.differs(e) {
			return a
		}
	}
	a := t.byID[key]
	if a == nil || noRequestID && th.startsAnother(a, e) {
		a = th.begin(id, line, written)
		a.noRequestID = noRequestID
		a.Compacted, th.compacted = th.compacted, false
		t.byID[key] = a
	}
	if a.inputs = th.inputs; noRequestID {
		t.byRow[key+e.uuid] = a
	}
	return a
}

// differs reports whether a row gives the attempt's prompt another size.
func (a *attempt) differs(e *entry) bool {
	return a.used.prompt() > 0 && e.usage.prompt() > 0 && a.used.prompt() != e.usage.prompt()
}

// startsAnother reports whether a row with the message id of an earlier attempt
// is a call of its own. While an answer streams, a gateway may still correct its
// counts, and the results of its first tools may come between its rows.
func (t *thread) startsAnother(a *attempt, e *entry) bool {
	if t.prompted || t.attempts[len(t.attempts)-1] != a {
		return true
	}
	return a.differs(e) && (t.inputs > a.inputs || !a.OutputPartial)
}

// idFor puts the size of the prompt in the place of a missing request id. Where
// that could still be another call's, it adds the time, which copies keep.
func (a *attempt) idFor(prompt int64) string {
	id := a.ID + record.NoRequest + strconv.FormatInt(prompt, 10)
	if prompt == 0 || !record.IsRandomID(a.ID) {
		id += "@" + strconv.FormatInt(int64(a.Time/1000), 10)
	}
	return id
}

// completeIDs names the attempts that have no request id, and merges those that
// turn out to be copies of one in named. It gives the ids that they had while
// their counts were still being corrected.
func (t *thread) completeIDs(named map[string]*attempt) (former []string) {
	t.attempts = slices.DeleteFunc(t.attempts, func(a *attempt) bool {
		if !a.noRequestID {
			return false
		}
		for _, prompt := range a.formerPrompts {
			former = append(former, a.idFor(prompt))
		}
		a.ID = a.idFor(a.used.prompt())
		first := named[a.ID]
		if first == nil {
			named[a.ID] = a
			return false
		}
		if first.OutputPartial = first.OutputPartial && a.OutputPartial; a.used.sum() > first.used.sum() {
			first.used, first.Reply = a.used, a.Reply
			a.used.fill(&first.Call)
		}
		return true
	})
	return former
}
