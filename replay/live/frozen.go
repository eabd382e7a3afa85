package live

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/replay/replay/model"
	"github.com/replay/replay/model/report"
	"github.com/replay/replay/model/table"
	"github.com/replay/replay/pricebook"
	"github.com/replay/replay/replay/internal/evidence"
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
	at := slices.IndexFunc(p.Provenance.Policies, func(f report.Policy) bool { return f.Name == o.Arm })
	stored := p.Provenance.Policies[max(0, at)]
	planned, err := evidence.FrozenPolicy(stored)
	if err != nil {
		return fmt.Errorf("the plan's policy: %w", err)
	}
	if o.Policy != nil && !evidence.SameSettings(o.Policy.Settings(), planned.Settings()) {
		return fmt.Errorf("the policy is not %s as the plan froze it; leave out --policy and --set", stored.Name)
	}
	o.MarginPP, o.Policy, o.Seed = &p.MarginPP, &planned, p.Provenance.Seed
	return o.adoptArms()
}

// adoptArms takes the arm on trial and its baselines from the plan.
func (o *Options) adoptArms() error {
	o.Arm = cmp.Or(o.Arm, o.Plan.Subject)
	if len(o.Plan.Baselines) == 0 {
		return nil
	}
	planned := slices.DeleteFunc(slices.Clone(o.Plan.Baselines), func(name string) bool { return name == o.Arm })
	switch {
	case len(planned) == 0:
		return fmt.Errorf("the plan froze %s as its only baseline; leave out --arm", o.Arm)
	case len(o.Baselines) > 0 &&
		!slices.Equal(slices.Sorted(slices.Values(o.Baselines)), slices.Sorted(slices.Values(planned))):
		return fmt.Errorf("the plan froze the baselines %s; leave out --baseline", strings.Join(planned, ", "))
	}
	o.Baselines = planned
	return nil
}

// checkPrices refuses to price sessions on other terms than the plan froze. A book may
// have grown since: only the rates of the plan's own day are compared.
func (o *Options) checkPrices() error {
	planned := &o.Plan.Provenance
	assumptions, err := evidence.FrozenAssumptions(planned)
	if err != nil {
		return fmt.Errorf("the plan's assumptions: %w", err)
	}
	if !evidence.SameSettings(assumptions.Settings(), o.Assumptions.Settings()) {
		return errors.New("the assumptions are not those that the plan froze; pass the same --assume flags as to the plan")
	}
	var day model.Date
	if planned.PricesAt == "recorded" {
		day = o.PricesAt
	} else if err := day.UnmarshalText([]byte(planned.PricesAt)); err != nil {
		return fmt.Errorf("the plan's prices_at: %w", err)
	}
	for _, spec := range planned.Prices {
		if spec != nil && !sameRates(spec, o.Book.Lookup(spec.Name), day) {
			return fmt.Errorf("the rates of %s are not those that the plan froze; "+
				"pass the same --prices files as to the plan", spec.Name)
		}
	}
	return nil
}

// sameRates reports whether a model is priced on a day as the plan froze it. The
// current spec is nil if the model is not listed.
func sameRates(planned, current *model.Spec, day model.Date) bool {
	was := planned.PriceOn(day)
	if current == nil || current.PriceOn(day) == nil || was == nil {
		return was == nil && (current == nil || current.PriceOn(day) == nil)
	}
	now := current.PriceOn(day)
	// The built-in book may learn of further bands and hours from one release to the
	// next, which is no choice of the experimenter's.
	if builtin := pricebook.Builtin().Lookup(current.Name); current == builtin && was.Source == now.Source {
		return report.Digest(was.Rates) == report.Digest(now.Rates)
	}
	return ratesDigest(was) == ratesDigest(now)
}

func ratesDigest(p *model.Price) string {
	rates := map[string]any{"rates": p.Rates, "bands": p.Bands()}
	if p.Hourly() {
		rates["hours"] = p.Terms.Hours
	}
	return report.Digest(rates)
}

// matchPlan refuses runs that are not exactly those of the plan. It gives the tasks, as the
// plan and the table together describe them.
func (r *Runs) matchPlan(p *report.Plan) (map[string]report.Task, error) {
	due := make(map[report.Slot]bool, len(p.Schedule))
	for _, slot := range p.Schedule {
		due[slot] = true
	}
	for i := range r.rows {
		row := &r.rows[i]
		if !due[row.Slot] {
			return nil, &table.Error{File: r.file, Line: row.line,
				Err: fmt.Errorf("the plan has no run with %v; "+
					"keep the schedule's task, arm, repeat and cache columns as they were", row.Slot)}
		}
		delete(due, row.Slot)
	}
	if i := slices.IndexFunc(p.Schedule, func(slot report.Slot) bool { return due[slot] }); i >= 0 {
		return nil, &table.Error{File: r.file, Err: fmt.Errorf("%d of the plan's %d runs are missing, first %v; "+
			"make them, and enter one that crashed as not accepted",
			len(due), len(p.Schedule), p.Schedule[i])}
	}
	tasks := make(map[string]report.Task, len(p.Tasks))
	for _, task := range p.Tasks {
		if column := complete(&task, r.tasks[task.ID]); column != "" {
			return nil, &table.Error{
				File: r.file, Column: column,
				Err: fmt.Errorf("the plan says otherwise of task %.80q; keep the column as the schedule had it", task.ID),
			}
		}
		tasks[task.ID] = task
	}
	return tasks, nil
}
