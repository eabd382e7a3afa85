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

// factorWords say what a factor measures, and what it means when that rises or falls.
var factorWords = map[report.Factor]struct {
	measure, rose, fell string
	format              func(value float64) string
}{
	report.Volume: {"priced calls", "more work", "less work", func(v float64) string { return show.Number(&v, 0) }},
	report.Size: {"tokens for each call", "longer conversations", "shorter conversations",
		func(v float64) string { return show.Number(&v, 0) }},
	report.Models: {"a million tokens, uncached", "dearer models or tiers", "cheaper models or tiers",
		func(v float64) string { return "$" + show.Number(new(v*1e6), 2) }},
	report.Caching: {"cost over cost with no cache", "the cache did less", "the cache did more", asShare},
	report.Prices:  {"cost over cost at fixed prices", "higher prices", "lower prices", asShare},
}

func asShare(ratio float64) string { return show.Percent(new(100 * ratio)) }

func (b bill) meaning(f report.Factor) string {
	const slight = 0.01 // of the factor's own value
	c := b.Change
	switch {
	case c.Factors[f].Sign() == 0:
		return ""
	case f == report.Volume && c.Unequal != nil:
		return "unequal periods"
	case math.Abs(c.AfterTerms.Value(f)/c.BeforeTerms.Value(f)-1) < slight:
		return "hardly changed"
	case c.Factors[f].Sign() > 0:
		return factorWords[f].rose
	}
	return factorWords[f].fell
}

// estimates gives what is added to each side's known cost. If either side is only a bound, neither gets
// its estimate, so that the two stand on one footing.
func (b bill) estimates() (before, after *report.CostEstimate) {
	c := b.Change
	before, after = estimateOf(&c.Before), estimateOf(&c.After)
	if before == nil && c.Before.USD == nil || after == nil && c.After.USD == nil {
		return nil, nil
	}
	return before, after
}

// ends gives the two bills that the headline rounds, and the part of their difference that is estimated.
func (b bill) ends() (before, after, estimated model.USD) {
	c := b.Change
	if was, is := b.estimates(); was == nil && is == nil {
		return c.Before.KnownUSD, c.After.KnownUSD, estimated
	}
	before, after = c.Before.Likely(), c.After.Likely()
	return before, after, after.Sub(before).Sub(c.After.KnownUSD.Sub(c.Before.KnownUSD))
}

func (b bill) signed(amount model.USD) string {
	return show.If(amount.Sign() > 0, "+") + b.money.USD(amount)
}

// sideNames gives the titles of the side that is compared with, and of the one that is billed.
func (b bill) sideNames() (before, after string) {
	key, _, isGroup := strings.Cut(b.Change.Against, "=")
	if !isGroup {
		return "Before", "After"
	}
	return b.Change.Against, whereInWords(map[string][]string{key: b.Provenance.Where[key]})
}

func (b bill) bothBills() string {
	c := b.Change
	other := " with " + c.Against
	if c.BeforeSince != nil && c.BeforeUntil != nil {
		other = b.span(*c.BeforeSince, *c.BeforeUntil-1)
	}
	before, after := b.estimates()
	return b.subject() + " cost " + b.costWith(&c.After, after) + ", against " + b.costWith(&c.Before, before) + " for " +
		show.Count(c.Before.Sessions, "session") + other + "."
}

// largestFactor names the main reason for the change, and the groups that it lies in.
func (b bill) largestFactor() doc.Block {
	c := b.Change
	if c == nil || c.Factors[c.Largest].Sign() == 0 {
		return nil
	}
	u := c.Unequal
	if u == nil {
		return doc.Textf("The largest factor is %s", b.factorAndGroups(c.Largest, c.LargestIn))
	}
	return doc.Textf("The largest factor is %s, %s, but the traces cover %s against %d.%s", c.Largest,
		b.signed(c.Factors[c.Largest]), show.Count(u.AfterDays, "day"), u.BeforeDays,
		show.If(c.Factors[u.Next].Sign() != 0, " Next is "+b.factorAndGroups(u.Next, u.NextIn)))
}

func (b bill) factorAndGroups(f report.Factor, parts []report.FactorPart) string {
	// A key's groups come largest first, and the first is named only if it stands out.
	const standsOut = 1.5
	var groups []string
	for i, part := range parts {
		isFirst := i == 0 || parts[i-1].Key != part.Key
		isLast := i == len(parts)-1 || parts[i+1].Key != part.Key
		if isFirst && (isLast || math.Abs(part.USD.Float()) >= standsOut*math.Abs(parts[i+1].USD.Float())) {
			groups = append(groups, part.Key+" "+valueInWords(part.Value)+" ("+b.signed(part.USD)+")")
		}
	}
	return report.Sprintf("%s: %s, %s.%s", f, b.meaning(f), b.signed(b.Change.Factors[f]),
		show.If(len(groups) > 0, " It lies most in "+show.List(groups)+"."))
}

func (b bill) change() doc.Block {
	c := b.Change
	if c == nil {
		return nil
	}
	before, after := b.sideNames()
	factors := report.Factors()
	slices.SortStableFunc(factors, func(f, g report.Factor) int {
		return cmp.Compare(math.Abs(c.Factors[g].Float()), math.Abs(c.Factors[f].Float()))
	})
	t := doc.NewTable()
	add := func(name string, change model.USD, meaning, was, is, measure string) *doc.Row {
		return t.Add(doc.Text("Factor", name), doc.Figure("Change", b.signed(change)), doc.Text("Reads as", meaning),
			doc.Figure(before, was), doc.Figure(after, is), doc.Text("Measured by", measure))
	}
	for _, f := range factors {
		words := factorWords[f]
		add(string(f), c.Factors[f], b.meaning(f), words.format(c.BeforeTerms.Value(f)), words.format(c.AfterTerms.Value(f)),
			words.measure)
	}
	was, is, estimated := b.ends()
	measure := cmp.Or(show.If(c.Before.USD == nil || c.After.USD == nil, "known cost"), "cost")
	if c.Before.KnownUSD.Less(was) || c.After.KnownUSD.Less(is) {
		add("estimate", estimated, "", b.money.USD(was.Sub(c.Before.KnownUSD)), b.money.USD(is.Sub(c.After.KnownUSD)),
			"what was not logged")
		measure = "cost, with its estimate"
	}
	add("in all", is.Sub(was), "", b.money.USD(was), b.money.USD(is), measure).Strong = true

	groups := doc.NewTable()
	for _, part := range c.LargestIn {
		groups.Add(doc.Text("By", part.Key), doc.Text("Group", valueInWords(part.Value)),
			doc.Figure("Part of "+string(c.Largest), b.signed(part.USD)))
	}
	return doc.Only(doc.Everywhere, doc.Charts{b.waterfall()}, t, b.perTurn(), doc.Details(
		groups, doc.Asidef("Fixed prices are those of %s. Each key divides the same factor, "+
			"so its groups overlap those of another.", c.BookDate),
	))
}

// waterfall goes from one bill to the other. The rises come first, so that no step lies below zero.
func (b bill) waterfall() *plot.Chart {
	const unseen plot.Color = "#00000000"
	c := b.Change
	chart := &plot.Chart{
		Kind: plot.StackedBars, Title: "From one bill to the other", X: plot.Axis{Title: "Cost (USD)", Unit: plot.Dollars},
	}
	offsets, bills := plot.Series{Color: unseen}, plot.Series{Name: "Bill", Color: plot.Faint}
	rises, falls := plot.Series{Name: "Raises it", Color: plot.Loss}, plot.Series{Name: "Lowers it", Color: plot.Gain}
	add := func(to *plot.Series, name, amount string, from, length float64) {
		y, tip := float64(len(chart.Y.Labels)), name+": "+amount
		chart.Y.Labels, chart.Totals = append(chart.Y.Labels, name), append(chart.Totals, amount)
		offsets.Points = append(offsets.Points, plot.Point{X: max(0, from), Y: y, Tip: tip})
		if length > 0 {
			to.Points = append(to.Points, plot.Point{X: length, Y: y, Tip: tip})
		}
	}
	before, after := b.sideNames()
	was, is, estimated := b.ends()
	type step struct {
		name   string
		amount model.USD
	}
	var steps []step
	for _, f := range report.Factors() {
		steps = append(steps, step{upperFirst(string(f)) + show.If(b.meaning(f) != "", " ("+b.meaning(f)+")"), c.Factors[f]})
	}
	if estimated.Sign() != 0 {
		steps = append(steps, step{"Estimate (of what was not logged)", estimated})
	}
	slices.SortStableFunc(steps, func(s, t step) int { return t.amount.Cmp(s.amount) })
	level := was.Float()
	add(&bills, before, b.money.USD(was), 0, level)
	for _, s := range steps {
		amount, series := s.amount.Float(), &rises
		if amount < 0 {
			series = &falls
		}
		add(series, s.name, b.signed(s.amount), min(level, level+amount), math.Abs(amount))
		level += amount
	}
	add(&bills, after, b.money.USD(is), 0, is.Float())
	chart.Series = []plot.Series{offsets, bills, rises, falls}
	return chart
}

// perTurn gives the verdict on whether a change saved.
func (b bill) perTurn() doc.Block {
	p := &b.Change.PerTurn
	signed := func(pct *float64) string { return show.If(*pct > 0, "+") + show.Rough(pct) }
	var figure string
	if p.ChangePct != nil {
		figure = signed(p.ChangePct)
	}
	if p.CIPct != nil {
		figure += " (95% range " + signed(&p.CIPct[0]) + " to " + signed(&p.CIPct[1]) + ")"
	}
	var verdict doc.Paragraph
	switch {
	case p.Result == report.Cheaper:
		verdict = doc.Paragraph{Tone: doc.Good, Text: "A typical turn is cheaper: " + figure + "."}
	case p.Result == report.Dearer:
		verdict = doc.Paragraph{Tone: doc.Bad, Text: "A typical turn is dearer: " + figure + "."}
	case p.CIPct == nil:
		return doc.Textf("The cost of a turn is inconclusive: these data could show no change of any size. " +
			"It takes priced turns on two days or more on each side.")
	case orNaN(p.DetectablePct) >= 99:
		return doc.Textf("The cost of a turn is inconclusive: " +
			"it varies too much, on too few days, for these data to show any cut.")
	default:
		verdict.Text = "The cost of a typical turn is inconclusive: " + figure + ". These data could show a cut of " +
			show.Rough(p.DetectablePct) + " or more."
	}
	if used, left := p.Before.Sessions+p.After.Sessions, p.Before.LeftOut+p.After.LeftOut; 4*left > used {
		verdict.Text += report.Sprintf(" Only %d of the %d sessions could be compared.", used, used+left)
	}
	verdict.Text += " Cost for each turn cannot see extra turns or worse answers."
	before, after := b.sideNames()
	sample := func(name string, s *report.TurnSample) string {
		return report.Sprintf("%s: %s on %s%s.", name, show.Count(s.Sessions, "session"), show.Count(s.Days, "day"),
			show.If(s.LeftOut > 0, report.Sprintf(", leaving out %d for want of a turn, a date%s or a price",
				s.LeftOut, show.If(p.SameDays, ", a match on their day"))))
	}
	return doc.Only(doc.Everywhere, verdict, doc.Details(doc.Asidef(
		"%s %s A saving that lies in a few large sessions shows in size and the totals, and not in a typical turn.",
		sample(before, &p.Before), sample(after, &p.After))))
}
