package replay

import (
	"github.com/replay/replay/model"
	"github.com/replay/replay/model/gate"
)

// precedents are the paths that Brief gates have taken through the track in hand.
//
// The policies of a sweep mostly decide alike, and what a track costs depends only on the
// decisions. So each gate is asked about every turn, but the cache and the prices are worked
// out only when it takes a path that none before it took.
type precedents struct {
	// nodes form a tree with a level for each leg. The first are roots, by base effort.
	nodes    []node
	receipts []*receipt
	kept     int // receipts that some node refers to
}

type node struct {
	footprint
	child, sibling int32    // 0 is none
	receipt        *receipt // at the end of a path
}

// maxNodes bounds the memory that a very long track takes. Later paths are not kept.
const maxNodes = 1 << 17

func (p *precedents) reset() {
	p.nodes, p.kept = resize(p.nodes, int(model.Max)+1), 0
	clear(p.nodes)
}

// serveBrief charges the track in hand to a Brief arm.
func (w *worker) serveBrief(arm *plannedArm, returnWithin int64) error {
	p := &w.precedents
	if arm.Kind == Gate {
		if r := p.find(&w.track, arm); r != nil {
			w.post(r, arm.index)
			return nil
		}
	}
	r := p.blank()
	if err := w.walker.walk(arm, returnWithin, r); err != nil {
		return err
	}
	r.close()
	if w.post(r, arm.index); arm.Kind == Gate && len(p.nodes)+len(r.trail) <= maxNodes {
		p.keep(r, arm)
	}
	return nil
}

// blank gives an empty receipt, which is valid until the next is asked for unless it is kept.
func (p *precedents) blank() *receipt {
	if p.kept == len(p.receipts) {
		p.receipts = append(p.receipts, new(receipt))
	}
	return p.receipts[p.kept].reset()
}

// find runs an arm's gate along the known paths, and gives the receipt of the one that it
// follows to the end, if there is one.
func (p *precedents) find(t *track, arm *plannedArm) *receipt {
	var state gate.State
	n := &p.nodes[arm.Policy.BaseEffort]
	for at := 0; at < len(t.steps); {
		s := &t.steps[at]
		g := s.origin.offer.gates[arm.seat]
		next := n.child // inside a turn the pin holds, so the path does not fork
		if s.newTurn || s.compacted {
			next = p.child(n, g.Route(&state, t.request(s)))
		}
		if next == 0 {
			return nil
		}
		n, at = &p.nodes[next], int(s.legEnd)
		g.Observe(&state, &n.response)
	}
	return n.receipt
}

func (p *precedents) child(parent *node, d gate.Decision) int32 {
	i := parent.child
	for i != 0 && p.nodes[i].decision != d {
		i = p.nodes[i].sibling
	}
	return i
}

// keep adds the path of the receipt that blank last gave.
func (p *precedents) keep(r *receipt, arm *plannedArm) {
	at := int32(arm.Policy.BaseEffort)
	for _, f := range r.trail {
		next := p.child(&p.nodes[at], f.decision)
		if next == 0 {
			next = int32(len(p.nodes))
			p.nodes = append(p.nodes, node{footprint: f, sibling: p.nodes[at].child})
			p.nodes[at].child = next
		}
		at = next
	}
	p.nodes[at].receipt = r
	p.kept++
}
