package strategy

import (
	"cmp"

	"github.com/replay/replay/model"
	"github.com/replay/replay/model/gate"
	"github.com/replay/replay/replay/internal/lookup"
	"github.com/replay/replay/replay/internal/thread"
)

// A mover serves some calls on the model that a lever names. Where two cover one call, the
// outer one has it.
type mover struct {
	Strategy
	*setting
	// covers gives the same answer for all of a thread's steps of one origin, and for all its other calls of one.
	covers func(m *mover, c *thread.Call) bool

	thread *thread.Thread
	// from is the model that the key names, if it names one, and to is the model of its value.
	from, to *lookup.Model
}

func moves(covers func(*mover, *thread.Call) bool) func(Strategy, *setting) wrapper {
	return func(inner Strategy, s *setting) wrapper { return &mover{Strategy: inner, setting: s, covers: covers} }
}

func callsOfModel(m *mover, c *thread.Call) bool { return c.Origin.Model.Spec == m.from.Spec }

func stepsOfSubagents(m *mover, c *thread.Call) bool {
	return c.IsStep && c.Origin.Model.Spec != nil && m.thread.IsSubagent() && m.thread.Provider != nil &&
		m.thread.Provider.Name == m.member
}

func (m *mover) prepare(t *thread.Thread) {
	if m.thread = t; m.to == nil {
		m.from, m.to = t.Table.Model(m.member), t.Table.Model(m.Value)
	}
}

func (m *mover) touches(t *thread.Thread) bool {
	m.prepare(t)
	for i := range t.Calls {
		c := &t.Calls[i]
		sameAsBefore := i > 0 && c.Origin == t.Calls[i-1].Origin && c.IsStep == t.Calls[i-1].IsStep
		if !sameAsBefore && m.covers(m, c) {
			return true
		}
	}
	return false
}

func (m *mover) Begin(pass *Pass) error {
	m.prepare(pass.Thread)
	return m.Strategy.Begin(pass)
}

func (m *mover) Choose(p *Plan) error {
	if !m.covers(m, p.Call) {
		return m.Strategy.Choose(p)
	}
	if p.Applied |= m.mark; p.claimed {
		return m.Strategy.Choose(p)
	}
	if p.claimed = true; !fits(p, m.to) {
		p.TooLarge = true
		return m.Strategy.Choose(p)
	}
	hideSignal(p)
	err := m.Strategy.Choose(p)
	p.Grounds, p.Reason, p.Working = gate.Grounds{}, "", nil
	if p.Moved() || !m.to.Is(p.Target.Model) {
		move(m.thread, p, m.to, model.NoEffort)
	}
	return err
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
