package main

import (
	"errors"
	"slices"

	"github.com/urfave/cli/v2"

	"github.com/replay/replay/replay/diagnose"
	"github.com/replay/replay/traces"
)

func explainCommand() *cli.Command {
	return &cli.Command{
		Name:      "explain",
		Usage:     "show why each decision of one session fell as it did",
		UsageText: "replay explain --session ID [flags] PATH...",
		Description: `Gives each turn's signal, rule, arithmetic, cache state and cost, with the policies
side by side. A report names the sessions that win and lose most.

Example:
  replay explain --session ID --policy v1.1 --policy v2 traces/`,
		Flags: slices.Concat(replayFlags(), outputFlags(), []cli.Flag{
			&cli.StringFlag{Name: "session", Category: categoryCalls, Usage: "the session's `ID`, or enough of its beginning"},
		}),
		Action: runner(explainJob),
	}
}

func explainJob(t *task) (*result, error) {
	if t.String("session") == "" {
		return nil, errors.New("explain needs --session ID; a report names the sessions that win and lose most")
	}
	policies, err := t.policies()
	if err != nil {
		return nil, err
	}
	set, err := t.open(namedPaths, traces.Options{}, &t.engine)
	if err != nil {
		return nil, err
	}
	e, err := diagnose.Explain(t.Context, set, diagnose.ExplainOptions{
		Options: t.engine, Session: t.String("session"), Policies: policies,
	})
	if err != nil {
		return nil, err
	}
	return &result{record: e, notes: e.Notes}, nil
}
