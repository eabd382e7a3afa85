package gate

import (
	"time"

	"github.com/replay/replay/model"
)

// Rules are a gate's settings. Package policy holds ready-made ones, checks
// their ranges and describes each field, under its name in a policy file.
type Rules struct {
	StartTier model.Tier
	AllowLong bool

	MinConfidence    float64
	UncertainCeiling model.Tier

	Upgrade          UpgradeRule
	UpgradeThreshold float64
	FailureWindow    time.Duration

	Downgrade           DowngradeRule
	DowngradeMaxContext int64
	RemainingTurns      int64
	OutputPerTurn       int64

	// Prices, if not nil, are the rates that the gate weighs in place of its ladder's.
	Prices *Prices
	// ShortWrites weighs every rebuild at the rate of a short write, whatever the thread's lifetime.
	ShortWrites bool

	// What DowngradeForecast expects.
	CallsIfFast     int64
	CallsIfBalanced int64
	OutputPerCall   int64
	GrowthPerCall   int64
	SharedPrefix    int64
	WarmReturnCalls int64
	ReturnChance    float64

	// The guards. Zero turns each off.
	Guards         GuardScope
	LockAfterTurns int64
	MaxSwitches    int64
	CooldownTurns  int64
	TaskTurnBudget int64
	LockBeforeEnd  int64

	IdleReset  time.Duration
	SessionTTL time.Duration
	// ExpireAtStartUp leaves SessionTTL to the router, to apply when it loads its saved states.
	// The gate then forgets no thread.
	ExpireAtStartUp bool

	// StayCompacted treats every turn after a compaction as if it had just followed one: the cache
	// looks cold, no cooldown holds, and the effort is the base one.
	StayCompacted bool

	Effort         EffortRule
	BaseEffort     model.Effort
	EffortCap      model.Effort
	EffortFallback model.Effort
	EffortBands    [4]float64 // the scores below which effort is low, medium, high and xhigh
}

// Prices are a router's own rates, by the name of the model. They must not change once a gate has them.
// A move from or to a model that they leave out is judged by the size of the context alone.
type Prices map[string]model.Rates

// An UpgradeRule says when the gate follows Jev to a higher tier.
type UpgradeRule uint8

// The rules for upgrades.
const (
	UpgradeAlways    UpgradeRule = iota
	UpgradeTriggered             // only after a failure, or on a high score
)

// A DowngradeRule says when the gate follows Jev to a lower tier.
type DowngradeRule uint8

// The rules for downgrades.
const (
	DowngradeAlways    DowngradeRule = iota
	DowngradeContext                 // if the context is small or the cache is cold
	DowngradeBreakEven               // if the remaining turns repay the rebuild
	DowngradeForecast                // to the cheapest tier at or above Jev's, the way back included
)

// A GuardScope says what a guard that holds keeps from happening.
type GuardScope uint8

// The scopes of the guards.
const (
	GuardAll        GuardScope = iota // any change; Jev is not asked
	GuardDowngrades                   // a downgrade; upgrades and effort still follow Jev
)

// An EffortRule says where the gate routes effort.
type EffortRule uint8

// The rules for effort.
const (
	EffortOff        EffortRule = iota
	EffortPerTurn               // only on models that take in-band updates
	EffortPerRequest            // on the others too, paying the rebuild
)
