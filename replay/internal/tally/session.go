package tally

import (
	"github.com/replay/replay/model"
	"github.com/replay/replay/replay/internal/recording"
)

// A Slice is the counted calls of a session that share a Stratum.
type Slice struct {
	Stratum
	Calls, Turns int64
	Bills        []Bill // by arm

	shared Bill // see SharedBooks
}

// A Stratum is what the calls of a slice have in common.
type Stratum struct {
	Provider  string // of the thread's first call; "unlisted" if that is not known
	Label     string // the value of Options.By
	Synthetic bool
}

// Slicing says which calls are counted, and how they are sliced.
type Slicing struct {
	// Calls from Since and before Until are counted. Zero is no bound.
	Since, Until model.Time
	// By names the label by which calls are sliced.
	By string
}

// A Session holds the bills of the session in hand. It reuses its memory for the next.
type Session struct {
	Slices []*Slice

	slicing Slicing
	arms    int
	index   map[Stratum]int32
}

// NewSession makes the books for a run of so many arms.
func NewSession(slicing Slicing, arms int) *Session {
	return &Session{slicing: slicing, arms: arms, index: map[Stratum]int32{}}
}

// Reset empties the books for the next session.
func (s *Session) Reset() {
	for _, slice := range s.Slices {
		delete(s.index, slice.Stratum)
	}
	s.Slices = s.Slices[:0]
}

// Deal gives each of a thread's calls its slice.
func (s *Session) Deal(t *recording.Thread) {
	stratum := Stratum{Provider: "unlisted"}
	if t.Provider != nil {
		stratum.Provider = t.Provider.Name
	}
	var before *recording.Call // the last that was counted
	for i := range t.Calls {
		c := &t.Calls[i]
		switch {
		case c.Time < s.slicing.Since || s.slicing.Until != 0 && c.Time >= s.slicing.Until:
			c.Slice = recording.Uncounted
			continue
		case before != nil && sameMemory(before.Labels, c.Labels):
			c.Slice = before.Slice
		default:
			stratum.Label, stratum.Synthetic = c.Labels.Get(s.slicing.By), c.Labels.Get(model.SourceLabel) == model.Synthetic
			c.Slice = s.find(stratum)
		}
		before = c
	}
}

// sameMemory is a quick test that labels are equal, since neighbouring calls share theirs.
func sameMemory(a, b model.Labels) bool { return len(a) == len(b) && (len(a) == 0 || &a[0] == &b[0]) }

// find gives the index of a stratum's slice, which it adds if there is none.
func (s *Session) find(stratum Stratum) int32 {
	if i, ok := s.index[stratum]; ok {
		return i
	}
	n := len(s.Slices)
	s.Slices = recording.Extend(s.Slices)
	if s.Slices[n] == nil {
		s.Slices[n] = &Slice{Bills: make([]Bill, s.arms)}
	}
	clear(s.Slices[n].Bills)
	*s.Slices[n] = Slice{Stratum: stratum, Bills: s.Slices[n].Bills}
	s.index[stratum] = int32(n)
	return int32(n)
}

// Books are where a collector puts what it adds up.
type Books interface {
	account(slice int32) (*Bill, *Sums)
}

// ArmBooks are one arm's bills for the session in hand, and its sums over all sessions.
type ArmBooks struct {
	Session *Session
	Arm     int
	Sums    Sums
}

func (b *ArmBooks) account(slice int32) (*Bill, *Sums) {
	return &b.Session.Slices[slice].Bills[b.Arm], &b.Sums
}

// SharedBooks take the charges that many arms pay alike, so that they are added up once.
type SharedBooks struct {
	Session *Session
	Sums    Sums
}

func (b *SharedBooks) account(slice int32) (*Bill, *Sums) {
	return &b.Session.Slices[slice].shared, &b.Sums
}

// ShareOut adds the session's shared bills to those of some arms, of which the brief ones
// keep fewer figures, and empties them.
func (b *SharedBooks) ShareOut(full, brief []int) {
	for _, slice := range b.Session.Slices {
		for _, arm := range full {
			slice.Bills[arm].Add(&slice.shared)
		}
		for _, arm := range brief {
			slice.Bills[arm].addBrief(&slice.shared)
		}
		slice.shared = Bill{}
	}
}
