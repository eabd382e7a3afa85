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
	d.Sheet.Columns = []string{"provider", "event", "calls", "actual_usd", "predicted_usd", "absolute_error_usd", "bias_pct", "absolute_error_pct"}
	for _, a := range slices.Concat(b.Events, b.Compactions) {
		d.Sheet.Add(a.Provider, a.Event, a.Calls, a.ActualUSD, a.PredictedUSD, a.ErrorUSD, a.BiasPct, a.ErrorPct)
	}
	if b.Traces.Calls > 0 { // a decision log may come alone
		d.Add(backtestHeadline(b.Events), scope(&b.Traces, &b.Provenance), doc.Charts{biasChart(b.Events)}, accuracyTable(b.Events))
	}
	d.Add(compactionAccuracy(b.Compactions), conformance(b.Conformance, b.Provenance.Policies), doc.Section("Notes", doc.Notes(b.Notes)), provenance(&b.Header, &b.Provenance))
	return d
}

func backtestHeadline(events []report.Accuracy) doc.Headline {
	if len(events) == 0 {
		return doc.Headline{Text: "The cache model cannot be tested on these traces.", Tone: doc.Caution}
	}
	all := events[len(events)-1]
	return doc.Headline{Text: report.Sprintf("On %s after a real switch or expiry, the cache model is off by %s in total, and by %s call by call.",
		show.Count(all.Calls, "call"), show.Signed(all.BiasPct), show.Percent(all.ErrorPct))}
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

func accuracyTable(events []report.Accuracy) doc.Block {
	if len(events) == 0 {
		return nil
	}
	money := show.MoneyFor(events[len(events)-1].ActualUSD)
	t := doc.NewTable("Calls that follow", "Calls", "Actual", "Predicted", "Bias", "Absolute error")
	for _, a := range events {
		t.Add(eventName(&a), show.Int(a.Calls), money.USD(a.ActualUSD), money.USD(a.PredictedUSD), show.Signed(a.BiasPct), show.Percent(a.ErrorPct)).Strong = isTotal(&a)
	}
	return doc.Only(doc.Everywhere, t, doc.Asidef("A positive bias is a prediction that was too high. In the absolute error, misses do not cancel out."))
}

// compactionAccuracy takes rows of which the last is that of all providers over the longer stretch.
func compactionAccuracy(rows []report.Accuracy) doc.Block {
	if len(rows) == 0 {
		return nil
	}
	all := rows[len(rows)-1]
	return doc.Section("The model of a compaction",
		doc.Textf("Over the calls that follow a real compaction, it is off by %s in total, and by %s compaction by compaction.", show.Signed(all.BiasPct), show.Percent(all.ErrorPct)),
		accuracyTable(rows))
}

func biasChart(events []report.Accuracy) *plot.Chart {
	c := &plot.Chart{Kind: plot.StackedBars, Title: "Bias, by what the call follows", X: plot.Axis{Title: "Predicted less actual cost (% of actual)", Unit: plot.Percent}}
	s := plot.Series{Color: plot.Nth(0)}
	for i, a := range events {
		c.Y.Labels, c.Totals = append(c.Y.Labels, eventName(&a)), append(c.Totals, show.Signed(a.BiasPct))
		if a.BiasPct != nil {
			s.Points = append(s.Points, plot.Point{X: *a.BiasPct, Y: float64(i), Tip: eventName(&a) + "\n" + show.Signed(a.BiasPct) + " on " + show.Count(a.Calls, "call")})
		}
	}
	c.Series = []plot.Series{s}
	return c
}

func conformance(c *report.Conformance, policies cast) doc.Block {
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
	t := doc.NewTable("First turns that differ", "Session", "The router", policies.name(c.Policy))
	for _, d := range c.Differences {
		t.Add(fmt.Sprintf("%s:%d", d.File, d.Line), d.Session, decision(d.Logged), decision(d.Policy))
	}
	return doc.Section("Conformance to the live router", verdict, t)
}
