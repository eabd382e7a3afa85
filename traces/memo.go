package traces

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"github.com/klauspost/compress/zstd"

	"github.com/replay/replay/model"
	"github.com/replay/replay/traces/internal/merge"
	"github.com/replay/replay/traces/internal/record"
	"github.com/replay/replay/traces/internal/tables"
)

// An import keeps a memo beside its calls, of what a later import needs to come to the same
// result as one import of all the files would. A span is a call only if no span inside it is, a
// subagent is in the session of its root, and a decision belongs to some turn; and the file that
// says so may come on another day. A replay never reads the memo.
//
// It is JSON Lines, compressed with zstd. A memo only ever gains entries, so one that is ahead of
// the calls after a crash does no harm.

const (
	memoName    = ".replay.memo"
	memoVersion = 1
)

// A memoEntry is one line of a memo. The first has only the version.
type memoEntry struct {
	Version int `json:"version,omitzero"`

	// A thread and the one that spawned it, or else a session and the time of its log's first row.
	Thread  string     `json:"thread,omitzero"`
	Parent  string     `json:"parent,omitzero"`
	Session string     `json:"session,omitzero"`
	Began   model.Time `json:"began,omitzero"`

	Part     *memoPart             `json:"part,omitzero"`
	Decision *model.LoggedDecision `json:"decision,omitzero"`
}

// A memoPart is an record.Part, with its call in the columns of a trace.
type memoPart struct {
	Format     string            `json:"format"`
	Group      string            `json:"group"`
	ID         string            `json:"id,omitzero"`
	Parent     string            `json:"parent,omitzero"`
	Session    string            `json:"session,omitzero"`
	Role       string            `json:"role,omitzero"`
	Name       string            `json:"name,omitzero"`
	Writer     string            `json:"writer,omitzero"`
	CacheApart bool              `json:"cache_apart,omitzero"`
	Call       map[string]string `json:"call,omitzero"`
}

// recalled is what the memo of the folder that is imported into holds, besides parts and parents.
type recalled struct {
	store     string                // the folder; empty in a replay
	began     map[string]model.Time // by session
	decisions []model.LoggedDecision
}

// recall reads the memo, if there is one.
func (s *Set) recall(ctx context.Context) error {
	s.recalled.began = map[string]model.Time{}
	if s.recalled.store == "" {
		return nil
	}
	path := filepath.Join(s.recalled.store, memoName)
	file, err := os.Open(path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	} else if err != nil {
		return unreadable(path, err)
	}
	defer file.Close()
	text, err := zstandard.open(file)
	if err == nil {
		holders := map[string]*record.File{}
		err = record.Lines(text, func(_ int, line []byte, err error) error {
			var entry memoEntry
			if err := cmp.Or(err, ctx.Err(), json.Unmarshal(line, &entry)); err != nil {
				return err
			}
			return s.recallEntry(&entry, holders)
		})
	}
	if err != nil && ctx.Err() == nil {
		return fmt.Errorf("%s cannot be read: %w; restore it, or remove it and import all the files again", path, err)
	}
	return err
}

func (s *Set) recallEntry(e *memoEntry, holders map[string]*record.File) (err error) {
	switch {
	case e.Version > memoVersion:
		return errors.New("a later release of replay wrote it")
	case e.Thread != "":
		s.lineage.remember(e.Thread, e.Parent)
	case e.Session != "":
		s.recalled.began[e.Session] = e.Began
	case e.Decision != nil:
		s.recalled.decisions = append(s.recalled.decisions, *e.Decision)
	case e.Part != nil:
		return s.recallPart(e.Part, holders)
	}
	return nil
}

// recallPart holds a part as if it came from one more file, whose path sorts after all others.
func (s *Set) recallPart(p *memoPart, holders map[string]*record.File) (err error) {
	if holders[p.Format] == nil {
		i := slices.IndexFunc(importers, func(f *record.Format) bool { return f.Name == p.Format && f.Settle != nil })
		if i < 0 {
			return fmt.Errorf("it names the unknown format %.40q", p.Format)
		}
		holders[p.Format] = &record.File{Path: "\xff"}
		s.sink.Connect(holders[p.Format], importers[i], merge.Origin{File: len(s.inputs) + i, Recalled: true}, false)
	}
	part := record.Part{ID: p.ID, Parent: p.Parent, Session: p.Session, Role: p.Role, Name: p.Name, Writer: p.Writer, CacheApart: p.CacheApart}
	if p.Call != nil {
		if part.Call, err = tables.CallOf(p.Call); err != nil {
			return err
		}
	}
	return holders[p.Format].Hold(p.Group, &part)
}

// writeMemo writes the same bytes for the same knowledge, and reports whether there is any.
func (s *Set) writeMemo(ctx context.Context, w io.Writer) (needed bool, err error) {
	packed, err := zstd.NewWriter(w, zstd.WithEncoderLevel(zstd.SpeedFastest), zstd.WithEncoderConcurrency(1), zstd.WithWindowSize(1<<16))
	if err != nil {
		return false, err
	}
	lines := jsontext.NewEncoder(packed, json.Deterministic(true), jsontext.AllowInvalidUTF8(true))
	err = json.MarshalEncode(lines, memoEntry{Version: memoVersion})
	write := func(e memoEntry) {
		if needed = true; err == nil {
			err = json.MarshalEncode(lines, &e)
		}
	}
	for _, thread := range slices.Sorted(maps.Keys(s.lineage)) {
		if parent := s.lineage[thread].parent; parent != "" {
			write(memoEntry{Thread: merge.CleanName(thread), Parent: merge.CleanName(parent)})
		}
	}
	for _, session := range slices.Sorted(maps.Keys(s.recalled.began)) {
		write(memoEntry{Session: session, Began: s.recalled.began[session]})
	}
	for _, decision := range s.Decisions() {
		decision.File = storedPath(decision.File)
		write(memoEntry{Decision: &decision})
	}
	walked := s.sink.EachGroup(ctx, func(g *merge.Group) error {
		for _, p := range g.Parts {
			part := memoPart{g.Format.Name, g.Name, p.ID, p.Parent, p.Session, p.Role, p.Name, p.Writer, p.CacheApart, nil}
			if p.Call != nil {
				part.Call = tables.Fields(p.Call)
			}
			write(memoEntry{Part: &part})
		}
		return err
	})
	return needed, cmp.Or(walked, err, packed.Close())
}
