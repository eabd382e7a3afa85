package main

import (
	"errors"
	"slices"

	"github.com/urfave/cli/v2"

	"github.com/replay/replay/model/report"
	"github.com/replay/replay/replay/diagnose"
	"github.com/replay/replay/traces"
)

func explainCommand() *cli.Command {
	return &cli.Command{
		Name: "explain", Category: groupTune,
		Usage:     "show why each decision of one session fell as it did",
		UsageText: "replay explain --session ID [flags] PATH...",
		Description: `Gives each turn's signal, rule, arithmetic, cache state and cost, with the policies
side by side. A report names the sessions that win and lose most.

Example:
  replay explain --session ID --policy v1.1 --policy v2 traces/`,
		Flags: slices.Concat(replayFlags(), outputFlags(), []cli.Flag{
			&cli.StringFlag{Name: "session", Category: categoryCalls, Usage: "the session's `ID`, or enough of its beginning"},
		}),
		Action: explainAction,
	}
}

func explainAction(c *cli.Context) error {
	if c.String("session") == "" {
		return errors.New("explain needs --session ID; a report names the sessions that win and lose most")
	}
	t, err := startTask(c)
	if err != nil {
		return err
	}
	defer t.out.close()
	opts := diagnose.ExplainOptions{Options: t.opts, Session: c.String("session")}
	if opts.Policies, err = t.policies(); err != nil {
		return err
	}
	var e *report.Explanation
	err = t.read(openPaths, traces.Options{}, &opts.Options, func(set *traces.Set) (err error) {
		e, err = diagnose.Explain(c.Context, set, opts)
		return err
	})
	if err != nil {
		return err
	}
	return t.out.write(e, e.Notes)
}
