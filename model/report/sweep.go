package report

// A Sweep is the result of replaying every point of a grid.
type Sweep struct {
	Header
	Traces Traces `json:"traces"`
	Axes   []Axis `json:"axes"`
	// Start is the policy as given, and Baselines are both fixed ones and, on
	// request, hindsight.
	Start     Point    `json:"start"`
	Baselines []Totals `json:"baselines"`
	Points    []Point  `json:"points"` // the last axis changes fastest

	MaxUnderservedPct *float64        `json:"max_underserved_pct"` // that a recommendation may have
	Recommended       *Recommendation `json:"recommended"`         // if null, a note says why
	Notes             []Note          `json:"notes"`
	Provenance        Provenance      `json:"provenance"`
}

func (*Sweep) kind() string { return "sweep" }

// An Axis is a key that was varied.
type Axis struct {
	Key    string   `json:"key"`
	Values []string `json:"values"`
	Inert  bool     `json:"inert"` // no value changed any decision or cost
}

// A Point is one combination of settings. Its totals equal a single run's.
type Point struct {
	Settings map[string]string `json:"settings"`
	Totals
	// Frontier is set if no point under the same tiers, prices and assumptions is
	// better in cost or underserved share without being worse in the other.
	Frontier bool `json:"frontier"`
	// Savings are against each fixed baseline, under the point's own tiers, prices
	// and assumptions.
	Savings map[string]Saving `json:"savings"`
	Train   Split             `json:"train"`
	Test    Split             `json:"test"`
}

// A Split is a point's result, against fixed-strong, on the 70% of sessions that a
// recommendation is chosen on, or on the 30% that are held out.
type Split struct {
	Saving
	UnderservedPct *float64 `json:"underserved_pct"`
}

// A Recommendation is the cheapest point, on the training sessions, whose
// underserved share is within the limit.
type Recommendation struct {
	Point    int               `json:"point"` // an index of the sweep's points
	Settings map[string]string `json:"settings"`
	// HeldOut is its saving on the held-out sessions, against both fixed baselines
	// and the starting policy.
	HeldOut        []HeldOut `json:"held_out"`
	UnderservedPct *float64  `json:"held_out_underserved_pct"`
	// Holds is set if, on the held-out sessions, it costs no more than the starting
	// policy and stays within the limit.
	Holds bool `json:"holds"`
}

// A HeldOut is a saving on sessions that played no part in the choice.
type HeldOut struct {
	Baseline string `json:"baseline"`
	Estimate
}
