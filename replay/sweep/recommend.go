package sweep

import (
	"cmp"
	"slices"

	"github.com/replay/replay/model/policy"
	"github.com/replay/replay/model/report"
	"github.com/replay/replay/replay/internal/stats"
)

// recommend picks the cheapest point within the limit, looking at the training sessions
// alone, or notes why there is none.
func (j *job) recommend(s *report.Sweep, n *report.Notes) {
	const code = "no-recommendation"
	s.MaxUnderservedPct = cmp.Or(j.MaxUnderservedPct, s.Start.Train.UnderservedPct)
	moved := slices.IndexFunc(j.Grid, func(a policy.Axis) bool { return movesGround(a.Key) })
	switch {
	case moved >= 0:
		n.Add(code, "Nothing is recommended across different tiers, prices or assumptions, and %s is varied. For a recommendation, give it one value with --set, --prices or --assume.", j.Grid[moved].Key)
		return
	case j.tally.Splits[train].Sessions == 0 || j.tally.Splits[test].Sessions == 0:
		n.Add(code, "Nothing is recommended: there are too few sessions to choose on some and check on the rest.")
		return
	case s.Start.Train.UnderservedPct == nil:
		n.Add(code, "Nothing is recommended: no turn has a signal, so the underserved share is not known.")
		return
	}

	best := 0
	for i := 1; i < len(j.points); i++ {
		if j.rankable(i) && j.withinLimit(train, i) && (best == 0 || j.better(i, best)) {
			best = i
		}
	}
	if best == 0 {
		n.Add(code, "Nothing is recommended: every point underserves more than %v%% of calls. Raise --max-underserved, or vary other keys.", *s.MaxUnderservedPct)
		return
	}
	s.Recommended = j.recommendation(s, best)
	if j.tally.Splits[test].Sessions < stats.MinUnits {
		n.Add("few-sessions", "Only %d sessions are held out, and an interval needs %d.", j.tally.Splits[test].Sessions, stats.MinUnits)
	}
}

// underserved gives a point's share in a split, as a percentage that is not rounded.
func (j *job) underserved(split, point int) float64 {
	c := &j.tally.Splits[split].Arms[j.points[point].arm]
	return 100 * float64(c.Underserved) / float64(max(1, c.Routed))
}

func (j *job) withinLimit(split, point int) bool {
	if j.MaxUnderservedPct != nil {
		return j.underserved(split, point) <= *j.MaxUnderservedPct
	}
	return j.underserved(split, point) <= j.underserved(split, 0)
}

// better ranks two points on the training sessions.
func (j *job) better(a, b int) bool {
	arms := j.tally.Splits[train].Arms
	return cmp.Or(arms[j.points[a].arm].Known.Cmp(arms[j.points[b].arm].Known), cmp.Compare(j.underserved(train, a), j.underserved(train, b))) < 0
}

func (j *job) recommendation(s *report.Sweep, best int) *report.Recommendation {
	heldOut, p, chosen := &j.tally.Splits[test], &j.points[best], &s.Points[best-1]
	r := &report.Recommendation{Point: best - 1, Settings: chosen.Settings, UnderservedPct: chosen.Test.UnderservedPct}
	add := func(baseline int, sum stats.Sum) {
		estimate := report.Estimate{Saving: sum.Saving()}
		if sum.Sessions == heldOut.Sessions {
			estimate.CIPct = j.tally.HeldOut.Interval(p.arm, baseline, j.Seed)
		}
		r.HeldOut = append(r.HeldOut, report.HeldOut{Baseline: j.arms[baseline].Name, Estimate: estimate})
	}
	for b, fixed := range p.fixed {
		add(fixed, heldOut.against(j.layout, best, b))
	}
	start := j.points[0].arm
	add(start, stats.Sum{Sessions: heldOut.Sessions, Arm: heldOut.Arms[p.arm].Known, Baseline: heldOut.Arms[start].Known})
	r.Holds = !heldOut.Arms[start].Known.Less(heldOut.Arms[p.arm].Known) && j.withinLimit(test, best)
	return r
}
