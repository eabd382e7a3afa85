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
	swept       []fast.SweptGate
	unswept     []*workerArm
	shared      tally.Books
	sharedBills []tally.Bill // of the session in hand, by slice
	sharedWants tally.Wants
}

// A workerArm is what one worker keeps for an arm.
type workerArm struct {
	*Arm
	strategies
	index int
	group *workerGroup
	wants tally.Wants
	books tally.Books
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
	if a.CostOnly && a.gate != nil {
		g.swept = append(g.swept, fast.SweptGate{Gate: a.gate, Wants: a.wants, Books: &a.books})
	} else {
		g.unswept = append(g.unswept, a)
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
			bill.HasDetail = !a.CostOnly
			o.charge(a.index, int32(slice), bill)
		}
	}
	g.sharedBills = g.sharedBills[:0]
}
