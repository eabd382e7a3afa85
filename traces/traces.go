// Package traces reads and stores recorded model calls.
//
// How calls were saved never changes what they add up to. Agents' logs, tables
// and Parquet, in any order and split over any number of files, open as the same
// whole sessions with each call once. Only speed differs: what [Import] or [Write]
// stored streams on all cores, and anything else is first sorted through a
// temporary file. Either way memory does not grow with the number of calls.
package traces

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"runtime"
	"slices"
	"strings"

	"github.com/replay/replay/model"
	"github.com/replay/replay/traces/internal/gateways/routerlog"
	"github.com/replay/replay/traces/internal/merge"
	"github.com/replay/replay/traces/internal/record"
)

// Options say how traces are read. The zero value reads them all.
type Options struct {
	// Part, from 1 to Parts, picks a share of the sessions by the hash of their
	// ids. It may be empty. Parts is zero for all sessions.
	Part, Parts int
	// Progress is told how far a stage has come: first the reading of the files,
	// then each walk over the sessions. Its calls never overlap.
	Progress func(done, total int64)
	// AllowNoCalls lets a router's decision log be opened alone.
	AllowNoCalls bool
	// AllowEmptyPaths accepts a path that gives no calls, if another gives some.
	AllowEmptyPaths bool
	// SkipHashes leaves Info without its Fingerprint and the SHA256 of its Files, for a result that
	// shows neither. Hashing takes a fifth of the time of reading logs.
	SkipHashes bool
	// KeepColumns names columns of a table that are kept as labels even if they hold free text.
	KeepColumns []string
	// Labels are given to every call that an import reads, in the place of any of the same name.
	// A call keeps them when it is imported again without them.
	Labels []model.Label
}

// Info says what was read.
type Info struct {
	// Files are in order of path. A part of an import lists only the files that
	// it hashed; each is in exactly one part. Any other part lists them all.
	Files []File
	// Fingerprint tells these traces from any others, wherever they lie. Every
	// part has the same.
	Fingerprint string
	// SkippedLines counts the damaged lines of logs, and Skipped names the first
	// hundred of each log. Like Labels and Warnings, they are not those of a part
	// but of the whole.
	SkippedLines int
	Skipped      []Skip
	Labels       []string // sorted names
	Warnings     []string
	Routine      []string // of what the logs leave out, where the user can do nothing about it
	Notes        []string // of things that are as they should be
	// Incomplete is set if something was billed that the calls do not hold, as where a line is
	// damaged. Every total is then only a lower bound.
	Incomplete bool
}

// A File is a file that held traces.
type File struct {
	Path   string
	Size   int64
	SHA256 string // in hex
}

// A Skip is a line of a log that could not be read.
type Skip struct {
	Path   string
	Line   int
	Reason string // quotes nothing from the line
}

// A Set is open traces: a [model.Source] that can be walked more than once.
type Set struct {
	opts   Options
	inputs []*input
	info   Info
	notes  notes

	sink      *merge.Sink // nil if the inputs stream
	lineage   lineage
	memo      *memo
	decisions *routerlog.Log
}

// Open opens files, and folders with all that is below them. What is no trace is
// passed over in a folder, with a warning if it looks like usage, and refused if
// it is named. So is a path with no calls.
func Open(ctx context.Context, paths []string, opts Options) (*Set, error) {
	found, err := findPaths(ctx, paths)
	if err != nil {
		return nil, err
	}
	return open(ctx, found, opts, &memo{})
}

// OpenFS opens fsys as Open does a folder. Its files must implement [io.ReaderAt].
func OpenFS(ctx context.Context, fsys fs.FS, opts Options) (*Set, error) {
	var found finder
	if err := found.folder(ctx, fsys, "."); err != nil {
		return nil, err
	}
	return open(ctx, &found, opts, &memo{})
}

// open reads what was found, for an import that keeps the memo. If that is the zero value the
// files are to be replayed: they are then hashed, and may stream.
func open(ctx context.Context, found *finder, opts Options, memo *memo) (_ *Set, err error) {
	if opts.Parts < 0 || opts.Parts > 0 && (opts.Part < 1 || opts.Part > opts.Parts) {
		return nil, fmt.Errorf("there is no part %d of %d; count parts from 1", opts.Part, opts.Parts)
	}
	s, replaying := &Set{opts: opts, inputs: found.sorted(), memo: memo}, memo.path == ""
	defer func() {
		if err != nil {
			s.Close()
		}
	}()
	if err := s.load(ctx, found.roots, replaying); err != nil {
		return nil, err
	}
	if err := found.checkRoots(opts, s.sink == nil || s.sink.Merger.Rows() > 0, replaying); err != nil {
		return nil, err
	}
	s.describe()
	return s, nil
}

// Info says what was read. The caller must not change it.
func (s *Set) Info() Info { return s.info }

// Decisions gives, in time order, the rows of any decision logs that were found,
// whatever the part. The caller must not change them.
func (s *Set) Decisions() []model.LoggedDecision { return s.decisions.Decisions() }

// Each implements [model.Source].
func (s *Set) Each(ctx context.Context, workers int, visit func(worker int, s *model.Session) error) error {
	return s.each(ctx, max(workers, 1), false, visit)
}

func (s *Set) each(ctx context.Context, workers int, needIDs bool, visit func(int, *model.Session) error) error {
	if s.sink == nil {
		return s.stream(ctx, workers, needIDs, visit)
	}
	return s.eachMerged(ctx, workers, func(worker int, session *merge.Session) error {
		if !s.opts.holds(session.ID) {
			return nil
		}
		return visit(worker, &session.Session)
	})
}

// eachMerged visits the sessions of all parts, joined to the decisions.
func (s *Set) eachMerged(ctx context.Context, workers int, visit func(int, *merge.Session) error) error {
	meter := newMeter(s.opts.Progress, s.sink.Merger.Rows())
	return s.sink.Merger.Each(ctx, workers, func(worker int, session *merge.Session) error {
		if meter.add(int64(session.Rows())); len(session.Calls) == 0 {
			return nil
		}
		if len(s.Decisions()) > 0 {
			s.decisions.Join(&session.Session, new(routerlog.JoinResult))
		}
		return visit(worker, session)
	})
}

// Close closes the files, and removes any temporary one.
func (s *Set) Close() error {
	var errs []error
	for _, in := range s.inputs {
		errs = append(errs, in.close())
	}
	if s.sink != nil {
		errs = append(errs, s.sink.Close())
	}
	return errors.Join(errs...)
}

func cores() int { return runtime.GOMAXPROCS(0) }

// describe completes the Info.
func (s *Set) describe() {
	var digests []string
	var files []*input
	for _, in := range s.inputs {
		if files = append(files, in); in.journal != nil {
			files = append(files, in.journal)
		}
	}
	for _, in := range files {
		digest := hex.EncodeToString(in.sum)
		if s.opts.SkipHashes {
			digest = ""
		}
		if in.sum != nil || s.opts.SkipHashes {
			s.info.Files = append(s.info.Files, File{in.path, in.size, digest})
		}
		if in.seal != nil && in.seal.Import != "" { // every part reads the footer, and that has a digest of the calls
			digest = hex.EncodeToString(in.parquet.Footer[:])
		}
		digests = append(digests, digest)
	}
	slices.Sort(digests)
	if !s.opts.SkipHashes {
		s.info.Fingerprint = fmt.Sprintf("%x", sha256.Sum256([]byte(strings.Join(digests, "\n"))))
	}
	for _, d := range s.notes.Damage {
		s.info.SkippedLines += d.Count
		for _, l := range d.Lines {
			s.info.Skipped = append(s.info.Skipped, Skip{d.Path, l.Line, l.Reason})
		}
	}
	missing := missingFiles(s.inputs)
	warnings, routine := s.notes.sentences()
	s.info.Warnings, s.info.Routine = slices.Concat(missing, warnings), routine
	s.info.Incomplete = len(missing)+len(s.notes.Damage)+len(s.notes.Uncounted) > 0 ||
		slices.ContainsFunc(slices.Collect(maps.Keys(s.notes.Remarks)), record.SaysMissing)
}

// missingFiles warns of each import of which only some files were read.
func missingFiles(inputs []*input) (warnings []string) {
	present := map[string]map[int]bool{}
	var firsts []*input
	for _, in := range inputs {
		if in.seal == nil || in.seal.Import == "" {
			continue
		}
		if present[in.seal.Import] == nil {
			present[in.seal.Import], firsts = map[int]bool{}, append(firsts, in)
		}
		present[in.seal.Import][in.seal.File] = true
	}
	for _, in := range firsts {
		if n := len(present[in.seal.Import]); n < in.seal.Files {
			warnings = append(warnings, fmt.Sprintf("%s is of an import of %d files, of which %d were found, "+
				"so sessions may be missing; name the whole folder, or import again",
				in.path, in.seal.Files, n))
		}
	}
	return warnings
}

// Newest gives the time of the newest call, or zero if none has a date. It is that of all the
// parts, so that every shard counts the same period.
func (s *Set) Newest(ctx context.Context) (model.Time, error) {
	if newest, known := s.sealedNewest(); known {
		return newest, nil
	}
	part, parts := s.opts.Part, s.opts.Parts
	s.opts.Part, s.opts.Parts = 0, 0
	defer func() { s.opts.Part, s.opts.Parts = part, parts }()
	return model.Newest(ctx, struct{ model.Source }{s})
}

// sealedNewest spares a shard the reading of all the traces, where each file says what it holds.
func (s *Set) sealedNewest() (newest model.Time, known bool) {
	if s.sink != nil {
		return 0, false
	}
	for _, in := range s.inputs {
		if in.seal.Newest == 0 && len(in.seal.Groups) > 0 {
			return 0, false
		}
		newest = max(newest, in.seal.Newest)
	}
	return newest, true
}
