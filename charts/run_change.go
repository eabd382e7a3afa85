package charts

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/replay/replay/charts/internal/doc"
	"github.com/replay/replay/charts/internal/show"
	"github.com/replay/replay/model/report"
)

// A change is the step from a further policy to the subject, as a pull request makes it.
type change struct {
	run
	comparison    *report.Comparison
	before, after *report.Arm
}

// change gives the step from the first leading baseline that is a policy, or nil if none is.
func (r run) change() *change {
	leading, _ := r.standing()
	for _, c := range leading {
		before, after := r.Arm(c.Baseline), r.Arm(c.Arm)
		if r.index(c.Baseline) >= 0 && before != nil && after != nil && r.leadsWith(c.Baseline) {
			return &change{r, c, before, after}
		}
	}
	return nil
}

// comment is the Markdown of a change. A reviewer reads at most 30 lines before its first fold,
// which is why the tables of keys and of effects have so few rows.
func (c *change) comment() doc.Block {
	return doc.Only(doc.Markdown,
		c.headline(), c.check(), c.keys(), c.effects(), c.certainty(),
		doc.Paragraph{Tone: doc.Caution, Text: c.caveat().Text + show.If(c.comparison.Partial, report.Sprintf(
			" %d of %d sessions could be priced in full.", c.comparison.Coverage.Complete, c.Traces.Sessions))},
		doc.Fold("Every baseline and arm",
			scope(&c.Traces, &c.Provenance), c.bill(), c.compactionRisk(), c.coverage(), c.forecasts(), c.verdicts(), c.doubts(), c.armTable(), c.ceiling(), c.groups(), c.hypotheses()),
		c.inFull(c.comparison),
		doc.Fold("Notes and warnings", doc.Notes(c.Notes), c.efforts(), publishedSources(c.Published)),
	)
}

// section shows the change in the formats that have room for everything else too.
func (c *change) section() doc.Block {
	if c == nil {
		return nil
	}
	return doc.Section("From "+c.name(c.before.Name)+" to "+c.name(c.after.Name), c.keys(), c.effects())
}

// keys lists the keys on which the two policies differ. An external gate has none.
func (c *change) keys() doc.Block {
	const mostRows = 6
	if c.index(c.after.Name) < 0 {
		return nil
	}
	before, after := withRulesApart(c.cast[c.index(c.before.Name)].Keys), withRulesApart(c.cast[c.index(c.after.Name)].Keys)
	changed := slices.DeleteFunc(keysOfEither(before, after), func(key string) bool { return before[key] == after[key] })
	if len(changed) == 0 {
		return doc.Textf("The two policies agree in every key.")
	}
	t := doc.NewTable()
	for i, key := range changed {
		if i == mostRows-1 && len(changed) > mostRows {
			t.Add(doc.Text("Changed key", report.Sprintf("and %d more keys", len(changed)-i)))
			break
		}
		t.Add(
			doc.Text("Changed key", key),
			doc.Text(c.name(c.before.Name), cmp.Or(before[key], show.None)),
			doc.Text(c.name(c.after.Name), cmp.Or(after[key], show.None)),
		)
	}
	return t
}

// withRulesApart gives each of a policy's rules a key of its own, so that a change to one does not
// quote them all. In a report they are one line of YAML, in which each opens with its name.
func withRulesApart(keys map[string]string) map[string]string {
	rules, ok := strings.CutPrefix(strings.TrimSuffix(keys["rules"], "}]"), "[{name: ")
	if !ok {
		return keys
	}
	keys = maps.Clone(keys)
	delete(keys, "rules")
	for i, rule := range strings.Split(rules, "}, {name: ") {
		keys[report.Sprintf("rule %d", i+1)] = "name: " + rule
	}
	return keys
}

func keysOfEither[V any](a, b map[string]V) []string {
	keys := slices.AppendSeq(slices.Collect(maps.Keys(a)), maps.Keys(b))
	slices.Sort(keys)
	return slices.Compact(keys)
}

// effects gives what the change did to the cost, to the risk and to the gate's decisions.
func (c *change) effects() *doc.Table {
	mostReasons := 2
	before, after := c.before, c.after
	t := doc.NewTable()
	add := func(effect, was, is, change string) *doc.Row {
		return t.Add(doc.Text("Effect", effect), doc.Figure(c.name(before.Name), was), doc.Figure(c.name(after.Name), is), doc.Figure("Change", change))
	}
	if f := c.comparison.Forecast; f != nil && c.forecasting() {
		add("Forecast", c.money.USD(f.BaselineUSD), c.money.USD(f.ArmUSD), show.Saved(f.SavingPct)).Strong = true
		mostReasons--
	}
	add("Cost of the same work", c.money.Cost(before.ArmCost), c.money.Cost(after.ArmCost), show.Saved(c.comparison.SavingPct)).Strong = !c.forecasting()
	if before.UnderservedPct != nil && after.UnderservedPct != nil {
		moved := *after.UnderservedPct - *before.UnderservedPct
		add("Calls below the tier asked for", show.Percent(before.UnderservedPct), show.Percent(after.UnderservedPct), show.If(moved > 0, "+")+show.Number(&moved, 1)+" points")
	}
	count := func(name string, before, after int64) {
		add(name, show.Int(before), show.Int(after), show.If(after > before, "+")+show.Int(after-before))
	}
	count("Model switches", before.Switches, after.Switches)

	moves := map[string]int64{}
	for _, reason := range keysOfEither(before.Reasons, after.Reasons) {
		if moved := after.Reasons[reason] - before.Reasons[reason]; moved != 0 {
			moves[reason] = max(moved, -moved)
		}
	}
	for _, reason := range show.ByCount(moves)[:min(len(moves), mostReasons)] {
		count("Turns decided by "+reason, before.Reasons[reason], after.Reasons[reason])
	}
	return t
}

// certainty says how sure the change in cost is, and what extra work would undo it.
func (c *change) certainty() doc.Paragraph {
	k := c.verdict(c.comparison)
	if k.Sessions == 0 {
		return doc.Paragraph{}
	}
	if k.WinningSessions+k.LosingSessions == 0 {
		return doc.Textf("No known cost changes in any of the %s.", show.Count(k.Sessions, "session"))
	}
	text := report.Sprintf("Of %s, %d cost less and %d cost more.", show.Count(k.Sessions, "session"), k.WinningSessions, k.LosingSessions)
	switch {
	case k.CIPct == nil:
	case c.forecasting():
		text += " The forecast's 95% interval is " + show.SavedBetween(k.CIPct) + "."
	default:
		text += " The 95% interval is " + show.SavedBetween(k.CIPct) + ", and the cost model's range " + show.SavedBetween(k.RangePct) + "."
	}
	if k.Why != "" {
		text += " The result is inconclusive, as " + k.Why + "."
	}
	if k == c.atStake() {
		text += " The saving " + workRisk(k.Work, c.Published)
	}
	return doc.Paragraph{Text: text}
}
