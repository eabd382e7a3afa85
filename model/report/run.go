package report

import "github.com/replay/replay/model"

// The names of the arms that are not policies.
const (
	Recorded      = "recorded"
	Repriced      = "repriced"
	FixedStrong   = "fixed-strong"
	FixedBalanced = "fixed-balanced"
	FixedCheap    = "fixed-cheap"
	EffortOnly    = "effort-only"
	PerCall       = "per-call"
	Hindsight     = "hindsight"
	External      = "external"
)

// A Run is the result of the main job: what each arm would have cost, and how
// the subject compares with its baselines.
type Run struct {
	Header
	Subject string `json:"subject"` // the first policy's arm, or an external gate's
	Traces  Traces `json:"traces"`
	Arms    []Arm  `json:"arms"`
	// Comparisons set the subject against both fixed baselines and any further
	// policy, then an external gate against the fixed ones and the subject, and last
	// the subject against recorded and repriced, if those are among the Baselines.
	Comparisons []Comparison `json:"comparisons"`
	// AgainstRecorded sets the subject beside the recorded bill, whatever the Baselines
	// are. It has no strata by label.
	AgainstRecorded *Comparison `json:"against_recorded,omitempty"`
	// Baselines are the arms that the user named as such.
	Baselines []string `json:"baselines,omitempty"`
	// Published is present if any comparison has Work, and Efforts lists the efforts at
	// which the subject serves more calls than some baseline does.
	Published *Published     `json:"published,omitempty"`
	Efforts   []EffortChange `json:"efforts,omitempty"`

	Ceiling    *Ceiling     `json:"ceiling,omitempty"`
	By         *Breakdown   `json:"by,omitempty"`
	BreakEven  []Curve      `json:"break_even"`
	Backtest   []Accuracy   `json:"backtest"`
	Hypotheses []Hypothesis `json:"hypotheses,omitempty"`
	Check      *Check       `json:"check,omitempty"`
	Notes      []Note       `json:"notes"` // most important first
	Provenance Provenance   `json:"provenance"`
}

func (*Run) kind() string { return "run" }

// Arm gives the arm of that name, or nil.
func (r *Run) Arm(name string) *Arm {
	for i := range r.Arms {
		if r.Arms[i].Name == name {
			return &r.Arms[i]
		}
	}
	return nil
}

// Comparison gives the entry of Comparisons that sets the subject against a baseline, or nil.
func (r *Run) Comparison(baseline string) *Comparison {
	for i := range r.Comparisons {
		if c := &r.Comparisons[i]; c.Arm == r.Subject && c.Baseline == baseline {
			return c
		}
	}
	return nil
}

// Traces describes the calls that were counted.
type Traces struct {
	Sessions          int64      `json:"sessions"`
	SyntheticSessions int64      `json:"synthetic_sessions"`
	Calls             int64      `json:"calls"`
	FailedCalls       int64      `json:"failed_calls"` // of Calls: rejected or cut
	Turns             int64      `json:"turns"`
	UnmarkedTurns     int64      `json:"unmarked_turns"` // of Turns: those that are estimated, since none was recorded
	SkippedLines      int64      `json:"skipped_lines"`
	First             model.Time `json:"first"`
	Last              model.Time `json:"last"`

	// RoutedCalls are those that the subject's gate may move, and Signals counts
	// their turns.
	RoutedCalls int64   `json:"routed_calls"`
	Signals     Signals `json:"signals"`
	// Unrouted counts the other calls by cause. UnroutedUSD is their known cost, the
	// same in every arm but recorded.
	Unrouted    map[string]int64 `json:"unrouted"`
	UnroutedUSD model.USD        `json:"unrouted_usd"`

	Compactions int64 `json:"compactions"`
	// MissingSummaries are compactions whose summarising call was not logged.
	MissingSummaries int64 `json:"missing_summaries"`
	// UndatedCalls have no time in their record. They belong to no period, and not to First and Last.
	UndatedCalls int64 `json:"undated_calls,omitempty"`
	// UnpricedTokensPct is the share of the known tokens that is in calls with no price, if any is.
	UnpricedTokensPct *float64 `json:"unpriced_tokens_pct,omitempty"`
	// Logged is present if the records of some calls give a cost of their own.
	Logged *Logged `json:"logged,omitempty"`
}

// Logged sets the cost that some records give beside that of the same calls in the arm recorded.
type Logged struct {
	Calls       int64     `json:"calls"`
	LoggedUSD   model.USD `json:"logged_usd"`
	RecordedUSD model.USD `json:"recorded_usd"`
	// DifferingCalls are those on which the two are more than a thousandth apart.
	DifferingCalls int64 `json:"differing_calls"`
}

// Signals counts turns by where their signal came from.
type Signals struct {
	Recorded  int64 `json:"recorded"`
	Estimated int64 `json:"estimated"`
	Missing   int64 `json:"missing"`
	Inferred  int64 `json:"inferred"` // of Recorded: a router's log gave only the direction
}

// A Ceiling says how much of hindsight's saving against fixed-strong the subject
// captures.
type Ceiling struct {
	SavingUSD model.USD `json:"saving_usd"`
	SavingPct *float64  `json:"saving_pct"`
	// CapturedPct is a fair measure only if the subject underserves no more than hindsight does.
	CapturedPct *float64 `json:"captured_pct"`
	// InexactThreads are those whose search was cut short, so that a cheaper choice
	// may exist.
	InexactThreads int64 `json:"inexact_threads"`
}

// A Breakdown gives each arm's cost for each value of a label.
type Breakdown struct {
	Label  string  `json:"label"`
	Groups []Group `json:"groups"` // dearest first
	// Zone is set if the groups are days, weeks or months, and names their time zone.
	Zone string `json:"zone,omitempty"`
}

// A Group is the calls that share a label's value; an empty value is no label.
type Group struct {
	Value    string    `json:"value"`
	Sessions int64     `json:"sessions"`
	Calls    int64     `json:"calls"`
	Arms     []ArmCost `json:"arms"` // in the order of the run's arms
}

// A Hypothesis is one question about routing, with what a replay can say of it.
type Hypothesis struct {
	ID       string   `json:"id"` // H1 to H6
	Question string   `json:"question"`
	Verdict  string   `json:"verdict"`  // supported, refuted or needs-live-runs
	Evidence string   `json:"evidence"` // the figures, in a sentence or two
	Figures  []Figure `json:"figures"`
}

// A Figure is one named number; null where the traces cannot give it.
type Figure struct {
	Name  string   `json:"name"`
	Value *float64 `json:"value"`
}

// Provenance is all that a result was made from.
type Provenance struct {
	Seed     uint64      `json:"seed"`
	Signals  string      `json:"signals"`   // auto or recorded
	PricesAt string      `json:"prices_at"` // a date, or recorded
	Since    *model.Time `json:"since"`
	Until    *model.Time `json:"until"` // exclusive
	// Where holds the values that a call must have to count: any one of those of each key.
	Where   map[string][]string `json:"where,omitempty"`
	Cluster string              `json:"cluster,omitempty"`
	// Zone is the IANA name of the time zone in which days are counted. Empty is UTC.
	Zone string `json:"zone,omitempty"`

	Policies    []Policy          `json:"policies"`
	Assumptions map[string]string `json:"assumptions"`
	// Assumed holds the assumptions that differ from the defaults.
	Assumed map[string]string `json:"assumed,omitempty"`
	Prices  []*model.Spec     `json:"prices"` // of the models that were used
	Files   []File            `json:"files"`

	PoliciesSHA256    string `json:"policies_sha256"`
	AssumptionsSHA256 string `json:"assumptions_sha256"`
	PricesSHA256      string `json:"prices_sha256"`
	// CalibrationSHA256 is the digest in the header of the calibration, if one was used.
	CalibrationSHA256 string `json:"calibration_sha256,omitempty"`
}

// A Policy is a policy with every key resolved.
type Policy struct {
	Name string            `json:"name"`
	Keys map[string]string `json:"keys"`
	// Changed holds the keys that a flag changed. People see the name with a star.
	Changed map[string]string `json:"changed,omitempty"`
}

// A File is one file of input.
type File struct {
	Path   string `json:"path"`
	Size   int64  `json:"size"`
	SHA256 string `json:"sha256"`
}
