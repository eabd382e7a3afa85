package merge

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/cespare/xxhash/v2"

	"github.com/replay/replay/model"
	"github.com/replay/replay/traces/internal/spill"
)

// A claim is one session's copy of a call.
type claim struct {
	session string
	span
	renamed bool
	usage   model.Call // only its ID and what takeUsage copies
}

// A span says when a session ran. A resumed session copies its past with the
// times unchanged, so its first call may be the original's too: then the log
// that began first decides, and failing that the session that ended first.
type span struct{ first, logBegan, last model.Time }

func (b *builder) span() span {
	s := span{first: model.MaxTime}
	for i := range b.rows {
		r := &b.rows[i]
		s.first, s.last = min(s.first, r.Time), max(s.last, r.Time)
		if r.Began != 0 && (s.logBegan == 0 || r.Began < s.logBegan) {
			s.logBegan = r.Began
		}
	}
	return s
}

func byAge(x, y claim) int {
	return cmp.Or(strings.Compare(x.usage.ID, y.usage.ID), prefer(!x.renamed, !y.renamed), cmp.Compare(x.first, y.first),
		cmp.Compare(x.logBegan, y.logBegan), cmp.Compare(x.last, y.last), strings.Compare(x.session, y.session))
}

// Resolve settles which session owns each call that several of them hold. It
// regroups the calls by id, and adds a verdict to each session that is affected.
func (m *Merger) Resolve(ctx context.Context, workers int) error {
	mayOverlap := m.mayOverlap && len(m.files) > 1
	if !m.hasIDs && !mayOverlap {
		return nil
	}
	if m.hasHalfIDs && m.hasWholeIDs {
		if err := m.completeIDs(ctx, workers); err != nil {
			return err
		}
	}
	claims := spill.New(m.budget)
	defer claims.Close()
	builders, overlaps := make([]builder, workers), make([]Overlap, workers)
	err := scan(ctx, m.sessions, workers, func(worker int, records [][]byte) error {
		b := &builders[worker]
		return b.each(records, func() error {
			rows := b.distinct()
			if mayOverlap {
				overlaps[worker].add(overlapAmong(b.id, rows))
			}
			return b.claim(claims, rows)
		})
	})
	if err != nil {
		return err
	}
	for _, o := range overlaps {
		m.overlap.add(o)
	}
	return scan(ctx, claims, workers, func(_ int, records [][]byte) error {
		if len(records) == 1 {
			return nil
		}
		return m.judge(records)
	})
}

func (b *builder) claim(claims *spill.Spill, rows []*row) error {
	var e encoder
	span := b.span()
	e.texts(b.id)
	e.number(int64(span.first))
	e.number(int64(span.logBegan))
	e.number(int64(span.last))
	for _, r := range rows {
		if r.ID == "" {
			continue
		}
		record, usage := e, model.Call{ID: r.ID}
		record = append(record, bit(r.renamed, 1))
		takeUsage(&usage, &r.Call)
		record.call(&usage, &model.Call{})
		if err := claims.Add(xxhash.Sum64String(r.ID), record); err != nil {
			return err
		}
		e = record[:len(e)]
	}
	return nil
}

// judge takes the claims whose ids have the same hash.
func (m *Merger) judge(records [][]byte) error {
	claims := make([]claim, len(records))
	for i, record := range records {
		d := decoder(record)
		claims[i].session = d.text()
		claims[i].span = span{model.Time(d.number()), model.Time(d.number()), model.Time(d.number())}
		claims[i].renamed = d.byte() != 0
		d.call(&claims[i].usage)
	}
	slices.SortFunc(claims, byAge)
	for len(claims) > 0 {
		rivals := 1
		for rivals < len(claims) && claims[rivals].usage.ID == claims[0].usage.ID {
			rivals++
		}
		best := slices.MinFunc(claims[:rivals], func(x, y claim) int { return byUsage(&x.usage, &y.usage) })
		for i, c := range claims[:rivals] {
			e := encoder{verdictRecord}
			e.texts(c.session, c.usage.ID)
			if i == 0 {
				e.call(&best.usage, &model.Call{})
			}
			if err := m.sessions.Add(Hash(c.session), e); err != nil {
				return err
			}
		}
		claims = claims[rivals:]
	}
	return nil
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
