package replay

import (
	"cmp"
	"slices"

	"github.com/replay/replay/model"
	"github.com/replay/replay/model/cache"
	"github.com/replay/replay/model/gate"
)

// maxPaths bounds the search. A cache entry dies after a few calls on other keys, so
// the distinct caches that a thread can hold are normally far fewer.
const maxPaths = 512

// A search finds the cheapest tier for every turn of a track, by dynamic programming.
// All that the past passes on to the future is the cache, so of the paths that leave
// the same cache only the cheapest need go on.
type search struct {
	best        []model.Tier // by turn
	paths, next []path
	choices     []choice
	scratch     cache.Store
}

type path struct {
	store  cache.Store
	cost   model.USD
	choice choice // of the latest turn
}

type choice struct {
	tier   model.Tier
	before int32 // the index of the previous turn's choice; -1 if there is none
}

func (h *search) run(w *walker) {
	h.choices, h.paths = h.choices[:0], resize(h.paths, 1)
	h.paths[0].store.Fork(&w.store, 0)
	h.paths[0].cost, h.paths[0].choice = model.USD{}, choice{}
	exact := true
	for n := range w.track.turns {
		h.next = h.next[:0]
		for i := range h.paths {
			h.extend(w, &h.paths[i], n)
		}
		slices.SortStableFunc(h.next, func(a, b path) int { return a.cost.Cmp(b.cost) })
		exact = exact && len(h.next) <= maxPaths
		h.paths, h.next = h.next[:min(len(h.next), maxPaths)], h.paths
	}
	if !exact {
		w.sums.Arms[w.arm.index].Count[inexactThreads]++
	}
	h.best = resize(h.best, len(w.track.turns))
	for n, c := len(h.best)-1, h.paths[0].choice; ; n, c = n-1, h.choices[c.before] {
		if h.best[n] = c.tier; n == 0 {
			return
		}
	}
}

// extend continues a path through turn n, on each tier that may serve it. A turn with
// no signal is taken to need the tier that the policy starts from.
func (h *search) extend(w *walker, from *path, n int) {
	u := &w.track.turns[n]
	before := int32(len(h.choices))
	h.choices = append(h.choices, from.choice)
	now := model.MaxTime
	if u.end < len(w.track.steps) {
		now = w.track.steps[u.end].Time
	}
	g := w.track.steps[u.first].origin.offer.gates[w.arm.seat]
	wanted := cmp.Or(u.asked, w.arm.Policy.StartTier)
	floor := g.Usable(wanted, wanted, &u.request)
	for tier := floor; tier <= model.Long; tier++ {
		if tier > floor && g.Usable(tier, floor, &u.request) != tier {
			continue
		}
		h.scratch.Fork(&from.store, w.track.steps[u.first].Time)
		cost := w.priceTurn(u, &h.scratch, w.atBaseEffort(tier))
		// What cannot be priced is not therefore cheap.
		if tier == floor || !cost.Unknown {
			h.offer(from.cost.Add(cost.Known), choice{tier, before}, now)
		}
	}
}

// offer adds the path that left the scratch store, unless a cheaper one left the same.
func (h *search) offer(cost model.USD, c choice, now model.Time) {
	n := len(h.next)
	h.next = slices.Grow(h.next, 1)[:n+1]
	p := &h.next[n]
	p.store.Fork(&h.scratch, now)
	p.cost, p.choice = cost, c
	for i := range h.next[:n] {
		if rival := &h.next[i]; rival.store.Equal(&p.store) {
			if cost.Less(rival.cost) {
				rival.cost, rival.choice = cost, c
			}
			h.next = h.next[:n]
			return
		}
	}
}

// priceTurn serves a turn under one decision, and gives the cost of its counted tokens.
func (w *walker) priceTurn(u *turn, store *cache.Store, d gate.Decision) (cost model.Cost) {
	for at := u.first; at < u.end; {
		s := w.track.leg(at)
		at = s.end
		var v service
		if w.serve(s, store, d, &v); s.slice == w.uncounted {
			continue
		}
		t, band := s.origin.offer.tariffs[d.Tier], s.band(d.Tier)
		cost = cost.Add(t.cards[band].Cost(&v.tokens))
		if w.reduced(d) {
			cost.Known = cost.Known.Add(t.extra[band].Cost(&v.tokens).Known)
		}
	}
	return cost
}
