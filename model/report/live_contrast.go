package report

import (
	"github.com/shopspring/decimal"

	"github.com/replay/replay/model"
)

// A Tally adds up live runs.
type Tally struct {
	Runs        int64      `json:"runs"`
	Accepted    int64      `json:"accepted"`
	USD         *model.USD `json:"usd"`       // null if any run's cost is UNKNOWN
	KnownUSD    model.USD  `json:"known_usd"` // a lower bound, if USD is null
	UnknownRuns int64      `json:"unknown_runs"`
}

// Add gives the tally of the runs of both.
func (t Tally) Add(u Tally) Tally {
	total := Tally{
		Runs: t.Runs + u.Runs, Accepted: t.Accepted + u.Accepted, KnownUSD: t.KnownUSD.Add(u.KnownUSD),
		UnknownRuns: t.UnknownRuns + u.UnknownRuns,
	}
	total.USD = model.Cost{Known: total.KnownUSD, Unknown: total.UnknownRuns > 0}.Exact()
	return total
}

// PerRun gives the mean known cost of a run, in dollars.
func (t Tally) PerRun() float64 { return t.KnownUSD.Float() / float64(max(1, t.Runs)) }

// PerAccepted gives the cost of all runs over the number accepted, to nine places.
// It is nil if that cost is UNKNOWN or none was accepted.
func (t Tally) PerAccepted() *model.USD {
	if t.UnknownRuns > 0 || t.Accepted == 0 {
		return nil
	}
	return new(model.USDOf(t.KnownUSD.Decimal().DivRound(decimal.NewFromInt(t.Accepted), 9)))
}

func (t Tally) rate() float64 { return float64(t.Accepted) / float64(max(1, t.Runs)) }

// A Pair is the runs of an arm and of a baseline on the same tasks.
type Pair struct {
	ArmRuns      Tally `json:"arm_runs"`
	BaselineRuns Tally `json:"baseline_runs"`
}

// Gain gives the arm's share of accepted runs less the baseline's, from -1 to 1.
func (p Pair) Gain() float64 { return p.ArmRuns.rate() - p.BaselineRuns.rate() }

// Priced reports whether the cost of every run is known.
func (p Pair) Priced() bool { return p.ArmRuns.UnknownRuns+p.BaselineRuns.UnknownRuns == 0 }

func (p Pair) add(q Pair) Pair {
	return Pair{p.ArmRuns.Add(q.ArmRuns), p.BaselineRuns.Add(q.BaselineRuns)}
}

// A Contrast compares two arms over some tasks. Each task weighs the same, however
// often it was run.
type Contrast struct {
	Tasks      int        `json:"tasks"`
	Acceptance Acceptance `json:"acceptance"`
	Cost       LiveCost   `json:"cost"`
	Pair
}

// Acceptance is the share of runs whose work was accepted.
type Acceptance struct {
	ArmPct      *float64    `json:"arm_pct"`
	BaselinePct *float64    `json:"baseline_pct"`
	DeltaPP     *float64    `json:"delta_pp"` // the arm's less the baseline's, in points
	CIPP        *[2]float64 `json:"ci_pp"`
}

// LiveCost is the saving that live runs showed, as a share of the baseline's cost.
type LiveCost struct {
	SavingPct *float64    `json:"saving_pct"` // null if any cost is UNKNOWN
	CIPct     *[2]float64 `json:"ci_pct"`     // likewise, and below 10 tasks
	// PricedTasks have no UNKNOWN cost, and PricedSavingPct is the saving on those alone.
	PricedTasks     int      `json:"priced_tasks"`
	PricedSavingPct *float64 `json:"priced_saving_pct"`

	ArmPerAcceptedUSD      *model.USD `json:"arm_usd_per_accepted"`
	BaselinePerAcceptedUSD *model.USD `json:"baseline_usd_per_accepted"`
}

// NewContrast works out all but the intervals, from a pair for each task.
func NewContrast(tasks []Pair) Contrast {
	none := Tally{USD: new(model.USD)}
	c := Contrast{Tasks: len(tasks), Pair: Pair{none, none}}
	var armRate, baselineRate, armCost, baselineCost float64
	for _, task := range tasks {
		c.Pair = c.add(task)
		armRate, baselineRate = armRate+task.ArmRuns.rate(), baselineRate+task.BaselineRuns.rate()
		if task.Priced() {
			c.Cost.PricedTasks++
			armCost, baselineCost = armCost+task.ArmRuns.PerRun(), baselineCost+task.BaselineRuns.PerRun()
		}
	}
	n := float64(len(tasks))
	c.Acceptance = Acceptance{
		ArmPct: Percent(armRate, n), BaselinePct: Percent(baselineRate, n), DeltaPP: Percent(armRate-baselineRate, n),
	}
	if c.Cost.PricedSavingPct = Percent(baselineCost-armCost, baselineCost); c.Priced() {
		c.Cost.SavingPct = c.Cost.PricedSavingPct
	}
	c.Cost.ArmPerAcceptedUSD, c.Cost.BaselinePerAcceptedUSD = c.ArmRuns.PerAccepted(), c.BaselineRuns.PerAccepted()
	return c
}

func (c *Contrast) check(f *faults, where string, tasks []Pair) {
	want := NewContrast(tasks)
	equal(f, where+": tasks", c.Tasks, want.Tasks)
	c.checkSum(f, where+", as the sum of its tasks", want.Pair)
	f.percent(where+": delta_pp", c.Acceptance.DeltaPP, want.Acceptance.DeltaPP)
	f.percent(where+": saving_pct", c.Cost.SavingPct, want.Cost.SavingPct)
	c.ArmRuns.check(f, where+": arm_runs")
	c.BaselineRuns.check(f, where+": baseline_runs")
}

func (p Pair) checkSum(f *faults, where string, sum Pair) {
	p.ArmRuns.checkSum(f, where+": arm_runs", sum.ArmRuns)
	p.BaselineRuns.checkSum(f, where+": baseline_runs", sum.BaselineRuns)
}

func (t Tally) checkSum(f *faults, where string, sum Tally) {
	equal(f, where+": runs", t.Runs, sum.Runs)
	equal(f, where+": accepted", t.Accepted, sum.Accepted)
	equal(f, where+": known_usd", t.KnownUSD, sum.KnownUSD)
	equal(f, where+": unknown_runs", t.UnknownRuns, sum.UnknownRuns)
}

func (t Tally) check(f *faults, where string) {
	(&ArmCost{USD: t.USD, KnownUSD: t.KnownUSD, UnknownCalls: t.UnknownRuns}).check(f, where)
}
