// Package live plans an experiment of live runs, judges its results, and calibrates
// forecasts on them.
//
// A replay holds the work fixed, so only live runs can show that a cheaper arm still
// gets it done. A task is a piece of work, and a run is one arm's attempt at it. Runs of
// one task are alike, so the task is the unit of evidence: repeats sharpen what is known
// of a task, and never stand in for more tasks.
//
// Quality comes first, and what was not shown is not claimed.
package live

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"

	"github.com/replay/replay/model"
	"github.com/replay/replay/model/policy"
	"github.com/replay/replay/model/report"
	"github.com/replay/replay/replay"
	"github.com/replay/replay/replay/internal/engine"
	"github.com/replay/replay/replay/internal/evidence"
)

const (
	defaultMarginPP    = -5.0
	defaultDisagreePct = 10.0
	defaultRepeats     = 3

	// maxRuns bounds a schedule, and the rows of a table.
	maxRuns = 200_000
)

var (
	caches = []string{"cold", "warm"}
	// frozenKeys name what must not change during an experiment, and only its owner knows.
	frozenKeys = []string{"revision", "prompts", "checks", "models", "tools", "jev"}
)

// PlanOptions describe an experiment. Only Tasks must be set.
type PlanOptions struct {
	replay.Options // its prices and assumptions are frozen

	// Policies are the arms beside the fixed ones and effort-only. The first is on trial.
	Policies []policy.Policy
	// Arms names further arms to run: fixed-cheap, per-call or, in a calibration, one of
	// the policies.
	Arms []string
	// Baselines are the arms that a verdict must judge against. They are run too. None
	// is fixed-strong and fixed-balanced.
	Baselines []string

	// Preset names the choice of tasks. PresetCalibration also changes the defaults.
	Preset  string
	Tasks   []report.Task
	Repeats int      // zero is 3
	Caches  []string // cold, warm or both; none is both

	// MarginPP is the tolerated difference in acceptance, in points from -100 to 0.
	// Nil is -5.
	MarginPP *float64
	// DisagreePct is the share of pairs that are expected to disagree; zero is 10.
	DisagreePct float64
	// Frozen holds any of: revision, prompts, checks, models, tools, jev.
	Frozen map[string]string
	Seed   uint64
}

// Plan schedules every task under every arm, and freezes the terms of the experiment.
func Plan(ctx context.Context, opts PlanOptions) (*report.Plan, error) {
	policies, err := engine.Distinct(opts.Policies)
	if err != nil {
		return nil, err
	}
	p := &report.Plan{Preset: opts.Preset, Tasks: opts.Tasks, DisagreePct: cmp.Or(opts.DisagreePct, defaultDisagreePct)}
	if err := errors.Join(opts.chooseArms(p, policies), opts.chooseRepeats(p)); err != nil {
		return nil, err
	}
	if p.MarginPP, err = margin(opts.MarginPP); err != nil {
		return nil, err
	}
	if p.Frozen, err = freeze(opts.Frozen); err != nil {
		return nil, err
	}
	if err := checkSize(p); err != nil {
		return nil, err
	}
	var gates []replay.Arm
	for _, one := range policies {
		gates = append(gates, replay.Gate.Under(one))
	}
	// A replay of nothing still resolves the models on the policies' ladders.
	totals, err := replay.Run(ctx, model.Sessions{}, opts.Options, gates, nil)
	if err != nil {
		return nil, err
	}
	p.Provenance = totals.Provenance(policies...)
	p.Provenance.Seed = opts.Seed
	p.TasksNeeded = tasksNeeded(p.MarginPP, p.DisagreePct)
	p.Schedule = schedule(p)
	p.Notes = append(planNotes(p), opts.Input.Notes...)
	return p, nil
}

func margin(points *float64) (float64, error) {
	switch {
	case points == nil:
		return defaultMarginPP, nil
	case *points > -100 && *points <= 0:
		return *points, nil
	}
	return 0, fmt.Errorf("a margin of %v points is not a tolerated loss; give one above -100 and up to 0, such as -5", *points)
}

func chooseCaches(names []string) ([]string, error) {
	for _, name := range names {
		if !slices.Contains(caches, name) {
			return nil, &model.UnknownNameError{What: "cache condition", Name: name, Valid: caches}
		}
	}
	return slices.DeleteFunc(slices.Clone(caches), func(c string) bool {
		return len(names) > 0 && !slices.Contains(names, c)
	}), nil
}

func freeze(stated map[string]string) (map[string]string, error) {
	frozen := map[string]string{}
	for _, key := range frozenKeys {
		frozen[key] = stated[key]
	}
	for key := range stated {
		if _, known := frozen[key]; !known {
			return nil, &model.UnknownNameError{What: "thing to freeze", Name: key, Valid: frozenKeys}
		}
	}
	return frozen, nil
}

func checkSize(p *report.Plan) error {
	perRepeat := len(p.Tasks) * len(p.Arms) * len(p.Caches)
	switch {
	case len(p.Tasks) == 0:
		return errors.New("there is no task to plan")
	case p.Repeats < 0:
		return fmt.Errorf("cannot repeat a run %d times; ask for 1 or more", p.Repeats)
	case p.Repeats > maxRuns/perRepeat:
		return errors.New(report.Sprintf("%d repeats of %d runs are more than the limit of %d runs; "+
			"use fewer repeats or tasks", p.Repeats, perRepeat, maxRuns))
	case !(p.DisagreePct > 0 && p.DisagreePct <= 100):
		return fmt.Errorf("%v%% of pairs cannot disagree; give a share above 0 and up to 100", p.DisagreePct)
	}
	seen := map[string]bool{}
	for _, task := range p.Tasks {
		if task.ID == "" || seen[task.ID] {
			return fmt.Errorf("task %.80q has no name of its own; give each task one", task.ID)
		}
		seen[task.ID] = true
	}
	return nil
}

// schedule keeps the arms of each repeat together, so that whatever drifts with time
// falls on all of them alike. A task's orders do not depend on the other tasks.
func schedule(p *report.Plan) (slots []report.Slot) {
	for _, task := range p.Tasks {
		random := rand.New(rand.NewPCG(p.Provenance.Seed, evidence.Hash(task.ID)))
		for repeat := range int64(p.Repeats) {
			for _, cache := range p.Caches {
				for _, arm := range random.Perm(len(p.Arms)) {
					slots = append(slots, report.Slot{Task: task.ID, Arm: p.Arms[arm], Repeat: repeat + 1, Cache: cache})
				}
			}
		}
	}
	return slots
}

func planNotes(p *report.Plan) (n report.Notes) {
	if p.Preset == PresetCalibration {
		return calibrationPlanNotes(p)
	}
	switch {
	case p.TasksNeeded == nil:
		n.Add("few-tasks", "With a margin of 0, only an arm that is accepted more often than its baseline can earn a claim.")
	case len(p.Tasks) < *p.TasksNeeded:
		n.Add("few-tasks", "A margin of %v points needs about %d tasks, and this plan has %d. "+
			"Expect it to find faults, and not to support a claim. More repeats do not replace tasks.",
			p.MarginPP, *p.TasksNeeded, len(p.Tasks))
	}
	open := slices.DeleteFunc(slices.Clone(frozenKeys), func(key string) bool { return p.Frozen[key] != "" })
	if len(open) > 0 {
		n.Warn("not-frozen", "Not frozen: %s. State each with --freeze KEY=VALUE, "+
			"so that the plan records what the runs were made with.", strings.Join(open, ", "))
	}
	if !statesCritical(p.Tasks) {
		n.Warn("no-critical", "No task says whether it is critical, and a claim needs that. "+
			"Add a critical column to the task list.")
	}
	return n
}

func statesCritical(tasks []report.Task) bool {
	return slices.ContainsFunc(tasks, func(t report.Task) bool { return t.Critical != nil })
}

// PresetCalibration is the Preset of a plan whose runs are meant for Calibrate. It runs
// each task once, from a cold cache, under fixed-strong, fixed-balanced and the policies.
const PresetCalibration = "calibration"

// chooseArms settles which arms a plan runs, which is on trial, and against which.
func (o *PlanOptions) chooseArms(p *report.Plan, policies []policy.Policy) error {
	p.Arms, p.Baselines = []string{report.FixedStrong, report.FixedBalanced}, []string{report.FixedStrong, report.FixedBalanced}
	if o.Preset == PresetCalibration {
		p.Subject, p.Baselines = report.FixedBalanced, p.Baselines[:1]
	} else {
		p.Subject, p.Arms = policies[0].Name, append(p.Arms, report.EffortOnly)
	}
	for _, one := range policies {
		p.Arms = append(p.Arms, one.Name)
	}
	valid := liveArmNames(policies)
	for _, name := range slices.Concat(o.Arms, o.Baselines) {
		if !slices.Contains(valid, name) {
			return &model.UnknownNameError{What: "arm", Name: name, Valid: valid}
		}
		if !slices.Contains(p.Arms, name) {
			p.Arms = append(p.Arms, name)
		}
	}
	if len(o.Baselines) > 0 {
		p.Baselines = o.Baselines
	}
	return checkBaselines(p.Subject, p.Baselines)
}

func checkBaselines(arm string, baselines []string) error {
	for i, name := range baselines {
		if name == arm || slices.Contains(baselines[:i], name) {
			return fmt.Errorf("%.80q is named twice; an arm cannot be its own baseline, or a baseline twice", name)
		}
	}
	return nil
}

// chooseRepeats settles how often each task is run under an arm, and from which caches.
func (o *PlanOptions) chooseRepeats(p *report.Plan) (err error) {
	p.Repeats, p.Caches = cmp.Or(o.Repeats, defaultRepeats), o.Caches
	if o.Preset == PresetCalibration {
		if p.Repeats = cmp.Or(o.Repeats, 1); len(o.Caches) == 0 {
			p.Caches = caches[:1]
		}
	}
	p.Caches, err = chooseCaches(p.Caches)
	return err
}

func calibrationPlanNotes(p *report.Plan) (n report.Notes) {
	switch tasks := len(p.Tasks); {
	case tasks < report.MinCalibrationTasks:
		n.Warn("few-tasks", "A calibration needs at least %d tasks, and this plan has %d. "+
			"List about %d before you make any run.", report.MinCalibrationTasks, tasks, advisedTasks)
	case tasks < advisedTasks:
		n.Add("few-tasks", "With %d tasks the forecast will have a wide interval; about %d are advised. "+
			"More repeats do not replace tasks.", tasks, advisedTasks)
	}
	n.Add("calibration", "Choose tasks of the sizes that your real sessions have. A curve holds only for logs that were "+
		"recorded on the model and effort of %s, so set those to what you use today.", report.FixedStrong)
	if name := p.Provenance.Policies[0].Name; !slices.Contains(p.Arms, name) {
		n.Add("fixed-only", "A fixed arm's curve covers only the calls that move to its model and effort, "+
			"which may be few of a router's. To forecast %s itself, run it too: add --arm %[1]s.", name)
	}
	return n
}
