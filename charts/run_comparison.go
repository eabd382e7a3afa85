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
	t := doc.NewTable("", "Result", "Saving", "Share", "95% interval", "Model's range")
	for _, c := range r.shown() {
		t.Add(r.against(c), string(c.Result), saved(c.Saving, r.money), show.Percent(c.SavingPct),
			show.Interval(c.CIPct), show.Interval(c.RangePct)).Tone = resultTones[c.Result]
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
		if share := r.ladderShare(c); share != "" {
			points = append(points, share)
		} else if c.SameTokens.SavingPct != nil && r.routes() {
			points = append(points, "repricing the same tokens would claim "+show.Saved(c.SameTokens.SavingPct))
		}
		if goneAt(c) != "" && c != r.atStake() {
			points = append(points, "the saving is gone at "+goneAt(c))
		}
		if len(points) > 0 {
			list = append(list, r.against(c)+": "+strings.Join(points, "; ")+".")
		}
	}
	return list
}

// ladderShare says how much of a saving against the recording needs no routing at all, since
// the ladder's strong model is cheaper than the recorded ones. It is empty for other baselines.
func (r run) ladderShare(c *report.Comparison) string {
	strong := r.Arm(report.FixedStrong)
	if c.Baseline != report.Recorded && c.Baseline != report.Repriced || strong == nil || !r.routes() || c.Coverage.LeftOut > 0 ||
		c.SavingUSD.Sign() <= 0 || !strong.KnownUSD.Less(c.BaselineUSD) {
		return ""
	}
	return "fixed-strong, with no routing, already costs " + show.Saved(report.NewSaving(c.Sessions, strong.KnownUSD, c.BaselineUSD).SavingPct)
}

// goneAt gives the extra work that erases a saving, if any does.
func goneAt(c *report.Comparison) string {
	switch {
	case c.Work != nil:
		return erasingWork(c.Work)
	case c.ErasingExtraWork != nil:
		return show.Percent(new(100**c.ErasingExtraWork)) + " extra work on the cheaper calls"
	}
	return ""
}

func (r run) cards() *doc.Table {
	t := doc.NewTable("", "", "Result", "Saving", "95% interval", "For the same work", "Cost model's range", "Same-token estimate", "Underserved calls",
		"Saving is gone at", "As in published runs")
	t.Cards = true
	leading, _ := r.standing()
	others := slices.DeleteFunc(r.shown(), func(c *report.Comparison) bool { return slices.Contains(leading, c) })
	for _, sameWork := range slices.Concat(leading, others) {
		c := r.verdict(sameWork)
		cells := []string{
			r.against(c), show.Saved(c.SavingPct), string(c.Result) + show.If(c.Why != "", ": "+c.Why),
			show.If(c.Sessions > 0, r.money.USD(c.SavingUSD)+" of "+r.money.USD(c.BaselineUSD)), show.SavedBetween(c.CIPct),
		}
		var underserved string
		if c.UnderservedPct != nil {
			underserved = show.Percent(c.UnderservedPct) + show.If(c.BaselineUnderservedPct != nil, ", against "+show.Percent(c.BaselineUnderservedPct))
		}
		if r.forecasting() {
			cells = append(cells, show.Saved(sameWork.SavingPct), "", "", underserved)
		} else {
			cells = append(cells, "", show.SavedBetween(c.RangePct), show.If(r.routes(), show.Saved(c.SameTokens.SavingPct)), underserved)
			cells = append(cells, workCells(c)...)
		}
		row := t.Add(cells...)
		row.Tone, row.Color = resultTones[c.Result], r.color(c.Baseline)
	}
	return t
}

// workCells is goneAt in the few words that a card has room for.
func workCells(c *report.Comparison) []string {
	if w := c.Work; w != nil {
		return []string{timesTheWork(w), report.Sprintf("%d of %d", w.ErasedIn, w.Published)}
	}
	return []string{goneAt(c)}
}

// inFull folds away all that is known of one comparison. HTML gives its sessions a section of their own.
func (r run) inFull(c *report.Comparison) doc.Block {
	return doc.Fold(r.against(c)+": range, causes and strata",
		r.rangeTable(c), r.simulatorError(c), r.causeTable(c), r.strataTable(c), doc.Only(doc.Markdown, r.winnersAndLosers(c)))
}

func (r run) winnersAndLosers(c *report.Comparison) doc.Block {
	return doc.Only(doc.Everywhere, r.spread(c), r.sessionTable("Sessions that win most", c.Best), r.sessionTable("Sessions that lose most", c.Worst))
}

var extremeNames = map[string]string{
	"returns-warm":         "If every return to a model finds its cache warm",
	"returns-cold":         "If every return finds it cold",
	"effort-saves-nothing": "If lower effort saves nothing",
	"wrong-classifier":     "If a fifth of the estimated signals are wrong",
	"cold-start":           "If only the recorded model starts warm",
	"fewer-hits":           "If another provider's cache hits half as often",
	"large-restarts":       "If compactions leave large prompts",
}

func (r run) rangeTable(c *report.Comparison) *doc.Table {
	t := doc.NewTable("Estimate", "Sessions", r.name(c.Arm), r.name(c.Baseline), "Saving", "Share", "95% interval")
	add := func(name string, s report.Saving, interval string) *doc.Row {
		if s.Sessions == 0 {
			return t.Add(name, "0")
		}
		return t.Add(name, show.Int(s.Sessions), r.money.USD(s.ArmUSD), r.money.USD(s.BaselineUSD), saved(s, r.money), show.Percent(s.SavingPct), interval)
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
	return doc.Asidef("By the back-test, the calls whose cache was simulated may be off by %s in all.%s", r.money.USD(*c.SimulatorErrorUSD),
		show.If(r.Traces.SyntheticSessions > 0, " Synthetic sessions cannot confirm that."))
}

// An amount is money with a name.
type amount struct {
	name string
	usd  model.USD
}

func causes(c *report.Comparison) []amount {
	all := []amount{{"Rates and tokenizer", c.Causes.Rates}, {"Cache rebuilds", c.Causes.Rebuilds}, {"Effort", c.Causes.Effort}, {"Jev", c.Causes.Jev}}
	for _, rare := range []amount{{"Extra work", c.Causes.ExtraWork}, {"Keep-alive pings", c.Causes.Pings}, {"Compacting earlier", c.Causes.Compaction}} {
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
	t := doc.NewTable(title, "Saving")
	for i, a := range amounts {
		t.Add(a.name, money.USD(a.usd)).Strong = i == len(amounts)-1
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
	return doc.Textf("Of %s, %d cost less and %d cost more. Those that cost more lose %s in all.%s", show.Count(c.Sessions, "session"), c.WinningSessions, c.LosingSessions,
		r.money.USD(c.LossUSD), show.If(c.TopFivePct != nil, " The top five carry "+show.Percent(c.TopFivePct)+" of the net "+net+"."))
}

func (r run) sessionTable(title string, sessions []report.SessionSaving) *doc.Table {
	t := doc.NewTable(title, "Saving", "Baseline", "Calls", "Switches")
	for _, s := range sessions[:min(5, len(sessions))] {
		t.Add(s.Session, r.money.USD(s.SavingUSD), r.money.USD(s.BaselineUSD), show.Int(s.Calls), show.Int(s.Switches)).Tone = signTone(s.SavingUSD)
	}
	return t
}

func signTone(saving model.USD) doc.Tone {
	return map[int]doc.Tone{1: doc.Good, -1: doc.Bad}[saving.Sign()]
}

func (r run) cumulativeChart() *plot.Chart {
	chart := &plot.Chart{
		Kind: plot.Lines, Title: "Cumulative saving of " + r.name(r.Subject), Caption: "Above zero it is ahead of the baseline; below, behind.",
		X: plot.Axis{Title: "Day on which the session began (" + zoneOf(&r.Provenance).String() + ")", Unit: plot.Days},
		Y: plot.Axis{Title: "Saving so far (USD)", Unit: plot.Dollars, Zero: true},
	}
	for _, c := range r.Comparisons {
		if c.Arm != r.Subject {
			continue
		}
		s := plot.Series{Name: r.against(&c), Color: r.color(c.Baseline)}
		for _, day := range c.Cumulative {
			s.Points = append(s.Points, plot.Point{X: float64(day.Date), Y: day.SavingUSD.Float(), Tip: s.Name + "\n" + day.Date.String() + ": " + r.money.USD(day.SavingUSD)})
		}
		chart.Series = append(chart.Series, s)
	}
	return chart
}
