package main

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"slices"
	"strings"

	"github.com/urfave/cli/v2"

	"github.com/replay/replay/model"
	"github.com/replay/replay/model/report"
	"github.com/replay/replay/model/table"
	"github.com/replay/replay/replay"
	"github.com/replay/replay/traces"
)

// An opener finds a command's traces.
type opener func(c *cli.Context, opts traces.Options) (*traces.Set, error)

// openPaths opens the traces that the arguments name.
func openPaths(c *cli.Context, opts traces.Options) (*traces.Set, error) {
	paths := c.Args().Slice()
	if len(paths) == 0 {
		return nil, errors.New(`name a file or folder of traces or logs; "replay demo" runs on a sample, and "replay --help" says more`)
	}
	// At the top level, a bare word that is no file was most likely meant as a command.
	if _, err := os.Stat(paths[0]); errors.Is(err, fs.ErrNotExist) && c.Command.Name == c.App.Name && !strings.ContainsAny(paths[0], `./\`) {
		return nil, fmt.Errorf("no such file or folder, and %w", &model.UnknownNameError{What: "command", Name: paths[0], Valid: commandNames(c.App.Commands)})
	}
	return traces.Open(c.Context, paths, opts)
}

// An input is a command's open traces.
type input struct {
	*traces.Set
	progress *progress
}

// openInput opens the traces, and describes them in opts. The caller must close the input.
func openInput(c *cli.Context, open opener, how traces.Options, opts *replay.Options) (*input, error) {
	in := &input{progress: newProgress(c.App.ErrWriter)}
	how.Progress, how.KeepColumns = in.progress.update, keptColumns(c)
	var err error
	if in.Set, err = open(c, how); err != nil {
		in.progress.clear()
		return nil, err
	}
	info := in.Info()
	// A share of the traces may lack a label that the whole has.
	if err := checkLabels(c.String("by"), c.String("cluster"), info); err != nil && how.Parts == 0 {
		in.close()
		return nil, err
	}
	describeInput(&opts.Input, info)
	return in, nil
}

func keepColumnFlag() cli.Flag {
	return &cli.StringSliceFlag{Name: "keep-column", Category: categoryCalls, Usage: "keep a table's `COLUMN` as a label, even if it holds free text"}
}

// keptColumns gives the columns that the user has asked for, by any flag.
func keptColumns(c *cli.Context) (names []string) {
	for _, name := range append(c.StringSlice("keep-column"), c.String("by"), c.String("cluster")) {
		names = append(names, table.ColumnName(name))
	}
	return names
}

// checkLabels refuses a label of --by or --cluster that no trace has.
func checkLabels(by, cluster string, info traces.Info) error {
	check := func(flag, label string, valid []string) error {
		if label == "" || slices.Contains(valid, table.ColumnName(label)) {
			return nil
		}
		return fmt.Errorf("--%s: %w. A label is any text column that is not in the trace schema",
			flag, &model.UnknownNameError{What: "label", Name: label, Valid: valid})
	}
	return errors.Join(check("by", by, slices.Concat(info.Labels, replay.Dimensions())), check("cluster", cluster, info.Labels))
}

// close ends the reading. Only temporary files are at stake, so it cannot fail the command.
func (in *input) close() {
	in.progress.clear()
	in.Close()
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
		notes.Warn("skipped-lines", "Damaged log lines were skipped (%d), and any call on them is missing:%s", info.SkippedLines, lines.String())
	}
	for _, warning := range info.Warnings {
		notes.Warn("input", "%s", warning)
	}
	for _, note := range info.Notes {
		notes.Add("copies", "%s", note)
	}
	return notes
}

// A task is a command that replays traces, with its flags read and its files open.
type task struct {
	*recipe
	c    *cli.Context
	opts replay.Options
	out  *output
}

// readTask reads the flags of replayFlags, for a command that writes no report.
func readTask(c *cli.Context) (t *task, err error) {
	t = &task{c: c, out: &output{c: c}}
	if t.recipe, err = readRecipe(c); err != nil {
		return nil, err
	}
	t.opts, err = t.options()
	return t, err
}

// startTask reads the flags of replayFlags and outputFlags. The caller must close its output.
func startTask(c *cli.Context) (t *task, err error) {
	if t, err = readTask(c); err != nil {
		return nil, err
	}
	t.out, err = openOutput(c)
	return t, err
}

// read opens the traces, describes them in opts, and hands them to job.
func (t *task) read(open opener, how traces.Options, opts *replay.Options, job func(*traces.Set) error) error {
	in, err := openInput(t.c, open, how, opts)
	if err != nil {
		return err
	}
	defer in.close()
	for _, f := range in.Info().Files {
		t.out.inputs = append(t.out.inputs, f.Path)
	}
	if err = job(in.Set); errors.Is(err, replay.ErrNoCalls) {
		err = fmt.Errorf("%w; widen --since and --until", err)
	}
	return err
}
