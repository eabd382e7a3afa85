package merge

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"

	"github.com/cespare/xxhash/v2"

	"github.com/replay/replay/traces/internal/record"
)

// This file matches calls that stand in sessions of different names, as where a tracer names a
// session after its trace. Two real sessions may well begin with the same call, so rows that are
// alike count once only if their sessions agree as a whole.
//
// Each step regroups the last one's records through a spill:
//
//  1. The rows are grouped by the size of their prompt, and the matches among them are found.
//  2. The matches are grouped by their pair of sessions, and those of a pair that agrees go on.
//  3. They are grouped by prompt again, each row gets one match at most, and its session is told.

// matchLookalikes counts the copies within sessions, and settles those across them.
func (m *Merger) matchLookalikes(ctx context.Context, workers int, across bool) error {
	byPrompt, byPair, agreed := newSpill(m.budget), newSpill(m.budget), newSpill(m.budget)
	defer byPrompt.Close()
	defer byPair.Close()
	defer agreed.Close()
	found := make([]Copies, workers)
	defer func() {
		for _, copies := range found {
			m.copies.add(copies)
		}
	}()
	err := m.eachLoaded(ctx, workers, nil, func(worker int, b *builder) error {
		rows := b.owned(&found[worker])
		if !across {
			return nil
		}
		return offerRows(byPrompt, rows)
	})
	if err != nil {
		return err
	}
	match := func(_ int, records [][]byte) error { return offerMatches(byPair, records) }
	if err := scan(ctx, byPrompt, workers, match); err != nil {
		return err
	}
	agree := func(_ int, records [][]byte) error { return offerAgreed(agreed, records) }
	if err := scan(ctx, byPair, workers, agree); err != nil {
		return err
	}
	return scan(ctx, agreed, workers, func(worker int, records [][]byte) error {
		for _, chosen := range chooseMatches(readMatches(records)) {
			found[worker].count(chosen)
			if err := m.tell(chosen); err != nil {
				return err
			}
		}
		return nil
	})
}

// numberByTime gives each of a session's rows its place in time, by which the later steps know it.
func numberByTime(rows []*row) {
	slices.SortFunc(rows, func(x, y *row) int { return cmp.Or(cmp.Compare(x.Time, y.Time), inOrder(x, y)) })
	for i, r := range rows {
		r.position, r.sessionRows = i, len(rows)
	}
}

func promptHash(r *row) uint64 { return xxhash.Sum64String(strconv.FormatInt(r.Prompt(), 10)) }

func offerRows(byPrompt *spill, rows []*row) error {
	numberByTime(rows)
	var e encoder
	for _, r := range rows {
		if record.IsTotal(&r.Call) {
			continue
		}
		e = e[:0]
		e.row(r)
		if err := byPrompt.Add(promptHash(r), e); errors.Is(err, errLargeGroup) {
			return fmt.Errorf("the calls with a prompt of %d tokens cannot be compared: %w; "+
				"give one form of the calls only", r.Prompt(), err)
		} else if err != nil {
			return err
		}
	}
	return nil
}

func offerMatches(byPair *spill, records [][]byte) (err error) {
	if len(records) == 1 {
		return nil
	}
	rows := make([]*row, len(records))
	for i, data := range records {
		d := decoder(data)
		rows[i] = d.row()
	}
	findMatches(rows, func(m match) {
		if err == nil && m.kept.session != m.copy.session {
			pair := [2]string{min(m.kept.session, m.copy.session), max(m.kept.session, m.copy.session)}
			err = byPair.Add(xxhash.Sum64String(pair[0]+"\x00"+pair[1]), m.record())
		}
	})
	return err
}

func offerAgreed(agreed *spill, records [][]byte) error {
	matches := readMatches(records)
	calls, agree := sessionsAgree(matches)
	if !agree {
		return nil
	}
	for _, m := range matches {
		m.calls = calls
		if err := agreed.Add(promptHash(m.kept), m.record()); err != nil {
			return err
		}
	}
	return nil
}

// sessionsAgree takes the matches between two sessions, and reports whether those are records of
// one conversation. One record may begin later, end sooner or skip calls. But where each has
// calls at the same point that the other lacks, they are two conversations, unless two programs
// wrote them and they share more calls than chance would give.
func sessionsAgree(matches []match) (shared int, agree bool) {
	const beyondChance = 3
	if !slices.ContainsFunc(matches, func(m match) bool { return !toldApart(m.kept, m.copy) }) {
		return 0, false // nothing new has come to light
	}
	var places [2][]int
	var rows [2]int
	onlyUndatedOpenings, oneWriter := true, true
	for _, m := range matches {
		if m.kept.Prompt() == 0 {
			continue // a failed attempt is no evidence
		}
		first, second := m.kept, m.copy
		if first.session > second.session {
			first, second = second, first
		}
		for side, r := range [2]*row{first, second} {
			places[side], rows[side] = append(places[side], r.position), r.sessionRows
		}
		oneWriter = oneWriter && sameWriter(first, second)
		onlyUndatedOpenings = onlyUndatedOpenings && (first.Undated || second.Undated) && first.position+second.position == 0
	}
	if len(places[0]) == 0 {
		return 0, len(matches) == 1 && min(matches[0].kept.sessionRows, matches[0].copy.sessionRows) == 1
	}
	before, between, after := true, true, true // whether both sessions have calls of their own there
	for side := range places {
		slices.Sort(places[side])
		p := slices.Compact(places[side])
		first, last := p[0], p[len(p)-1]
		before, between, after = before && first > 0, between && last-first >= len(p), after && last < rows[side]-1
		places[side] = p
	}
	shared, diverge := min(len(places[0]), len(places[1])), before || between || after
	if oneWriter {
		return shared, !diverge
	}
	return shared, shared >= beyondChance || !diverge && !onlyUndatedOpenings
}

// tell lets both sessions of a match know of it.
func (m *Merger) tell(chosen match) error {
	drop := encoder{lookalikeRecord}
	drop.texts(chosen.copy.session)
	drop.number(int64(chosen.copy.position))
	keep := encoder{lookalikeRecord}
	keep.texts(chosen.kept.session)
	keep.number(int64(chosen.kept.position))
	keep.row(chosen.copy)
	return errors.Join(m.sessions.Add(Hash(chosen.copy.session), drop), m.sessions.Add(Hash(chosen.kept.session), keep))
}

// A lookalike is what a session is told of one of its rows.
type lookalike struct {
	position int
	copy     *row // of the row, in another session; nil if the row is itself the copy
}

func (b *builder) loadLookalike(d decoder) {
	l := lookalike{position: int(d.number())}
	if len(d) > 0 {
		l.copy = d.row()
	}
	b.lookalikes = append(b.lookalikes, l)
}

// withoutCopiesOfOthers applies what the session was told.
func (b *builder) withoutCopiesOfOthers(rows []*row) []*row {
	if len(b.lookalikes) == 0 {
		return rows
	}
	numberByTime(rows)
	for _, l := range b.lookalikes {
		if r := rows[l.position]; l.copy == nil {
			r.dropped, b.lostCalls = true, true
		} else {
			r.copies = append(r.copies, l.copy)
		}
	}
	return b.merger.withCopiesFolded(rows)
}

func (m match) record() []byte {
	var e encoder
	e.number(int64(m.calls))
	e.row(m.kept)
	e.row(m.copy)
	return e
}

// readMatches gives a row that stands in several matches one address.
func readMatches(records [][]byte) []match {
	type key struct {
		session  string
		position int
	}
	rows := map[key]*row{}
	next := func(d *decoder) *row {
		r := d.row()
		k := key{r.session, r.position}
		rows[k] = cmp.Or(rows[k], r)
		return rows[k]
	}
	matches := make([]match, len(records))
	for i, data := range records {
		d := decoder(data)
		matches[i] = match{calls: int(d.number()), kept: next(&d), copy: next(&d)}
	}
	return matches
}
