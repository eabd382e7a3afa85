// Package sink is the one way by which calls go from a file to the merger. Whatever their format,
// it notes that format, takes out what must not be kept, and checks them against any cost that
// their record gives.
package sink

import (
	"errors"
	"sync"

	"github.com/replay/replay/model"
	"github.com/replay/replay/traces/internal/importer"
	"github.com/replay/replay/traces/internal/merge"
	"github.com/replay/replay/traces/internal/schema"
	"github.com/replay/replay/traces/internal/spill"
	"github.com/replay/replay/traces/internal/totals"
)

// Budget is the bytes of rows that are held before they go to a temporary file.
const Budget = 16 << 20

// A Sink takes the calls and parts of any number of files, side by side.
type Sink struct {
	Merger *merge.Merger
	keep   []string
	parts  *spill.Spill

	mu         sync.Mutex
	holders    []holder
	cacheApart map[string]bool // by Part.Writer
}

// A holder is a file that holds parts.
type holder struct {
	format *importer.Format
	file   *importer.File
}

// New gives a sink for files of some formats. It keeps the named columns even if they hold free text.
func New(formats []*importer.Format, keep []string) *Sink {
	return &Sink{Merger: merge.New(Budget, formats...), keep: keep, parts: spill.New(Budget), cacheApart: map[string]bool{}}
}

// Close removes the temporary files.
func (s *Sink) Close() error { return errors.Join(s.Merger.Close(), s.parts.Close()) }

// Connect leads what a format finds in a file to the sink. A file that is clean has been through one before.
func (s *Sink) Connect(f *importer.File, format *importer.Format, origin merge.Origin, clean bool) {
	cleaner := &Cleaner{Keep: s.keep}
	if format.Standing == importer.Table {
		cleaner.Drop = func(column string) {
			s.Merger.DropLabel(origin.File, column)
			f.Note(DroppedNote(column), 1)
		}
	}
	var run sessionRun
	f.Add = func(session *model.Session) error {
		if err := run.extend(session); err != nil {
			return err
		}
		own := *session // a table's reader goes on with its session, and must find the name unchanged
		if !clean {
			cleaner.Clean(&own)
		}
		if origin.Store == 0 {
			if err := admit(f, format, own.Calls); err != nil {
				return err
			}
		}
		f.Given += int64(len(own.Calls))
		origin.Began = f.Began
		return s.Merger.Add(origin, &own)
	}
	f.Retract = func(session string, ids []string) error {
		for i, id := range ids {
			ids[i] = Name(id)
		}
		return s.Merger.Retract(Name(session), ids)
	}
	f.Withdraw = func(id string) error { return s.Merger.Withdraw(Name(id)) }
	if format.Settle != nil {
		f.Hold = s.holder(format, f)
	}
}

// admit completes calls that no import holds yet.
func admit(f *importer.File, format *importer.Format, calls []model.Call) error {
	for i := range calls {
		c := &calls[i]
		c.ReadFrom = format.Name
		followLoggedCost(c)
		if total, ok := totals.Stated(c); ok {
			if err := f.CountPieces(total.Prompt()); err != nil {
				return err
			}
		}
	}
	return nil
}

// A sessionRun counts neighbouring rows of one session, so that a file with too
// many is refused before the rest of it is read.
type sessionRun struct {
	id   string
	rows int
}

func (r *sessionRun) extend(s *model.Session) error {
	if s.ID != r.id {
		*r = sessionRun{id: s.ID}
	}
	if r.rows += len(s.Calls); r.rows > schema.MaxSessionCalls {
		return schema.LongSession(s.ID)
	}
	return nil
}
