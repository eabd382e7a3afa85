package advise

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/replay/replay/model"
	"github.com/replay/replay/replay/internal/causes"
)

// A habit is one way in which calls were made.
type habit struct {
	agent *agent
	// guessed is set if the trace does not name the agent.
	guessed bool
	model   *model.Spec
	effort  model.Effort

	subagent, viaGateway bool
	// recent is set for the calls of the last 30 days.
	recent bool
}

// A use is a habit, and what its calls came to.
type use struct {
	habit
	causes.Spending
	largestPrompt int64
}

func (u *use) add(s *causes.Spending, largestPrompt int64) {
	u.Add(s)
	u.largestPrompt = max(u.largestPrompt, largestPrompt)
}

// usage is some of the calls on listed models. It says which levers could apply, and in which agents.
type usage []*use

func (u usage) where(keep func(*use) bool) usage {
	return slices.DeleteFunc(slices.Clone(u), func(each *use) bool { return !keep(each) })
}

func (u usage) has(is func(*use) bool) bool { return slices.ContainsFunc(u, is) }

func (u usage) on(provider string) usage {
	return u.where(func(each *use) bool { return each.model.Provider.Name == provider })
}

// ofAgentsThat gives all the calls of the agents that made any call of some kind.
func (u usage) ofAgentsThat(made func(*use) bool) usage {
	return u.where(func(each *use) bool {
		return u.has(func(other *use) bool { return other.agent == each.agent && made(other) })
	})
}

func (u usage) cost() (total model.USD) {
	for _, each := range u {
		total = total.Add(each.Known)
	}
	return total
}

// dearestFirst lists the values of a key by what their calls cost. Equal ones keep the order of the usage.
func dearestFirst[K comparable](u usage, key func(*use) K) (values []K) {
	costs := map[K]model.USD{}
	for _, each := range u {
		value := key(each)
		if _, seen := costs[value]; !seen {
			values = append(values, value)
		}
		costs[value] = costs[value].Add(each.Known)
	}
	slices.SortStableFunc(values, func(a, b K) int { return costs[b].Cmp(costs[a]) })
	return values
}

func (u usage) models() []*model.Spec {
	return dearestFirst(u, func(each *use) *model.Spec { return each.model })
}

func (u usage) providers() []string {
	return slices.Sorted(slices.Values(dearestFirst(u, func(each *use) string { return each.model.Provider.Name })))
}

// usualModel gives the model that cost most in main threads, or nil if there were none.
func (u usage) usualModel() *model.Spec {
	return cmp.Or(u.where(func(each *use) bool { return !each.subagent }).models()...)
}

// usageOf lists uses in an order that does not depend on that of the calls.
func usageOf(uses map[habit]*use) usage {
	return slices.SortedFunc(maps.Values(uses), func(a, b *use) int {
		return cmp.Or(cmp.Compare(a.model.Name, b.model.Name), cmp.Compare(a.agent.name, b.agent.name),
			cmp.Compare(a.effort, b.effort))
	})
}

// viaGateway reports whether a call shows that it passed through a gateway: by the log that it was read
// from, by a charge of the gateway's own, or by the name of its model.
func viaGateway(c *model.Call) bool {
	return c.ReadFrom == "litellm" || c.Edge != nil ||
		strings.HasPrefix(c.Model, "openrouter/") || strings.HasPrefix(c.Model, "litellm")
}
