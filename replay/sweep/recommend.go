package sweep

import (
	"cmp"
	"context"
	"slices"

	"github.com/replay/replay/model"
	"github.com/replay/replay/model/report"
	"github.com/replay/replay/replay"
	"github.com/replay/replay/replay/internal/evidence"
)

// recommend picks the cheapest point that is safely within the limit, looking at the training
// sessions alone, or notes why there is none.
func (j *job) recommend(s *report.Sweep, n *report.Notes) {
	const code = "no-recommendation"
	s.MaxUnderservedPct = cmp.Or(j.MaxUnderservedPct, s.Start.Train.UnderservedPct)
	s.LimitFromStart = j.MaxUnderservedPct == nil
	keep := func(why string) { n.Add(code, "Keep %s as it is. Nothing is recommended: %s", j.startName(), why) }
	switch key, varied := j.unrankableKey(); {
	case varied:
		n.Add(code, "Nothing is recommended across different models, prices or assumptions, and %s is varied. "+
			"For a recommendation, give it one value with --set, --prices or --assume.", key)
		return
	case j.sessions(train) == 0 || j.sessions(test) == 0:
		keep("there are too few sessions to choose on some and check on the rest.")
		return
	case s.Start.Train.UnderservedPct == nil && !j.Policy.RoutingOff:
		keep("no turn has a signal, so the underserved share is not known.")
		return
	}

	finalists := j.finalists()
	if len(finalists) == 0 {
		keep(j.whyNoCandidate())
		return
	}
	s.Recommended = j.recommendation(s, finalists[0])
	if !s.Recommended.Holds && len(finalists) > 1 {
		others := finalists[1:]
		s.RunnerUp = j.recommendation(s, others[max(0, slices.IndexFunc(others, j.holds))])
	}
	if j.sessions(test) < evidence.MinUnits {
		n.Add("few-sessions", "Only %d sessions are held out, and an interval needs %d.", j.sessions(test), evidence.MinUnits)
	}
}

// finalists gives the candidates that are judged on the held-out sessions: the best two, and the
// next few that could replace the starting policy there.
func (j *job) finalists() (points []int) {
	const most = 10
	for _, point := range j.candidates() {
		promising := j.withinLimit(point, test) && (j.cost(point, test) < j.cost(0, test) || !j.withinLimit(0, test))
		if len(points) < 2 || len(points) < most && promising {
			points = append(points, point)
		}
	}
	return points
}

// findRanges replays the held-out sessions again at the cost model's extremes, for the starting
// policy, some points and their baselines. The judge needs that, and it is too slow for all sessions.
func (j *job) findRanges(ctx context.Context, source model.Source, points []int) error {
	if _, varied := j.unrankableKey(); varied || len(points) == 0 {
		return nil
	}
	judged := []int{j.points[0].arm}
	for _, point := range points {
		judged = append(append(judged, j.points[point].arm), j.points[point].baselines...)
	}
	slices.Sort(judged)
	judged = slices.Compact(judged)
	arms := make([]replay.Arm, len(judged))
	for i, arm := range judged {
		arms[i] = j.arms[arm]
		arms[i].CostOnly, arms[i].Range, arms[i].RangeOnly = false, true, true
	}
	totals, err := replay.Run(ctx, sessionsOf(test, source), j.Options.Options, arms, nil)
	if err != nil {
		return err
	}
	for i, arm := range judged {
		bill := &j.sums.HeldOut.Arms[arm].Bill
		bill.Range, bill.HasDetail = totals.Bill(i).Range, true
	}
	return nil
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
		return cmp.Or(cmp.Compare(j.cost(a, train), j.cost(b, train)),
			cmp.Compare(j.underserved(a, train), j.underserved(b, train)))
	}
	slices.SortStableFunc(points, order)
	return slices.CompactFunc(points, func(a, b int) bool { return order(a, b) == 0 })
}

// cost gives the forecast on which a point is ranked on a split.
func (j *job) cost(point, split int) float64 {
	return j.on(split, j.points[point].arm).Forecast.Float()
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
	// The default limit differs between any two sets of sessions, and a page gives it once, for all of them.
	if j.MaxUnderservedPct == nil {
		return report.Sprintf("no point is safely within the limit. On the training sessions, and with its margin, "+
			"the nearest is %.1f points over it. Give a higher --max-underserved, or vary other keys.",
			max(0.1, reach(nearest)-j.limit(train)))
	}
	return report.Sprintf("no point is safely within the limit of %.1f%% underserved calls. On the training sessions "+
		"the nearest underserves %.1f%%, and needs a margin of %.1f points. Raise --max-underserved, or vary other keys.",
		j.limit(train), j.underserved(nearest, train), j.margin(nearest))
}

// startName stars a starting policy that a flag changed, as the pages do.
func (j *job) startName() string {
	if len(j.Policy.Changed()) > 0 {
		return j.Policy.Name + "*"
	}
	return j.Policy.Name
}

func (j *job) holds(point int) bool {
	holds, _ := j.verdict(point)
	return holds
}

// verdict says whether a point should replace the starting policy. It should only if the held-out
// sessions show its saving, or if the starting policy breaks the limit on them.
func (j *job) verdict(point int) (replace bool, why string) {
	start := j.startName() + " as given"
	switch {
	case !j.withinLimit(point, test) && j.MaxUnderservedPct == nil:
		return false, report.Sprintf("it is over the limit, underserving %.2f%% of their calls against %.2f%% for %s",
			j.underserved(point, test), j.limit(test), start)
	case !j.withinLimit(point, test):
		return false, report.Sprintf("it is over the limit, underserving %.2f%% of calls where %.2f%% are allowed",
			j.underserved(point, test), j.limit(test))
	case !j.rankableOn(test, point) || !j.rankableOn(test, 0):
		return false, "it could not price the same calls as " + start + " and its baseline, so its cost cannot be compared"
	case !j.withinLimit(0, test):
		return true, "it is within the limit, which " + start + " breaks"
	}
	c := j.found.Compare(j.sums.HeldOut.Pair(j.points[point].arm, j.points[0].arm))
	switch result, doubt := c.Verdict(); result {
	case report.Cheaper:
		return true, "it is cheaper than " + start + ", " + c.Grounds()
	case report.Dearer:
		return false, "it is dearer than " + start + ", " + c.Grounds()
	default:
		return false, "no saving is shown against " + start + ", since " + doubt
	}
}

func (j *job) recommendation(s *report.Sweep, point int) *report.Recommendation {
	heldOut, p, chosen := &j.sums.HeldOut, &j.points[point], &s.Points[point-1]
	r := &report.Recommendation{
		Point: point - 1, Settings: chosen.Settings, UnderservedPct: chosen.Test.UnderservedPct,
		MarginPct: report.Ratio(j.margin(point), 1),
	}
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
	add(start, evidence.Sum{Sessions: heldOut.Sessions, Arm: j.on(test, p.arm).Known, Baseline: j.on(test, start).Known},
		j.rankableOn(test, point) && j.rankableOn(test, 0))
	return r
}
