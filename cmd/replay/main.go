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
var version = "1.2.0"

// An exitStatus ends the program after a command has said all that it has to.
type exitStatus int

const (
	exitFailed      exitStatus = 1 // a required check failed
	exitBadInput    exitStatus = 2
	exitLacking     exitStatus = 3 // too little evidence for a required check
	exitInterrupted exitStatus = 130
)

func (s exitStatus) Error() string { return fmt.Sprintf("exit status %d", int(s)) }

// statusOf gives the status with which a command ends after a required check.
func statusOf(outcome report.Outcome) exitStatus {
	switch outcome {
	case report.Failed:
		return exitFailed
	case report.Lacking:
		return exitLacking
	}
	return 0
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
	app := program(stdout, stderr)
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
