package merge

import (
	"cmp"
	"hash"
	"runtime"
	"slices"
	"strings"
	"unsafe"

	"github.com/replay/replay/model"
	"github.com/replay/replay/traces/internal/record"
	"github.com/replay/replay/traces/internal/tables"
)

// A row is a call with its origin.
type row struct {
	model.Call
	Origin
	session  string
	standing record.Standing
	position int // among the session's rows
	// support counts the calls of its thread in its log. A subagent's own log has
	// more of them than the copies in its parent's.
	support int
	renamed bool // its source knew only half of its id
	fresh   bool // it, or a copy with its id, was read from a file that is no import
	old     bool // it was stored by a release that did not note formats, and that may have stored it twice

	// These serve the search for rows that are alike.
	sessionRows, repeat int
	dropped             bool
	copies              []*row
}

// A builder merges one session after another, in the same memory.
type builder struct {
	merger *Merger

	id         string
	rows       []row
	verdicts   map[string]*model.Call // by id: the call as all its copies make it, or nil if another session owns the call
	retracted  map[string]bool        // ids
	wholeIDs   map[string]string      // by halfKey
	lookalikes []lookalike
	lostCalls  bool // to another session

	order   []*row
	calls   []model.Call
	session Session
}

// each loads each session among the records of one hash, and calls visit.
func (b *builder) each(records [][]byte, visit func() error) error {
	for len(records) > 0 {
		first := decoder(records[0][1:])
		b.id, b.rows, b.verdicts = strings.Clone(first.text()), b.rows[:0], nil
		b.retracted, b.wholeIDs, b.lookalikes, b.lostCalls = nil, nil, nil, false
		rows, tooLong := countRows(b.id, records)
		if tooLong {
			return tables.LongSession(b.id)
		}
		b.rows = slices.Grow(b.rows, rows)
		others := records[:0] // of another session with the same hash
		for _, data := range records {
			d := decoder(data[1:])
			switch {
			case d.text() != b.id:
				others = append(others, data)
			case data[0] == verdictRecord:
				b.loadVerdict(d)
			case data[0] == retractionRecord:
				b.loadRetractions(d)
			case data[0] == renameRecord:
				b.loadRename(d)
			case data[0] == lookalikeRecord:
				b.loadLookalike(d)
			default:
				b.loadRows(d)
			}
		}
		b.rename()
		if err := visit(); err != nil {
			return err
		}
		records = others
	}
	return nil
}

// countRows counts a session's rows before any is decoded. They are too many if one file
// gives more than a session may have calls, or all files more than maxRows.
func countRows(session string, records [][]byte) (total int, tooLong bool) {
	byFile := map[int]int{}
	for _, data := range records {
		d := decoder(unsafe.String(&data[1], len(data)-1)) // only read here, so not copied
		if data[0] != rowsRecord || d.text() != session {
			continue
		}
		origin, n := d.rowsHeader()
		total += n
		if byFile[origin.File] += n; byFile[origin.File] > tables.MaxSessionCalls || total > maxRows {
			return total, true
		}
	}
	return total, false
}

// rowsHeader takes what a rowsRecord has between its session and its n calls.
func (d *decoder) rowsHeader() (origin Origin, n int) {
	origin = Origin{File: int(d.number()), Store: int(d.number()), Held: d.byte() != 0, Began: model.Time(d.number())}
	return origin, int(d.number())
}

func (b *builder) loadRows(d decoder) {
	origin, n := d.rowsHeader()
	next, start := row{Origin: origin, session: b.id, fresh: origin.Store == 0}, len(b.rows)
	unwanted := b.merger.unwanted[origin.File]
	for range n {
		d.call(&next.Call)
		next.position, next.old = len(b.rows), origin.Store != 0 && next.ReadFrom == ""
		next.standing = b.merger.standingOf(&next.Call, next.old)
		if len(unwanted) > 0 {
			next.Labels = slices.DeleteFunc(slices.Clone(next.Labels),
				func(l model.Label) bool { return slices.Contains(unwanted, l.Name) })
		}
		b.rows = append(b.rows, next)
	}
	for rest := b.rows[start:]; next.Began != 0 && next.fresh && len(rest) > 0; {
		same := 1
		for same < len(rest) && rest[same].Thread == rest[0].Thread {
			same++
		}
		for i := range same {
			rest[i].support = same
		}
		rest = rest[same:]
	}
}

// maxRows leaves room for a session of the greatest length beside its own import.
const maxRows = 2 * tables.MaxSessionCalls

// mostRowsKept bounds the memory that is kept for the next session. The rows of a longer one are
// let go before it is visited, since they take more than its calls do.
const mostRowsKept = 100_000

// owned gives one row for each call of the session that no other session holds under the same id.
func (b *builder) owned(found *Copies) []*row {
	kept := slices.DeleteFunc(b.distinct(), func(r *row) bool {
		best, shared := b.verdicts[r.ID]
		b.lostCalls = b.lostCalls || shared && best == nil
		return shared && best == nil
	})
	for i, r := range kept {
		if best := b.verdicts[r.ID]; best != nil {
			kept[i] = new(*r) // the row itself may be a held one, which Changes looks at
			kept[i].Call = *best
		}
	}
	return b.merger.withoutLookalikes(kept, found)
}

// build gives the loaded session, with each call once and in order.
func (b *builder) build() *Session {
	kept := b.withoutCopiesOfOthers(b.owned(new(Copies)))
	if b.lostCalls { // its totals may cover the calls that another session owns
		kept = slices.DeleteFunc(kept, func(r *row) bool { return record.IsTotal(&r.Call) })
	}
	slices.SortFunc(kept, inOrder)
	b.calls = slices.Grow(b.calls[:0], len(kept))
	for _, r := range kept {
		b.calls = append(b.calls, r.Call)
	}
	b.merger.Given.shareAmongTotals(b.calls)
	b.calls = record.SettleTotals(b.calls)
	b.session = Session{Session: model.Session{ID: b.id, Calls: b.calls}, Began: b.period().logBegan, added: len(b.rows)}
	switch {
	case slices.ContainsFunc(b.rows, func(r row) bool { return r.Held }):
		b.session.rows = b.rows
	case len(b.rows) > mostRowsKept:
		b.rows, b.order = nil, nil
		runtime.GC() // or else the visit's memory would come on top of theirs
	}
	return &b.session
}

// distinct gives one row for each id of the session, and every row that has none.
func (b *builder) distinct() []*row {
	b.order = b.order[:0]
	for i := range b.rows {
		if b.rows[i].ID == "" {
			b.order = append(b.order, &b.rows[i])
		}
	}
	nameless := len(b.order)
	for i := range b.rows {
		if id := b.rows[i].ID; id != "" && !b.retracted[id] {
			b.order = append(b.order, &b.rows[i])
		}
	}
	kept, named := b.order[:nameless], b.order[nameless:]
	slices.SortFunc(named, func(x, y *row) int { return strings.Compare(x.ID, y.ID) })
	for len(named) > 0 {
		copies := 1
		for copies < len(named) && named[copies].ID == named[0].ID {
			copies++
		}
		kept, named = append(kept, b.merger.oneOf(named[:copies])), named[copies:]
	}
	return kept[:nameless+len(b.merger.withoutSideCopies(kept[nameless:]))]
}

// inOrder compares rows as a model.Session orders its calls.
func inOrder(x, y *row) int {
	if x.Thread != y.Thread {
		return cmp.Or(prefer(x.Thread == model.MainThread, y.Thread == model.MainThread), strings.Compare(x.Thread, y.Thread))
	}
	if x.Time != y.Time {
		return cmp.Compare(x.Time, y.Time)
	}
	return cmp.Or(compareTurns(x.Turn, y.Turn), strings.Compare(x.ID, y.ID), inInputOrder(x, y))
}

// inInputOrder puts stored rows first, so that new ones never move them.
func inInputOrder(x, y *row) int {
	return cmp.Or(cmp.Compare(y.Store, x.Store), cmp.Compare(x.File, y.File), cmp.Compare(x.position, y.position))
}

// compareTurns puts whole numbers first, by value, and then other turns by their text.
func compareTurns(x, y string) int {
	whole := func(turn string) bool { return strings.Trim(turn, "0123456789") == "" }
	if !whole(x) || !whole(y) {
		return cmp.Or(prefer(whole(x), whole(y)), strings.Compare(x, y))
	}
	dx, dy := strings.TrimLeft(x, "0"), strings.TrimLeft(y, "0")
	return cmp.Or(cmp.Compare(len(dx), len(dy)), strings.Compare(dx, dy), strings.Compare(x, y))
}

// prefer orders true before false.
func prefer(x, y bool) int { return cmp.Compare(bit(y, 1), bit(x, 1)) }

// Rows counts the rows that were added to the session, copies included.
func (s *Session) Rows() int { return s.added }

// Changes counts the calls that no held row stands for, those that differ from
// theirs, and the held rows that stand for no call.
func (s *Session) Changes() (added, updated, removed int) {
	held := map[string][]*model.Call{}
	key := func(c *model.Call) string {
		if c.ID == "" {
			return content(c)
		}
		return c.ID
	}
	for i := range s.rows {
		if r := &s.rows[i]; r.Held {
			k := key(&r.Call)
			held[k] = append(held[k], &r.Call)
		}
	}
	if len(held) == 0 {
		return len(s.Calls), 0, 0
	}
	for i := range s.Calls {
		c := &s.Calls[i]
		k := key(c)
		if len(held[k]) == 0 {
			added++
			continue
		}
		if c.ID != "" && content(c) != content(held[k][0]) {
			updated++
		}
		held[k] = held[k][1:]
	}
	for _, left := range held {
		removed += len(left)
	}
	return added, updated, removed
}

// Digest writes all that the session holds to h.
func (s *Session) Digest(h hash.Hash) {
	var e encoder
	e.texts(s.ID)
	e.calls(s.Calls)
	h.Write(e)
}
