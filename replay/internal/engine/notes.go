package engine

import (
	"cmp"
	"maps"
	"slices"
	"strings"
	"unicode"

	"github.com/replay/replay/model"
	"github.com/replay/replay/model/report"
	"github.com/replay/replay/pricebook"
	"github.com/replay/replay/replay/internal/billing"
	"github.com/replay/replay/replay/internal/strategy"
	"github.com/replay/replay/replay/internal/tally"
	"github.com/replay/replay/replay/internal/thread"
)

// Notes gives the caveats on one arm's figures and on the traces, the most important first.
func (t *Totals) Notes(arm int) []report.Note {
	var n report.Notes
	n.Add("quality", "Quality is not measured. A replay holds the work fixed; "+
		"another model or effort may need more calls, or fail.")
	traces := t.Traces()
	noteSignals(&n, &traces)
	if traces.SyntheticSessions > 0 {
		n.Add("synthetic", "%d of %d sessions are synthetic. They exercise the accounting and the gate, "+
			"and are no evidence about real work.",
			traces.SyntheticSessions, traces.Sessions)
	}
	t.noteUnknown(&n, arm)
	t.noteLadders(&n)
	t.noteServiceTiers(&n, arm)
	if a := &t.plan.arms[arm]; a.followsPolicy() {
		t.noteLevers(&n, a, &t.sums.Arms[arm])
		t.noteIdleLevers(&n, a, &t.sums.Arms[arm])
	}
	if calls := traces.Calls - traces.RoutedCalls; calls > 0 {
		format := "No arm routes %d calls, with a known cost of $%.2f; they stay as recorded: %s."
		if p := &t.plan.arms[arm].Policy; p.Levers.Any() || len(p.UserRules()) > 0 {
			format = "No gate routes %d calls, with a known cost of $%.2f; " +
				"levers and rules still apply where the model is listed: %s."
		}
		n.Add("unrouted", format, calls, traces.UnroutedUSD.Float(), listCounts(traces.Unrouted, unroutedPhrases))
	}
	if traces.MissingSummaries > 0 {
		n.Add("missing-summaries", "The summarising call of %d of %d compactions was not logged, "+
			"so each total is a lower bound, and its estimate includes them.",
			traces.MissingSummaries, traces.Compactions)
	}
	if traces.UndatedCalls > 0 {
		n.Add("undated", "%d calls have no date. They belong to no period, and are replayed with no pause between them.",
			traces.UndatedCalls)
	}
	if l := traces.Logged; l != nil {
		n.Add("logged-cost", "The records of %d calls give their own cost, $%.2f in all. "+
			"Priced here they cost $%.2f, and %d of them differ.",
			l.Calls, l.LoggedUSD.Float(), l.RecordedUSD.Float(), l.DifferingCalls)
	}
	if traces.UnmarkedTurns > 0 {
		n.Add("no-turns", "%d turns are estimated, since their calls record none. "+
			"One is taken to start after a pause of more than 90 seconds. "+
			"A turn column would make them exact.", traces.UnmarkedTurns)
	}
	return append(n, t.plan.Input.Notes...)
}

func noteSignals(n *report.Notes, traces *report.Traces) {
	s := traces.Signals
	turns := s.Recorded + s.Estimated + s.Missing
	if s.Estimated > 0 {
		n.Add("estimated-signals", "Jev's signal is estimated from hindsight on %d of %d routed turns (%v%%). "+
			"A classifier that cannot see ahead will do worse.",
			s.Estimated, turns, *report.Percent(float64(s.Estimated), float64(turns)))
	}
	if s.Missing > 0 {
		n.Add("missing-signals", "%d of %d routed turns recorded no signal, and count as jev-unavailable.", s.Missing, turns)
	}
	if s.Inferred > 0 {
		n.Add("inferred-signals", "On %d turns the router's log gives only the direction of Jev's answer, "+
			"and the next tier that way stands in.", s.Inferred)
	}
}

func gapName(i int) string { return billing.Gap(i).String() }

func gapPhrases() map[string]string {
	phrases := map[string]string{}
	for gap := range billing.NumGaps {
		phrases[gap.String()] = gap.Phrase()
	}
	return phrases
}

var unroutedPhrases = map[string]string{
	thread.SideOrVerify: "side or verification calls",
	thread.Subagent:     "in subagents (subagents=route includes them)",
	thread.Unlisted:     "on an unlisted model",
	thread.NoLadder:     "from a provider for which the policy has no ladder",
}

// noteUnknown gives the causes of the arm's UNKNOWN, and of any arm whose causes differ.
func (t *Totals) noteUnknown(n *report.Notes, arm int) {
	t.noteGaps(n, arm)
	told := [][billing.NumGaps]int64{t.sums.Arms[arm].Gaps}
	for i := range t.plan.arms {
		if gaps := t.sums.Arms[i].Gaps; !t.plan.arms[i].CostOnly && !slices.Contains(told, gaps) {
			t.noteGaps(n, i)
			told = append(told, gaps)
		}
	}
	warnOfUnlisted(n, t.sums.Arms[arm].Unlisted)
}

// warnOfUnlisted names the most used models that have no price, with one table that prices them.
func warnOfUnlisted(n *report.Notes, calls tally.ByName) {
	const most = 5
	names := slices.DeleteFunc(byCount(calls), func(name string) bool { return name == "" })
	var listed []string
	var header, rows string
	for _, name := range names[:min(most, len(names))] {
		noun := "calls"
		if calls[name] == 1 {
			noun = "call"
		}
		listed = append(listed, report.Sprintf("%q (%d %s)", name, calls[name], noun))
		if !strings.ContainsFunc(name, unicode.IsControl) {
			var row string
			header, row, _ = strings.Cut(pricebook.MissingLine(name), "\n")
			rows += "\n" + row
		}
	}
	if len(names) > most {
		listed = append(listed, report.Sprintf("%d more, which the JSON report lists,", len(names)-most))
	}
	var text, them string
	switch last := len(listed) - 1; last {
	case -1:
		return
	case 0:
		text, them = "Model "+listed[0]+" has no price.", "it"
	default:
		text, them = "Models "+strings.Join(listed[:last], ", ")+" and "+listed[last]+" have no price.", "them"
	}
	if rows != "" {
		text += " To price " + them + ", pass --prices with a CSV file of these lines:\n" + header + rows
	}
	n.Warn("unlisted-model", "%s", text)
}

func (t *Totals) noteGaps(n *report.Notes, arm int) {
	if s := &t.sums.Arms[arm]; s.Bill.UnknownCalls > 0 {
		n.Add("unknown", "The cost of %s is UNKNOWN, and is shown as a lower bound, because of %d calls: %s.",
			t.plan.arms[arm].Name,
			s.Bill.UnknownCalls, listCounts(named(s.Gaps[:], gapName), gapPhrases()))
	}
}

// noteLadders warns of ladders that are out of order, or not priced on the arms' day.
func (t *Totals) noteLadders(n *report.Notes) {
	for _, provider := range t.Providers() {
		for _, g := range t.plan.groups {
			tiers, has := g.Policy.Tiers(provider)
			if !has || g.Book != t.plan.Book {
				continue
			}
			var below *model.Price
			for i, name := range tiers {
				var price *model.Price
				if spec := g.Book.Lookup(name); spec != nil {
					price = spec.PriceOn(t.plan.PricesAt)
				}
				switch tier := model.Tier(i + 1); {
				case price == nil && !t.plan.RecordedPrices && (tier < model.Long || g.Policy.AllowLong):
					n.Warn("unreleased-model",
						"%s has no price on %s: it was not yet released. Pick a later --prices-at, or set tiers.%s.%s.",
						name, t.plan.PricesAt, provider, tier)
				case price != nil && below != nil && dearerInSome(below, price):
					n.Warn("inverted-ladder", "The %s ladder is out of order: %s (%s) has a higher rate than %s (%s), "+
						"so a downgrade can cost more.",
						provider, tiers[i-1], tier-1, name, tier)
				}
				below = price
			}
		}
	}
}

func dearerInSome(a, b *model.Price) bool {
	for class, rate := range a.Rates {
		if other := b.Rates[class]; rate.Valid && other.Valid && rate.Decimal.GreaterThan(other.Decimal) {
			return true
		}
	}
	return false
}

// byCount gives the names, the most frequent first.
func byCount(counts map[string]int64) []string {
	return slices.SortedFunc(maps.Keys(counts), func(a, b string) int {
		return cmp.Or(cmp.Compare(counts[b], counts[a]), cmp.Compare(a, b))
	})
}

func listCounts(counts map[string]int64, phrases map[string]string) string {
	var items []string
	for _, name := range byCount(counts) {
		items = append(items, report.Sprintf("%d %s", counts[name], phrases[name]))
	}
	return strings.Join(items, "; ")
}

// noteServiceTiers names the first arm, from the given one on, whose models lack a recorded service tier.
func (t *Totals) noteServiceTiers(n *report.Notes, first int) {
	for i := range t.plan.arms {
		arm := (first + i) % len(t.plan.arms)
		if calls := t.sums.Arms[arm].Count[tally.LackedService]; calls > 0 && (arm == first || !t.plan.arms[arm].CostOnly) {
			n.Add("standard-rate", "Under %s, calls pay the standard rate where their model lacks the recorded service "+
				"tier, such as fast mode (%d in all).",
				t.plan.arms[arm].Name, calls)
			return
		}
	}
}

// noteLevers says what an arm's levers rest on.
func (t *Totals) noteLevers(n *report.Notes, a *Arm, sums *tally.Sums) {
	if summaries := sums.Count[tally.Summaries]; summaries > 0 {
		sizes := strategy.CompactionSizes(&a.Policy.Levers, a.Assumptions)
		n.Add("compaction", "%s adds compactions (%d in all). "+
			"Each is assumed to emit %d tokens and to restart the prompt at %d, or %d on OpenAI. "+
			"A model that sees a summary may do other work, which only live runs can show.",
			a.Name, summaries, sizes.Summary, sizes.RestartAnthropic, sizes.RestartOpenAI)
	}
	if pings := sums.Count[tally.Pings]; pings > 0 {
		n.Add("pings", "%s sends pings to keep caches alive (%d in all, with those after each thread's last call).",
			a.Name, pings)
	}
	if calls := sums.Count[tally.TooLarge]; calls > 0 {
		n.Add("too-large", "Under %s, calls stay where they were if they do not fit the model that a lever or a rule "+
			"names (%d in all).", a.Name, calls)
	}
}

// noteIdleLevers warns of each lever that found no call to change, which is often a slip.
func (t *Totals) noteIdleLevers(n *report.Notes, a *Arm, sums *tally.Sums) {
	for _, sentence := range strategy.IdleLevers(&a.Policy, sums.Applied) {
		n.Warn("idle-lever", "%s", sentence)
	}
	for _, s := range a.Policy.Settings() {
		if strings.HasPrefix(s.Key, "params.") && !a.hasRules() {
			n.Warn("idle-lever", "%s changes nothing, since the policy has no rule to read it.", s.Key)
		}
	}
	for _, rule := range a.Policy.UserRules() {
		if sums.OtherReasons[rule.Name] == 0 {
			n.Warn("idle-rule", "The rule %s of %s decided no turn: "+
				"its condition never held, or an earlier rule held first. It is: %.200s", rule.Name, a.Name, rule.When)
		}
	}
}
