// Package published holds what public runs of the same tasks show about the work that another
// model or effort does.
//
// A replay holds the work fixed, and real runs do not. The factors turn a replayed cost into a
// forecast. The other figures tell a reader how much is at stake, in cost and in tasks passed.
package published

import (
	"math"
	"slices"

	"github.com/replay/replay/model"
	"github.com/replay/replay/model/report"
)

// Work sets a saving beside the published comparisons of models, given the value of the
// assumption extra_work at which that saving is gone.
func Work(erasingExtraWork float64) *report.Work {
	w := &report.Work{ErasingFactor: math.Round((1+erasingExtraWork)*1e4) / 1e4}
	for _, s := range studies {
		for _, c := range s.comparisons {
			w.Published++
			if c.work >= w.ErasingFactor {
				w.ErasedIn++
			}
		}
	}
	return w
}

// Facts sums up the published comparisons of models, and names their sources.
func Facts() *report.Published {
	var sources []string
	var work, acceptance []float64
	for _, s := range studies {
		sources = append(sources, s.source)
		for _, c := range s.comparisons {
			work, acceptance = append(work, c.work), append(acceptance, c.acceptance)
		}
	}
	return &report.Published{
		Comparisons: len(work), MedianWork: median(work), MedianAcceptancePP: median(acceptance), Sources: sources,
	}
}

func median(values []float64) float64 {
	slices.Sort(values)
	return (values[(len(values)-1)/2] + values[len(values)/2]) / 2
}

// efforts come from public runs of the same tasks on one model at several efforts, which are also
// those that the efforts' factors are fitted to. The acceptance is over the runs that give a score.
var efforts = map[model.Effort]report.PublishedEffort{
	model.Low:    {Comparisons: 49, CostP5: 0.12, CostMedian: 0.49, CostP95: 1.06, MedianAcceptancePP: -11.05},
	model.Medium: {Comparisons: 47, CostP5: 0.31, CostMedian: 0.73, CostP95: 1.13, MedianAcceptancePP: -3.2},
	model.XHigh:  {Comparisons: 39, CostP5: 0.79, CostMedian: 1.39, CostP95: 2.52, MedianAcceptancePP: 2.1},
	model.Max:    {Comparisons: 41, CostP5: 1.24, CostMedian: 2.07, CostP95: 5.58, MedianAcceptancePP: 5.4},
}

// Effort gives what whole tasks cost and achieved at an effort, against the same tasks at
// high. There are no figures for minimal, nor for high itself.
func Effort(effort model.Effort) (report.PublishedEffort, bool) {
	figures, ok := efforts[effort]
	return figures, ok
}

// EffortAcceptance gives the median change in tasks passed, in points, against the same tasks at high.
// Low stands in for minimal.
func EffortAcceptance(effort model.Effort) float64 {
	return efforts[max(effort, model.Low)].MedianAcceptancePP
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
