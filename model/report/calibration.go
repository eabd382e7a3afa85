package report

import (
	"math"
	"slices"

	"github.com/replay/replay/model"
)

// MinCalibrationTasks is the fewest paired tasks to which a curve is fitted.
const MinCalibrationTasks = 10

// A Calibration says how the live cost of some arms followed their replayed cost, on
// tasks that were run under each of them and under one more arm, From. Given to a job,
// it turns the cost of the same work into a forecast of the real bill.
type Calibration struct {
	Header
	From string `json:"from"` // the arm whose runs were replayed
	// Agents are those that made the runs of From, where their traces say so.
	Agents []string        `json:"agents"`
	Arms   []CalibratedArm `json:"arms"`
	Notes  []Note          `json:"notes"`
	// Provenance freezes the policies, assumptions and prices under which the size of
	// a session is measured.
	Provenance Provenance `json:"provenance"`
}

func (*Calibration) kind() string { return "calibration" }

// A Serving is a model at an effort.
type Serving struct {
	Model  string       `json:"model"`
	Effort model.Effort `json:"effort"`
}

func (s Serving) String() string {
	if s.Effort == model.NoEffort {
		return s.Model
	}
	return s.Model + " at " + s.Effort.String() + " effort"
}

// A CalibratedArm is what the paired tasks show of one arm.
type CalibratedArm struct {
	Name string `json:"name"`
	// The curve holds for calls that were recorded on Recorded. A fixed arm's holds
	// wherever a policy moves them to Served. Any other arm has no Served, and its
	// curve holds only for itself.
	Recorded Serving  `json:"recorded"`
	Served   *Serving `json:"served"`
	Fit      Fit      `json:"fit"`

	// ReplayedUSD is what the replay said that the tasks would cost, and Work is their
	// live cost over that.
	ReplayedUSD model.USD `json:"replayed_usd"`
	Work        *float64  `json:"work"`

	// Live is how the arm did, and From how the calibration's From did on the same
	// tasks. CheapFirst tries the arm, and then From if the work is not accepted.
	Live       Yield      `json:"live"`
	From       Yield      `json:"from"`
	CheapFirst Yield      `json:"cheap_first"`
	Acceptance Acceptance `json:"acceptance"` // against From

	Tasks    []CalibratedTask `json:"tasks"` // in order of name
	Excluded []ExcludedTask   `json:"excluded"`
}

// A CalibratedTask is one point of a curve. The baseline of its pair is From.
type CalibratedTask struct {
	Task string `json:"task"`
	// ReplayedUSD is the mean cost of From's runs, replayed under the arm.
	ReplayedUSD model.USD `json:"replayed_usd"`
	Pair
}

// An ExcludedTask is one that could not be a point of a curve.
type ExcludedTask struct {
	Task string `json:"task"`
	Why  string `json:"why"`
}

// A Yield is what it cost to run each task once, and how much of the work was accepted.
type Yield struct {
	KnownUSD    model.USD `json:"known_usd"`
	AcceptedPct *float64  `json:"accepted_pct"`
	// PerAcceptedUSD is null if no work was accepted.
	PerAcceptedUSD *model.USD `json:"known_usd_per_accepted"`
	// LowerBound is set if some calls were logged only in part, so that both amounts
	// may be too low.
	LowerBound bool `json:"lower_bound"`
}

// Derive works out the figures that follow from the arm's tasks alone: all but the
// interval of the acceptance. The costs of every task must be above zero.
func (a *CalibratedArm) Derive() {
	var live, from, cheapFirst yieldSum
	var replayedCosts, liveCosts []float64
	var pairs []Pair
	a.ReplayedUSD = model.USD{}
	for _, task := range a.Tasks {
		a.ReplayedUSD, pairs = a.ReplayedUSD.Add(task.ReplayedUSD), append(pairs, task.Pair)
		replayedCosts, liveCosts = append(replayedCosts, task.ReplayedUSD.Float()), append(liveCosts, task.ArmRuns.PerRun())
		live.add(task.ArmRuns, 1)
		from.add(task.BaselineRuns, 1)
		cheapFirst.add(task.ArmRuns, 1)
		cheapFirst.add(task.BaselineRuns, 1-task.ArmRuns.rate())
	}
	a.Fit, a.Work = NewFit(replayedCosts, liveCosts), Ratio(live.usd, a.ReplayedUSD.Float())
	a.Live, a.From, a.CheapFirst = live.yield(len(a.Tasks)), from.yield(len(a.Tasks)), cheapFirst.yield(len(a.Tasks))
	a.Acceptance = NewContrast(pairs).Acceptance
}

// A yieldSum adds up attempts at tasks.
type yieldSum struct {
	usd, accepted float64
	lowerBound    bool
}

// add counts an attempt that is made with some chance, and that goes as these runs did.
func (s *yieldSum) add(runs Tally, chance float64) {
	s.usd, s.accepted = s.usd+chance*runs.PerRun(), s.accepted+chance*runs.rate()
	s.lowerBound = s.lowerBound || chance > 0 && runs.UnknownRuns > 0
}

func (s *yieldSum) yield(tasks int) Yield {
	y := Yield{KnownUSD: model.RoundedUSD(s.usd, 6), AcceptedPct: Percent(s.accepted, float64(tasks)), LowerBound: s.lowerBound}
	if s.accepted > 0 {
		y.PerAcceptedUSD = new(model.RoundedUSD(s.usd/s.accepted, 6))
	}
	return y
}

func (c *Calibration) check(f *faults) {
	if len(c.Arms) == 0 || len(c.Provenance.Policies) == 0 {
		f.add("the calibration has no arm or no policy")
	}
	for i := range c.Arms {
		c.Arms[i].check(f, "arm "+c.Arms[i].Name)
	}
	c.Provenance.check(f)
}

func (a *CalibratedArm) check(f *faults, where string) {
	free := func(t CalibratedTask) bool { return t.ReplayedUSD.Sign() <= 0 || t.ArmRuns.KnownUSD.Sign() <= 0 }
	if len(a.Tasks) < MinCalibrationTasks || slices.ContainsFunc(a.Tasks, free) {
		f.add("%s: a curve needs %d tasks or more, each with a cost above zero", where, MinCalibrationTasks)
		return
	}
	want := CalibratedArm{Tasks: a.Tasks}
	want.Derive()
	equal(f, where+": fit: tasks", a.Fit.Tasks, want.Fit.Tasks)
	equal(f, where+": replayed_usd", a.ReplayedUSD, want.ReplayedUSD)
	f.percent(where+": work", a.Work, want.Work)
	f.percent(where+": delta_pp", a.Acceptance.DeltaPP, want.Acceptance.DeltaPP)
	for _, figure := range []struct {
		name             string
		stated, computed float64
	}{
		{"fit: beta", a.Fit.Beta, want.Fit.Beta},
		{"fit: scale", a.Fit.Scale, want.Fit.Scale},
		{"fit: variance", a.Fit.Variance, want.Fit.Variance},
		{"live: known_usd", a.Live.KnownUSD.Float(), want.Live.KnownUSD.Float()},
		{"from: known_usd", a.From.KnownUSD.Float(), want.From.KnownUSD.Float()},
		{"cheap_first: known_usd", a.CheapFirst.KnownUSD.Float(), want.CheapFirst.KnownUSD.Float()},
	} {
		// Another processor may round the last digit the other way.
		const tolerance = 2e-6
		if math.Abs(figure.stated-figure.computed) > tolerance*max(1, figure.computed) {
			equal(f, where+": "+figure.name, figure.stated, figure.computed)
		}
	}
}

// A Fit is the curve Scale × size^Beta, which gives the live cost of a session from
// its size: its replayed cost in dollars.
//
// One ratio for all sizes would not do. Small tasks grow most on a cheaper model, and
// they are the ones that a router sends there.
type Fit struct {
	Tasks int     `json:"tasks"`
	Beta  float64 `json:"beta"` // from 0 to 1
	Scale float64 `json:"scale"`
	// Variance is that of a task's live cost about the curve, in units of the mean cost.
	Variance float64 `json:"variance"`
}

// A few tasks say little of the exponent and the variance, so each is drawn towards its
// usual value in public runs, with the weight given here. No model's own factor is assumed.
const (
	usualBeta, betaWeight         = 0.6, 3
	usualVariance, varianceWeight = 0.5, 10
)

// NewFit fits a curve to the replayed and live costs of some tasks, which must all be
// above zero. Over those tasks, the curve adds up to their live cost.
func NewFit(replayed, live []float64) Fit {
	n := float64(len(replayed))
	var meanLog, total float64
	for i, x := range replayed {
		meanLog, total = meanLog+math.Log(x)/n, total+live[i]
	}
	var covariance, spread float64
	for i, x := range replayed {
		d := math.Log(x) - meanLog
		covariance, spread = covariance+d*math.Log(live[i]), spread+d*d
	}
	beta := max(0, min(1, (covariance+betaWeight*usualBeta)/(spread+betaWeight)))

	var powers float64
	for _, x := range replayed {
		powers += math.Pow(x, beta)
	}
	fit := Fit{Tasks: len(replayed), Beta: beta, Scale: total / powers}

	var squares float64
	for i, x := range replayed {
		residual := (live[i] - fit.Live(x)) / (total / n)
		squares += residual * residual
	}
	const fitted = 2 // the exponent and the scale
	fit.Variance = (squares + varianceWeight*usualVariance) / (n - fitted + varianceWeight)
	return fit
}

// Live gives the live cost, in dollars, that is expected of a session of this size.
func (f Fit) Live(size float64) float64 { return f.Scale * math.Pow(size, f.Beta) }
