package live

import (
	"math"
	"math/rand/v2"
	"slices"

	"github.com/replay/replay/model/report"
	"github.com/replay/replay/replay/internal/stats"
)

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
	return new(int(max(needed, flawless, stats.MinUnits)))
}

// contrast compares two arms, given a pair for each task.
func contrast(tasks []report.Pair, seed uint64) report.Contrast {
	c := report.NewContrast(tasks)
	if len(tasks) == 0 {
		return c
	}
	gains, costs := make([]float64, len(tasks)), make([]stats.Pair, len(tasks))
	for i, task := range tasks {
		gains[i], costs[i] = task.Gain(), stats.Pair{Arm: task.ArmRuns.PerRun(), Baseline: task.BaselineRuns.PerRun()}
	}
	// A bootstrap sees no doubt in tasks that all agree, and the score interval does.
	bootLo, bootHi := bootstrapInterval(gains, seed)
	scoreLo, scoreHi := scoreInterval(gains)
	c.Acceptance.CIPP = &[2]float64{*report.Percent(min(bootLo, scoreLo), 1), *report.Percent(max(bootHi, scoreHi), 1)}
	if c.Priced() {
		c.Cost.CIPct = stats.SavingInterval(costs, seed)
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
