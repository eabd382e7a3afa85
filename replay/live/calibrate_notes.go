package live

import (
	"slices"

	"github.com/replay/replay/model"
	"github.com/replay/replay/model/report"
)

// advisedTasks is the number of tasks from which the interval is known to hold.
const advisedTasks = 30

func (x *calibrator) notes(c *report.Calibration, refusals []string) (n report.Notes) {
	for _, refusal := range refusals {
		n.Warn("arm-left-out", "No curve was fitted where %s.", refusal)
	}
	if x.synthetic > 0 {
		n.Warn("synthetic", "%d of the runs' %d sessions are synthetic, so the curves are no evidence about real work.", x.synthetic, len(x.sessions))
	}
	for i := range c.Arms {
		arm := &c.Arms[i]
		if left := x.left[arm.Name]; len(arm.Excluded) > 0 {
			n.Warn("tasks-left-out", "%s: %s.", arm.Name, left)
		}
		if tasks := arm.Fit.Tasks; tasks < advisedTasks {
			n.Add("few-tasks", "%s rests on %d tasks. On public runs the forecast was typically off by 11%% from 10 tasks, 7%% from 30 and 4%% from 100.", arm.Name, tasks)
		}
		if arm.Live.LowerBound || arm.From.LowerBound {
			n.Add("lower-bound", "Some sessions were logged only in part, so their live costs are lower bounds. Fill in cost_usd from the bill to make them exact.")
		}
		x.noteRuns(&n, arm)
		x.noteStatedCosts(&n, arm)
	}
	n.Add("scope", "The curves hold for work like these tasks, done by this agent. Calibrate again when the agent, its prompts or the models change.")
	return n
}

// noteRuns warns of runs that were not made on the terms that the calibration freezes.
func (x *calibrator) noteRuns(n *report.Notes, arm *report.CalibratedArm) {
	if arm.Served == nil {
		return
	}
	spec := x.opts.Book.Lookup(arm.Served.Model)
	var otherEffort, otherPrice []string
	for _, task := range arm.Tasks {
		// A run that only states its cost is taken to be of the day of its pair.
		day := x.sessions[x.runs[x.opts.From][task.Task][0].session].day
		for _, row := range x.runs[arm.Name][task.Task] {
			if s := x.sessions[row.session]; s != nil && s.recordedOn.Model == arm.Served.Model && s.recordedOn != *arm.Served {
				otherEffort = append(otherEffort, task.Task)
			}
			if row.stated != nil && repriced(spec, day, x.opts.PricesAt) {
				otherPrice = append(otherPrice, task.Task)
			}
		}
	}
	if len(otherEffort) > 0 {
		n.Warn("other-effort", "%s is replayed on %s, but ran at another effort on %s. Name the effort that was run with --set base_effort=EFFORT.",
			arm.Name, *arm.Served, listTasks(slices.Compact(otherEffort)))
	}
	if len(otherPrice) > 0 {
		n.Warn("other-prices", "The price of %s changed between the runs of %s and %s, and the curve takes that for a change in work. Give the day of the runs with --prices-at.",
			spec.Name, count(len(slices.Compact(otherPrice)), "task"), x.opts.PricesAt)
	}
}

// repriced reports whether a model had other base rates on one day than on another.
func repriced(spec *model.Spec, day, other model.Date) bool {
	a, b := spec.PriceOn(day), spec.PriceOn(other)
	return a != nil && b != nil && report.Digest(a.Rates) != report.Digest(b.Rates)
}

// noteStatedCosts warns of runs whose stated cost is far from what their session comes
// to. The bill is then on other terms than the price book, such as a discount.
func (x *calibrator) noteStatedCosts(n *report.Notes, arm *report.CalibratedArm) {
	var differing []string
	for _, task := range arm.Tasks {
		for _, row := range slices.Concat(x.runs[x.opts.From][task.Task], x.runs[arm.Name][task.Task]) {
			s := x.sessions[row.session]
			if row.stated == nil || s == nil {
				continue
			}
			// A bill may well be above a session that was logged only in part.
			gap, tolerated := row.stated.Sub(s.asServed.Known).Float(), billTolerance*s.asServed.Known.Float()
			if gap < -tolerated || gap > tolerated && s.asServed.UnknownCalls == 0 {
				differing = append(differing, task.Task)
			}
		}
	}
	if len(differing) > 0 {
		n.Warn("cost-differs", "On %s, cost_usd is over 5%% away from what the run's session comes to, and the curve of %s may take that for a change in work. If you pay other rates, pass them with --prices.",
			listTasks(slices.Compact(differing)), arm.Name)
	}
}
