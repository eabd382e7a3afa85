package main

import (
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/urfave/cli/v2"

	"github.com/replay/replay/charts"
	"github.com/replay/replay/model"
	"github.com/replay/replay/model/report"
	"github.com/replay/replay/replay/savings"
	"github.com/replay/replay/traces"
	"github.com/replay/replay/traces/routers"
)

const formatRow = "row"

func savingsCommand() *cli.Command {
	const category = "Baseline"
	return &cli.Command{
		Name:      "savings",
		Usage:     "give a router's same-token estimate, beside the cache-aware one",
		UsageText: "replay savings [flags] PATH...",
		Description: `Prices the tokens that were used on the models that served them, and on their baselines.
A PATH holds traces or logs, or is a router's usage file. With --format row it prints
one line for a status bar, or nothing, and exits 0 whatever is wrong with its input.

Example:
  replay savings --format row --label "router 1.4" usage.json`,
		Flags: slices.Concat(priceFlags(), callFlags(), outputFlags(), []cli.Flag{
			assumeFlag(),
			&cli.BoolFlag{
				Name: "baseline-session-start", Category: category, DisableDefaultText: true,
				Usage: "measure each call before the user's first switch against the session's start model",
			},
			&cli.StringFlag{
				Name: "start-model", Category: category,
				Usage: "that `MODEL`; traces need it, and a usage file has its own",
			},
			&cli.StringFlag{Name: "label", Category: categoryOutput, Usage: "with --format row, end the line with this `TEXT`"},
		}),
		Action: savingsAction,
	}
}

func savingsAction(c *cli.Context) error {
	if c.String("format") == formatRow {
		return printRow(c)
	}
	if _, err := printFormat(c); err != nil {
		return fmt.Errorf("%w; or %s, for a status bar", err, formatRow)
	}
	return runner(savingsJob)(c)
}

// printRow feeds a status bar, which has no use for an error: the label then stands alone.
func printRow(c *cli.Context) error {
	if c.IsSet("output") {
		return errors.New("--format row writes no report; drop -o, or choose another format")
	}
	var parts []string
	if os.Getenv("ENABLE_SMART_ROUTING_SAVINGS") != "0" {
		if s, err := estimateForRow(c); err != nil {
			say(c.App.ErrWriter, "no estimate: %v", err)
		} else if s.Text != nil {
			parts = append(parts, *s.Text)
		} else if s.SavedUSD != nil {
			say(c.App.ErrWriter, "no estimate: the cost with the cache replayed is UNKNOWN; "+
				"run without --format row to see why")
		}
	}
	if label := strings.Join(strings.Fields(c.String("label")), " "); label != "" {
		parts = append(parts, label)
	}
	if len(parts) > 0 {
		say(c.App.Writer, "%s", strings.Join(parts, " · "))
	}
	return nil
}

func estimateForRow(c *cli.Context) (*report.Savings, error) {
	t, err := newTask(c)
	if err != nil {
		return nil, err
	}
	r, err := t.perform(savingsJob)
	if err != nil {
		return nil, err
	}
	return r.record.(*report.Savings), nil
}

// savingsJob says on standard error why there is no estimate, if there is none.
func savingsJob(t *task) (*result, error) {
	s, err := estimateSavings(t)
	if errors.Is(err, savings.ErrNoStartModel) {
		err = fmt.Errorf("%w; name it with --start-model", err)
	}
	if err != nil {
		return nil, err
	}
	t.progress.clear()
	explainNoEstimate(t.commandLine, s)
	return &result{record: s, notes: s.Notes}, nil
}

func estimateSavings(t *task) (*report.Savings, error) {
	opts := savings.Options{
		Options: t.engine, SessionStart: t.Bool("baseline-session-start"), StartModel: t.String("start-model"),
	}
	if opts.StartModel != "" && !opts.SessionStart {
		return nil, errors.New("--start-model belongs to first-prompt routing; add --baseline-session-start")
	}
	switch files, err := readUsageFiles(t.Args().Slice()); {
	case err != nil:
		return nil, err
	case len(files) > 0 && (t.String("since") != "" || opts.Until != 0 || opts.Where != nil || opts.RecordedPrices):
		return nil, errors.New("a usage file holds no times or labels; drop --since, --until, " +
			"--where and --prices-at recorded, or give the session's traces")
	case len(files) > 0:
		return savings.FromUsage(files, opts)
	}
	set, err := t.open(namedPaths, traces.Options{}, &opts.Options)
	if err != nil {
		return nil, err
	}
	return savings.FromTraces(t.Context, set, opts)
}

// explainNoEstimate gives the reasons on standard error. The suggested price lines go
// there only where the format has no place for notes, so that they are printed once.
func explainNoEstimate(c *cli.Context, s *report.Savings) {
	format := c.String("format")
	if s.Priced != nil && (format == string(charts.Table) || format == string(charts.Markdown)) {
		return // the report has a figure to show, and gives the reasons under it
	}
	for _, reason := range s.NoEstimate {
		say(c.App.ErrWriter, "no estimate: %s", reason)
	}
	for _, note := range s.Notes {
		if note.Code == "unlisted-model" && (format == formatRow || format == string(charts.CSV)) {
			say(c.App.ErrWriter, "note: %s", note.Text)
		}
	}
}

// readUsageFiles gives none if the paths are all traces. A file that is named twice counts once.
func readUsageFiles(paths []string) (files []*model.Usage, err error) {
	var seen []os.FileInfo
	var trace string
	for _, path := range paths {
		info, err := os.Stat(path)
		if err == nil && info.IsDir() {
			trace = path
			continue
		}
		u, err := readFile(path, routers.ReadUsage)
		switch {
		case errors.Is(err, routers.ErrNotUsage):
			trace = path
		case err != nil:
			return nil, err
		case !slices.ContainsFunc(seen, func(other os.FileInfo) bool { return os.SameFile(info, other) }):
			files, seen = append(files, u), append(seen, info)
		}
	}
	if len(files) > 0 && trace != "" {
		return nil, fmt.Errorf("%s is a usage file and %s is not, and both may hold the same calls; give one kind",
			files[0].File, trace)
	}
	return files, nil
}
