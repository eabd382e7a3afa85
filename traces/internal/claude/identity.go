package claude

import (
	"slices"
	"strconv"

	"github.com/replay/replay/model"
	"github.com/replay/replay/traces/internal/agentlog"
)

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
	id := a.ID + agentlog.NoRequest + strconv.FormatInt(prompt, 10)
	if prompt == 0 || !agentlog.IsRandom(a.ID) {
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
