package sweep

import "math"

// marginErrors is the margin, in standard errors of the gap between the training sessions'
// underserved share and the held-out ones'. A normal gap would pass 1.28 of them in one split of
// ten, which is the aim. But shares are skewed, and the cheapest point tends to be a lucky one.
const marginErrors = 1.6

// A spread holds the sums over sessions that say how much a share of the routed calls varies
// between them. Sessions are the unit because a long one can be underserved for thousands of
// calls. The sums are integers, so that their order does not matter.
type spread struct {
	Squared, TimesRouted, RoutedSquared int64
}

// count adds a session with so many calls of interest among its routed ones.
func (s *spread) count(calls, routed int64) {
	s.add(spread{calls * calls, calls * routed, routed * routed})
}

func (s *spread) add(t spread) {
	s.Squared += t.Squared
	s.TimesRouted += t.TimesRouted
	s.RoutedSquared += t.RoutedSquared
}

// variance gives that of the share calls/routed, from how far each session lies from it.
func (s *spread) variance(calls, routed, sessions int64) float64 {
	total := float64(max(1, routed))
	share := float64(calls) / total
	squares := float64(s.Squared) - 2*share*float64(s.TimesRouted) + share*share*float64(s.RoutedSquared)
	return max(0, squares) / (total * total) * float64(sessions) / float64(max(1, sessions-1))
}

// underserved gives a point's share on a split, as a percentage that is not rounded.
func (j *job) underserved(point, split int) float64 {
	f := j.on(split, j.points[point].arm)
	return 100 * float64(f.Underserved) / float64(max(1, f.Routed))
}

// limit gives the greatest share that is allowed on a split.
func (j *job) limit(split int) float64 {
	if j.MaxUnderservedPct != nil {
		return *j.MaxUnderservedPct
	}
	return j.underserved(0, split)
}

func (j *job) withinLimit(point, split int) bool {
	return j.underserved(point, split) <= j.limit(split)
}

// margin gives the points of share by which the held-out sessions may well exceed the training
// ones. It is worked out from the training sessions alone.
func (j *job) margin(point int) float64 {
	arm := j.points[point].arm
	sum, spreads := j.on(train, arm), &j.sums.Spreads[arm]
	variance := spreads.Own.variance(sum.Underserved, sum.Routed, j.sessions(train))
	if j.MaxUnderservedPct == nil {
		// This limit moves with the sessions, so a point that decides like the start needs no margin.
		beyondStart := sum.Underserved - j.on(train, j.points[0].arm).Underserved
		variance = spreads.BeyondStart.variance(beyondStart, sum.Routed, j.sessions(train))
	}
	// The held-out share varies too, and by more, as it has fewer sessions.
	variance += variance * trainingTenths / (10 - trainingTenths)
	return 100 * marginErrors * math.Sqrt(variance)
}

// safe reports whether a point keeps the limit on the training sessions, with its margin.
func (j *job) safe(point int) bool {
	return min(100, j.underserved(point, train)+j.margin(point)) <= j.limit(train)
}
