package sweep

import (
	"slices"
	"strings"

	"github.com/replay/replay/model/policy"
)

const pricePrefix = "prices."

// A keyEffect says what varying a key affects. It is worked out once, as it is slow to find.
type keyEffect struct {
	price, assumption bool
	// unrankable is set if points that differ in the key cannot be ranked against each other. The
	// cheapest model, price or assumption would always win, at a risk that nothing measures.
	unrankable bool
	// baselines is set if the key changes what the baselines cost.
	baselines bool
	// given is the starting policy's value, which need not be set again.
	given *string
}

func effectOf(key string) keyEffect {
	family, _, _ := strings.Cut(key, ".")
	effect := keyEffect{price: strings.HasPrefix(key, pricePrefix), assumption: policy.Assumptions{}.Has(key)}
	movesAllArms := effect.price || effect.assumption || family == "tiers"
	effect.unrankable = movesAllArms || family == "replace" || family == "subagent_model"
	effect.baselines = movesAllArms || slices.Contains([]string{"base_effort", "allow_long", "subagents"}, key)
	return effect
}

// effects gives the effect of every key that is varied.
func (o *Options) effects() map[string]keyEffect {
	effects, given := map[string]keyEffect{}, policy.Map(o.Policy.Settings())
	for _, axis := range o.Grid {
		effect := effectOf(axis.Key)
		if value, ok := given[axis.Key]; ok {
			effect.given = &value
		}
		effects[axis.Key] = effect
	}
	return effects
}

// unrankableKey gives the first varied key across which points cannot be ranked, if there is one.
func (o *Options) unrankableKey() (key string, found bool) {
	for _, axis := range o.Grid {
		if effectOf(axis.Key).unrankable {
			return axis.Key, true
		}
	}
	return "", false
}
