package main

import (
	"cmp"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"
	"text/tabwriter"
	"time"

	"github.com/shopspring/decimal"

	"github.com/replay/replay/model"
	"github.com/replay/replay/model/report"
	"github.com/replay/replay/pricebook"
)

func (l *priceList) print(w io.Writer, withDifferences bool) {
	var text strings.Builder
	columns := tabwriter.NewWriter(&text, 0, 0, 2, ' ', 0)
	if l.Models != nil {
		l.printModels(columns)
	}
	if l.Providers != nil {
		l.printProviders(columns)
	}
	switch {
	case len(l.Differences) > 0:
		fmt.Fprint(columns, "\nDifferences from the built-in book:\n\nModel\tColumn\tBuilt in\tNow\tSource\n")
		for _, d := range l.Differences {
			fmt.Fprintf(columns, "%s\t%s\t%s\t%s\t%s\n", subjectOf(&d), d.Column, cmp.Or(d.Builtin, "-"), cmp.Or(d.Value, "-"), d.Source)
		}
	case withDifferences:
		fmt.Fprint(columns, "\nNo built-in model differs.\n")
	}
	columns.Flush()
	fmt.Fprintln(w, printable(strings.TrimSpace(text.String())))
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
			row(spec.Name, p.Rates, periodOf(&p), p.Source)
			for _, band := range p.Bands()[1:] {
				row(report.Sprintf("  above %d tokens", band.Above), band.Rates, periodOf(&p), p.Source)
			}
			if p.Hourly() {
				for _, hours := range p.Terms.Hours {
					row(fmt.Sprintf("  %s UTC", hours), p.Rates.Scale(hours.Factor), periodOf(&p), p.Source)
				}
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

// subjectOf names the model or the provider that differs.
func subjectOf(d *pricebook.Difference) string { return cmp.Or(d.Model, "provider "+d.Provider) }

func (l *priceList) printProviders(w io.Writer) {
	fmt.Fprint(w, "Provider\tLifetime\tA read renews\tWrites billed\tImplicit\tShortest cached\tWeb search\n")
	yes := map[bool]string{true: "yes", false: "no"}
	for _, p := range l.Providers {
		lifetime, shortest, search := lifetimeText(p.ShortLifetime), "-", "UNKNOWN"
		if p.LongLifetime != p.ShortLifetime {
			lifetime += " or " + lifetimeText(p.LongLifetime)
		}
		if p.MinCached > 0 {
			shortest = report.Sprintf("%d tokens", p.MinCached)
		}
		if p.WebSearch != nil {
			search = "$" + p.WebSearch.String()
		}
		fmt.Fprintf(w, "%s\t%s\t%s\t%s\t%s\t%s\t%s\n", p.Name, lifetime, yes[!p.FixedExpiry], yes[!p.WritesAsInput], yes[p.ImplicitCache], shortest, search)
	}
	for _, p := range l.Providers {
		lines := slices.DeleteFunc([]string{multipliersText("Service tiers", p.Services), multipliersText("Regions", p.Regions), p.Note},
			func(line string) bool { return line == "" })
		if len(lines) > 0 {
			fmt.Fprintf(w, "\n%s\n  %s\n", p.Name, strings.Join(lines, "\n  "))
		}
	}
}

func lifetimeText(lifetime time.Duration) string {
	if lifetime%time.Hour == 0 {
		return fmt.Sprintf("%d h", lifetime/time.Hour)
	}
	return fmt.Sprintf("%.4g min", lifetime.Minutes())
}

func multipliersText(title string, factors map[string]decimal.Decimal) string {
	if len(factors) == 0 {
		return ""
	}
	var pairs []string
	for _, name := range slices.Sorted(maps.Keys(factors)) {
		pairs = append(pairs, name+" x "+factors[name].String())
	}
	return title + ": " + strings.Join(pairs, ", ")
}
