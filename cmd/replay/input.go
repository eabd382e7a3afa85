package main

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/replay/replay/charts"
	"github.com/replay/replay/model"
	"github.com/replay/replay/model/report"
	"github.com/replay/replay/replay"
	"github.com/replay/replay/traces"
)

// A finder opens a command's traces.
type finder func(t *task, how traces.Options) (*traces.Set, error)

// namedPaths opens the traces that the arguments name.
func namedPaths(t *task, how traces.Options) (*traces.Set, error) {
	paths := t.Args().Slice()
	if len(paths) == 0 {
		return nil, errors.New(
			`name a file or folder of traces or logs; "replay demo" runs on a sample, and "replay --help" says more`)
	}
	// At the top level, a bare word that is no file was most likely meant as a command.
	_, err := os.Stat(paths[0])
	if errors.Is(err, fs.ErrNotExist) && t.Command.Name == t.App.Name && !strings.ContainsAny(paths[0], `./\`) {
		unknown := &model.UnknownNameError{What: "command", Name: paths[0], Valid: commandNames(t.App.Commands)}
		return nil, fmt.Errorf("no such file or folder, and %w", unknown)
	}
	return traces.Open(t.Context, paths, how)
}

// pathsOrUsualFolders is namedPaths, but with no path it opens the folders where agents keep their logs.
func pathsOrUsualFolders(t *task, how traces.Options) (*traces.Set, error) {
	if t.NArg() > 0 {
		return namedPaths(t, how)
	}
	folders, err := traces.UsualFolders()
	if err != nil {
		return nil, err
	}
	// Gemini CLI has a folder for each project, and one pattern says enough of them.
	shown := slices.Clone(folders)
	for i, folder := range folders {
		if filepath.Base(folder) == "chats" {
			shown[i] = filepath.Join(folder, "..", "..", "*", "chats")
		}
	}
	say(t.App.ErrWriter, "Reading %s", strings.Join(slices.Compact(shown), ", "))
	how.AllowEmptyPaths = true // an agent may be installed and not yet used
	return traces.Open(t.Context, folders, how)
}

// open opens the task's traces, and describes them in the options that its job will run with.
func (t *task) open(find finder, how traces.Options, opts *replay.Options) (*traces.Set, error) {
	how.Progress, how.KeepColumns = t.progress.update, keptColumns(t.commandLine)
	set, err := find(t, how)
	if err != nil {
		return nil, err
	}
	t.traces = set
	info := set.Info()
	// A share of the traces may lack a label that the whole has.
	if err := t.checkLabels(info); err != nil && how.Parts == 0 {
		return nil, err
	}
	for _, f := range info.Files {
		t.out.inputs = append(t.out.inputs, f.Path)
	}
	describeInput(&opts.Input, info)
	return set, t.countBack(set, opts)
}

// firstScreenOptions are how a job with a first screen reads its traces. That screen cites no file's
// digest, so if nothing else is written, no file is hashed.
func (t *task) firstScreenOptions() traces.Options {
	return traces.Options{SkipHashes: t.out.format == charts.Table && !t.out.options.Details && len(t.out.reports) == 0}
}

// closeTraces ends the reading. Only temporary files are at stake, so it cannot fail the command.
func (t *task) closeTraces() {
	t.progress.clear()
	if t.traces != nil {
		t.traces.Close()
		t.traces = nil
	}
}

// describeInput puts what reading found into a report's terms.
func describeInput(to *replay.Input, info traces.Info) {
	for _, f := range info.Files {
		to.Files = append(to.Files, report.File{Path: model.Mask(f.Path), Size: f.Size, SHA256: f.SHA256})
	}
	to.SkippedLines, to.Incomplete = int64(info.SkippedLines), info.Incomplete
	to.Notes = append(to.Notes, readingNotes(info)...)
}

func readingNotes(info traces.Info) (notes report.Notes) {
	const named = 10
	if info.SkippedLines > 0 {
		var lines strings.Builder
		for _, skip := range info.Skipped[:min(named, len(info.Skipped))] {
			fmt.Fprintf(&lines, "\n%s:%d: %s", skip.Path, skip.Line, skip.Reason)
		}
		if info.SkippedLines > named {
			fmt.Fprintf(&lines, "\nand %d more", info.SkippedLines-named)
		}
		notes.Warn("skipped-lines", "Damaged log lines were skipped (%d), and any call on them is missing:%s",
			info.SkippedLines, lines.String())
	}
	for _, warning := range info.Warnings {
		notes.Warn("input", "%s", warning)
	}
	for _, note := range info.Routine {
		notes.Add("input", "%s", note)
	}
	for _, note := range info.Notes {
		notes.Add("copies", "%s", note)
	}
	return notes
}
