package strategy

import (
	"time"

	"github.com/replay/replay/model"
	"github.com/replay/replay/model/gate"
	"github.com/replay/replay/model/policy"
	"github.com/replay/replay/replay/internal/billing"
	"github.com/replay/replay/replay/internal/cache"
	"github.com/replay/replay/replay/internal/lookup"
	"github.com/replay/replay/replay/internal/thread"
)

// A Plan says how to serve a call.
type Plan struct {
	Call *thread.Call
	// Turn is that of a step in a thread with a ladder, and otherwise nil.
	Turn *thread.Turn
	Choice

	// Before and After are further requests to send around the call. Each is a plan of its
	// own, for the same Call, that has an Extra.
	Before, After []Plan
	Extra         Extra

	// Working is a gate's arithmetic on a new turn, if the pass asks for it.
	Working *gate.Working

	// Applied holds the levers that applied to the request.
	Applied Applied
	// claimed is set once a lever has named the call's model.
	claimed bool

	// request is nil until a gate or a wrapper asks for it.
	request *gate.Request
	edited  gate.Request
}

// An Extra is a request that the recording did not make. The zero value is none.
type Extra struct {
	Kind   ExtraKind
	Time   model.Time
	Output int64
}

// An ExtraKind says what an extra request is for.
type ExtraKind uint8

// The kinds of extra request.
const (
	// A Ping reads the entry that the call left, so that it lives on.
	Ping ExtraKind = iota + 1
	// A Summary reads the call's prompt, caches none of it, and emits a summary.
	Summary
)

func (k ExtraKind) String() string { return [...]string{Ping: "ping", Summary: "summary"}[k] }

// A Choice is how a call is served, and the grounds for that.
type Choice struct {
	Target *lookup.Target
	Effort model.Effort
	// Tier is set on a routed call.
	Tier model.Tier
	// Reduced is set on a call that is served below the strong tier or the base effort, or
	// that a lever or a rule moved to a cheaper model or a lower effort.
	Reduced bool
	// Lifetime is that of the call's writes, unless it is left as recorded.
	Lifetime policy.Lifetime
	// Restart is set on the first call after a compaction that the recording did not make.
	// Removed is the part of the recorded prompt that such compactions have taken out.
	Restart bool
	Removed int64
	// Gaps are further reasons why the call's cost is UNKNOWN.
	Gaps billing.Gaps
	// EffortByRule is set if a rule or a lever chose the effort, which then outlasts a compaction.
	EffortByRule bool
	// Unsent is set on a ping of the recording that the agent would not send under the arm's lifetime.
	Unsent bool
	// TooLarge is set if the prompt did not fit the model that a lever or a rule named.
	TooLarge bool

	// Jev is the signal of the request to the classifier that the call pays for, if any.
	// JevAgain is set if the steps for which the choice holds each pay for one too.
	Jev      *model.Signal
	JevAgain bool
	// Grounds are the built-in gate's, and Reason is the word of any other that decided the turn.
	Grounds gate.Grounds
	Reason  string
}

// Reset makes p the plan that sends a call as it was recorded, without asking Jev.
func (p *Plan) Reset(t *thread.Thread, c *thread.Call) {
	p.Call, p.Turn, p.Working, p.request = c, nil, nil, nil
	p.Before, p.After = p.Before[:0], p.After[:0]
	p.Choice, p.Applied, p.claimed = Choice{}, 0, false
	p.Target, p.Effort = &c.Origin.Repriced, c.Effort
	if c.IsStep && len(t.Turns) > 0 {
		p.Turn = &t.Turns[c.TurnIndex]
	}
}

// Time gives the time at which the plan's request is sent.
func (p *Plan) Time() model.Time {
	if p.Extra.Kind != 0 {
		return p.Extra.Time
	}
	return p.Call.Time
}

// Moved reports whether the call is served on a model or at an effort that the arm chose.
func (c *Choice) Moved() bool { return c.Target.Scale != nil }

// OnOwnModel reports whether the call is left on its recorded model, though perhaps at another effort.
func (p *Plan) OnOwnModel() bool {
	return !p.Moved() || p.Tier == model.NoTier && p.Target.Is(p.Call.Origin.Model)
}

// Request gives what a gate is told before the plan's step. It is valid until the next Reset.
func (p *Plan) Request() *gate.Request {
	switch {
	case p.request != nil:
	case p.Call.NewTurn:
		p.request = &p.Turn.Request
	default:
		p.edited = gate.Request{Time: p.Call.Time, Compacted: p.Call.AfterCompaction}
		p.request = &p.edited
	}
	return p.request
}

// editRequest gives a copy of the request, which the gate will be told in its place.
func (p *Plan) editRequest() *gate.Request {
	p.edited = *p.Request()
	p.request = &p.edited
	return p.request
}

// Prompt gives the size of the plan's prompt in a model's tokens, near enough to judge its fit.
func (p *Plan) Prompt(m *lookup.Model) int64 {
	return p.Call.Origin.Model.Recount(p.Call.Tokens.Prompt()-p.Removed, m)
}

// Seen gives what the recording shows of the cache at the plan's step.
func (p *Plan) Seen() *cache.Call {
	if p.Tier != model.NoTier {
		return p.Call.RoutedCache
	}
	return &p.Call.Cache
}

// CacheLifetime says for how long the served model, which must be listed, keeps what the
// plan's step caches, and whether that is its long lifetime.
func (p *Plan) CacheLifetime() (lifetime time.Duration, long bool) {
	provider := &p.Target.Spec.Provider
	long = p.Lifetime == policy.LifetimeLong || p.Lifetime == policy.LifetimeRecorded && p.Seen().Long
	// The recording shows that its own model has the long lifetime, even where the book has no rate for it.
	if long && (p.Target.Tariff.SellsLong ||
		p.Target.Is(p.Call.Origin.Model) && provider.LongLifetime != provider.ShortLifetime) {
		return provider.LongLifetime, true
	}
	return provider.ShortLifetime, false
}

// Order starts the order for so many calls that the plan holds for. Their tokens and their
// card are left for the cache stage to give.
func (p *Plan) Order(t *thread.Thread, calls int64, o *billing.Order) {
	c := p.Call
	o.Calls = 0
	o.Rejected = c.Status == model.Rejected || p.Unsent
	o.Reduced = p.Reduced
	o.Jev = billing.JevRequests{Tariff: p.Target.JevTariff}
	o.Edge, o.Search, o.Audio, o.Gaps = t.Edge, model.USD{}, model.USD{}, 0
	p.AddTo(t, calls, o)
	if p.Extra.Kind != 0 || p.Unsent {
		return
	}
	o.Search, o.Gaps = c.SearchCost(), c.Gaps|p.Gaps
	if c.Audio != nil {
		// A model that has no rate for audio could not serve the call, so the recorded model's stands in.
		var known bool
		if o.Audio, known = p.Target.Tariff.AudioSurcharge(c.Audio); !known {
			o.Audio, known = c.Origin.Repriced.Tariff.AudioSurcharge(c.Audio)
		}
		if !known {
			o.Gaps |= billing.MissingRate.Set()
		}
	}
	if c.Edge != nil {
		o.Edge = *c.Edge
	}
	if p.Gaps == 0 && c.WritesUnknown() && p.OnOwnModel() {
		o.Gaps |= billing.MissingCount.Set()
	}
}

// AddTo adds so many calls that the plan holds for, with their requests to Jev, to an order
// for calls that pay alike.
func (p *Plan) AddTo(t *thread.Thread, calls int64, o *billing.Order) {
	o.Calls += calls
	switch {
	case p.Jev == nil || p.Extra.Kind != 0:
	case p.JevAgain:
		o.Jev.Add(p.Jev, calls, t.Assumptions.JevTokens)
	default:
		o.Jev.Add(p.Jev, 1, t.Assumptions.JevTokens)
	}
}
