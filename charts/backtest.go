package charts

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/replay/replay/charts/internal/doc"
	"github.com/replay/replay/charts/internal/plot"
	"github.com/replay/replay/charts/internal/show"
	"github.com/replay/replay/model/report"
)

func backtestPage(b *report.Backtest) *doc.Document {
	d := &doc.Document{Kind: "backtest", Title: "Back-test of the cache model"}
	d.Sheet = doc.SheetOf(slices.Values(slices.Concat(b.Events, b.Compactions)), func(a report.Accuracy) []doc.Cell {
		return accuracyCells(&a, show.MoneyFor())
	})
	if b.Traces.Calls > 0 { // a decision log may come alone
		d.Add(backtestHeadline(b.Events), scope(&b.Traces, &b.Provenance), doc.Charts{biasChart(b.Events)},
			accuracyTable(b.Events))
	}
	d.Add(compactionAccuracy(b.Compactions), conformance(b.Conformance, b.Provenance.Policies),
		doc.Section("Notes", doc.Notes(b.Notes)), provenance(&b.Header, &b.Provenance))
	return d
}

func backtestHeadline(events []report.Accuracy) doc.Headline {
	if len(events) == 0 {
		return doc.Headline{Text: "The cache model cannot be tested on these traces.", Tone: doc.Caution}
	}
	all := events[len(events)-1]
	bias, absolute := all.Pcts()
	return doc.Headline{Text: report.Sprintf("On %s after a real switch or expiry, the cache model is off by %s in "+
		"total, and by %s call by call.",
		show.Count(all.Calls, "call"), show.Signed(bias), show.Percent(absolute))}
}

var eventNames = map[string]string{
	"expiry":         "an expiry",
	"new-model":      "a new model",
	"effort-change":  "a change of effort",
	"return-warm":    "a return, taken as warm",
	"return-cold":    "a return, taken as cold",
	"restart":        "a compaction, first call",
	"restart-and-20": "a compaction, first 21",
	"all":            "any of these",
}

// isTotal reports whether a row adds up all events, or one event on all providers.
func isTotal(a *report.Accuracy) bool { return a.Event == "all" || a.Provider == "all" }

func eventName(a *report.Accuracy) string {
	return cmp.Or(eventNames[a.Event], a.Event) + show.If(!isTotal(a), " ("+a.Provider+")")
}

func accuracyCells(a *report.Accuracy, money show.Money) []doc.Cell {
	bias, absolute := a.Pcts()
	return []doc.Cell{
		doc.Exact("provider", a.Provider),
		doc.Exact("event", a.Event),
		doc.Text("Calls that follow", eventName(a)),
		doc.Int("Calls", a.Calls).CSV("calls"),
		doc.USD("Actual", money, a.ActualUSD).CSV("actual_usd"),
		doc.USD("Predicted", money, a.PredictedUSD).CSV("predicted_usd"),
		doc.Exact("absolute_error_usd", a.ErrorUSD),
		doc.Figure("Bias", show.Signed(bias)),
		doc.Exact("bias_pct", a.BiasPct),
		doc.Percent("Absolute error", absolute),
		doc.Exact("absolute_error_pct", a.ErrorPct),
	}
}

func accuracyTable(events []report.Accuracy) doc.Block {
	if len(events) == 0 {
		return nil
	}
	money := show.MoneyFor(events[len(events)-1].ActualUSD)
	t := doc.NewTable()
	for _, a := range events {
		t.Add(accuracyCells(&a, money)...).Strong = isTotal(&a)
	}
	return doc.Only(doc.Everywhere, t, doc.Asidef("A positive bias is a prediction that was too high. In the "+
		"absolute error, misses do not cancel out."))
}

// compactionAccuracy takes rows of which the last is that of all providers over the longer stretch.
func compactionAccuracy(rows []report.Accuracy) doc.Block {
	if len(rows) == 0 {
		return nil
	}
	bias, absolute := rows[len(rows)-1].Pcts()
	return doc.Section("The model of a compaction",
		doc.Textf("Over the calls that follow a real compaction, it is off by %s in total, and by %s compaction by "+
			"compaction.", show.Signed(bias), show.Percent(absolute)),
		accuracyTable(rows))
}

func biasChart(events []report.Accuracy) *plot.Chart {
	c := &plot.Chart{Kind: plot.StackedBars, Title: "Bias, by what the call follows",
		X: plot.Axis{Title: "Predicted less actual cost (% of actual)", Unit: plot.Percent}}
	s := plot.Series{Color: plot.Nth(0)}
	for i, a := range events {
		c.Y.Labels, c.Totals = append(c.Y.Labels, eventName(&a)), append(c.Totals, show.Signed(a.BiasPct))
		if a.BiasPct != nil {
			s.Points = append(s.Points, plot.Point{X: *a.BiasPct, Y: float64(i),
				Tip: eventName(&a) + "\n" + show.Signed(a.BiasPct) + " on " + show.Count(a.Calls, "call")})
		}
	}
	c.Series = []plot.Series{s}
	return c
}

func conformance(c *report.Conformance, policies policyList) doc.Block {
	if c == nil {
		return nil
	}
	verdict := doc.Paragraph{Tone: doc.Good, Text: report.Sprintf("%s makes the live router's decision on %d of %s (%s).",
		policies.name(c.Policy), c.Agreed, show.Count(c.Turns, "turn"), show.Share(c.Agreed, c.Turns)) +
		show.If(c.Inferred > 0, report.Sprintf(" On %d, the log gives only the direction of Jev's answer.", c.Inferred))}
	if c.Agreed < c.Turns || c.Turns == 0 {
		verdict.Tone = doc.Caution
	}
	decision := func(d report.Decision) string {
		return strings.TrimSpace(d.Tier.String()+" "+d.Effort.String()) + " (" + d.Reason + ")"
	}
	t := doc.NewTable()
	for _, d := range c.Differences {
		t.Add(
			doc.Text("First turns that differ", fmt.Sprintf("%s:%d", d.File, d.Line)),
			doc.Text("Session", d.Session),
			doc.Text("The router", decision(d.Logged)),
			doc.Text(policies.name(c.Policy), decision(d.Policy)),
		)
	}
	return doc.Section("Conformance to the live router", verdict, t)
}
