// Package forecast turns the cost of the same work into a forecast of the real bill,
// by the curves of a calibration.
//
// A curve gives a session's live cost from its size, which is what the whole session
// costs when it is replayed under the calibrated arm at the calibration's own prices.
// The live cost over the size is the session's factor. Under any arm, the calls that the
// curve covers are multiplied by that factor, and all others stay as replayed. The curve
// of a fixed arm covers the calls on one pair of recorded and served models. That of a
// policy covers its whole bill, in the sessions that were mostly recorded on one model.
//
// A job uses the package in four steps:
//
//  1. New adds the arms that measure sizes to the job's own.
//  2. Each worker has a Tally, whose Count takes every Outcome and gives the session's
//     Sum for each arm. The job may add those to Sums of its own, beside its known costs.
//  3. Tallies and Sums merge exactly, in any order, and travel between shards as JSON.
//  4. Arm, Of, Compare and Notes give the figures of the report.
//
// Without a calibration the Forecaster and its Tallies are nil, and their methods do
// nothing and give nil.
package forecast

import (
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/stat/distuv"

	"github.com/replay/replay/model/policy"
	"github.com/replay/replay/model/report"
	"github.com/replay/replay/replay"
	"github.com/replay/replay/replay/internal/frozen"
)

// A Forecaster applies one calibration to the arms of one run. It never changes, so
// workers share it.
type Forecaster struct {
	calibration *report.Calibration
	curves      []curve
	arms        []jobArm
	// probe is the arm of the run that shows what a session was recorded on. It is 0
	// unless some arm has a curve of its own.
	probe int
	// reassumed is set if some arm is replayed under other assumptions than the frozen ones.
	reassumed bool
	// setAside names the policies whose own curves are not used.
	setAside []string
}

// A jobArm is one of the job's own arms.
type jobArm struct {
	name string
	own  int // the curve of this very policy, or noCurve
}

const noCurve = -1

// A curve is a calibrated arm, ready to use.
type curve struct {
	*report.CalibratedArm
	sizer int // the arm of the run that measures a session's size
	// smallest and largest are the sizes of the tasks that it was fitted to.
	smallest, largest float64
	// quantile is that of Student's t, for an interval of 95%.
	quantile float64
}

// New prepares a sealed calibration for a job's arms, and gives the arms to run in their
// place: the same ones in the same order, then those that measure sessions. If the
// calibration is nil, so is the Forecaster, and the arms are unchanged.
func New(calibration *report.Calibration, opts replay.Options, arms []replay.Arm) (*Forecaster, []replay.Arm, error) {
	if calibration == nil {
		return nil, arms, nil
	}
	// Verify writes to the header for a moment, so it is given a copy.
	if faults := report.Verify(new(*calibration)); len(faults) > 0 {
		return nil, nil, fmt.Errorf("the calibration is not intact (%s); make it again from its runs", faults[0])
	}
	opts = opts.WithDefaults()
	sizers, err := sizingArms(calibration, opts)
	if err != nil {
		return nil, nil, fmt.Errorf("the calibration cannot be used: %w; make it again from its runs", err)
	}
	f := &Forecaster{calibration: calibration, reassumed: reassumed(sizers[0].Assumptions, opts.Assumptions, arms)}
	for i := range calibration.Arms {
		f.curves = append(f.curves, newCurve(&calibration.Arms[i], len(arms)+i))
	}
	all := slices.Concat(arms, sizers)
	for i := range arms {
		f.arms = append(f.arms, jobArm{name: arms[i].Name, own: f.ownCurve(&arms[i], sizers)})
		all[i].ByPair = arms[i].Kind != replay.Recorded && arms[i].Kind != replay.Repriced
	}
	if slices.ContainsFunc(f.arms, func(a jobArm) bool { return a.own != noCurve }) {
		probe := Probe(sizers[0].Policy)
		probe.Book, probe.Assumptions = sizers[0].Book, sizers[0].Assumptions
		f.probe, all = len(all), append(all, probe)
	}
	return f, all, nil
}

// NewForRanking is New for a job that ranks many variants of a policy. It sets aside the
// curve of a policy that was run live: no variant would share it, so each could look
// cheaper for that alone, even one that decides every call alike.
func NewForRanking(calibration *report.Calibration, opts replay.Options, arms []replay.Arm) (*Forecaster, []replay.Arm, error) {
	f, all, err := New(calibration, opts, arms)
	if f == nil {
		return nil, all, err
	}
	for i := range f.arms {
		f.arms[i].own = noCurve
	}
	for _, c := range f.curves {
		if c.Served == nil {
			f.setAside = append(f.setAside, c.Name)
		}
	}
	return f, all, nil
}

func newCurve(arm *report.CalibratedArm, sizer int) curve {
	c := curve{CalibratedArm: arm, sizer: sizer, smallest: math.Inf(1)}
	for _, task := range arm.Tasks {
		c.smallest, c.largest = min(c.smallest, task.ReplayedUSD.Float()), max(c.largest, task.ReplayedUSD.Float())
	}
	c.quantile = distuv.StudentsT{Sigma: 1, Nu: float64(arm.Fit.Tasks - 2)}.Quantile(0.975)
	return c
}

// reach gives the factor by which the 95% interval reaches above and below the curve's
// total over so many sessions.
func (c *curve) reach(sessions int64) float64 {
	return math.Exp(c.quantile * math.Sqrt(c.Fit.Variance*(1/float64(c.Fit.Tasks)+1/float64(max(1, sessions)))))
}

// sizingArms gives each calibrated arm as it was when the calibration was made.
func sizingArms(c *report.Calibration, opts replay.Options) ([]replay.Arm, error) {
	book, err := frozen.Book(opts.Book, &c.Provenance)
	if err != nil {
		return nil, err
	}
	assumptions, err := frozen.Assumptions(&c.Provenance)
	if err != nil {
		return nil, err
	}
	policies := make([]policy.Policy, len(c.Provenance.Policies))
	for i, stored := range c.Provenance.Policies {
		if policies[i], err = frozen.Policy(stored); err != nil {
			return nil, err
		}
	}
	var sizers []replay.Arm
	for _, calibrated := range c.Arms {
		arm, known := ArmNamed(calibrated.Name, policies)
		if !known {
			return nil, fmt.Errorf("it holds no policy named %.80q", calibrated.Name)
		}
		arm.Book, arm.Assumptions, arm.Brief = book, assumptions, true
		sizers = append(sizers, arm)
	}
	return sizers, nil
}

// LiveKinds are the kinds of arm, beside a policy's gate, that can be run live.
var LiveKinds = []replay.Kind{replay.FixedStrong, replay.FixedBalanced, replay.FixedCheap, replay.EffortOnly, replay.PerCall}

// ArmNamed gives the arm that a name stands for in a table of live runs: one of the
// policies, or one of the LiveKinds under the first of them.
func ArmNamed(name string, policies []policy.Policy) (replay.Arm, bool) {
	for _, p := range policies {
		if p.Name == name {
			return replay.Gate.Under(p), true
		}
	}
	for _, kind := range LiveKinds {
		if arm := kind.Under(policies[0]); arm.Name == name {
			return arm, true
		}
	}
	return replay.Arm{}, false
}

// ownCurve finds the curve of an arm that was itself run live, under whatever name.
func (f *Forecaster) ownCurve(arm *replay.Arm, sizers []replay.Arm) int {
	for i := range sizers {
		if f.curves[i].Served == nil && sizers[i].Kind == arm.Kind && frozen.Same(sizers[i].Policy.Settings(), arm.Policy.Settings()) {
			return i
		}
	}
	return noCurve
}

// reassumed reports whether the run, or any of its arms, departs from the frozen assumptions.
func reassumed(stored, ofRun *policy.Assumptions, arms []replay.Arm) bool {
	distinct := map[*policy.Assumptions]bool{ofRun: true}
	for i := range arms {
		distinct[arms[i].Assumptions] = true
	}
	for a := range distinct {
		if a != nil && !frozen.Same(a.Settings(), stored.Settings()) {
			return true
		}
	}
	return false
}
