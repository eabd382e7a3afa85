package sweep

import (
	"reflect"
	"slices"

	"github.com/replay/replay/model/policy"
	"github.com/replay/replay/model/report"
	"github.com/replay/replay/replay"
	"github.com/replay/replay/replay/internal/pareto"
)

var fixedNames = [2]string{report.FixedStrong, report.FixedBalanced}

func (j *job) report() (*report.Sweep, error) {
	s := &report.Sweep{Traces: j.totals.Traces(), Start: j.point(0), Provenance: j.totals.Provenance(j.Policy)}
	if s.Traces.Calls == 0 {
		return nil, replay.ErrNoCalls
	}
	s.Provenance.Seed = j.Seed
	for _, arm := range j.points[0].fixed {
		s.Baselines = append(s.Baselines, j.totals.Brief(arm))
	}
	if j.Hindsight {
		s.Baselines = append(s.Baselines, j.totals.Brief(j.hindsight))
	}
	for i := 1; i < len(j.points); i++ {
		s.Points = append(s.Points, j.point(i))
	}
	for _, rivals := range j.rivals() {
		markFrontier(s.Points, rivals)
		j.markBestWithinLimit(s.Points, rivals)
	}

	var n report.Notes
	j.recommend(s, &n)
	j.describeAxes(s, &n)
	s.Notes = slices.Concat(n, j.totals.Notes(j.points[0].arm))
	return s, nil
}

func (j *job) point(i int) report.Point {
	p := report.Point{Settings: policy.Map(j.points[i].settings), Totals: j.totals.Brief(j.points[i].arm), Savings: map[string]report.Saving{}}
	for b, name := range fixedNames {
		sum := j.tally.Splits[train].against(j.layout, i, b)
		sum.Add(j.tally.Splits[test].against(j.layout, i, b))
		p.Savings[name] = sum.Saving()
	}
	for split, to := range []*report.Split{train: &p.Train, test: &p.Test} {
		t := &j.tally.Splits[split]
		*to = report.Split{Saving: t.against(j.layout, i, 0).Saving(), UnderservedPct: t.Arms[j.points[i].arm].UnderservedPct()}
	}
	return p
}

// rankableOn reports whether a point priced the same calls as fixed-strong in every session of
// a split. One that did not would look cheap for what it left unpriced.
func (j *job) rankableOn(split, point int) bool {
	return j.tally.Splits[split].LeftOut[point][0].Sessions == 0
}

// rivals groups the points that can be ranked against each other. It numbers them as the
// report does, from 0 and without the starting policy.
func (j *job) rivals() map[string][]int {
	grounds := map[string][]int{}
	for i, p := range j.points[1:] {
		if j.rankableOn(train, i+1) && j.rankableOn(test, i+1) {
			grounds[p.ground] = append(grounds[p.ground], i)
		}
	}
	return grounds
}

func markFrontier(points []report.Point, rivals []int) {
	on := pareto.Frontier(len(rivals), func(i int) (cost, underserved float64) {
		p := &points[rivals[i]]
		if p.UnderservedPct != nil {
			underserved = *p.UnderservedPct
		}
		return p.KnownUSD.Float(), underserved
	})
	for i, point := range rivals {
		points[point].Frontier = on[i]
	}
}

// markBestWithinLimit marks the cheapest of the rivals that keep the limit over all sessions.
func (j *job) markBestWithinLimit(points []report.Point, rivals []int) {
	var best *report.Point
	for _, i := range rivals {
		p := &points[i]
		if p.UnderservedPct != nil && j.withinLimit(i+1, train, test) && (best == nil || p.KnownUSD.Less(best.KnownUSD)) {
			best = p
		}
	}
	if best != nil {
		best.BestWithinLimit = true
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
	return ""
}
