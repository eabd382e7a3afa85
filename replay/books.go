package replay

import (
	"github.com/replay/replay/replay/internal/recording"
	"github.com/replay/replay/replay/internal/tally"
)

// sessionBills holds the slices of the session in hand, and reuses their memory for the next.
type sessionBills struct {
	slices []*Slice
	brief  []bool // by arm
}

// grow adds empty slices until there are n.
func (s *sessionBills) grow(n int) {
	for len(s.slices) < n {
		s.slices = recording.Extend(s.slices)
		slice := &s.slices[len(s.slices)-1]
		if *slice == nil {
			*slice = &Slice{Bills: make([]Bill, len(s.brief))}
		}
		bills := (*slice).Bills
		for arm, brief := range s.brief {
			if brief {
				bills[arm].clearBrief()
			} else {
				bills[arm] = Bill{}
			}
		}
	}
}

// describe says which calls each slice holds, once the session has been replayed.
func (s *sessionBills) describe(counted []tally.Slice) {
	for i, from := range counted {
		s.slices[i].Stratum, s.slices[i].Calls, s.slices[i].Turns = Stratum(from.Stratum), from.Calls, from.Turns
	}
}

// armBills takes the bills of one arm.
type armBills struct {
	session *sessionBills
	arm     int
}

func (a *armBills) Add(slice int32, b *tally.Bill) { a.session.slices[slice].Bills[a.arm].collect(b) }

func (a *armBills) AddBrief(slice int32, b *tally.BriefBill) {
	a.session.slices[slice].Bills[a.arm].collectBrief(b)
}

// sharedBills takes the bills that many arms pay alike, so that they are added up once.
type sharedBills struct {
	session *sessionBills
	bills   []Bill // by slice
	// These are the arms that pay them, by which figures they keep.
	full, brief []int
}

func (s *sharedBills) of(slice int32) *Bill {
	for len(s.bills) <= int(slice) {
		s.bills = append(s.bills, Bill{})
	}
	return &s.bills[slice]
}

func (s *sharedBills) Add(slice int32, b *tally.Bill) { s.of(slice).collect(b) }

func (s *sharedBills) AddBrief(slice int32, b *tally.BriefBill) { s.of(slice).collectBrief(b) }

// shareOut adds the session's shared bills to those of the arms, and empties them.
func (s *sharedBills) shareOut() {
	for slice := range s.bills {
		shared, bills := &s.bills[slice], s.session.slices[slice].Bills
		for _, arm := range s.full {
			bills[arm].Add(shared)
		}
		for _, arm := range s.brief {
			bills[arm].addBrief(shared)
		}
	}
	s.bills = s.bills[:0]
}
