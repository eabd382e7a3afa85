package thread

import (
	"time"

	"github.com/replay/replay/model"
	"github.com/replay/replay/model/policy"
	"github.com/replay/replay/replay/internal/cache"
	"github.com/replay/replay/replay/internal/lookup"
)

// followCache notes what the recording shows of the cache at each step.
func (t *Thread) followCache() {
	imposed := t.Assumptions.Lifetime != policy.LifetimeRecorded
	if imposed {
		t.routedCaches = Resize(t.routedCaches, len(t.Steps))
	}
	var asRecorded, asRouted cache.Recording
	var usage cache.Usage
	var origin *lookup.Origin
	t.firstSized = nil
	compacted := false
	for i, c := range t.Steps {
		c.RoutedCache, compacted = &c.Cache, compacted || c.AfterCompaction
		if !c.Sized {
			continue
		}
		if t.firstSized == nil {
			t.firstSized = c
		}
		m := c.Origin.Model
		if c.Origin != origin {
			origin = c.Origin
			setLifetimes(&asRecorded, m, policy.LifetimeRecorded)
			setLifetimes(&asRouted, m, t.assumedLifetime(origin))
		}
		usage.Time, usage.Key, usage.Tokens = c.Time, m.Keys[c.Origin.AssumedEffort], &c.Tokens
		usage.WritesUnseen, usage.Compacted = !m.BillsWrites || !c.CacheWrite.Known(), compacted
		asRecorded.Next(&usage, &c.Cache)
		if imposed {
			c.RoutedCache = &t.routedCaches[i]
			asRouted.Next(&usage, c.RoutedCache)
		}
		compacted = false
	}
}

// assumedLifetime gives the lifetime of the routed calls of an origin. The long one cannot be
// assumed where a model of the ladder, on the origin's own provider, does not sell it.
func (t *Thread) assumedLifetime(o *lookup.Origin) policy.Lifetime {
	if t.Assumptions.Lifetime == policy.LifetimeLong && t.Ladder != nil && o.Model.Spec != nil {
		for _, m := range t.Ladder.Models[model.Fast:] {
			if m.Spec.Provider.Name == o.Model.Spec.Provider.Name && !t.Table.Target(o, m).Tariff.SellsLong {
				return policy.LifetimeRecorded
			}
		}
	}
	return t.Assumptions.Lifetime
}

// findPings marks the side calls by which the agent itself kept the cache warm.
func (t *Thread) findPings() {
	if len(t.Steps) == len(t.Calls) {
		return
	}
	var step *Call
	for i := range t.Calls {
		switch c := &t.Calls[i]; {
		case !c.Sized:
		case c.IsStep:
			step = c
		case step != nil && c.pings(step):
			c.IsPing, step.LastPing = true, c.Time
		}
	}
}

// pings reports whether c is a ping after a step: a side call that sends the step's prompt
// again, asks for next to no answer, and comes when half of the lifetime has gone by.
// No format marks pings in a way that all share, so they are known by that shape.
func (c *Call) pings(step *Call) bool {
	const mostOutput = 16 // the least that OpenAI lets a request ask for
	prompt, held := c.Tokens.Prompt(), step.Tokens.Prompt()
	samePrompt := prompt >= held-held/10 && prompt <= held+held/10+step.Tokens[model.Output]
	cached := c.Tokens[model.Uncached] < prompt/2
	noAnswer := c.Output.Known() && !c.OutputPartial && c.Tokens[model.Output] <= mostOutput
	idle := c.Time.Sub(max(step.Time, step.LastPing))
	return c.Kind == model.Side && c.Origin.Model.Is(step.Origin.Model) && samePrompt && cached && noAnswer &&
		idle >= step.Cache.Lifetime()/2
}

// setLifetimes has a recording follow the provider of the model that it is now on.
func setLifetimes(r *cache.Recording, m *lookup.Model, imposed policy.Lifetime) {
	if m.Spec != nil {
		r.Short, r.Long = m.Spec.Provider.ShortLifetime, m.Spec.Provider.LongLifetime
		r.Imposed = [...]time.Duration{policy.LifetimeShort: r.Short, policy.LifetimeLong: r.Long}[imposed]
	}
}

// SharedPrefix gives, in a model's tokens, the system prompt and tools that other sessions
// keep warm. They are what the thread's first step read, up to the assumed cap.
func (t *Thread) SharedPrefix(m *lookup.Model) int64 {
	read := min(t.firstSized.Tokens[model.CacheRead], t.Assumptions.SharedPrefixCap)
	return t.firstSized.Origin.Model.Recount(read, m)
}
