package report

import (
	"fmt"
	"maps"
	"slices"
)

// A Sweep is the result of replaying every point of a grid, or those that a search picked.
type Sweep struct {
	Header
	Traces Traces `json:"traces"`
	Axes   []Axis `json:"axes"`
	// Baseline names the one that the report leads with: fixed-strong, or repriced for a
	// policy that does not route. Empty is fixed-strong.
	Baseline string `json:"baseline,omitempty"`
	// Start is the policy as given, and Baselines are both fixed ones, repriced if it is the
	// Baseline and, on request, hindsight.
	Start     Point    `json:"start"`
	Baselines []Totals `json:"baselines"`
	Points    []Point  `json:"points"` // of a whole grid, the last axis changes fastest
	// Searched is set if the points are only those that a search picked. They are then in
	// order of how many keys they change, and no axis is known to be inert.
	Searched bool `json:"searched,omitempty"`

	MaxUnderservedPct *float64 `json:"max_underserved_pct"` // that a recommendation may have
	// LimitFromStart is set if no limit was given. On any set of sessions the limit is then
	// the starting policy's share of them, and MaxUnderservedPct is that of the training ones.
	LimitFromStart bool            `json:"limit_from_start,omitempty"`
	Recommended    *Recommendation `json:"recommended"` // if null, a note says why
	// RunnerUp is given if the recommendation does not hold. It is the next cheapest point
	// that does or, failing that, the next cheapest. The held-out sessions helped to pick it.
	RunnerUp   *Recommendation `json:"runner_up,omitempty"`
	Notes      []Note          `json:"notes"`
	Provenance Provenance      `json:"provenance"`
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
	// BestWithinLimit is set on the cheapest such point that keeps the limit over all
	// sessions. It has no margin, so it may well break the limit on others.
	BestWithinLimit bool `json:"best_within_limit,omitempty"`
	// Savings are against each baseline but hindsight, under the point's own tiers, prices
	// and assumptions.
	Savings map[string]Saving `json:"savings"`
	// ForecastSavings are the same by the forecasts, where both arms priced the same calls. The
	// forecast is what a sweep ranks on.
	ForecastSavings map[string]Saving `json:"forecast_savings,omitempty"`
	Train           Split             `json:"train"`
	Test            Split             `json:"test"`
}

// A Split is a point's result, against fixed-strong, on the 70% of sessions that a
// recommendation is chosen on, or on the 30% that are held out.
type Split struct {
	Saving
	UnderservedPct *float64 `json:"underserved_pct"`
}

// A Recommendation is the cheapest point, on the training sessions, whose
// underserved share is within the limit by a margin.
type Recommendation struct {
	Point    int               `json:"point"` // an index of the sweep's points
	Settings map[string]string `json:"settings"`
	// HeldOut is its saving on the held-out sessions, against its baselines
	// and the starting policy.
	HeldOut        []HeldOut `json:"held_out"`
	UnderservedPct *float64  `json:"held_out_underserved_pct"`
	// MarginPct is the room, in points of underserved share, that it had to leave below the
	// limit on the training sessions. It grows with how much its sessions differ.
	MarginPct *float64 `json:"margin_pct,omitempty"`
	// Holds is set if it should replace the starting policy: on the held-out sessions it stays within
	// the limit, and either its saving is shown or the starting policy breaks the limit. Why gives the
	// reason for either verdict.
	Holds bool   `json:"holds"`
	Why   string `json:"why,omitempty"`
}

// A HeldOut is a saving on sessions that played no part in the choice.
type HeldOut struct {
	Baseline string `json:"baseline"`
	Estimate
	Forecast *ForecastSaving `json:"forecast,omitempty"` // it has the verdict
}

func (s *Sweep) check(f *faults) {
	if !s.Searched {
		size := 1
		for _, axis := range s.Axes {
			size *= len(axis.Values)
		}
		equal(f, "the number of points", len(s.Points), size)
	}
	for i, p := range s.Points {
		where := fmt.Sprintf("point %d", i)
		p.check(f, where)
		p.Forecast.check(f, where)
		checkSavings(f, where, p.Savings)
		checkSavings(f, where+", as forecast,", p.ForecastSavings)
		equal(f, where+": saving_usd, as the sum of train and test,", p.Savings[FixedStrong].SavingUSD,
			p.Train.SavingUSD.Add(p.Test.SavingUSD))
	}
	s.checkChoice(f, "recommended", s.Recommended)
	s.checkChoice(f, "runner_up", s.RunnerUp)
	s.Provenance.check(f)
}

func checkSavings(f *faults, where string, savings map[string]Saving) {
	for _, baseline := range slices.Sorted(maps.Keys(savings)) {
		saving := savings[baseline]
		saving.check(f, where+" against "+baseline)
	}
}

func (s *Sweep) checkChoice(f *faults, key string, r *Recommendation) {
	if r == nil {
		return
	}
	if r.Point < 0 || r.Point >= len(s.Points) {
		f.add("%s: there is no point %d", key, r.Point)
	}
	for _, h := range r.HeldOut {
		h.check(f, key+" against "+h.Baseline)
		h.Forecast.check(f, key+" against "+h.Baseline)
	}
}
