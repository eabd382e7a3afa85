package main

import (
	"errors"
	"runtime"
	"strings"

	"github.com/urfave/cli/v2"

	"github.com/replay/replay/model"
	"github.com/replay/replay/model/report"
	"github.com/replay/replay/traces"
)

func importCommand() *cli.Command {
	return &cli.Command{
		Name:      "import",
		Usage:     "store logs and tables as Parquet traces",
		UsageText: "replay import -o DIR [--label KEY=VALUE] PATH...",
		Description: `Merges the calls under each PATH into DIR by id, and keeps those that the logs no
longer hold. No prompt text is stored. Replaying DIR is much faster than replaying logs.

Example:
  replay import -o mine/ ~/.claude/projects ~/.codex/*sessions
  replay import -o team/ --label developer=ann ann-logs/`,
		Flags: []cli.Flag{
			&cli.StringFlag{Name: "output", Aliases: []string{"o"}, Usage: "store the traces in the folder `DIR`"},
			&cli.StringSliceFlag{Name: "label", Usage: "label these calls with `KEY=VALUE`, for --by and --where"},
			keepColumnFlag(),
		},
		Action: importAction,
	}
}

func importAction(c *cli.Context) error {
	dir := c.String("output")
	if dir == "" || c.NArg() == 0 {
		return errors.New("import needs a folder and what to put in it: replay import -o DIR PATH")
	}
	opts := traces.Options{KeepColumns: keptColumns(c)}
	for _, pair := range c.StringSlice("label") {
		name, value, _ := strings.Cut(pair, "=")
		opts.Labels = append(opts.Labels, model.Label{Name: name, Value: value})
	}
	// An import holds little and allocates much, so the collector would run every few
	// milliseconds. This memory is never touched, and makes it wait longer.
	defer runtime.KeepAlive(make([]byte, 12<<20))
	bar := newProgress(c.App.ErrWriter)
	opts.Progress = bar.update
	done, err := traces.Import(c.Context, dir, c.Args().Slice(), opts)
	if bar.clear(); err != nil {
		return err
	}
	for _, note := range readingNotes(done.Info) {
		sayNote(c.App.ErrWriter, note)
	}
	changes := report.Sprintf("%d added, %d updated", done.Added, done.Updated)
	if done.Removed > 0 {
		changes += report.Sprintf(", %d superseded", done.Removed)
	}
	say(c.App.Writer, "%s", report.Sprintf("%s holds %d calls in %d sessions: %s.", dir, done.Calls, done.Sessions, changes))
	return nil
}
