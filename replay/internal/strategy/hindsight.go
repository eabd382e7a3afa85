package strategy

import (
	"cmp"
	"slices"

	"github.com/replay/replay/model"
	"github.com/replay/replay/replay/internal/cache"
	"github.com/replay/replay/replay/internal/thread"
)

// maxPaths bounds the search. The paths that are worth following are normally far fewer.
const maxPaths = 512

// Hindsight serves a thread on the cheapest tiers that are never below a turn's signal.
//
// It finds them by dynamic programming. All that the past passes on to the future is the
// cache, so a path need not go on if another costs no more and leaves the cache as warm.
type Hindsight struct {
	Ladder
	ignoresResponses

	tiers       []model.Tier // by turn
	paths, next paths
	links       []link
	scratch     cache.Store
}

// A path is one choice of tiers for the turns so far.
type path struct {
	store cache.Store
	cost  model.USD
	last  link
}

// paths keeps the paths beyond its length, so that their memory is reused.
type paths []*path

func (ps paths) at(i int) *path {
	if ps[i] == nil {
		ps[i] = new(path)
	}
	return ps[i]
}

// A link is the tier of one turn of a path.
type link struct {
	tier   model.Tier
	before int32 // the index of the link of the turn before
}

// Choose serves the turn on the tier that the search has set for it.
func (h *Hindsight) Choose(p *Plan) error {
	h.route(p, h.tiers[p.Call.TurnIndex], h.Rules.BaseEffort)
	return nil
}

// Holds is the rest of the turn.
func (*Hindsight) Holds(_ *Plan, next []*thread.Call) int { return len(next) }

// Begin searches the whole thread.
func (h *Hindsight) Begin(pass *Pass) error {
	h.tiers, h.links, h.paths = thread.Resize(h.tiers, len(pass.Turns)), h.links[:0], thread.Resize(h.paths, 1)
	pass.ByTurn = true
	h.paths.at(0).store.Reset(pass.ReturnWithin)
	h.paths[0].cost, h.paths[0].last = model.USD{}, link{}
	for turn := range pass.Turns {
		h.next = h.next[:0]
		for i := range h.paths {
			if err := h.extend(pass, h.paths[i], turn); err != nil {
				return err
			}
		}
		h.keepBest()
		pass.Inexact = pass.Inexact || len(h.paths) > maxPaths
		h.paths = h.paths[:min(len(h.paths), maxPaths)]
	}
	cheapest := h.paths[0].last
	for turn := len(h.tiers) - 1; turn >= 0; turn-- {
		h.tiers[turn], cheapest = cheapest.tier, h.links[cheapest.before]
	}
	return nil
}

// extend continues a path through turn n, on each tier that may serve it. A turn with no
// signal is taken to need the tier that the policy starts from.
func (h *Hindsight) extend(pass *Pass, from *path, n int) error {
	turn := &pass.Turns[n]
	first, nextTurnAt := pass.Steps[turn.First], model.MaxTime
	if turn.End < len(pass.Steps) {
		nextTurnAt = pass.Steps[turn.End].Time
	}
	before := int32(len(h.links))
	h.links = append(h.links, from.last)

	router, wanted := h.GateAt(first), cmp.Or(turn.Asked, h.Rules.StartTier)
	floor := router.Usable(wanted, wanted, &turn.Request)
	for tier := floor; tier <= model.Long; tier++ {
		if tier > floor && router.Usable(tier, floor, &turn.Request) != tier {
			continue
		}
		h.scratch.Fork(&from.store, first.Time)
		h.tiers[n] = tier
		cost, err := pass.Pricer.PriceTurn(turn, h, &h.scratch)
		if err != nil {
			return err
		}
		// What cannot be priced is not therefore cheap.
		if tier == floor || !cost.Unknown {
			h.add(from.cost.Add(cost.Known), link{tier, before}, nextTurnAt)
		}
	}
	return nil
}

// add adds the path that left the scratch store to those of the next turn.
func (h *Hindsight) add(cost model.USD, last link, now model.Time) {
	h.next = thread.Extend(h.next)
	p := h.next.at(len(h.next) - 1)
	p.store.Fork(&h.scratch, now)
	p.cost, p.last = cost, last
}

// keepBest makes the paths those of the next turn that no other beats, the cheapest first.
func (h *Hindsight) keepBest() {
	slices.SortStableFunc(h.next, func(a, b *path) int { return a.cost.Cmp(b.cost) })
	kept := 0
	for i, p := range h.next {
		if !slices.ContainsFunc(h.next[:kept], func(cheaper *path) bool { return cheaper.store.AtLeastAsWarm(&p.store) }) {
			h.next[kept], h.next[i] = p, h.next[kept]
			kept++
		}
	}
	h.paths, h.next = h.next[:kept], h.paths
}
