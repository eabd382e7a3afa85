package policy

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/shopspring/decimal"

	"github.com/replay/replay/model"
)

// A variable is one that the router reads from its environment. The error of read continues a
// sentence that began with the name. Write gives "" to leave the variable unset.
type variable struct {
	name  string
	read  func(p *Policy, text string) error
	write func(p *Policy) string
}

const defaultModelVariable = "JEV_CODEX_DEFAULT_MODEL"

// variables follow src/codex-router/config.ts of miniLV/Jev-Auto-Router at 56d21e7. Their defaults are
// in builtin/gate/shipped.yaml. They are read in this order.
var variables = []variable{
	forKey("JEV_CODEX_FAST_MODEL", "tiers.openai.fast", aModel),
	forKey("JEV_CODEX_BALANCED_MODEL", "tiers.openai.balanced", aModel),
	forKey("JEV_CODEX_STRONG_MODEL", "tiers.openai.strong", aModel),
	forKey("JEV_CODEX_LONG_MODEL", "tiers.openai.long", aModel),
	{defaultModelVariable, (*Policy).readDefaultModel, (*Policy).writeDefaultModel},
	{name: "JEV_ALLOW_LONG", read: forKey("", "allow_long", aSwitch).read}, // An older name, which the next overrules.
	forKey("JEV_CODEX_ALLOW_LONG", "allow_long", aSwitch),

	forKey("JEV_CODEX_MIN_CONFIDENCE", "min_confidence", aShare),
	forKey("JEV_CODEX_UNCERTAIN_CEILING", "uncertain_ceiling", aWord("fast", "balanced", "strong", "long")),
	forKey("JEV_CODEX_UPGRADE_MODE", "upgrade", aWord("always", "triggered")),
	forKey("JEV_CODEX_UPGRADE_COMPLEXITY_THRESHOLD", "upgrade_threshold", aShare),
	forKey("JEV_CODEX_UPGRADE_FAILURE_TTL_MS", "failure_window", milliseconds),

	forKey("JEV_CODEX_DOWNGRADE_MAX_CONTEXT_TOKENS", "downgrade_max_context", aCount(1, model.MaxCount)),
	{"JEV_CODEX_PRICES", (*Policy).readPriceTable, (*Policy).writePriceTable},
	forKey("JEV_CODEX_ASSUMED_REMAINING_TURNS", "remaining_turns", aCount(1, mostTurns)),
	forKey("JEV_CODEX_OUTPUT_TOKENS_PER_TURN", "output_per_turn", aCount(0, model.MaxCount)),

	forKey("JEV_CODEX_LOCK_AFTER_TURNS", "lock_after_turns", aCount(0, mostTurns)),
	forKey("JEV_CODEX_MAX_SWITCHES", "max_switches", aCount(0, mostTurns)),
	forKey("JEV_CODEX_SWITCH_COOLDOWN_TURNS", "cooldown_turns", aCount(0, mostTurns)),
	forKey("JEV_CODEX_TASK_TURN_BUDGET", "task_turn_budget", aCount(0, mostTurns)),
	forKey("JEV_CODEX_LOCK_BEFORE_END_TURNS", "lock_before_end", aCount(0, mostTurns)),
	forKey("JEV_CODEX_CACHE_TTL_MS", "idle_reset", milliseconds),
	forKey("JEV_CODEX_SESSION_TTL_MS", "session_ttl", milliseconds),

	forKey("JEV_CODEX_EFFORT_ROUTING", "effort", aWord("off", "turn")),
	forKey("JEV_CODEX_EFFORT_CAP", "effort_cap", anEffort),
	forKey("JEV_CODEX_EFFORT_FALLBACK", "effort_fallback", anEffort),

	// The rest change no decision that a replay makes, and are never kept.
	checked("JEV_CODEX_CONTEXT_WINDOW", aCount(1, model.MaxCount)),
	checked("JEV_CODEX_JEV_TIMEOUT_MS", milliseconds),
	checked("JEV_CODEX_JEV_DEADLINE_MS", milliseconds),
	checked("JEV_CODEX_JEV_MAX_RETRIES", aCount(0, mostTurns)),
	checked("JEV_CODEX_PORT", aCount(0, 65535)),
	checked("JEV_CODEX_STRIP_ENCRYPTED_REASONING", aSwitch),
	checked("JEV_CODEX_COMMENTARY", aSwitch),
	checked("JEV_CODEX_DEBUG", aSwitch),
	{name: "JEV_CODEX_MODEL_LABEL"},
	{name: "JEV_CODEX_SESSION_FILE"},
	{name: "JEV_CODEX_LOG_FILE"},
	{name: "JEV_CODEX_API_BASE_URL"},
	{name: "JEV_CODEX_CHATGPT_BASE_URL"},
}

// A spelling is the way that the router writes one sort of value.
type spelling struct {
	takes string
	// toKey gives the value as a policy key spells it, if the router would use it.
	toKey func(text string) (value string, ok bool)
	// fromKey does the reverse. It is nil where the router takes the key's own spelling.
	fromKey func(value string) string
}

func (s spelling) refusal() error {
	return fmt.Errorf("must be %s; mend it, or remove the line for the default", s.takes)
}

// forKey makes a variable that stands for one policy key.
func forKey(name, key string, s spelling) variable {
	return variable{
		name: name,
		read: func(p *Policy, text string) error {
			if value, ok := s.toKey(text); !ok || p.routerKeys().set("policy key", key, value) != nil {
				return s.refusal()
			}
			return nil
		},
		write: func(p *Policy) string {
			v, _ := p.routerKeys().find("policy key", key)
			if s.fromKey == nil {
				return v.get()
			}
			return s.fromKey(v.get())
		},
	}
}

func (p *Policy) routerKeys() keys { return append(p.ladderKeys(), p.gateKeys()...) }

// checked makes a variable whose value is only checked.
func checked(name string, s spelling) variable {
	return variable{name: name, read: func(_ *Policy, text string) error {
		if _, ok := s.toKey(text); !ok {
			return s.refusal()
		}
		return nil
	}}
}

var modelName = regexp.MustCompile(`^[\w.:/@-]{1,100}$`)

var aModel = spelling{takes: "the name of one model", toKey: func(text string) (string, bool) {
	return text, modelName.MatchString(text)
}}

var aSwitch = spelling{takes: "1, true, yes, 0, false or no", toKey: func(text string) (string, bool) {
	i := slices.Index([]string{"0", "false", "no", "1", "true", "yes"}, strings.ToLower(text))
	return strconv.FormatBool(i >= 3), i >= 0
}}

var aShare = spelling{takes: "a number from 0 to 1, such as 0.5", toKey: func(text string) (string, bool) {
	d, err := model.ParseDecimal(text)
	return d.Round(15).String(), err == nil
}}

// aWord is one of some words, which the router knows only in lower case.
func aWord(words ...string) spelling {
	return spelling{takes: "one of " + strings.Join(words, ", ") + ", in lower case", toKey: func(text string) (string, bool) {
		return text, slices.Contains(words, text)
	}}
}

var anEffort = spelling{takes: "minimal, low, medium, high, xhigh or max", toKey: func(text string) (string, bool) {
	effort, err := model.ParseEffort(text)
	return text, err == nil && strings.EqualFold(text, effort.String())
}}

// aCount is a whole number. The router drops any fraction.
func aCount(least, most int64) spelling {
	takes := fmt.Sprintf("a number from %d to %d, in digits alone", least, most)
	return spelling{takes: takes, toKey: func(text string) (string, bool) {
		d, err := model.ParseDecimal(text)
		within := !d.LessThan(decimal.NewFromInt(least)) && !d.GreaterThan(decimal.NewFromInt(most))
		return d.Truncate(0).String(), err == nil && within
	}}
}

var milliseconds = spelling{
	takes: "a number of milliseconds from 1 to 10^12, in digits alone",
	toKey: func(text string) (string, bool) {
		count, ok := aCount(1, 1e12).toKey(text)
		return count + "ms", ok
	},
	fromKey: func(value string) string {
		d, _ := time.ParseDuration(value)
		return strconv.FormatInt(d.Milliseconds(), 10)
	},
}

// readDefaultModel starts threads on the lowest tier that has the model, as the router does.
func (p *Policy) readDefaultModel(name string) error {
	if name == "" {
		name = p.openAI[model.Strong-1]
	}
	i := slices.Index(p.openAI[:], name)
	if i < 0 {
		return errors.New("must be the model of one of the four tiers, since a replay starts each thread on a tier; " +
			"name it for its tier too, as in JEV_CODEX_STRONG_MODEL")
	}
	p.StartTier = model.Fast + model.Tier(i)
	return nil
}

func (p *Policy) writeDefaultModel() string {
	if name := p.openAI[p.StartTier-1]; name != p.openAI[model.Strong-1] {
		return name
	}
	return ""
}
