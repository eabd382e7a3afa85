package replay

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/replay/replay/model"
	"github.com/replay/replay/model/policy"
	"github.com/replay/replay/pricebook"
	"github.com/replay/replay/replay/internal/lookup"
	"github.com/replay/replay/replay/internal/recording"
	"github.com/replay/replay/replay/internal/tally"
)

// A plan is a run's arms, grouped by what they can share. Workers only read it.
type plan struct {
	Options
	arms   []Arm
	groups []*group
	listed []string // the models of all the books, sorted; a model's number is its index
}

// A group is the arms that read a thread alike, since they have the same book, ladders and
// assumptions. A thread is read once for each group, and served once for each of its arms.
type group struct {
	recording.Settings
	arms []int
}

// A groupKey is equal for arms that can share a group.
type groupKey struct {
	book              *pricebook.Book
	assumptions       string
	openAI, anthropic policy.Tiers
	subagents         bool
}

func newPlan(opts Options, arms []Arm) (*plan, error) {
	p := &plan{Options: opts, arms: slices.Clone(arms)}
	groups := map[groupKey]*group{}
	described := map[*policy.Assumptions]string{}
	for i := range p.arms {
		a := &p.arms[i]
		a.Book, a.Assumptions = cmp.Or(a.Book, opts.Book), cmp.Or(a.Assumptions, opts.Assumptions)
		a.Brief = a.Brief && !a.Itemize
		if described[a.Assumptions] == "" {
			described[a.Assumptions] = fmt.Sprint(a.Assumptions.Settings())
		}
		key := groupKey{a.Book, described[a.Assumptions], a.Policy.OpenAI, a.Policy.Anthropic, a.Policy.RouteSubagents}
		if groups[key] == nil {
			if err := checkLadders(&a.Policy, a.Book); err != nil {
				return nil, err
			}
			groups[key] = p.addGroup(a)
		}
		g := groups[key]
		g.arms, g.OwnDays = append(g.arms, i), g.OwnDays || a.Kind == Recorded
	}
	for _, g := range p.groups {
		g.Listed = p.listed
	}
	return p, nil
}

func checkLadders(p *policy.Policy, book *pricebook.Book) error {
	for _, provider := range policy.Providers() {
		tiers, _ := p.Tiers(provider)
		for i, name := range tiers {
			if name != "" && book.Lookup(name) == nil {
				return fmt.Errorf("policy %s: tiers.%s.%s: %w", p.Name, provider, model.Tier(i+1), book.Unknown(name))
			}
		}
	}
	return nil
}

func (p *plan) addGroup(a *Arm) *group {
	g := &group{Settings: recording.Settings{
		Settings: lookup.Settings{Book: a.Book, Assumptions: a.Assumptions, OwnDays: p.RecordedPrices},
		Policy:   &a.Policy, RecordedSignals: p.RecordedSignals,
	}}
	if !p.RecordedPrices {
		g.PricesAt = p.PricesAt
	}
	if len(p.groups) == 0 || a.Book != p.groups[len(p.groups)-1].Book {
		p.listed = append(p.listed, a.Book.Names()...)
		slices.Sort(p.listed)
		p.listed = slices.Compact(p.listed)
	}
	p.groups = append(p.groups, g)
	return g
}

// wants says which figures an arm keeps.
func (p *plan) wants(a *Arm) tally.Wants {
	return tally.Wants{
		Detail: !a.Brief, RecordedChanges: !a.simulated(), Sample: a.hasGate(),
		BaseEffort: a.Policy.BaseEffort, ReportedEffort: p.arms[0].Policy.BaseEffort,
	}
}
