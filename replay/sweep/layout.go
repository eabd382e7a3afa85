package sweep

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/replay/replay/model"
	"github.com/replay/replay/model/policy"
	"github.com/replay/replay/pricebook"
	"github.com/replay/replay/replay"
	"github.com/replay/replay/replay/internal/evidence"
)

// baselineKinds are the arms that each point is set against. The last is only for a policy that
// does not route, whose levers and rules are changes to the user's own bill.
var baselineKinds = [...]replay.Kind{replay.FixedStrong, replay.FixedBalanced, replay.Repriced}

const mostBaselines = len(baselineKinds)

// A layout is the arms of a sweep.
type layout struct {
	Options
	arms []replay.Arm
	// points are the starting policy, then the grid's.
	points    []point
	hindsight int
	// kinds are those of the baselines, and mainBaseline is the index of the one that matters most.
	kinds        []replay.Kind
	mainBaseline int
	steps        []step // to the last point's policy
	books        map[string]*pricebook.Book
	assumptions  map[string]*policy.Assumptions
	baselines    map[string][]int
}

type point struct {
	arm       int
	baselines []int // an arm for each of the layout's kinds, under the point's own keys
	settings  []policy.Setting
	// rivalKey is equal for points whose costs can be ranked against each other.
	rivalKey string
}

func newLayout(opts Options, points [][]policy.Setting) (*layout, error) {
	l := &layout{
		Options: opts, books: map[string]*pricebook.Book{}, assumptions: map[string]*policy.Assumptions{},
		baselines: map[string][]int{},
	}
	l.kinds = baselineKinds[:mostBaselines-1]
	if opts.Policy.RoutingOff {
		l.kinds, l.mainBaseline = baselineKinds[:], mostBaselines-1
	}
	effects := opts.effects()
	if err := l.addPoint(nil, effects); err != nil {
		return nil, err
	}
	for _, settings := range points {
		if err := l.addPoint(settings, effects); err != nil {
			return nil, err
		}
	}
	if opts.Hindsight {
		l.hindsight = l.addArm(replay.Hindsight.Under(opts.Policy))
	}
	return l, nil
}

func (l *layout) plan() evidence.Plan {
	return evidence.Plan{Options: l.Options.Options, Arms: l.arms, Calibration: l.Calibration, Ranking: true, Seed: l.Seed}
}

func (l *layout) addArm(arm replay.Arm) int {
	arm.CostOnly = true
	l.arms = append(l.arms, arm)
	return len(l.arms) - 1
}

func (l *layout) addPoint(settings []policy.Setting, effects map[string]keyEffect) error {
	var keys, prices, assumed, unrankable, ofBaselines []policy.Setting
	for _, s := range settings {
		effect := effects[s.Key]
		switch {
		case effect.price:
			prices = append(prices, s)
		case effect.assumption:
			assumed = append(assumed, s)
		case effect.given == nil || s.Value != *effect.given:
			keys = append(keys, s)
		}
		if effect.unrankable {
			unrankable = append(unrankable, s)
		}
		if effect.baselines {
			ofBaselines = append(ofBaselines, s)
		}
	}
	changed, err := l.policyWith(keys)
	if err != nil {
		return err
	}
	arm := replay.Gate.Under(changed)
	if arm.Book, err = shared(l.books, prices, l.scaleBook); err != nil {
		return err
	}
	if arm.Assumptions, err = shared(l.assumptions, assumed, l.assume); err != nil {
		return err
	}
	p := point{arm: l.addArm(arm), settings: settings, rivalKey: fmt.Sprint(unrankable)}
	p.baselines, err = shared(l.baselines, ofBaselines, func([]policy.Setting) (arms []int, _ error) {
		for _, kind := range l.kinds {
			baseline := kind.Under(arm.Policy)
			baseline.Book, baseline.Assumptions = arm.Book, arm.Assumptions
			arms = append(arms, l.addArm(baseline))
		}
		return arms, nil
	})
	l.points = append(l.points, p)
	return err
}

// A step is a policy after one more key has been set.
type step struct {
	set    policy.Setting
	policy policy.Policy
}

// policyWith gives the starting policy with some keys set. Setting a key is slow, and a point
// mostly begins like the one before it, so it goes on from where their steps part.
func (l *layout) policyWith(keys []policy.Setting) (policy.Policy, error) {
	p := l.Policy
	for i, s := range keys {
		if i < len(l.steps) && l.steps[i].set == s {
			p = l.steps[i].policy
			continue
		}
		if err := p.Set(s.Key, s.Value); err != nil {
			return p, l.withAllKeys(err, s.Key)
		}
		l.steps = append(l.steps[:i], step{s, p})
	}
	return p, nil
}

// shared builds a value once for each distinct list of settings.
func shared[V any](built map[string]V, settings []policy.Setting, build func([]policy.Setting) (V, error)) (V, error) {
	key := fmt.Sprint(settings)
	if v, ok := built[key]; ok {
		return v, nil
	}
	v, err := build(settings)
	built[key] = v
	return v, err
}

func (l *layout) scaleBook(factors []policy.Setting) (*pricebook.Book, error) {
	book := l.Book
	for _, s := range factors {
		factor, err := model.ParseDecimal(s.Value)
		if err == nil {
			book, err = book.Scale(strings.TrimPrefix(s.Key, pricePrefix), factor)
		}
		if err != nil {
			return nil, fmt.Errorf("%s: %w", s.Key, err)
		}
	}
	return book, nil
}

func (l *layout) assume(settings []policy.Setting) (*policy.Assumptions, error) {
	a := *l.Assumptions
	for _, s := range settings {
		if err := a.Set(s.Key, s.Value); err != nil {
			return nil, err
		}
	}
	return &a, nil
}

// withAllKeys widens the advice on an unknown key to every key that can be varied.
func (l *layout) withAllKeys(err error, key string) error {
	unknown, ok := errors.AsType[*model.UnknownNameError](err)
	if !ok || unknown.Name != key {
		return err
	}
	valid := append(slices.Clip(unknown.Valid), pricePrefix+"MODEL")
	for _, s := range l.Assumptions.Settings() {
		valid = append(valid, s.Key)
	}
	return &model.UnknownNameError{What: "key", Name: key, Valid: valid}
}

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
