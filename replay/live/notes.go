package live

import (
	"cmp"
	"math"
	"slices"

	"github.com/replay/replay/model"
	"github.com/replay/replay/model/report"
)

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
			n.Add("losing-strata", "Against %s the arm was accepted less often, or cost more, on: %s.", c.Baseline, list(losing))
		}
	}
	if !slices.Contains(x.opts.Baselines, report.FixedBalanced) && slices.Contains(x.opts.Baselines, report.FixedStrong) && x.opts.Arm != report.FixedBalanced {
		n.Add("one-baseline", "The arm was not set against %s, so its saving may be only that of avoiding the dearest model.", report.FixedBalanced)
	}
	switch plan := x.opts.Plan; {
	case plan != nil && plan.Subject != x.opts.Arm:
		n.Warn("other-arm", "The plan put %s on trial, not %s. An arm that is picked once the results are known earns a false claim more often.", plan.Subject, x.opts.Arm)
	case plan == nil:
		n.Add("no-plan", "No plan was given, so nothing shows that the margin and the tasks were chosen before the results were seen.")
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
			case row.stated != nil && traced && !cost.Unknown && math.Abs(row.stated.Sub(cost.Known).Float()) > billTolerance*cost.Known.Float():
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
	warn("unknown", partial, "The traces give only a lower bound for %s. Fill in cost_usd from the bill, or replay these sessions to see why: %s.")
	warn("cost-differs", differing, "For %s cost_usd was used, though it is over 5%% away from what the session comes to: %s.")
	warn("accepted-but-failed", doubtful, "Hidden tests failed on %s marked as accepted. See: %s.")
}
