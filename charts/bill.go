package charts

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"github.com/replay/replay/charts/internal/doc"
	"github.com/replay/replay/charts/internal/plot"
	"github.com/replay/replay/charts/internal/show"
	"github.com/replay/replay/model"
	"github.com/replay/replay/model/report"
)

// A bill is the record of "replay bill", on its way to a page.
type bill struct {
	*report.Bill
	money show.Money
}

// The most rows in a chart, on a first screen (a month of days, or a large team), and in any table.
const chartedRows, firstRows, tabledRows = 12, 40, 500

func billPage(record *report.Bill) *doc.Document {
	b := bill{record, show.MoneyFor(record.Total.KnownUSD)}
	if b.Change != nil {
		b.money = show.MoneyFor(b.Total.KnownUSD, b.Change.Before.KnownUSD)
	}
	d := &doc.Document{Kind: "bill", Title: "Bill"}
	d.Sheet = doc.SheetOf(slices.Values(b.Rows), func(row report.BillRow) []doc.Cell { return b.cells(b.By, &row) })

	// A first screen has room for one more table: that of the change, of the dearest, or of the rows asked for.
	byDefault := slices.Equal(b.By, []string{"month"})
	d.Add(b.headline(), b.budget(), b.projection(), b.change())
	if b.Change == nil || !byDefault {
		d.Add(doc.Only(doc.FirstScreen, b.someOfTheRows(firstRows)))
	}
	if b.Change == nil && byDefault {
		d.Add(doc.Only(doc.FirstScreen, b.dearestOfEach()))
	}
	by := show.List(b.By)
	charts := doc.Charts{b.causeChart("The bill, by "+by, b.By, b.someRows(chartedRows)), b.dayChart()}
	d.Add(
		doc.Details(doc.Section("By "+by, charts, b.someOfTheRows(tabledRows))),
		b.logged(),
		doc.Asidef("These are API prices, on each call's own day; a subscription costs otherwise."),
		doc.Only(doc.FirstScreen, doc.Asidef("--details says more.")),
		doc.Warnings(b.Notes),
		doc.Details(b.causes(), b.dearest(), doc.Section("Notes", doc.Remarks(b.Notes)), provenance(&b.Header, &b.Provenance)),
	)
	return d
}

func (b bill) cost(s *report.Spending) string { return b.costWith(s, estimateOf(s)) }

func (b bill) costWith(s *report.Spending, estimate *report.CostEstimate) string {
	return costInOneFigure(b.money, report.ArmCost{USD: s.USD, KnownUSD: s.KnownUSD}, estimate)
}

func estimateOf(s *report.Spending) *report.CostEstimate {
	return usableEstimate(s.Estimate, s.UnpricedTokensPct)
}

// span gives "from 2026-11-01 to 2026-11-30" or "on 2026-11-01", or nothing if there is no date.
func (b bill) span(first, last model.Time) string {
	day := func(t model.Time) string { return t.UTC().In(zoneOf(&b.Provenance)).Format(time.DateOnly) }
	switch {
	case last == 0:
		return ""
	case day(first) == day(last):
		return " on " + day(first)
	}
	return " from " + day(first) + " to " + day(last)
}

// subject names the calls that are billed.
func (b bill) subject() string {
	where := whereInWords(b.Provenance.Where)
	return show.Count(b.Total.Sessions, "session") + show.If(where != "", " with "+where) +
		b.span(b.Traces.First, b.Traces.Last)
}

func (b bill) headline() doc.Block {
	text := b.subject() + " cost " + b.cost(&b.Total)
	switch {
	case b.cost(&b.Total) == show.Unknown:
		text = "The cost of " + b.subject() + " is UNKNOWN."
	case b.Change != nil:
		text = b.bothBills()
	case len(b.Total.Causes) > 0 && b.Total.KnownUSD.Sign() > 0:
		main := b.Total.Causes[0]
		text += ", " + show.Rough(new(100*main.USD.Float()/b.Total.KnownUSD.Float())) + " of it for " +
			causeOf(main.Name).name + "."
	default:
		text += "."
	}
	caveats := leftOut(&b.Total, "")
	if b.Change != nil {
		before, after := b.sideNames()
		caveats = leftOut(&b.Total, " ("+lowerFirst(after)+")") + leftOut(&b.Change.Before, " ("+lowerFirst(before)+")")
	}
	if n := b.Traces.SyntheticSessions; n > 0 {
		caveats += report.Sprintf(" %d of the sessions are synthetic.", n)
	}
	return doc.Only(doc.Everywhere, doc.Headline{Text: text}, b.largestFactor(),
		doc.Paragraph{Tone: doc.Caution, Text: strings.TrimSpace(caveats)})
}

// leftOut says what a cost lacks, even with its estimate. It has a space before it.
func leftOut(s *report.Spending, side string) string {
	var parts []string
	if s.UnpricedCalls > 0 {
		parts = append(parts, show.Count(s.UnpricedCalls, "call")+" without a price or a token count")
	}
	if s.Incomplete {
		parts = append(parts, "any calls that are missing from the input")
	}
	return show.If(len(parts) > 0, " Not counted in full"+side+": "+strings.Join(parts, ", and ")+".") +
		show.If(muchIsUnpriced(s.UnpricedTokensPct),
			" Calls with no price hold "+show.Rough(s.UnpricedTokensPct)+" of the tokens.")
}

func (b bill) budget() doc.Block {
	if b.Budget == nil {
		return nil
	}
	money := show.MoneyFor(b.Budget.USD, b.Total.KnownUSD)
	limit, left := money.USD(b.Budget.USD), b.Budget.USD.Sub(b.Total.Likely())
	margin := func(amount model.USD, bound string) string {
		if estimateOf(&b.Total) != nil {
			return "about " + show.RoughUSD(amount)
		}
		if b.Total.Estimate != nil {
			return show.RoughUSD(amount) + " or more"
		}
		return show.If(b.Total.USD == nil, bound) + money.USD(amount)
	}
	switch b.Budget.Outcome {
	case report.Failed:
		return doc.Paragraph{
			Tone: doc.Bad, Text: "It is over the budget of " + limit + " by " + margin(left.Times(-1), "at least ") + ".",
		}
	case report.Passed:
		return doc.Paragraph{
			Tone: doc.Good, Text: "It is within the budget of " + limit + ", with " + margin(left, "at most ") + " left.",
		}
	}
	return doc.Paragraph{Tone: doc.Caution, Text: "The budget of " + limit +
		" cannot be checked: it holds only if what is not counted cost less than " + money.USD(left) + "."}
}

func (b bill) projection() doc.Block {
	p := b.Projection
	if p == nil || b.Total.KnownUSD.Sign() == 0 {
		return nil
	}
	over := b.Budget != nil && b.Budget.Outcome != report.Failed && b.Budget.USD.Less(p.USD)
	end := show.RoughUSD(p.USD)
	if over && end == show.RoughUSD(b.Budget.USD) {
		end = b.money.USD(p.USD) // rounded, it would seem to keep the budget
	}
	text := report.Sprintf("With %s to go, %s is on course for about %s%s%s.", show.Count(p.DaysLeft, "day"), p.Month, end,
		show.If(b.Total.USD == nil && estimateOf(&b.Total) == nil, " or more"), show.If(over, ", which is over the budget"))
	if p.WholeDays < 7 {
		text += " That rests on less than a week."
	}
	return doc.Paragraph{Text: text, Tone: doc.Tone(show.If(over, string(doc.Caution)))}
}

func (b bill) logged() doc.Block {
	l := b.Traces.Logged
	if l == nil {
		return nil
	}
	money := show.MoneyFor(l.LoggedUSD, l.RecordedUSD)
	verdict := "the same"
	if l.DifferingCalls > 0 {
		verdict = money.USD(l.RecordedUSD)
	}
	return doc.Textf("The input gives its own cost for %s: %s. Priced here, that is %s.", show.Count(l.Calls, "call"),
		money.USD(l.LoggedUSD), verdict)
}

func valueInWords(value string) string { return cmp.Or(value, "(none)") }

// csvKeys are the columns of CSV that a label of the same name must not be mistaken for.
var csvKeys = []string{"usd", "known_usd", "estimate_usd", "sessions", "calls", "unpriced_calls", "cached_pct", "main_cause"}

func (b bill) cells(keys []string, row *report.BillRow) (cells []doc.Cell) {
	for _, key := range keys {
		column := key + show.If(slices.Contains(csvKeys, key), "_label")
		cells = append(cells, doc.Text(upperFirst(key), valueInWords(row.Keys[key])), doc.Exact(column, row.Keys[key]))
	}
	var estimate *model.USD
	if row.Estimate != nil {
		estimate = &row.Estimate.USD
	}
	t := &row.Tokens
	var cause string
	if len(row.Causes) > 0 {
		cause = row.Causes[0].Name
	}
	return append(cells,
		doc.Figure("Cost", b.cost(&row.Spending)),
		doc.Exact("usd", row.USD), doc.Exact("known_usd", row.KnownUSD), doc.Exact("estimate_usd", estimate),
		doc.Int("Sessions", row.Sessions).CSV("sessions"),
		doc.Int("Calls", row.Calls).CSV("calls"),
		doc.Exact("unpriced_calls", row.UnpricedCalls),
		doc.Figure("Cached", show.Share(t.CacheRead, t.Uncached+t.CacheRead+t.CacheWrite)),
		doc.Exact("cached_pct", row.CachedPct),
		doc.Text("Main cause", causeOf(cause).name), doc.Exact("main_cause", cause),
	)
}

func (b bill) table(keys []string, rows []report.BillRow) *doc.Table {
	t := doc.NewTable()
	for i := range rows {
		t.Add(b.cells(keys, &rows[i])...)
	}
	return t
}

func (b bill) runsInTime() bool {
	return len(b.By) > 0 && slices.Contains([]string{"day", "week", "month"}, b.By[0])
}

// someRows gives the latest rows where time comes first, and otherwise the dearest.
func (b bill) someRows(most int) []report.BillRow {
	if b.runsInTime() {
		return b.Rows[max(0, len(b.Rows)-most):]
	}
	return b.Rows[:min(most, len(b.Rows))]
}

func (b bill) someOfTheRows(most int) doc.Block {
	rows := b.someRows(most)
	var rest doc.Block
	if hidden := len(b.Rows) - len(rows); hidden > 0 {
		rest = doc.Asidef("Not shown: %s. CSV and JSON hold them all.",
			show.Count(hidden, show.If(b.runsInTime(), "earlier ")+"row"))
	}
	return doc.Only(doc.Everywhere, b.table(b.By, rows), rest)
}

// dearestOfEach names the dearest values of each key that has several.
func (b bill) dearestOfEach() doc.Block {
	const most = 2
	t := doc.NewTable()
	for _, d := range b.Dearest {
		for i := 0; d.Values > 1 && i < min(most, len(d.Rows)); i++ {
			row := &d.Rows[i]
			t.Add(
				doc.Text("Dearest", d.Key+"s").If(i == 0), doc.Text("Which", valueInWords(row.Keys[d.Key])),
				doc.Figure("Cost", b.cost(&row.Spending)),
				doc.Figure("Share", show.Share(row.Likely().Float(), b.Total.Likely().Float())),
			)
		}
	}
	return t
}

func (b bill) dearest() doc.Block {
	const inChart = 6
	var charts doc.Charts
	var tables []doc.Block
	for _, d := range b.Dearest {
		if keys := []string{d.Key}; d.Values > 1 && !slices.Equal(keys, b.By) {
			charts = append(charts, b.causeChart("The dearest "+d.Key+"s", keys, d.Rows[:min(inChart, len(d.Rows))]))
			tables = append(tables, b.table(keys, d.Rows))
		}
	}
	return doc.Section("The dearest of each", charts, doc.Only(doc.Terminal, tables...), doc.Fold("As tables", tables...))
}

func (b bill) causes() doc.Block {
	t := doc.NewTable()
	for _, c := range b.Total.Causes {
		words := causeOf(c.Name)
		t.Add(
			doc.Text("Cause", upperFirst(words.name)), doc.USD("Known cost", b.money, c.USD),
			doc.Figure("Share", show.Share(c.USD.Float(), b.Total.KnownUSD.Float())), doc.Text("What it is", words.about),
		).Color = words.color
	}
	var estimate doc.Block
	if e := b.Total.Estimate; e != nil {
		estimate = doc.Asidef("The logs show %s. With the outputs and compactions that they lack, the cost is about %s, "+
			"and unlikely above %s.",
			b.money.USD(b.Total.KnownUSD), show.RoughUSD(e.USD), show.RoughUSD(e.HighUSD))
	}
	return doc.Section("What it went on", t, estimate)
}

// causeChart has a bar for each row, split by cause.
func (b bill) causeChart(title string, keys []string, rows []report.BillRow) *plot.Chart {
	c := &plot.Chart{Kind: plot.StackedBars, Title: title, X: plot.Axis{Title: "Cost (USD)", Unit: plot.Dollars}}
	if slices.Equal(keys, b.By) && len(rows) < len(b.Rows) {
		c.Caption = report.Sprintf("The %s %d of %d rows.",
			cmp.Or(show.If(b.runsInTime(), "latest"), "first"), len(rows), len(b.Rows))
	}
	for i := range rows {
		var names []string
		for _, key := range keys {
			names = append(names, valueInWords(rows[i].Keys[key]))
		}
		c.Y.Labels, c.Totals = append(c.Y.Labels, strings.Join(names, ", ")), append(c.Totals, b.cost(&rows[i].Spending))
	}
	for _, words := range spendCauses {
		s := plot.Series{Name: upperFirst(words.name), Color: words.color}
		for y := range rows {
			if i := slices.IndexFunc(rows[y].Causes, func(c report.SpendCause) bool { return c.Name == words.code }); i >= 0 {
				amount := rows[y].Causes[i].USD
				s.Points = append(s.Points, plot.Point{
					X: amount.Float(), Y: float64(y), Tip: c.Y.Labels[y] + "\n" + s.Name + ": " + b.money.USD(amount),
				})
			}
		}
		if len(s.Points) > 0 {
			c.Series = append(c.Series, s)
		}
	}
	estimates := plot.Series{Name: "Not logged, and estimated", Color: plot.Faint}
	for y := range rows {
		if amount := rows[y].Likely().Sub(rows[y].KnownUSD); amount.Sign() > 0 {
			tip := c.Y.Labels[y] + "\n" + estimates.Name + ": " + show.RoughUSD(amount)
			estimates.Points = append(estimates.Points, plot.Point{X: amount.Float(), Y: float64(y), Tip: tip})
		}
	}
	if len(estimates.Points) > 0 {
		c.Series = append(c.Series, estimates)
	}
	return c
}

func (b bill) dayChart() *plot.Chart {
	const most = 92
	if len(b.Days) < 2 {
		return nil
	}
	last := b.Days[len(b.Days)-1].Day
	first := max(b.Days[0].Day, last-most+1)
	c := &plot.Chart{
		Kind: plot.GroupedBars, Title: "Each day's cost",
		Caption: show.If(first > b.Days[0].Day, report.Sprintf("The last %d days.", most)),
		X:       plot.Axis{Title: "Day (" + zoneOf(&b.Provenance).String() + ")"},
		Y:       plot.Axis{Title: "Cost (USD)", Unit: plot.Dollars},
		Series:  []plot.Series{{Color: causeOf("new-input").color}},
	}
	if b.Total.Estimate != nil {
		c.Y.Title = "Cost, with its estimate (USD)"
	}
	for day := first; day <= last; day++ {
		c.X.Labels = append(c.X.Labels, day.String())
	}
	for _, d := range b.Days {
		if first <= d.Day && d.Day <= last {
			point := plot.Point{X: float64(d.Day - first), Y: d.USD.Float(), Tip: d.Day.String() + "\n" + b.money.USD(d.USD)}
			c.Series[0].Points = append(c.Series[0].Points, point)
		}
	}
	return c
}
