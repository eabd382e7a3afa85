package live

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"

	"github.com/replay/replay/model"
	"github.com/replay/replay/model/policy"
	"github.com/replay/replay/model/report"
	"github.com/replay/replay/replay"
)

// Options say what to judge. The zero value sets the default policy's arm against both
// fixed ones.
type Options struct {
	replay.Options // by which sessions are priced; a run's session is always counted whole

	Arm       string   // empty is the plan's, or the policy's name
	Baselines []string // none is the plan's, or fixed-strong and fixed-balanced
	// MarginPP is the tolerated difference in acceptance, in points from -100 to 0.
	// Nil is the plan's, or -5.
	MarginPP *float64
	// Policy tells which calls are routed and which effort is stale. Nil is the plan's,
	// or the default one.
	Policy *policy.Policy
	// Plan, if set, is the sealed plan to which the runs are held. Its seed stands in
	// for Seed.
	Plan *report.Plan
	// Traces hold the sessions that the runs name, and are read twice. Without them
	// there is no claim.
	Traces model.Source
	Seed   uint64
}

// Judge says whether the runs show savings at no loss of quality beyond the margin.
func Judge(ctx context.Context, runs *Runs, opts Options) (*report.Verdict, error) {
	tasks, err := opts.resolve(runs)
	if err != nil {
		return nil, err
	}
	seen, err := examine(ctx, runs, &opts)
	if err != nil {
		return nil, err
	}
	v := &report.Verdict{Arm: opts.Arm, MarginPP: *opts.MarginPP, Conduct: seen.conduct, Provenance: seen.provenance}
	v.Provenance.Seed, v.Provenance.PricesAt = opts.Seed, "recorded"
	if opts.Plan != nil {
		v.PlanSHA256 = opts.Plan.SHA256
	}
	x := &experiment{traced: seen, opts: &opts, tasks: tasks, byArm: map[string][]*run{}}
	for i := range runs.rows {
		row := &runs.rows[i]
		x.byArm[row.Arm] = append(x.byArm[row.Arm], row)
	}
	for _, baseline := range opts.Baselines {
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		v.Comparisons = append(v.Comparisons, x.compare(baseline))
	}
	for _, name := range runs.arms() {
		v.Arms = append(v.Arms, x.describe(name))
	}
	v.Claim, v.Outcome = v.Judge()
	v.Notes = append(x.notes(v), opts.Input.Notes...)
	return v, nil
}

// resolve fills in the defaults, holds the runs to the plan, and gives the tasks by name.
func (o *Options) resolve(runs *Runs) (tasks map[string]report.Task, err error) {
	o.Options, tasks = o.WithDefaults(), runs.tasks
	o.Since, o.Until = 0, 0
	if o.Plan != nil {
		if err := o.adoptPlan(); err != nil {
			return nil, err
		}
		if tasks, err = runs.matchPlan(o.Plan); err != nil {
			return nil, err
		}
		if o.Traces != nil {
			if err := o.checkPrices(); err != nil {
				return nil, err
			}
		}
	}
	points, err := margin(o.MarginPP)
	if err != nil {
		return nil, err
	}
	if o.MarginPP = &points; o.Policy == nil {
		p, err := policy.Builtin(policy.Default)
		if err != nil {
			return nil, err
		}
		o.Policy = &p
	}
	return tasks, o.chooseArms(runs)
}

func (o *Options) chooseArms(runs *Runs) error {
	arms := runs.arms()
	if o.Arm = cmp.Or(o.Arm, o.Policy.Name); !slices.Contains(arms, o.Arm) {
		return fmt.Errorf("%s: %w; name the arm on trial with --arm",
			runs.file, &model.UnknownNameError{What: "arm", Name: o.Arm, Valid: arms})
	}
	if len(o.Baselines) == 0 {
		o.Baselines = slices.DeleteFunc([]string{report.FixedStrong, report.FixedBalanced}, func(name string) bool {
			return name == o.Arm
		})
	}
	if err := checkBaselines(o.Arm, o.Baselines); err != nil {
		return err
	}
	others := slices.DeleteFunc(arms, func(name string) bool { return name == o.Arm })
	for _, name := range o.Baselines {
		if !slices.Contains(others, name) {
			return fmt.Errorf("%s: %w; name each baseline that was run with --baseline",
				runs.file, &model.UnknownNameError{What: "baseline", Name: name, Valid: others})
		}
	}
	return nil
}

// billTolerance is the share by which a stated cost may differ from its session's, unremarked.
const billTolerance = 0.05

func (x *experiment) notes(v *report.Verdict) (n report.Notes) {
	x.noteRuns(&n)
	for _, c := range v.Comparisons {
		var losing []string
		for _, s := range c.Strata {
			if s.Losing {
				losing = append(losing, s.By+" "+cmp.Or(s.Value, "not stated"))
			}
			if s.By == "source" && s.Value == model.Synthetic {
				n.Add("synthetic-tasks", "%d of %d tasks are synthetic. They may say little about real work.", s.Tasks, c.Tasks)
			}
		}
		if len(losing) > 0 {
			n.Add("losing-strata", "Against %s the arm was accepted less often, or cost more, on: %s.",
				c.Baseline, list(losing))
		}
	}
	if !slices.Contains(x.opts.Baselines, report.FixedBalanced) &&
		slices.Contains(x.opts.Baselines, report.FixedStrong) && x.opts.Arm != report.FixedBalanced {
		n.Add("one-baseline", "The arm was not set against %s, "+
			"so its saving may be only that of avoiding the dearest model.", report.FixedBalanced)
	}
	switch plan := x.opts.Plan; {
	case plan != nil && plan.Subject != x.opts.Arm:
		n.Warn("other-arm", "The plan put %s on trial, not %s. "+
			"An arm that is picked once the results are known earns a false claim more often.", plan.Subject, x.opts.Arm)
	case plan == nil:
		n.Add("no-plan", "No plan was given, so nothing shows that the margin and the tasks were chosen before the "+
			"results were seen.")
	}
	return n
}

// noteRuns warns of rows that are at odds with themselves or with the traces.
func (x *experiment) noteRuns(n *report.Notes) {
	var unpriced, absent, partial, differing, doubtful []string
	for _, arm := range append([]string{x.opts.Arm}, x.opts.Baselines...) {
		for _, row := range x.byArm[arm] {
			switch cost, traced := x.costs[row.session]; {
			case row.stated == nil && row.session == "":
				unpriced = append(unpriced, row.Task)
			case row.session != "" && !traced && (row.stated == nil || x.opts.Traces != nil):
				absent = append(absent, row.session)
			case row.stated == nil && cost.Unknown:
				partial = append(partial, row.session)
			case row.stated != nil && traced && !cost.Unknown &&
				math.Abs(row.stated.Sub(cost.Known).Float()) > billTolerance*cost.Known.Float():
				differing = append(differing, row.session)
			}
			if tests := row.measures[hiddenTests]; row.accepted && tests != nil && *tests == 0 {
				doubtful = append(doubtful, row.Task)
			}
		}
	}
	warn := func(code string, names []string, format string) {
		if runs := len(names); runs > 0 {
			slices.Sort(names)
			n.Warn(code, format, count(runs, "run"), list(slices.Compact(names)))
		}
	}
	warn("no-cost", unpriced, "The cost of %s is UNKNOWN, for want of a cost_usd or a session. See: %s.")
	warn("no-session", absent, "No trace was found for %s. Pass the traces of: %s.")
	warn("unknown", partial, "The traces give only a lower bound for %s. "+
		"Fill in cost_usd from the bill, or replay these sessions to see why: %s.")
	warn("cost-differs", differing, "For %s cost_usd was used, though it is over 5%% away from what the session comes to: %s.")
	warn("accepted-but-failed", doubtful, "Hidden tests failed on %s marked as accepted. See: %s.")
}
