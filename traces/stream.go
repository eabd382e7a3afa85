package traces

import (
	"context"
	"crypto/sha256"
	"slices"

	"github.com/replay/replay/model"
	"github.com/replay/replay/traces/internal/merge"
	"github.com/replay/replay/traces/internal/record"
	"github.com/replay/replay/traces/internal/tables"
	"github.com/replay/replay/traces/internal/tables/parquetfile"
)

// streams reports whether the files need no merging: they are one file of ours, or
// different files of one import.
func streams(inputs []*input) bool {
	seen := map[int]bool{}
	for _, in := range inputs {
		if in.seal == nil || in.seal.Import != inputs[0].seal.Import || seen[in.seal.File] {
			return false
		}
		seen[in.seal.File] = true
	}
	return len(inputs) > 0
}

// hashShare hashes the files that stream, but of an import only those that fall
// to this part.
func (s *Set) hashShare(ctx context.Context, inputs []*input, meter *meter) error {
	return inParallel(ctx, cores(), len(inputs), func(ctx context.Context, _, i int) error {
		in := inputs[i]
		if s.opts.SkipHashes || in.seal.Import != "" && !s.opts.overlaps(rangeOf(in.seal.middle())) {
			meter.add(in.size)
			return nil
		}
		return in.fault(in.scan(ctx, meter, sha256.New(), nil))
	})
}

// stream deals out the row groups that may hold sessions of this part.
func (s *Set) stream(ctx context.Context, workers int, needIDs bool, visit func(int, *model.Session) error) error {
	type job struct {
		file  *parquetfile.File
		group *parquetfile.Group
	}
	var jobs []job
	var rows int64
	for _, in := range s.inputs {
		for i, hashes := range in.seal.Groups {
			if group := &in.parquet.Groups[i]; s.opts.overlaps(hashes) {
				jobs, rows = append(jobs, job{in.parquet, group}), rows+group.Rows
			}
		}
	}
	meter := newMeter(s.opts.Progress, rows)
	readers := make([]*parquetfile.Reader, workers)
	return inParallel(ctx, workers, len(jobs), func(ctx context.Context, worker, i int) error {
		if readers[worker] == nil {
			readers[worker] = &parquetfile.Reader{Whole: true, SkipIDs: !needIDs}
		}
		defer meter.add(jobs[i].group.Rows)
		upToDate := s.upToDate(func(session *model.Session) error { return visit(worker, session) })
		return readers[worker].Read(ctx, jobs[i].file, jobs[i].group, func(session *model.Session) error {
			if !s.opts.holds(session.ID) {
				return nil
			}
			return upToDate(session)
		})
	})
}

// This file brings up to date, as they are read, the calls that releases before 1.2 stored.

// undatedNote is the warning by which such an import tells that it holds undated calls.
const undatedNote = "a file records no times, so its calls are dated 2026-12-25, with no pause between them"

// markUndated marks the calls that stand at the time which was given to undated ones.
func (s *Set) markUndated(session *model.Session) {
	if !slices.ContainsFunc(s.inputs, func(in *input) bool {
		return in.seal != nil && in.seal.Notes.Remarks[undatedNote] != nil
	}) {
		return
	}
	for i := range session.Calls {
		c := &session.Calls[i]
		c.Undated = c.Time >= record.UndatedTime && c.Time < record.UndatedTime+tables.MaxSessionCalls
	}
}

// upToDate gives a visit that first cleans the sessions of one worker, if they need it.
func (s *Set) upToDate(visit func(*model.Session) error) func(*model.Session) error {
	if s.inputs[0].seal.Clean {
		return visit
	}
	cleaner := merge.Cleaner{Keep: s.opts.KeepColumns}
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
		switch _, known := tables.Lookup(name); {
		case known || name == "":
		case !first.seal.Clean && merge.IsFreeText(name) && !slices.Contains(s.opts.KeepColumns, name):
			s.notes.remark(merge.DroppedNote(name), first.path, "", 1)
		default:
			labels = append(labels, name)
		}
	}
	return labels
}
