// Package extremes holds the ends of the cost model's range. A saving counts only if
// its sign is the same at all of them.
package extremes

import (
	"github.com/shopspring/decimal"

	"github.com/replay/replay/model"
	"github.com/replay/replay/model/policy"
)

// All lists the extremes.
var All = [...]struct {
	Name  string
	apply func(*policy.Assumptions)
}{
	{"returns-warm", func(a *policy.Assumptions) {
		a.ReturnWithinAnthropic, a.ReturnWithinOpenAI = model.MaxCount, model.MaxCount
	}},
	{"returns-cold", func(a *policy.Assumptions) { a.ReturnWithinAnthropic, a.ReturnWithinOpenAI = 0, 0 }},
	{"effort-saves-nothing", func(a *policy.Assumptions) {
		for effort := range a.EffortOutput {
			a.EffortOutput[effort] = decimal.NewFromInt(1)
		}
	}},
}

// Of gives the assumptions at each extreme.
func Of(base *policy.Assumptions) (ends [len(All)]policy.Assumptions) {
	for i, extreme := range All {
		ends[i] = *base
		extreme.apply(&ends[i])
	}
	return ends
}
