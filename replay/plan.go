package replay

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/replay/replay/model"
	"github.com/replay/replay/model/policy"
	"github.com/replay/replay/pricebook"
)

// A plan is a run's arms, grouped by what they can share. Workers only read it.
type plan struct {
	Options
	arms   []plannedArm
	worlds []*world
	models []string // the book's, sorted; a model's number is its index
	// baseEffort is the effort from which Bill.Effort is measured.
	baseEffort model.Effort
}

type plannedArm struct {
	Arm
	index int
	seat  int // its index among its world's simulated arms
}

func (a *plannedArm) simulated() bool { return a.Kind != Recorded && a.Kind != Repriced }

// A world is the arms that see a thread alike: the same book, ladders and
// assumptions. A thread is prepared once for each world, and served once for each
// of its arms.
type world struct {
	index       int
	book        *pricebook.Book
	assumptions *policy.Assumptions
	policy      *policy.Policy // for its ladders, and whether subagents are routed
	factors     effortFactors
	edge        model.USD
	assign      func(*model.Session, int) string

	recorded, repriced, simulated []*plannedArm
	itemized                      []*plannedArm // of all three
}

// A worldKey is equal for arms that can share a world.
type worldKey struct {
	book              *pricebook.Book
	assumptions       string
	openAI, anthropic policy.Tiers
	subagents         bool
	assigned          *plannedArm
}

func newPlan(opts Options, arms []Arm) (*plan, error) {
	p := &plan{Options: opts, arms: make([]plannedArm, len(arms)), baseEffort: arms[0].Policy.BaseEffort}
	p.models = slices.Sorted(slices.Values(opts.Book.Names()))
	worlds := map[worldKey]*world{}
	described := map[*policy.Assumptions]string{}
	for i, arm := range arms {
		a := &p.arms[i]
		*a = plannedArm{Arm: arm, index: i}
		a.Book, a.Assumptions = cmp.Or(a.Book, opts.Book), cmp.Or(a.Assumptions, opts.Assumptions)
		a.Brief = a.Brief && !a.Itemize
		if described[a.Assumptions] == "" {
			described[a.Assumptions] = fmt.Sprint(a.Assumptions.Settings())
		}
		key := worldKey{a.Book, described[a.Assumptions], a.Policy.OpenAI, a.Policy.Anthropic, a.Policy.RouteSubagents, nil}
		if a.Kind == Assigned {
			key.assigned = a
		}
		if worlds[key] == nil {
			w, err := p.addWorld(a)
			if err != nil {
				return nil, err
			}
			worlds[key] = w
		}
		worlds[key].add(a)
	}
	return p, nil
}

func (p *plan) addWorld(a *plannedArm) (*world, error) {
	for _, provider := range policy.Providers() {
		tiers, _ := a.Policy.Tiers(provider)
		for i, name := range tiers {
			if name != "" && a.Book.Lookup(name) == nil {
				return nil, fmt.Errorf("policy %s: tiers.%s.%s: %w", a.Policy.Name, provider, model.Tier(i+1), a.Book.Unknown(name))
			}
		}
	}
	w := &world{
		index: len(p.worlds), book: a.Book, assumptions: a.Assumptions, policy: &a.Policy,
		factors: factorsOf(a.Assumptions), edge: model.USDOf(a.Assumptions.Edge),
	}
	if a.Kind == Assigned {
		w.assign = a.Assign
	}
	p.worlds = append(p.worlds, w)
	return w, nil
}

func (w *world) add(a *plannedArm) {
	if a.Itemize {
		w.itemized = append(w.itemized, a)
	}
	switch a.Kind {
	case Recorded:
		w.recorded = append(w.recorded, a)
	case Repriced:
		w.repriced = append(w.repriced, a)
	default:
		a.seat, w.simulated = len(w.simulated), append(w.simulated, a)
	}
}

// number gives a listed model's number.
func (p *plan) number(spec *model.Spec) int {
	n, _ := slices.BinarySearch(p.models, spec.Name)
	return n
}

// counts reports whether a call at this time is counted.
func (p *plan) counts(t model.Time) bool { return t >= p.Since && (p.Until == 0 || t < p.Until) }

// payDay gives the day whose prices the arms pay for a call made on day.
func (p *plan) payDay(day model.Date) model.Date {
	if p.RecordedPrices {
		return day
	}
	return p.PricesAt
}
