package main

import (
	"errors"

	"github.com/urfave/cli/v2"

	"github.com/replay/replay/model/report"
)

func verifyCommand() *cli.Command {
	return &cli.Command{
		Name:      "verify",
		Usage:     "check that a JSON report is intact, and draw it again",
		UsageText: "replay verify [flags] REPORT.json",
		Description: `Recomputes the report's sums and hashes, and exits 1 if any does not hold. It checks
consistency, not truth. With -o or --format, an intact report is drawn again.

Example:
  replay verify report.json -o report.html`,
		Flags:  outputFlags(),
		Action: verifyAction,
	}
}

func verifyAction(c *cli.Context) error {
	if c.NArg() != 1 {
		return errors.New(`verify takes one JSON report, as "-o report.json" writes it`)
	}
	name := c.Args().First()
	out, err := openOutput(c)
	if err != nil {
		return err
	}
	defer out.close()
	record, err := readFile(name, report.Read)
	if err != nil {
		return err
	}
	if faults := report.Verify(record); len(faults) > 0 {
		for _, fault := range faults {
			say(c.App.ErrWriter, "replay: %s: %s", name, fault)
		}
		say(c.App.ErrWriter, "replay: %s is not intact; make it again from its inputs", name)
		return exitFailed
	}
	if c.IsSet("format") {
		return out.emit(record)
	}
	if err := out.save(record); err != nil {
		return err
	}
	say(c.App.Writer, "%s is intact: its sums and hashes hold.", name)
	return nil
}
