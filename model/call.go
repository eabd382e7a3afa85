package model

import (
	"context"
	"slices"
	"strings"
)

// MainThread names the thread that talks to the user. Any other is a subagent.
const MainThread = "main"

// A Call is one physical request to a model, as it was recorded.
type Call struct {
	Thread string // MainThread or a subagent's name; never empty
	Time   Time   // when the request started
	ID     string // calls with the same ID count once; may be empty
	Turn   string // a new value starts a turn; empty if turns were not recorded

	Model       string
	ServiceTier string
	Region      string // where the provider was told to run the call, such as "us"; empty if anywhere or unknown
	Effort      Effort
	Kind        Kind
	Status      Status
	Override    Tier // the tier that the user demanded for this turn

	OutputPartial bool // Output is only a lower bound
	Compacted     bool // the first call after a compaction
	Undated       bool // its record has no time, so Time only keeps the calls in order
	ExplicitCache bool // it asked for a cache that the provider prices apart from its implicit one

	// The prompt is Uncached + CacheRead + CacheWrite. CacheWriteLong is a part
	// of CacheWrite, and Reasoning a part of Output.
	Uncached, CacheRead, CacheWrite, CacheWriteLong Count
	Output, Reasoning                               Count

	WebSearches              Count
	LatencyMS, FirstOutputMS Count

	Edge   *USD    // what the caller's own gateway charged; nil if not recorded
	Jev    *Signal // nil if Jev was not asked
	Reply  *Reply  // nil unless OutputPartial is set and the log shows the reply
	Audio  *Audio  // nil if it had none
	Labels Labels

	// Logged is what the program that recorded the call says that it cost; nil if it does not say.
	Logged *USD
	// ReadFrom names the format that the call was imported from. It may be left empty.
	ReadFrom string
}

// Prompt adds up the known parts of the call's prompt.
func (c *Call) Prompt() int64 { return c.Uncached.Or(0) + c.CacheRead.Or(0) + c.CacheWrite.Or(0) }

// Audio counts the parts of a call's Uncached and of its Output that were sound, which has
// rates of its own.
type Audio struct{ Input, Output Count }

// A Reply is the size of what a model wrote, from which an output that was logged
// only in part can be estimated. It holds lengths and never text. Copies of a call
// share one, so it must not be changed.
type Reply struct {
	// The lengths in bytes, as they stand in the log's JSON, of the text, of the
	// tools' inputs, and of the signatures that stand for the reasoning.
	TextBytes, ToolInputBytes, SignatureBytes Count
	// Tools counts the tools that the reply called.
	Tools Count
}

// A Kind says what a call was for.
type Kind uint8

// The kinds of call. Only Step and Retry are routed.
const (
	Step   Kind = iota
	Retry       // the same request again
	Verify      // an acceptance check
	Side        // a title, a summary, an advisor
)

var kindNames = []string{"step", "retry", "verify", "side"}

// ParseKind reads a kind's name. Empty text is Step.
func ParseKind(text string) (Kind, error) { return parseName[Kind]("kind", kindNames, text) }

func (k Kind) String() string { return kindNames[k] }

// A Status says how a call ended.
type Status uint8

// The ways in which a call ends.
const (
	OK       Status = iota
	Rejected        // not billed: an HTTP error, no connection, or a free refusal
	Cut             // dropped midway: billed
)

var statusNames = []string{"ok", "rejected", "cut"}

// ParseStatus reads a status's name. Empty text is OK.
func ParseStatus(text string) (Status, error) { return parseName[Status]("status", statusNames, text) }

func (s Status) String() string { return statusNames[s] }

// MarshalText gives the status's name.
func (s Status) MarshalText() ([]byte, error) { return []byte(s.String()), nil }

// UnmarshalText reads a status's name.
func (s *Status) UnmarshalText(text []byte) (err error) {
	*s, err = ParseStatus(string(text))
	return err
}

// JevModel names the classifier in a price book.
const JevModel = "jev-1.13.0"

// A Signal is the answer of Jev, the classifier that says which tier a turn
// needs.
type Signal struct {
	Tier       Tier  `json:"tier"`
	Failed     bool  `json:"failed"`
	Confidence Score `json:"confidence"`
	Complexity Score `json:"complexity"`
	Reasoning  Score `json:"reasoning"`
	Tokens     Count `json:"tokens"` // input tokens, over all attempts
	LatencyMS  Count `json:"latency_ms"`
}

// Usable reports whether Jev gave both a tier and its confidence in it.
func (s *Signal) Usable() bool {
	return s != nil && !s.Failed && s.Tier != NoTier && s.Confidence.known
}

// A Label is the value of one of a trace's own text columns.
type Label struct{ Name, Value string }

// Labels are a call's labels, sorted by name, with no empty values. Neighbouring
// calls share one slice, so it must not be changed.
type Labels []Label

// Get gives the value of the named label, or nothing.
func (ls Labels) Get(name string) string {
	for _, l := range ls {
		if l.Name == name {
			return l.Value
		}
	}
	return ""
}

// With gives the labels with one more, unless its value is empty or they have one of that name.
func (ls Labels) With(name, value string) Labels {
	i, found := slices.BinarySearchFunc(ls, name, func(l Label, name string) int { return strings.Compare(l.Name, name) })
	if found || value == "" {
		return ls
	}
	return slices.Insert(slices.Clip(ls), i, Label{name, value})
}

// Calls whose label SourceLabel is Synthetic were generated, not recorded.
const (
	SourceLabel = "source"
	Synthetic   = "synthetic"
)

// A Session is one conversation. Its calls are grouped by thread, MainThread
// first and the rest by name, and are in time order within each thread.
type Session struct {
	ID    string
	Calls []Call
}

// Clone copies a session out of the memory that its source may reuse.
func (s *Session) Clone() Session {
	calls := slices.Clone(s.Calls)
	for i := range calls {
		c := &calls[i]
		c.Edge, c.Logged = copyOf(c.Edge), copyOf(c.Logged)
		c.Jev, c.Reply, c.Audio = copyOf(c.Jev), copyOf(c.Reply), copyOf(c.Audio)
	}
	return Session{ID: s.ID, Calls: calls}
}

func copyOf[T any](p *T) *T {
	if p == nil {
		return nil
	}
	return new(*p)
}

// A Source yields sessions.
type Source interface {
	// Each calls visit once for every session, in no particular order, from up
	// to workers goroutines, and stops at the first error. Calls with the same
	// worker number, which is below workers, never overlap. The source reuses
	// the session's memory once visit returns; strings and Labels may be kept.
	// A call's ID may be left empty.
	Each(ctx context.Context, workers int, visit func(worker int, s *Session) error) error
}

// Sessions is a Source held in memory.
type Sessions []Session

// Each visits the sessions in order, from one goroutine, dealing them to the
// worker numbers in turn.
func (ss Sessions) Each(ctx context.Context, workers int, visit func(worker int, s *Session) error) error {
	for i := range ss {
		if err := ctx.Err(); err != nil {
			return err
		}
		if err := visit(i%workers, &ss[i]); err != nil {
			return err
		}
	}
	return nil
}
