package sweep

import (
	"reflect"
	"slices"
	"strings"

	"github.com/replay/replay/model/policy"
	"github.com/replay/replay/model/report"
	"github.com/replay/replay/replay"
	"github.com/replay/replay/replay/internal/evidence"
)

func (j *job) report() (*report.Sweep, error) {
	s := &report.Sweep{Traces: j.found.Traces(), Start: j.point(0), Provenance: j.found.Provenance(j.Policy)}
	if s.Traces.Calls == 0 {
		return nil, replay.ErrNoCalls
	}
	s.Baseline = j.arms[j.points[0].baselines[j.mainBaseline]].Name
	for _, arm := range j.points[0].baselines {
		s.Baselines = append(s.Baselines, j.found.Brief(arm))
	}
	if j.Hindsight {
		s.Baselines = append(s.Baselines, j.found.Brief(j.hindsight))
	}
	for i := 1; i < len(j.points); i++ {
		s.Points = append(s.Points, j.point(i))
	}
	for _, rivals := range j.rivals() {
		j.markFrontier(s.Points, rivals)
		j.markBestWithinLimit(s.Points, rivals)
	}

	var n report.Notes
	j.recommend(s, &n)
	j.describeAxes(s, &n)
	s.Notes = slices.Concat(n, j.engineNotes(s.Recommended))
	return s, nil
}

// engineNotes gives the caveats on the starting policy, and any of another kind on the chosen
// point, such as those of a lever. With none chosen, the last point stands for the rest.
func (j *job) engineNotes(chosen *report.Recommendation) []report.Note {
	lead, where := &j.points[len(j.points)-1], "At the last point: "
	if chosen != nil {
		lead, where = &j.points[chosen.Point+1], "At the chosen point: "
	}
	ofStart := j.found.Notes(j.points[0].arm)
	further := slices.DeleteFunc(j.found.Notes(lead.arm), func(n report.Note) bool {
		return slices.ContainsFunc(ofStart, func(told report.Note) bool { return told.Code == n.Code })
	})
	for i := range further {
		further[i].Text = where + further[i].Text
	}
	if p := &j.arms[lead.arm].Policy; p.Levers.Any() && !p.RoutingOff {
		further = append(further, report.Note{
			Code: "lever-saving",
			Text: "The fixed baselines have no levers, so a saving against them is not the gate's alone.",
		})
	}
	return slices.Concat(j.found.CalibrationNotes(append([]int{lead.arm}, lead.baselines...)...), further, ofStart)
}

func (j *job) point(i int) report.Point {
	p := report.Point{
		Settings: policy.Map(j.points[i].settings), Totals: j.found.Brief(j.points[i].arm),
		Savings: map[string]report.Saving{},
	}
	p.ForecastSavings = map[string]report.Saving{}
	for b, baseline := range j.points[i].baselines {
		name, sum := j.arms[baseline].Name, j.against(train, i, b)
		sum.Add(j.against(test, i, b))
		p.Savings[name] = sum.Saving()
		if j.sums.LeftOut[train][i][b].Uneven+j.sums.LeftOut[test][i][b].Uneven == 0 {
			p.ForecastSavings[name] = report.NewSaving(j.sessions(both), p.Forecast.USD, j.found.Forecast(baseline).USD())
		}
	}
	for split, to := range []*report.Split{train: &p.Train, test: &p.Test} {
		*to = report.Split{
			Saving: j.against(split, i, 0).Saving(), UnderservedPct: j.on(split, j.points[i].arm).underservedPct(),
		}
	}
	return p
}

// rankableOn reports whether a point priced the same calls as the main baseline in every
// session of a split. One that did not would look cheap for what it left unpriced.
func (j *job) rankableOn(split, point int) bool {
	return j.sums.LeftOut[split][point][j.mainBaseline].Uneven == 0
}

// rivals groups the points that can be ranked against each other. It numbers them as the
// report does, from 0 and without the starting policy.
func (j *job) rivals() map[string][]int {
	byKey := map[string][]int{}
	for i, p := range j.points[1:] {
		if j.rankableOn(train, i+1) && j.rankableOn(test, i+1) {
			byKey[p.rivalKey] = append(byKey[p.rivalKey], i)
		}
	}
	return byKey
}

func (j *job) markFrontier(points []report.Point, rivals []int) {
	on := evidence.Frontier(len(rivals), func(i int) (cost, underserved float64) {
		p := &points[rivals[i]]
		if p.UnderservedPct != nil {
			underserved = *p.UnderservedPct
		}
		return j.cost(rivals[i]+1, both), underserved
	})
	for i, point := range rivals {
		points[point].Frontier = on[i]
	}
}

// markBestWithinLimit marks the cheapest of the rivals that keep the limit over all sessions.
func (j *job) markBestWithinLimit(points []report.Point, rivals []int) {
	best := 0
	for _, i := range rivals {
		point := i + 1
		if points[i].UnderservedPct != nil && j.withinLimit(point, both) &&
			(best == 0 || j.cost(point, both) < j.cost(best, both)) {
			best = point
		}
	}
	if best > 0 {
		points[best-1].BestWithinLimit = true
	}
}

func (j *job) describeAxes(s *report.Sweep, n *report.Notes) {
	s.Searched = j.searches()
	stride := len(s.Points)
	for _, axis := range j.Grid {
		stride /= len(axis.Values)
		a := report.Axis{Key: axis.Key, Values: axis.Values, Inert: !s.Searched && inert(s.Points, stride, len(axis.Values))}
		if a.Inert {
			n.Add("inert-key", "%s changed no decision and no cost on these traces.%s", a.Key, whyInert(a.Key, &s.Traces))
		}
		s.Axes = append(s.Axes, a)
	}
}

// inert reports whether every step along an axis leaves the totals as they were. Points that
// differ by one step along it lie stride apart.
func inert(points []report.Point, stride, values int) bool {
	for i := range points {
		if i/stride%values > 0 && !reflect.DeepEqual(points[i].Totals, points[i-stride].Totals) {
			return false
		}
	}
	return values > 1
}

func whyInert(key string, traces *report.Traces) string {
	if (key == "min_confidence" || key == "uncertain_ceiling") && traces.Signals.Recorded == 0 {
		return " Estimated signals always have a confidence of 1."
	}
	if strings.HasPrefix(key, "params.") {
		return " Check that the condition of some rule reads it."
	}
	return ""
}
