package strategy

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/replay/replay/model"
	"github.com/replay/replay/model/gate"
	"github.com/replay/replay/model/policy"
	"github.com/replay/replay/replay/internal/lookup"
	"github.com/replay/replay/replay/internal/thread"
)

// A ruleApplier tries the user's rules at the start of each turn, and has the first that holds
// overrule the strategy inside it for the whole turn.
type ruleApplier struct {
	Strategy
	Ladder
	policy    *policy.Policy
	compactor *compactor // nil if nothing compacts

	pass      *Pass
	situation policy.Situation
	labels    model.Labels // those that the situation holds

	// rule decided the turn in hand, and is nil if none did. It may have settled on a model,
	// that model's tier and an effort.
	rule   *policy.Rule
	model  *lookup.Model
	tier   model.Tier
	effort model.Effort
}

func (r *ruleApplier) touches(*thread.Thread) bool { return true }

func (r *ruleApplier) Begin(pass *Pass) error {
	r.pass, r.rule, r.model, pass.ByTurn = pass, nil, nil, true
	r.situation.Thread, r.situation.Context = pass.Name, 0
	return r.Strategy.Begin(pass)
}

func (r *ruleApplier) Choose(p *Plan) error {
	// A thread of unlisted models has no tokenizer to convert from, and stays as recorded.
	if !p.Call.IsStep || !r.pass.AllListed {
		return r.Strategy.Choose(p)
	}
	if p.Call.NewTurn {
		if err := r.decide(p); err != nil {
			return fmt.Errorf("policy %s, on session %q: %w", r.policy.Name, r.pass.Session.ID, err)
		}
	}
	if err := r.Strategy.Choose(p); err != nil {
		return err
	}
	if r.rule != nil {
		r.overrule(p)
	}
	if p.Call.NewTurn && r.situation.ReadSignal && p.Turn != nil {
		p.Jev, r.pass.ReadSignal = p.Turn.Request.Signal, true
	}
	return nil
}

// decide finds the turn's rule, and the model that it names.
func (r *ruleApplier) decide(p *Plan) error {
	if r.compactor != nil {
		r.compactor.follow(p)
	}
	r.describe(p)
	r.rule, r.model, r.tier = nil, nil, model.NoTier
	rules := r.policy.UserRules()
	for i := range rules {
		holds, err := rules[i].Holds(&r.situation)
		if err != nil {
			return err
		}
		if holds {
			r.adopt(p, &rules[i])
			break
		}
	}
	return nil
}

func (r *ruleApplier) adopt(p *Plan, rule *policy.Rule) {
	r.rule, r.effort = rule, rule.Effort
	if rule.Compact {
		r.compactor.forced = true
	}
	switch last := r.pass.Last; {
	case rule.Tier != model.NoTier && p.Turn != nil:
		r.tier = r.GateAt(p.Call).Usable(rule.Tier, rule.Tier, r.shortened(p))
		r.model = r.pass.Ladder.Models[r.tier]
	case rule.Model != "":
		r.model = r.pass.Table.Model(rule.Model)
	case rule.Hold && last.Target != nil:
		r.model, r.tier, r.effort = last.Target.Model, last.Tier, cmp.Or(rule.Effort, last.Effort)
	case !rule.Hold:
		return
	}
	hideSignal(p)
	if r.tier != model.NoTier {
		p.editRequest().Override = r.tier // so that a gate knows where the thread is
	}
}

// shortened gives the turn's request with the size that its prompt has after earlier compactions.
func (r *ruleApplier) shortened(p *Plan) *gate.Request {
	request := p.Turn.Request
	for tier := model.Fast; tier <= model.Long && p.Removed > 0; tier++ {
		request.Prompt[tier] = model.CountOf(p.Prompt(r.pass.Ladder.Models[tier]))
	}
	return &request
}

// overrule changes the plan of a step in the rule's turn.
func (r *ruleApplier) overrule(p *Plan) {
	if p.Call.NewTurn {
		p.Grounds, p.Reason, p.Working = gate.Grounds{}, r.rule.Name, nil
	}
	p.EffortByRule = r.effort != model.NoEffort || p.Tier == model.NoTier
	m, tier := r.model, r.tier
	if m == nil {
		m, tier = p.Target.Model, p.Tier
	}
	switch unchanged := m.Is(p.Target.Model) && (r.effort == model.NoEffort || r.effort == p.Effort); {
	case m.Spec == nil || p.Call.Anonymous() && !p.Moved():
	case tier != model.NoTier:
		r.route(p, tier, cmp.Or(r.effort, r.usualEffort(p)))
	case unchanged:
	case !fits(p, m):
		p.TooLarge = true
	default:
		move(r.pass.Thread, p, m, r.effort)
	}
}

// usualEffort gives the effort of a step whose rule names none: the base effort where the
// gate would have routed it, and otherwise the recorded one.
func (r *ruleApplier) usualEffort(p *Plan) model.Effort {
	switch {
	case p.Tier == model.NoTier:
		return p.Call.Origin.AssumedEffort
	case r.model == nil:
		return p.Effort
	}
	return r.Rules.BaseEffort
}

// describe brings the situation up to the start of the plan's turn.
func (r *ruleApplier) describe(p *Plan) {
	s, call := &r.situation, p.Call
	current, tier := r.current(p)
	s.Turn, s.Model, s.Tier, s.Provider = int(call.TurnIndex)+1, current.Name, tier.String(), ""
	if current.Spec != nil {
		s.Provider = current.Spec.Provider.Name
	}
	// A failed attempt has no usage, but its retry is the same request.
	for _, step := range r.pass.Steps[call.StepIndex:] {
		if step.Sized && step.TurnIndex == call.TurnIndex {
			s.Context = int(step.Origin.Model.Recount(step.Tokens.Prompt()-p.Removed, current))
		}
		if step.Sized || step.Status == model.OK || step.TurnIndex != call.TurnIndex {
			break
		}
	}
	s.Idle, s.Spent = 0, r.pass.Spent.Float()
	if call.StepIndex > 0 {
		s.Idle = call.Time.Sub(r.pass.Steps[call.StepIndex-1].Time).Seconds()
	}
	s.SetTime(call.Time.UTC().In(r.pass.Zone))

	s.SignalTier, s.SignalConfidence, s.ReadSignal = "", 0, false
	if p.Turn != nil && p.Turn.Request.Signal.Usable() {
		s.SignalTier, s.SignalConfidence = p.Turn.Request.Signal.Tier.String(), p.Turn.Request.Signal.Confidence.Or(0)
	}
	if !slices.Equal(r.labels, call.Labels) {
		r.labels, s.Labels = call.Labels, map[string]string{}
		for _, label := range call.Labels {
			s.Labels[label.Name] = label.Value
		}
	}
}

// current gives the model that the thread is on before the plan's turn, and its tier if it is
// on the ladder. A new thread is on the tier that its gate starts from, or else its recorded model.
func (r *ruleApplier) current(p *Plan) (*lookup.Model, model.Tier) {
	m, ladder := p.Call.Origin.Model, r.pass.Ladder
	switch last := r.pass.Last; {
	case last.Tier != model.NoTier:
		return last.Target.Model, last.Tier
	case last.Target != nil:
		m = last.Target.Model
	case r.pass.Unrouted == "" && !r.policy.RoutingOff:
		return ladder.Models[r.Rules.StartTier], r.Rules.StartTier
	}
	for tier := model.Fast; tier <= model.Long && ladder != nil; tier++ {
		if m.Is(ladder.Models[tier]) {
			return m, tier
		}
	}
	return m, model.NoTier
}
