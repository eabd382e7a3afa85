package strategy

import (
	"cmp"

	"github.com/replay/replay/model"
	"github.com/replay/replay/model/gate"
	"github.com/replay/replay/replay/internal/thread"
)

// Ladder is what the strategies that choose among a thread's four tiers have in common.
type Ladder struct {
	// Arm is a number that no other arm with the same settings has.
	Arm   int
	Rules *gate.Rules
}

// GateAt gives the arm's gate under the prices that a step pays.
func (l *Ladder) GateAt(step *thread.Call) *gate.Gate {
	return step.Origin.OnLadder.Period.Gate(l.Arm, l.Rules)
}

// ReadsSignals is true of most such strategies.
func (*Ladder) ReadsSignals() bool { return true }

// route sends the plan's step to a tier, at the nearest effort that its model has.
func (l *Ladder) route(p *Plan, tier model.Tier, effort model.Effort) {
	p.Tier, p.Target = tier, p.Call.Origin.OnLadder.Targets[tier]
	p.Effort = p.Target.Efforts.Nearest(effort)
	p.Reduced = tier < model.Strong || p.Effort < p.Target.Efforts.Nearest(l.Rules.BaseEffort)
}

// Fixed serves every turn on one tier at the base effort, wherever that tier can serve it.
type Fixed struct {
	Ladder
	ignoresResponses
	Tier model.Tier

	current model.Tier
}

// Begin starts from the strategy's own tier.
func (f *Fixed) Begin(*Pass) error {
	f.current = f.Tier
	return nil
}

// ReadsSignals is false, since only the size of a prompt can move the strategy.
func (*Fixed) ReadsSignals() bool { return false }

// Holds is all of the steps, unless a new turn would take the strategy to another tier than
// the one that it is keeping for the rest of this turn.
func (f *Fixed) Holds(p *Plan, next []*thread.Call) int {
	inTurn := p.Turn.End - int(p.Call.StepIndex) - 1
	if inTurn >= len(next) {
		return len(next)
	}
	var request gate.Request
	p.Call.DescribePrompt(&request)
	if f.GateAt(p.Call).Usable(f.Tier, f.current, &request) != f.current {
		return inTurn
	}
	return len(next)
}

// Choose leaves the tier only for a turn that does not fit its window.
func (f *Fixed) Choose(p *Plan) error {
	if p.Call.NewTurn {
		f.current = f.GateAt(p.Call).Usable(f.Tier, f.current, p.Request())
	}
	f.route(p, f.current, f.Rules.BaseEffort)
	return nil
}

// EffortOnly stays on one tier, and lets the signal of every turn choose the effort.
type EffortOnly struct {
	Fixed
	effort model.Effort
}

// NewEffortOnly makes the strategy, which routes effort even where the rules do not.
func NewEffortOnly(l Ladder) *EffortOnly {
	if l.Rules.Effort == gate.EffortOff {
		l.Rules = new(*l.Rules)
		l.Rules.Effort = gate.EffortPerTurn
	}
	return &EffortOnly{Fixed: Fixed{Ladder: l, Tier: model.Strong}}
}

// Begin starts from the strategy's own tier.
func (e *EffortOnly) Begin(pass *Pass) error {
	pass.ByTurn = true
	return e.Fixed.Begin(pass)
}

// ReadsSignals is true, since every turn has its own effort.
func (*EffortOnly) ReadsSignals() bool { return true }

// Choose asks Jev on every turn. A compaction returns the effort to the base one.
func (e *EffortOnly) Choose(p *Plan) error {
	err := e.Fixed.Choose(p)
	if p.Call.NewTurn {
		p.Jev = p.Request().Signal
		e.effort = e.GateAt(p.Call).Effort(p.Tier, p.Jev)
	} else if p.Request().Compacted {
		e.effort = e.Rules.BaseEffort
	}
	e.route(p, p.Tier, e.effort)
	return err
}

// PerCall serves every call on the tier that its own signal names, with no gate between.
type PerCall struct {
	Ladder
	ignoresResponses

	estimates bool
	current   model.Tier
}

// assumedRequest stands for a request to Jev of which nothing was recorded.
var assumedRequest model.Signal

// Begin starts on no tier.
func (s *PerCall) Begin(pass *Pass) error {
	s.estimates, s.current, pass.ReadSignal = !pass.RecordedSignals, model.NoTier, true
	return nil
}

// Choose asks Jev about every step but a retry.
func (s *PerCall) Choose(p *Plan) error {
	c := p.Call
	if c.Kind != model.Retry || s.current == model.NoTier {
		current := cmp.Or(s.current, s.Rules.StartTier)
		want := current
		p.Jev, p.JevAgain = c.Jev, true
		if c.Jev == nil && s.estimates {
			want, p.Jev = p.Turn.Mistake.Move(c.EstimatedTier()), &assumedRequest
		} else if c.Jev != nil && !c.Jev.Failed {
			want = cmp.Or(c.Jev.Tier, current)
		}
		var request gate.Request
		c.DescribePrompt(&request)
		s.current = s.GateAt(c).Usable(want, current, &request)
	}
	s.route(p, s.current, s.Rules.BaseEffort)
	return nil
}

// Holds counts the steps whose signal is estimated, and is the same as the plan's.
func (s *PerCall) Holds(p *Plan, next []*thread.Call) (n int) {
	if p.Call.Kind == model.Retry || p.Call.Jev != nil {
		return 0
	}
	tier := p.Call.EstimatedTier()
	for n < len(next) && next[n].Jev == nil && next[n].EstimatedTier() == tier {
		n++
	}
	return n
}
