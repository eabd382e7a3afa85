package policy

import (
	"errors"
	"slices"

	"github.com/shopspring/decimal"

	"github.com/replay/replay/model"
)

// Assumptions are what a replay must take on trust, because no recording shows
// it. Start from DefaultAssumptions; Settings describes each field.
type Assumptions struct {
	EffortOutput     [model.Max + 1]decimal.Decimal
	UnrecordedEffort model.Effort
	EffortKeepsCache bool

	Lifetime        Lifetime
	UnsplitLong     bool
	SharedPrefixCap int64
	// A return to a model finds its cache warm within so many calls on others.
	ReturnWithinAnthropic, ReturnWithinOpenAI int64

	// PublishedFactors scales a forecast by what public runs show of each model and effort.
	PublishedFactors bool

	Tokenizers  bool
	ExtraWork   decimal.Decimal
	SignalError float64
	JevTokens   int64
	Edge        decimal.Decimal

	Compaction Compaction
	// ImplicitHitShare is the share of the recording's reads that a call still makes on
	// another provider, whose cache promises no hit.
	ImplicitHitShare float64
}

// A Lifetime says for how long prompts are cached.
type Lifetime uint8

// The lifetimes.
const (
	LifetimeRecorded Lifetime = iota
	LifetimeShort
	LifetimeLong
)

// DefaultAssumptions gives the assumptions that hold unless one is changed.
func DefaultAssumptions() Assumptions {
	percent := func(n int64) decimal.Decimal { return decimal.New(n, -2) }
	return Assumptions{
		EffortOutput: [...]decimal.Decimal{
			model.Minimal: percent(63), model.Low: percent(63), model.Medium: percent(81),
			model.High: percent(100), model.XHigh: percent(119), model.Max: percent(137),
		},
		UnrecordedEffort:      model.High,
		EffortKeepsCache:      true,
		SharedPrefixCap:       25000,
		ReturnWithinAnthropic: 6,
		ReturnWithinOpenAI:    20,
		PublishedFactors:      true,
		Tokenizers:            true,
		JevTokens:             1000,
		Compaction:            Compaction{Summary: 5700, RestartAnthropic: 60_000, RestartOpenAI: 30_000},
		ImplicitHitShare:      1,
	}
}

// ReturnWithin gives the calls on other models that a provider's cache survives.
// A provider other than OpenAI gets Anthropic's figure, the lower by default.
func (a *Assumptions) ReturnWithin(provider string) int64 {
	if provider == "openai" {
		return a.ReturnWithinOpenAI
	}
	return a.ReturnWithinAnthropic
}

// Set changes one assumption. The key return_within_calls sets that of every
// provider.
func (a *Assumptions) Set(name, text string) error {
	ks := a.keys()
	both := value{set: func(text string) error {
		err := whole(&a.ReturnWithinAnthropic, 0, model.MaxCount).set(text)
		if err == nil {
			a.ReturnWithinOpenAI = a.ReturnWithinAnthropic
		}
		return err
	}}
	return append(ks, key{name: "return_within_calls", value: both}).set("assumption", name, text)
}

// Has reports whether name is the key of an assumption.
func (a Assumptions) Has(name string) bool {
	unknown, ok := errors.AsType[*model.UnknownNameError](a.Set(name, ""))
	return !ok || unknown.Name != name
}

// Settings lists every assumption with its value.
func (a *Assumptions) Settings() []Setting { return a.keys().settings() }

func (a *Assumptions) keys() keys {
	var efforts keys
	for e := model.Minimal; e <= model.Max; e++ {
		efforts = append(efforts, key{
			"effort_output." + e.String(), "Relative output of a call at " + e.String() + " effort",
			number(&a.EffortOutput[e], 0.01, 10, 3),
		})
	}
	return slices.Concat(efforts, keys{
		{"unrecorded_effort", "The effort of a call that recorded none", named(&a.UnrecordedEffort, model.ParseEffort)},
		{"effort_keeps_cache", "Whether an in-band effort update keeps the cache", flag(&a.EffortKeepsCache)},
		{"lifetime", "The cache lifetime of the simulated arms: recorded, short or long", lifetime(&a.Lifetime)},
		{"return_within_calls.anthropic", "Calls on other models that an Anthropic cache survives",
			whole(&a.ReturnWithinAnthropic, 0, model.MaxCount)},
		{"return_within_calls.openai", "Calls on other models that an OpenAI cache survives",
			whole(&a.ReturnWithinOpenAI, 0, model.MaxCount)},
		{"shared_prefix_cap", "The most tokens of system prompt and tools that other sessions keep warm",
			tokens(&a.SharedPrefixCap)},
		{"unsplit_writes", "The lifetime of a write recorded with no split: short or long",
			either(&a.UnsplitLong, "short", "long")},
		{"published_factors", "Whether a forecast allows for the work that other models and efforts did in public runs",
			flag(&a.PublishedFactors)},
		{"tokenizers", "Whether counts are converted between the models' tokenizers", flag(&a.Tokenizers)},
		{"extra_work", "Share added to the token cost of calls served below strong or below base_effort",
			number(&a.ExtraWork, 0, 100, 4)},
		{"signal_error", "Share of estimated signals that are moved one tier up or down", share(&a.SignalError)},
		{"jev_tokens", "Input tokens of a Jev call that recorded none", tokens(&a.JevTokens)},
		{"edge_usd", "The gateway's charge for a call that recorded none", number(&a.Edge, 0, 1000, 18)},
		{"implicit_hit_share", "Share of reads that remain on another provider whose cache promises no hit",
			share(&a.ImplicitHitShare)},
	}, a.Compaction.keys(tokens))
}
