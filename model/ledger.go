package model

// A LedgerRow is what one request cost under one arm. An arm's rows add up to its
// total.
type LedgerRow struct {
	Arm, Session, Thread string
	Time                 Time
	Turn, Model          string
	Effort               Effort
	Reason               string // why the gate or a rule chose the model; set on a turn's first call

	Uncached, CacheRead, CacheWrite, Output Count

	Simulated bool // the counts are the cache model's, not the recording's
	Cost      Cost // includes the call's Jev request

	// Kind is that of the recorded call, or "ping" or "summary" for a request that a lever added.
	Kind string
	// Provider is that of Model, and RecordedModel the model that served the call in the recording.
	Provider, RecordedModel string
	// ServedTier is set on a routed call, and SignalTier is the tier that its turn needed.
	ServedTier, SignalTier Tier
	CacheWriteLong         Count // a part of CacheWrite
	Parts                  LedgerParts
	// Labels are the recorded call's. They are valid for as long as the row's session is.
	Labels *Labels
}

// LedgerParts are the parts of a row's known cost.
type LedgerParts struct {
	Tokens                       [Classes]USD
	Jev, Edge, Search, ExtraWork USD
}
