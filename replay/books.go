package replay

import (
	"slices"

	"github.com/replay/replay/replay/internal/tally"
	"github.com/replay/replay/replay/internal/thread"
)

// sessionBills holds the bills of the session in hand, and reuses their memory for the next.
type sessionBills struct {
	slices []*Slice
	brief  []bool // by arm
	// With briefLabels, the tally's slices that differ only in their label share one of slices.
	briefLabels bool
	// These are by the tally's slice: where its bills go and, with briefLabels, its own costs.
	homes    []*Slice
	labelled []LabelledCalls
}

func (s *sessionBills) reset() {
	s.slices, s.homes, s.labelled = s.slices[:0], s.homes[:0], s.labelled[:0]
}

// grow makes room for the slices that the tally has gained.
func (s *sessionBills) grow(counted []tally.Slice) {
	for _, gained := range counted[len(s.homes):] {
		stratum, home := Stratum(gained.Stratum), -1
		if s.briefLabels {
			s.addLabel(stratum.Label)
			stratum.Label = ""
			home = slices.IndexFunc(s.slices, func(slice *Slice) bool { return slice.Stratum == stratum })
		}
		if home < 0 {
			home = len(s.slices)
			s.addSlice(stratum)
		}
		s.homes = append(s.homes, s.slices[home])
	}
}

func (s *sessionBills) addSlice(stratum Stratum) {
	s.slices = thread.Extend(s.slices)
	slice := &s.slices[len(s.slices)-1]
	if *slice == nil {
		*slice = &Slice{Bills: make([]Bill, len(s.brief))}
	}
	bills := (*slice).Bills
	**slice = Slice{Stratum: stratum, Bills: bills}
	for arm, brief := range s.brief {
		if brief {
			bills[arm].clearBrief()
		} else {
			bills[arm] = Bill{}
		}
	}
}

func (s *sessionBills) addLabel(label string) {
	s.labelled = thread.Extend(s.labelled)
	added := &s.labelled[len(s.labelled)-1]
	added.Label, added.Costs = label, thread.Resize(added.Costs, len(s.brief))
	clear(added.Costs)
}

// countCalls says how many calls each slice holds, once the session has been replayed.
func (s *sessionBills) countCalls(counted []tally.Slice) {
	for i, home := range s.homes {
		home.Calls, home.Turns = home.Calls+counted[i].Calls, home.Turns+counted[i].Turns
	}
	for i := range s.labelled {
		s.labelled[i].Calls = counted[i].Calls
	}
}

// charge notes a cost under its label, and gives the bill that the caller must add it to.
func (s *sessionBills) charge(slice int32, arm int, cost KnownCost) *Bill {
	if s.briefLabels {
		s.labelled[slice].Costs[arm].Add(cost)
	}
	return &s.homes[slice].Bills[arm]
}

// armBills takes the bills of one arm.
type armBills struct {
	session *sessionBills
	arm     int
}

func (a *armBills) Add(slice int32, b *tally.Bill) {
	a.session.charge(slice, a.arm, KnownCost{b.Known, b.UnknownCalls, b.Unlogged}).collect(b)
}

func (a *armBills) AddBrief(slice int32, b *tally.BriefBill) {
	a.session.charge(slice, a.arm, KnownCost{b.Known, b.UnknownCalls, b.Unlogged}).collectBrief(b)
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
		shared := &s.bills[slice]
		cost := KnownCost{shared.Known, shared.UnknownCalls, shared.Unlogged}
		for _, arm := range s.full {
			s.session.charge(int32(slice), arm, cost).Add(shared)
		}
		for _, arm := range s.brief {
			s.session.charge(int32(slice), arm, cost).addBrief(shared)
		}
	}
	s.bills = s.bills[:0]
}
