package traces

import (
	"context"
	"crypto/sha256"
	"errors"
	"hash"
	"io"
	"slices"
	"sync/atomic"

	"github.com/cespare/xxhash/v2"

	"github.com/replay/replay/model"
	"github.com/replay/replay/model/report"
	"github.com/replay/replay/traces/internal/gateways/routerlog"
	"github.com/replay/replay/traces/internal/merge"
	"github.com/replay/replay/traces/internal/record"
	"github.com/replay/replay/traces/internal/tables/parquetfile"
)

// load recognises the files, and reads all but the rows of those that stream.
func (s *Set) load(ctx context.Context, roots []root, replaying bool) error {
	heads := make([][record.HeadSize]byte, cores())
	err := inParallel(ctx, cores(), len(s.inputs), func(ctx context.Context, worker, i int) error {
		return s.inputs[i].survey(ctx, heads[worker][:])
	})
	if err != nil {
		return err
	}
	all := slices.Clone(s.inputs)
	s.dropRefused()
	numbered := slices.Clone(s.inputs) // as merge.Origin numbers them
	if err := s.readRows(ctx, replaying); err != nil {
		return err
	}
	s.dropRefused()
	if err := refuseLoggedTables(s.inputs); err != nil {
		return err
	}
	decisions := s.memo.decisions
	for _, in := range s.inputs {
		decisions = append(decisions, in.decisions...)
	}
	s.decisions, s.notes = routerlog.NewLog(decisions), gatherNotes(all, roots)
	if s.sink == nil {
		s.info.Labels = s.streamedLabels()
		return nil
	}
	s.notes.Given = givenEarlier(s.inputs)
	for _, l := range s.sink.Merger.Given.Now {
		s.notes.Given[l.Name] = sortedSet(s.notes.Given[l.Name], []string{l.Value})
	}
	if err := s.sink.Merger.Resolve(ctx, cores()); err != nil {
		return err
	}
	s.noteCopies(s.sink.Merger.Copies(), numbered)
	return s.tryJoin(ctx)
}

// noteCopies says that some calls count once although no id ties them.
func (s *Set) noteCopies(copies merge.Copies, inputs []*input) {
	if copies.Calls == 0 {
		return
	}
	name := func(file int) string {
		if file >= len(inputs) {
			return "an earlier import"
		}
		return inputs[file].path
	}
	s.notes.Overlap = overlap{}
	s.info.Notes = append(s.info.Notes, report.Sprintf("%d calls stand in two inputs, such as %s and %s, and count once.",
		copies.Calls, name(copies.Files[0]), name(copies.Files[1])))
}

func (s *Set) dropRefused() {
	s.inputs = slices.DeleteFunc(s.inputs, func(in *input) bool { return in.refusal != nil })
}

// readRows reads first the files that are not ours. If none of them turns out to
// be a trace, ours may stream.
func (s *Set) readRows(ctx context.Context, replaying bool) error {
	s.sink, s.lineage = merge.NewSink(importers, s.opts.KeepColumns), lineageOf(s.inputs)
	if s.sink.Merger.Given.Earlier = givenEarlier(s.inputs); !replaying {
		s.sink.Merger.Given.Now = s.opts.Labels
	}
	l := loader{Set: s, replaying: replaying, stores: map[string]int{}}
	var ours, others []int
	var size int64
	for i, in := range s.inputs {
		if size += in.size; in.seal == nil {
			others = append(others, i)
			continue
		}
		if ours = append(ours, i); in.seal.Import != "" && l.stores[in.seal.Import] == 0 {
			l.stores[in.seal.Import] = len(l.stores) + 1
		}
	}
	s.sink.HasStored = len(l.stores) > 0
	if err := s.recall(ctx); err != nil {
		return err
	}
	l.meter = newMeter(s.opts.Progress, size)
	readAll := func(indexes []int) error {
		return inParallel(ctx, cores(), len(indexes), func(ctx context.Context, _, i int) error {
			in := s.inputs[indexes[i]]
			defer in.close()
			return in.fault(l.read(ctx, in, indexes[i]))
		})
	}
	if err := readAll(others); err != nil {
		return err
	}
	if err := s.sink.Settle(ctx, s.memo.keepPart); err != nil {
		return err
	}
	defer l.takeFindings()
	if traces := slices.DeleteFunc(slices.Clone(s.inputs),
		func(in *input) bool { return in.refusal != nil }); replaying && streams(traces) {
		closed := s.sink.Close()
		s.sink = nil
		return errors.Join(closed, s.hashShare(ctx, traces, l.meter))
	}
	return readAll(ours)
}

// A loader reads the rows of files into the sink.
type loader struct {
	*Set
	meter     *meter
	replaying bool
	stores    map[string]int // numbers the imports among the files
}

func (l *loader) read(ctx context.Context, in *input, index int) error {
	if err := in.open(); err != nil {
		return err
	}
	origin := merge.Origin{File: index, Held: in.held}
	if in.seal != nil {
		origin.Store = l.stores[in.seal.Import]
	}
	f := &record.File{Path: in.path, Bytes: in.bytes(), Root: l.lineage.root}
	if in.realPath != "" && in.compression == nil {
		f.DiskPath = in.path
	}
	f.History = func(thread string) record.History { return l.lineage.history(ctx, thread) }
	l.sink.Connect(f, in.format, origin, in.seal != nil && in.seal.Clean)
	var sum hash.Hash
	if l.replaying && !l.opts.SkipHashes {
		sum = sha256.New()
	} else if !l.replaying && !in.held {
		sum = xxhash.New()
	}
	err := in.scan(ctx, l.meter, sum, func(r io.Reader) error {
		switch {
		case origin.Store != 0:
			f.Columns = in.parquet.Columns()
			return readGroups(ctx, in.parquet, func(s *model.Session) error { return l.addStored(f, in.seal, s) })
		case in.parquet != nil:
			f.Columns = in.parquet.Columns()
			return readGroups(ctx, in.parquet, f.Add)
		}
		return in.withText(r, func(text io.Reader) error {
			f.Text = text
			return in.format.Read(ctx, f)
		})
	})
	if err == nil && l.replaying {
		err = in.hashJournal(ctx)
	}
	f.Text = nil // the file outlives its reading, and its buffers must not
	in.found = f
	return err
}

// addStored hands over calls of an earlier import, with what has been learnt of their session since.
func (l *loader) addStored(f *record.File, stored *seal, s *model.Session) error {
	if !stored.Clean {
		l.markUndated(s)
	}
	f.Began = l.memo.began[s.ID]
	return f.Add(&model.Session{ID: l.lineage.root(s.ID), Calls: s.Calls})
}

// takeFindings copies what the formats found besides calls, once they have settled their parts.
func (l *loader) takeFindings() {
	for _, in := range l.inputs {
		if f := in.found; f != nil && in.refusal == nil {
			in.taken = f.Taken
			in.columns = f.Columns
			in.decisions = f.Decisions
			in.damage = damageOf(in, f)
			in.remarks = f.Notes
		}
	}
}

func readGroups(ctx context.Context, f *parquetfile.File, sink func(*model.Session) error) error {
	var r parquetfile.Reader
	for i := range f.Groups {
		if err := r.Read(ctx, f, &f.Groups[i], sink); err != nil {
			return err
		}
	}
	return nil
}

// tryJoin learns what joining the decisions to the sessions will come to.
func (s *Set) tryJoin(ctx context.Context) error {
	s.info.Labels = s.sink.Merger.Labels()
	if len(s.Decisions()) == 0 && !s.sink.Merger.Routed() {
		return nil
	}
	joined := make([]routerlog.JoinResult, cores())
	var inferred atomic.Bool
	err := s.sink.Merger.Each(ctx, cores(), func(worker int, session *merge.Session) error {
		s.decisions.Join(&session.Session, &joined[worker])
		if slices.ContainsFunc(session.Calls, func(c model.Call) bool { return c.Labels.Get(model.InferredLabel) != "" }) {
			inferred.Store(true)
		}
		return nil
	})
	if inferred.Load() {
		s.info.Labels = sortedSet(s.info.Labels, []string{model.InferredLabel})
	}
	if s.sink.Merger.Rows() > 0 {
		s.notes.Join = s.decisions.Warnings(joined...)
	}
	return err
}
