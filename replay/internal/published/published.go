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
	return &report.Published{Comparisons: len(work), MedianWork: median(work), MedianAcceptancePP: median(acceptance), Sources: sources}
}

func median(values []float64) float64 {
	slices.Sort(values)
	return (values[(len(values)-1)/2] + values[len(values)/2]) / 2
}

// efforts come from public runs of the same tasks on one model at several efforts.
var efforts = map[model.Effort]report.PublishedEffort{
	model.Low:    {Comparisons: 22, CostP5: 0.12, CostMedian: 0.50, CostP95: 1.00, MedianAcceptancePP: -20},
	model.Medium: {Comparisons: 22, CostP5: 0.28, CostMedian: 0.65, CostP95: 1.20, MedianAcceptancePP: -9},
	model.XHigh:  {Comparisons: 22, CostP5: 0.87, CostMedian: 1.44, CostP95: 1.97, MedianAcceptancePP: 4},
	model.Max:    {Comparisons: 20, CostP5: 0.93, CostMedian: 2.19, CostP95: 3.92, MedianAcceptancePP: 8},
}

// Effort gives what whole tasks cost and achieved at an effort, against the same tasks at
// high. There are no figures for minimal, nor for high itself.
func Effort(effort model.Effort) (report.PublishedEffort, bool) {
	figures, ok := efforts[effort]
	return figures, ok
}
