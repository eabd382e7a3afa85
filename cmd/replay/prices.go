package main

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"slices"

	"github.com/urfave/cli/v2"

	"github.com/replay/replay/charts"
	"github.com/replay/replay/model"
	"github.com/replay/replay/model/table"
	"github.com/replay/replay/pricebook"
)

func pricesCommand() *cli.Command {
	return &cli.Command{
		Name:      "prices",
		Usage:     "list the price book, or print models ready to copy and edit",
		UsageText: "replay prices [flags] [MODEL...]",
		Description: `Lists each model's rates and where they came from, and then how any --prices file differs
from the built-in book. Named models are printed as CSV that --prices reads.
--providers lists each provider's cache and billing rules instead.

Example:
  replay prices claude-opus-4-6 > mine.csv
  replay prices --prices mine.csv --diff`,
		Flags: append(priceFlags(),
			&cli.BoolFlag{
				Name: "diff", Category: categoryOutput, DisableDefaultText: true,
				Usage: "print only what differs from the built-in book",
			},
			&cli.BoolFlag{
				Name: "providers", Category: categoryOutput, DisableDefaultText: true,
				Usage: "list the providers' cache and billing rules",
			},
			&cli.StringFlag{
				Name: "format", Category: categoryOutput,
				Usage: "print in this `FORMAT`: table, json or csv (default: table, or csv for named models)",
			},
		),
		Action: pricesAction,
	}
}

// A priceList is the part of a book that was asked for, as it stands in JSON.
type priceList struct {
	PricesAt    string                 `json:"prices_at"` // a date, or recorded for every period
	Models      []*model.Spec          `json:"models,omitzero"`
	Providers   []model.Provider       `json:"providers,omitzero"`
	Differences []pricebook.Difference `json:"differences"`
}

func pricesAction(c *cli.Context) error {
	t, err := newTask(c)
	if err != nil {
		return err
	}
	if c.Bool("diff") && !c.IsSet("prices") {
		return errors.New("--diff compares a file with the built-in book; add --prices FILE")
	}
	if c.Bool("providers") && c.NArg() > 0 {
		return errors.New("--providers lists every provider, and takes no names; leave out the one or the others")
	}
	list, err := listPrices(t, c.Args().Slice())
	if err != nil {
		return err
	}
	for _, note := range t.engine.Input.Notes {
		say(c.App.ErrWriter, "warning: %s", note.Text)
	}
	format := "table"
	switch {
	case c.Bool("diff"):
		list.Models = nil
	case c.Bool("providers"):
		list.Models, list.Providers = nil, t.engine.Book.Rules()
		list.Differences = slices.DeleteFunc(list.Differences, func(d pricebook.Difference) bool { return d.Provider == "" })
	case c.NArg() > 0:
		format = "csv"
	}
	switch format, w := cmp.Or(c.String("format"), format), c.App.Writer; {
	case format == "table":
		return list.print(w, c.IsSet("prices") && list.Providers == nil)
	case format == "json":
		encoder := json.NewEncoder(w)
		encoder.SetIndent("", "  ")
		return encoder.Encode(list)
	case format != "csv":
		return fmt.Errorf("--format: %w",
			&model.UnknownNameError{What: "format", Name: format, Valid: []string{"table", "json", "csv"}})
	case c.Bool("diff"):
		return list.writeDifferences(w)
	case c.Bool("providers"):
		return t.engine.Book.WriteRulesCSV(w)
	default:
		return t.engine.Book.WriteCSV(w, c.Args().Slice()...)
	}
}

// listPrices gives the named models, or all, each with the periods that --prices-at asks for.
func listPrices(t *task, names []string) (*priceList, error) {
	opts := t.engine.WithDefaults()
	list := &priceList{PricesAt: cmp.Or(t.String("prices-at"), opts.PricesAt.String())}
	if len(names) == 0 {
		names = opts.Book.Names()
	}
	listed := map[*model.Spec]bool{}
	for _, name := range names {
		spec := opts.Book.Lookup(name)
		if spec == nil {
			return nil, fmt.Errorf("%w\nTo price it, pass --prices with a CSV file of these lines:\n%s",
				opts.Book.Unknown(name), pricebook.MissingLine(name))
		}
		if !listed[spec] {
			shown := *spec
			shown.Prices = slices.DeleteFunc(slices.Clone(spec.Prices), func(p model.Price) bool {
				return !opts.RecordedPrices && !p.Covers(opts.PricesAt)
			})
			listed[spec], list.Models = true, append(list.Models, &shown)
		}
	}
	all := opts.Book.Diff(opts.PricesAt)
	list.Differences = append([]pricebook.Difference{}, slices.DeleteFunc(all, func(d pricebook.Difference) bool {
		if d.Provider != "" {
			return !slices.ContainsFunc(list.Models, func(spec *model.Spec) bool { return spec.Provider.Name == d.Provider })
		}
		return !listed[opts.Book.Lookup(d.Model)]
	})...)
	return list, nil
}

func (l *priceList) writeDifferences(w io.Writer) error {
	rows := table.NewWriter(w)
	rows.Text("model", "column", "built_in", "value", "source")
	rows.EndRow()
	for _, d := range l.Differences {
		rows.Text(subjectOf(&d), d.Column, d.Builtin, d.Value, d.Source)
		rows.EndRow()
	}
	return rows.Flush()
}

func (l *priceList) print(w io.Writer, compared bool) error {
	shown := charts.Prices{At: l.PricesAt, Models: l.Models, Providers: l.Providers, Compared: compared}
	for _, d := range l.Differences {
		shown.Differences = append(shown.Differences,
			charts.PriceDifference{
				Subject: subjectOf(&d), Column: d.Column, Builtin: d.Builtin, Value: d.Value, Source: d.Source,
			})
	}
	return charts.WritePrices(w, shown)
}

// subjectOf names the model or the provider that differs.
func subjectOf(d *pricebook.Difference) string { return cmp.Or(d.Model, "provider "+d.Provider) }
