package report

import (
	"maps"
	"slices"
	"strings"

	"github.com/replay/replay/model/decision"
	"github.com/replay/replay/model/policy"
)

// Decisions is the result of replaying a decision router's recorded answers. It holds all
// that it was made from, so that Verify can replay it. Its rates are unrounded fractions.
type Decisions struct {
	Header
	// DecisionRun is the first recording under the first policy.
	DecisionRun
	Others []DecisionRun `json:"others,omitempty"`
	Findings
	Sweep *ThresholdSweep `json:"sweep,omitempty"` // of the first run
	Notes []Note          `json:"notes"`

	Dataset       []decision.Item `json:"dataset"`
	DatasetSHA256 string          `json:"dataset_sha256"`
	Files         []File          `json:"files"`
}

func (*Decisions) kind() string { return "decisions" }

// Runs gives the first run and the others.
func (d *Decisions) Runs() []*DecisionRun {
	runs := []*DecisionRun{&d.DecisionRun}
	for i := range d.Others {
		runs = append(runs, &d.Others[i])
	}
	return runs
}

// Findings are what the runs show together.
type Findings struct {
	Comparisons []CaseComparison `json:"comparisons,omitempty"` // of each other run with the first
	Spread      *decision.Spread `json:"spread,omitempty"`      // if several runs share one policy
	Check       *Check           `json:"check,omitempty"`       // if any case is gated
	// TestSetReused is set if a policy was written, or a sweep's point chosen, with the
	// test cases in view.
	TestSetReused bool `json:"test_set_reused"`
}

// A CaseComparison sets a run against the first, case by case.
type CaseComparison struct {
	Run      string `json:"run"`
	Baseline string `json:"baseline"`
	decision.Change
}

// A DecisionRun is one recording under one policy.
type DecisionRun struct {
	Name string `json:"name"`
	DecisionSummary
	Policy    Policy         `json:"policy"`
	Recording decision.Setup `json:"recording"`
	// Prices are those of the models that answered with no cost of their own.
	Prices   decision.Tariff `json:"prices"`
	PricesAt string          `json:"prices_at"`
	Cases    []DecidedCase   `json:"cases"` // in the order of the dataset

	PolicySHA256    string `json:"policy_sha256"`
	CatalogueSHA256 string `json:"catalogue_sha256"`
	PricesSHA256    string `json:"prices_sha256"`
}

// A DecisionSummary is what follows from a run's cases.
type DecisionSummary struct {
	Metrics decision.Metrics `json:"metrics"`
	// The question router calls its categories branches, and has ByBranch for ByCategory.
	ByCategory  map[string]decision.Metrics         `json:"by_category,omitempty"`
	ByBranch    map[string]decision.Metrics         `json:"by_branch,omitempty"`
	BySplit     map[decision.Split]decision.Metrics `json:"by_split"`
	Baselines   []DecisionBaseline                  `json:"baselines,omitempty"`
	Calibration []decision.Calibration              `json:"calibration"`
	FailedGates []string                            `json:"failed_gates"` // ids of cases
	Models      []string                            `json:"models"`       // the ids that were returned
}

// A DecisionBaseline is a simpler gate on the same cases.
type DecisionBaseline struct {
	Name    string                              `json:"name"`
	Metrics decision.Metrics                    `json:"metrics"`
	BySplit map[decision.Split]decision.Metrics `json:"by_split"`
	Policy  decision.Change                     `json:"policy"` // what the run's policy fixes and breaks
}

// A DecidedCase is an outcome, with all the calls that were recorded for it.
type DecidedCase struct {
	ID string `json:"id"`
	decision.Outcome
	RecordedLatencyMS *float64        `json:"recorded_latency_ms,omitempty"`
	Calls             []decision.Call `json:"calls"`
}

// NewDecisionRun replays a recording that has no faults. It fails if the policy needs a
// call that was never made.
func NewDecisionRun(rec *decision.Recording, p policy.Decision, prices decision.Tariff) (DecisionRun, error) {
	outcomes, err := replayUnder(rec, p, prices)
	if err != nil {
		return DecisionRun{}, err
	}
	r := DecisionRun{
		Policy: Policy{Name: p.Name, Keys: policy.Map(p.Settings()), Changed: p.Changed()}, Recording: rec.Setup,
		Prices: prices,
	}
	r.PolicySHA256, r.CatalogueSHA256, r.PricesSHA256 = Digest(r.Policy.Keys), Digest(rec.Catalogue), Digest(prices)
	r.DecisionSummary = DecisionSummary{
		Metrics: decision.Measure(outcomes), BySplit: bySplit(outcomes), Calibration: rec.Calibrate(), FailedGates: []string{},
	}
	groups := decision.MeasureBy(outcomes, func(i *decision.Item) string { return i.Category })
	if rec.Router == decision.Questions {
		r.ByBranch = groups
	} else {
		r.ByCategory = groups
	}
	for _, b := range rec.Baselines() {
		base, err := rec.Replay(b.Gate, prices)
		if err != nil {
			return r, err
		}
		r.Baselines = append(r.Baselines,
			DecisionBaseline{b.Name, decision.Measure(base), bySplit(base), decision.Compare(base, outcomes)})
	}
	models := map[string]bool{}
	for i, c := range rec.Cases {
		r.Cases = append(r.Cases, DecidedCase{c.ID, outcomes[i], c.LatencyMS, c.Calls})
		if c.Gate && !outcomes[i].Correct {
			r.FailedGates = append(r.FailedGates, c.ID)
		}
		for _, call := range c.Calls {
			models[call.Model] = true
		}
	}
	delete(models, "")
	r.Models = slices.Sorted(maps.Keys(models))
	return r, nil
}

func replayUnder(rec *decision.Recording, p policy.Decision, prices decision.Tariff) ([]decision.Outcome, error) {
	gate, err := p.Gate(rec)
	if err != nil {
		return nil, err
	}
	return rec.Replay(gate, prices)
}

func bySplit(outcomes []decision.Outcome) map[decision.Split]decision.Metrics {
	return decision.MeasureBy(outcomes, func(i *decision.Item) decision.Split { return i.Split })
}

// Conclude works out the findings from runs that NewDecisionRun made, and from the sweep.
func (d *Decisions) Conclude() {
	d.Findings = Findings{TestSetReused: d.Sweep != nil && d.Sweep.Chosen != nil && d.Sweep.ChosenOn == decision.Test}
	if slices.ContainsFunc(d.Dataset, func(i decision.Item) bool { return i.Gate }) {
		d.Check = &Check{Outcome: Passed, Reasons: []string{}}
	}
	var all [][]decision.Outcome
	repeats := len(d.Others) > 0
	for i, run := range d.Runs() {
		outcomes := make([]decision.Outcome, len(run.Cases))
		for i, c := range run.Cases {
			outcomes[i] = c.Outcome
		}
		if all = append(all, outcomes); i > 0 {
			d.Comparisons = append(d.Comparisons, CaseComparison{run.Name, d.Name, decision.Compare(all[0], outcomes)})
		}
		if len(run.FailedGates) > 0 {
			d.Check.Outcome = Failed
			d.Check.Reasons = append(d.Check.Reasons, run.Name+" fails gated cases: "+strings.Join(run.FailedGates, ", "))
		}
		repeats = repeats && run.PolicySHA256 == d.PolicySHA256
		d.TestSetReused = d.TestSetReused || run.Policy.Keys["test_set"] == "reused"
	}
	if repeats {
		d.Spread = new(decision.SpreadOf(all))
	}
}
