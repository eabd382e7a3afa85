package engine

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/replay/replay/model/policy"
	"github.com/replay/replay/pricebook"
	"github.com/replay/replay/replay/internal/lookup"
	"github.com/replay/replay/replay/internal/strategy"
	"github.com/replay/replay/replay/internal/tally"
	"github.com/replay/replay/replay/internal/thread"
)

// A plan is a run's arms, grouped by what they can share. Workers only read it.
type plan struct {
	Options
	arms   []Arm
	groups []*group
	listed []string // the models of all the books, sorted; a model's number is its index
	// These are the indexes of the arms that asked for detail, and for items.
	detailed, itemized []int
}

// A group is the arms that read a thread alike, since they have the same book, ladders and
// assumptions. A thread is read once for each group, and served once for each of its arms.
type group struct {
	thread.Settings
	arms []int
}

// A groupKey is equal for arms that can share a group.
type groupKey struct {
	book        *pricebook.Book
	assumptions string
	ladders     string
	subagents   bool
}

func newPlan(opts Options, arms []Arm) (*plan, error) {
	p := &plan{Options: opts, arms: slices.Clone(arms)}
	if err := p.markRows(); err != nil {
		return nil, err
	}
	groups := map[groupKey]*group{}
	described := map[*policy.Assumptions]string{}
	for i := range p.arms {
		a := &p.arms[i]
		if err := p.addArm(i); err != nil {
			return nil, err
		}
		if described[a.Assumptions] == "" {
			described[a.Assumptions] = fmt.Sprint(a.Assumptions.Settings())
		}
		key := a.groupKey(described[a.Assumptions])
		if groups[key] == nil {
			if err := strategy.CheckLadders(&a.Policy, a.Book); err != nil {
				return nil, err
			}
			groups[key] = p.addGroup(a)
		}
		g := groups[key]
		g.arms = append(g.arms, i)
		g.OwnDays = g.OwnDays || a.Kind == Recorded
		g.AllLadders = g.AllLadders || a.hasRules()
	}
	for _, g := range p.groups {
		g.Listed = p.listed
	}
	return p, nil
}

func (p *plan) markRows() error {
	if p.Rows == nil {
		p.RowArms = nil
	}
	for _, i := range p.RowArms {
		if i < 0 || i >= len(p.arms) || p.arms[i].rows {
			return fmt.Errorf("RowArms names arm %d, which is not one of the %d arms or is named twice", i, len(p.arms))
		}
		p.arms[i].rows = true
	}
	return nil
}

// addArm fills in an arm's defaults, and checks it.
func (p *plan) addArm(i int) error {
	a := &p.arms[i]
	a.Book, a.Assumptions = cmp.Or(a.Book, p.Book), cmp.Or(a.Assumptions, p.Assumptions)
	if a.Itemize {
		a.CostOnly, a.plain, p.itemized = false, true, append(p.itemized, i)
	}
	if !a.CostOnly {
		p.detailed = append(p.detailed, i)
	}

	if !a.followsPolicy() {
		return nil
	}
	return strategy.CheckLevers(&a.Policy, a.Book, a.Assumptions)
}

func (a *Arm) groupKey(assumptions string) groupKey {
	key := groupKey{book: a.Book, assumptions: assumptions, subagents: a.Policy.RouteSubagents}
	for _, provider := range a.Policy.Ladders() {
		tiers, _ := a.Policy.Tiers(provider)
		key.ladders += provider + "\x00" + strings.Join(tiers[:], "\x00") + "\x00"
	}
	return key
}

func (p *plan) addGroup(a *Arm) *group {
	g := &group{Settings: thread.Settings{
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
		Detail: !a.CostOnly, RecordedChanges: !a.simulated(), Sample: a.followsPolicy(), Ruled: a.hasRules(),
		BaseEffort: a.Policy.BaseEffort, ReportedEffort: p.arms[0].Policy.BaseEffort,
	}
}

// Check refuses a policy that cannot work with the options' prices and assumptions, such as
// one that names an unlisted model. Run checks every arm too; this lets a caller do so before
// it opens any trace.
func (o Options) Check(p *policy.Policy) error {
	o = o.WithDefaults()
	if err := strategy.CheckLadders(p, o.Book); err != nil {
		return err
	}
	return strategy.CheckLevers(p, o.Book, o.Assumptions)
}
