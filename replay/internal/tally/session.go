package tally

import (
	"fmt"
	"slices"
	"time"

	"github.com/replay/replay/model"
	"github.com/replay/replay/replay/internal/thread"
)

// A Slice is the counted calls of a session that share a Stratum.
type Slice struct {
	Stratum
	Calls, Turns int64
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
	// By names the label by which calls are sliced. If it is one of the Dimensions, that
	// stands in for a call that lacks the label.
	By   string
	Zone *time.Location
}

// holds reports whether a call is counted. An undated one belongs to no period.
func (s *Slicing) holds(c *model.Call) bool {
	if c.Undated {
		return s.Since == 0 && s.Until == 0
	}
	return c.Time >= s.Since && (s.Until == 0 || c.Time < s.Until)
}

// A Session deals the calls of the session in hand to slices. It reuses its memory for the next.
type Session struct {
	Slices []Slice

	slicing    Slicing
	dimension  *dimension // nil if there is none
	mostSlices int
	index      map[Stratum]int32
}

// NewSession prepares to slice the sessions of a run of so many arms.
func NewSession(slicing Slicing, arms int) *Session {
	s := &Session{slicing: slicing, mostSlices: maxBills / arms, index: map[Stratum]int32{}}
	if slices.Contains(Dimensions(), slicing.By) {
		s.dimension = &dimension{name: slicing.By, zone: slicing.Zone}
	}
	return s
}

// Reset starts the next session.
func (s *Session) Reset() {
	for i := range s.Slices {
		delete(s.index, s.Slices[i].Stratum)
	}
	s.Slices = s.Slices[:0]
}

// unlisted is the provider of a model that the price book lacks.
const unlisted = "unlisted"

// maxBills bounds the memory that the slices of one session take, at about 600 MB.
const maxBills = 1_500_000

// Deal gives each of a thread's calls its slice.
func (s *Session) Deal(t *thread.Thread) error {
	stratum := Stratum{Provider: unlisted}
	if t.Provider != nil {
		stratum.Provider = t.Provider.Name
	}
	var before *thread.Call // the last that was counted
	var label string
	for i := range t.Calls {
		c := &t.Calls[i]
		if !s.slicing.holds(c.Call) {
			c.Slice = thread.Uncounted
			continue
		}
		same := before != nil && sameMemory(before.Labels, c.Labels)
		if !same {
			label = c.Labels.Get(s.slicing.By)
			stratum.Label, stratum.Synthetic = label, c.Labels.Get(model.SourceLabel) == model.Synthetic
		}
		if s.dimension != nil && label == "" {
			value := s.dimension.of(t, c)
			same, stratum.Label = same && value == stratum.Label, value
		}
		if same {
			c.Slice = before.Slice
		} else {
			c.Slice = s.find(stratum)
		}
		if len(s.Slices) > s.mostSlices {
			return fmt.Errorf("session %q has more than %d values of %s; break the costs down by something with fewer", t.Session.ID, s.mostSlices, s.slicing.By)
		}
		before = c
	}
	return nil
}

// sameMemory is a quick test that labels are equal, since neighbouring calls share theirs.
func sameMemory(a, b model.Labels) bool { return len(a) == len(b) && (len(a) == 0 || &a[0] == &b[0]) }

// find gives the index of a stratum's slice, which it adds if there is none.
func (s *Session) find(stratum Stratum) int32 {
	if known, ok := s.index[stratum]; ok {
		return known
	}
	i := int32(len(s.Slices))
	s.Slices, s.index[stratum] = append(s.Slices, Slice{Stratum: stratum}), i
	return i
}
