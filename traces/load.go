package traces

import (
	"context"
	"io"
	"slices"
	"sync/atomic"

	"github.com/replay/replay/model"
	"github.com/replay/replay/traces/internal/agentlog"
	"github.com/replay/replay/traces/internal/importer"
	"github.com/replay/replay/traces/internal/merge"
	"github.com/replay/replay/traces/internal/parquetfile"
	"github.com/replay/replay/traces/internal/routerlog"
	"github.com/replay/replay/traces/internal/schema"
)

// mergeBudget is the bytes of rows that are held before they go to a temporary file.
const mergeBudget = 16 << 20

// load recognises the files, and reads all but the rows of those that stream.
func (s *Set) load(ctx context.Context, roots []root, replaying bool) error {
	heads := make([][importer.HeadSize]byte, cores())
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
	var decisions []model.LoggedDecision
	for _, in := range s.inputs {
		decisions = append(decisions, in.decisions...)
	}
	s.decisions, s.notes = routerlog.NewLog(decisions), gatherNotes(all, roots)
	if s.merger == nil {
		s.info.Labels = labelsAmong(s.inputs[0].parquet.Names)
		return nil
	}
	if err := s.merger.Resolve(ctx, cores()); err != nil {
		return err
	}
	s.notes.noteOverlap(s.merger.Overlap(), numbered)
	return s.tryJoin(ctx)
}

func (s *Set) dropRefused() {
	s.inputs = slices.DeleteFunc(s.inputs, func(in *input) bool { return in.refusal != nil })
}

// readRows reads first the files that are not ours. If none of them turns out to
// be a trace, ours may stream.
func (s *Set) readRows(ctx context.Context, replaying bool) error {
	l := loader{merger: merge.New(mergeBudget), hashed: replaying, lineage: lineageOf(s.inputs), stores: map[string]int{}}
	s.merger, l.parts = l.merger, newHeldParts()
	defer l.parts.groups.Close()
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
	if err := l.parts.settle(ctx); err != nil {
		return err
	}
	if traces := slices.DeleteFunc(slices.Clone(s.inputs), func(in *input) bool { return in.refusal != nil }); replaying && streams(traces) {
		s.merger = nil
		return s.hashShare(ctx, traces, l.meter)
	}
	return readAll(ours)
}

// A loader reads the rows of files into a merger.
type loader struct {
	merger  *merge.Merger
	parts   *heldParts
	meter   *meter
	hashed  bool
	lineage lineage
	stores  map[string]int // numbers the imports among the files
}

func (l *loader) read(ctx context.Context, in *input, index int) error {
	if err := in.open(); err != nil {
		return err
	}
	origin := merge.Origin{File: index, Held: in.held}
	if in.seal != nil {
		origin.Store = l.stores[in.seal.Import]
	}
	in.calls = 0
	f := &importer.File{Path: in.path, Bytes: in.bytes(), Root: l.lineage.root, Retract: l.merger.Retract}
	f.Hold = l.parts.holder(in, f)
	if in.onDisk && in.compression == nil {
		f.DiskPath = in.path
	}
	f.History = func(thread string) agentlog.History { return l.lineage.history(ctx, thread) }
	var run sessionRun
	f.Add = func(s *model.Session) error {
		if err := run.extend(s); err != nil {
			return err
		}
		in.calls += int64(len(s.Calls))
		origin.Began = f.Began
		return l.merger.Add(origin, s)
	}
	err := in.scan(ctx, l.meter, l.hashed, func(r io.Reader) (err error) {
		if in.parquet != nil {
			f.Columns = in.parquet.Columns()
			return readGroups(ctx, in.parquet, f.Add)
		}
		if f.Text, err = in.text(r); err != nil {
			return err
		}
		return in.format.Read(ctx, f)
	})
	if err == nil && l.hashed {
		err = in.hashJournal(ctx)
	}
	f.Text = nil // a file that holds parts outlives its reading, and its buffers must not
	in.columns, in.decisions, in.damage, in.remarks = f.Columns, f.Decisions, damageOf(in, f), f.Notes
	return err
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
	s.info.Labels = s.merger.Labels()
	if len(s.Decisions()) == 0 && !s.merger.Routed() {
		return nil
	}
	tallies := make([]routerlog.Tally, cores())
	var inferred atomic.Bool
	err := s.merger.Each(ctx, cores(), func(worker int, session *merge.Session) error {
		s.decisions.Join(&session.Session, &tallies[worker])
		if slices.ContainsFunc(session.Calls, func(c model.Call) bool { return c.Labels.Get(model.InferredLabel) != "" }) {
			inferred.Store(true)
		}
		return nil
	})
	if inferred.Load() {
		s.info.Labels = sortedSet(s.info.Labels, []string{model.InferredLabel})
	}
	if s.merger.Rows() > 0 {
		s.notes.Join = s.decisions.Warnings(tallies...)
	}
	return err
}
