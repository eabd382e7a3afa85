package traces

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
)

// A finder lists the files that may hold traces.
type finder struct {
	inputs []*input
	roots  []root
	known  map[string]*input // by real path, so that a file that is reached twice is read once
}

// A root is a path that was asked for.
type root struct {
	path   string
	inputs []*input
}

func findPaths(ctx context.Context, paths []string) (*finder, error) {
	if len(paths) == 0 {
		return nil, errors.New("no path was given; name a file or folder of traces or logs")
	}
	f := &finder{known: map[string]*input{}}
	for _, path := range sortedSet(paths, nil) {
		info, err := os.Stat(path)
		switch {
		case errors.Is(err, fs.ErrNotExist):
			return nil, fmt.Errorf("%s: %w; check the path", path, fs.ErrNotExist)
		case err != nil:
			return nil, err
		case info.IsDir():
			if err := f.folder(ctx, os.DirFS(path), path); err != nil {
				return nil, err
			}
		case info.Mode().IsRegular():
			f.roots = append(f.roots, root{path, []*input{f.name(path, info)}})
		default:
			return nil, fmt.Errorf("%s is a pipe or a device; save its data to a file, and name that", path)
		}
	}
	return f, nil
}

// name adds a file that must be a trace.
func (f *finder) name(path string, info fs.FileInfo) *input {
	in := f.add(&input{path: path, size: info.Size(), modified: info.ModTime(), fsys: os.DirFS(filepath.Dir(path)),
		name: filepath.Base(path)})
	in.named = true
	return in
}

func (f *finder) add(in *input) *input {
	if f.known == nil {
		in.realPath = ""
	} else {
		if in.realPath == "" {
			in.realPath = realPath(in.path)
		}
		if first := f.known[in.realPath]; first != nil {
			return first
		}
		f.known[in.realPath] = in
	}
	f.inputs = append(f.inputs, in)
	return in
}

func realPath(path string) string {
	path, _ = filepath.Abs(path)
	if target, err := filepath.EvalSymlinks(path); err == nil {
		return target
	}
	return path
}

// folder adds the files of fsys, which messages call by the given path.
func (f *finder) folder(ctx context.Context, fsys fs.FS, path string) error {
	r := root{path: path}
	err := f.walk(ctx, fsys, ".", &r, map[string]bool{})
	f.roots = append(f.roots, r)
	return err
}

// walk adds what lies below one folder. It follows links, and enters no folder twice. Hidden
// files are lock files, half-written files and other programs' litter.
func (f *finder) walk(ctx context.Context, fsys fs.FS, start string, r *root, entered map[string]bool) error {
	places := map[string]string{} // the real path of each folder
	var links []string            // followed last, so that a folder goes by its own name where it has one
	err := fs.WalkDir(fsys, start, func(name string, entry fs.DirEntry, err error) error {
		shown := filepath.Join(r.path, name)
		switch {
		case err != nil:
			return unreadable(shown, err)
		case entry.IsDir():
			place := realPath(shown)
			if entered[place] || name != start && slices.Contains(passedFolders, entry.Name()) {
				return fs.SkipDir
			}
			entered[place], places[name] = true, place
			return ctx.Err()
		case entry.Name() == "_metadata" || entry.Name() == "_common_metadata": // the footers of a dataset, with no rows
			return nil
		}
		switch info, err := fs.Stat(fsys, name); {
		case errors.Is(err, fs.ErrNotExist), errors.Is(err, syscall.ELOOP): // a link to nothing
		case err == nil && info.IsDir():
			links = append(links, name)
		case strings.HasPrefix(entry.Name(), "."):
		case err != nil:
			return unreadable(shown, err)
		case info.Mode().IsRegular():
			in := &input{path: shown, size: info.Size(), modified: info.ModTime(), fsys: fsys, name: name}
			if entry.Type().IsRegular() { // it is no link, which spares a look at each folder above it
				in.realPath = filepath.Join(places[path.Dir(name)], entry.Name())
			}
			r.inputs = append(r.inputs, f.add(in))
		}
		return nil
	})
	for _, link := range links {
		if err == nil {
			err = f.walk(ctx, fsys, link, r, entered)
		}
	}
	return err
}

// passedFolders hold a repository's history, Spark's unfinished files and the logs of tables.
var passedFolders = []string{".git", "_temporary", "_delta_log", ".hoodie"}

func unreadable(path string, err error) error {
	if inner, ok := errors.AsType[*fs.PathError](err); ok {
		err = inner.Err
	}
	return fmt.Errorf("%s cannot be read: %w; mend that, or name only what can be", path, err)
}

// sorted gives the files in an order that does not depend on that of the paths.
func (f *finder) sorted() []*input {
	return slices.SortedFunc(slices.Values(f.inputs), func(a, b *input) int { return strings.Compare(a.path, b.path) })
}

// checkRoots refuses, once the files are read, a path that gave nothing. Spans and decisions with
// no call among them are of no use to a replay, but an import keeps them for the files to come.
func (f *finder) checkRoots(opts Options, anyCalls, replaying bool) error {
	if anyCalls && opts.AllowEmptyPaths {
		return nil
	}
	for _, r := range f.roots {
		if !slices.ContainsFunc(r.inputs, func(in *input) bool { return in.taken > 0 || len(in.decisions) > 0 }) {
			return r.nothing()
		}
	}
	switch {
	case anyCalls || opts.AllowNoCalls || !replaying:
		return nil
	case slices.ContainsFunc(f.inputs, func(in *input) bool { return len(in.decisions) > 0 }):
		return fmt.Errorf("%s: no calls found, only a router's decisions; "+
			"name the Codex logs too, usually ~/.codex/sessions", f.roots[0].path)
	}
	return f.roots[0].nothing()
}

func (r root) nothing() error {
	why := ""
	for _, in := range r.inputs {
		if in.damage.Count > 0 {
			why = fmt.Sprintf(" (%s:%d: %s)", in.path, in.damage.Lines[0].Line, in.damage.Lines[0].Reason)
			break
		}
		if in.uncounted != "" && in.format == nil && why == "" {
			why = fmt.Sprintf(" (%s: %s)", in.path, in.uncounted)
		}
		if in.refusal != nil && in.format != nil && why == "" {
			why = fmt.Sprintf(" (%s)", in.refusal)
		}
	}
	return fmt.Errorf("%s: no calls found%s; name Claude Code or Codex logs, those of another agent or gateway (see "+
		"docs/formats.md), or traces as Parquet, Arrow, CSV or JSON Lines", r.path, why)
}

// tableLogs are the signs of a table that keeps removed and replaced files beside the others, and
// says only in a log of its own which ones count.
var tableLogs = []struct{ pattern, kind string }{
	{"_delta_log", "a Delta"},
	{".hoodie", "a Hudi"},
	{"metadata/*.metadata.json", "an Iceberg"},
}

// refuseLoggedTables refuses calls that were found in the folder of such a table. A file that the
// user named is read wherever it lies.
func refuseLoggedTables(inputs []*input) error {
	checked := map[string]bool{}
	for _, in := range inputs {
		if in.named || in.realPath == "" || in.taken == 0 {
			continue
		}
		for dir := realPath(filepath.Dir(in.path)); !checked[dir]; dir = filepath.Dir(dir) {
			checked[dir] = true
			for _, log := range tableLogs {
				if found, _ := fs.Glob(os.DirFS(dir), log.pattern); len(found) > 0 { // its one error is for a bad pattern
					return fmt.Errorf("%s is in %s table, whose folder also holds rows that were removed or replaced; "+
						"export the table as plain Parquet, and name that", in.path, log.kind)
				}
			}
		}
	}
	return nil
}

// UsualFolders gives the folders in which coding agents keep the current user's
// logs, as far as they exist. It honours the variables that move them, such as
// CLAUDE_CONFIG_DIR and CODEX_HOME. If none exists, its error says where it
// looked. Some may hold no calls, so open them with Options.AllowEmptyPaths.
func UsualFolders() ([]string, error) {
	home, err := os.UserHomeDir()
	if err != nil {
		return nil, fmt.Errorf("the agents' usual folders cannot be found: %w; name a file or folder of logs", err)
	}
	var usual, found []string
	for _, format := range importers {
		if format.Folders != nil {
			usual = append(usual, format.Folders(home)...)
		}
	}
	for _, folder := range usual {
		folder = filepath.Clean(folder)
		if _, err := os.Stat(folder); err == nil && !slices.Contains(found, folder) {
			found = append(found, folder)
		}
	}
	if len(found) == 0 {
		return nil, fmt.Errorf("no agent's logs were found in %s; name a file or folder of logs", strings.Join(usual, ", "))
	}
	return found, nil
}
