package engine

import (
	"cmp"
	"maps"
	"slices"
	"time"

	"github.com/replay/replay/model"
	"github.com/replay/replay/model/policy"
	"github.com/replay/replay/model/report"
)

// Provenance records what the run was made from.
func (t *Totals) Provenance(policies ...policy.Policy) report.Provenance {
	opts, defaults := &t.plan.Options, policy.DefaultAssumptions()
	p := report.Provenance{
		Signals: "auto", PricesAt: opts.PricesAt.String(), Files: opts.Input.Files,
		Assumptions: policy.Map(opts.Assumptions.Settings()),
		Assumed:     policy.Map(policy.Changes(defaults.Settings(), opts.Assumptions.Settings())),
	}
	if opts.RecordedSignals {
		p.Signals = "recorded"
	}
	if opts.Zone != time.UTC {
		p.Zone = opts.Zone.String()
	}
	if opts.RecordedPrices {
		p.PricesAt = "recorded"
	}
	if opts.Since != 0 {
		p.Since = new(opts.Since)
	}
	if opts.Until != 0 {
		p.Until = new(opts.Until)
	}
	for key, values := range opts.Where {
		if p.Where == nil {
			p.Where = map[string][]string{}
		}
		for _, value := range slices.Compact(slices.Sorted(slices.Values(values))) {
			p.Where[key] = append(p.Where[key], model.Mask(value))
		}
	}
	for _, one := range policies {
		p.Policies = append(p.Policies, report.Policy{Name: one.Name, Keys: policy.Map(one.Settings()), Changed: one.Changed()})
	}
	p.Prices = t.modelsUsed()
	p.PoliciesSHA256 = report.Digest(p.Policies)
	p.AssumptionsSHA256 = report.Digest(p.Assumptions)
	p.PricesSHA256 = report.Digest(p.Prices)
	return p
}

// modelsUsed lists Jev, the ladders' models and those that any arm served.
func (t *Totals) modelsUsed() []*model.Spec {
	names := []string{model.JevModel}
	for _, g := range t.plan.groups {
		for _, provider := range g.Policy.Ladders() {
			tiers, _ := g.Policy.Tiers(provider)
			names = append(names, tiers[:]...)
		}
	}
	for i := range t.sums.Arms {
		for number, calls := range t.sums.Arms[i].Models {
			if calls > 0 {
				names = append(names, t.plan.listed[number])
			}
		}
	}
	used := map[string]*model.Spec{}
	slices.Sort(names)
	for _, name := range slices.Compact(names) {
		if spec := t.plan.Book.Lookup(name); spec != nil {
			used[spec.Name] = spec
		}
	}
	return slices.SortedFunc(maps.Values(used), func(a, b *model.Spec) int { return cmp.Compare(a.Name, b.Name) })
}
