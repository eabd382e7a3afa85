package compare

import (
	"errors"
	"slices"

	"github.com/replay/replay/model"
	"github.com/replay/replay/model/report"
	"github.com/replay/replay/replay"
	"github.com/replay/replay/replay/internal/forecast"
)

// A lineup is the arms of a comparison, and which is set against which.
type lineup struct {
	Options
	arms  []replay.Arm
	order []int // in which a report shows them

	// forecaster is nil without a calibration. It needs further arms, which replayed has after the others.
	forecaster *forecast.Forecaster
	replayed   []replay.Arm

	// These are indexes of arms.
	recorded, repriced int
	fixed              [2]int // strong and balanced
	rivals             []int  // the policies other than the subject
	hindsight          int    // 0 if there is none

	// pairs do not depend on the choice of baselines, which may be made when shards are merged.
	pairs []pair
}

// subject is the arm that the report is about. It comes first, because the engine describes
// the traces by its first arm.
const subject = 0

type pair struct{ arm, baseline int }

func newLineup(opts Options) (*lineup, error) {
	opts.Options = opts.WithDefaults()
	opts.BriefLabels = opts.By != ""
	if opts.wantsRows() {
		opts.Workers = 1 // so that the rows come in one order
	}
	if opts.ExternalSubject && opts.External == nil {
		return nil, errors.New("the subject is to be an external gate, but none is given")
	}
	if len(opts.Baselines) == 0 && opts.Require != nil {
		opts.Baselines = opts.Require.Baselines
	}
	var err error
	if opts.Policies, err = replay.Distinct(opts.Policies); err != nil {
		return nil, err
	}
	l := &lineup{Options: opts}
	// Levers are measured against the same calls without them. The recorded bill would add the
	// changes in prices since, and a fixed arm those of the models.
	if len(l.Baselines) == 0 && len(l.Policies) == 1 && !l.subjectRoutes() {
		l.Baselines = []string{report.Repriced}
	}
	l.addArms()
	for _, p := range l.pairs {
		l.arms[p.arm].Range, l.arms[p.baseline].Range = true, true
	}
	if l.forecaster, l.replayed, err = forecast.New(l.Calibration, l.Options.Options, l.arms); err != nil {
		return nil, err
	}
	return l, l.checkBaselines()
}

func (l *lineup) subjectRoutes() bool { return l.ExternalSubject || !l.Policies[0].RoutingOff }

func (l *lineup) add(arm replay.Arm) int {
	l.arms, l.order = append(l.arms, arm), append(l.order, len(l.arms))
	return len(l.arms) - 1
}

func (l *lineup) addArms() {
	first, rivals := l.Policies[0], l.Policies[1:]
	external := replay.Custom.Under(first)
	external.Router = l.External
	if l.ExternalSubject {
		l.add(external)
		rivals = l.Policies
	} else {
		l.add(replay.Gate.Under(first))
	}
	l.recorded, l.repriced = l.add(replay.Recorded.Under(first)), l.add(replay.Repriced.Under(first))
	l.fixed = [2]int{l.add(replay.FixedStrong.Under(first)), l.add(replay.FixedBalanced.Under(first))}
	l.add(replay.FixedCheap.Under(first))
	l.add(replay.EffortOnly.Under(first))
	l.order = append(l.order[1:], subject)
	for _, p := range rivals {
		l.rivals = append(l.rivals, l.add(replay.Gate.Under(p)))
	}
	l.compare(subject, slices.Concat(l.fixed[:], l.rivals)...)
	if l.External != nil && !l.ExternalSubject {
		l.compare(l.add(external), l.fixed[0], l.fixed[1], subject)
	}
	l.compare(subject, l.recorded, l.repriced)
	l.add(replay.PerCall.Under(first))
	if l.Hindsight {
		l.hindsight = l.add(replay.Hindsight.Under(first))
	}
}

func (l *lineup) compare(arm int, baselines ...int) {
	for _, baseline := range baselines {
		l.pairs = append(l.pairs, pair{arm, baseline})
	}
}

// lists reports whether a pair is among the report's comparisons. Those with the recording are
// only if it was named as a baseline.
func (l *lineup) lists(p pair) bool {
	if p.baseline != l.recorded && p.baseline != l.repriced {
		return true
	}
	return slices.Contains(l.namedBaselines(), l.arms[p.baseline].Name)
}

func (l *lineup) namedBaselines() []string {
	if l.Require == nil {
		return l.Baselines
	}
	return slices.Concat(l.Baselines, l.Require.Baselines)
}

func (l *lineup) names(arms []int) (names []string) {
	for _, arm := range arms {
		names = append(names, l.arms[arm].Name)
	}
	return names
}

// checkBaselines refuses a baseline that the subject is not compared with.
func (l *lineup) checkBaselines() error {
	valid := l.names(slices.Concat(l.fixed[:], l.rivals, []int{l.recorded, l.repriced}))
	for _, name := range l.namedBaselines() {
		if !slices.Contains(valid, name) {
			return &model.UnknownNameError{What: "baseline", Name: name, Valid: valid}
		}
	}
	return nil
}
