package merge

import (
	"context"
	"strconv"

	"github.com/cespare/xxhash/v2"

	"github.com/replay/replay/model"
	"github.com/replay/replay/traces/internal/record"
)

// This file mends ids before rows are compared by them: it drops those that a log
// has retracted, and completes those of which a source knew only one half.

// Retract drops the rows of a session that have these ids, whichever input gives them.
func (m *Merger) Retract(session string, ids []string) error {
	if len(ids) == 0 {
		return nil
	}
	e := encoder{retractionRecord}
	e.texts(session)
	e.texts(ids...)
	return m.sessions.Add(Hash(session), e)
}

func (b *builder) loadRetractions(d decoder) {
	if b.retracted == nil {
		b.retracted = map[string]bool{}
	}
	for len(d) > 0 {
		b.retracted[d.text()] = true
	}
}

// halfKey knows a call by half of its id. That half may recur, since a gateway
// reuses message ids and a request may get two messages, so the prompt must agree too.
func halfKey(half string, c *model.Call) string {
	return half + " " + strconv.FormatInt(c.Prompt(), 10)
}

// completeIDs gives each row with half an id the whole id of any row that agrees with it.
func (m *Merger) completeIDs(ctx context.Context, workers int) error {
	halves := newSpill(m.budget)
	defer halves.Close()
	err := m.eachLoaded(ctx, workers, nil, func(_ int, b *builder) error { return b.offerHalves(halves) })
	if err != nil {
		return err
	}
	return scan(ctx, halves, workers, func(_ int, records [][]byte) error {
		if len(records) == 1 {
			return nil
		}
		return m.matchHalves(records)
	})
}

// offerHalves adds a record for each half that a row has: its key, the whole id
// or nothing, and the session.
func (b *builder) offerHalves(halves *spill) error {
	var e encoder
	for i := range b.rows {
		c := &b.rows[i].Call
		own, wholeID := []string{c.ID}, ""
		if message, request, whole := record.SplitID(c.ID); whole && !b.retracted[c.ID] {
			own, wholeID = []string{message, request}, c.ID
		} else if !record.IsHalfID(c.ID) {
			continue
		}
		for _, half := range own {
			key := halfKey(half, c)
			e = e[:0]
			e.texts(key, wholeID, b.id)
			if err := halves.Add(xxhash.Sum64String(key), e); err != nil {
				return err
			}
		}
	}
	return nil
}

// matchHalves takes the records whose keys have the same hash.
func (m *Merger) matchHalves(records [][]byte) error {
	type offer struct{ key, wholeID, session string }
	var wanting []offer
	wholeIDs := map[string]string{} // the least for each key, whatever the order of the rows
	for _, data := range records {
		d := decoder(data)
		o := offer{d.text(), d.text(), d.text()}
		if o.wholeID == "" {
			wanting = append(wanting, o)
		} else if least, found := wholeIDs[o.key]; !found || o.wholeID < least {
			wholeIDs[o.key] = o.wholeID
		}
	}
	for _, o := range wanting {
		if wholeIDs[o.key] == "" {
			continue
		}
		e := encoder{renameRecord}
		e.texts(o.session, o.key, wholeIDs[o.key])
		if err := m.sessions.Add(Hash(o.session), e); err != nil {
			return err
		}
	}
	return nil
}

func (b *builder) loadRename(d decoder) {
	if b.wholeIDs == nil {
		b.wholeIDs = map[string]string{}
	}
	key := d.text()
	b.wholeIDs[key] = d.text()
}

// rename applies the loaded renames to the loaded rows.
func (b *builder) rename() {
	if b.wholeIDs == nil {
		return
	}
	for i := range b.rows {
		r := &b.rows[i]
		if id := b.wholeIDs[halfKey(r.ID, &r.Call)]; id != "" {
			r.ID, r.renamed = id, true
		}
	}
}
