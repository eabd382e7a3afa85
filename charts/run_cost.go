package charts

import (
	"cmp"
	"math"
	"slices"
	"strings"

	"github.com/replay/replay/charts/internal/doc"
	"github.com/replay/replay/charts/internal/plot"
	"github.com/replay/replay/charts/internal/show"
	"github.com/replay/replay/model"
	"github.com/replay/replay/model/report"
)

// parts are the parts of a cost as people see them. Their colours are duller than any arm's.
var parts = []struct {
	name  string
	color plot.Color
	of    func(*report.Parts) model.USD
}{
	{"Uncached", "#2f3e55", func(p *report.Parts) model.USD { return p.Uncached }},
	{"Cache reads", "#9cc0dd", func(p *report.Parts) model.USD { return p.CacheRead }},
	{"Cache writes", "#d98e73", func(p *report.Parts) model.USD { return p.CacheWrite.Add(p.CacheWriteLong) }},
	{"Output", "#5b7fa6", func(p *report.Parts) model.USD { return p.Output }},
	{"Jev", "#7a9e5c", func(p *report.Parts) model.USD { return p.Jev }},
	{"Fees", "#d8c58a", func(p *report.Parts) model.USD { return p.Edge.Add(p.Search) }},
	{"Extra work", "#8c5f7d", func(p *report.Parts) model.USD { return p.ExtraWork }},
}

func (r run) armTable() *doc.Table {
	t := doc.NewTable()
	var dearest float64
	for _, a := range r.Arms {
		dearest = max(dearest, a.KnownUSD.Float())
	}
	for _, a := range r.Arms {
		against := func(baseline string) string { return show.If(a.Name != baseline, show.Change(a.ChangePct[baseline])) }
		r.row(t, "Arm", a.Name,
			doc.Figure("Same work", r.money.Cost(a.ArmCost)),
			doc.Figure("Against fixed-strong", against(report.FixedStrong)),
			doc.Figure("Against fixed-balanced", against(report.FixedBalanced)),
			doc.Percent("Underserved", a.UnderservedPct),
			doc.Text("What it is", r.about(a.Name)),
		).Bar = a.KnownUSD.Float() / dearest
	}
	return t
}

// spends reports whether any arm pays for a part.
func (r run) spends(part func(*report.Parts) model.USD) bool {
	return slices.ContainsFunc(r.Arms, func(a report.Arm) bool { return part(&a.Parts).Sign() != 0 })
}

func (r run) partTable() *doc.Table {
	t := doc.NewTable()
	for _, a := range r.Arms {
		var cells []doc.Cell
		for _, part := range parts {
			cells = append(cells, doc.USD(part.name, r.money, part.of(&a.Parts)).If(r.spends(part.of)))
		}
		r.row(t, "Known cost by part", a.Name, append(cells, doc.Int("Switches", a.Switches))...)
	}
	return t
}

func (r run) costChart() *plot.Chart {
	c := &plot.Chart{Kind: plot.StackedBars, Title: "What each arm would have cost, for the same work",
		X: plot.Axis{Title: "Known cost (USD)", Unit: plot.Dollars}}
	for _, a := range r.Arms {
		c.Y.Labels, c.Totals = append(c.Y.Labels, r.name(a.Name)), append(c.Totals, r.money.Cost(a.ArmCost))
	}
	for _, part := range parts {
		s := plot.Series{Name: part.name, Color: part.color}
		for i, a := range r.Arms {
			if amount := part.of(&a.Parts); amount.Sign() != 0 {
				s.Points = append(s.Points, plot.Point{X: amount.Float(), Y: float64(i),
					Tip: r.name(a.Name) + "\n" + part.name + ": " + r.money.USD(amount)})
			}
		}
		c.Series = append(c.Series, s)
	}
	return c
}

// groups breaks down the costs of the arms that the verdict is about.
func (r run) groups() doc.Block {
	const most = 40
	if r.By == nil {
		return nil
	}
	arms := []string{r.Subject, report.FixedStrong, report.FixedBalanced, report.Recorded}
	if c := r.change(); c != nil {
		arms = slices.Insert(arms, 1, c.before.Name)
	}
	t := doc.NewTable()
	dearest := slices.Clone(r.By.Groups[:min(most, len(r.By.Groups))])
	if r.By.Zone != "" {
		slices.SortFunc(dearest, func(a, b report.Group) int { return cmp.Compare(a.Value, b.Value) })
	}
	for _, g := range dearest {
		cells := []doc.Cell{doc.Text(r.By.Label, cmp.Or(g.Value, "(none)")), doc.Int("Sessions", g.Sessions)}
		costs := map[string]string{}
		for _, a := range g.Arms {
			costs[a.Name] = r.money.Cost(a)
		}
		for _, arm := range arms {
			cells = append(cells, doc.Figure(r.name(arm), costs[arm]))
		}
		t.Add(cells...)
	}
	return doc.Section("Cost of the same work by "+r.By.Label+show.If(r.By.Zone != "", " ("+r.By.Zone+")"), t,
		heldBack("dearest", len(dearest), len(r.By.Groups)))
}

// heldBack tells the reader that a table has only some of its rows.
func heldBack(which string, shown, all int) doc.Block {
	if shown == all {
		return nil
	}
	return doc.Asidef("These are the %s %d. The JSON report holds %d more.", which, shown, all-shown)
}

func (r run) estimateOf(a *report.Arm) *report.CostEstimate {
	return usableEstimate(a.Estimate, r.Traces.UnpricedTokensPct)
}

// oneFigure gives the cost of an arm's work.
func (r run) oneFigure(a *report.Arm) string {
	return costInOneFigure(r.money, a.ArmCost, r.estimateOf(a))
}

func (r run) forecastFigure(a *report.Arm) string {
	if a.Forecast == nil || a.USD == nil && a.KnownUSD.Sign() == 0 {
		return show.Unknown
	}
	return show.RoughUSD(a.Forecast.USD) + show.If(a.USD == nil && r.estimateOf(a) == nil, " or more")
}

// inWords gives a cost as a sentence has it, with "at least" before a lower bound.
func inWords(money show.Money, cost report.ArmCost) string {
	return strings.Replace(money.Cost(cost), ">=", "at least", 1)
}

// matters reports whether an arm belongs on the first screen. A router's arms do only if a policy
// routes, and repriced only if prices have moved by a hundredth or more.
func (r run) matters(a *report.Arm) bool {
	_, builtin := builtinArms[a.Name]
	switch recorded := r.Arm(report.Recorded); {
	case !builtin, a.Gate, a.Name == report.Recorded, a.Name == report.Hindsight:
		return true
	case a.Name == report.Repriced && recorded != nil:
		return 100*math.Abs(a.KnownUSD.Sub(recorded.KnownUSD).Float()) > recorded.KnownUSD.Float()
	}
	return r.routes() || r.leadsWith(a.Name)
}

func (r run) costTable() *doc.Table {
	t := doc.NewTable()
	for i := range r.Arms {
		if a := &r.Arms[i]; r.matters(a) {
			replayed := a.Name != report.Recorded
			r.row(t, "Arm", a.Name,
				doc.Text("Runs on", r.runsOn(a)),
				doc.Figure("Same work", r.oneFigure(a)),
				doc.Figure("Forecast", r.forecastFigure(a)).If(r.byForecast && replayed),
				doc.Figure("Underserved", show.Rough(a.UnderservedPct)).If(a.UnderservedPct != nil),
			)
		}
	}
	return t
}

// runsOn names the models that serve most of an arm's calls. For an arm that has tiers, those are
// the ladder's: calls that no arm routes stay on theirs, and would only blur the difference.
func (r run) runsOn(a *report.Arm) string {
	const room = 42
	names := slices.DeleteFunc(show.ByCount(a.Models), func(name string) bool { return name == "" })
	hasTiers := a.UnderservedPct != nil && (r.index(a.Name) < 0 || r.policyList[r.index(a.Name)].Keys["routing"] != "off")
	if ladder := r.ladderOf(a.Name); hasTiers && slices.ContainsFunc(names, ladder) {
		names = slices.DeleteFunc(names, func(name string) bool { return !ladder(name) })
	}
	for n := len(names); n > 0; n-- {
		text := strings.Join(names[:n], ", ") + show.If(n < len(names), report.Sprintf(" and %d more", len(names)-n))
		if len(text) <= room || n == 1 {
			return text
		}
	}
	return ""
}

// ladderOf gives a test of whether a model is on a tier that an arm may use.
func (r run) ladderOf(arm string) func(name string) bool {
	tier := map[string]model.Tier{
		report.FixedStrong: model.Strong, report.EffortOnly: model.Strong, report.FixedBalanced: model.Balanced,
		report.FixedCheap: model.Fast,
	}[arm]
	models := map[string]bool{}
	if len(r.policyList) > 0 {
		for key, name := range r.policyList[max(0, r.index(arm))].Keys {
			if strings.HasPrefix(key, "tiers.") && strings.HasSuffix(key, tier.String()) {
				models[name] = true
			}
		}
	}
	return func(name string) bool { return models[name] }
}
