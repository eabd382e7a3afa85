package sweep

import (
	"slices"
	"strings"

	"github.com/replay/replay/model/policy"
)

const pricePrefix = "prices."

// A keySort says what varying a key affects. It is worked out once, as it is slow to find.
type keySort struct {
	price, assumption bool
	// ground is set if points that differ in the key cannot be ranked against each other. The
	// cheapest model, price or assumption would always win, at a risk that nothing measures.
	ground bool
	// baselines is set if the key changes what the baselines cost.
	baselines bool
	// given is the starting policy's value, which need not be set again.
	given *string
}

func sortOf(key string) keySort {
	family, _, _ := strings.Cut(key, ".")
	sort := keySort{price: strings.HasPrefix(key, pricePrefix), assumption: policy.Assumptions{}.Has(key)}
	movesAllArms := sort.price || sort.assumption || family == "tiers"
	sort.ground = movesAllArms || family == "replace" || family == "subagent_model"
	sort.baselines = movesAllArms || slices.Contains([]string{"base_effort", "allow_long", "subagents"}, key)
	return sort
}

// sorts gives the sort of every key that is varied.
func (o *Options) sorts() map[string]keySort {
	sorts, given := map[string]keySort{}, policy.Map(o.Policy.Settings())
	for _, axis := range o.Grid {
		sort := sortOf(axis.Key)
		if value, ok := given[axis.Key]; ok {
			sort.given = &value
		}
		sorts[axis.Key] = sort
	}
	return sorts
}

// groundKey gives the first varied key across which points cannot be ranked, if there is one.
func (o *Options) groundKey() (key string, found bool) {
	for _, axis := range o.Grid {
		if sortOf(axis.Key).ground {
			return axis.Key, true
		}
	}
	return "", false
}
