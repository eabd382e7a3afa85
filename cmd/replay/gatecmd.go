package main

import (
	"cmp"
	"errors"
	"fmt"

	"github.com/urfave/cli/v2"

	"github.com/replay/replay/model"
	"github.com/replay/replay/model/report"
	"github.com/replay/replay/replay/compare"
	"github.com/replay/replay/replay/external"
)

func gateFlags() []cli.Flag {
	return []cli.Flag{
		&cli.StringFlag{
			Name: "gate-cmd", Category: categoryPolicy,
			Usage: "add the arm external: your own gate, run as a shell `COMMAND` (see docs/own-gate.md)",
		},
		&cli.StringFlag{
			Name: "subject", Category: categoryPolicy,
			Usage: "give `external` to make the report and its check about that gate, with every policy as a baseline",
		},
		&cli.DurationFlag{
			Name: "gate-timeout", Value: external.DefaultTimeout, Category: categoryPolicy,
			Usage: "give up on that gate after this `DURATION` without an answer",
		},
	}
}

// compareWithGate is compare.Run, with the arm of --gate-cmd if that is set. The gate has
// ended by the time it returns, and there is no report unless it ended well.
func compareWithGate(t *task, source model.Source, opts compare.Options) (*report.Run, error) {
	timeout := t.Duration("gate-timeout")
	switch {
	case !t.IsSet("gate-cmd") && t.IsSet("gate-timeout"):
		return nil, errors.New("--gate-timeout belongs to an external gate; add --gate-cmd")
	case t.IsSet("subject") && t.String("subject") != report.External:
		return nil, fmt.Errorf("--subject %s: write external; a policy is the subject when it is the first --policy",
			t.String("subject"))
	case !t.IsSet("gate-cmd") && t.IsSet("subject"):
		return nil, errors.New("--subject external needs a gate; add --gate-cmd")
	case !t.IsSet("gate-cmd"):
		return compare.Run(t.Context, source, opts)
	case timeout <= 0:
		return nil, fmt.Errorf("--gate-timeout %v: write a duration above zero, such as 30s", timeout)
	}
	g, err := external.Start(t.Context, t.String("gate-cmd"), external.Options{Timeout: timeout})
	if err != nil {
		return nil, err
	}
	opts.External, opts.ExternalSubject = g.Router, t.IsSet("subject")
	run, err := compare.Run(t.Context, source, opts)
	if err := cmp.Or(err, g.Close()); err != nil {
		return nil, err
	}
	(*report.Notes)(&run.Notes).Add("external-gate", "The arm external is a program that calls itself %q.", g.Name())
	return run, nil
}
