package report

import "github.com/replay/replay/model"

// A Backtest says how far to trust the simulator on some traces.
type Backtest struct {
	Header
	Traces Traces     `json:"traces"`
	Events []Accuracy `json:"events"`
	// Compactions tests the model of a compaction on the recording's own. Its events are restart,
	// the first call after one, and restart-and-20, that call and up to 20 more.
	Compactions []Accuracy   `json:"compactions,omitempty"`
	Conformance *Conformance `json:"conformance,omitempty"`
	Notes       []Note       `json:"notes"`
	Provenance  Provenance   `json:"provenance"`
}

func (*Backtest) kind() string { return "backtest" }

// An Accuracy compares the blind prediction of calls with their real cost. Event
// is what the calls follow: expiry, new-model, effort-change, return-warm or
// return-cold. A last entry, with Event "all", adds up the rest.
type Accuracy struct {
	Provider     string    `json:"provider"`
	Event        string    `json:"event"`
	Calls        int64     `json:"calls"`
	ActualUSD    model.USD `json:"actual_usd"`
	PredictedUSD model.USD `json:"predicted_usd"`
	ErrorUSD     model.USD `json:"absolute_error_usd"` // added up call by call
	BiasPct      *float64  `json:"bias_pct"`           // positive where the prediction is too high
	ErrorPct     *float64  `json:"absolute_error_pct"`
}

// Conformance says on how many turns a policy makes a live router's decision
// from that router's logged inputs.
type Conformance struct {
	Policy string `json:"policy"`
	Turns  int64  `json:"turns"`
	Agreed int64  `json:"agreed"`
	// Inferred turns are those on which the log gives only the direction of Jev's answer.
	Inferred int64 `json:"inferred"`
	// Assumed turns agree only if a failure or a compaction, which no log records, came
	// before them.
	Assumed     int64        `json:"assumed"`
	Differences []Difference `json:"differences"` // the first of them
}

// A Difference is a turn on which a policy and a live router disagree.
type Difference struct {
	File    string     `json:"file"`
	Line    int        `json:"line"`
	Session string     `json:"session"`
	Time    model.Time `json:"time"`
	Logged  Decision   `json:"logged"`
	Policy  Decision   `json:"policy"`
}

// A Decision is a tier and an effort, with the reason for them.
type Decision struct {
	Tier   model.Tier   `json:"tier"`
	Effort model.Effort `json:"effort"`
	Reason string       `json:"reason"`
}
