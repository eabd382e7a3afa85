package compare

import (
	"errors"
	"slices"

	"github.com/replay/replay/model"
	"github.com/replay/replay/model/report"
	"github.com/replay/replay/replay"
	"github.com/replay/replay/replay/internal/engine"
	"github.com/replay/replay/replay/internal/evidence"
)

// A job is the arms of a comparison, which is set against which, and what their replay found.
type job struct {
	Options
	plan  evidence.Plan
	arms  []replay.Arm
	order []int // in which a report shows them

	// These are indexes of arms.
	recorded, repriced int
	fixed              [2]int // strong and balanced
	rivals             []int  // the policies other than the subject
	hindsight          int    // 0 if there is none

	// A sharded job has every pair, since the baselines may be chosen when its shards are merged.
	sharded bool
	pairs   []pair

	groups *labelSums // shared by all workers
	found  *evidence.Evidence
	sums   *sums
}

// subject is the arm that the report is about. It comes first, because the engine describes
// the traces by its first arm.
const subject = 0

type pair struct{ arm, baseline int }

func newJob(opts Options, sharded bool) (*job, error) {
	opts.Options = opts.WithDefaults()

	if opts.Rows != nil {
		opts.Workers = 1 // so that the rows come in one order
	}
	if opts.ExternalSubject && opts.External == nil {
		return nil, errors.New("the subject is to be an external gate, but none is given")
	}
	if len(opts.Baselines) == 0 && opts.Require != nil {
		opts.Baselines = opts.Require.Baselines
	}
	var err error
	if opts.Policies, err = engine.Distinct(opts.Policies); err != nil {
		return nil, err
	}
	j := &job{Options: opts, sharded: sharded, groups: new(labelSums)}
	// Levers are measured against the same calls without them. The recorded bill would add the
	// changes in prices since, and a fixed arm those of the models.
	if len(j.Baselines) == 0 && len(j.Policies) == 1 && !j.subjectRoutes() {
		j.Baselines = []string{report.Repriced}
	}
	j.addArms()
	for _, p := range j.pairs {
		j.arms[p.arm].Range, j.arms[p.baseline].Range = true, true
	}
	j.RowArms = j.order
	j.plan = evidence.Plan{
		Options: j.Options.Options, Arms: j.arms, Calibration: j.Calibration, Seed: j.Seed, Cluster: j.Cluster,
	}
	return j, j.checkBaselines()
}

func (j *job) subjectRoutes() bool { return j.ExternalSubject || !j.Policies[0].RoutingOff }

func (j *job) add(arm replay.Arm) int {
	j.arms, j.order = append(j.arms, arm), append(j.order, len(j.arms))
	return len(j.arms) - 1
}

func (j *job) addArms() {
	first, rivals := j.Policies[0], j.Policies[1:]
	external := replay.Custom.Under(first)
	external.Router = j.External
	if j.ExternalSubject {
		j.add(external)
		rivals = j.Policies
	} else {
		j.add(replay.Gate.Under(first))
	}
	j.recorded, j.repriced = j.add(replay.Recorded.Under(first)), j.add(replay.Repriced.Under(first))
	j.fixed = [2]int{j.add(replay.FixedStrong.Under(first)), j.add(replay.FixedBalanced.Under(first))}
	j.add(replay.FixedCheap.Under(first))
	j.add(replay.EffortOnly.Under(first))
	j.order = append(j.order[1:], subject)
	for _, p := range rivals {
		j.rivals = append(j.rivals, j.add(replay.Gate.Under(p)))
	}
	j.compare(subject, slices.Concat(j.fixed[:], j.rivals)...)
	if j.External != nil && !j.ExternalSubject {
		j.compare(j.add(external), j.fixed[0], j.fixed[1], subject)
	}
	j.compare(subject, j.recorded)
	if j.sharded || j.lists(pair{subject, j.repriced}) {
		j.compare(subject, j.repriced)
	}
	j.add(replay.PerCall.Under(first))
	if j.Hindsight {
		j.hindsight = j.add(replay.Hindsight.Under(first))
	}
}

func (j *job) compare(arm int, baselines ...int) {
	for _, baseline := range baselines {
		j.pairs = append(j.pairs, pair{arm, baseline})
	}
}

// lists reports whether a pair is among the report's comparisons. Those with the recording are
// only if it was named as a baseline.
func (j *job) lists(p pair) bool {
	if p.baseline != j.recorded && p.baseline != j.repriced {
		return true
	}
	return slices.Contains(j.namedBaselines(), j.arms[p.baseline].Name)
}

func (j *job) namedBaselines() []string {
	if j.Require == nil {
		return j.Baselines
	}
	return slices.Concat(j.Baselines, j.Require.Baselines)
}

func (j *job) names(arms []int) (names []string) {
	for _, arm := range arms {
		names = append(names, j.arms[arm].Name)
	}
	return names
}

// checkBaselines refuses a baseline that the subject is not compared with.
func (j *job) checkBaselines() error {
	valid := j.names(slices.Concat(j.fixed[:], j.rivals, []int{j.recorded, j.repriced}))
	for _, name := range j.namedBaselines() {
		if !slices.Contains(valid, name) {
			return &model.UnknownNameError{What: "baseline", Name: name, Valid: valid}
		}
	}
	return nil
}
