package main

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"text/tabwriter"

	"github.com/urfave/cli/v2"

	"github.com/replay/replay/model"
	"github.com/replay/replay/model/report"
	"github.com/replay/replay/model/table"
	"github.com/replay/replay/pricebook"
)

func pricesCommand() *cli.Command {
	return &cli.Command{
		Name: "prices", Category: groupSettings,
		Usage:     "list the price book, or print models ready to copy and edit",
		UsageText: "replay prices [flags] [MODEL...]",
		Description: `Lists each model's rates and where they came from, and then how any --prices file differs
from the built-in book. Named models are printed as CSV that --prices reads.

Example:
  replay prices claude-opus-4-6 > mine.csv
  replay prices --prices mine.csv --diff`,
		Flags: append(priceFlags(),
			&cli.BoolFlag{Name: "diff", Category: categoryOutput, DisableDefaultText: true, Usage: "print only what differs from the built-in book"},
			&cli.StringFlag{Name: "format", Category: categoryOutput, Usage: "print as `table`, json or csv (default: table, or csv for named models)"},
		),
		Action: pricesAction,
	}
}

// A priceList is the part of a book that was asked for, as it stands in JSON.
type priceList struct {
	PricesAt    string                 `json:"prices_at"` // a date, or recorded for every period
	Models      []*model.Spec          `json:"models,omitzero"`
	Differences []pricebook.Difference `json:"differences"`
}

func pricesAction(c *cli.Context) error {
	t, err := readTask(c)
	if err != nil {
		return err
	}
	if c.Bool("diff") && !c.IsSet("prices") {
		return errors.New("--diff compares a file with the built-in book; add --prices FILE")
	}
	list, err := listPrices(t, c.Args().Slice())
	if err != nil {
		return err
	}
	for _, note := range t.opts.Input.Notes {
		say(c.App.ErrWriter, "warning: %s", note.Text)
	}
	format := "table"
	if c.Bool("diff") {
		list.Models = nil
	} else if c.NArg() > 0 {
		format = "csv"
	}
	switch format, w := cmp.Or(c.String("format"), format), c.App.Writer; {
	case format == "table":
		list.print(w, c.IsSet("prices"))
		return nil
	case format == "json":
		encoder := json.NewEncoder(w)
		encoder.SetIndent("", "  ")
		return encoder.Encode(list)
	case format != "csv":
		return fmt.Errorf("--format: %w", &model.UnknownNameError{What: "format", Name: format, Valid: []string{"table", "json", "csv"}})
	case c.Bool("diff"):
		return list.writeDifferences(w)
	default:
		return t.opts.Book.WriteCSV(w, c.Args().Slice()...)
	}
}

// listPrices gives the named models, or all, each with the periods that --prices-at asks for.
func listPrices(t *task, names []string) (*priceList, error) {
	opts := t.opts.WithDefaults()
	list := &priceList{PricesAt: cmp.Or(t.PricesAt, opts.PricesAt.String())}
	if len(names) == 0 {
		names = opts.Book.Names()
	}
	listed := map[*model.Spec]bool{}
	for _, name := range names {
		spec := opts.Book.Lookup(name)
		if spec == nil {
			return nil, fmt.Errorf("%w\nTo price it, pass --prices with a CSV file of these lines:\n%s", opts.Book.Unknown(name), pricebook.MissingLine(name))
		}
		if !listed[spec] {
			shown := *spec
			shown.Prices = slices.DeleteFunc(slices.Clone(spec.Prices), func(p model.Price) bool { return !opts.RecordedPrices && !p.Covers(opts.PricesAt) })
			listed[spec], list.Models = true, append(list.Models, &shown)
		}
	}
	list.Differences = append([]pricebook.Difference{}, slices.DeleteFunc(opts.Book.Diff(opts.PricesAt), func(d pricebook.Difference) bool {
		return !listed[opts.Book.Lookup(d.Model)]
	})...)
	return list, nil
}

func (l *priceList) print(w io.Writer, withDifferences bool) {
	var text strings.Builder
	columns := tabwriter.NewWriter(&text, 0, 0, 2, ' ', 0)
	if l.Models != nil {
		l.printModels(columns)
	}
	switch {
	case len(l.Differences) > 0:
		fmt.Fprint(columns, "\nDifferences from the built-in book:\n\nModel\tColumn\tBuilt in\tNow\tSource\n")
		for _, d := range l.Differences {
			fmt.Fprintf(columns, "%s\t%s\t%s\t%s\t%s\n", d.Model, d.Column, cmp.Or(d.Builtin, "-"), cmp.Or(d.Value, "-"), d.Source)
		}
	case withDifferences:
		fmt.Fprint(columns, "\nNo built-in model differs.\n")
	}
	columns.Flush()
	say(w, "%s", strings.TrimSpace(text.String()))
}

func (l *priceList) printModels(w io.Writer) {
	when := "on " + l.PricesAt
	if l.PricesAt == "recorded" {
		when = "in every period"
	}
	fmt.Fprintf(w, "USD per million tokens, %s. A dash is no rate.\n\nModel\tInput\tRead\tWrite\tLong write\tOutput\tPeriod\tSource\n", when)
	row := func(name string, rates model.Rates, period, source string) {
		fmt.Fprint(w, name)
		for _, rate := range rates {
			if rate.Valid {
				fmt.Fprint(w, "\t", rate.Decimal)
			} else {
				fmt.Fprint(w, "\t-")
			}
		}
		fmt.Fprintf(w, "\t%s\t%s\n", period, source)
	}
	for _, spec := range l.Models {
		if len(spec.Prices) == 0 {
			row(spec.Name, model.Rates{}, "", "no price on this day")
		}
		for _, p := range spec.Prices {
			if row(spec.Name, p.Rates, periodOf(&p), p.Source); p.LongAbove > 0 {
				row(report.Sprintf("  above %d tokens", p.LongAbove), p.LongRates, periodOf(&p), p.Source)
			}
		}
	}
}

func periodOf(p *model.Price) string {
	switch {
	case p.From != 0 && p.To != 0:
		return fmt.Sprint(p.From, " to ", p.To)
	case p.From != 0:
		return fmt.Sprint("from ", p.From)
	case p.To != 0:
		return fmt.Sprint("until ", p.To)
	}
	return "any day"
}

func (l *priceList) writeDifferences(w io.Writer) error {
	rows := table.NewWriter(w)
	rows.Text("model", "column", "built_in", "value", "source")
	rows.EndRow()
	for _, d := range l.Differences {
		rows.Text(d.Model, d.Column, d.Builtin, d.Value, d.Source)
		rows.EndRow()
	}
	return rows.Flush()
}
