package sweep

import (
	"cmp"
	"slices"

	"github.com/replay/replay/model/report"
	"github.com/replay/replay/replay/internal/evidence"
)

// recommend picks the cheapest point that is safely within the limit, looking at the training
// sessions alone, or notes why there is none.
func (j *job) recommend(s *report.Sweep, n *report.Notes) {
	const code = "no-recommendation"
	s.MaxUnderservedPct, s.LimitFromStart = cmp.Or(j.MaxUnderservedPct, s.Start.Train.UnderservedPct), j.MaxUnderservedPct == nil
	switch key, varied := j.groundKey(); {
	case varied:
		n.Add(code, "Nothing is recommended across different models, prices or assumptions, and %s is varied. For a recommendation, give it one value with --set, --prices or --assume.", key)
		return
	case j.sessions(train) == 0 || j.sessions(test) == 0:
		n.Add(code, "Nothing is recommended: there are too few sessions to choose on some and check on the rest.")
		return
	case s.Start.Train.UnderservedPct == nil && !j.Policy.RoutingOff:
		n.Add(code, "Nothing is recommended: no turn has a signal, so the underserved share is not known.")
		return
	}

	candidates := j.candidates()
	if len(candidates) == 0 {
		n.Add(code, "Nothing is recommended: %s", j.whyNoCandidate())
		return
	}
	s.Recommended = j.recommendation(s, candidates[0])
	if !s.Recommended.Holds && len(candidates) > 1 {
		others := candidates[1:]
		holding := slices.IndexFunc(others, j.holds)
		s.RunnerUp = j.recommendation(s, others[max(0, holding)])
	}
	if j.sessions(test) < evidence.MinUnits {
		n.Add("few-sessions", "Only %d sessions are held out, and an interval needs %d.", j.sessions(test), evidence.MinUnits)
	}
}

// candidates gives the safe points, the best first. Of several with the same outcome on the
// training sessions, it keeps the first.
func (j *job) candidates() (points []int) {
	for i := 1; i < len(j.points); i++ {
		if j.rankableOn(train, i) && j.safe(i) {
			points = append(points, i)
		}
	}
	order := func(a, b int) int {
		return cmp.Or(cmp.Compare(j.cost(a, train), j.cost(b, train)), cmp.Compare(j.underserved(a, train), j.underserved(b, train)))
	}
	slices.SortStableFunc(points, order)
	return slices.CompactFunc(points, func(a, b int) bool { return order(a, b) == 0 })
}

// cost gives the amount on which a point is ranked on a split.
func (j *job) cost(point, split int) float64 {
	f := j.on(split, j.points[point].arm)
	if j.Calibration == nil {
		return f.Known.Float()
	}
	return f.Forecast.Float()
}

func (j *job) whyNoCandidate() string {
	nearest := 0
	reach := func(point int) float64 { return j.underserved(point, train) + j.margin(point) }
	for i := 1; i < len(j.points); i++ {
		if j.rankableOn(train, i) && (nearest == 0 || reach(i) < reach(nearest)) {
			nearest = i
		}
	}
	if nearest == 0 {
		return "no point could price the same calls as its baseline. The notes below name what lacks a price."
	}
	return report.Sprintf("no point is safely within the limit of %.1f%% underserved calls. On the training sessions the nearest underserves %.1f%%, and needs a margin of %.1f points. Raise --max-underserved, or vary other keys.",
		j.limit(train), j.underserved(nearest, train), j.margin(nearest))
}

// routes reports whether a point moved any call by a signal, so that it has an underserved share.
func (j *job) routes(point int) bool {
	return j.on(both, j.points[point].arm).Signalled > 0
}

func (j *job) holds(point int) bool {
	holds, _ := j.verdict(point)
	return holds
}

// verdict checks a point on the held-out sessions. Being dearer than the starting policy counts
// against it only if that policy would itself have been a sound choice.
func (j *job) verdict(point int) (holds bool, why string) {
	start, limit := j.Policy.Name, j.limit(test)
	switch {
	case !j.withinLimit(point, test):
		return false, report.Sprintf("it is over the limit, underserving %.2f%% of calls where %.2f%% are allowed", j.underserved(point, test), limit)
	case !j.rankableOn(test, point):
		return false, "it could not price the same calls as its baseline, so its cost cannot be compared"
	case !j.routes(point) && !j.routes(0):
		if j.cost(point, test) > j.cost(0, test) {
			return false, "it is dearer than " + start + " as given"
		}
		return true, "it is no dearer than " + start + " as given"
	case j.cost(point, test) <= j.cost(0, test):
		return true, "it is within the limit, and no dearer than " + start + " as given"
	case !j.withinLimit(0, test) || !j.withinLimit(0, train):
		return true, "it is within the limit; " + start + " as given is cheaper, but breaks the limit"
	case !j.safe(0):
		return true, "it is within the limit; " + start + " as given is cheaper, but too near the limit to be relied on"
	}
	return false, "it is dearer than " + start + " as given, which keeps the limit too"
}

func (j *job) recommendation(s *report.Sweep, point int) *report.Recommendation {
	heldOut, p, chosen := &j.sums.HeldOut, &j.points[point], &s.Points[point-1]
	r := &report.Recommendation{Point: point - 1, Settings: chosen.Settings, UnderservedPct: chosen.Test.UnderservedPct, MarginPct: report.Ratio(j.margin(point), 1)}
	r.Holds, r.Why = j.verdict(point)
	add := func(baseline int, sum evidence.Sum, even bool) {
		h := report.HeldOut{Baseline: j.arms[baseline].Name, Estimate: report.Estimate{Saving: sum.Saving()}}
		if even {
			c := j.found.Compare(heldOut.Pair(p.arm, baseline))
			h.CIPct, h.Forecast = c.CIPct, c.Forecast
		}
		r.HeldOut = append(r.HeldOut, h)
	}
	for b, baseline := range p.baselines {
		add(baseline, j.against(test, point, b), j.sums.LeftOut[test][point][b].Uneven == 0)
	}
	start := j.points[0].arm
	add(start, evidence.Sum{Sessions: heldOut.Sessions, Arm: j.on(test, p.arm).Known, Baseline: j.on(test, start).Known}, true)
	return r
}
