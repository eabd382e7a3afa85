// Package merge turns rows that come in any order, from any number of files,
// into whole sessions in which every call stands once. Memory is bounded: rows
// are spilled by the hash of their session.
//
// Rows with the same id are copies of one call. The session that began first
// owns the call and says where it stands; the copy with the largest output says
// what it used. A row with no id is known by its content and by how often that
// content has occurred in its input, so that an input is never counted twice
// beside its own import.
//
// Resolve has three steps: it completes ids of which a source knew only half,
// measures the overlap between inputs that no id ties, and settles the owners.
package merge

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/cespare/xxhash/v2"
	"golang.org/x/sync/errgroup"

	"github.com/replay/replay/model"
	"github.com/replay/replay/traces/internal/agentlog"
	"github.com/replay/replay/traces/internal/routerlog"
	"github.com/replay/replay/traces/internal/schema"
	"github.com/replay/replay/traces/internal/spill"
)

// An Origin says where rows came from.
type Origin struct {
	// File orders rows that nothing else does; within a file they keep their order.
	File int
	// Store numbers, from 1, the earlier import that holds the rows. It is zero
	// for all other input.
	Store int
	// Held marks the rows against which Session.Changes compares.
	Held bool
	// Began is the time of the first row of an agent's log, and zero for a table.
	Began model.Time
}

// The kinds of record in a Merger's spill.
const (
	rowsRecord       = iota // calls of one session from one file
	verdictRecord           // what becomes of a call that several sessions hold
	retractionRecord        // ids that stand for no call
	renameRecord            // the whole id of rows that have half of one
)

// A Merger collects rows. Call Add, from any goroutines, then Resolve, then Each.
type Merger struct {
	budget   int
	sessions *spill.Spill

	mu                              sync.Mutex
	rows                            int64
	files                           map[int]bool
	hasIDs, hasHalfIDs, hasWholeIDs bool
	mayOverlap                      bool // some row has no id, or one that a log need not share
	overlap                         Overlap
	routed                          bool
	rare                            bool
	labels                          map[string]bool
}

// New gives a Merger that keeps a small multiple of budget bytes in memory.
func New(budget int) *Merger {
	return &Merger{budget: budget, sessions: spill.New(budget), files: map[int]bool{}, labels: map[string]bool{}}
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
	m.note(origin, s.Calls)
	err := m.sessions.Add(Hash(s.ID), *e)
	if errors.Is(err, spill.ErrLargeGroup) {
		return fmt.Errorf("session %.80q: %w; give each conversation an id of its own", s.ID, err)
	}
	return err
}

func (m *Merger) note(origin Origin, calls []model.Call) {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.rows += int64(len(calls))
	m.files[origin.File] = true
	for i := range calls {
		id := calls[i].ID
		m.hasIDs, m.hasHalfIDs = m.hasIDs || id != "", m.hasHalfIDs || agentlog.IsHalf(id)
		if !m.hasWholeIDs {
			_, _, m.hasWholeIDs = agentlog.Halves(id)
		}
		m.mayOverlap = m.mayOverlap || id == "" || origin.isExport()
		m.rare = m.rare || calls[i].Region != "" || calls[i].Reply != nil
		m.routed = m.routed || calls[i].Model == routerlog.RouterModel
		if i > 0 && slices.Equal(calls[i].Labels, calls[i-1].Labels) {
			continue
		}
		for _, l := range calls[i].Labels {
			if !m.labels[l.Name] {
				m.labels[strings.Clone(l.Name)] = true
			}
		}
	}
}

// Rows counts the rows that were added, copies included.
func (m *Merger) Rows() int64 { return m.rows }

// Routed reports whether some row names the router in place of a model.
func (m *Merger) Routed() bool { return m.routed }

// Rare reports whether some row has a value in one of the schema's rare columns.
func (m *Merger) Rare() bool { return m.rare }

// Labels gives the sorted names of the labels that some row has.
func (m *Merger) Labels() []string { return slices.Sorted(maps.Keys(m.labels)) }

// Close removes the temporary files.
func (m *Merger) Close() error { return m.sessions.Close() }

// A Session is a merged session. Its memory is reused once it has been visited.
type Session struct {
	model.Session
	added int   // rows, copies included
	rows  []row // nil unless some are held, which Changes needs
}

// Each visits every session to which rows were added, even one that is left
// with no call of its own. Calls with the same worker number never overlap.
func (m *Merger) Each(ctx context.Context, workers int, visit func(worker int, s *Session) error) error {
	builders := make([]builder, workers)
	return scan(ctx, m.sessions, workers, func(worker int, records [][]byte) error {
		b := &builders[worker]
		return b.each(records, func() error {
			s := b.build()
			if len(s.Calls) > schema.MaxSessionCalls {
				return schema.LongSession(s.ID)
			}
			return visit(worker, s)
		})
	})
}

// scan visits the records of each hash, on several goroutines.
func scan(ctx context.Context, s *spill.Spill, workers int, visit func(worker int, records [][]byte) error) error {
	group, ctx := errgroup.WithContext(ctx)
	var taken atomic.Int64
	for worker := range workers {
		group.Go(func() (err error) {
			var scanner spill.Scanner
			for i := taken.Add(1) - 1; i < spill.Buckets && err == nil; i = taken.Add(1) - 1 {
				err = scanner.Scan(s, int(i), func(_ uint64, records [][]byte) error {
					if err := ctx.Err(); err != nil {
						return err
					}
					return visit(worker, records)
				})
			}
			return err
		})
	}
	return group.Wait()
}
