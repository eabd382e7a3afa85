package live

import (
	"maps"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/replay/replay/model/report"
)

// An experiment is the runs, with all that is known of them.
type experiment struct {
	*evidence
	opts  *Options
	tasks map[string]report.Task
	byArm map[string][]*run
}

// pairs adds up the runs of the arm and of a baseline, by a key and then by task.
func (x *experiment) pairs(baseline string, key func(*run) string) map[string]map[string]report.Pair {
	groups := map[string]map[string]report.Pair{}
	for _, row := range slices.Concat(x.byArm[x.opts.Arm], x.byArm[baseline]) {
		k := key(row)
		if groups[k] == nil {
			groups[k] = map[string]report.Pair{}
		}
		pair := groups[k][row.Task]
		if row.Arm == baseline {
			pair.BaselineRuns = pair.BaselineRuns.Add(x.tally(row))
		} else {
			pair.ArmRuns = pair.ArmRuns.Add(x.tally(row))
		}
		groups[k][row.Task] = pair
	}
	return groups
}

func ranBoth(p report.Pair) bool { return p.ArmRuns.Runs > 0 && p.BaselineRuns.Runs > 0 }

// paired lists the tasks that both arms ran. They are in order of name, so that the order
// of rows changes no interval.
func paired(byTask map[string]report.Pair) (pairs []report.Pair) {
	for _, task := range slices.Sorted(maps.Keys(byTask)) {
		if ranBoth(byTask[task]) {
			pairs = append(pairs, byTask[task])
		}
	}
	return pairs
}

func (x *experiment) compare(baseline string) report.LiveComparison {
	byTask := x.pairs(baseline, func(*run) string { return "" })[""]
	byCache := x.pairs(baseline, func(row *run) string { return row.Cache })
	c := report.LiveComparison{
		Baseline: baseline, Contrast: contrast(paired(byTask), x.opts.Seed),
		Unpaired: []string{}, PerTask: []report.TaskResult{},
	}
	for _, task := range slices.Sorted(maps.Keys(byTask)) {
		whole := byTask[task]
		if ranBoth(whole) {
			c.PerTask = append(c.PerTask, report.TaskResult{Task: x.tasks[task], Pair: whole})
		}
		// An arm that ran warm more often than its baseline would look cheaper for that alone.
		lopsided := func(cache string) bool {
			part := byCache[cache][task]
			return part.ArmRuns.Runs*whole.BaselineRuns.Runs != part.BaselineRuns.Runs*whole.ArmRuns.Runs
		}
		if !ranBoth(whole) || slices.ContainsFunc(caches, lopsided) {
			c.Unpaired = append(c.Unpaired, task)
		}
	}
	c.Strata = []report.LiveStratum{}
	x.addStrata(&c, "source", x.pairs(baseline, func(row *run) string { return x.tasks[row.Task].Source }))
	x.addStrata(&c, "difficulty", x.pairs(baseline, func(row *run) string { return x.tasks[row.Task].Difficulty }))
	x.addStrata(&c, "cache", byCache)
	c.Criteria = x.criteria(&c)
	return c
}

// addStrata adds a stratum for each group, unless no run states what they are grouped by.
func (x *experiment) addStrata(c *report.LiveComparison, by string, groups map[string]map[string]report.Pair) {
	if len(groups) == 1 && groups[""] != nil {
		return
	}
	for _, value := range slices.Sorted(maps.Keys(groups)) {
		pairs := paired(groups[value])
		if len(pairs) == 0 {
			continue
		}
		s := report.LiveStratum{By: by, Value: value, Contrast: contrast(pairs, x.opts.Seed)}
		s.Losing = *s.Acceptance.DeltaPP < 0 || s.Cost.PricedSavingPct != nil && *s.Cost.PricedSavingPct < 0
		c.Strata = append(c.Strata, s)
	}
}

// describe adds up all the runs of one arm.
func (x *experiment) describe(name string) report.LiveArm {
	arm := report.LiveArm{Name: name, Measures: []report.Measure{}}
	var values [len(measures)][]float64
	var latencies []int64
	for _, row := range x.byArm[name] {
		arm.Tally = arm.Add(x.tally(row))
		for i, value := range row.measures {
			if value != nil {
				values[i] = append(values[i], *value)
			}
		}
		if row.latencyMS.Known() {
			latencies = append(latencies, row.latencyMS.Or(0))
		}
	}
	arm.PerAcceptedUSD = arm.PerAccepted()
	for i, stated := range values {
		slices.Sort(stated) // a sum of floats depends on its order
		if mean := report.Ratio(floats.Sum(stated), float64(len(stated))); mean != nil {
			arm.Measures = append(arm.Measures, report.Measure{Name: measures[i], Runs: int64(len(stated)), Mean: *mean})
		}
	}
	if n := len(latencies); n > 0 {
		slices.Sort(latencies)
		rank := func(percent int) int64 { return latencies[(n*percent+99)/100-1] }
		arm.LatencyMS = &report.Latency{Count: int64(n), P50: rank(50), P95: rank(95)}
	}
	return arm
}
