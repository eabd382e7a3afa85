// Package policy holds the settings of a replay, each under a key: a gate's
// Policy, the cost model's Assumptions, and grids of either for a sweep.
//
// Every sort of policy lists its keys in one table, which serves YAML files,
// flags and the reference alike.
package policy

import (
	"bytes"
	"cmp"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/replay/replay/model"
	"github.com/replay/replay/model/gate"
	"github.com/replay/replay/model/policy/internal/envfile"
)

// Default names the policy that is replayed unless another is asked for.
const Default = "v1.1"

// Shipped names the policy that is the router, miniLV/Jev-Auto-Router, with its own defaults.
const Shipped = "shipped"

// A Policy is a gate's rules, the models that it chooses among, and any levers and rules
// of the user's own. It is a plain value: a copy can be changed freely.
type Policy struct {
	Name string
	gate.Rules
	RouteSubagents bool
	// RoutingOff leaves every call on its recorded model, unless a lever or a rule moves it.
	RoutingOff bool
	Levers     Levers

	anthropic, openAI Tiers // every policy has these two ladders
	router            bool  // it began as Shipped, or as the router's .env file

	// Copies of a policy share these, so each is copied before it is changed.
	ladders map[string]Tiers // of the other providers
	params  map[string]string
	rules   []Rule
	changed []Setting // by Set
}

var policies = family[Policy]{folder: "gate", keys: (*Policy).keys}

// Names lists the built-in policies.
func Names() []string { return policies.names() }

// Builtin gives a built-in policy.
func Builtin(name string) (Policy, error) {
	p, err := policies.builtin(name)
	p.Name, p.router = name, name == Shipped
	return p, err
}

// Read reads a policy file, whose stem names the policy. The file is the router's .env file, or
// YAML that sets every key or extends a built-in policy.
func Read(r io.Reader, path string) (Policy, error) {
	text, err := readText(r, path)
	if err != nil {
		return Policy{}, err
	}
	if envfile.Is(text, path) {
		return readEnv(text, path)
	}
	p, err := policies.read(bytes.NewReader(text), path)
	p.Name = stem(path)
	return p, err
}

// Set changes one key.
func (p *Policy) Set(key, value string) error { return p.keys().change(&p.changed, key, value) }

// Changed gives the keys that Set has changed, with their values.
func (p *Policy) Changed() map[string]string { return Map(p.changed) }

// Settings lists every key with its value, but for the optional ones that are off.
func (p *Policy) Settings() []Setting { return p.keys().settings() }

// OptionalKeys describes the keys that a policy may leave out. A word in capitals stands
// for a name of the user's choice.
func OptionalKeys() (described []Setting) {
	for _, k := range new(Policy).optionalKeys() {
		described = append(described, Setting{Key: k.name, Value: cmp.Or(k.unset, off), Help: k.help})
	}
	return described
}

const mostTurns = 1_000_000

func (p *Policy) keys() keys { return slices.Concat(p.ladderKeys(), p.gateKeys(), p.optionalKeys()) }

func (p *Policy) optionalKeys() keys {
	return slices.Concat(keys{
		{"routing", "gate, or off to leave calls on their recorded models", usually(&p.RoutingOff, "gate", off)},
		{"session_expiry", "pause, or start-up: session_ttl forgets no thread while the router runs",
			usually(&p.ExpireAtStartUp, "pause", "start-up")},
		{"after_compaction", "once, or always: every later turn counts as just compacted",
			usually(&p.StayCompacted, "once", "always")},
		{"gate_write_rate", "thread, or short: the gate weighs every rebuild at the rate of a short write",
			usually(&p.ShortWrites, "thread", "short")},
		{gatePricesKey + "MODEL", "The rates that the gate weighs in place of the book's: " +
			"input, cache read, cache write and output", p.gatePrices()},
		{"tiers.PROVIDER.TIER", "The ladder for threads that began on another provider; " +
			"tiers.default serves all that have none", p.otherLadders()},
	}, p.Levers.keys(), keys{
		{"params.NAME", "A value that the conditions of rules can read, and a sweep can vary", p.paramsKey()},
		{rulesName, "Your own rules; the first whose condition holds decides the turn", p.rulesKey()},
	})
}

// usually makes an optional key of two words, the first of which changes nothing.
func usually(p *bool, usual, other string) value {
	v := either(p, usual, other)
	v.unset = usual
	return v
}

func (p *Policy) gateKeys() keys {
	return keys{
		{"start_tier", "The tier that a new thread starts from", named(&p.StartTier, model.ParseTier)},
		{"allow_long", "Whether the long tier may serve", flag(&p.AllowLong)},
		{"subagents", "recorded leaves subagents on their own models; route sends them through the gate",
			either(&p.RouteSubagents, "recorded", "route")},

		{"min_confidence", "Below this confidence Jev cannot move a thread down", share(&p.MinConfidence)},
		{"uncertain_ceiling", "The highest tier that Jev reaches below min_confidence",
			named(&p.UncertainCeiling, model.ParseTier)},

		{"upgrade", "always, or triggered: only after a failure or on a high score", oneOf(&p.Upgrade, "always", "triggered")},
		{"upgrade_threshold", "The score that triggers an upgrade", share(&p.UpgradeThreshold)},
		{"failure_window", "How long a failure triggers an upgrade", duration(&p.FailureWindow)},

		{"downgrade", "always, context, break-even or forecast",
			oneOf(&p.Downgrade, "always", "context", "break-even", "forecast")},
		{"downgrade_max_context", "context: the largest prompt that may move down while the cache is warm",
			tokens(&p.DowngradeMaxContext)},
		{"remaining_turns", "break-even: the turns expected to repay a rebuild", whole(&p.RemainingTurns, 0, mostTurns)},
		{"output_per_turn", "break-even: the output tokens expected of a turn", tokens(&p.OutputPerTurn)},

		{"forecast.calls_if_fast", "The calls expected of a turn for which Jev says fast", whole(&p.CallsIfFast, 1, 1000)},
		{"forecast.calls_if_balanced", "The calls expected of a turn for which Jev says balanced",
			whole(&p.CallsIfBalanced, 1, 1000)},
		{"forecast.output_per_call", "The output tokens expected of a call", tokens(&p.OutputPerCall)},
		{"forecast.growth_per_call", "The tokens that a call is expected to add to the prompt", tokens(&p.GrowthPerCall)},
		{"forecast.shared_prefix", "The tokens taken to be warm on every model", tokens(&p.SharedPrefix)},
		{"forecast.warm_return_calls", "The calls on other tiers that a cache is taken to survive",
			whole(&p.WarmReturnCalls, 0, mostTurns)},
		{"forecast.return_chance", "The chance of paying for a rebuild on strong after leaving it", share(&p.ReturnChance)},

		{"guards", "all: a guard freezes the turn and skips Jev; downgrades: it only stops a move down",
			oneOf(&p.Guards, "all", "downgrades")},
		{"lock_after_turns", "Guard: the turn after which the session is locked; 0 is never",
			whole(&p.LockAfterTurns, 0, mostTurns)},
		{"max_switches", "Guard: the switches that a session may make; 0 is any number", whole(&p.MaxSwitches, 0, mostTurns)},
		{"cooldown_turns", "Guard: the turns held after a switch", whole(&p.CooldownTurns, 0, mostTurns)},
		{"task_turn_budget", "The turns that a task is expected to take; 0 is not known",
			whole(&p.TaskTurnBudget, 0, mostTurns)},
		{"lock_before_end", "With a task budget, lock this many turns before its end", whole(&p.LockBeforeEnd, 0, mostTurns)},
		{"idle_reset", "A longer pause between turns resets the guards", duration(&p.IdleReset)},
		{"session_ttl", "A longer pause between turns forgets the thread", duration(&p.SessionTTL)},

		{"effort", "off; turn: route effort where the cache survives it; request: everywhere",
			oneOf(&p.Effort, "off", "turn", "request")},
		{"base_effort", "The effort where none is routed", named(&p.BaseEffort, model.ParseEffort)},
		{"effort_cap", "The highest routed effort", named(&p.EffortCap, model.ParseEffort)},
		{"effort_fallback", "The routed effort where Jev gave no scores", named(&p.EffortFallback, model.ParseEffort)},
		{"effort_bands", "The scores below which effort is low, medium, high and xhigh",
			field(&p.EffortBands, parseBands, formatBands)},
	}
}

func parseBands(text string) (bands [4]float64, err error) {
	parts := strings.FieldsFunc(text, func(r rune) bool { return strings.ContainsRune("[], ", r) })
	if len(parts) == len(bands) {
		for i, part := range parts {
			if bands[i], err = parseShare(part); err != nil {
				return bands, err
			}
		}
		if slices.IsSorted(bands[:]) {
			return bands, nil
		}
	}
	return bands, fmt.Errorf("%.60q is not four rising numbers from 0 to 1; write them as 0.25, 0.5, 0.75, 0.9", text)
}

func formatBands(bands [4]float64) string {
	return fmt.Sprintf("[%v, %v, %v, %v]", bands[0], bands[1], bands[2], bands[3])
}
