package codex

import (
	"cmp"
	"encoding/binary"
	"io"
	"strconv"
	"time"

	"github.com/cespare/xxhash/v2"

	"github.com/replay/replay/model"
	"github.com/replay/replay/traces/internal/record"
)

// This file tells a thread's own calls from the history with which a fork or a
// subagent opens. That history is a copy of the parent's rows, usually stamped
// anew, and was billed to the parent.

// copyGap is the longest pause between the counts of a copy. It decides only
// where neither the rows nor the parent's rollout can.
const copyGap = 2 * time.Second

const noteGuessedCopy = "a Codex fork's parent is not among the logs, " +
	"so the calls that it copied were told from its own by the clock; " +
	"pass the parent's rollout too"

// source names the thread whose history this one may have copied.
func (m *meta) source() string {
	if source := cmp.Or(m.forkedFrom, m.parent, m.session); source != m.id {
		return source
	}
	return ""
}

// copied reports whether the row that is being read, which has this fingerprint,
// comes from the parent's history.
func (t *rollout) copied(fingerprint uint64) bool {
	source := t.meta.source()
	if source == "" {
		return false
	}
	// The ids of threads and turns hold the time at which they were made.
	born := timeInID(t.meta.id)
	dated := born != 0 && t.turnBorn != 0
	switch {
	case dated && t.turnBorn >= born && t.open != nil:
		return false
	case dated && t.turnBorn < born && (t.meta.forkedFrom != "" || t.meta.spawned):
		return true
	case t.now < t.began && len(t.calls) == 0:
		return true
	}
	if history := t.history(source); history != nil {
		written, found := history[fingerprint]
		return found && written <= t.began
	}
	if t.meta.forkedFrom == "" || len(t.calls) > 0 {
		return false
	}
	t.notes[noteGuessedCopy] = 1
	return t.now.Sub(max(t.began, t.lastCopy)) <= copyGap
}

// passCopy forgets the request that a copied count ends.
func (t *rollout) passCopy() {
	t.last, t.open, t.lastCopy = *cmp.Or(t.open, &t.next), nil, t.now
	t.next.compacted, t.searches = false, searches{}
}

// timeInID gives the time in a UUID of version 7, and zero for any other id.
func timeInID(id string) model.Time {
	if len(id) != 36 || id[14] != '7' {
		return 0
	}
	milliseconds, _ := strconv.ParseUint(id[:8]+id[9:13], 16, 48) // zero if it is no number
	return model.Time(milliseconds * 1000)
}

// fingerprint is equal for a row of counts and for its copies.
func (r *row) fingerprint() uint64 {
	counts := r.total.size()
	if counts == (size{}) {
		counts = r.last.size()
	}
	data := []byte(r.responseID)
	for _, n := range []int64{counts.input, counts.cached, counts.output} {
		data = binary.AppendVarint(data, n)
	}
	return xxhash.Sum64(data)
}

// readHistory adds a rollout's rows of counts to history.
func readHistory(text io.Reader, history record.History) {
	// A fault in the rollout shows when it is read for its own calls.
	_ = record.WalkLines(&record.File{Text: text}, (*row).decode, func(_ int, r *row) error {
		if r.subtype != "token_count" && r.typ != "token_usage_record" {
			return nil
		}
		fingerprint := r.fingerprint()
		if first, found := history[fingerprint]; !found || r.time < first {
			history[fingerprint] = r.time
		}
		return nil
	})
}
