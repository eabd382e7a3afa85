package report

import (
	"fmt"

	"github.com/replay/replay/model"
)

// A Bill is the recorded cost of some calls, at each day's own prices, and what it went on.
type Bill struct {
	Header
	// By names the keys of the rows.
	By    []string  `json:"by"`
	Total Spending  `json:"total"`
	Rows  []BillRow `json:"rows"` // time runs in order, and anything else comes dearest first

	Budget     *Budget     `json:"budget,omitempty"`
	Projection *Projection `json:"projection,omitempty"`
	Change     *BillChange `json:"change,omitempty"`

	// Dearest says where and when most of the money went, whatever the keys of the rows.
	Dearest []Dearest `json:"dearest"`
	Days    []DayCost `json:"days"` // those with a call, in order

	Traces     Traces     `json:"traces"`
	Notes      []Note     `json:"notes"`
	Provenance Provenance `json:"provenance"`
}

func (*Bill) kind() string { return "bill" }

// Spending is the recorded cost of some calls. Its first four figures are those of an ArmCost.
type Spending struct {
	USD          *model.USD `json:"usd"`
	KnownUSD     model.USD  `json:"known_usd"`
	UnknownCalls int64      `json:"unknown_calls"`
	MissingCalls bool       `json:"missing_calls,omitempty"`

	// Estimate is null unless some outputs or compactions were not logged.
	Estimate *CostEstimate `json:"estimate"`
	// UnpricedCalls are the UnknownCalls that lack a rate or a count, which no estimate makes up for.
	UnpricedCalls int64 `json:"unpriced_calls"`
	// Incomplete is set if the input shows that some calls were billed which it does not hold.
	Incomplete bool `json:"incomplete,omitempty"`

	// Sessions counts those with a call here, so one session may count in several rows.
	Sessions  int64    `json:"sessions"`
	Calls     int64    `json:"calls"`
	Tokens    Tokens   `json:"tokens"`
	CachedPct *float64 `json:"cached_pct"` // of the prompts' tokens
	// UnpricedTokensPct is the share of Tokens in calls whose model has no price on their day, as in Traces.
	UnpricedTokensPct *float64 `json:"unpriced_tokens_pct,omitempty"`
	// Causes add up exactly to KnownUSD. The dearest comes first, and none is zero.
	Causes []SpendCause `json:"causes"`
}

// Likely gives the known cost with its estimate.
func (s *Spending) Likely() model.USD {
	if s.Estimate != nil {
		return s.Estimate.USD
	}
	return s.KnownUSD
}

// A BillRow is the calls that share a value of each key. An empty value is no label.
type BillRow struct {
	Keys map[string]string `json:"keys"`
	Spending
}

// Dearest lists the dearest few of the values that one key has.
type Dearest struct {
	Key    string    `json:"key"`
	Values int64     `json:"values"` // how many it has in all
	Rows   []BillRow `json:"rows"`
}

// A DayCost is the cost of one day's calls, with its estimate.
type DayCost struct {
	Day model.Date `json:"day"`
	USD model.USD  `json:"usd"`
}

// A Budget is a limit on the bill, and whether the bill keeps to it.
type Budget struct {
	USD     model.USD `json:"usd"`
	Outcome Outcome   `json:"outcome"`
	// UncheckedCalls may have cost any amount, and so keep the bill from passing.
	UncheckedCalls int64 `json:"unchecked_calls,omitempty"`
}

// NewBudget holds the cost of some calls, with its estimate, to a limit. If any is unchecked, they can
// break the limit but cannot be shown to keep it. Calls that the input lacks have no date or label,
// and most logs lack a few, so they stand in the way of no budget.
func NewBudget(limit model.USD, s *Spending, uncheckedCalls int64) *Budget {
	b := &Budget{limit, Passed, uncheckedCalls}
	switch {
	case limit.Less(s.Likely()):
		b.Outcome = Failed
	case uncheckedCalls > 0:
		b.Outcome = Lacking
	}
	return b
}

// A Projection is what a month will have cost at its end, if each day to come is like the same
// weekday so far. It is a guess, and nothing is checked against it.
type Projection struct {
	Month string    `json:"month"`
	USD   model.USD `json:"usd"`
	// WholeDays are the days that it rests on: those of the month before the newest call's.
	WholeDays int64 `json:"whole_days"`
	DaysLeft  int64 `json:"days_left"` // after the newest call's
}

func (b *Bill) check(f *faults) {
	b.Total.check(f, "total")
	equal(f, "total: calls", b.Total.Calls, b.Traces.Calls)
	equal(f, "total: sessions", b.Total.Sessions, b.Traces.Sessions)
	var known, likely model.USD
	var calls, unknown int64
	for i := range b.Rows {
		row := &b.Rows[i]
		row.check(f, fmt.Sprint("row ", i+1))
		known, likely = known.Add(row.KnownUSD), likely.Add(row.Likely())
		calls, unknown = calls+row.Calls, unknown+row.UnknownCalls
	}
	equal(f, "total: known_usd, as the sum of the rows,", b.Total.KnownUSD, known)
	equal(f, "total: the estimate, as the sum of the rows,", b.Total.Likely(), likely)
	equal(f, "total: calls, as the sum of the rows,", b.Total.Calls, calls)
	equal(f, "total: unknown_calls, as the sum of the rows,", b.Total.UnknownCalls, unknown)
	for _, d := range b.Dearest {
		for i := range d.Rows {
			d.Rows[i].check(f, fmt.Sprintf("dearest %s %d", d.Key, i+1))
		}
	}
	if b.Traces.UndatedCalls == 0 {
		var days model.USD
		for _, d := range b.Days {
			days = days.Add(d.USD)
		}
		equal(f, "total: the estimate, as the sum of the days,", b.Total.Likely(), days)
	}
	if b.Budget != nil {
		equal(f, "budget: outcome", b.Budget.Outcome, NewBudget(b.Budget.USD, &b.Total, b.Budget.UncheckedCalls).Outcome)
	}
	if p := b.Projection; p != nil && p.USD.Less(b.Total.Likely()) {
		f.add("projection: %v is less than the month has cost so far", p.USD)
	}
	if b.Change != nil {
		equal(f, "change: after, as the total,", Digest(b.Change.After), Digest(b.Total))
		b.Change.check(f)
	}
	b.Provenance.check(f)
}

func (s *Spending) check(f *faults, where string) {
	cost := ArmCost{USD: s.USD, KnownUSD: s.KnownUSD, UnknownCalls: s.UnknownCalls, MissingCalls: s.MissingCalls}
	cost.check(f, where)
	if e := s.Estimate; e != nil && (e.USD.Less(s.KnownUSD) || e.HighUSD.Less(e.USD)) {
		f.add("%s: the estimate of %v is not between known_usd and high_usd", where, e.USD)
	}
	var causes model.USD
	for _, c := range s.Causes {
		causes = causes.Add(c.USD)
	}
	equal(f, where+": known_usd, as the sum of its causes,", s.KnownUSD, causes)
	f.percent(where+": cached_pct", s.CachedPct, s.Tokens.CachedPct())
}

// CachedPct gives the share of the prompts that was read from the cache.
func (t *Tokens) CachedPct() *float64 {
	return Percent(float64(t.CacheRead), float64(t.Uncached+t.CacheRead+t.CacheWrite))
}
