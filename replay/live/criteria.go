package live

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/replay/replay/model/report"
	"github.com/replay/replay/replay/internal/evidence"
)

// criteria judges the conditions of a claim. One fails if what was observed is itself on
// the wrong side, and lacks evidence if it is on the right side but unproven.
func (x *experiment) criteria(c *report.LiveComparison) (criteria []report.Criterion) {
	for _, criterion := range []struct {
		name  string
		judge func(*report.LiveComparison) (report.Outcome, string)
	}{
		{report.CriterionAcceptance, x.judgeAcceptance},
		{report.CriterionCost, judgeCost},
		{report.CriterionCritical, x.judgeCritical},
		{report.CriterionConduct, x.judgeConduct},
	} {
		outcome, why := criterion.judge(c)
		criteria = append(criteria, report.Criterion{Name: criterion.name, Outcome: outcome, Why: why})
	}
	return criteria
}

func (x *experiment) judgeAcceptance(c *report.LiveComparison) (report.Outcome, string) {
	margin, a := *x.opts.MarginPP, c.Acceptance
	switch {
	case c.Tasks == 0:
		return report.Lacking, "no task was run under both arms"
	case *a.DeltaPP < 0 && *a.DeltaPP <= margin:
		return report.Failed, report.Sprintf("acceptance is %v points lower, which is not within the margin of %v",
			-*a.DeltaPP, margin)
	case len(c.Unpaired) > 0:
		return report.Lacking, "the two arms were not run alike on " + listTasks(c.Unpaired)
	case a.CIPP[0] <= margin:
		return report.Lacking, report.Sprintf("with %s the difference could be as low as %v points, "+
			"and the margin is %v", count(c.Tasks, "task"), a.CIPP[0], margin)
	}
	return report.Passed, report.Sprintf("the lower bound of %v points is above the margin of %v", a.CIPP[0], margin)
}

func judgeCost(c *report.LiveComparison) (report.Outcome, string) {
	switch cost := c.Cost; {
	case c.Tasks == 0:
		return report.Lacking, "no task was run under both arms"
	case !c.Priced():
		return report.Lacking, "the cost of " + count(c.ArmRuns.UnknownRuns+c.BaselineRuns.UnknownRuns, "run") + " is UNKNOWN"
	case cost.SavingPct == nil:
		return report.Failed, "the baseline cost nothing, so nothing can be saved"
	case *cost.SavingPct == 0:
		return report.Failed, "the arm cost as much as the baseline"
	case *cost.SavingPct < 0:
		return report.Failed, report.Sprintf("the arm cost %v%% more", -*cost.SavingPct) + thoughLessPerAccepted(cost)
	case cost.CIPct == nil:
		return report.Lacking, report.Sprintf("an interval of the saving takes %d tasks, not %d", evidence.MinUnits, c.Tasks)
	case cost.CIPct[0] <= 0:
		return report.Lacking, report.Sprintf("the saving could be as low as %v%%", cost.CIPct[0])
	}
	return report.Passed, report.Sprintf("the saving's lower bound is %v%%, and every cost is known", c.Cost.CIPct[0])
}

// thoughLessPerAccepted completes the words "the arm cost 5% more", if the arm got so
// much more work accepted that each piece cost less.
func thoughLessPerAccepted(cost report.LiveCost) string {
	arm, baseline := cost.ArmPerAcceptedUSD, cost.BaselinePerAcceptedUSD
	if arm == nil || baseline == nil || !arm.Less(*baseline) {
		return ""
	}
	return report.Sprintf(" in total, though %v%% less for each accepted task",
		*report.Percent(baseline.Sub(*arm).Float(), baseline.Float()))
}

func (x *experiment) judgeCritical(c *report.LiveComparison) (report.Outcome, string) {
	critical := func(task string) bool { return x.tasks[task].Critical != nil && *x.tasks[task].Critical }
	var worse []string
	var held int
	for _, task := range c.PerTask {
		if task.Regressed() {
			worse = append(worse, task.ID)
		} else if critical(task.ID) {
			held++
		}
	}
	unpaired := slices.DeleteFunc(slices.Clone(c.Unpaired), func(task string) bool { return !critical(task) })
	switch {
	case len(worse) > 0:
		return report.Failed, "the arm was accepted less often on critical " + listTasks(worse)
	case !statesCritical(slices.Collect(maps.Values(x.tasks))):
		return report.Lacking, "the runs do not say which tasks are critical; fill in a column critical"
	case len(unpaired) > 0:
		return report.Lacking, "the two arms were not run alike on critical " + listTasks(unpaired)
	case held == 0:
		return report.Passed, "no task is marked critical"
	}
	return report.Passed, "no loss on " + count(held, "critical task")
}

func (x *experiment) judgeConduct(*report.LiveComparison) (report.Outcome, string) {
	switch c := &x.conduct; {
	case c.Broken():
		return report.Failed, "the arm's traces show " + listBreaches(c)
	case x.opts.Traces == nil:
		return report.Lacking, "no traces were given"
	case c.TracedRuns < c.Runs:
		return report.Lacking, report.Sprintf("the traces hold %d of the arm's %s; "+
			"name each run's session in a column session", c.TracedRuns, count(c.Runs, "run"))
	case c.SyntheticSessions > 0:
		return report.Lacking, "the arm's traces hold " + count(c.SyntheticSessions, "synthetic session") +
			", which no live router served"
	case c.UnmarkedTurns > 0:
		return report.Lacking, "the arm's traces hold calls with no turn, so a change inside a tool loop cannot be seen"
	}
	return report.Passed, "no model change in a tool loop or on a retry, no stale effort, and no fallback without a reason"
}

func listBreaches(c *report.Conduct) string {
	var found []string
	add := func(n int64, noun, rest string) {
		if n > 0 {
			found = append(found, count(n, noun)+" "+rest)
		}
	}
	add(c.MustBeZero.ChangesInToolLoop, "model change", "inside a tool loop")
	add(c.MustBeZero.ChangesOnRetry, "model change", "on a retry")
	add(c.MustBeZero.StaleEffort, "stale effort", "after a compaction")
	add(c.Unexplained, "fallback", "with no stated reason")
	return strings.Join(found, ", ")
}

func count[N int | int64](n N, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return report.Sprintf("%d %s", n, noun)
}

func listTasks(ids []string) string {
	if len(ids) == 1 {
		return "task " + list(ids)
	}
	return "tasks " + list(ids)
}

// list names the first few items, and counts the rest.
func list(items []string) string {
	const most = 5
	var shown []string
	for _, item := range items[:min(most, len(items))] {
		shown = append(shown, fmt.Sprintf("%.80s", item))
	}
	if len(items) > most {
		return report.Sprintf("%s and %d more", strings.Join(shown, ", "), len(items)-most)
	}
	return strings.Join(shown, ", ")
}
