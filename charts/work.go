package charts

import (
	"math"
	"slices"

	"github.com/replay/replay/charts/internal/doc"
	"github.com/replay/replay/charts/internal/show"
	"github.com/replay/replay/model/report"
)

// workRisk ends a sentence that begins by naming a saving, as in "That saving ...". It says
// what extra work would erase the saving, and what published runs showed.
func workRisk(w *report.Work, published *report.Published) string {
	text := "is gone if the cheaper models need " + erasingWork(w) + "."
	if published != nil {
		text += " Over all " + show.Int(published.Comparisons) + ", they also passed a median " + fewerOrMore(published.MedianAcceptancePP) + " tasks."
	}
	return text
}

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

// atStake gives the first leading comparison whose saving rests on cheaper models, or nil.
// It is nil under a forecast too, since the user's own runs then take the place of published ones.
func (r run) atStake() *report.Comparison {
	if r.forecasting() {
		return nil
	}
	leading, _ := r.standing()
	for _, c := range leading {
		if c.Work != nil {
			return c
		}
	}
	return nil
}

// risk says what "the same work" leaves out.
func (r run) risk() doc.Block {
	c := r.atStake()
	if c == nil {
		return nil
	}
	return doc.Textf("The saving against %s %s", r.baselineName(c.Baseline), workRisk(c.Work, r.Published))
}

const compactionCaveat = "Compacting earlier changes what the model sees, so the work and its quality may change too."

// compactionRisk warns that a saving from compacting earlier is not quite for the same work.
func (r run) compactionRisk() doc.Block {
	leading, _ := r.standing()
	for _, c := range leading {
		if c.Causes.Compaction.Sign() == 0 {
			continue
		}
		text := compactionCaveat
		if i := slices.IndexFunc(c.Range, func(e report.Extreme) bool { return e.Name == "large-restarts" }); i >= 0 {
			text += " If compactions leave large prompts, the cost is " + show.Saved(c.Range[i].SavingPct) + " than " + r.baselineName(c.Baseline) + "."
		}
		return doc.Paragraph{Text: text}
	}
	return nil
}

// efforts sets the replay's idea of each changed effort beside published runs of whole tasks.
func (r run) efforts() doc.Block {
	if len(r.Efforts) == 0 {
		return nil
	}
	t := doc.NewTable()
	for _, e := range r.Efforts {
		p := e.Published
		t.Add(
			doc.Text("Effort", e.Effort.String()),
			doc.Int("Calls", e.Calls),
			doc.Number("Cost in a replay", e.Replayed, 2),
			doc.Number("In published runs", &p.CostMedian, 2),
			doc.Figure("5th to 95th percentile", show.Number(&p.CostP5, 2)+" to "+show.Number(&p.CostP95, 2)),
			doc.Int("Comparisons", p.Comparisons),
			doc.Text("Tasks passed", fewerOrMore(p.MedianAcceptancePP)),
		)
	}
	return doc.Section("Changes of effort, against high",
		doc.Asidef("Costs are multiples of the cost at high. A replay scales only the output; the published medians are of whole tasks."), t)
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
