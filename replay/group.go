package replay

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
	// Of the sharing arms, the brief gates are swept together, and the others served one by one.
	swept        []fast.SweptGate
	unswept      []*workerArm
	shared       tally.Books
	sharedBills  sharedBills
	sharedWants  tally.Wants
	sharingPairs []*workerArm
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
	if a.Brief {
		g.sharedBills.brief = append(g.sharedBills.brief, a.index)
	} else {
		g.sharedBills.full = append(g.sharedBills.full, a.index)
	}
	if a.ByPair {
		g.sharingPairs, g.sharedWants.Pairs = append(g.sharingPairs, a), true
	}
	if a.Brief && a.gate != nil {
		g.swept = append(g.swept, fast.SweptGate{Gate: a.gate, Wants: a.wants, Books: &a.books})
	} else {
		g.unswept = append(g.unswept, a)
	}
}

// shareOut charges the session's shared calls to the sharing arms.
func (g *workerGroup) shareOut() {
	g.sharedBills.shareOut()
	for _, a := range g.sharingPairs {
		a.books.Pairs = append(a.books.Pairs, g.shared.Pairs...)
	}
	g.shared.Pairs = g.shared.Pairs[:0]
}
