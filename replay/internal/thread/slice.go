package thread

import (
	"fmt"
	"slices"
	"time"

	"github.com/replay/replay/model"
	"github.com/replay/replay/model/report"
)

// A Slice is the counted calls of a session that share a Stratum.
type Slice struct {
	Stratum
	Calls, Turns int64
}

// A Stratum is what the calls of a slice have in common.
type Stratum struct {
	Provider  string // of the thread's first call, or UnlistedProvider
	Label     string // the value of Slicing.By
	Synthetic bool
}

// Slicing says which calls are counted, and how they are sliced.
type Slicing struct {
	// Calls from Since and before Until are counted. Zero is no bound.
	Since, Until model.Time
	// Where holds the values that a counted call must have: any one of those of each Key.
	Where map[string][]string
	// By names the Key by which calls are sliced, if there is one.
	By   string
	Zone *time.Location
}

// inPeriod reports whether a call lies in the period. An undated one belongs to none.
func (s *Slicing) inPeriod(c *Call) bool {
	if c.Undated {
		return s.Since == 0 && s.Until == 0
	}
	return c.Time >= s.Since && (s.Until == 0 || c.Time < s.Until)
}

// A condition is one key of Slicing.Where, with its values.
type condition struct {
	key    *Key
	values []string
}

func (s *Slicer) matches(t *Thread, c *Call) bool {
	for _, w := range s.where {
		if !slices.Contains(w.values, w.key.Of(t, c)) {
			return false
		}
	}
	return true
}

// MaxGroups is the one limit on the values by which costs are broken down. The JSON report of so
// many is about 300 MB, and can still be read back.
const MaxGroups = 150_000

// TooManyGroups is the error for a key that passes MaxGroups.
func TooManyGroups(by string) error {
	return fmt.Errorf("--by %s has more than %s values, the limit for a report; "+
		"choose a coarser label or a shorter period, or group the rows of --ledger yourself", by,
		report.Sprintf("%d", MaxGroups))
}

// A Slicer reads the threads of one session after another, and gives each call its slice.
type Slicer struct {
	// Slices are those of the session in hand, so far.
	Slices []Slice

	slicing Slicing
	key     *Key // nil if there is none
	where   []condition
	index   map[Stratum]int32
}

// NewSlicer makes a slicer for one goroutine.
func NewSlicer(slicing Slicing) *Slicer {
	s := &Slicer{slicing: slicing, index: map[Stratum]int32{}}
	if slicing.By != "" {
		s.key = NewKey(slicing.By, slicing.Zone)
	}
	for name, values := range slicing.Where {
		s.where = append(s.where, condition{NewKey(name, slicing.Zone), values})
	}
	return s
}

// Reset starts the next session.
func (s *Slicer) Reset() {
	for i := range s.Slices {
		delete(s.index, s.Slices[i].Stratum)
	}
	s.Slices = s.Slices[:0]
}

// Each loads each thread of a session into t, and visits it. No later stage changes what it loaded.
func (s *Slicer) Each(t *Thread, session *model.Session, visit func() error) error {
	for first := 0; first < len(session.Calls); first += len(t.Calls) {
		t.Load(session, first)
		if s.assignSlices(t); len(s.Slices) > MaxGroups {
			return TooManyGroups(s.slicing.By)
		}
		if err := visit(); err != nil {
			return err
		}
	}
	return nil
}

func (s *Slicer) assignSlices(t *Thread) {
	stratum := Stratum{Provider: UnlistedProvider}
	if t.Provider != nil {
		stratum.Provider = t.Provider.Name
	}
	var before *Call // the last that was counted
	for i := range t.Calls {
		c := &t.Calls[i]
		if !s.slicing.inPeriod(c) || s.where != nil && !s.matches(t, c) {
			c.Slice = Uncounted
			continue
		}
		same := before != nil && ShareLabels(before, c)
		if !same {
			stratum.Synthetic = c.Labels.Get(model.SourceLabel) == model.Synthetic
		}
		if s.key != nil {
			value := s.key.Of(t, c)
			same, stratum.Label = same && value == stratum.Label, value
		}
		if same {
			c.Slice = before.Slice
		} else {
			c.Slice = s.find(stratum)
		}
		before = c
	}
}

// ShareLabels is a quick test that two calls have the same labels, since neighbouring calls share theirs.
func ShareLabels(a, b *Call) bool {
	return len(a.Labels) == len(b.Labels) && (len(a.Labels) == 0 || &a.Labels[0] == &b.Labels[0])
}

// find gives the index of a stratum's slice, which it adds if there is none.
func (s *Slicer) find(stratum Stratum) int32 {
	if known, ok := s.index[stratum]; ok {
		return known
	}
	i := int32(len(s.Slices))
	s.Slices, s.index[stratum] = append(s.Slices, Slice{Stratum: stratum}), i
	return i
}
