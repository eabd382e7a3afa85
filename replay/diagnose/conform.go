package diagnose

import (
	"cmp"
	"fmt"
	"math"

	"github.com/replay/replay/model"
	"github.com/replay/replay/model/gate"
	"github.com/replay/replay/model/policy"
	"github.com/replay/replay/model/report"
)

const (
	// listed is the number of differences that a report shows.
	listed = 20
	// stockThreshold is the score that triggers an upgrade in the router as it is shipped.
	stockThreshold = 0.8
)

// An turnChecker puts logged turns to a policy. Each turn starts from the router's own state,
// so that one difference does not bring on the next.
type turnChecker struct {
	BacktestOptions
	notes *report.Notes
	gates map[string]*gate.Gate // by provider
	// failureBelow is the score below which the router cannot have been triggered by the
	// score, so that an upgrade that it allowed there points to a failure.
	failureBelow float64
}

// conform gives nil if no decision lies in the counted period.
func conform(opts BacktestOptions, notes *report.Notes) (*report.Conformance, error) {
	opts.Options = opts.WithDefaults()
	e := &turnChecker{
		BacktestOptions: opts, notes: notes, gates: map[string]*gate.Gate{}, failureBelow: failureBelow(opts.Decisions),
	}
	c := &report.Conformance{Policy: opts.Policy.Name, Differences: []report.Difference{}}
	last, unusable := map[string]*model.LoggedDecision{}, 0
	for i := range opts.Decisions {
		d := &opts.Decisions[i]
		before := last[d.Session]
		last[d.Session] = d
		switch {
		case d.Time < opts.Since || opts.Until != 0 && d.Time >= opts.Until:
		case d.CurrentTier == model.NoTier || d.Turns.Or(0) == 0 || !d.Switches.Known() || !d.SinceSwitch.Known():
			unusable++
		default:
			if err := e.examine(c, d, before); err != nil {
				return nil, err
			}
		}
	}
	if c.Turns+int64(unusable) == 0 {
		return nil, nil
	}
	if unusable > 0 {
		notes.Warn("unchecked-decisions", "Logged decisions that lack current_tier or a counter were not checked (%d).",
			unusable)
	}
	if c.Assumed > 0 {
		notes.Add("assumed-events",
			"Some turns (%d) agree only if a failure or a compaction came before them, which the log does not record. "+
				"If they are many, the router's upgrade threshold or cooldown is lower than the policy's.", c.Assumed)
	}
	return c, nil
}

func failureBelow(decisions []model.LoggedDecision) float64 {
	below := stockThreshold
	for i := range decisions {
		if d := &decisions[i]; d.UpgradeAllowed != nil && !*d.UpgradeAllowed {
			below = max(below, math.Nextafter(topScore(d), 2))
		}
	}
	return below
}

func topScore(d *model.LoggedDecision) float64 {
	if d.Jev == nil {
		return 0
	}
	return max(d.Jev.Complexity.Or(0), d.Jev.Reasoning.Or(0))
}

// examine counts one turn. Before is the thread's previous row, if there is one.
func (e *turnChecker) examine(c *report.Conformance, d, before *model.LoggedDecision) error {
	g, err := e.gateFor(d)
	if err != nil {
		return err
	}
	if c.Turns++; d.JevInferred {
		c.Inferred++
	}
	state := e.stateBefore(d, before)
	made, agrees := e.decide(g, state, d)
	if !agrees {
		if _, agrees = e.decide(g, e.afterUnlogged(state, d), d); agrees {
			c.Assumed++
		}
	}
	if agrees {
		c.Agreed++
	} else if len(c.Differences) < listed {
		c.Differences = append(c.Differences, report.Difference{
			File: d.File, Line: d.Line, Session: d.Session, Time: d.Time,
			Logged: report.Decision{Tier: d.Tier, Effort: d.Effort, Reason: d.GateReason()}, Policy: made,
		})
	}
	return nil
}

// gateFor gives the policy's gate on the ladder of the turn's provider. The router is one
// for Codex, so that is OpenAI unless the log shows another.
func (e *turnChecker) gateFor(d *model.LoggedDecision) (*gate.Gate, error) {
	provider, served := "openai", e.Book.Lookup(d.Model)
	if served != nil && served.Provider.Name == "anthropic" {
		provider = served.Provider.Name
	}
	names, _ := e.Policy.Tiers(provider)
	if name := names[d.Tier-model.Fast]; d.Model != "" && served != e.Book.Lookup(name) {
		e.notes.Warn("other-ladder", "The router's %s model is %s, and the policy's is %s, "+
			"whose rates judge each downgrade. To match them, use --set tiers.%s.%s=%s.",
			d.Tier, d.Model, name, provider, d.Tier, d.Model)
	}
	if e.gates[provider] == nil {
		var specs [len(names)]*model.Spec
		for i, name := range names {
			if specs[i] = e.Book.Lookup(name); specs[i] == nil {
				return nil, fmt.Errorf("policy %s: %w", e.Policy.Name, e.Book.Unknown(name))
			}
		}
		e.gates[provider] = gate.New(e.Policy.Rules, gate.NewLadder(e.PricesAt, specs[0], specs[1], specs[2], specs[3]))
	}
	return e.gates[provider], nil
}

// stateBefore works back from the counters, which the router logs after it has decided.
func (e *turnChecker) stateBefore(d, before *model.LoggedDecision) gate.State {
	s := gate.State{
		Tier: d.CurrentTier, Effort: e.Policy.BaseEffort,
		Turns: d.Turns.Or(0) - 1, Switches: d.Switches.Or(0), SinceSwitch: d.SinceSwitch.Or(0) - 1,
		DecidedAt: d.Time, RespondedAt: d.Time, ReadNothing: d.CacheWarm != nil && !*d.CacheWarm,
	}
	held, sinceSwitch := d.Effort, e.Policy.CooldownTurns
	if before != nil && before.Turns.Or(0) == s.Turns && s.Turns > 0 {
		s.DecidedAt, held, sinceSwitch = before.Time, before.Effort, before.SinceSwitch.Or(sinceSwitch)
	}
	if d.Tier != d.CurrentTier {
		s.Switches, s.SinceSwitch = s.Switches-1, sinceSwitch
	}
	if d.Jev == nil {
		s.Effort = cmp.Or(held, s.Effort)
	}
	return s
}

// afterUnlogged gives s as a compaction and a failure would have left it, where the row does
// not rule them out.
func (e *turnChecker) afterUnlogged(s gate.State, d *model.LoggedDecision) gate.State {
	if s.Effort = e.Policy.BaseEffort; d.Tier != d.CurrentTier {
		s.SinceSwitch = e.Policy.CooldownTurns
	}
	if d.UpgradeAllowed != nil && *d.UpgradeAllowed && topScore(d) < e.failureBelow {
		s.FailedAt = d.Time
	}
	return s
}

// decide gives the policy's decision, and whether it is the router's. Where Jev's tier is
// only a guess, any tier that leads to the router's decision will do.
func (e *turnChecker) decide(g *gate.Gate, s gate.State, d *model.LoggedDecision) (made report.Decision, agrees bool) {
	r := gate.Request{
		Time: d.Time, NewTurn: true, Override: d.Override, LongLifetime: e.Assumptions.Lifetime == policy.LifetimeLong,
	}
	if d.ContextTokens.Known() {
		r.Prompt = gate.PromptOf(d.ContextTokens.Or(0))
	}
	// A router that does not route effort logs the one that the user chose in the agent.
	anyEffort := d.Effort == model.NoEffort || e.Policy.Effort == gate.EffortOff && d.EffortUpdate != nil && !*d.EffortUpdate
	try := func(signal *model.Signal) (report.Decision, bool) {
		r.Signal = signal
		got := g.Route(new(s), &r)
		return report.Decision{Tier: got.Tier, Effort: got.Effort, Reason: got.Reason.String()},
			got.Tier == d.Tier && got.Reason.String() == d.GateReason() && (anyEffort || got.Effort == d.Effort)
	}
	made, agrees = try(d.Jev)
	for tier := model.Fast; tier <= model.Long && d.JevInferred && !agrees; tier++ {
		if other := *d.Jev; !d.Unavailable || tier != d.Tier {
			other.Tier = tier
			_, agrees = try(&other)
		}
	}
	return made, agrees
}
