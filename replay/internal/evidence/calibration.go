package evidence

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/stat/distuv"

	"github.com/replay/replay/model/policy"
	"github.com/replay/replay/model/report"
	"github.com/replay/replay/replay/internal/engine"
	"github.com/replay/replay/replay/internal/tally"
)

// calibrated applies a calibration to the arms of one fold. It never changes, so workers share it.
// Without a calibration it has no curves.
//
// A curve gives a session's live cost from its size, which is what the whole session costs when it
// is replayed under the calibrated arm at the calibration's own prices. The live cost over the size
// is the session's factor. The curve of a fixed arm covers the calls that make its move, under any
// arm. That of a policy covers its whole bill, in the sessions that were mostly recorded on one model.
type calibrated struct {
	calibration *report.Calibration
	curves      []curve
	// own holds, for each of the job's arms, the curve of that very policy, or noCurve.
	own []int
	// probe is the arm that shows what a session was recorded on. It is 0 unless some arm has its own curve.
	probe int
	// reassumed is set if some arm is replayed under other assumptions than the frozen ones.
	reassumed bool
	// setAside names the policies whose own curves are not used.
	setAside []string
}

const noCurve = -1

// A curve is a calibrated arm, ready to use.
type curve struct {
	*report.CalibratedArm
	sizer int // the arm of the fold that measures a session's size
	// smallest and largest are the sizes of the tasks that it was fitted to.
	smallest, largest float64
}

// CheckCalibration refuses a calibration that cannot be used, before any session is read.
func (p Plan) CheckCalibration() error {
	p.Options = p.WithDefaults()
	_, _, err := calibrate(&p)
	return err
}

// calibrate prepares a plan's calibration, and gives the arms to replay: the plan's own, then
// those that measure sessions.
func calibrate(plan *Plan) (*calibrated, []engine.Arm, error) {
	c := &calibrated{calibration: plan.Calibration}
	if c.calibration == nil {
		return c, plan.Arms, nil
	}
	// Verify writes to the header for a moment, so it is given a copy.
	if faults := report.Verify(new(*c.calibration)); len(faults) > 0 {
		return nil, nil, fmt.Errorf("the calibration is not intact (%s); make it again from its runs", faults[0])
	}
	sizers, err := sizingArms(c.calibration, plan.Options)
	if err != nil {
		return nil, nil, fmt.Errorf("the calibration cannot be used: %w; make it again from its runs", err)
	}
	c.reassumed = reassumed(sizers[0].Assumptions, plan.Assumptions, plan.Arms)
	for i := range c.calibration.Arms {
		arm := &c.calibration.Arms[i]
		if c.curves = append(c.curves, newCurve(arm, len(plan.Arms)+i)); plan.Ranking && arm.Served == nil {
			c.setAside = append(c.setAside, arm.Name)
		}
	}
	c.own = slices.Repeat([]int{noCurve}, len(plan.Arms))
	for i := 0; i < len(plan.Arms) && !plan.Ranking; i++ {
		c.own[i] = c.ownCurve(&plan.Arms[i], sizers)
	}
	all := slices.Concat(plan.Arms, sizers)
	if slices.ContainsFunc(c.own, func(own int) bool { return own != noCurve }) {
		probe := Probe(sizers[0].Policy)
		probe.Book, probe.Assumptions = sizers[0].Book, sizers[0].Assumptions
		c.probe, all = len(all), append(all, probe)
	}
	return c, all, nil
}

func newCurve(arm *report.CalibratedArm, sizer int) curve {
	c := curve{CalibratedArm: arm, sizer: sizer, smallest: math.Inf(1)}
	for _, task := range arm.Tasks {
		c.smallest, c.largest = min(c.smallest, task.ReplayedUSD.Float()), max(c.largest, task.ReplayedUSD.Float())
	}
	return c
}

// deviation gives the standard error of the logarithm of the curve's total over so many sessions.
func (c *curve) deviation(sessions int64) float64 {
	return math.Sqrt(c.Fit.Variance * (1/float64(c.Fit.Tasks) + 1/float64(max(1, sessions))))
}

// quantile gives that of the curve's error, in standard errors.
func (c *curve) quantile(p float64) float64 {
	return distuv.StudentsT{Sigma: 1, Nu: float64(c.Fit.Tasks - 2)}.Quantile(p)
}

// sizingArms gives each calibrated arm as it was when the calibration was made.
func sizingArms(c *report.Calibration, opts engine.Options) ([]engine.Arm, error) {
	book, err := frozenBook(opts.Book, &c.Provenance)
	if err != nil {
		return nil, err
	}
	assumptions, err := FrozenAssumptions(&c.Provenance)
	if err != nil {
		return nil, err
	}
	policies := make([]policy.Policy, len(c.Provenance.Policies))
	for i, stored := range c.Provenance.Policies {
		if policies[i], err = FrozenPolicy(stored); err != nil {
			return nil, err
		}
	}
	var sizers []engine.Arm
	for _, calibrated := range c.Arms {
		arm, known := ArmNamed(calibrated.Name, policies)
		if !known {
			return nil, fmt.Errorf("it holds no policy named %.80q", calibrated.Name)
		}
		arm.Book, arm.Assumptions, arm.CostOnly = book, assumptions, true
		sizers = append(sizers, arm)
	}
	return sizers, nil
}

// LiveKinds are the kinds of arm, beside a policy's gate, that can be run live.
var LiveKinds = []engine.Kind{engine.FixedStrong, engine.FixedBalanced, engine.FixedCheap, engine.EffortOnly, engine.PerCall}

// ArmNamed gives the arm that a name stands for in a table of live runs: one of the
// policies, or one of the LiveKinds under the first of them.
func ArmNamed(name string, policies []policy.Policy) (engine.Arm, bool) {
	for _, p := range policies {
		if p.Name == name {
			return engine.Gate.Under(p), true
		}
	}
	for _, kind := range LiveKinds {
		if arm := kind.Under(policies[0]); arm.Name == name {
			return arm, true
		}
	}
	return engine.Arm{}, false
}

// ownCurve finds the curve of an arm that was itself run live, under whatever name.
func (c *calibrated) ownCurve(arm *engine.Arm, sizers []engine.Arm) int {
	for i := range sizers {
		if c.curves[i].Served == nil && sizers[i].Kind == arm.Kind &&
			SameSettings(sizers[i].Policy.Settings(), arm.Policy.Settings()) {
			return i
		}
	}
	return noCurve
}

// reassumed reports whether the run, or any of its arms, departs from the frozen assumptions.
func reassumed(stored, ofRun *policy.Assumptions, arms []engine.Arm) bool {
	distinct := map[*policy.Assumptions]bool{ofRun: true}
	for i := range arms {
		distinct[arms[i].Assumptions] = true
	}
	for a := range distinct {
		if a == nil {
			continue
		}
		// The published factors play no part in the calls that a curve covers.
		compared := *a
		if compared.PublishedFactors = stored.PublishedFactors; !SameSettings(compared.Settings(), stored.Settings()) {
			return true
		}
	}
	return false
}

// Probe gives an arm whose moves show what a session was recorded on. A policy's own may not,
// since it need choose for no call.
func Probe(p policy.Policy) engine.Arm {
	arm := engine.FixedStrong.Under(p)
	arm.CostOnly = true
	return arm
}

// MainMove gives the move that most of an arm's calls in a session made, and the first by name
// among equals. It is empty if the arm chose for none.
func MainMove(moves []tally.MoveCost) (recorded, served report.Serving) {
	calls := map[[2]report.Serving]int64{}
	var main [2]report.Serving
	for _, m := range moves {
		move := [2]report.Serving{m.Recorded, m.Served}
		calls[move] += m.Calls
		byName := cmp.Or(cmp.Compare(main[0].String(), move[0].String()), cmp.Compare(main[1].String(), move[1].String()))
		if cmp.Or(cmp.Compare(calls[move], calls[main]), byName) > 0 {
			main = move
		}
	}
	return main[0], main[1]
}
