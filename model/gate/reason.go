package gate

// A Reason names the rule that decided a turn.
type Reason uint8

// The reasons. A later version may add more.
const (
	NoReason Reason = iota
	SessionLock
	SwitchBudget
	SwitchCooldown
	Override
	JevUnavailable
	LowConfidenceNoDowngrade
	UpgradeNotTriggered
	DowngradeRefused
	CacheCold
	CacheBreakEven
	LowConfidenceCapped
	Jev
	ForecastCheaper
	ForecastAboveSignal
)

var reasonNames = [...]string{
	SessionLock:              "session-lock",
	SwitchBudget:             "switch-budget",
	SwitchCooldown:           "switch-cooldown",
	Override:                 "override",
	JevUnavailable:           "jev-unavailable",
	LowConfidenceNoDowngrade: "low-confidence-no-downgrade",
	UpgradeNotTriggered:      "upgrade-not-triggered",
	DowngradeRefused:         "downgrade-not-worth-cache-rebuild",
	CacheCold:                "cache-cold",
	CacheBreakEven:           "cache-break-even",
	LowConfidenceCapped:      "low-confidence-capped",
	Jev:                      "jev",
	ForecastCheaper:          "forecast-cheaper",
	ForecastAboveSignal:      "forecast-above-signal",
}

func (r Reason) String() string { return reasonNames[r] }
