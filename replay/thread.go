package replay

import (
	"slices"

	"github.com/replay/replay/model"
	"github.com/replay/replay/model/policy"
)

// The causes for which a call is not routed.
const (
	unroutedSide     = "side-or-verify"
	unroutedSubagent = "subagent"
	unroutedUnlisted = "unlisted-model"
	unroutedNoLadder = "no-ladder"
)

// A thread is one thread's calls, resolved in one world.
type thread struct {
	name     string
	calls    []call
	provider *model.Provider // of its first call; nil if that is unlisted
	ladder   *ladder         // nil if the thread is not routed
	unrouted string          // why not
	// unassigned is set if an Assigned arm named models that no ladder can hold.
	unassigned bool
}

// A call is a recorded call, ready to be priced.
type call struct {
	*model.Call
	origin *origin
	slice  *Slice
	tokens model.Tokens // as recorded; 0 where unknown, and for a rejected call
	index  int32        // in the session
	gaps   gaps         // those that every arm has

	routable bool // a step or a retry
	sized    bool // it was served, and its prompt's size is known
	newTurn  bool
	assigned model.Tier
}

// load takes up the thread that begins at the session's call number first.
func (t *thread) load(w *worker, r *resolver, first int) {
	all := w.outcome.Session.Calls
	end := first + 1
	for end < len(all) && all[end].Thread == all[first].Thread {
		end++
	}
	t.name, t.calls = all[first].Thread, resize(t.calls, end-first)

	var o *origin
	var before *model.Call // the last routable call
	daily := r.daily()
	for i := range t.calls {
		c, recorded := &t.calls[i], &all[first+i]
		if o == nil || recorded.Model != o.model || recorded.Effort != o.effort || recorded.ServiceTier != o.service ||
			daily && recorded.Time.Date() != o.day {
			o = r.origin(recorded)
		}
		c.Call, c.origin, c.index = recorded, o, int32(first+i)
		c.count(r.assumptions.UnsplitLong)
		c.routable = c.Kind == model.Step || c.Kind == model.Retry
		c.newTurn = c.routable && (before == nil || c.Turn != before.Turn || c.Turn == "" && c.Kind == model.Step)
		if c.routable {
			before = recorded
		}
	}
	t.route(w.outcome.Session, r)
	t.cut(w)
}

// count reads the recorded counts.
func (c *call) count(unsplitLong bool) {
	c.gaps = 0
	if c.Status == model.Rejected {
		c.tokens, c.sized = model.Tokens{}, false
		return
	}
	long := c.CacheWriteLong.Or(0)
	written := max(c.CacheWrite.Or(0), long)
	if unsplitLong && !c.CacheWriteLong.Known() {
		long = written
	}
	c.tokens = model.Tokens{c.Uncached.Or(0), c.CacheRead.Or(0), written - long, long, c.Output.Or(0)}
	c.sized = c.Uncached.Known() && c.CacheRead.Known()
	if !c.sized || !c.Output.Known() {
		c.gaps = missingCount.set()
	}
	if c.OutputPartial {
		c.gaps |= partialOutput.set()
	}
	if c.WebSearches.Or(0) > 0 && c.searchFee() == nil {
		c.gaps |= unknownSearchFee.set()
	}
}

func (c *call) searchFee() *model.USD {
	if c.origin.spec == nil {
		return nil
	}
	return c.origin.spec.Provider.WebSearch
}

// anonymous reports whether the call is a failed attempt that names no model. It says
// nothing of which models the thread used.
func (c *call) anonymous() bool { return c.Status != model.OK && !c.sized && c.Model == "" }

// route finds the thread's provider, and its ladder if it is routed.
func (t *thread) route(session *model.Session, r *resolver) {
	t.provider, t.ladder, t.unassigned = nil, nil, false
	first, unlisted := true, false
	for i := range t.calls {
		c := &t.calls[i]
		if !c.routable || c.anonymous() {
			continue
		}
		if unlisted = c.origin.spec == nil; unlisted {
			break
		}
		if first {
			t.provider, first = &c.origin.spec.Provider, false
		}
	}
	if spec := t.calls[0].origin.spec; first && !unlisted && spec != nil {
		t.provider = &spec.Provider
	}
	switch {
	case t.name != model.MainThread && !r.policy.RouteSubagents && r.assign == nil:
		t.unrouted = unroutedSubagent
	case unlisted || t.provider == nil:
		t.unrouted = unroutedUnlisted
	case r.assign != nil:
		t.assign(session, r)
	default:
		t.unrouted = unroutedNoLadder
		if tiers, ok := r.policy.Tiers(t.provider.Name); ok {
			t.ladder = r.ladders.get(tiers, r.newLadder)
		}
	}
}

// assign makes a ladder of the models that an Assigned arm names for the thread.
func (t *thread) assign(session *model.Session, r *resolver) {
	var models []string
	for i := range t.calls {
		c := &t.calls[i]
		if !c.routable {
			continue
		}
		spec := r.book.Lookup(r.assign(session, int(c.index)))
		switch {
		case spec == nil && c.anonymous():
			c.assigned = model.Fast
			continue
		case spec != nil && !slices.Contains(models, spec.Name):
			models = append(models, spec.Name)
		}
		if spec == nil || len(models) > int(model.Long) {
			t.unrouted, t.unassigned = unroutedNoLadder, true
			return
		}
		c.assigned = model.Fast + model.Tier(slices.Index(models, spec.Name))
	}
	if t.unrouted = unroutedNoLadder; len(models) > 0 {
		var tiers policy.Tiers
		for i := range tiers {
			tiers[i] = models[min(i, len(models)-1)]
		}
		t.ladder = r.ladders.get(tiers, r.newLadder)
	}
}

// cut deals the calls to their slices.
func (t *thread) cut(w *worker) {
	stratum := Stratum{Provider: "unlisted"}
	if t.provider != nil {
		stratum.Provider = t.provider.Name
	}
	var slice *Slice
	var labels model.Labels
	for i := range t.calls {
		c := &t.calls[i]
		if !w.counts(c.Time) {
			c.slice = w.uncounted
			continue
		}
		// Neighbours share their labels, so comparing where they lie nearly always suffices.
		if slice == nil || len(c.Labels) != len(labels) || len(labels) > 0 && &c.Labels[0] != &labels[0] {
			labels = c.Labels
			stratum.Label, stratum.Synthetic = labels.Get(w.By), labels.Get(model.SourceLabel) == model.Synthetic
			if slice == nil || slice.Stratum != stratum {
				slice = w.slice(stratum)
			}
		}
		c.slice = slice
	}
}
