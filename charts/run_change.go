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
	for _, c := range r.standing() {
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
		c.headline(), c.check(), c.cautions(), c.nextStep(), c.keys(), c.consequences(),
		doc.Fold("Every baseline and arm", c.bill(), c.verdictTable(false), c.costTable(), c.forecasts(), c.sameWork(),
			c.armTable(), c.requested()),
		c.inFull(c.comparison),
		doc.Fold(notesTitle(c.Notes), doc.Notes(c.Notes)),
	)
}

// consequences has nothing to tell of a change that is none.
func (c *change) consequences() doc.Block {
	if c.changesNothing() {
		return nil
	}
	return doc.Only(doc.Everywhere, c.effects(), c.certainty())
}

// section shows the change in the formats that have room for everything else too.
func (c *change) section() doc.Block {
	if c == nil {
		return nil
	}
	return doc.Section("From "+c.name(c.before.Name)+" to "+c.name(c.after.Name), c.keys(), c.effects())
}

// changesNothing reports whether the main baseline is the subject under another name.
func (r run) changesNothing() bool {
	c := r.change()
	return c != nil && c.comparison == r.standing()[0] && r.index(c.after.Name) >= 0 && len(c.changedKeys()) == 0 &&
		c.comparison.SavingUSD.Sign() == 0
}

// untested says so if the policies differ and these sessions never show it. To call them equal
// would hide that the change was not put to the test.
func (c *change) untested() string {
	k, changed := c.comparison, c.changedKeys()
	same := k.Sessions > 0 && k.SavingUSD.Sign() == 0 && k.WinningSessions+k.LosingSessions == 0 &&
		maps.Equal(c.before.Reasons, c.after.Reasons) && !c.movesCalls(k)
	if !same || len(changed) == 0 {
		return ""
	}
	if len(changed) > 3 {
		changed = append(changed[:2], report.Sprintf("%d more keys", len(changed)-2))
	}
	return report.Sprintf("%s and %s differ in %s, but that changed no decision on these %s%s.", c.name(c.after.Name),
		c.name(c.before.Name),
		show.List(changed), show.Count(k.Sessions, "session"), show.If(k.Partial, ", nor any cost that is known"))
}

// changedKeys gives those on which the two policies differ. An external gate has none.
func (c *change) changedKeys() []string {
	if c.index(c.after.Name) < 0 {
		return nil
	}
	before, after := c.keysOf(c.before), c.keysOf(c.after)
	return slices.DeleteFunc(keysOfEither(before, after), func(key string) bool { return before[key] == after[key] })
}

func (c *change) keysOf(a *report.Arm) map[string]string {
	return withRulesApart(c.policyList[c.index(a.Name)].Keys)
}

// keys lists the keys on which the two policies differ. An external gate has none.
func (c *change) keys() doc.Block {
	const mostRows = 6
	if c.index(c.after.Name) < 0 {
		return nil
	}
	before, after, changed := c.keysOf(c.before), c.keysOf(c.after), c.changedKeys()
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
		return t.Add(doc.Text("Effect", effect), doc.Figure(c.name(before.Name), was),
			doc.Figure(c.name(after.Name), is), doc.Figure("Change", change))
	}
	if f := c.comparison.Forecast; f != nil && c.byForecast {
		add("Forecast", show.RoughUSD(f.BaselineUSD), show.RoughUSD(f.ArmUSD), show.RoughSaved(f.Pct())).Strong = true
		mostReasons--
	}
	add("Cost of the same work", c.oneFigure(before), c.oneFigure(after),
		show.Saved(c.comparison.Pct())).Strong = !c.byForecast
	if before.UnderservedPct != nil && after.UnderservedPct != nil {
		moved := *after.UnderservedPct - *before.UnderservedPct
		add("Calls below the tier asked for", show.Percent(before.UnderservedPct), show.Percent(after.UnderservedPct),
			show.If(moved > 0, "+")+show.Number(&moved, 1)+" points")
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

// certainty says how sure the change in cost is, and what it rests on.
func (c *change) certainty() doc.Block {
	k, v := c.comparison, c.finding(c.comparison)
	var spread string
	switch {
	case k.Sessions == 0:
	case k.WinningSessions+k.LosingSessions == 0:
		spread = "No known cost changes in any of the " + show.Count(k.Sessions, "session") + "."
	default:
		spread = report.Sprintf("For the same work, %d of %s cost less and %d cost more.", k.WinningSessions,
			show.Count(k.Sessions, "session"), k.LosingSessions)
	}
	chance := show.If(v.chance != nil, "The chance that it saves is "+show.Chance(v.chance)+".")
	return smallPrint(&c.Traces, &c.Provenance, chance, spread, c.basis())
}
