package strategy

import (
	"cmp"
	"maps"
	"slices"
	"time"

	"github.com/replay/replay/model"
	"github.com/replay/replay/model/gate"
	"github.com/replay/replay/model/policy"
	"github.com/replay/replay/replay/internal/lookup"
	"github.com/replay/replay/replay/internal/thread"
)

// A Wrapped strategy is a policy's levers and rules around the strategy that it starts from.
type Wrapped struct {
	Strategy
	wrappers []wrapper
}

// A wrapper is a strategy that changes what the one inside it does.
type wrapper interface {
	Strategy
	// touches is false only for a thread in which the wrapper would change nothing.
	touches(t *thread.Thread) bool
}

// Wrap puts a policy's levers and rules around a strategy. It gives nil if there are none.
//
// From the inside out: a lever may name another model; compaction shortens the prompt that
// all of those see; a rule overrules them; and once the model is settled come the service
// tier, the lifetime and the pings.
func Wrap(inner Strategy, p *policy.Policy, ladder Ladder) *Wrapped {
	w, levers := &Wrapped{Strategy: inner}, &p.Levers
	add := func(outer wrapper) { w.Strategy, w.wrappers = outer, append(w.wrappers, outer) }
	if len(levers.Replace)+len(levers.SubagentModel) > 0 {
		add(&replacer{Strategy: w.Strategy, levers: levers})
	}
	var compactor *compactor
	if levers.CompactAbove > 0 || slices.ContainsFunc(p.UserRules(), func(r policy.Rule) bool { return r.Compact }) {
		compactor = newCompactor(w.Strategy, levers)
		add(compactor)
	}
	if len(p.UserRules()) > 0 {
		add(&ruler{Strategy: w.Strategy, Ladder: ladder, policy: p, compactor: compactor})
	}
	if len(levers.Lifetime) > 0 || levers.ServiceTier != "" {
		add(&termsSetter{Strategy: w.Strategy, levers: levers})
	}
	if levers.KeepAlive > 0 {
		add(&pinger{Strategy: w.Strategy, levers: levers})
	}
	if len(w.wrappers) == 0 {
		return nil
	}
	return w
}

// Touches reports whether the levers or rules might change anything in a thread. Where they
// cannot, the strategy inside them gives the same result.
func (w *Wrapped) Touches(t *thread.Thread) bool {
	return slices.ContainsFunc(w.wrappers, func(outer wrapper) bool { return outer.touches(t) })
}

// move serves the plan's call on another model, at the nearest effort that it has. The call
// counts as routed only if the caller then gives it a tier.
func move(t *thread.Thread, p *Plan, m *lookup.Model, effort model.Effort) {
	before := p.Choice
	usual := m.Efforts.Nearest(cmp.Or(before.Effort, p.Call.Origin.AssumedEffort))
	p.Target, p.Effort, p.Tier = t.Table.Target(p.Call.Origin, m), usual, model.NoTier
	if effort != model.NoEffort {
		p.Effort = m.Efforts.Nearest(effort)
	}
	p.Reduced = p.Effort < usual || p.Target.Tariff.CheaperThan(before.Target.Tariff) ||
		before.Reduced && !before.Target.Tariff.CheaperThan(p.Target.Tariff) && p.Effort == usual
}

// fits reports whether the plan's prompt is within a model's window.
func fits(p *Plan, m *lookup.Model) bool { return m.Spec.Window == 0 || p.Prompt(m) <= m.Spec.Window }

// hideSignal keeps the strategies further in from asking Jev about a turn that is already decided.
func hideSignal(p *Plan) {
	if p.Call.NewTurn && p.Turn != nil {
		p.editRequest().Signal = nil
	}
}

// A replacer serves a recorded model's calls, or a subagent's, on the model that a lever names.
type replacer struct {
	Strategy
	levers *policy.Levers

	thread   *thread.Thread
	byModel  map[*model.Spec]*lookup.Model
	subagent *lookup.Model
}

func (r *replacer) prepare(t *thread.Thread) {
	if r.byModel == nil {
		r.byModel = map[*model.Spec]*lookup.Model{}
		for _, from := range slices.Sorted(maps.Keys(r.levers.Replace)) {
			r.byModel[t.Table.Model(from).Spec] = t.Table.Model(r.levers.Replace[from])
		}
	}
	r.thread, r.subagent = t, nil
	if t.Name != model.MainThread && t.Provider != nil && r.levers.SubagentModel[t.Provider.Name] != "" {
		r.subagent = t.Table.Model(r.levers.SubagentModel[t.Provider.Name])
	}
}

// replacement gives the model that serves a call in the place of its own, or nil.
func (r *replacer) replacement(c *thread.Call) *lookup.Model {
	if c.Origin.Model.Spec != nil && c.IsStep && r.subagent != nil {
		return r.subagent
	}
	return r.byModel[c.Origin.Model.Spec]
}

func (r *replacer) touches(t *thread.Thread) bool {
	r.prepare(t)
	for i := range t.Calls {
		c := &t.Calls[i]
		sameAsBefore := i > 0 && c.Origin == t.Calls[i-1].Origin && c.IsStep == t.Calls[i-1].IsStep
		if !sameAsBefore && r.replacement(c) != nil {
			return true
		}
	}
	return false
}

func (r *replacer) Begin(pass *Pass) error {
	r.prepare(pass.Thread)
	return r.Strategy.Begin(pass)
}

func (r *replacer) Choose(p *Plan) error {
	m := r.replacement(p.Call)
	p.AsSubagent = m != nil && m == r.subagent
	if m == nil || !fits(p, m) {
		p.TooLarge = m != nil
		return r.Strategy.Choose(p)
	}
	hideSignal(p)
	err := r.Strategy.Choose(p)
	p.Grounds, p.Reason, p.Working = gate.Grounds{}, "", nil
	if p.Moved() || !m.Is(p.Target.Model) {
		move(r.thread, p, m, model.NoEffort)
	}
	return err
}

// A termsSetter sets the service tier and the lifetime of whatever model serves a call.
type termsSetter struct {
	Strategy
	levers *policy.Levers
	thread *thread.Thread

	// The lifetime was last looked up for this model.
	model    *lookup.Model
	lifetime policy.Lifetime
}

func (s *termsSetter) touches(t *thread.Thread) bool {
	return s.levers.ServiceTier != "" || !t.OneProvider || s.levers.Lifetime[t.Provider.Name] != policy.LifetimeRecorded
}

func (s *termsSetter) Begin(pass *Pass) error {
	s.thread = pass.Thread
	return s.Strategy.Begin(pass)
}

func (s *termsSetter) Choose(p *Plan) error {
	err := s.Strategy.Choose(p)
	for i := range p.Before {
		s.set(&p.Before[i])
	}
	s.set(p)
	return err
}

func (s *termsSetter) set(p *Plan) {
	if p.Target.Spec == nil {
		return
	}
	if p.Target.Model != s.model {
		s.model, s.lifetime = p.Target.Model, s.levers.Lifetime[p.Target.Spec.Provider.Name]
	}
	p.Lifetime = s.lifetime
	if s.levers.ServiceTier != "" {
		p.Target = s.thread.Table.AtService(p.Call.Origin, p.Target, s.levers.ServiceTier)
	}
}

// A pinger keeps the cache of an idle main thread warm.
type pinger struct {
	Strategy
	levers *policy.Levers
	thread *thread.Thread
}

func (k *pinger) touches(t *thread.Thread) bool { return t.Name == model.MainThread }

func (k *pinger) Begin(pass *Pass) error {
	k.thread = pass.Thread
	return k.Strategy.Begin(pass)
}

// Choose plans a ping at every 90% of the lifetime. It looks at the time of the next call
// only to stop when that call arrives, as a live router would.
func (k *pinger) Choose(p *Plan) error {
	err := k.Strategy.Choose(p)
	c, spec := p.Call, p.Target.Spec
	if err != nil || !c.IsStep || !c.Sized || !k.touches(k.thread) || spec == nil || spec.Provider.FixedExpiry {
		return err
	}
	last := c.Time.Add(k.levers.KeepAlive)
	for _, next := range k.thread.Steps[c.StepIndex+1:] {
		if next.Sized {
			last = min(last, next.Time-1)
			break
		}
	}
	lifetime, _ := p.CacheLifetime()
	every := max(lifetime/10*9, time.Second)
	for at := c.Time.Add(every); at <= last; at = at.Add(every) {
		p.After = append(p.After, Plan{Call: c, Choice: p.Choice, Extra: Extra{Kind: Ping, Time: at}})
	}
	return nil
}
