// Command replay says what recorded coding-agent sessions would have cost under another
// routing policy or price table, and how far that answer can be trusted.
//
// Run "replay --help" for its commands, and "replay demo" for a first report.
package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/signal"
	"syscall"
	"time"

	"github.com/urfave/cli/v2"

	"github.com/replay/replay/model/report"
)

// version is stamped on every report. A release build sets it with the linker.
var version = "1.1.0"

// An exitStatus ends the program after a command has said all that it has to.
type exitStatus int

const (
	exitFailed      exitStatus = 1 // a required check failed
	exitBadInput    exitStatus = 2
	exitLacking     exitStatus = 3 // too little evidence for a required check
	exitInterrupted exitStatus = 130
)

func (s exitStatus) Error() string { return fmt.Sprintf("exit status %d", int(s)) }

// exitOn gives the error with which a command ends after a required check.
func exitOn(outcome report.Outcome) error {
	switch outcome {
	case report.Failed:
		return exitFailed
	case report.Lacking:
		return exitLacking
	}
	return nil
}

// The groups in which help lists the commands.
const (
	groupStart    = "1. Start here"
	groupTune     = "2. Tune a policy"
	groupTrust    = "3. Check the evidence"
	groupOther    = "4. Other estimates"
	groupScale    = "5. Run on a cluster"
	groupSettings = "6. Reference"
)

func commands() []*cli.Command {
	return []*cli.Command{
		adviseCommand(),
		demoCommand(),
		importCommand(),

		sweepCommand(),
		explainCommand(),
		breakevenCommand(),

		backtestCommand(),
		verifyCommand(),
		generateCommand(),
		liveCommand(),

		decisionsCommand(),

		savingsCommand(),

		shardCommand(),
		mergeCommand(),

		policiesCommand(),
		pricesCommand(),
		completionCommand(),
	}
}

const (
	interrupted = "replay: interrupted; no file was changed"
	timeToStop  = 2 * time.Second
)

func main() {
	cli.FlagStringer = namedOnce(cli.FlagStringer)
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	// A second interrupt ends the program at once, and so does work that does not heed the first.
	context.AfterFunc(ctx, func() {
		stop()
		time.Sleep(timeToStop)
		discardDrafts()
		say(os.Stderr, interrupted)
		os.Exit(int(exitInterrupted))
	})
	os.Exit(run(ctx, os.Args, os.Stdout, os.Stderr))
}

func run(ctx context.Context, args []string, stdout, stderr io.Writer) int {
	app := &cli.App{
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
		Action:   compareAction(openPaths),
		Commands: commands(),

		Writer:                    stdout,
		ErrWriter:                 stderr,
		EnableBashCompletion:      true,
		DisableSliceFlagSeparator: true,
		ExitErrHandler:            func(*cli.Context, error) {},
	}
	args, err := arrange(app, args)
	if err == nil {
		err = app.RunContext(ctx, args)
	}
	status, ended := errors.AsType[exitStatus](err)
	switch {
	case err == nil || ended:
		return int(status)
	case ctx.Err() != nil:
		say(stderr, interrupted)
		return int(exitInterrupted)
	}
	say(stderr, "replay: %v", err)
	return int(exitBadInput)
}
