package strategy

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/replay/replay/model"
	"github.com/replay/replay/model/policy"
	"github.com/replay/replay/replay/internal/lookup"
	"github.com/replay/replay/replay/internal/thread"
)

// A lever is what the engine knows of one key of policy.Levers.
type lever struct {
	// name is the key up to its first dot.
	name string
	// check refuses a setting that cannot work. It is nil if the key's parser does all that is needed.
	check func(c *checker, s *setting) error
	// wrap puts the setting around a strategy. The wrapper marks the plans that it applies to.
	wrap func(inner Strategy, s *setting) wrapper
	// idle says why a setting would apply to no call.
	idle string
	// afterRules is set if the lever needs the model that is finally chosen.
	afterRules bool
}

// levers is the table of levers, from the innermost outward: a lever may name another model;
// compaction shortens the prompt that all of those see; a rule overrules them; and the rest
// apply to whatever model then serves the call.
var levers = []lever{
	{
		name: "replace", check: checkReplacement, wrap: moves(callsOfModel),
		idle: "no call was recorded on that model",
	}, {
		name: "subagent_model", check: checkSubagentModel, wrap: moves(stepsOfSubagents),
		idle: "no subagent began on that provider",
	}, {
		name: "compact_above", check: checkThreshold, wrap: compacts,
		idle: "no prompt is that large",
	}, {
		name: "max_effort", wrap: adjusts(mayExceedEffort, capEffort), afterRules: true,
		idle: "no call is served above that effort on a model that has a lower one",
	}, {
		name: "service_tier", wrap: adjusts(everyThread, setServiceTier), afterRules: true,
		idle: "none of the models offers that tier",
	}, {
		name: "lifetime", check: checkProviderKey, wrap: adjusts(usesProvider, setLifetime), afterRules: true,
		idle: "it covers no call on that provider that has another lifetime, and whose model sells this one",
	}, {
		name: "subagent_lifetime", check: checkProviderKey, wrap: adjusts(subagentUsesProvider, setSubagentLifetime),
		afterRules: true,
		idle:       "no subagent on that provider would have another lifetime without it",
	}, {
		name: "keep_alive", wrap: pings, afterRules: true,
		idle: "no cache that a read renews would expire within that time",
	},
}

// A setting is one key of a lever that a policy sets, such as lifetime.anthropic.
type setting struct {
	policy.Setting
	*lever
	// member is the provider or the model that follows the key's first dot.
	member string
	all    *policy.Levers
	mark   Applied
}

// Applied is a set of a policy's settings, with a bit for each. Those beyond the 64th share one.
type Applied uint64

// settingsOf gives a policy's settings in the order of the table.
func settingsOf(p *policy.Policy) (settings []*setting) {
	keys := p.Levers.Settings()
	for i := range levers {
		for _, key := range keys {
			if name, member, _ := strings.Cut(key.Key, "."); name == levers[i].name {
				settings = append(settings, &setting{key, &levers[i], member, &p.Levers, 1 << min(63, len(settings))})
			}
		}
	}
	return settings
}

// IdleLevers gives a sentence for each of a policy's settings that applied to no call, which is often a slip.
func IdleLevers(p *policy.Policy, applied Applied) (sentences []string) {
	for _, s := range settingsOf(p) {
		if applied&s.mark == 0 {
			sentences = append(sentences, fmt.Sprintf("%s changes nothing, since %s.", s.Key, s.idle))
		}
	}
	return sentences
}

// A Wrapped strategy is a policy's levers and rules around the strategy that it starts from.
type Wrapped struct {
	Strategy
	wrappers []wrapper
}

// A wrapper is a strategy that changes what the one inside it does.
type wrapper interface {
	Strategy
	// touches is false only for a thread in which the wrapper, alone, would change nothing.
	touches(t *thread.Thread) bool
}

// Wrap puts a policy's levers and rules around a strategy. It gives nil if there are none.
func Wrap(inner Strategy, p *policy.Policy, ladder Ladder) *Wrapped {
	w, settings := &Wrapped{Strategy: inner}, settingsOf(p)
	addLevers := func(afterRules bool) {
		for _, s := range settings {
			if s.afterRules == afterRules {
				w.add(s.wrap(w.Strategy, s))
			}
		}
	}
	addLevers(false)
	if rules := p.UserRules(); len(rules) > 0 {
		if p.Levers.CompactAbove == 0 && slices.ContainsFunc(rules, func(r policy.Rule) bool { return r.Compact }) {
			w.add(&compactor{Strategy: w.Strategy, levers: &p.Levers})
		}
		compactor, _ := w.Strategy.(*compactor)
		w.add(&ruleApplier{Strategy: w.Strategy, Ladder: ladder, policy: p, compactor: compactor})
	}
	addLevers(true)
	if p.Levers.KeepAlive == 0 && slices.ContainsFunc(settings, func(s *setting) bool {
		return strings.HasSuffix(s.name, "lifetime")
	}) {
		w.add(&pinger{Strategy: w.Strategy}) // for the agent's own pings
	}
	if len(w.wrappers) == 0 {
		return nil
	}
	return w
}

func (w *Wrapped) add(outer wrapper) { w.Strategy, w.wrappers = outer, append(w.wrappers, outer) }

// Touches reports whether the levers or rules might change anything in a thread. Where they
// cannot, the strategy inside them gives the same result.
func (w *Wrapped) Touches(t *thread.Thread) bool {
	return slices.ContainsFunc(w.wrappers, func(outer wrapper) bool { return outer.touches(t) })
}

// An adjuster changes each request once the strategies inside it have chosen its model. It is
// all that a simple lever needs.
type adjuster struct {
	Strategy
	*setting
	mayApply func(s *setting, t *thread.Thread) bool
	// apply is given only plans on a listed model, and reports whether it applied to the plan.
	apply  func(s *setting, t *thread.Thread, p *Plan) bool
	thread *thread.Thread
}

func adjusts(
	mayApply func(*setting, *thread.Thread) bool, apply func(*setting, *thread.Thread, *Plan) bool,
) func(Strategy, *setting) wrapper {
	return func(inner Strategy, s *setting) wrapper {
		return &adjuster{Strategy: inner, setting: s, mayApply: mayApply, apply: apply}
	}
}

func (a *adjuster) touches(t *thread.Thread) bool { return a.mayApply(a.setting, t) }

func (a *adjuster) Begin(pass *Pass) error {
	a.thread = pass.Thread
	return a.Strategy.Begin(pass)
}

func (a *adjuster) Choose(p *Plan) error {
	err := a.Strategy.Choose(p)
	for i := range p.Before {
		a.adjust(&p.Before[i])
	}
	a.adjust(p)
	return err
}

func (a *adjuster) adjust(p *Plan) {
	if p.Target.Spec != nil && a.apply(a.setting, a.thread, p) {
		p.Applied |= a.mark
	}
}

func everyThread(*setting, *thread.Thread) bool { return true }

func mayExceedEffort(s *setting, t *thread.Thread) bool {
	above := func(o *lookup.Origin) bool { return o.Model.Efforts.Nearest(o.AssumedEffort) > s.all.MaxEffort }
	return t.Unrouted == "" || slices.ContainsFunc(t.Origins(), above)
}

func capEffort(s *setting, t *thread.Thread, p *Plan) bool {
	efforts := p.Target.Efforts
	capped := efforts.Nearest(s.all.MaxEffort)
	assumed := p.Call.Effort == model.NoEffort && p.Tier == model.NoTier && !p.EffortByRule
	if assumed && s.all.KnownEffortsOnly || efforts.Nearest(cmp.Or(p.Effort, p.Call.Origin.AssumedEffort)) <= capped {
		return false
	}
	p.Target, p.Effort = t.Table.Target(p.Call.Origin, p.Target.Model), capped
	p.Reduced, p.EffortByRule = true, true
	return true
}

func setServiceTier(s *setting, t *thread.Thread, p *Plan) bool {
	p.Target = t.Table.AtService(p.Call.Origin, p.Target, s.all.ServiceTier)
	return p.Target.AtAskedService
}

func usesProvider(s *setting, t *thread.Thread) bool {
	return !t.OneProvider || t.Provider.Name == s.member
}

func subagentUsesProvider(s *setting, t *thread.Thread) bool {
	return t.IsSubagent() && usesProvider(s, t)
}

func setLifetime(s *setting, t *thread.Thread, p *Plan) bool {
	if _, own := s.all.SubagentLifetime(s.member); own && t.IsSubagent() || p.Target.Spec.Provider.Name != s.member {
		return false
	}
	if lifetime := s.all.Lifetime[s.member]; changesLifetime(p, lifetime) {
		p.Lifetime = lifetime
	}
	return p.Lifetime != policy.LifetimeRecorded
}

func setSubagentLifetime(s *setting, t *thread.Thread, p *Plan) bool {
	if !t.IsSubagent() || p.Target.Spec.Provider.Name != s.member {
		return false
	}
	lifetime, _ := s.all.SubagentLifetime(s.member)
	changes := changesLifetime(p, lifetime)
	if changes {
		p.Lifetime = lifetime
	}
	// It also applies where it only keeps the other lever from making a change.
	return changes != changesLifetime(p, s.all.Lifetime[s.member]) || changes && lifetime != s.all.Lifetime[s.member]
}

// changesLifetime reports whether the plan's call has another lifetime than one that its model sells.
func changesLifetime(p *Plan, to policy.Lifetime) bool {
	c := p.Call
	switch {
	case !c.Sized || to == policy.LifetimeRecorded:
		return false
	case to == policy.LifetimeLong:
		return p.Target.Tariff.SellsLong && (c.Tokens[model.CacheWrite] > 0 || c.IsStep && !p.Seen().Long)
	}
	return c.Tokens[model.CacheWriteLong] > 0 || c.IsStep && p.Seen().Long
}
