package charts

import (
	"math"

	"github.com/replay/replay/charts/internal/doc"
	"github.com/replay/replay/charts/internal/show"
	"github.com/replay/replay/model/report"
)

// erasingWork gives "3.95 times the work, as in 1 of 33 published comparisons".
func erasingWork(w *report.Work) string {
	times := timesTheWork(w)
	if w.ErasedIn == 0 {
		return report.Sprintf("%s, which is more than in any of %d published comparisons", times, w.Published)
	}
	return report.Sprintf("%s, as in %d of %d published comparisons", times, w.ErasedIn, w.Published)
}

func timesTheWork(w *report.Work) string { return show.Number(&w.ErasingFactor, 2) + " times the work" }

// fewerOrMore gives "9 points fewer" or "4 points more".
func fewerOrMore(change float64) string {
	size := show.Count(int(math.Round(math.Abs(change))), "point")
	if change < 0 {
		return size + " fewer"
	}
	return size + " more"
}

// publishedSources credits the runs that a report quotes.
func publishedSources(p *report.Published) doc.Block {
	if p == nil {
		return nil
	}
	return doc.Asidef("In the %d published comparisons, the cheaper model's real cost was a median %.2f times the replayed one. "+
		"They share runs, so they are not independent, and no cost here is scaled by them. They were worked out from %s.",
		p.Comparisons, p.MedianWork, show.List(p.Sources))
}
