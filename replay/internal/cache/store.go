package cache

import (
	"cmp"
	"slices"

	"github.com/replay/replay/model"
)

// A Source says what a call reads.
type Source uint8

// The sources of a read. All but Recorded are simulated.
const (
	Recorded     Source = iota // what the recording read
	Returned                   // the arm's own entry for the key
	SharedPrefix               // only the system prompt and tools, which other sessions keep warm
	Missed                     // less than the entry, by the rules of another provider
)

func (s Source) String() string {
	return [...]string{"recorded", "returned", "shared-prefix", "missed"}[s]
}

// A Store is one arm's cache entries for one thread. Call Lookup and then Keep
// for each call.
type Store struct {
	returnWithin int64
	calls        int64
	diverged     bool // some key has differed from the recording's
	warm, cold   bool // see Returns
	current      entry
	others       []entry
}

type entry struct {
	key     Key
	extent  int64
	expires model.Time
	call    int64 // the number of calls up to and including the one that made it
}

// gone is the expiry of an entry that cannot be read.
const gone model.Time = -1

// Reset empties the store for a new thread, in which an entry survives at most
// returnWithin calls on other keys.
func (s *Store) Reset(returnWithin int64) {
	*s = Store{returnWithin: returnWithin, others: s.others[:0]}
}

// Lookup says what a call reads when it is served under key. The tokens are those
// of the entry, for Returned.
func (s *Store) Lookup(c *Call, key Key) (source Source, tokens int64) {
	changed := s.turnTo(c, key)
	s.diverged = s.diverged || key != c.Key
	if c.first || !c.otherAge && (!s.diverged || !changed && !c.changed) {
		return Recorded, 0
	}
	return s.simulate(c)
}

// Keep records that the key last looked up served so many calls, the last of
// which left extent tokens in the cache. All but the first must be Steady.
func (s *Store) Keep(last *Call, extent, calls int64) {
	s.calls += calls
	s.current.extent, s.current.expires, s.current.call = extent, last.Expires, s.calls
}

// Entry gives the size of the entry for the key last looked up, and the time when it expires.
func (s *Store) Entry() (tokens int64, expires model.Time) {
	return s.current.extent, s.current.expires
}

// Returns reports whether any return within the lifetime has so far been taken as warm, and
// whether any as cold. Only those could go otherwise under another limit on returns.
func (s *Store) Returns() (warm, cold bool) { return s.warm, s.cold }

func (s *Store) simulate(c *Call) (Source, int64) {
	if c.Time <= s.current.expires {
		if between := s.calls - s.current.call; between <= s.returnWithin {
			s.warm = s.warm || between > 0
			return Returned, s.current.extent
		}
		s.cold = true
	}
	return SharedPrefix, 0
}

// turnTo makes the entry of key the current one, and reports whether it was not.
func (s *Store) turnTo(c *Call, key Key) (changed bool) {
	if c.edited {
		s.current.expires = gone
		for i := range s.others {
			s.others[i].expires = gone
		}
	}
	if c.first {
		s.current.key = key
	}
	if key == s.current.key {
		return false
	}
	for i := range s.others {
		if s.others[i].key == key {
			s.others[i], s.current = s.current, s.others[i]
			return true
		}
	}
	s.others = append(s.others, s.current)
	s.current = entry{key: key, expires: gone}
	return true
}

// Fork makes s a copy of from, less the entries that no call from now on can read.
func (s *Store) Fork(from *Store, now model.Time) {
	others := s.others[:0]
	for _, e := range from.others {
		if from.readable(&e, now) {
			others = append(others, e)
		}
	}
	slices.SortFunc(others, func(a, b entry) int { return cmp.Compare(a.key, b.key) })
	*s = *from
	s.others = others
}

func (s *Store) readable(e *entry, now model.Time) bool {
	return now <= e.expires && s.calls-e.call <= s.returnWithin
}

// AtLeastAsWarm reports whether a fork will let every call from here on read as much as
// another would: it is on the same key, and has each of the other's entries as large and as fresh.
func (s *Store) AtLeastAsWarm(t *Store) bool {
	if s.current != t.current || s.diverged != t.diverged {
		return false
	}
	for _, theirs := range t.others {
		i := slices.IndexFunc(s.others, func(e entry) bool { return e.key == theirs.key })
		if i < 0 || s.others[i].extent < theirs.extent || s.others[i].expires < theirs.expires ||
			s.others[i].call < theirs.call {
			return false
		}
	}
	return true
}

// An Event is something in a recording that the model can be tested on.
type Event uint8

// The events.
const (
	NoEvent      Event = iota
	Expiry             // the same key, after its lifetime
	NewModel           // a model that the thread has not used
	EffortChange       // the same model, at an effort that breaks the cache
	WarmReturn         // an earlier key, taken to be warm
	ColdReturn         // an earlier key, taken to be cold
)

func (e Event) String() string {
	return [...]string{"", "expiry", "new-model", "effort-change", "return-warm", "return-cold"}[e]
}

// Predict stands in for Lookup in a store that follows the recording's own keys.
// After an event it gives what the model says the call read, blind to the record.
func (s *Store) Predict(c *Call) (event Event, source Source, tokens int64) {
	before := s.current.key
	changed := s.turnTo(c, c.Key)
	if !changed && !c.expired {
		return NoEvent, Recorded, 0
	}
	source, tokens = s.simulate(c)
	switch {
	case !changed:
		event = Expiry
	case source == Returned:
		event = WarmReturn
	case s.current.call > 0:
		event = ColdReturn
	case c.Key.sameModel(before):
		event = EffortChange
	default:
		event = NewModel
	}
	return event, source, tokens
}
