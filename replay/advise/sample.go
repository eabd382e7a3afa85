package advise

import (
	"cmp"
	"math"
	"slices"
	"sync"

	"github.com/replay/replay/model"
	"github.com/replay/replay/replay/internal/evidence"
)

// A sample holds no more than sampleCalls, unless it would then have fewer than sampleSessions.
// It holds only the first callsOfOne of any session.
const (
	sampleCalls    = 40_000
	callsOfOne     = 10_000
	sampleSessions = 2 * evidence.MinUnits
)

// A sample keeps the sessions whose ids have the lowest hashes, as many as fit. Which those
// are does not depend on the order in which they are offered.
type sample struct {
	mu       sync.Mutex
	sessions []sampled // in order of hash
	calls    int
	// refused is the lowest hash that did not fit.
	refused uint64
}

type sampled struct {
	hash uint64
	model.Session
}

func newSample() *sample { return &sample{refused: math.MaxUint64} }

func (s *sample) offer(session *model.Session) {
	hash := evidence.Hash(session.ID)
	s.mu.Lock()
	defer s.mu.Unlock()
	if hash > s.refused {
		return
	}
	i, _ := slices.BinarySearchFunc(s.sessions, hash, func(kept sampled, hash uint64) int {
		return cmp.Compare(kept.hash, hash)
	})
	start := model.Session{ID: session.ID, Calls: session.Calls[:min(len(session.Calls), callsOfOne)]}
	kept := sampled{hash, start.Clone()}
	s.sessions, s.calls = slices.Insert(s.sessions, i, kept), s.calls+len(kept.Calls)
	for s.calls > sampleCalls && len(s.sessions) > sampleSessions {
		last := len(s.sessions) - 1
		s.calls, s.refused = s.calls-len(s.sessions[last].Calls), s.sessions[last].hash
		s.sessions = slices.Delete(s.sessions, last, last+1)
	}
}

// A split divides the sessions into those on which settings are chosen, and those held out.
type split struct {
	choosing model.Sessions
	heldOut  int64
	// highest is the highest hash of a choosing session.
	highest uint64
}

// split holds out at least half of all the sessions, or none if that would be too few for an interval.
func (s *sample) split(all int64) split {
	choosing := s.sessions
	if all >= sampleSessions {
		choosing = choosing[:min(int64(len(choosing)), all/2)]
	}
	divided := split{heldOut: all - int64(len(choosing)), highest: choosing[len(choosing)-1].hash}
	for _, kept := range choosing {
		divided.choosing = append(divided.choosing, kept.Session)
	}
	return divided
}
