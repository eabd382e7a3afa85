package engine

import (
	"maps"
	"slices"
	"strings"

	"github.com/replay/replay/model/report"
	"github.com/replay/replay/replay/internal/strategy"
	"github.com/replay/replay/replay/internal/tally"
)

// noteServiceTiers names the first arm, from the given one on, whose models lack a recorded service tier.
func (t *Totals) noteServiceTiers(n *report.Notes, first int) {
	for i := range t.plan.arms {
		arm := (first + i) % len(t.plan.arms)
		if calls := t.sums.Arms[arm].Count[tally.LackedService]; calls > 0 && (arm == first || !t.plan.arms[arm].CostOnly) {
			n.Add("standard-rate", "Under %s, calls pay the standard rate where their model lacks the recorded service tier, such as fast mode (%d in all).",
				t.plan.arms[arm].Name, calls)
			return
		}
	}
}

// noteLevers says what an arm's levers rest on.
func (t *Totals) noteLevers(n *report.Notes, a *Arm, sums *tally.Sums) {
	if summaries := sums.Count[tally.Summaries]; summaries > 0 {
		sizes := strategy.CompactionSizes(&a.Policy.Levers, a.Assumptions)
		n.Add("compaction", "%s adds compactions (%d in all). Each is assumed to emit %d tokens and to restart the prompt at %d, or %d on OpenAI. "+
			"A model that sees a summary may do other work, which only live runs can show.",
			a.Name, summaries, sizes.Summary, sizes.RestartAnthropic, sizes.RestartOpenAI)
	}
	if pings := sums.Count[tally.Pings]; pings > 0 {
		n.Add("pings", "%s sends pings to keep caches alive (%d in all, with those after each thread's last call).", a.Name, pings)
	}
	if calls := sums.Count[tally.TooLarge]; calls > 0 {
		n.Add("too-large", "Under %s, calls stay where they were if they do not fit the model that a lever or a rule names (%d in all).", a.Name, calls)
	}
}

// noteIdleLevers warns of each lever that found no call to change, which is often a slip.
func (t *Totals) noteIdleLevers(n *report.Notes, a *Arm, sums *tally.Sums) {
	levers := &a.Policy.Levers
	warnIf := func(idle bool, key, why string) {
		if idle {
			n.Warn("idle-lever", "%s changes nothing, since %s.", key, why)
		}
	}
	for _, name := range slices.Sorted(maps.Keys(levers.Replace)) {
		warnIf(t.sums.Survey.Models[a.Book.Lookup(name).Name] == 0, "replace."+name, "no call was recorded on that model")
	}
	providers := map[string]bool{}
	for number, calls := range sums.Models {
		if spec := a.Book.Lookup(t.plan.listed[number]); calls > 0 && spec != nil {
			providers[spec.Provider.Name] = true
		}
	}
	for _, name := range slices.Sorted(maps.Keys(levers.Lifetime)) {
		// An arm that is CostOnly does not count the models of the calls that it routes.
		warnIf(!providers[name] && !a.CostOnly, "lifetime."+name, "no call is served by that provider")
	}
	warnIf(len(levers.SubagentModel) > 0 && sums.Count[tally.SubagentCalls] == 0, "subagent_model", "no subagent began on a provider that it names")
	warnIf(levers.ServiceTier != "" && sums.Count[tally.AtAskedService] == 0, "service_tier", "none of the models offers "+levers.ServiceTier)
	warnIf(levers.CompactAbove > 0 && sums.Count[tally.Summaries] == 0, "compact_above", "no prompt is that large")
	warnIf(levers.KeepAlive > 0 && sums.Count[tally.Pings] == 0, "keep_alive", "no cache that a read renews would expire within that time")
	for _, s := range a.Policy.Settings() {
		warnIf(strings.HasPrefix(s.Key, "params.") && !a.hasRules(), s.Key, "the policy has no rule to read it")
	}
	for _, rule := range a.Policy.UserRules() {
		if sums.OtherReasons[rule.Name] == 0 {
			n.Warn("idle-rule", "The rule %s of %s decided no turn: its condition never held, or an earlier rule held first. It is: %.200s", rule.Name, a.Name, rule.When)
		}
	}
}
