package merge

import (
	"bytes"
	"cmp"
	"context"
	"encoding/binary"
	"errors"
	"slices"
	"strings"
	"sync/atomic"

	"github.com/replay/replay/model"
	"github.com/replay/replay/traces/internal/record"
)

// This file settles which session owns a call whose id stands in several. Few do, so the hashes of
// all ids are compared first, and only the calls that may be shared are regrouped whole.

// A hashSet may hold more hashes than were put in it, and never fewer.
type hashSet struct {
	words [1 << 16]atomic.Uint64
	used  atomic.Bool
}

func (s *hashSet) add(hash uint64) {
	s.words[uint16(hash>>6)].Or(1 << (hash % 64))
	s.used.Store(true)
}

// has takes nil for the set of all hashes.
func (s *hashSet) has(hash uint64) bool {
	return s == nil || s.words[uint16(hash>>6)].Load()&(1<<(hash%64)) != 0
}

// noteID notes that the session with the given hash holds a call.
func (m *Merger) noteID(id string, session uint64) error {
	var data [8]byte
	binary.LittleEndian.PutUint64(data[:], session)
	return m.ids.Add(Hash(id), data[:])
}

// sharedIDs gives the hashes of the ids that stand in several sessions, and those of the sessions.
func (m *Merger) sharedIDs(ctx context.Context, workers int) (*hashSet, error) {
	shared := new(hashSet)
	return shared, scanHashes(ctx, m.ids, workers, func(_ int, id uint64, sessions [][]byte) error {
		if slices.ContainsFunc(sessions[1:], func(other []byte) bool { return !bytes.Equal(other, sessions[0]) }) {
			shared.add(id)
			for _, session := range sessions {
				shared.add(binary.LittleEndian.Uint64(session))
			}
		}
		return nil
	})
}

// A claim is one session's copy of a call.
type claim struct {
	*row
	period
}

// A period says when a session ran. A resumed session copies its past with the
// times unchanged, so its first call may be the original's too: then the log
// that began first decides, and failing that the session that ended first.
type period struct{ first, logBegan, last model.Time }

func (b *builder) period() period {
	s := period{first: model.MaxTime}
	for i := range b.rows {
		r := &b.rows[i]
		s.first, s.last = min(s.first, r.Time), max(s.last, r.Time)
		if r.Began != 0 && (s.logBegan == 0 || r.Began < s.logBegan) {
			s.logBegan = r.Began
		}
	}
	return s
}

// outdated reports whether an earlier import made the row from spans, which this one has seen more of.
func (r *row) outdated() bool { return !r.fresh && (r.standing == record.Tracer || r.old) }

func byOwnership(x, y claim) int {
	return cmp.Or(prefer(!x.renamed, !y.renamed), cmp.Compare(x.standing, y.standing),
		prefer(x.fresh || x.standing != record.Tracer, y.fresh || y.standing != record.Tracer),
		cmp.Compare(x.first, y.first), cmp.Compare(x.logBegan, y.logBegan), cmp.Compare(x.last, y.last),
		strings.Compare(x.session, y.session))
}

// Withdraw says that a span which an earlier import may have taken for a call is none.
func (m *Merger) Withdraw(id string) error {
	const noSession = 0
	return errors.Join(m.noteID(id, noSession), m.claims.Add(Hash(id), append([]byte{withdrawal}, id...)))
}

// The kinds of record among the claims.
const (
	rowClaim = iota
	withdrawal
)

// settleOwners regroups the shared calls by id, and adds a verdict to each session that is affected.
func (m *Merger) settleOwners(ctx context.Context, workers int, shared *hashSet) error {
	if err := m.eachLoaded(ctx, workers, shared, func(_ int, b *builder) error { return b.claim(shared) }); err != nil {
		return err
	}
	return scan(ctx, m.claims, workers, func(_ int, records [][]byte) error {
		if len(records) == 1 {
			return nil
		}
		return m.judge(records)
	})
}

func (b *builder) claim(shared *hashSet) error {
	e, period := encoder{rowClaim}, b.period()
	e.number(int64(period.first))
	e.number(int64(period.logBegan))
	e.number(int64(period.last))
	for _, r := range b.distinct() {
		if r.ID == "" || !shared.has(Hash(r.ID)) {
			continue
		}
		data := e
		data.row(r)
		if err := b.merger.claims.Add(Hash(r.ID), data); err != nil {
			return err
		}
		e = data[:len(e)]
	}
	return nil
}

// judge takes the records whose ids have the same hash.
func (m *Merger) judge(records [][]byte) error {
	rivals, withdrawn := map[string][]claim{}, map[string]bool{}
	for _, data := range records {
		d := decoder(data[1:])
		if data[0] == withdrawal {
			withdrawn[string(d)] = true
			continue
		}
		c := claim{period: period{model.Time(d.number()), model.Time(d.number()), model.Time(d.number())}, row: d.row()}
		rivals[c.ID] = append(rivals[c.ID], c)
	}
	for id, claims := range rivals {
		standing := slices.DeleteFunc(slices.Clone(claims), func(c claim) bool { return withdrawn[id] && c.outdated() })
		owner := m.ownerAmong(standing)
		for _, c := range claims {
			e := encoder{verdictRecord}
			if e.texts(c.session, id); owner != nil && c.session == owner.session {
				e.call(&owner.Call, &model.Call{})
			}
			if err := m.sessions.Add(Hash(c.session), e); err != nil {
				return err
			}
		}
	}
	return nil
}

// ownerAmong gives the row that is kept, completed from the others, or nil if there is no claim.
func (m *Merger) ownerAmong(claims []claim) *row {
	if len(claims) == 0 {
		return nil
	}
	allBegan := !slices.ContainsFunc(claims, func(c claim) bool { return c.logBegan == 0 })
	rows := make([]*row, len(claims))
	for i := range claims {
		if rows[i] = claims[i].row; !allBegan {
			claims[i].logBegan = 0
		}
	}
	return m.combine(slices.MinFunc(claims, byOwnership).row, rows, record.Table)
}

func (b *builder) loadVerdict(d decoder) {
	if b.verdicts == nil {
		b.verdicts = map[string]*model.Call{}
	}
	id := d.text()
	if b.verdicts[id] = nil; len(d) > 0 {
		b.verdicts[id] = new(model.Call)
		d.call(b.verdicts[id])
	}
}
