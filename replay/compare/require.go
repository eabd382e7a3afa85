package compare

import (
	"slices"

	"github.com/replay/replay/model/report"
)

// A Requirement is a check, for CI, that the subject is cheaper or no dearer. Passing it is no
// claim of savings: only live runs can show quality.
type Requirement struct {
	// Baselines name the arms that it is held to. None stands for Options.Baselines or, failing
	// those, for both fixed ones. Under NoDearer, or for a subject that does not route, any
	// further policies come before the fixed ones.
	Baselines []string
	// MaxUnderservedPct, if set, fails a subject that underserves more calls.
	MaxUnderservedPct *float64
	// MaxUnknownPct is the share of sessions that may be incomplete.
	MaxUnknownPct float64
	// AllowEstimates accepts estimated signals and synthetic traces as evidence.
	AllowEstimates bool
	// AllowPartialOutputs takes a session to be complete if all that it lacks is outputs that
	// were logged only in part. Under NoDearer it also overlooks calls that neither arm routes,
	// since they cost the same under both, and other UNKNOWN calls if they are at most 1 in 100
	// of the routed ones, since real logs always hold a few answers that were interrupted.
	AllowPartialOutputs bool

	// NoDearer asks only that the subject cost at most TolerancePct more than each baseline.
	NoDearer     bool
	TolerancePct float64
}

// requiredBaselines names the arms that the subject is held to.
func (j *job) requiredBaselines() []string {
	switch q := j.Require; {
	case len(q.Baselines) > 0:
		return q.Baselines
	case len(j.Baselines) > 0:
		return j.Baselines
	case len(j.rivals) > 0 && (q.NoDearer || !j.subjectRoutes()):
		return j.names(j.rivals)
	}
	return j.names(j.fixed[:])
}

// unknownSessions counts the sessions of a comparison that are held against MaxUnknownPct.
func (q *Requirement) unknownSessions(c *report.Comparison, t *pairSums) int64 {
	switch {
	case !q.AllowPartialOutputs:
		return c.Coverage.LeftOut + c.Coverage.Incomplete
	case q.NoDearer && 100*max(t.Arm.Bill.RoutedUnknown, t.Baseline.Bill.RoutedUnknown) <= max(t.Arm.Bill.Routed, t.Baseline.Bill.Routed):
		return c.Coverage.LeftOut
	case q.NoDearer:
		return c.Coverage.LeftOut + t.RoutedUnknown
	}
	return c.Coverage.LeftOut + t.Unestimated
}

func (j *job) check(r *report.Run) *report.Check {
	q := j.Require
	k := &report.Check{Outcome: report.Passed, Require: report.RequireCheaper, Baselines: j.requiredBaselines()}
	if q.NoDearer {
		k.Require, k.TolerancePct = report.RequireNoDearer, q.TolerancePct
	}
	reasons := map[report.Outcome][]string{}
	note := func(outcome report.Outcome, format string, args ...any) {
		reasons[outcome] = append(reasons[outcome], report.Sprintf(format, args...))
	}

	var incomplete, blocking int64
	for _, c := range r.Comparisons {
		if c.Arm == r.Subject && slices.Contains(k.Baselines, c.Baseline) {
			if q.NoDearer && c.Forecast != nil {
				c.Forecast.ToleratedPct = j.found.ChanceWithin(&j.pairSums(&c).Pair, q.TolerancePct)
			}
			outcome, why := k.Judge(&c)
			note(outcome, "%s", why)
			incomplete = max(incomplete, c.Coverage.Incomplete+c.Coverage.LeftOut)
			blocking = max(blocking, q.unknownSessions(&c, j.pairSums(&c)))
		}
	}
	switch share := r.Arm(r.Subject).UnderservedPct; {
	case q.MaxUnderservedPct == nil:
	case share == nil:
		note(report.Lacking, "no turn has a signal, so the underserved share is not known")
	case *share > *q.MaxUnderservedPct:
		note(report.Failed, "%v%% of routed calls are underserved, and --max-underserved allows %v%%", *share, *q.MaxUnderservedPct)
	}
	switch sessions := r.Traces.Sessions; {
	case 100*float64(blocking) <= q.MaxUnknownPct*float64(sessions):
	case blocking == incomplete:
		note(report.Lacking, "%d of %d sessions have an UNKNOWN cost, and --max-unknown allows %v%%", incomplete, sessions, q.MaxUnknownPct)
	default:
		note(report.Lacking, "%d of %d sessions have an UNKNOWN cost that no estimate covers (see the notes; --max-unknown %d would allow all %d that are incomplete)",
			blocking, sessions, (100*incomplete+sessions-1)/sessions, incomplete)
	}
	if r.Traces.Signals.Estimated > 0 && !q.AllowEstimates {
		note(report.Lacking, "signals are estimated, which only --allow-estimates accepts")
	}
	if r.Traces.SyntheticSessions > 0 && !q.AllowEstimates {
		note(report.Lacking, "traces are synthetic, which only --allow-estimates accepts")
	}

	switch {
	case len(reasons[report.Failed]) > 0:
		k.Outcome = report.Failed
	case len(reasons[report.Lacking]) > 0:
		k.Outcome = report.Lacking
	}
	k.Reasons = append([]string{}, slices.Concat(reasons[report.Failed], reasons[report.Lacking])...)
	return k
}
