package live

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/replay/replay/model"
	"github.com/replay/replay/model/policy"
	"github.com/replay/replay/model/report"
	"github.com/replay/replay/replay"
	"github.com/replay/replay/replay/internal/engine"
	"github.com/replay/replay/replay/internal/evidence"
)

// CalibrateOptions say what to calibrate. Only Traces must be set.
type CalibrateOptions struct {
	// Options give the prices and assumptions, which the calibration freezes. A run's
	// session is always counted whole.
	replay.Options
	// Policies are those that were run live. The first also gives the fixed arms their
	// models. None is the default policy.
	Policies []policy.Policy
	// From names the arm whose runs are replayed under the others. Empty is fixed-strong.
	From string
	// Traces hold the sessions of From's runs, and of any run that states no cost.
	Traces model.Source
	Seed   uint64 // of the intervals of acceptance
}

// Calibrate measures, for each arm but From, how its live cost followed the replay of
// From's runs on the same tasks. Once it is sealed by report.Seal, the result turns the
// figures of other jobs into forecasts.
//
// A task that cannot be used is left out and listed. So is an arm with fewer than
// report.MinCalibrationTasks, and it is an error if that leaves none.
func Calibrate(ctx context.Context, runs *Runs, opts CalibrateOptions) (*report.Calibration, error) {
	if err := opts.resolve(runs); err != nil {
		return nil, err
	}
	x := &calibrator{opts: &opts, runs: map[string]map[string][]*run{}, left: map[string]*exclusions{}}
	for i := range runs.rows {
		row := &runs.rows[i]
		if x.runs[row.Arm] == nil {
			x.runs[row.Arm] = map[string][]*run{}
		}
		x.runs[row.Arm][row.Task] = append(x.runs[row.Arm][row.Task], row)
	}
	var refusals []string
	for _, name := range slices.DeleteFunc(runs.arms(), func(name string) bool { return name == opts.From }) {
		if arm, known := evidence.ArmNamed(name, opts.Policies); known {
			x.arms = append(x.arms, arm)
		} else {
			refusals = append(refusals,
				fmt.Sprintf("arm %.80q cannot be replayed, since it is neither a fixed arm nor a policy that was given; "+
					"pass its policy with --policy, or name it as one of %s",
					name, strings.Join(liveArmNames(opts.Policies), ", ")))
		}
	}
	provenance, err := x.replaySessions(ctx, runs)
	if err != nil {
		return nil, err
	}
	c := &report.Calibration{From: opts.From, Agents: x.agents(), Provenance: provenance}
	c.Provenance.Seed = opts.Seed
	for arm := range x.arms {
		if calibrated, err := x.calibrate(arm); err != nil {
			refusals = append(refusals, err.Error())
		} else {
			c.Arms = append(c.Arms, *calibrated)
		}
	}
	if len(c.Arms) == 0 {
		return nil, fmt.Errorf("%s: %s", runs.file, strings.Join(refusals, "; and "))
	}
	c.Notes = append(x.notes(c, refusals), opts.Input.Notes...)
	return c, nil
}

// resolve fills in the defaults, and refuses what cannot be calibrated at all.
func (o *CalibrateOptions) resolve(runs *Runs) (err error) {
	o.Options, o.From = o.WithDefaults(), cmp.Or(o.From, report.FixedStrong)
	o.Since, o.Until = 0, 0
	switch arms := runs.arms(); {
	case o.RecordedPrices:
		return errors.New("a calibration freezes the prices of one day; give --prices-at a date")
	case !slices.Contains(arms, o.From):
		return fmt.Errorf("%s: %w; name the arm whose runs are to be replayed with --from",
			runs.file, &model.UnknownNameError{What: "arm", Name: o.From, Valid: arms})
	case len(arms) == 1:
		return fmt.Errorf("%s: every run is of %s; run the same tasks under a second arm, such as %s",
			runs.file, o.From, report.FixedBalanced)
	}
	o.Policies, err = engine.Distinct(o.Policies)
	return err
}

// liveArmNames lists the arms that can be both run live and replayed.
func liveArmNames(policies []policy.Policy) (names []string) {
	for _, kind := range evidence.LiveKinds {
		names = append(names, kind.Under(policies[0]).Name)
	}
	for _, p := range policies {
		names = append(names, p.Name)
	}
	return names
}

// A calibrator holds the runs while their curves are fitted.
type calibrator struct {
	opts      *CalibrateOptions
	runs      map[string]map[string][]*run // by arm, then by task
	arms      []replay.Arm                 // those to calibrate
	sessions  map[string]*replayedSession  // by id
	left      map[string]*exclusions       // the tasks that were left out, by arm
	synthetic int64                        // the number of sessions that were generated
}

// A candidate is a task that may become a point of a curve.
type candidate struct {
	report.CalibratedTask
	move move
	// unfit says why the task cannot be used, if it cannot.
	unfit *exclusion
}

// calibrate fits one arm's curve. An error says why it has too few tasks.
func (x *calibrator) calibrate(arm int) (*report.CalibratedArm, error) {
	name := x.arms[arm].Name
	tasks := slices.Concat(slices.Collect(maps.Keys(x.runs[name])), slices.Collect(maps.Keys(x.runs[x.opts.From])))
	slices.Sort(tasks)
	var candidates []candidate
	votes := map[move]int64{}
	for _, task := range slices.Compact(tasks) {
		c := x.candidate(arm, task)
		if candidates = append(candidates, c); c.unfit == nil {
			votes[c.move]++
		}
	}

	// A curve belongs to one move, so the tasks that made another are left out.
	chosen := commonest(votes)
	a := &report.CalibratedArm{Name: name, Recorded: chosen.from, Excluded: []report.ExcludedTask{}}
	if isFixed(x.arms[arm].Kind) {
		a.Served = &chosen.to
	}
	var pairs []report.Pair
	left := new(exclusions)
	x.left[name] = left
	for _, c := range candidates {
		if c.unfit == nil && c.move != chosen {
			c.unfit = excluded("calibrate each model in a table of its own",
				"%s did not run on %s, as it did on most tasks", x.opts.From, chosen.from)
		}
		if c.unfit != nil {
			left.add(c.Task, *c.unfit)
			a.Excluded = append(a.Excluded, report.ExcludedTask{Task: c.Task, Why: c.unfit.why})
			continue
		}
		a.Tasks, pairs = append(a.Tasks, c.CalibratedTask), append(pairs, c.Pair)
	}
	if len(a.Tasks) < report.MinCalibrationTasks {
		return nil, fmt.Errorf("%s has %s paired with %s, and a calibration needs at least %d; %s",
			name, count(len(a.Tasks), "usable task"), x.opts.From, report.MinCalibrationTasks,
			cmp.Or(left.String(), "run more tasks under both, best about 30"))
	}
	a.Derive()
	a.Acceptance.CIPP = contrast(pairs, x.opts.Seed).Acceptance.CIPP
	return a, nil
}

var fixedTiers = map[replay.Kind]model.Tier{
	replay.FixedStrong: model.Strong, replay.FixedBalanced: model.Balanced, replay.FixedCheap: model.Fast,
}

func isFixed(kind replay.Kind) bool { return fixedTiers[kind] != model.NoTier }

// agents lists those that made the runs of From.
func (x *calibrator) agents() []string {
	agents := []string{}
	for _, runs := range x.runs[x.opts.From] {
		for _, row := range runs {
			if s := x.sessions[row.session]; s != nil && s.agent != "" {
				agents = append(agents, s.agent)
			}
		}
	}
	slices.Sort(agents)
	return slices.Compact(agents)
}

// advisedTasks is the number of tasks from which the interval is known to hold.
const advisedTasks = 30

func (x *calibrator) notes(c *report.Calibration, refusals []string) (n report.Notes) {
	for _, refusal := range refusals {
		n.Warn("arm-left-out", "No curve was fitted where %s.", refusal)
	}
	if x.synthetic > 0 {
		n.Warn("synthetic", "%d of the runs' %d sessions are synthetic, so the curves are no evidence about real work.",
			x.synthetic, len(x.sessions))
	}
	for i := range c.Arms {
		arm := &c.Arms[i]
		if left := x.left[arm.Name]; len(arm.Excluded) > 0 {
			n.Warn("tasks-left-out", "%s: %s.", arm.Name, left)
		}
		if tasks := arm.Fit.Tasks; tasks < advisedTasks {
			n.Add("few-tasks", "%s rests on %d tasks. On public runs the forecast was typically off by 11%% from 10 "+
				"tasks, 7%% from 30 and 4%% from 100.", arm.Name, tasks)
		}
		if arm.Live.LowerBound || arm.From.LowerBound {
			n.Add("lower-bound", "Some sessions were logged only in part, so their live costs are lower bounds. "+
				"Fill in cost_usd from the bill to make them exact.")
		}
		x.noteRuns(&n, arm)
		x.noteStatedCosts(&n, arm)
	}
	n.Add("scope", "The curves hold for work like these tasks, done by this agent. "+
		"Calibrate again when the agent, its prompts or the models change.")
	return n
}

// noteRuns warns of runs that were not made on the terms that the calibration freezes.
func (x *calibrator) noteRuns(n *report.Notes, arm *report.CalibratedArm) {
	if arm.Served == nil {
		return
	}
	spec := x.opts.Book.Lookup(arm.Served.Model)
	var otherEffort, otherPrice []string
	for _, task := range arm.Tasks {
		// A run that only states its cost is taken to be of the day of its pair.
		day := x.sessions[x.runs[x.opts.From][task.Task][0].session].day
		for _, row := range x.runs[arm.Name][task.Task] {
			if s := x.sessions[row.session]; s != nil && s.recordedOn.Model == arm.Served.Model && s.recordedOn != *arm.Served {
				otherEffort = append(otherEffort, task.Task)
			}
			if row.stated != nil && repriced(spec, day, x.opts.PricesAt) {
				otherPrice = append(otherPrice, task.Task)
			}
		}
	}
	if len(otherEffort) > 0 {
		n.Warn("other-effort", "%s is replayed on %s, but ran at another effort on %s. "+
			"Name the effort that was run with --set base_effort=EFFORT.",
			arm.Name, *arm.Served, listTasks(slices.Compact(otherEffort)))
	}
	if len(otherPrice) > 0 {
		n.Warn("other-prices", "The price of %s changed between the runs of %s and %s, "+
			"and the curve takes that for a change in work. Give the day of the runs with --prices-at.",
			spec.Name, count(len(slices.Compact(otherPrice)), "task"), x.opts.PricesAt)
	}
}

// repriced reports whether a model had other base rates on one day than on another.
func repriced(spec *model.Spec, day, other model.Date) bool {
	a, b := spec.PriceOn(day), spec.PriceOn(other)
	return a != nil && b != nil && report.Digest(a.Rates) != report.Digest(b.Rates)
}

// noteStatedCosts warns of runs whose stated cost is far from what their session comes
// to. The bill is then on other terms than the price book, such as a discount.
func (x *calibrator) noteStatedCosts(n *report.Notes, arm *report.CalibratedArm) {
	var differing []string
	for _, task := range arm.Tasks {
		for _, row := range slices.Concat(x.runs[x.opts.From][task.Task], x.runs[arm.Name][task.Task]) {
			s := x.sessions[row.session]
			if row.stated == nil || s == nil {
				continue
			}
			// A bill may well be above a session that was logged only in part.
			gap, tolerated := row.stated.Sub(s.asServed.Known).Float(), billTolerance*s.asServed.Known.Float()
			if gap < -tolerated || gap > tolerated && s.asServed.UnknownCalls == 0 {
				differing = append(differing, task.Task)
			}
		}
	}
	if len(differing) > 0 {
		n.Warn("cost-differs", "On %s, cost_usd is over 5%% away from what the run's session comes to, "+
			"and the curve of %s may take that for a change in work. If you pay other rates, pass them with --prices.",
			listTasks(slices.Compact(differing)), arm.Name)
	}
}
