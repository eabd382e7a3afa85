package policy

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/replay/replay/model"
)

// Levers are the ways of spending less that need no router. Each defaults to no change, and
// works on any policy. Copies of a policy share the maps, so change them only with Set.
type Levers struct {
	// Lifetime gives, by provider, the lifetime of all writes to the cache.
	Lifetime map[string]Lifetime
	// subagentLifetime takes the place of Lifetime in subagents.
	subagentLifetime map[string]Lifetime
	// KeepAlive is how long after a call pings keep the main thread's cache warm.
	KeepAlive time.Duration
	// CompactAbove is the largest prompt that is sent without compacting it first.
	CompactAbove int64
	// Compaction takes the place of the assumption of that name, in the sizes that are not 0.
	Compaction Compaction
	// Replace gives, by recorded model, the model that serves its calls.
	Replace map[string]string
	// SubagentModel gives, by the provider on which a subagent began, the model that serves it.
	SubagentModel map[string]string
	// ServiceTier serves every call whose model has it.
	ServiceTier string
	// MaxEffort is the highest effort at which any call is served.
	MaxEffort model.Effort
	// KnownEffortsOnly keeps MaxEffort from the calls whose effort is only assumed.
	KnownEffortsOnly bool
}

// keptAsRecorded stands for LifetimeRecorded in subagentLifetime, where that is a setting of its own.
const keptAsRecorded = LifetimeLong + 1

// SubagentLifetime gives the lifetime of a provider's writes in subagents, if they have their own.
func (l *Levers) SubagentLifetime(provider string) (lifetime Lifetime, set bool) {
	lifetime, set = l.subagentLifetime[provider]
	if lifetime == keptAsRecorded {
		lifetime = LifetimeRecorded
	}
	return lifetime, set
}

// Settings lists the levers that are set.
func (l *Levers) Settings() []Setting { return l.table().settings() }

// Any reports whether any lever is set.
func (l *Levers) Any() bool { return len(l.Settings()) > 0 }

// Compaction gives the sizes, in tokens, that a compaction is taken to have.
type Compaction struct {
	// Summary is the output of the summarising call.
	Summary int64
	// The restarts are the prompts that follow, with what is soon read again.
	RestartAnthropic, RestartOpenAI int64
}

// Restart gives the size of the prompt after a compaction, in a thread that began on a
// provider. Any but OpenAI gets Anthropic's figure, which is the higher by default.
func (c Compaction) Restart(provider string) int64 {
	if provider == "openai" {
		return c.RestartOpenAI
	}
	return c.RestartAnthropic
}

func (c *Compaction) keys(size func(*int64) value) keys {
	return keys{
		{"compaction.summary_tokens", "The output of the call that summarises a conversation", size(&c.Summary)},
		{"compaction.restart_tokens.anthropic", "The prompt after a compaction, in threads that did not begin on OpenAI",
			size(&c.RestartAnthropic)},
		{"compaction.restart_tokens.openai", "The prompt after a compaction, in threads that began on OpenAI",
			size(&c.RestartOpenAI)},
	}
}

// longestKeepAlive bounds the pings that one call can bring.
const longestKeepAlive = 24 * time.Hour

// keys has the levers, and then the keys that only say how a lever works.
func (l *Levers) keys() keys {
	return slices.Concat(l.table(), keys{
		{"max_effort_for", "all, or recorded: max_effort leaves alone the calls whose effort is only assumed",
			usually(&l.KnownEffortsOnly, "all", "recorded")},
	}, l.Compaction.keys(optionalTokens))
}

// table has the key of each lever. The engine's package strategy has a row for each, which says what it does.
func (l *Levers) table() keys {
	return keys{
		{"lifetime.PROVIDER", "short or long: all writes to this provider's cache have that lifetime",
			byName(&l.Lifetime, func(p *Lifetime) value { return optional(p, lifetime) })},
		{"subagent_lifetime.PROVIDER", "short, long or recorded: takes the place of lifetime.PROVIDER in subagents",
			byName(&l.subagentLifetime, subagentLifetime)},
		{"keep_alive", "Ping an idle main thread's cache for this long after its last call", optional(&l.KeepAlive, keepAlive)},
		{"compact_above", "Compact before a call whose prompt would be larger than this", optionalTokens(&l.CompactAbove)},
		{"replace.MODEL", "Serve the calls that were recorded on this model on another", byName(&l.Replace, optionalWord)},
		{"subagent_model.PROVIDER", "Serve the subagents that began on this provider on this model",
			byName(&l.SubagentModel, optionalWord)},
		{"max_effort", "Serve no call above this effort", optionalEffort(&l.MaxEffort)},
		{"service_tier", "standard, flex or batch, wherever the model has it", optional(&l.ServiceTier, serviceTier)},
	}
}

func optionalWord(p *string) value { return optional(p, word) }

func optionalEffort(p *model.Effort) value {
	return optional(p, func(p *model.Effort) value { return named(p, model.ParseEffort) })
}

func optionalTokens(p *int64) value { return optional(p, tokens) }

func lifetime(p *Lifetime) value { return oneOf(p, "recorded", "short", "long") }

func subagentLifetime(p *Lifetime) value {
	v := oneOf(p, off, "short", "long", "recorded")
	v.unset = off
	return v
}

func keepAlive(p *time.Duration) value {
	return field(p, func(text string) (time.Duration, error) {
		d, err := parseDuration(text)
		if err == nil && d > longestKeepAlive {
			err = fmt.Errorf("%s is longer than the limit of %s", text, formatDuration(longestKeepAlive))
		}
		return d, err
	}, formatDuration)
}

func serviceTier(p *string) value {
	valid := []string{"standard", "flex", "batch"}
	return field(p, func(text string) (string, error) {
		if slices.Contains(valid, strings.ToLower(text)) {
			return strings.ToLower(text), nil
		}
		return "", &model.UnknownNameError{What: "value", Name: text, Valid: valid}
	}, func(s string) string { return s })
}
