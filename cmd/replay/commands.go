package main

import (
	"io"
	"slices"

	"github.com/urfave/cli/v2"
)

// commands is the table of commands, in the groups that help shows. A command's file holds its
// help, its flags and its job, which the runner carries out.
func commands() []*cli.Command {
	return slices.Concat(
		group("1. Start here", adviseCommand(), billCommand(), demoCommand(), importCommand()),
		group("2. Tune a policy", sweepCommand(), explainCommand(), breakevenCommand()),
		group("3. Check the evidence", backtestCommand(), verifyCommand(), generateCommand(), liveCommand()),
		group("4. Other estimates", decisionsCommand(), savingsCommand()),
		group("5. Run on a cluster", shardCommand(), mergeCommand()),
		group("6. Reference", policiesCommand(), pricesCommand(), completionCommand()),
	)
}

func group(title string, commands ...*cli.Command) []*cli.Command {
	for _, c := range commands {
		c.Category = title
	}
	return commands
}

// program describes replay itself, which does the main job when no command is named.
func program(stdout, stderr io.Writer) *cli.App {
	return &cli.App{
		Name:      "replay",
		Version:   version,
		Usage:     "what coding agents cost, and would cost with other models, prices or settings",
		UsageText: "replay [flags] PATH...\nreplay COMMAND [flags] ...",
		Description: `To learn what would lower your own bill, run "replay advise".

With no command, replay does its main job: it says whether a router, which sends easy
turns to cheaper models, would have saved money on the calls under PATH. A PATH is a
file or a folder of an agent's logs, a gateway's exports, or a table of calls.

A router asks Jev, a small classifier, which tier of model a turn needs; the answer is
the signal. Its gate then picks the model, by settings called a policy. An arm is one
way of serving the calls: as recorded, always on one tier, or under a policy.

Example:
  replay --policy v1.1 traces/
  replay --policy v2 --policy v1.1 -o report.html ~/.claude/projects

Exit status: 0 done; 1 a required check failed; 2 bad usage or input; 3 too little
evidence for a required check.`,
		Flags:    compareFlags(),
		Action:   runner(compareJob(namedPaths)),
		Commands: commands(),

		Writer:                    stdout,
		ErrWriter:                 stderr,
		EnableBashCompletion:      true,
		DisableSliceFlagSeparator: true,
		ExitErrHandler:            func(*cli.Context, error) {},
	}
}
