package report

import "github.com/replay/replay/model"

// A Result is the verdict of a comparison.
type Result string

// A result is Cheaper or Dearer only if the interval excludes zero and the sign
// holds over the model's range. Where outputs are estimated, the interval at the
// estimate must exclude zero too.
const (
	Cheaper      Result = "cheaper"
	Dearer       Result = "dearer"
	Inconclusive Result = "inconclusive"
)

// A Saving is a baseline's known cost less an arm's, over the same sessions.
// It is negative where the arm is dearer.
type Saving struct {
	Sessions    int64     `json:"sessions"`
	ArmUSD      model.USD `json:"arm_known_usd"`
	BaselineUSD model.USD `json:"baseline_known_usd"`
	SavingUSD   model.USD `json:"saving_usd"`
	SavingPct   *float64  `json:"saving_pct"` // of the baseline's cost
}

// NewSaving works out a saving from the two costs.
func NewSaving(sessions int64, arm, baseline model.USD) Saving {
	saved := baseline.Sub(arm)
	return Saving{sessions, arm, baseline, saved, Percent(saved.Float(), baseline.Float())}
}

// An Estimate is a saving with its 95% interval, which covers sampling only.
type Estimate struct {
	Saving
	CIPct *[2]float64 `json:"ci_pct"` // null below 10 sessions or clusters
}

// supports reports whether the whole interval lies on the side of zero that the sign gives.
func (e *Estimate) supports(sign int) bool {
	return e.CIPct != nil && (sign > 0 && e.CIPct[0] > 0 || sign < 0 && e.CIPct[1] < 0)
}

// A Comparison sets an arm against a baseline, over the sessions in which both
// could price the same calls.
type Comparison struct {
	Arm      string `json:"arm"`
	Baseline string `json:"baseline"`
	Estimate
	Result Result `json:"result"`
	Why    string `json:"why,omitempty"` // it is inconclusive
	// Forecast has the verdict. Every other figure, and Result, are for the same work.
	Forecast *ForecastSaving `json:"forecast,omitempty"`

	// Partial is set if any session is incomplete or left out. Complete then gives
	// the figures of the sessions with no UNKNOWN.
	Partial  bool      `json:"partial"`
	Complete *Estimate `json:"complete"`
	Coverage Coverage  `json:"coverage"`
	// AtEstimate is present if some outputs were logged only in part. It gives the saving with
	// those outputs at their estimates, in both arms' costs.
	AtEstimate *Estimate `json:"at_estimate,omitempty"`
	// UnpricedSessions are those of the incomplete ones that hold a call which neither arm
	// could price. Such calls are no evidence that the arms cost the same.
	UnpricedSessions int64 `json:"unpriced_sessions"`

	// Range is the saving under the cost model's extremes, and RangePct the least
	// and greatest of those and of the saving itself.
	Range    []Extreme   `json:"range"`
	RangePct *[2]float64 `json:"range_pct"`
	Causes   Causes      `json:"causes"`
	// SameTokens is what repricing the recorded tokens would have claimed.
	SameTokens Saving `json:"same_tokens"`
	// SimulatorErrorUSD is the back-test's error, applied to what either arm
	// simulated; null if the traces hold nothing to test it on.
	SimulatorErrorUSD *model.USD `json:"simulator_error_usd"`

	// The risks, since quality is not measured.
	UnderservedPct         *float64 `json:"underserved_pct"`
	BaselineUnderservedPct *float64 `json:"baseline_underserved_pct"`
	// ErasingExtraWork is the value of the assumption extra_work at which the saving
	// is gone; null if there is no saving, or no such value.
	ErasingExtraWork *float64 `json:"erasing_extra_work"`
	// Work sets that beside published runs; null if nothing is saved on cheaper models. Against
	// the recording, or where no tier is lower, those are all that stand in for a recorded model.
	Work *Work `json:"work"`

	Strata          []Stratum       `json:"strata"`
	WinningSessions int64           `json:"winning_sessions"`
	LosingSessions  int64           `json:"losing_sessions"`
	LossUSD         model.USD       `json:"loss_usd"`     // of the losing sessions; positive
	TopFivePct      *float64        `json:"top_five_pct"` // of the saving, or of the loss; may pass 100
	Best            []SessionSaving `json:"best_sessions"`
	Worst           []SessionSaving `json:"worst_sessions"`
	Cumulative      []DaySaving     `json:"cumulative"`
}

// Coverage counts sessions by how fully they were priced.
type Coverage struct {
	Complete   int64 `json:"complete"`
	Incomplete int64 `json:"incomplete"` // compared on their known parts
	LeftOut    int64 `json:"left_out"`   // only one arm could price some call, or neither any that they route
}

// An Extreme is the saving under one extreme of the cost model: returns-warm,
// returns-cold, effort-saves-nothing, wrong-classifier, cold-start, fewer-hits, large-restarts,
// shorter-turns or longer-turns.
type Extreme struct {
	Name string `json:"name"`
	Saving
}

// Causes add up exactly to a saving.
type Causes struct {
	Rates     model.USD `json:"rates_and_tokenizer"`
	Rebuilds  model.USD `json:"cache_rebuilds"`
	Effort    model.USD `json:"effort"`
	Jev       model.USD `json:"jev"`
	ExtraWork model.USD `json:"extra_work"`
	// Pings keep caches alive. Compaction is what shorter prompts save, less their summaries.
	Pings      model.USD `json:"pings,omitzero"`
	Compaction model.USD `json:"compaction,omitzero"`
}

// A Stratum is the saving on part of the traces. The strata of one sort, By, add
// up to the whole: provider, source (real or synthetic), turns (in the session),
// or label:NAME.
type Stratum struct {
	By    string `json:"by"`
	Value string `json:"value"`
	Saving
	Losing bool `json:"losing"`
}

// A SessionSaving is the saving on one session.
type SessionSaving struct {
	Session     string    `json:"session"`
	Calls       int64     `json:"calls"`
	Switches    int64     `json:"switches"`
	BaselineUSD model.USD `json:"baseline_known_usd"`
	SavingUSD   model.USD `json:"saving_usd"`
}

// A DaySaving is the saving on all sessions that began on or before a day. Over a
// long period, only some days are given.
type DaySaving struct {
	Date      model.Date `json:"date"`
	SavingUSD model.USD  `json:"saving_usd"`
}

// Judge gives the result for the same work and, if that is Inconclusive, the reason.
func (c *Comparison) Judge() (result Result, why string) {
	sign := c.SavingUSD.Sign()
	switch {
	case c.Sessions == 0:
		return Inconclusive, "in no session could both arms price the same calls"
	case sign == 0 && c.UnpricedSessions > 0:
		return Inconclusive, "some calls have no price, and the others show no difference"
	case sign == 0:
		return Inconclusive, "both cost the same"
	case c.CIPct == nil:
		return Inconclusive, "too few sessions for an interval"
	case !c.supports(sign):
		return Inconclusive, includesZero
	case c.AtEstimate != nil && !c.AtEstimate.supports(sign):
		return Inconclusive, "it does not hold once the partly logged outputs are estimated"
	}
	for _, extreme := range c.Range {
		if extreme.SavingUSD.Sign() != sign {
			return Inconclusive, "the sign changes within the cost model's range"
		}
	}
	if sign > 0 {
		return Cheaper, ""
	}
	return Dearer, ""
}

const includesZero = "the interval includes zero"
