package report

import "github.com/replay/replay/model"

// An ArmCost is what one arm cost.
type ArmCost struct {
	Name         string     `json:"name"`
	USD          *model.USD `json:"usd"`       // null if any part is UNKNOWN
	KnownUSD     model.USD  `json:"known_usd"` // a lower bound, if USD is null
	UnknownCalls int64      `json:"unknown_calls"`
	// MissingCalls is set if something was billed that the traces do not hold, as on a damaged
	// line or in a compaction that was not logged. Every arm lacks it alike.
	MissingCalls bool `json:"missing_calls,omitempty"`
}

// NewArmCost gives a cost, which is exact only if nothing is unknown or missing.
func NewArmCost(name string, known model.USD, unknownCalls int64, missingCalls bool) ArmCost {
	exact := model.Cost{Known: known, Unknown: unknownCalls > 0 || missingCalls}.Exact()
	return ArmCost{name, exact, known, unknownCalls, missingCalls}
}

// Totals are the figures that an arm and a point of a sweep share.
type Totals struct {
	ArmCost
	Tokens Tokens `json:"tokens"`
	// Switches and EffortUpdates are changes between consecutive calls of a thread.
	Switches      int64            `json:"switches"`
	EffortUpdates int64            `json:"effort_updates"`
	JevCalls      int64            `json:"jev_calls"`
	Reasons       map[string]int64 `json:"reasons"` // one for each turn that a gate saw
	// UnderservedPct is the share of routed calls served below the tier that their
	// turn's signal asked for. It is null for the recording, which has no tiers.
	UnderservedPct *float64 `json:"underserved_pct"`
	// Forecast is what the arm would really be billed. Every other figure is for the same work.
	Forecast *Forecast `json:"forecast,omitempty"`
}

// Tokens are an arm's known tokens.
type Tokens struct {
	Uncached   int64 `json:"uncached"`
	CacheRead  int64 `json:"cache_read"`
	CacheWrite int64 `json:"cache_write"` // at either lifetime
	Output     int64 `json:"output"`
}

// An Arm is one way of serving the recorded calls.
type Arm struct {
	Totals
	Gate  bool  `json:"gate"` // a policy or an external gate
	Parts Parts `json:"parts"`
	// Estimate is present if some outputs were logged only in part, or some compactions not at all.
	Estimate *CostEstimate `json:"estimate,omitempty"`
	// ChangePct is the change in cost against each fixed baseline, over the
	// sessions in which both could price the same calls. Negative is cheaper.
	ChangePct map[string]*float64 `json:"change_pct"`

	// The means are of the known cost, rounded to six places.
	PerSessionUSD model.USD `json:"known_usd_per_session"`
	PerTurnUSD    model.USD `json:"known_usd_per_turn"`
	CachedPct     *float64  `json:"cached_pct"` // of the prompt

	SwitchesPerSession      *float64 `json:"switches_per_session"`
	EffortUpdatesPerSession *float64 `json:"effort_updates_per_session"`
	// SessionsBySwitches counts sessions with 0, 1, 2 ... switches; the last entry
	// is that many or more.
	SessionsBySwitches []int64 `json:"sessions_by_switches"`
	// RebuildTokens were written because of a switch; the recording had read them.
	RebuildTokens          int64    `json:"rebuild_tokens"`
	RebuildTokensPerSwitch *float64 `json:"rebuild_tokens_per_switch"`
	// A downgrade never repaid if its calls, up to the next switch, cost more than
	// staying would have. Both are null for the recording.
	Downgrades      *int64   `json:"downgrades"`
	NeverRepaid     *int64   `json:"switches_never_repaid"`
	RefusedRebuilds int64    `json:"refused_rebuilds"`
	UpgradePct      *float64 `json:"upgrade_pct"` // upgrades over routed turns
	// SwitchSample is a gate's downgrades, or a fair sample of them if they are many.
	SwitchSample []Switch `json:"switch_sample,omitempty"`

	Models    map[string]int64 `json:"models"`  // calls
	Efforts   map[string]int64 `json:"efforts"` // calls; "none" where there is no level
	Fallbacks map[string]int64 `json:"fallbacks"`
	// Unknown counts calls by the cause of their UNKNOWN. A call may have several.
	Unknown map[string]int64 `json:"unknown"`

	// SimulatedCalls had their cache read simulated, and their prompts cost SimulatedUSD.
	SimulatedCalls int64     `json:"simulated_calls"`
	SimulatedUSD   model.USD `json:"simulated_usd"`

	JevLatencyMS  *Latency `json:"jev_latency_ms"`
	FirstOutputMS *Latency `json:"first_output_ms"` // recorded alone
	EndToEndMS    *Latency `json:"end_to_end_ms"`   // recorded alone

	MustBeZero MustBeZero `json:"must_be_zero"`
}

// A CostEstimate is an arm's known cost, with an estimate of the outputs and compactions that
// were not logged. Calls that have no price are in neither amount.
type CostEstimate struct {
	USD     model.USD `json:"usd"`
	HighUSD model.USD `json:"high_usd"` // the cost is unlikely to be above this
}

// Parts add up exactly to an arm's known cost.
type Parts struct {
	Uncached       model.USD `json:"uncached"`
	CacheRead      model.USD `json:"cache_read"`
	CacheWrite     model.USD `json:"cache_write"`
	CacheWriteLong model.USD `json:"cache_write_long"`
	Output         model.USD `json:"output"`
	Jev            model.USD `json:"jev"`
	Edge           model.USD `json:"edge"`
	Search         model.USD `json:"search"`
	ExtraWork      model.USD `json:"extra_work"`
}

// Sum adds the parts.
func (p *Parts) Sum() model.USD {
	return sum(p.Uncached, p.CacheRead, p.CacheWrite, p.CacheWriteLong, p.Output, p.Jev, p.Edge, p.Search, p.ExtraWork)
}

// A Latency gives nearest-rank percentiles, to three significant digits.
type Latency struct {
	Count int64 `json:"count"`
	P50   int64 `json:"p50"`
	P95   int64 `json:"p95"`
}

// MustBeZero counts what a gate must never do.
type MustBeZero struct {
	ChangesInToolLoop int64 `json:"model_changes_in_tool_loop"`
	ChangesOnRetry    int64 `json:"model_changes_on_retry"`
	StaleEffort       int64 `json:"stale_effort_after_compaction"`
}

// A Switch is one move to a lower tier.
type Switch struct {
	From    string `json:"from"` // a model
	To      string `json:"to"`
	Context int64  `json:"context"`
	Calls   int64  `json:"calls"` // up to the next switch, or the thread's end
	Repaid  bool   `json:"repaid"`
}

// A Curve gives the calls needed to repay a switch between two tiers, by the
// size of the context.
type Curve struct {
	Provider string     `json:"provider"`
	FromTier model.Tier `json:"from_tier"`
	ToTier   model.Tier `json:"to_tier"`
	From     string     `json:"from"` // a model
	To       string     `json:"to"`
	// Each further call adds Growth tokens and emits Output: the traces' means.
	Growth       int64        `json:"growth_per_call"`
	Output       int64        `json:"output_per_call"`
	SharedPrefix int64        `json:"shared_prefix"` // warm on every model
	LongLifetime bool         `json:"long_lifetime"` // as most of the traces' writes are
	Points       []CurvePoint `json:"points"`
}

// A CurvePoint is the call on which a switch at some context is repaid.
type CurvePoint struct {
	Context int64  `json:"context"`
	Calls   *int64 `json:"calls"` // null is never
}
