package report

import "github.com/replay/replay/model"

// Advice says where the money went, and what each change would have saved.
type Advice struct {
	Header
	Traces Traces `json:"traces"`
	Spend  Spend  `json:"spend"`
	// RepricedUSD is the known cost of the same calls at the prices that the levers pay.
	// Every saving is measured against it.
	RepricedUSD model.USD `json:"repriced_usd"`

	// Settings were chosen on ChoosingSessions, and judged on HeldOutSessions. With too few
	// sessions, none is held out.
	ChoosingSessions int64   `json:"choosing_sessions"`
	HeldOutSessions  int64   `json:"held_out_sessions"`
	Levers           []Lever `json:"levers"` // the greatest saving first
	// Together replays at once the recommended levers that add to each other; of rivals, it takes
	// the one that risks least. Where no session is held out, any lever that saves may be in it.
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
	// Days are the calendar days from the first call to the last, both included.
	Days         int64     `json:"days"`
	Per30DaysUSD model.USD `json:"per_30_days_usd"`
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
	// Estimate is over all sessions in which the lever and repriced could price the same calls.
	Estimate
	Per30DaysUSD model.USD `json:"saving_per_30_days_usd"`
	// HeldOut is over those of the sessions that had no part in choosing the settings.
	HeldOut *Estimate `json:"held_out"`
	// Recommended is set if the saving holds on those. Otherwise Why says what is lacking.
	Recommended bool   `json:"recommended"`
	Why         string `json:"why,omitempty"`

	// Range is the saving under each extreme of the cost model that changes it.
	Range []Extreme `json:"range"`
	// Work is present if the saving rests on other models, and Forecast if a calibration
	// covers any of the calls that move to them.
	Work           *Work           `json:"work,omitempty"`
	Forecast       *ForecastSaving `json:"forecast,omitempty"`
	UnderservedPct *float64        `json:"underserved_pct,omitempty"` // of a router
	// StrongOnly is what a router's strong model saves with no routing at all.
	StrongOnly *Saving `json:"strong_only,omitempty"`

	TurnOn []AgentSetting `json:"turn_on,omitempty"`
	// Tried gives each setting's saving on the choosing sessions, if there were several.
	Tried []TriedSetting `json:"tried,omitempty"`
	// Includes names the levers of which Together is made.
	Includes []string `json:"includes,omitempty"`
}

// NeedsProxy is the Setting of a lever that an agent cannot turn on by itself.
const NeedsProxy = "needs a proxy"

// An AgentSetting says how to turn a lever on in one agent. Most are an environment variable
// of Claude Code, or a line of Codex's config.toml.
type AgentSetting struct {
	Agent   string `json:"agent"`
	Setting string `json:"setting"`
}

// A TriedSetting is one setting of a lever, with its saving on the choosing sessions.
type TriedSetting struct {
	Title     string            `json:"title"`
	Settings  map[string]string `json:"settings"`
	SavingPct *float64          `json:"saving_pct"`
	// LeastPct is the least saving within the cost model's range.
	LeastPct *float64 `json:"least_pct"`
}
