package model

// A LedgerRow is what one call cost under one arm. An arm's rows add up to its
// total.
type LedgerRow struct {
	Arm, Session, Thread string
	Time                 Time
	Turn, Model          string
	Effort               Effort
	Reason               string // why the gate chose the model; set on a turn's first call

	Uncached, CacheRead, CacheWrite, Output Count

	Simulated bool // the counts are the cache model's, not the recording's
	Cost      Cost // includes the call's Jev request
}
