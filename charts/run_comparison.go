package charts

import (
	"cmp"
	"slices"
	"strings"

	"github.com/replay/replay/charts/internal/doc"
	"github.com/replay/replay/charts/internal/plot"
	"github.com/replay/replay/charts/internal/show"
	"github.com/replay/replay/model"
	"github.com/replay/replay/model/report"
)

// against names a comparison. The subject goes without saying.
func (r run) against(c *report.Comparison) string {
	if c.Arm == r.Subject {
		return "Against " + r.name(c.Baseline)
	}
	return r.name(c.Arm) + " against " + r.name(c.Baseline)
}

func (r run) verdicts() *doc.Table {
	t := doc.NewTable()
	for _, c := range r.shown() {
		t.Add(
			doc.Text("", r.against(c)),
			doc.Text("Result", string(c.Result)),
			doc.Figure("Saving", saved(c.Saving, r.money)),
			doc.Percent("Share", c.Pct()),
			doc.Figure("95% interval", show.Interval(c.CIPct)),
			doc.Figure("Model's range", show.Interval(c.RangePct)),
		).Tone = resultTones[c.Result]
	}
	return t
}

// saved gives a saving's amount. That of no sessions is not zero: there is none.
func saved(s report.Saving, money show.Money) string {
	if s.Sessions == 0 {
		return show.None
	}
	return money.USD(s.SavingUSD)
}

// doubts gives, for each comparison, what its row of figures does not say.
func (r run) doubts() (list doc.List) {
	for _, c := range r.shown() {
		var points []string
		if c.Why != "" {
			points = append(points, "inconclusive, as "+c.Why)
		}
		if pct := c.SameTokens.SavingPct; pct != nil && *pct != 0 && r.routes() {
			points = append(points, "repricing the same tokens would claim "+show.Saved(c.SameTokens.Pct()))
		}
		if goneAt(c) != "" && !r.byForecast {
			points = append(points, "the saving is gone at "+goneAt(c))
		}
		if i := slices.IndexFunc(c.Range, func(e report.Extreme) bool { return e.Name == "large-restarts" }); i >= 0 &&
			c.Causes.Compaction.Sign() != 0 {
			points = append(points, "if compactions leave large prompts, the cost is "+show.Saved(c.Range[i].Pct()))
		}
		if _, _, ok := r.SplitSaving(c, false); ok && r.routes() {
			points = append(points, "this includes the change to the ladder's models")
		}
		if len(points) > 0 {
			list = append(list, r.against(c)+": "+strings.Join(points, "; ")+".")
		}
	}
	return list
}

// goneAt gives the extra work that erases a saving, if any does.
func goneAt(c *report.Comparison) string {
	switch {
	case c.Work != nil:
		return show.Number(&c.Work.ErasingFactor, 2) + " times the work"
	case c.ErasingExtraWork != nil:
		return show.Percent(new(100**c.ErasingExtraWork)) + " extra work on the cheaper calls"
	}
	return ""
}

// inFull folds away all that is known of one comparison. HTML gives its sessions a section of their own.
func (r run) inFull(c *report.Comparison) doc.Block {
	return doc.Fold(r.against(c)+": range, causes and strata",
		r.rangeTable(c), r.simulatorError(c), r.causeTable(c), r.strataTable(c),
		doc.Only(doc.Markdown, r.winnersAndLosers(c)))
}

func (r run) winnersAndLosers(c *report.Comparison) doc.Block {
	return doc.Only(doc.Everywhere, r.spread(c), r.sessionTable("Sessions that win most", c.Best),
		r.sessionTable("Sessions that lose most", c.Worst))
}

var extremeNames = map[string]string{
	"returns-warm":         "If every return to a model finds its cache warm",
	"returns-cold":         "If every return finds it cold",
	"effort-saves-nothing": "If lower effort saves nothing",
	"wrong-classifier":     "If a fifth of the estimated signals are wrong",
	"cold-start":           "If only the recorded model starts warm",
	"fewer-hits":           "If another provider's cache hits half as often",
	"large-restarts":       "If compactions leave large prompts",
	"shorter-turns":        "If an unrecorded turn starts after 45 seconds",
	"longer-turns":         "If it starts after 180 seconds",
}

func (r run) rangeTable(c *report.Comparison) *doc.Table {
	t := doc.NewTable()
	add := func(name string, s report.Saving, interval string) *doc.Row {
		cells := []doc.Cell{doc.Text("Estimate", name), doc.Int("Sessions", s.Sessions)}
		if s.Sessions > 0 {
			cells = append(cells,
				doc.USD(r.name(c.Arm), r.money, s.ArmUSD), doc.USD(r.name(c.Baseline), r.money, s.BaselineUSD),
				doc.USD("Saving", r.money, s.SavingUSD), doc.Percent("Share", s.Pct()), doc.Figure("95% interval", interval))
		}
		return t.Add(cells...)
	}
	add("As replayed"+show.If(c.Partial, ", on known costs"), c.Saving, show.Interval(c.CIPct)).Strong = true
	if c.Complete != nil {
		add("Sessions with no UNKNOWN", c.Complete.Saving, show.Interval(c.Complete.CIPct))
	}
	if c.AtEstimate != nil {
		add("With partly logged outputs estimated", c.AtEstimate.Saving, show.Interval(c.AtEstimate.CIPct))
	}
	for _, e := range c.Range {
		// Most extremes bear only on some policies.
		if e.ArmUSD != c.ArmUSD || e.BaselineUSD != c.BaselineUSD {
			add(cmp.Or(extremeNames[e.Name], e.Name), e.Saving, "")
		}
	}
	add("Same tokens repriced, ignoring the cache", c.SameTokens, "")
	return t
}

func (r run) simulatorError(c *report.Comparison) doc.Block {
	if c.SimulatorErrorUSD == nil {
		return nil
	}
	return doc.Asidef("By the back-test, the calls whose cache was simulated may be off by %s in all.%s",
		r.money.USD(*c.SimulatorErrorUSD),
		show.If(r.Traces.SyntheticSessions > 0, " Synthetic sessions cannot confirm that."))
}

// An amount is money with a name.
type amount struct {
	name string
	usd  model.USD
}

func causes(c *report.Comparison) []amount {
	all := []amount{{"Rates and tokenizer", c.Causes.Rates}, {"Cache rebuilds", c.Causes.Rebuilds},
		{"Effort", c.Causes.Effort}, {"Jev", c.Causes.Jev}}
	for _, rare := range []amount{{"Extra work", c.Causes.ExtraWork}, {"Keep-alive pings", c.Causes.Pings},
		{"Compacting earlier", c.Causes.Compaction}} {
		if rare.usd.Sign() != 0 {
			all = append(all, rare)
		}
	}
	return append(all, amount{"Net saving", c.SavingUSD})
}

func (r run) causeTable(c *report.Comparison) *doc.Table {
	if c.Sessions == 0 {
		return nil
	}
	return amountTable("Cause", causes(c), r.money)
}

// amountTable lists savings, of which the last is the sum.
func amountTable(title string, amounts []amount, money show.Money) *doc.Table {
	t := doc.NewTable()
	for i, a := range amounts {
		t.Add(doc.Text(title, a.name), doc.USD("Saving", money, a.usd)).Strong = i == len(amounts)-1
	}
	return t
}

// amountChart draws savings to the right of zero, and losses to the left.
func amountChart(title string, amounts []amount, money show.Money) *plot.Chart {
	c := &plot.Chart{
		Kind: plot.StackedBars, Title: title, X: plot.Axis{Title: "Saving (USD)", Unit: plot.Dollars},
		Series: []plot.Series{{Name: "Saves", Color: plot.Gain}, {Name: "Costs", Color: plot.Loss}},
	}
	for i, a := range amounts {
		c.Y.Labels, c.Totals = append(c.Y.Labels, a.name), append(c.Totals, money.USD(a.usd))
		if side := slices.Index([]int{1, -1}, a.usd.Sign()); side >= 0 {
			s := &c.Series[side]
			s.Points = append(s.Points, plot.Point{X: a.usd.Float(), Y: float64(i), Tip: a.name + ": " + money.USD(a.usd)})
		}
	}
	return c
}

func (r run) causeCharts() (charts doc.Charts) {
	for _, c := range r.Comparisons {
		charts = append(charts, amountChart(r.against(&c)+", by cause", causes(&c), r.money))
	}
	return charts
}

// spread says how evenly the saving falls on sessions.
func (r run) spread(c *report.Comparison) doc.Paragraph {
	net := "saving"
	if c.SavingUSD.Sign() < 0 {
		net = "loss"
	}
	return doc.Textf("Of %s, %d cost less and %d cost more. Those that cost more lose %s in all.%s",
		show.Count(c.Sessions, "session"), c.WinningSessions, c.LosingSessions,
		r.money.USD(c.LossUSD), show.If(c.TopFivePct != nil,
			" The top five carry "+show.Percent(c.TopFivePct)+" of the net "+net+"."))
}

func (r run) sessionTable(title string, sessions []report.SessionSaving) *doc.Table {
	t := doc.NewTable()
	for _, s := range sessions[:min(5, len(sessions))] {
		t.Add(
			doc.Text(title, s.Session),
			doc.USD("Saving", r.money, s.SavingUSD),
			doc.USD("Baseline", r.money, s.BaselineUSD),
			doc.Int("Calls", s.Calls),
			doc.Int("Switches", s.Switches),
		).Tone = signTone(s.SavingUSD)
	}
	return t
}

func signTone(saving model.USD) doc.Tone {
	return map[int]doc.Tone{1: doc.Good, -1: doc.Bad}[saving.Sign()]
}

func (r run) cumulativeChart() *plot.Chart {
	chart := &plot.Chart{
		Kind: plot.Lines, Title: "Cumulative saving of " + r.name(r.Subject),
		Caption: "Above zero it is ahead of the baseline; below, behind.",
		X:       plot.Axis{Title: "Day on which the session began (" + zoneOf(&r.Provenance).String() + ")", Unit: plot.Days},
		Y:       plot.Axis{Title: "Saving so far (USD)", Unit: plot.Dollars, Zero: true},
	}
	for _, c := range r.Comparisons {
		if c.Arm != r.Subject {
			continue
		}
		s := plot.Series{Name: r.against(&c), Color: r.color(c.Baseline)}
		for _, day := range c.Cumulative {
			s.Points = append(s.Points, plot.Point{X: float64(day.Date), Y: day.SavingUSD.Float(),
				Tip: s.Name + "\n" + day.Date.String() + ": " + r.money.USD(day.SavingUSD)})
		}
		chart.Series = append(chart.Series, s)
	}
	return chart
}

// pooled takes apart what the headline pools: providers, and real and synthetic sessions.
// A sort of stratum with one value is left out, as it would repeat the headline.
func (r run) pooled() *doc.Table {
	var names []string
	cells := map[string][]string{}
	for i := range r.Comparisons {
		c := &r.Comparisons[i]
		for _, s := range c.Strata {
			differs := func(o report.Stratum) bool { return o.By == s.By && o.Value != s.Value }
			if s.By != "provider" && s.By != "source" || !slices.ContainsFunc(c.Strata, differs) {
				continue
			}
			name := stratumName(&s)
			if cells[name] == nil {
				names, cells[name] = append(names, name), make([]string, len(r.Comparisons))
			}
			cells[name][i] = "no known cost"
			if s.Pct() != nil {
				cells[name][i] = show.Percent(s.Pct()) + " of " + r.money.USD(s.BaselineUSD)
			}
		}
	}
	t := doc.NewTable()
	for _, name := range names {
		row := []doc.Cell{doc.Text("Share saved, by stratum", name)}
		for i, text := range cells[name] {
			row = append(row, doc.Figure(r.against(&r.Comparisons[i]), text))
		}
		t.Add(row...)
	}
	return t
}

func stratumName(s *report.Stratum) string {
	return strings.TrimPrefix(s.By, "label:") + ": " + cmp.Or(s.Value, "(none)")
}

// strataTable puts a label's values, which may be very many, last, and its worst first.
func (r run) strataTable(c *report.Comparison) doc.Block {
	const most = 30
	strata := make([]*report.Stratum, len(c.Strata))
	for i := range strata {
		strata[i] = &c.Strata[i]
	}
	if first := slices.IndexFunc(strata,
		func(s *report.Stratum) bool { return strings.HasPrefix(s.By, "label:") }); first >= 0 {
		slices.SortFunc(strata[first:], func(a, b *report.Stratum) int {
			return cmp.Or(a.SavingUSD.Cmp(b.SavingUSD), cmp.Compare(a.Value, b.Value))
		})
	}
	t := doc.NewTable()
	for _, s := range strata[:min(most, len(strata))] {
		name := stratumName(s) + show.If(s.Losing, " (loses)")
		if row := t.Add(
			doc.Text("Stratum", name),
			doc.Figure("Saving", saved(s.Saving, r.money)),
			doc.Percent("Share", s.Pct()),
			doc.Int("Sessions", s.Sessions),
			doc.USD("Baseline", r.money, s.BaselineUSD),
		); s.Losing {
			row.Tone = doc.Bad
		}
	}
	return doc.Only(doc.Everywhere, t, heldBack("first", len(t.Rows), len(strata)))
}
