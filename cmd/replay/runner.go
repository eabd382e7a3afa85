package main

import (
	"errors"

	"github.com/urfave/cli/v2"

	"github.com/replay/replay/model/report"
	"github.com/replay/replay/replay"
	"github.com/replay/replay/traces"
)

// A job is the work of a command that ends in a report. It reads its own flags first, so that
// no trace is read in vain, then opens its input and calls the package that does the arithmetic.
type job func(t *task) (*result, error)

// A result is what a job hands to the runner.
type result struct {
	record report.Record
	notes  []report.Note // the warnings among them go to standard error
	status exitStatus
	// reasons say why the status is not 0. They follow the report, on standard error.
	reasons []string
}

// runner gives the action that takes a job through the steps that all of them share. The
// command must have outputFlags.
func runner(do job) cli.ActionFunc {
	return func(c *cli.Context) error {
		t, err := newTask(c)
		if err != nil {
			return err
		}
		if t.out, err = openOutput(c); err != nil {
			return err
		}
		defer t.out.close()
		r, err := t.perform(do)
		if err != nil {
			return err
		}
		if err := t.out.write(r.record, r.notes); err != nil || r.status == 0 {
			return err
		}
		for _, reason := range r.reasons {
			say(c.App.ErrWriter, "replay: %s", reason)
		}
		return r.status
	}
}

// commandLine lets a task embed the parser's context, and still call Go's own t.Context.
type commandLine = cli.Context

// A task is one run of a command: its flags and arguments, and whatever it has open.
type task struct {
	*commandLine
	// engine is what the shared flags say of prices, assumptions and the calls that count.
	engine replay.Options
	out    *output
	// files holds the text of each file that a flag named, so that a shard can carry it.
	files map[string][]byte

	traces   *traces.Set
	progress *progress
}

func newTask(c *cli.Context) (*task, error) {
	t := &task{commandLine: c, out: &output{c: c}, files: map[string][]byte{}, progress: newProgress(c.App.ErrWriter)}
	return t, t.readEngine()
}

// perform does a job, and closes the traces that it opened.
func (t *task) perform(do job) (*result, error) {
	defer t.closeTraces()
	r, err := do(t)
	if errors.Is(err, replay.ErrNoCalls) {
		err = t.whyNoCalls(err)
	}
	return r, err
}

// file gives the text of a file that a flag names.
func (t *task) file(name string) (text []byte, err error) {
	if text, read := t.files[name]; read {
		return text, nil
	}
	if text, err = readFile(name, readAll); err == nil {
		t.files[name] = text
	}
	return text, err
}
