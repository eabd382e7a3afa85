package published

import "github.com/replay/replay/model"

// EffortAcceptance gives the median change in tasks passed, in points, against the same tasks at high.
// The runs are those of the effort's factor, as far as they give a score.
func EffortAcceptance(effort model.Effort) float64 {
	return map[model.Effort]float64{model.Low: -11.05, model.Medium: -3.2, model.XHigh: 2.1, model.Max: 5.4}[max(effort, model.Low)]
}

// ModelAcceptance gives the median change in tasks passed, in points, over the comparisons that a
// function picks by their models, if it picks any. The names of Claude's models lack "claude-".
func ModelAcceptance(picks func(from, to string) bool) (points float64, ok bool) {
	var changes []float64
	for _, s := range studies {
		for _, c := range s.comparisons {
			if picks(c.dearer, c.cheaper) {
				changes = append(changes, c.acceptance)
			}
		}
	}
	if len(changes) == 0 {
		return 0, false
	}
	return median(changes), true
}
