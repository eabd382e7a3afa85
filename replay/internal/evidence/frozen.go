package evidence

import (
	"fmt"
	"maps"
	"slices"

	"github.com/replay/replay/model"
	"github.com/replay/replay/model/policy"
	"github.com/replay/replay/model/report"
	"github.com/replay/replay/pricebook"
)

// FrozenPolicy restores a policy that a stored plan or calibration was made under. A key that is
// newer than the file takes its default, which leaves a replay as it was before the key existed.
func FrozenPolicy(stored report.Policy) (policy.Policy, error) {
	p, err := policy.Builtin(policy.Default)
	if err != nil {
		return p, err
	}
	p.Name = stored.Name
	err = restore(stored.Keys, p.Settings(), p.Set)
	return p, err
}

// FrozenAssumptions does the same for the assumptions.
func FrozenAssumptions(p *report.Provenance) (*policy.Assumptions, error) {
	a := policy.DefaultAssumptions()
	return &a, restore(p.Assumptions, a.Settings(), a.Set)
}

func restore(stored map[string]string, defaults []policy.Setting, set func(key, value string) error) error {
	unchanged := policy.Map(defaults)
	for _, key := range slices.Sorted(maps.Keys(stored)) {
		if stored[key] == unchanged[key] {
			continue
		}
		if err := set(key, stored[key]); err != nil {
			return err
		}
	}
	return nil
}

// SameSettings reports whether two policies, or two sets of assumptions, agree in every key.
func SameSettings(a, b []policy.Setting) bool { return maps.Equal(policy.Map(a), policy.Map(b)) }

// frozenBook gives a copy of a book in which each frozen model has, on every day, the price
// that it had on the frozen one.
func frozenBook(current *pricebook.Book, p *report.Provenance) (*pricebook.Book, error) {
	var day model.Date
	if err := day.UnmarshalText([]byte(p.PricesAt)); err != nil {
		return nil, fmt.Errorf("prices_at: %w", err)
	}
	var specs []*model.Spec
	for _, spec := range p.Prices {
		if spec == nil || spec.PriceOn(day) == nil {
			continue
		}
		timeless, price := *spec, *spec.PriceOn(day)
		price.From, price.To = 0, 0
		timeless.Prices = []model.Price{price}
		specs = append(specs, &timeless)
	}
	return current.With(specs...), nil
}
