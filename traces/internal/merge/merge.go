// Package merge turns rows that come in any order, from any number of files,
// into whole sessions in which every call stands once. Memory is bounded: rows
// are spilled by the hash of their session.
//
// Rows with the same id are copies of one call. The session that began first
// owns the call and says where it stands; the copy with the largest output says
// what it used. Rows that no id ties are one call if they are alike, and the one
// from the format of the best standing is kept.
package merge

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/cespare/xxhash/v2"
	"golang.org/x/sync/errgroup"

	"github.com/replay/replay/model"
	"github.com/replay/replay/traces/internal/record"
	"github.com/replay/replay/traces/internal/tables"
)

// An Origin says where rows came from.
type Origin struct {
	// File orders rows that nothing else does; within a file they keep their order.
	File int
	// Store numbers, from 1, the earlier import that holds the rows. It is zero
	// for all other input.
	Store int
	// Held marks what the folder that is imported into holds already. Session.Changes
	// compares against those rows, and they get no Given.Now.
	Held bool
	// Recalled marks calls that are made anew from the parts in that folder's memo.
	Recalled bool
	// Began is the time of the first row of an agent's log, and zero for a table.
	Began model.Time
}

// The kinds of record in a Merger's spill.
const (
	rowsRecord       = iota // calls of one session from one file
	verdictRecord           // what becomes of a call that several sessions hold
	retractionRecord        // ids that stand for no call
	renameRecord            // the whole id of rows that have half of one
	lookalikeRecord         // what becomes of a call that another session holds under another id, or none
)

// A Merger collects rows. Call Add, from any goroutines, then Resolve, then Each.
type Merger struct {
	// Given must be set before anything is added.
	Given Given

	budget                int
	standings             map[string]record.Standing // by the name of a format
	sessions, ids, claims *spill
	copies                Copies

	mu                      sync.Mutex
	rows                    int64
	hasHalfIDs, hasWholeIDs bool
	routed                  bool
	// writers holds those of the rows, and tableFiles the files whose rows may have no ids.
	writers    map[string]record.Standing
	tableFiles map[int]bool
	renamed    bool            // some session's name may differ from that of another copy in the same format
	unfilled   []tables.Column // the rare columns in which no row has a value
	labels     map[fileLabel]bool
	unwanted   map[int][]string // labels, by file
}

type fileLabel struct {
	file int
	name string
}

// New gives a Merger for rows of some formats. It keeps a small multiple of budget bytes in memory.
func New(budget int, formats ...*record.Format) *Merger {
	m := &Merger{
		budget: budget, standings: map[string]record.Standing{}, sessions: newSpill(budget), claims: newSpill(budget),
		ids: newSpill(budget / 4),

		writers: map[string]record.Standing{}, tableFiles: map[int]bool{}, labels: map[fileLabel]bool{},
		unwanted: map[int][]string{},
		unfilled: slices.DeleteFunc(slices.Clone(tables.Columns), func(c tables.Column) bool { return !c.Rare }),
	}
	for _, format := range formats {
		m.standings[format.Name] = format.Standing
	}
	return m
}

// standingOf goes by a call's format. An old import did not note that, but an agent's log
// labelled its calls with the name that its format has.
func (m *Merger) standingOf(c *model.Call, old bool) record.Standing {
	switch {
	case c.ID == "" || c.ReadFrom == "" && !old:
		return record.Table
	case !old:
		return cmp.Or(m.standings[c.ReadFrom], record.Table)
	case m.standings[c.Labels.Get("agent")] == record.AgentLog:
		return record.AgentLog
	}
	return record.Unstated
}

// Hash places a session: Each visits sessions in this order, given one worker.
func Hash(session string) uint64 { return xxhash.Sum64String(session) }

var encoders = sync.Pool{New: func() any { return new(encoder) }}

// Add takes some calls of one session.
func (m *Merger) Add(origin Origin, s *model.Session) error {
	if len(s.Calls) == 0 {
		return nil
	}
	e := encoders.Get().(*encoder)
	defer encoders.Put(e)
	*e = append((*e)[:0], rowsRecord)
	e.texts(s.ID)
	e.number(int64(origin.File))
	e.number(int64(origin.Store))
	*e = append(*e, bit(origin.Held, 1))
	e.number(int64(origin.Began))
	e.calls(s.Calls)
	m.note(origin, s)
	hash := Hash(s.ID)
	err := m.sessions.Add(hash, *e)
	for i := 0; i < len(s.Calls) && err == nil; i++ {
		if id := s.Calls[i].ID; id != "" {
			err = m.noteID(id, hash)
		}
	}
	if errors.Is(err, errLargeGroup) {
		return fmt.Errorf("session %.80q: %w; give each conversation an id of its own", s.ID, err)
	}
	return err
}

// note learns which of Resolve's steps the rows need, and which columns they fill.
func (m *Merger) note(origin Origin, s *model.Session) {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.rows += int64(len(s.Calls))
	m.renamed = m.renamed || record.IsUnnamed(s.ID)
	for i := range s.Calls {
		c := &s.Calls[i]
		m.hasHalfIDs = m.hasHalfIDs || record.IsHalfID(c.ID)
		if !m.hasWholeIDs {
			_, _, m.hasWholeIDs = record.SplitID(c.ID)
		}
		m.routed = m.routed || record.IsRouter(c.Model)
		m.unfilled = slices.DeleteFunc(m.unfilled, func(column tables.Column) bool { return column.Filled(c) })
		if i > 0 && c.ReadFrom == s.Calls[i-1].ReadFrom && slices.Equal(c.Labels, s.Calls[i-1].Labels) {
			continue
		}
		standing := m.standings[c.ReadFrom]
		if writer := writerOf(c, standing); m.writers[writer] != standing || standing == 0 {
			m.writers[strings.Clone(writer)] = standing
		}
		if c.ReadFrom == record.TableName {
			m.tableFiles[origin.File] = true
		}
		for _, l := range c.Labels {
			if !m.labels[fileLabel{origin.File, l.Name}] {
				m.labels[fileLabel{origin.File, strings.Clone(l.Name)}] = true
			}
		}
	}
}

// dropLabel takes a label from all the rows of a file, even those that were added before.
func (m *Merger) dropLabel(file int, name string) {
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.Given.Now.Get(name) == "" { // or else that value stands in every row
		m.unwanted[file] = append(m.unwanted[file], name)
	}
}

// Resolve finds the rows that are one call. It completes ids of which a source knew only half,
// settles which session owns each id, and then matches the rows that no id ties.
func (m *Merger) Resolve(ctx context.Context, workers int) error {
	var shared *hashSet
	var err error
	if m.hasHalfIDs && m.hasWholeIDs {
		err = m.completeIDs(ctx, workers) // after which any id may be shared
	} else {
		shared, err = m.sharedIDs(ctx, workers)
	}
	if err == nil {
		err = m.settleOwners(ctx, workers, shared)
	}
	if err := errors.Join(err, m.ids.Close(), m.claims.Close()); err != nil {
		return err
	}
	// Two agents never log the same call, so the usual input needs no further look.
	across := m.renamed
	for _, standing := range m.writers {
		across = across || len(m.writers) > 1 && standing != record.AgentLog
	}
	if !across && len(m.tableFiles) < 2 {
		return nil
	}
	return m.matchLookalikes(ctx, workers, across)
}

// Copies gives what Resolve found among the rows that no id ties.
func (m *Merger) Copies() Copies { return m.copies }

// Rows counts the rows that were added, copies included.
func (m *Merger) Rows() int64 { return m.rows }

// Routed reports whether some row names the router in place of a model.
func (m *Merger) Routed() bool { return m.routed }

// Columns gives those of the schema, less the rare ones in which no row has a value.
func (m *Merger) Columns() []tables.Column {
	return slices.DeleteFunc(slices.Clone(tables.Columns), func(c tables.Column) bool {
		return slices.ContainsFunc(m.unfilled, func(unfilled tables.Column) bool { return unfilled.Name == c.Name })
	})
}

// Labels gives the sorted names of the labels that some row has.
func (m *Merger) Labels() (names []string) {
	for label := range m.labels {
		if !slices.Contains(m.unwanted[label.file], label.name) {
			names = append(names, label.name)
		}
	}
	slices.Sort(names)
	return slices.Compact(names)
}

// Close removes the temporary files.
func (m *Merger) Close() error {
	return errors.Join(m.sessions.Close(), m.ids.Close(), m.claims.Close())
}

// A Session is a merged session. Its memory is reused once it has been visited.
type Session struct {
	model.Session
	// Began is the earliest Origin.Began of its rows, or zero.
	Began model.Time
	added int   // rows, copies included
	rows  []row // nil unless some are held, which Changes needs
}

// Each visits every session to which rows were added, even one that is left
// with no call of its own. Calls with the same worker number never overlap.
func (m *Merger) Each(ctx context.Context, workers int, visit func(worker int, s *Session) error) error {
	return m.eachLoaded(ctx, workers, nil, func(worker int, b *builder) error {
		s := b.build()
		if len(s.Calls) > tables.MaxSessionCalls {
			return tables.LongSession(s.ID)
		}
		return visit(worker, s)
	})
}

// eachLoaded visits a builder that has loaded each session of a set in turn.
func (m *Merger) eachLoaded(ctx context.Context, workers int, only *hashSet, visit func(worker int, b *builder) error) error {
	if only != nil && !only.used.Load() {
		return nil
	}
	builders := slices.Repeat([]builder{{merger: m}}, workers)
	return scanHashes(ctx, m.sessions, workers, func(worker int, hash uint64, records [][]byte) error {
		if !only.has(hash) {
			return nil
		}
		b := &builders[worker]
		return b.each(records, func() error { return visit(worker, b) })
	})
}

// scan visits the records of each hash, on several goroutines.
func scan(ctx context.Context, s *spill, workers int, visit func(worker int, records [][]byte) error) error {
	return scanHashes(ctx, s, workers, func(worker int, _ uint64, records [][]byte) error { return visit(worker, records) })
}

func scanHashes(ctx context.Context, s *spill, workers int, visit func(worker int, hash uint64, records [][]byte) error) error {
	group, ctx := errgroup.WithContext(ctx)
	var taken atomic.Int64
	for worker := range workers {
		group.Go(func() (err error) {
			var scanner spillScanner
			for i := taken.Add(1) - 1; i < buckets && err == nil; i = taken.Add(1) - 1 {
				err = scanner.Scan(s, int(i), func(hash uint64, records [][]byte) error {
					if err := ctx.Err(); err != nil {
						return err
					}
					return visit(worker, hash, records)
				})
			}
			return err
		})
	}
	return group.Wait()
}
