package traces

import (
	"slices"

	"github.com/replay/replay/model"
	"github.com/replay/replay/traces/internal/feed"
	"github.com/replay/replay/traces/internal/schema"
	"github.com/replay/replay/traces/internal/sink"
)

// This file brings up to date, as they are read, the calls that releases before 1.2 stored.

// undatedNote is the warning by which such an import tells that it holds undated calls.
const undatedNote = "a file records no times, so its calls are dated 2026-12-25, with no pause between them"

// markUndated marks the calls that stand at the time which was given to undated ones.
func (s *Set) markUndated(session *model.Session) {
	if !slices.ContainsFunc(s.inputs, func(in *input) bool { return in.seal != nil && in.seal.Notes.Remarks[undatedNote] != nil }) {
		return
	}
	for i := range session.Calls {
		c := &session.Calls[i]
		c.Undated = c.Time >= feed.UndatedTime && c.Time < feed.UndatedTime+schema.MaxSessionCalls
	}
}

// upToDate gives a visit that first cleans the sessions of one worker, if they need it.
func (s *Set) upToDate(visit func(*model.Session) error) func(*model.Session) error {
	if s.inputs[0].seal.Clean {
		return visit
	}
	cleaner := sink.Cleaner{Keep: s.opts.KeepColumns}
	return func(stored *model.Session) error {
		session := *stored
		cleaner.Clean(&session)
		s.markUndated(&session)
		return visit(&session)
	}
}

// streamedLabels gives the labels of files that stream. It names, and leaves out, the free text
// that they should not have held.
func (s *Set) streamedLabels() (labels []string) {
	first := s.inputs[0]
	for _, name := range first.parquet.Names {
		switch _, known := schema.Lookup(name); {
		case known || name == "":
		case !first.seal.Clean && sink.IsFreeText(name) && !slices.Contains(s.opts.KeepColumns, name):
			s.notes.remark(sink.DroppedNote(name), first.path, "", 1)
		default:
			labels = append(labels, name)
		}
	}
	return labels
}
