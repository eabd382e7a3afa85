package traces

import (
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"

	"github.com/go-json-experiment/json"
	"github.com/klauspost/compress/s2"

	"github.com/replay/replay/model"
	"github.com/replay/replay/traces/internal/merge"
	"github.com/replay/replay/traces/internal/record"
)

// An import keeps a memo beside its calls, of what a later import needs to come to the same
// result as one import of all the files would. A span is a call only if no span inside it is, a
// subagent is in the session of its root, and a decision belongs to some turn; and the file that
// says so may come on another day. A replay never reads the memo.
//
// It is an S2 stream, which has checksums and takes a quarter of zstd's time. Each entry stands
// after its length in four bytes. An entry is
// a memoEntry in JSON, or else a part as package merge encodes it: there may be millions of those.
// A memo only ever gains entries, so one that is ahead of the calls after a crash does no harm.
const (
	memoName    = ".replay.memo"
	memoVersion = 1
)

// A memoEntry has one group of its fields set. The first has the version.
type memoEntry struct {
	Version int `json:"version,omitzero"`

	// Format is that of the parts which follow.
	Format string `json:"format,omitzero"`

	// A thread and the one that spawned it.
	Thread string `json:"thread,omitzero"`
	Parent string `json:"parent,omitzero"`

	// A session and the time of its log's first row.
	Session string     `json:"session,omitzero"`
	Began   model.Time `json:"began,omitzero"`

	Decision *model.LoggedDecision `json:"decision,omitzero"`
}

// A memo is that of the folder which is imported into: the old one is read, and then a new one is
// written. The zero value, which a replay has, recalls nothing and keeps nothing.
type memo struct {
	path      string
	began     map[string]model.Time // by session
	decisions []model.LoggedDecision

	out     *s2.Writer // keeps its first error for Close
	size    [4]byte
	entries int
	format  string // of the last part
}

// newMemo begins to write a memo to the draft. The same knowledge gives the same bytes.
func newMemo(dir string, draft io.Writer) *memo {
	m := &memo{path: filepath.Join(dir, memoName), began: map[string]model.Time{}}
	m.out = s2.NewWriter(draft, s2.WriterConcurrency(1), s2.WriterBlockSize(64<<10))
	m.writeEntry(memoEntry{Version: memoVersion})
	return m
}

func (m *memo) write(entry []byte) {
	m.entries++
	_, _ = m.out.Write(binary.LittleEndian.AppendUint32(m.size[:0], uint32(len(entry))))
	_, _ = m.out.Write(entry)
}

func (m *memo) writeEntry(e memoEntry) {
	text, _ := json.Marshal(&e, storedJSON) // none of its values can fail
	m.write(text)
}

func (m *memo) keepPart(format *record.Format, part []byte) {
	if m.out == nil {
		return
	}
	if format.Name != m.format {
		m.format = format.Name
		m.writeEntry(memoEntry{Format: format.Name})
	}
	m.write(part)
}

// finishMemo writes all but the parts, and reports whether the memo holds anything.
func (s *Set) finishMemo() (needed bool, err error) {
	m := s.memo
	for _, thread := range slices.Sorted(maps.Keys(s.lineage)) {
		if parent := s.lineage[thread].parent; parent != "" {
			m.writeEntry(memoEntry{Thread: merge.CleanName(thread), Parent: merge.CleanName(parent)})
		}
	}
	for _, session := range slices.Sorted(maps.Keys(m.began)) {
		m.writeEntry(memoEntry{Session: session, Began: m.began[session]})
	}
	for _, decision := range s.Decisions() {
		decision.File = storedPath(decision.File)
		m.writeEntry(memoEntry{Decision: &decision})
	}
	return m.entries > 1, m.out.Close()
}

// recall reads the old memo, if there is one.
func (s *Set) recall(ctx context.Context) error {
	file, err := os.Open(s.memo.path)
	if s.memo.path == "" || errors.Is(err, fs.ErrNotExist) {
		return nil
	} else if err != nil {
		return unreadable(s.memo.path, err)
	}
	defer file.Close()
	err = s.recallEntries(ctx, s2.NewReader(file))
	if err != nil && ctx.Err() == nil {
		return fmt.Errorf("%s cannot be read: %w; restore it, or remove it and import all the files again", s.memo.path, err)
	}
	return err
}

func (s *Set) recallEntries(ctx context.Context, r io.Reader) error {
	takers := map[string]func(part []byte) error{} // by format
	var format string
	var entry []byte
	for size := make([]byte, 4); ctx.Err() == nil; {
		if _, err := io.ReadFull(r, size); errors.Is(err, io.EOF) && entry != nil {
			return nil
		} else if err != nil {
			return err
		}
		n := int(binary.LittleEndian.Uint32(size))
		if n <= 0 || n > record.MaxRecord {
			return errors.New("it is damaged")
		}
		entry = slices.Grow(entry[:0], n)[:n]
		_, err := io.ReadFull(r, entry)
		switch {
		case err != nil:
		case entry[0] == '{':
			err = s.recallEntry(entry, &format)
		case takers[format] != nil:
			err = takers[format](entry)
		default:
			i := slices.IndexFunc(importers, func(f *record.Format) bool { return f.Name == format && f.Settle != nil })
			if i < 0 {
				return fmt.Errorf("it names the unknown format %.40q", format)
			}
			takers[format] = s.sink.Recall(importers[i], len(s.inputs)+i)
			err = takers[format](entry)
		}
		if err != nil {
			return err
		}
	}
	return ctx.Err()
}

func (s *Set) recallEntry(text []byte, format *string) error {
	var e memoEntry
	switch err := json.Unmarshal(text, &e, storedJSON); {
	case err != nil:
		return errors.New("it is damaged")
	case e.Version > memoVersion:
		return errors.New("a later release of replay wrote it")
	case e.Format != "":
		*format = e.Format
	case e.Thread != "":
		s.lineage.remember(e.Thread, e.Parent)
	case e.Session != "":
		s.memo.began[e.Session] = e.Began
	case e.Decision != nil:
		s.memo.decisions = append(s.memo.decisions, *e.Decision)
	}
	return nil
}
