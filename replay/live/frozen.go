package live

import (
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/replay/replay/model"
	"github.com/replay/replay/model/policy"
	"github.com/replay/replay/model/report"
	"github.com/replay/replay/model/table"
)

// adoptPlan takes the terms of the experiment from its plan, and refuses any that were
// chosen anew once the results were known.
func (o *Options) adoptPlan() error {
	p := o.Plan
	if faults := report.Verify(p); len(faults) > 0 {
		return fmt.Errorf("the plan is not intact (%s); use the file as it was written", faults[0])
	}
	if o.MarginPP != nil && *o.MarginPP != p.MarginPP {
		return fmt.Errorf("the plan froze a margin of %v points, not %v; leave out --margin", p.MarginPP, *o.MarginPP)
	}
	if len(p.Provenance.Policies) == 0 {
		return errors.New("the plan froze no policy; use the file as it was written")
	}
	frozen := p.Provenance.Policies[max(0, slices.IndexFunc(p.Provenance.Policies, func(f report.Policy) bool { return f.Name == o.Arm }))]
	if o.Policy != nil && !maps.Equal(policy.Map(o.Policy.Settings()), frozen.Keys) {
		return fmt.Errorf("the policy is not %s as the plan froze it; leave out --policy and --set", frozen.Name)
	}
	thawed, err := thaw(frozen)
	o.MarginPP, o.Policy, o.Seed = &p.MarginPP, &thawed, p.Provenance.Seed
	return err
}

func thaw(frozen report.Policy) (policy.Policy, error) {
	p, err := policy.Builtin(policy.Default)
	if err != nil {
		return p, err
	}
	p.Name = frozen.Name
	defaults := policy.Map(p.Settings())
	for _, key := range slices.Sorted(maps.Keys(frozen.Keys)) {
		if value := frozen.Keys[key]; value != defaults[key] {
			if err := p.Set(key, value); err != nil {
				return p, fmt.Errorf("the plan's policy: %w", err)
			}
		}
	}
	return p, nil
}

// checkPrices refuses to price sessions on other terms than the plan froze. A book may
// have grown since: only the rates of the plan's own day are compared.
func (o *Options) checkPrices() error {
	frozen := &o.Plan.Provenance
	if !maps.Equal(frozen.Assumptions, policy.Map(o.Assumptions.Settings())) {
		return errors.New("the assumptions are not those that the plan froze; pass the same --assume flags as to the plan")
	}
	var day model.Date
	if frozen.PricesAt == "recorded" {
		day = o.PricesAt
	} else if err := day.UnmarshalText([]byte(frozen.PricesAt)); err != nil {
		return fmt.Errorf("the plan's prices_at: %w", err)
	}
	rates := func(spec *model.Spec) string {
		if spec == nil || spec.PriceOn(day) == nil {
			return ""
		}
		price := spec.PriceOn(day)
		return report.Digest(model.Price{Rates: price.Rates, LongAbove: price.LongAbove, LongRates: price.LongRates})
	}
	for _, spec := range frozen.Prices {
		if spec != nil && rates(spec) != rates(o.Book.Lookup(spec.Name)) {
			return fmt.Errorf("the rates of %s are not those that the plan froze; pass the same --prices files as to the plan", spec.Name)
		}
	}
	return nil
}

// holdTo refuses runs that are not exactly those of the plan. It gives the tasks, as the
// plan and the table together describe them.
func (r *Runs) holdTo(p *report.Plan) (map[string]report.Task, error) {
	due := make(map[report.Slot]bool, len(p.Schedule))
	for _, slot := range p.Schedule {
		due[slot] = true
	}
	for i := range r.rows {
		row := &r.rows[i]
		if !due[row.Slot] {
			return nil, &table.Error{File: r.file, Line: row.line,
				Err: fmt.Errorf("the plan has no run with %v; keep the schedule's task, arm, repeat and cache columns as they were", row.Slot)}
		}
		delete(due, row.Slot)
	}
	if i := slices.IndexFunc(p.Schedule, func(slot report.Slot) bool { return due[slot] }); i >= 0 {
		return nil, &table.Error{File: r.file, Err: fmt.Errorf("%d of the plan's %d runs are missing, first %v; make them, and enter one that crashed as not accepted",
			len(due), len(p.Schedule), p.Schedule[i])}
	}
	tasks := make(map[string]report.Task, len(p.Tasks))
	for _, task := range p.Tasks {
		if column := complete(&task, r.tasks[task.ID]); column != "" {
			return nil, &table.Error{File: r.file, Column: column, Err: fmt.Errorf("the plan says otherwise of task %.80q; keep the column as the schedule had it", task.ID)}
		}
		tasks[task.ID] = task
	}
	return tasks, nil
}
