package live

import (
	"maps"
	"math"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/replay/replay/model/report"
	"github.com/replay/replay/replay/internal/evidence"
)

// An experiment is the runs, with all that is known of them.
type experiment struct {
	*traced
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

// Quantiles of the normal distribution: for an interval of 95%, and a power of 80%.
const zInterval, zPower = 1.959964, 0.841621

// tasksNeeded gives the tasks with which an arm as good as its baseline clears the margin
// four times in five.
func tasksNeeded(marginPP, disagreePct float64) *int {
	const z = zInterval + zPower
	needed := math.Ceil(z * z * 100 * disagreePct / (marginPP * marginPP))
	if needed > math.MaxInt32 {
		return nil
	}
	// However seldom the arms disagree, the score bound takes this many to clear the
	// margin once it is rounded.
	flawless := math.Ceil(zInterval * zInterval * (100/max(-marginPP-0.005, 0.005) - 1))
	return new(int(max(needed, flawless, evidence.MinUnits)))
}

// contrast compares two arms, given a pair for each task.
func contrast(tasks []report.Pair, seed uint64) report.Contrast {
	c := report.NewContrast(tasks)
	if len(tasks) == 0 {
		return c
	}
	gains, costs := make([]float64, len(tasks)), make([]evidence.UnitCosts, len(tasks))
	for i, task := range tasks {
		gains[i], costs[i] = task.Gain(), evidence.UnitCosts{Arm: task.ArmRuns.PerRun(), Baseline: task.BaselineRuns.PerRun()}
	}
	// A bootstrap sees no doubt in tasks that all agree, and the score interval does.
	bootLo, bootHi := bootstrapInterval(gains, seed)
	scoreLo, scoreHi := scoreInterval(gains)
	c.Acceptance.CIPP = &[2]float64{*report.Percent(min(bootLo, scoreLo), 1), *report.Percent(max(bootHi, scoreHi), 1)}
	if c.Priced() {
		c.Cost.CIPct = evidence.SavingInterval(costs, seed)
	}
	return c
}

// bootstrapInterval gives the 95% percentile interval of a mean.
func bootstrapInterval(values []float64, seed uint64) (lo, hi float64) {
	const replicates, tail = 1999, 50
	random := rand.New(rand.NewPCG(seed, 1))
	sums := make([]float64, replicates)
	for i := range sums {
		for range values {
			sums[i] += values[random.IntN(len(values))]
		}
	}
	slices.Sort(sums)
	n := float64(len(values))
	return sums[tail-1] / n, sums[replicates-tail] / n
}

// scoreInterval gives Tango's 95% interval for a difference of paired proportions. A task
// that was repeated counts as that fraction of a win or a loss, which varies less than a
// whole one does, so the interval errs on the wide side.
func scoreInterval(gains []float64) (lo, hi float64) {
	var wins, losses float64
	for _, gain := range gains {
		wins, losses = wins+max(0, gain), losses+max(0, -gain)
	}
	n := float64(len(gains))
	return scoreBound(wins, losses, n), -scoreBound(losses, wins, n)
}

// scoreBound finds, by bisection, the lowest difference that the score test does not reject.
func scoreBound(wins, losses, n float64) float64 {
	rejected, kept := -1.0, (wins-losses)/n
	for range 50 {
		d := (rejected + kept) / 2
		// lose is the likeliest chance of a loss, were d the true difference.
		b := (2*n-wins+losses)*d - wins - losses
		lose := (math.Sqrt(max(0, b*b+8*n*losses*d*(1-d))) - b) / (4 * n)
		if wins-losses-n*d > zInterval*math.Sqrt(max(0, n*(2*lose+d*(1-d)))) {
			rejected = d
		} else {
			kept = d
		}
	}
	return rejected
}
