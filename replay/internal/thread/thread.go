// Package thread is the engine's first stage. It reads one thread of a session at a time,
// and works out what holds whichever arm serves it: the steps and turns, the ladder, each
// turn's signal, and what the recording shows of the cache.
package thread

import (
	"slices"
	"time"

	"github.com/cespare/xxhash/v2"

	"github.com/replay/replay/model"
	"github.com/replay/replay/model/policy"
	"github.com/replay/replay/replay/internal/cache"
	"github.com/replay/replay/replay/internal/estimate"
	"github.com/replay/replay/replay/internal/lookup"
)

// The reasons for which no gate routes a call.
const (
	SideOrVerify = "side-or-verify"
	Subagent     = "subagent"
	Unlisted     = "unlisted-model"
	NoLadder     = "no-ladder"
)

// Settings say how threads are read. Arms with equal settings share the reading.
type Settings struct {
	lookup.Settings
	// Policy gives the ladders, and says whether subagents are routed.
	Policy *policy.Policy
	// RecordedSignals leaves a turn that recorded no signal without one.
	RecordedSignals bool
	// AllLadders gives a ladder and turns to the threads that are not routed too, for rules to use.
	AllLadders bool
}

// A Thread is the calls of one conversation with a model: the main one of a session, or a
// subagent's. Load reuses its memory.
type Thread struct {
	*Settings
	Table *lookup.Table
	// Edge is the gateway's assumed fee for a call that recorded none.
	Edge model.USD

	Session *model.Session
	Name    string
	Calls   []Call
	Steps   []*Call // the calls that can be routed
	Turns   []Turn  // empty unless the thread has a ladder

	// Provider is that of the first step on a listed model, and nil if there is none.
	Provider *model.Provider
	// Unrouted says why no gate routes the thread, and is empty if gates do. A routed thread has a Ladder.
	Unrouted string
	Ladder   *lookup.Ladder
	// AllListed is set if the book has the model of every step. If not, it has none of them.
	AllListed bool
	// OneProvider is set if every listed model of the calls and of the ladder is the Provider's.
	OneProvider bool

	hash         uint64
	origins      []*lookup.Origin
	turnPause    time.Duration // after which an estimated turn begins; 0 if no turn is estimated
	misjudged    float64       // the share that Misjudge was last given
	firstSized   *Call
	routedCaches []cache.Call
	sideCalls    sideCalls
}

// NewThread makes a thread that is ready to be loaded.
func NewThread(s *Settings) *Thread {
	return &Thread{Settings: s, Table: lookup.NewTable(&s.Settings), Edge: model.USDOf(s.Assumptions.Edge)}
}

// Load reads the thread that begins at a session's call number first.
func (t *Thread) Load(session *model.Session, first int) {
	end := first + 1
	for end < len(session.Calls) && session.Calls[end].Thread == session.Calls[first].Thread {
		end++
	}
	if first == 0 {
		t.sideCalls.found = false
	}
	t.Session, t.Name = session, session.Calls[first].Thread
	t.hash = Mix(xxhash.Sum64String(session.ID)) ^ xxhash.Sum64String(t.Name)
	t.readCalls(first, end)
	t.findSteps()
	t.findLadder()
	t.followCache()
	t.findPings()
	t.OneProvider = t.hasOneProvider()
	t.findTurns(TurnPause)
}

func (t *Thread) readCalls(first, end int) {
	t.Calls, t.origins, t.Provider = Resize(t.Calls, end-first), t.origins[:0], nil
	var origin *lookup.Origin
	for i := range t.Calls {
		c := &t.Calls[i]
		c.Call, c.Index = &t.Session.Calls[first+i], int32(first+i)
		c.Origin = t.Table.Origin(c.Call, origin)
		if c.Origin != origin {
			origin, t.origins = c.Origin, append(t.origins, c.Origin)
		}
		c.readCounts(t.Assumptions.UnsplitLong)
		c.Partial, c.UnloggedPrompt, c.LastPing, c.IsPing = Partial{}, 0, 0, false
		if c.OutputPartial && c.Status != model.Rejected {
			likely, most := estimate.Output(t.Session.Calls[first:end], i, origin.Model.RealTokenizer)
			c.Partial = Partial{1, likely - c.Tokens[model.Output], most - c.Tokens[model.Output]}
		}
		if spec := origin.Model.Spec; t.Provider == nil && spec != nil && c.InConversation() {
			t.Provider = &spec.Provider
		}
	}
}

// findSteps lists the calls that an arm may serve otherwise. A call on an unlisted model has
// no tokenizer to convert from, so among listed ones it stays as recorded, as a side call does.
func (t *Thread) findSteps() {
	t.Steps, t.AllListed = t.Steps[:0], true
	compacted := false
	for i := range t.Calls {
		c := &t.Calls[i]
		unlisted := c.Origin.Model.Spec == nil && !c.Anonymous()
		c.IsStep, c.AfterCompaction = c.InConversation() && (!unlisted || t.Provider == nil), false
		if compacted = compacted || c.Compacted; !c.IsStep {
			continue
		}
		c.StepIndex, c.AfterCompaction, t.AllListed = int32(len(t.Steps)), compacted, t.AllListed && !unlisted
		if compacted {
			t.checkSummary(c)
		}
		t.Steps, compacted = append(t.Steps, c), false
	}
	if spec := t.Calls[0].Origin.Model.Spec; t.Provider == nil && t.AllListed && spec != nil {
		t.Provider = &spec.Provider // the thread has no step that names a model
	}
}

func (t *Thread) findLadder() {
	t.Ladder, t.Unrouted = nil, ""
	excluded := t.IsSubagent() && !t.Policy.RouteSubagents
	listed := t.AllListed && t.Provider != nil
	if listed && (!excluded || t.AllLadders) {
		if tiers, ok := t.Policy.Tiers(t.Provider.Name); ok {
			t.Ladder = t.Table.Ladder(tiers)
		}
	}
	switch {
	case excluded:
		t.Unrouted = Subagent
	case !listed:
		t.Unrouted = Unlisted
	case t.Ladder == nil:
		t.Unrouted = NoLadder
	}
}

func (t *Thread) hasOneProvider() bool {
	foreign := func(m *lookup.Model) bool {
		return m != nil && m.Spec != nil && m.Spec.Provider.Name != t.Provider.Name
	}
	if t.Provider == nil || t.Ladder != nil && slices.ContainsFunc(t.Ladder.Models[:], foreign) {
		return false
	}
	return !slices.ContainsFunc(t.origins, func(o *lookup.Origin) bool { return foreign(o.Model) })
}

// Origins gives the origins of the thread's calls. One that comes back may stand in it again.
func (t *Thread) Origins() []*lookup.Origin { return t.origins }

// IsSubagent reports whether the thread is not the one that talks to the user.
func (t *Thread) IsSubagent() bool { return t.Name != model.MainThread }

// IsFirstSized reports whether a call is the thread's first step of known size.
func (t *Thread) IsFirstSized(c *Call) bool { return c == t.firstSized }

// Hash identifies the thread, whatever file it came from.
func (t *Thread) Hash() uint64 { return t.hash }

// Mix scatters the bits of n, with the finalizer of SplitMix64.
func Mix(n uint64) uint64 {
	n += 0x9e3779b97f4a7c15
	n = (n ^ n>>30) * 0xbf58476d1ce4e5b9
	n = (n ^ n>>27) * 0x94d049bb133111eb
	return n ^ n>>31
}

// Extend makes a buffer one longer. The new element keeps whatever it last held, so that
// its own buffers are reused.
func Extend[T any](buffer []T) []T { return slices.Grow(buffer, 1)[:len(buffer)+1] }

// Resize gives a buffer the length n, with no promise about its contents.
func Resize[T any](buffer []T, n int) []T { return slices.Grow(buffer[:0], n)[:n] }
