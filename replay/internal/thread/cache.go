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
	var m *lookup.Model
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
		if c.Origin.Model != m {
			m = c.Origin.Model
			setLifetimes(&asRecorded, m, policy.LifetimeRecorded)
			setLifetimes(&asRouted, m, t.Assumptions.Lifetime)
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
