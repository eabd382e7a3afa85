package engine

import (
	"github.com/replay/replay/replay/internal/fast"
	"github.com/replay/replay/replay/internal/tally"
	"github.com/replay/replay/replay/internal/thread"
)

// A workerGroup is what one worker keeps for a group of arms.
//
// Most arms of a sweep only route, and pay alike for the calls that they do not. Those calls
// are charged once, to shared, and the sharing arms are served only where there is routing to do.
type workerGroup struct {
	thread         *thread.Thread
	sharing, alone []*workerArm
	// Of the sharing arms, the gates that are CostOnly are swept together, and the others served one by one.
	swept       []*workerArm
	sweptIndex  []int // of each of those among all arms
	gates       fast.SweptGates
	routed      bool        // some thread of the session in hand had steps to route
	ranged      []rangedArm // gates that are RangeOnly, which are swept apart
	rangedGates fast.SweptGates
	unswept     []*workerArm
	shared      tally.Books
	sharedBills []tally.Bill // of the session in hand, by slice
	sharedWants tally.Wants
}

// A workerArm is what one worker keeps for an arm.
type workerArm struct {
	*Arm
	strategies
	index   int
	group   *workerGroup
	wants   tally.Wants
	books   tally.Books
	receipt *tally.Receipt // the last that a swept gate was charged
}

func (g *workerGroup) add(a *workerArm) {
	switch {
	case a.servedWithRows():
	case a.router == nil || a.wrapped != nil || a.plain:
		g.alone = append(g.alone, a)
	default:
		g.addSharing(a)
	}
}

func (g *workerGroup) addSharing(a *workerArm) {
	g.sharing = append(g.sharing, a)
	switch {
	case a.RangeOnly && a.gate != nil:
		g.ranged = append(g.ranged, rangedArm{index: a.index})
		g.rangedGates.Add(a.gate, a.wants)
	case a.CostOnly && a.gate != nil:
		g.swept, g.sweptIndex = append(g.swept, a), append(g.sweptIndex, a.index)
		g.gates.Add(a.gate, a.wants)
	default:
		g.unswept = append(g.unswept, a)
	}
}

// charge posts the receipt of a swept gate. Most sessions have one thread to route, so an arm that
// served it as another did is only marked as Like that one, until settle.
func (g *workerGroup) charge(o *Outcome, number, first int, receipt *tally.Receipt) {
	if first != number && !g.routed {
		o.Like[g.sweptIndex[number]] = g.sweptIndex[first]
		return
	}
	a := g.swept[number]
	a.receipt = receipt
	a.books.PostBills(receipt)
	a.books.PostCounts(receipt)
}

// settle gives the arms that are Like another their counts. If a further thread is to be routed, each
// also gets its own bill again. Otherwise that waits for the end of the session.
func (g *workerGroup) settle(o *Outcome, arms []workerArm, further bool) {
	for _, i := range g.sweptIndex {
		like := o.Like[i]
		if like == i {
			continue
		}
		books := &arms[i].books
		if books.PostCounts(arms[like].receipt); further {
			o.Like[i], books.Moves = i, append(books.Moves, arms[like].books.Moves...)
			o.Bills[i].CopyCost(&o.Bills[like])
		}
	}
}

// takeShared keeps a bill that the sharing arms all pay.
func (g *workerGroup) takeShared(slice int32, b *tally.Bill) {
	for len(g.sharedBills) <= int(slice) {
		g.sharedBills = append(g.sharedBills, tally.Bill{})
	}
	g.sharedBills[slice].Add(b)
}

// shareOut charges the session's shared calls to the sharing arms.
func (g *workerGroup) shareOut(o *Outcome) {
	for slice := range g.sharedBills {
		bill := &g.sharedBills[slice]
		for _, a := range g.sharing {
			if o.Like[a.index] == a.index {
				bill.HasDetail = !a.CostOnly
				o.charge(a.index, int32(slice), bill)
			}
		}
	}
	g.sharedBills, g.routed = g.sharedBills[:0], false
}
