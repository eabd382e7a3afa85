package compare

import (
	"slices"

	"github.com/replay/replay/model"
	"github.com/replay/replay/model/report"
	"github.com/replay/replay/replay/internal/published"
)

// effortChanges lists the efforts at which the subject serves more calls than one of its
// baselines does, if published runs have figures for them.
func (j *job) effortChanges(r *report.Run) (changes []report.EffortChange) {
	baselines := append([]int{j.repriced}, j.rivals...)
	// A subject that routes nothing differs from the fixed arms in effort without having changed any.
	if j.subjectRoutes() {
		baselines = append(baselines, j.fixed[:]...)
	}
	for effort := model.Minimal; effort <= model.Max; effort++ {
		calls := r.Arm(r.Subject).Efforts[effort.String()]
		servesMore := func(baseline int) bool { return calls > r.Arm(j.arms[baseline].Name).Efforts[effort.String()] }
		if figures, ok := published.Effort(effort); ok && slices.ContainsFunc(baselines, servesMore) {
			changes = append(changes, report.EffortChange{Effort: effort, Calls: calls, Replayed: j.replayedEffort(r, effort), Published: figures})
		}
	}
	return changes
}

// replayedEffort gives what fixed-strong would cost at an effort, over its cost at high.
func (j *job) replayedEffort(r *report.Run, effort model.Effort) *float64 {
	strong, scales := r.Arm(report.FixedStrong), &j.Assumptions.EffortOutput
	base := scales[j.Policies[0].BaseEffort].InexactFloat64()
	output := strong.Parts.Output.Float()
	// Both costs are multiplied by the base effort's scale, which may be zero.
	costAt := func(e model.Effort) float64 {
		return (strong.KnownUSD.Float()-output)*base + output*scales[e].InexactFloat64()
	}
	return report.Ratio(costAt(effort), costAt(model.High))
}
