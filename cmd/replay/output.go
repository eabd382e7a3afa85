package main

import (
	"bufio"
	"bytes"
	"fmt"
	"io"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/urfave/cli/v2"

	"github.com/replay/replay/charts"
	"github.com/replay/replay/model"
	"github.com/replay/replay/model/report"
	"github.com/replay/replay/model/table"
)

const categoryOutput = "Output"

func formatFlag() cli.Flag {
	return &cli.StringFlag{
		Name: "format", Value: "table", Category: categoryOutput,
		Usage: "print in this `FORMAT`: table, json, markdown or csv",
	}
}

func outputFlags() []cli.Flag {
	return []cli.Flag{
		formatFlag(),
		&cli.BoolFlag{
			Name: "details", Category: categoryOutput, DisableDefaultText: true,
			Usage: "print all that is known, not only the first screen",
		},
		&cli.StringSliceFlag{
			Name: "output", Aliases: []string{"o"}, Category: categoryOutput,
			Usage: "also write the report to `FILE`: .html, .md, .json or .csv",
		},
		&cli.StringFlag{
			Name: "echarts", Category: categoryOutput,
			Usage: "inline this ECharts script `FILE`, so that HTML charts are interactive offline",
		},
	}
}

var formatsByExtension = map[string]charts.Format{
	".html": charts.HTML, ".md": charts.Markdown, ".json": charts.JSON, ".csv": charts.CSV,
}

func printFormat(c *cli.Context) (charts.Format, error) {
	valid := []string{string(charts.Table), string(charts.JSON), string(charts.Markdown), string(charts.CSV)}
	if !slices.Contains(valid, c.String("format")) {
		return "", fmt.Errorf("--format: %w", &model.UnknownNameError{What: "format", Name: c.String("format"), Valid: valid})
	}
	return charts.Format(c.String("format")), nil
}

// An output is where a command's report goes. Its files are opened before the work starts,
// so that a bad path fails at once, and are published together once all are whole.
type output struct {
	c       *cli.Context
	format  charts.Format
	options charts.Options
	reports []*draft // in the formats that their extensions name
	drafts  []*draft // the reports, and any other files
	inputs  []string
}

// openOutput reads the flags of outputFlags. The caller must close the output.
func openOutput(c *cli.Context) (_ *output, err error) {
	o := &output{c: c, inputs: slices.Concat(c.Args().Slice(), c.StringSlice("prices"), []string{c.String("calibration")})}
	if o.format, err = printFormat(c); err != nil {
		return nil, err
	}
	o.options.Details = c.Bool("details")
	if script := c.String("echarts"); script != "" {
		if o.options.ECharts, err = readFile(script, readECharts); err != nil {
			return nil, fmt.Errorf("--echarts: %w", err)
		}
	}
	for _, name := range c.StringSlice("output") {
		if formatsByExtension[extension(name)] == "" {
			o.close()
			return nil, fmt.Errorf("-o %s: %w", name,
				&model.UnknownNameError{
					What: "extension", Name: extension(name), Valid: slices.Sorted(maps.Keys(formatsByExtension)),
				})
		}
		d, err := o.create(name)
		if err != nil {
			o.close()
			return nil, err
		}
		o.reports = append(o.reports, d)
	}
	return o, nil
}

// echartsBuild matches the browser build of any release of ECharts, from its opening comment or
// code to its last bracket. So an error page, a module and a download that was cut short do not.
var echartsBuild = regexp.MustCompile(`(?s)^\s*[/!(].*?\.echarts ?= ?\{\}.*_echarts_instance_.*\}\)+;?\s*(//#[^\n]*\s*)?$`)

func readECharts(r io.Reader, name string) ([]byte, error) {
	script, err := readAll(table.Decode(r), name)
	// The library's reduced builds would leave the heat maps blank.
	hasHeatMaps := bytes.Contains(script, []byte("series.heatmap"))
	if err == nil && (!hasHeatMaps || !echartsBuild.Match(script)) {
		return nil, fmt.Errorf(`%s is not the ECharts script, or is not whole; `+
			`give dist/echarts.min.js from the archive that "npm pack echarts@5.6.0" fetches`, name)
	}
	return script, err
}

func extension(name string) string { return strings.ToLower(filepath.Ext(name)) }

// create adds a file that is published with the reports.
func (o *output) create(name string) (*draft, error) {
	d, err := newDraft(name)
	if err == nil {
		o.drafts = append(o.drafts, d)
	}
	return d, err
}

// attach writes the file that a flag names, if it is set, to be published with the reports.
func (o *output) attach(flag string, write func(io.Writer) error) error {
	if o.c.String(flag) == "" {
		return nil
	}
	d, err := o.create(o.c.String(flag))
	if err != nil {
		return err
	}
	if err := write(d); err != nil {
		return d.failed(err)
	}
	return nil
}

func (o *output) close() {
	for _, d := range o.drafts {
		d.discard()
	}
}

// write seals a record and emits it. A table ends in its own warnings. After any other format
// they go to standard error, where a person will see them.
func (o *output) write(record report.Record, notes []report.Note) error {
	report.Seal(record, version)
	if err := o.emit(record); err != nil || o.format == charts.Table {
		return err
	}
	for _, note := range notes {
		if note.Warning {
			sayNote(o.c.App.ErrWriter, note)
		}
	}
	return nil
}

// emit writes a sealed record to the files, and then prints it.
func (o *output) emit(record report.Record) error {
	if err := o.save(record); err != nil {
		return err
	}
	options := o.options
	options.Width, options.Color = terminalWidth(o.c.App.Writer)
	options.Color = options.Color && os.Getenv("NO_COLOR") == ""
	stdout := bufio.NewWriter(o.c.App.Writer)
	if err := charts.Write(stdout, record, o.format, options); err != nil {
		return err
	}
	return stdout.Flush()
}

func (o *output) save(record report.Record) error {
	for _, d := range o.reports {
		if err := charts.Write(d, record, formatsByExtension[extension(d.name)], o.options); err != nil {
			return d.failed(err)
		}
	}
	for _, d := range o.drafts {
		if err := refuseInput(d.name, o.inputs); err != nil {
			return err
		}
		if err := d.finish(); err != nil {
			return err
		}
	}
	if err := o.c.Err(); err != nil {
		return err
	}
	for _, d := range o.drafts {
		if err := d.publish(); err != nil {
			return err
		}
	}
	return nil
}

// refuseInput keeps a result from replacing a file that it was made from.
func refuseInput(name string, inputs []string) error {
	target, err := os.Stat(name)
	if err == nil && slices.ContainsFunc(inputs, func(input string) bool {
		info, err := os.Stat(input)
		return err == nil && os.SameFile(info, target)
	}) {
		return fmt.Errorf("%s is also an input, and would be lost; write to another file", name)
	}
	return nil
}
