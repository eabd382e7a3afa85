package traces

import (
	"context"
	"io"

	"github.com/replay/replay/model"
	"github.com/replay/replay/traces/internal/parquetfile"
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
		if in.seal.Import != "" && !s.opts.overlaps(only(in.seal.middle())) {
			meter.add(in.size)
			return nil
		}
		return in.fault(in.scan(ctx, meter, true, func(io.Reader) error { return nil }))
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
