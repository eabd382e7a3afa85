package main

import (
	"errors"

	"github.com/urfave/cli/v2"

	"github.com/replay/replay/traces"
)

func demoCommand() *cli.Command {
	return &cli.Command{
		Name:      "demo",
		Usage:     "run the main job on a built-in synthetic sample",
		UsageText: "replay demo [flags]",
		Description: `Takes the flags of the main job. The sample is generated, so its figures show how a
report reads and say nothing about real work.

Example:
  replay demo --policy v2 --policy v1.1 -o report.html`,
		Flags:  compareFlags(),
		Action: runner(compareJob(builtinSample)),
	}
}

func builtinSample(t *task, how traces.Options) (*traces.Set, error) {
	if t.NArg() > 0 {
		return nil, errors.New(`demo takes no path; for your own traces, run "replay PATH"`)
	}
	return traces.OpenFS(t.Context, traces.Sample(), how)
}
