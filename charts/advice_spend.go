package charts

import (
	"cmp"
	"slices"

	"github.com/replay/replay/charts/internal/doc"
	"github.com/replay/replay/charts/internal/plot"
	"github.com/replay/replay/charts/internal/show"
	"github.com/replay/replay/model"
	"github.com/replay/replay/model/report"
)

// A causeWords is a cause of spending as people see it.
type causeWords struct {
	code, name, about string
	color             plot.Color
}

// spendCauses has the work itself in blues, what was paid for twice in warm colours, and the rest in others.
var spendCauses = []causeWords{
	{"carrying-context", "carrying context", "reading the conversation again from the cache", "#9cc0dd"},
	{"new-input", "new input", "prompts, files and tool results, first sent", "#5b7fa6"},
	{"output", "output", "what the model wrote, with its reasoning", "#2f3e55"},
	{"rebuild-after-expiry", "rebuilds after a pause", "the cache had expired", "#d9734e"},
	{"rebuild-after-switch", "rebuilds after a switch", "another model or effort has another cache", "#a8442c"},
	{"rebuild-after-compaction-or-edit", "rebuilds after a compaction or edit", "the history had changed", "#e8b05c"},
	{"unexplained-misses", "unexplained misses", "the cache should have been warm", "#8c5f7d"},
	{"long-context-surcharge", "long-context surcharges", "higher rates above a size of prompt", "#7a9e5c"},
	{"speed-surcharge", "speed surcharges", "fast or priority service, less any discounts", "#3f8f8a"},
	{"region-surcharge", "region surcharges", "running in a chosen region", "#b5c98a"},
	{"fees", "fees", "web searches, gateways and Jev", "#9a9a9a"},
}

func causeOf(code string) causeWords {
	if i := slices.IndexFunc(spendCauses, func(c causeWords) bool { return c.code == code }); i >= 0 {
		return spendCauses[i]
	}
	return causeWords{code: code, name: code, color: plot.Faint}
}

func (a advice) causeSection() doc.Block {
	t := doc.NewTable()
	chart := &plot.Chart{
		Kind: plot.StackedBars, Title: "The bill, by cause",
		X: plot.Axis{Title: "Known cost (USD)", Unit: plot.Dollars}, Series: make([]plot.Series, 1),
	}
	for _, c := range a.Spend.Causes {
		if c.USD.Sign() == 0 {
			continue
		}
		words := causeOf(c.Name)
		name, amount := upperFirst(words.name), a.money.USD(c.USD)
		t.Add(
			doc.Text("Cause", name),
			doc.Figure("Cost", amount),
			doc.Figure("Share", a.shareOfBill(c.USD)),
			doc.Text("What it is", words.about),
		).Color = words.color
		point := plot.Point{
			X: c.USD.Float(), Y: float64(len(chart.Y.Labels)), Color: words.color,
			Tip: name + ": " + amount + "\n" + words.about,
		}
		chart.Series[0].Points = append(chart.Series[0].Points, point)
		chart.Y.Labels, chart.Totals = append(chart.Y.Labels, name), append(chart.Totals, amount+" ("+a.shareOfBill(c.USD)+")")
	}
	var estimate doc.Block
	if e := a.Spend.Estimate; e != nil {
		estimate = doc.Asidef("Some outputs were logged only in part. With them the bill is about %s, and unlikely above %s.",
			roughly(e.USD, a.Spend.KnownUSD), roughly(e.HighUSD, a.Spend.KnownUSD))
	}
	return doc.Section("Where it went", doc.Charts{chart},
		doc.Only(doc.Terminal|doc.Markdown, t), doc.Only(doc.HTML, doc.Fold("What each cause is", t)), estimate)
}

// mainCause is empty for a group that cost nothing.
func mainCause(g *report.Spender) report.SpendCause {
	if len(g.Causes) == 0 {
		return report.SpendCause{}
	}
	return g.Causes[0]
}

func (a advice) spent(g *report.Spender) string {
	return show.If(g.UnknownCalls > 0, ">= ") + a.money.USD(g.KnownUSD)
}

func mainCauseInWords(g *report.Spender) string {
	cause := mainCause(g)
	return show.If(cause.Name != "", causeOf(cause.Name).name+" ("+show.Share(cause.USD.Float(), g.KnownUSD.Float())+")")
}

// addSpender adds a group's cost, its share of the bill and its main cause, after the cells that name it.
func (a advice) addSpender(t *doc.Table, g *report.Spender, names ...doc.Cell) {
	t.Add(append(names, doc.Figure("Cost", a.spent(g)), doc.Figure("Share", a.shareOfBill(g.KnownUSD)),
		doc.Text("Main cause", mainCauseInWords(g)))...)
}

func spenderName(g *report.Spender) string {
	if g.Monday != 0 {
		return g.Value + ", from " + g.Monday.String()
	}
	return cmp.Or(g.Value, "(none)")
}

func (a advice) spenderTable(s *report.Spenders, most int) *doc.Table {
	t := doc.NewTable()
	t.Most = most
	for _, g := range s.Groups {
		a.addSpender(t, &g, doc.Text(upperFirst(s.Label), spenderName(&g)))
	}
	return t
}

// placeSection says when and where the money went. A terminal has room for only the dearest of each.
func (a advice) placeSection() doc.Block {
	const inTerminal, inChart = 2, 6
	s := &a.Spend
	weeks := s.Weeks
	weeks.Groups = slices.Clone(weeks.Groups)
	slices.SortStableFunc(weeks.Groups, func(x, y report.Spender) int { return y.KnownUSD.Cmp(x.KnownUSD) })

	dearest := doc.NewTable()
	var charts doc.Charts
	var tables []doc.Block
	for _, spenders := range []*report.Spenders{&weeks, &s.Projects, &s.Models, &s.Sessions} {
		groups := spenders.Groups
		if !slices.ContainsFunc(groups, func(g report.Spender) bool { return g.Value != "" }) {
			continue
		}
		for i, g := range groups[:min(inTerminal, len(groups))] {
			a.addSpender(dearest, &g, doc.Text("Dearest", spenders.Label+"s").If(i == 0), doc.Text("Which", spenderName(&g)))
		}
		title := "The dearest " + spenders.Label + "s"
		charts = append(charts, a.spenderChart(title, groups[:min(inChart, len(groups))]))
		tables = append(tables, a.spenderTable(spenders, 10))
	}
	return doc.Section("When and where", doc.Charts{a.weekChart()}, charts,
		doc.Only(doc.Terminal|doc.Markdown, a.weekLine(), dearest), doc.Fold("The ten dearest of each", tables...))
}

// spenderChart splits each group's bar by cause.
func (a advice) spenderChart(title string, groups []report.Spender) *plot.Chart {
	c := &plot.Chart{Kind: plot.StackedBars, Title: title, X: plot.Axis{Title: "Known cost (USD)", Unit: plot.Dollars}}
	for _, g := range groups {
		c.Y.Labels, c.Totals = append(c.Y.Labels, spenderName(&g)), append(c.Totals, a.spent(&g))
	}
	for _, words := range spendCauses {
		s := plot.Series{Name: upperFirst(words.name), Color: words.color}
		for row, g := range groups {
			if i := slices.IndexFunc(g.Causes, func(c report.SpendCause) bool { return c.Name == words.code }); i >= 0 {
				amount := g.Causes[i].USD
				s.Points = append(s.Points, plot.Point{
					X: amount.Float(), Y: float64(row), Tip: spenderName(&g) + "\n" + s.Name + ": " + a.money.USD(amount),
				})
			}
		}
		if len(s.Points) > 0 {
			c.Series = append(c.Series, s)
		}
	}
	return c
}

// lastWeeks gives at most so many weeks up to the last, with those in which nothing was spent.
func (a advice) lastWeeks(most int) []report.Spender {
	spent := a.Spend.Weeks.Groups
	if len(spent) < 2 {
		return nil
	}
	last := spent[len(spent)-1].Monday
	weeks := make([]report.Spender, max(0, min(most, int(last-spent[0].Monday)/7+1)))
	for i := range weeks {
		weeks[i].Monday = last - model.Date(7*(len(weeks)-1-i))
		if at := slices.IndexFunc(spent, func(g report.Spender) bool { return g.Monday == weeks[i].Monday }); at >= 0 {
			weeks[i] = spent[at]
		}
	}
	return weeks
}

func (a advice) weekChart() *plot.Chart {
	const most = 106
	weeks := a.lastWeeks(most)
	c := &plot.Chart{
		Kind: plot.GroupedBars, Title: "The bill, by week",
		Caption: show.If(len(weeks) == most, "Only the last two years are drawn."),
		X:       plot.Axis{Title: "Week from Monday (" + zoneOf(&a.Provenance).String() + ")"},
		Y:       plot.Axis{Title: "Known cost (USD)", Unit: plot.Dollars},
		Series:  []plot.Series{{Color: causeOf("new-input").color}},
	}
	for i, w := range weeks {
		if c.X.Labels = append(c.X.Labels, w.Monday.String()); w.Calls > 0 {
			c.Series[0].Points = append(c.Series[0].Points, plot.Point{
				X: float64(i), Y: w.KnownUSD.Float(),
				Tip: spenderName(&w) + "\n" + a.spent(&w) + "\nMain cause: " + mainCauseInWords(&w),
			})
		}
	}
	return c
}

// weekLine draws the weeks in one line of text.
func (a advice) weekLine() doc.Block {
	weeks := a.lastWeeks(60)
	var dearest float64
	for _, w := range weeks {
		dearest = max(dearest, w.KnownUSD.Float())
	}
	if dearest == 0 {
		return nil
	}
	levels, line := []rune("▁▂▃▄▅▆▇█"), make([]rune, len(weeks))
	for i, w := range weeks {
		if line[i] = '·'; w.KnownUSD.Sign() > 0 {
			line[i] = levels[int(w.KnownUSD.Float()/dearest*float64(len(levels)-1)+0.5)]
		}
	}
	return doc.Textf("By week: %s %s %s", weeks[0].Monday, string(line), weeks[len(weeks)-1].Monday)
}
