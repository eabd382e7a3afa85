// Package gate is a model router's gate: at the start of each user turn it
// picks a tier and an effort, and it holds both for the turn's whole tool loop.
//
// The gate is pure. It reads no clock, sees nothing of the future and keeps
// everything that it remembers in a State, which its caller stores, one for
// each thread. A router calls Route before every request, first asking Jev if
// NeedsSignal says so, and Observe after every response.
package gate

import (
	"github.com/replay/replay/model"
)

// A Gate applies Rules to a Ladder. It is immutable, and safe for concurrent use.
type Gate struct {
	rules      Rules
	ladder     *Ladder
	thresholds Thresholds
	leeway     *Leeway // nil unless the gate is Narrowing one
}

// New makes a gate. The ladder must not change afterwards.
func New(rules Rules, ladder *Ladder) *Gate {
	if rules.Prices != nil {
		ladder = ladder.at(*rules.Prices)
	}
	thresholds, _ := rules.Split()
	return &Gate{rules: rules, ladder: ladder, thresholds: thresholds}
}

// A Request is what the gate is told before a call.
type Request struct {
	Time      model.Time
	NewTurn   bool // the call is the first of a user turn
	Compacted bool // the history was compacted since the call before

	// The rest matter only on a new turn.
	Prompt       Prompt
	LongLifetime bool          // the thread writes its cache at the long lifetime
	Override     model.Tier    // the tier that the user demands
	Signal       *model.Signal // nil if Jev gave no answer
}

// A Prompt is the size of a request in the tokens of each tier's model.
type Prompt [model.Long + 1]model.Count

// PromptOf gives the Prompt of n tokens, for a ladder with one tokenizer.
func PromptOf(n int64) Prompt {
	c := model.CountOf(n)
	return Prompt{model.Fast: c, model.Balanced: c, model.Strong: c, model.Long: c}
}

// A Decision says how to serve a call.
type Decision struct {
	Tier    model.Tier
	Effort  model.Effort // a level that the tier's model has, or none
	Grounds              // set only on a new turn
}

// Grounds say how a turn was decided.
type Grounds struct {
	Reason   Reason
	AskedJev bool
	Fallback bool // a rate or the prompt's size was missing, so the context rule stood in
}

// A Response is what the gate is told after a call.
type Response struct {
	Time         model.Time // when the request started
	Status       model.Status
	LongLifetime bool
	Read         model.Count // tokens read from the cache
	Cached       model.Count // tokens read and written: what the cache now holds
	// Unreported counts successful calls just before this one, in the same turn,
	// that the gate was not told of. Telling it of the last is as good as telling
	// it of each.
	Unreported int64
}

// NeedsSignal reports whether Route will look at the request's Signal. Where it
// will not, a router saves the call to Jev.
func (g *Gate) NeedsSignal(s State, r *Request) bool {
	ask := *r
	ask.Signal = nil
	return g.Route(&s, &ask).AskedJev
}

// Route decides how to serve a call, and updates s. Inside a turn, retries
// included, it gives the pinned tier and effort.
func (g *Gate) Route(s *State, r *Request) Decision {
	var why Grounds
	if r.NewTurn || r.Compacted || s.Tier == model.NoTier {
		if g.prepare(s, r); r.NewTurn {
			why = g.decide(s, r)
		}
	}
	return Decision{s.Tier, g.ladder.rungs[s.Tier].efforts.Nearest(s.Effort), why}
}

// Observe tells the gate how a call went, and updates s.
func (g *Gate) Observe(s *State, r *Response) {
	switch {
	case r.Status != model.OK:
		s.FailedAt = r.Time
	case r.Read.Known():
		s.RespondedAt, s.ReadNothing = r.Time, r.Read.Or(0) == 0
		if g.rules.Downgrade == DowngradeForecast {
			g.remember(s, r)
		}
	}
}

// prepare brings s up to the time of the request.
func (g *Gate) prepare(s *State, r *Request) {
	rules := &g.rules
	if s.Tier == model.NoTier {
		s.Tier, s.Effort = rules.StartTier, rules.BaseEffort
	}
	if r.Compacted || s.Compacted {
		s.Compacted = rules.StayCompacted
		s.RespondedAt, s.ReadNothing, s.Caches = r.Time, true, [model.Long]Cache{}
		s.SinceSwitch, s.Effort = rules.CooldownTurns, rules.BaseEffort
	}
	if !r.NewTurn {
		return
	}
	switch idle := r.Time.Sub(s.DecidedAt); {
	case s.Turns == 0:
	case idle > rules.SessionTTL && !rules.ExpireAtStartUp:
		*s = State{Tier: rules.StartTier, Effort: rules.BaseEffort, Compacted: s.Compacted}
	case idle > rules.IdleReset:
		s.Turns, s.Switches, s.SinceSwitch = 0, 0, 0
	}
	s.Turns++
	s.DecidedAt = r.Time
}

// decide pins the tier and effort of a new turn.
func (g *Gate) decide(s *State, r *Request) Grounds {
	guard := g.guard(s, r)
	c := choice{tier: s.Tier, reason: guard}
	ask := guard == NoReason || g.rules.Guards == GuardDowngrades
	if ask {
		if c = g.choose(s, r); guard != NoReason && c.tier < s.Tier {
			c = choice{tier: s.Tier, reason: guard}
		}
	}

	tier := g.Usable(c.tier, s.Tier, r)
	changed := tier != s.Tier
	if s.SinceSwitch++; changed {
		s.Tier, s.Switches, s.SinceSwitch = tier, s.Switches+1, 0
	}

	// The state holds the effort wanted, not the level that this model has: a guarded turn
	// that outgrows the window takes it along to another model.
	if ask && !s.Compacted && (changed || g.routesEffort(tier)) {
		s.Effort = g.wanted(tier, r.Signal)
	}
	return Grounds{Reason: c.reason, AskedJev: ask, Fallback: c.fallback}
}

// A choice is the tier that the rules want, before its window is looked at.
type choice struct {
	tier     model.Tier
	reason   Reason
	fallback bool
}

// guard gives the first guard that holds the current tier, if any does.
func (g *Gate) guard(s *State, r *Request) Reason {
	switch rules := &g.rules; {
	case r.Override != model.NoTier:
		return NoReason
	case !g.above(lastOpenTurn, float64(s.Turns-1)):
		return SessionLock
	case rules.MaxSwitches > 0 && s.Switches >= rules.MaxSwitches:
		return SwitchBudget
	case s.Switches > 0 && s.SinceSwitch < rules.CooldownTurns:
		return SwitchCooldown
	}
	return NoReason
}

// choose gives the tier and reason of a turn on which Jev was asked.
func (g *Gate) choose(s *State, r *Request) choice {
	if r.Override != model.NoTier {
		return choice{tier: r.Override, reason: Override}
	}
	if !r.Signal.Usable() {
		return choice{tier: s.Tier, reason: JevUnavailable}
	}
	target, reason := g.target(s, r.Signal)
	switch {
	case reason == LowConfidenceNoDowngrade:
		return choice{tier: s.Tier, reason: reason}
	case target > s.Tier && g.rules.Upgrade == UpgradeTriggered && !g.triggered(s, r):
		return choice{tier: s.Tier, reason: UpgradeNotTriggered}
	case reason == Jev && g.rules.Downgrade == DowngradeForecast && g.canForecast(r):
		return g.cheapest(s, r, target)
	case target < s.Tier:
		return g.downgrade(s, r, target)
	}
	return choice{tier: target, reason: reason}
}

// target gives Jev's tier, held back where its confidence is low.
func (g *Gate) target(s *State, signal *model.Signal) (model.Tier, Reason) {
	if g.above(minConfidence, signal.Confidence.Or(0)) {
		if signal.Tier < s.Tier {
			return s.Tier, LowConfidenceNoDowngrade
		}
		if ceiling := max(s.Tier, g.rules.UncertainCeiling); signal.Tier > ceiling {
			return ceiling, LowConfidenceCapped
		}
	}
	return signal.Tier, Jev
}

// triggered reports whether a recent failure or a high score permits an upgrade.
func (g *Gate) triggered(s *State, r *Request) bool {
	return s.FailedAt != 0 && r.Time.Sub(s.FailedAt) <= g.rules.FailureWindow ||
		!g.above(upgradeThreshold, max(r.Signal.Complexity.Or(-1), r.Signal.Reasoning.Or(-1)))
}

// Usable gives the tier that can serve the request in place of want: want
// itself, else the nearest above it, else the nearest below, else current. A
// tier cannot serve a prompt wider than its window, and the long tier serves
// only where the rules allow it.
func (g *Gate) Usable(want, current model.Tier, r *Request) model.Tier {
	for tier := want; tier <= model.Long; tier++ {
		if g.fits(tier, r) {
			return tier
		}
	}
	for tier := want - 1; tier >= model.Fast; tier-- {
		if g.fits(tier, r) {
			return tier
		}
	}
	return current
}

func (g *Gate) fits(tier model.Tier, r *Request) bool {
	return r.Prompt[tier].Or(0) <= g.ladder.rungs[tier].window && (tier != model.Long || g.rules.AllowLong)
}

// Effort gives the effort at which a tier serves a turn with this signal: the
// base effort, where the rules do not route effort on that tier's model.
func (g *Gate) Effort(tier model.Tier, signal *model.Signal) model.Effort {
	return g.ladder.rungs[tier].efforts.Nearest(g.wanted(tier, signal))
}

func (g *Gate) wanted(tier model.Tier, signal *model.Signal) model.Effort {
	if g.routesEffort(tier) {
		return min(g.band(signal), g.rules.EffortCap)
	}
	return g.rules.BaseEffort
}

func (g *Gate) routesEffort(tier model.Tier) bool {
	return g.rules.Effort == EffortPerRequest || g.rules.Effort == EffortPerTurn && g.ladder.rungs[tier].inBandEffort
}

// band gives the first effort whose band the larger score is strictly below.
func (g *Gate) band(signal *model.Signal) model.Effort {
	if signal == nil || signal.Failed || !signal.Complexity.Known() || !signal.Reasoning.Known() {
		return g.rules.EffortFallback
	}
	complexity, reasoning := signal.Complexity.Or(0), signal.Reasoning.Or(0)
	for i, top := range &g.rules.EffortBands {
		if complexity < top && reasoning < top {
			return model.Low + model.Effort(i)
		}
	}
	return model.Max
}

// A State is all that the gate remembers of one thread. The zero value is a new
// thread. It holds no text, and survives being saved as JSON.
type State struct {
	Tier   model.Tier   `json:"tier"`
	Effort model.Effort `json:"effort"`

	Turns       int64 `json:"turns"`
	Switches    int64 `json:"switches"`
	SinceSwitch int64 `json:"since_switch"`

	DecidedAt   model.Time `json:"decided_at,omitzero"`
	FailedAt    model.Time `json:"failed_at,omitzero"`
	RespondedAt model.Time `json:"responded_at,omitzero"`
	ReadNothing bool       `json:"read_nothing"` // of the response at RespondedAt

	// Compacted is kept for Rules.StayCompacted alone, and is set from the first compaction on.
	Compacted bool `json:"compacted,omitzero"`

	// Caches are kept for DowngradeForecast alone, from the fast tier up.
	Caches [model.Long]Cache `json:"caches,omitzero"`
}

// A Cache is what the gate last saw a tier's prompt cache hold.
type Cache struct {
	Tokens     int64      `json:"tokens"`
	Expires    model.Time `json:"expires,omitzero"`
	CallsSince int64      `json:"calls_since"` // on other tiers
}
