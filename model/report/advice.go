package report

import (
	"fmt"
	"slices"

	"github.com/shopspring/decimal"

	"github.com/replay/replay/model"
)

// Advice says where the money went, and what each change would have saved.
type Advice struct {
	Header
	Traces Traces `json:"traces"`
	Spend  Spend  `json:"spend"`
	// Faults are what to look into before pulling any lever, the dearest first.
	Faults []Fault `json:"faults,omitempty"`
	// RepricedUSD is the known cost of the same calls at the prices that the levers pay.
	// Every saving is measured against it.
	RepricedUSD model.USD `json:"repriced_usd"`

	// Settings were chosen on ChoosingSessions, and judged on HeldOutSessions. With too few
	// sessions, none is held out.
	ChoosingSessions int64   `json:"choosing_sessions"`
	HeldOutSessions  int64   `json:"held_out_sessions"`
	Levers           []Lever `json:"levers"` // the greatest saving first
	// Together replays at once the recommended levers, and of rivals the best. Where no session is
	// held out, any lever that would probably save may be in it.
	Together Lever `json:"together"`

	Published  *Published `json:"published,omitempty"` // present if any lever has Work
	Notes      []Note     `json:"notes"`
	Provenance Provenance `json:"provenance"`
}

func (*Advice) kind() string { return "advice" }

// Spend is the recorded bill, at each day's own prices, and what it went on.
type Spend struct {
	ArmCost
	// Estimate is present if some outputs were logged only in part.
	Estimate *CostEstimate `json:"estimate,omitempty"`
	// Days are those of the period that was asked for, or else those from its first call to its last.
	// If no call has a date there are none, and every amount for 30 days is null.
	Days         int64      `json:"days"`
	Per30DaysUSD *model.USD `json:"per_30_days_usd"`
	// OlderSessions ended before a period that was not asked for.
	OlderSessions int64 `json:"older_sessions,omitempty"`
	// Causes add up exactly to KnownUSD. The dearest comes first.
	Causes []SpendCause `json:"causes"`

	Weeks    Spenders  `json:"weeks"` // all of them, in order of time
	Projects Spenders  `json:"projects"`
	Models   Spenders  `json:"models"`
	Sessions Spenders  `json:"sessions"`
	By       *Spenders `json:"by,omitempty"` // all the values of the label that was asked for
}

// A SpendCause is one thing that money went on. Its name is output, new-input, carrying-context,
// rebuild-after-expiry, rebuild-after-switch, rebuild-after-compaction-or-edit,
// unexplained-misses, long-context-surcharge, speed-surcharge, region-surcharge or fees.
type SpendCause struct {
	Name string    `json:"name"`
	USD  model.USD `json:"usd"`
}

// Spenders are the dearest values of a label or a dimension, the dearest first.
type Spenders struct {
	Label  string    `json:"label"`
	Groups []Spender `json:"groups"`
	// OthersUSD is the known cost of the values that are not listed.
	OthersUSD model.USD `json:"others_usd"`
}

// A Spender is the calls that share a value. An empty value is no label.
type Spender struct {
	Value        string       `json:"value"`
	Monday       model.Date   `json:"monday,omitempty"` // of a week
	Calls        int64        `json:"calls"`
	UnknownCalls int64        `json:"unknown_calls"`
	KnownUSD     model.USD    `json:"known_usd"`
	Causes       []SpendCause `json:"causes"` // those that are not zero, the dearest first
}

// A Fault is a sign that something between the agent and its provider does not work as it should.
type Fault struct {
	Kind FaultKind `json:"kind"`
	// Label and Value say whose calls show it. Both are empty if all do.
	Label string `json:"label,omitempty"`
	Value string `json:"value,omitempty"`
	// First and Last are the days between which they do.
	First model.Date `json:"first,omitzero"`
	Last  model.Date `json:"last,omitzero"`
	// Calls missed the cache, or went through the gateway. USD is what the misses, or those calls, cost.
	Calls int64     `json:"calls"`
	USD   model.USD `json:"usd"`
	// SharePct is the share of the misses in what was spent there and then, and OthersPct in all the rest.
	SharePct  *float64 `json:"share_pct,omitempty"`
	OthersPct *float64 `json:"others_pct,omitempty"`
}

// A FaultKind is a sort of fault.
type FaultKind string

// The kinds of fault.
const (
	// BrokenCache means far more unexplained misses than elsewhere.
	BrokenCache FaultKind = "broken-cache"
	// LongLifetimeUnseen means that the long lifetime is advised for a provider, whose calls go
	// through a gateway that has not been seen to pass it on.
	LongLifetimeUnseen FaultKind = "long-lifetime-unseen"
)

// Evidence says what a lever's saving rests on.
type Evidence string

// The kinds of evidence.
const (
	// SameWork means that the model sees the same prompts, and only the billing changes.
	SameWork Evidence = "same-work"
	// NeedsLiveRuns means that the work or its quality may change, which no replay can show.
	NeedsLiveRuns Evidence = "needs-live-runs"
	// Calibrated means that the work may change, and that the user's own live runs cover it.
	Calibrated Evidence = "calibrated"
)

// A Lever is one change, at its best setting, and what it would have saved.
type Lever struct {
	Name  string `json:"name"`
	Title string `json:"title"` // what to do, in words
	// Settings are the keys which, set on the policy as-recorded, give this very saving.
	Settings map[string]string `json:"settings"`
	Evidence Evidence          `json:"evidence"`
	// Risk says in a sentence what else the change does.
	Risk string `json:"risk,omitempty"`
	// Estimate is for the same work, over all sessions in which the lever and repriced could price the same calls.
	Estimate
	Per30DaysUSD *model.USD `json:"saving_per_30_days_usd"`
	// HeldOut is over those of the sessions that had no part in choosing the settings.
	HeldOut *Estimate `json:"held_out"`
	// Recommended is set if the saving holds on those. Otherwise Why says what is lacking.
	Recommended bool   `json:"recommended"`
	Why         string `json:"why,omitempty"`
	// YieldsTo names the rival that Together has in the place of this recommended lever.
	YieldsTo string `json:"yields_to,omitempty"`

	// Range is the saving under each extreme of the cost model that changes it.
	Range []Extreme `json:"range"`
	// Work is present if the saving rests on other models.
	Work *Work `json:"work,omitempty"`
	// Forecast is what the lever would really save. Before release 1.2 it took a calibration.
	Forecast             *ForecastSaving `json:"forecast,omitempty"`
	ForecastPer30DaysUSD *model.USD      `json:"forecast_per_30_days_usd,omitempty"`
	UnderservedPct       *float64        `json:"underserved_pct,omitempty"` // of a router
	// StrongOnly is what a router's strong model saves with no routing at all.
	StrongOnly *Saving `json:"strong_only,omitempty"`

	TurnOn []AgentSetting `json:"turn_on,omitempty"`
	// Tried gives each setting's saving on the choosing sessions, if there were several.
	Tried []TriedSetting `json:"tried,omitempty"`
	// Includes names the levers whose changes are a part of this one. Those of Together come the least risky first.
	Includes []string `json:"includes,omitempty"`
}

// NeedsProxy reports whether none of the user's agents can turn the lever on by itself.
func (l *Lever) NeedsProxy() bool {
	return len(l.TurnOn) > 0 && !slices.ContainsFunc(l.TurnOn, func(s AgentSetting) bool { return s.Setting != NeedsProxy })
}

// These stand in for the Setting of a lever that an agent cannot turn on.
const (
	NeedsProxy = "needs a proxy"
	NoSetting  = "no such setting is known"
)

// InShell is the place of a setting that is one or more environment variables.
const InShell = "shell"

// An AgentSetting says how to turn a lever on in one agent.
type AgentSetting struct {
	Agent string `json:"agent"`
	// Guessed is set if the traces name no agent, and this one is only the provider's own.
	Guessed bool `json:"guessed,omitempty"`
	// Setting is quoted for Where it goes: InShell, or a file. With no such place, it is words.
	Setting string `json:"setting"`
	Where   string `json:"where,omitempty"`
	// Version is the first release of the agent that is known to have the setting, if that matters.
	Version string `json:"version,omitempty"`
	// Also says what the setting leaves to be done by hand.
	Also string `json:"also,omitempty"`
}

// Exists reports whether the agent can turn the lever on by itself.
func (s AgentSetting) Exists() bool { return s.Setting != NeedsProxy && s.Setting != NoSetting }

// A TriedSetting is one setting of a lever, with its saving on the choosing sessions.
type TriedSetting struct {
	Title     string            `json:"title"`
	Settings  map[string]string `json:"settings"`
	SavingPct *float64          `json:"saving_pct"`
	// LeastPct is the least saving within the cost model's range.
	LeastPct *float64 `json:"least_pct"`
}

// Per30Days scales an amount from the days that were counted to 30, and rounds it to six places.
// It gives nil if there are no days.
func (s *Spend) Per30Days(amount model.USD) *model.USD {
	if s.Days <= 0 {
		return nil
	}
	return new(model.USDOf(amount.Decimal().Mul(decimal.NewFromInt(30)).DivRound(decimal.NewFromInt(s.Days), 6)))
}

// Likely reports whether the chance of a saving meets the judge's bar. With too few sessions for a
// verdict, that is all that advice has to go on.
func (s *ForecastSaving) Likely() bool { return s.ChancePct != nil && *s.ChancePct >= shownChancePct }

func (s *Spend) checkPer30Days(f *faults, where string, stored *model.USD, amount model.USD) {
	equal(f, where, fmt.Sprint(stored), fmt.Sprint(s.Per30Days(amount)))
}

func (a *Advice) check(f *faults) {
	s := &a.Spend
	s.check(f, "spend")
	equal(f, "spend: known_usd, as the sum of its causes,", s.KnownUSD, sumOfCauses(s.Causes))
	s.checkPer30Days(f, "spend: per_30_days_usd", s.Per30DaysUSD, s.KnownUSD)
	for _, spenders := range []*Spenders{&s.Weeks, &s.Projects, &s.Models, &s.Sessions, s.By} {
		spenders.check(f, s.KnownUSD)
	}
	for _, lever := range append(slices.Clip(a.Levers), a.Together) {
		lever.checkIn(f, a)
	}
	a.Provenance.check(f)
}

func sumOfCauses(causes []SpendCause) (total model.USD) {
	for _, cause := range causes {
		total = total.Add(cause.USD)
	}
	return total
}

// check does nothing for a breakdown that was not asked for.
func (s *Spenders) check(f *faults, known model.USD) {
	if s == nil {
		return
	}
	total := s.OthersUSD
	for _, g := range s.Groups {
		equal(f, Sprintf("%s %q: known_usd, as the sum of its causes,", s.Label, g.Value), g.KnownUSD, sumOfCauses(g.Causes))
		total = total.Add(g.KnownUSD)
	}
	equal(f, "spend: known_usd, as the sum by "+s.Label+",", known, total)
}

func (l *Lever) checkIn(f *faults, a *Advice) {
	where := "lever " + l.Name
	l.check(f, where)
	l.Forecast.check(f, where)
	a.Spend.checkPer30Days(f, where+": saving_per_30_days_usd", l.Per30DaysUSD, l.SavingUSD)
	if l.Forecast != nil && l.Forecast.Basis != "" {
		a.Spend.checkPer30Days(f, where+": forecast_per_30_days_usd", l.ForecastPer30DaysUSD, l.Forecast.SavingUSD)
		if l.Recommended && l.Forecast.Result != Cheaper {
			f.add("%s is recommended, but its forecast shows no saving", where)
		}
	}
	if l.Sessions == a.Traces.Sessions {
		equal(f, where+": baseline_known_usd", l.BaselineUSD, a.RepricedUSD)
	}
	for _, extreme := range l.Range {
		extreme.check(f, where+": "+extreme.Name)
	}
	if l.StrongOnly != nil {
		l.StrongOnly.check(f, where+": strong_only")
	}
	if l.HeldOut != nil {
		l.HeldOut.check(f, where+": held_out")
	}
	sameWorkHolds := l.SavingUSD.Sign() > 0 && l.HeldOut != nil && l.HeldOut.supports(1)
	if byLiveRuns := l.Forecast.decidesAlone() && l.Forecast.Basis != ""; l.Recommended && !sameWorkHolds && !byLiveRuns {
		f.add("%s is recommended, but the held-out sessions do not bear it out", where)
	}
}
