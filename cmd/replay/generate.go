package main

import (
	"errors"
	"fmt"
	"io"
	"strings"
	"text/tabwriter"

	"github.com/urfave/cli/v2"

	"github.com/replay/replay/scenarios"
	"github.com/replay/replay/traces"
)

func generateCommand() *cli.Command {
	return &cli.Command{
		Name:      "generate",
		Usage:     "write synthetic traces of the catalogue's tasks and shapes",
		UsageText: "replay generate -o FILE.parquet [flags] [ID...]\nreplay generate --list",
		Description: `An ID is a task, T01 to T12, or a session shape, S1 to S10; none is all of them. The
same flags give the same file. Its sessions are labelled synthetic: they exercise the
accounting and the gate, and say nothing about real work.

Example:
  replay generate S4 S7 --cache cold --sessions 200 -o large-contexts.parquet`,
		Flags: []cli.Flag{
			&cli.StringFlag{Name: "output", Aliases: []string{"o"}, Usage: "write the traces to `FILE`.parquet"},
			&cli.IntFlag{Name: "sessions", DefaultText: "four of each", Usage: "make `N` sessions in all"},
			&cli.StringFlag{
				Name: "cache", DefaultText: "both",
				Usage: "start sessions in this `STATE`: cold, or warm with the system prompt already cached",
			},
			&cli.StringFlag{Name: "provider", DefaultText: "both", Usage: "record on this `PROVIDER`: anthropic or openai"},
			&cli.Uint64Flag{Name: "seed", Value: 1, Usage: "seed the generator with `N`"},
			&cli.BoolFlag{Name: "list", DisableDefaultText: true, Usage: "print the tasks and shapes, and write nothing"},
		},
		Action: generateAction,
	}
}

func generateAction(c *cli.Context) error {
	name := c.String("output")
	switch {
	case c.Bool("list") && name != "":
		return errors.New("--list writes no file; leave out either it or -o")
	case c.Bool("list"):
		return listScenarios(c.App.Writer)
	case extension(name) != ".parquet":
		return errors.New(`generate needs -o FILE.parquet; "replay generate --list" prints what it can make`)
	case c.IsSet("sessions") && c.Int("sessions") < 1:
		return fmt.Errorf("--sessions %d: ask for 1 or more", c.Int("sessions"))
	}
	source, err := scenarios.Generate(scenarios.Options{
		Scenarios: strings.Fields(strings.ReplaceAll(strings.Join(c.Args().Slice(), " "), ",", " ")),
		Sessions:  c.Int("sessions"), Cache: c.String("cache"), Provider: c.String("provider"), Seed: c.Uint64("seed"),
	})
	if err != nil {
		return err
	}
	if err := writeFile(name, func(w io.Writer) error { return traces.Write(c.Context, w, source) }); err != nil {
		return err
	}
	say(c.App.Writer, "Wrote synthetic traces to %s.", name)
	return nil
}

func listScenarios(w io.Writer) error {
	columns := tabwriter.NewWriter(w, 0, 0, 2, ' ', 0)
	fmt.Fprintln(columns, "Task\tWork\tDifficulty\tAccepted when")
	for _, task := range scenarios.Tasks() {
		difficulty := string(task.Difficulty)
		if task.Critical {
			difficulty += ", critical"
		}
		fmt.Fprintf(columns, "%s\t%s\t%s\t%s\n", task.ID, task.Title, difficulty, task.Accept)
	}
	fmt.Fprintln(columns, "\nShape\tSession\tMust show")
	for _, shape := range scenarios.Shapes() {
		fmt.Fprintf(columns, "%s\t%s\t%s\n", shape.ID, shape.Title, shape.MustShow)
	}
	return columns.Flush()
}
