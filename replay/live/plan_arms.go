package live

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/replay/replay/model"
	"github.com/replay/replay/model/policy"
	"github.com/replay/replay/model/report"
)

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
		n.Warn("few-tasks", "A calibration needs at least %d tasks, and this plan has %d. List about %d before you make any run.", report.MinCalibrationTasks, tasks, advisedTasks)
	case tasks < advisedTasks:
		n.Add("few-tasks", "With %d tasks the forecast will have a wide interval; about %d are advised. More repeats do not replace tasks.", tasks, advisedTasks)
	}
	n.Add("calibration", "Choose tasks of the sizes that your real sessions have. A curve holds only for logs that were recorded on the model and effort of %s, so set those to what you use today.", report.FixedStrong)
	if name := p.Provenance.Policies[0].Name; !slices.Contains(p.Arms, name) {
		n.Add("fixed-only", "A fixed arm's curve covers only the calls that move to its model and effort, which may be few of a router's. To forecast %s itself, run it too: add --arm %[1]s.", name)
	}
	return n
}
