package report

import (
	"slices"

	"github.com/replay/replay/model"
)

// A Claim is what live runs allow to be said.
type Claim string

// The claims.
const (
	ClaimSavings Claim = "savings"
	ClaimNone    Claim = "none"
)

// A Verdict says whether live runs show that an arm saves money at no real loss of
// quality.
type Verdict struct {
	Header
	Claim    Claim   `json:"claim"`   // savings only if every criterion passed against every baseline
	Outcome  Outcome `json:"outcome"` // the worst of those criteria
	Arm      string  `json:"arm"`
	MarginPP float64 `json:"margin_pp"`
	// PlanSHA256 names the plan to which the runs were held, if there was one.
	PlanSHA256 string `json:"plan_sha256,omitempty"`

	Comparisons []LiveComparison `json:"comparisons"`
	Arms        []LiveArm        `json:"arms"` // all that the table holds, judged or not
	Conduct     Conduct          `json:"conduct"`
	Notes       []Note           `json:"notes"`
	Provenance  Provenance       `json:"provenance"`
}

func (*Verdict) kind() string { return "live-verdict" }

// Judge gives the claim and the outcome that follow from the criteria.
func (v *Verdict) Judge() (Claim, Outcome) {
	var outcomes []Outcome
	for _, c := range v.Comparisons {
		for _, criterion := range c.Criteria {
			outcomes = append(outcomes, criterion.Outcome)
		}
	}
	switch {
	case slices.Contains(outcomes, Failed):
		return ClaimNone, Failed
	case len(outcomes) == 0 || slices.ContainsFunc(outcomes, func(o Outcome) bool { return o != Passed }):
		return ClaimNone, Lacking
	}
	return ClaimSavings, Passed
}

// A LiveComparison sets the arm against one baseline, over the tasks that both ran.
type LiveComparison struct {
	Baseline string `json:"baseline"`
	Contrast
	Criteria []Criterion `json:"criteria"`
	// Unpaired are the tasks that only one of the two ran, or that they ran with
	// different shares of cold and warm caches.
	Unpaired []string      `json:"unpaired_tasks"`
	Strata   []LiveStratum `json:"strata"`
	PerTask  []TaskResult  `json:"per_task"`
}

// The names of the criteria, in the order in which they are reported.
const (
	CriterionAcceptance = "acceptance"
	CriterionCost       = "cost"
	CriterionCritical   = "critical"
	CriterionConduct    = "conduct"
)

// A Criterion is one condition of a claim.
type Criterion struct {
	Name    string  `json:"name"`
	Outcome Outcome `json:"outcome"`
	Why     string  `json:"why"`
}

// A LiveStratum is a comparison over the runs that share a source, a difficulty or
// a cache condition. An empty value is none stated.
type LiveStratum struct {
	By    string `json:"by"`
	Value string `json:"value"`
	Contrast
	Losing bool `json:"losing"` // the arm was accepted less often, or cost more
}

// A TaskResult is how both arms did on one task.
type TaskResult struct {
	Task
	Pair
}

// A LiveArm is all the runs of one arm.
type LiveArm struct {
	Name string `json:"name"`
	Tally
	PerAcceptedUSD *model.USD `json:"usd_per_accepted"` // null if UNKNOWN, or if none was accepted
	// Measures are the optional columns that any run filled in. A pass counts as 1.
	Measures  []Measure `json:"measures"`
	LatencyMS *Latency  `json:"latency_ms"`
}

// A Measure is the mean of a column over the runs that state it.
type Measure struct {
	Name string  `json:"name"`
	Runs int64   `json:"runs"`
	Mean float64 `json:"mean"`
}

// Conduct is what the traces of the arm's runs show of its router.
type Conduct struct {
	Runs              int64      `json:"runs"`
	TracedRuns        int64      `json:"traced_runs"` // those whose session is in the traces
	SyntheticSessions int64      `json:"synthetic_sessions"`
	UnmarkedTurns     int64      `json:"unmarked_turns"` // turns that are estimated, since none was recorded
	MustBeZero        MustBeZero `json:"must_be_zero"`
	// Fallbacks counts, by stated reason, the requests that Jev left without a usable
	// answer. Unexplained are those with no reason.
	Fallbacks   map[string]int64 `json:"fallbacks"`
	Unexplained int64            `json:"unexplained_fallbacks"`
}

// Broken reports whether the router was seen to do what it must not.
func (c *Conduct) Broken() bool { return c.MustBeZero != MustBeZero{} || c.Unexplained > 0 }

func (v *Verdict) check(f *faults) {
	claim, outcome := v.Judge()
	equal(f, "claim", v.Claim, claim)
	equal(f, "outcome", v.Outcome, outcome)
	for _, arm := range v.Arms {
		arm.check(f, "arm "+arm.Name)
	}
	for i := range v.Comparisons {
		v.Comparisons[i].checkIn(f, v)
	}
	v.Provenance.check(f)
}

func (c *LiveComparison) checkIn(f *faults, v *Verdict) {
	where := v.Arm + " against " + c.Baseline
	pairs := make([]Pair, len(c.PerTask))
	for i, task := range c.PerTask {
		pairs[i] = task.Pair
	}
	c.check(f, where, pairs)

	strata := map[string]Pair{}
	for _, s := range c.Strata {
		strata[s.By] = strata[s.By].add(s.Pair)
	}
	for _, by := range []string{"source", "difficulty"} {
		if total, ok := strata[by]; ok {
			c.checkSum(f, where+", as the sum of its strata by "+by, total)
		}
	}

	quality, cost := c.Acceptance.CIPP, c.Cost.CIPct
	allowed := map[string]bool{
		CriterionAcceptance: quality != nil && quality[0] > v.MarginPP && len(c.Unpaired) == 0,
		CriterionCost:       cost != nil && cost[0] > 0 && c.Cost.SavingPct != nil,
		CriterionCritical:   !slices.ContainsFunc(c.PerTask, func(t TaskResult) bool { return t.Regressed() }),
		CriterionConduct:    !v.Conduct.Broken() && v.Conduct.TracedRuns == v.Conduct.Runs,
	}
	equal(f, where+": the number of criteria", len(c.Criteria), len(allowed))
	for _, criterion := range c.Criteria {
		if criterion.Outcome == Passed && !allowed[criterion.Name] {
			f.add("%s: criterion %s passed, but the figures do not bear it out", where, criterion.Name)
		}
	}
}

// Regressed reports whether the task is critical and the arm did worse on it.
func (t *TaskResult) Regressed() bool { return t.Critical != nil && *t.Critical && t.Gain() < 0 }
