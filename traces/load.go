package traces

import (
	"cmp"
	"context"
	"io"
	"slices"
	"sync/atomic"

	"github.com/replay/replay/model"
	"github.com/replay/replay/traces/internal/agentlog"
	"github.com/replay/replay/traces/internal/arrowfile"
	"github.com/replay/replay/traces/internal/claude"
	"github.com/replay/replay/traces/internal/codex"
	"github.com/replay/replay/traces/internal/merge"
	"github.com/replay/replay/traces/internal/parquetfile"
	"github.com/replay/replay/traces/internal/routerlog"
	"github.com/replay/replay/traces/internal/textfile"
)

// mergeBudget is the bytes of rows that are held before they go to a temporary file.
const mergeBudget = 16 << 20

// load recognises the files, and reads all but the rows of those that stream.
func (s *Set) load(ctx context.Context, replaying bool) error {
	heads := make([][headSize]byte, cores())
	err := inParallel(ctx, cores(), len(s.inputs), func(ctx context.Context, worker, i int) error {
		return s.inputs[i].survey(ctx, heads[worker][:])
	})
	if err != nil {
		return err
	}
	s.dropRefused()
	if err := s.readRows(ctx, replaying); err != nil {
		return err
	}
	s.dropRefused()
	var decisions []model.LoggedDecision
	for _, in := range s.inputs {
		decisions = append(decisions, in.decisions...)
	}
	s.decisions, s.notes = routerlog.NewLog(decisions), gatherNotes(s.inputs)
	if s.merger == nil {
		s.info.Labels = labelsAmong(s.inputs[0].parquet.Names)
		return nil
	}
	if err := s.merger.Resolve(ctx, cores()); err != nil {
		return err
	}
	return s.tryJoin(ctx)
}

func (s *Set) dropRefused() {
	s.inputs = slices.DeleteFunc(s.inputs, func(in *input) bool { return in.refusal != nil })
}

// readRows reads first the files that are not ours. If none of them turns out to
// be a trace, ours may stream.
func (s *Set) readRows(ctx context.Context, replaying bool) error {
	l := loader{merger: merge.New(mergeBudget), hashed: replaying, parents: map[string]string{}, stores: map[string]int{}}
	s.merger = l.merger
	var ours, others []int
	var size int64
	for i, in := range s.inputs {
		if size += in.size; in.seal == nil {
			others, l.parents[in.thread] = append(others, i), cmp.Or(l.parents[in.thread], in.parent)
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
	if traces := slices.DeleteFunc(slices.Clone(s.inputs), func(in *input) bool { return in.refusal != nil }); replaying && streams(traces) {
		s.merger = nil
		return s.hashShare(ctx, traces, l.meter)
	}
	return readAll(ours)
}

// A loader reads the rows of files into a merger.
type loader struct {
	merger  *merge.Merger
	meter   *meter
	hashed  bool
	parents map[string]string // of Codex threads
	stores  map[string]int    // numbers the imports among the files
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
	sink := func(s *model.Session) error {
		in.calls += int64(len(s.Calls))
		return l.merger.Add(origin, s)
	}
	return in.scan(ctx, l.meter, l.hashed, func(r io.Reader) (err error) {
		if r, err = in.text(r); err != nil {
			return err
		}
		var log *agentlog.File
		switch in.format {
		case parquetFormat:
			in.columns, err = in.parquet.Names, readGroups(ctx, in.parquet, sink)
		case arrowFormat:
			in.columns, err = arrowfile.Read(ctx, in.path, in.bytes(), sink)
		case csvFormat:
			in.columns, err = textfile.ReadCSV(in.path, r, sink)
		case jsonLinesFormat:
			in.columns, err = textfile.ReadJSONLines(in.path, r, sink)
		case claudeFormat:
			log, err = claude.Read(in.path, r)
		case codexFormat:
			log, err = codex.Read(in.path, r)
		case routerFormat:
			log = new(agentlog.File)
			if in.decisions, log.Skipped, err = routerlog.Read(in.path, r); len(in.decisions) > 0 {
				log.Began = in.decisions[0].Time
			}
		}
		if err != nil || log == nil {
			return err
		}
		origin.Began, in.damage = log.Began, damageOf(in, log)
		return l.addLog(log, sink)
	})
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

// addLog puts a subagent of a subagent in the session of their root, which only
// the files between them name.
func (l *loader) addLog(log *agentlog.File, sink func(*model.Session) error) error {
	const deepest = 100 // ends a circle of parents
	for i := range log.Sessions {
		s := &log.Sessions[i]
		for depth := 0; log.Parent != "" && l.parents[s.ID] != "" && depth < deepest; depth++ {
			s.ID = l.parents[s.ID]
		}
		if err := sink(s); err != nil {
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
