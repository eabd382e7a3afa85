package model

// A LoggedDecision is one row of a live router's decision log: what the router
// knew at the start of a turn, and what it chose. Whatever the row leaves out is
// unknown, empty or nil.
type LoggedDecision struct {
	File string
	Line int

	Time Time
	// Session is the router's key for the thread: the first 12 hex digits of the
	// SHA-1 of the request's cache key.
	Session     string
	PromptHash  string
	PromptChars Count

	// ContextTokens is the router's own estimate of the prompt, not the billed count.
	ContextTokens Count
	CurrentTier   Tier
	CurrentModel  string
	CacheWarm     *bool // nil if no response was recent enough to tell
	// UpgradeAllowed says whether a trigger held: a high score or a recent
	// failure, which is not logged otherwise.
	UpgradeAllowed *bool
	Override       Tier // the tier chosen where Reason is "override"

	// Jev is nil where a guard skipped Jev. Its Tier is not logged: it is the chosen
	// tier where the router followed Jev, and otherwise a guess, for which
	// JevInferred is set. A guess is the next tier in the direction that the reason
	// implies, or the chosen tier under an override.
	Jev         *Signal
	JevInferred bool
	JevModel    string // empty unless Jev answered

	Tier    Tier
	Model   string
	Effort  Effort
	Changed bool // the tier or the model is not the current one
	// Reason is as logged, less its suffixes. An allowed downgrade is "jev", with
	// its cause in DowngradeReason; GateReason puts the two together.
	Reason      string
	Unavailable bool // "+unavailable": the tier wanted was unusable, and Tier is the nearest
	NoChange    bool // "/no-change"

	DowngradeAllowed *bool // nil unless Jev's tier was lower, and prices or a cold cache decided
	DowngradeReason  string
	BreakEvenTurns   *float64
	EffortUpdate     *bool // the request carried an in-band update, from this turn or an earlier one

	// The gate's counters after the decision, so Turns includes this turn.
	Turns, Switches, SinceSwitch Count
}

// GateReason gives the reason in the words of package gate, which names an
// allowed downgrade by its cause.
func (d *LoggedDecision) GateReason() string {
	refused := d.DowngradeAllowed != nil && !*d.DowngradeAllowed
	if d.Reason == "jev" && d.DowngradeReason != "" && !refused {
		return d.DowngradeReason
	}
	return d.Reason
}

// InferredLabel is "true" on a call whose Signal has a tier that is a guess. See
// LoggedDecision.
const InferredLabel = "jev_inferred"
