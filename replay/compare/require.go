package compare

import (
	"slices"

	"github.com/replay/replay/model/report"
	"github.com/replay/replay/replay/internal/evidence"
)

// A Requirement is a check, for CI, that the subject is cheaper or no dearer. Passing it is no
// claim of savings: only live runs can show quality.
type Requirement struct {
	// Baselines name the arms that it is held to. None stands for Options.Baselines or, failing
	// those, for both fixed ones. Under NoDearer, or for a subject that does not route, any
	// further policies come before the fixed ones.
	Baselines []string
	// MaxUnderservedPct, if set, fails a subject that underserves more calls, unless a policy that it
	// is held to already underserves as many.
	MaxUnderservedPct *float64
	// MaxUnknownPct, if set, is the share of sessions that may have any UNKNOWN cost. Without it, only
	// an UNKNOWN that could sway the comparison stands in its way.
	MaxUnknownPct *float64
	// AllowEstimates accepts estimated signals, turns and outputs, and synthetic traces, as evidence.
	AllowEstimates bool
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

// reasons are what stands against a check, by the outcome that it leads to.
type reasons map[report.Outcome][]string

func (rs reasons) add(outcome report.Outcome, format string, args ...any) {
	if reason := report.Sprintf(format, args...); !slices.Contains(rs[outcome], reason) {
		rs[outcome] = append(rs[outcome], reason)
	}
}

func (j *job) check(r *report.Run) *report.Check {
	q, against := j.Require, reasons{}
	k := &report.Check{Outcome: report.Passed, Require: report.RequireCheaper, Baselines: j.requiredBaselines()}
	if q.NoDearer {
		k.Require, k.TolerancePct = report.RequireNoDearer, q.TolerancePct
	}
	var held []*report.Comparison
	for i := range r.Comparisons {
		if c := &r.Comparisons[i]; c.Arm == r.Subject && slices.Contains(k.Baselines, c.Baseline) {
			held = append(held, c)
		}
	}
	for _, c := range held {
		if q.NoDearer {
			c.Forecast.ToleratedPct = j.found.ChanceWithin(&j.pairSums(c).Pair, q.TolerancePct)
		}
		outcome, why := k.Judge(c)
		if outcome == report.Passed && j.leavesAllAsRecorded(r, c) {
			outcome = report.Lacking
			why = report.Sprintf("neither %s nor %s routes or changes any call that has a price, "+
				"so nothing was compared", c.Arm, c.Baseline)
		}
		against.add(outcome, "%s", why)
	}
	q.checkUnderserved(against, r, held)
	j.checkUnknown(against, r, held)
	q.checkEstimates(against, &r.Traces)
	switch {
	case len(against[report.Failed]) > 0:
		k.Outcome = report.Failed
	case len(against[report.Lacking]) > 0:
		k.Outcome = report.Lacking
	}
	k.Reasons = append([]string{}, slices.Concat(against[report.Failed], against[report.Lacking])...)
	return k
}

// leavesAllAsRecorded reports whether two arms are equal only because neither had anything to decide.
func (j *job) leavesAllAsRecorded(r *report.Run, c *report.Comparison) bool {
	t, repriced := j.pairSums(c), r.Arm(report.Repriced)
	idle := func(name string, side *evidence.Side) bool {
		arm := r.Arm(name)
		return side.Bill.Routed == side.Bill.RoutedUnknown && side.Forecast.Moved == 0 && arm.KnownUSD == repriced.KnownUSD
	}
	return idle(c.Arm, &t.Arm) && idle(c.Baseline, &t.Baseline)
}

func (q *Requirement) checkUnderserved(against reasons, r *report.Run, held []*report.Comparison) {
	share := r.Arm(r.Subject).UnderservedPct
	alreadyHas := func(c *report.Comparison) bool {
		base := r.Arm(c.Baseline)
		return base.Gate && base.UnderservedPct != nil && *share <= *base.UnderservedPct
	}
	switch {
	case q.MaxUnderservedPct == nil:
	case share == nil:
		against.add(report.Lacking, "no turn has a signal, so the underserved share is not known")
	case *share > *q.MaxUnderservedPct && !slices.ContainsFunc(held, alreadyHas):
		against.add(report.Failed, "%v%% of routed calls are underserved, and --max-underserved allows %v%%",
			*share, *q.MaxUnderservedPct)
	}
}

// checkUnknown lets pass the calls that no arm could price, and those that all lack alike.
func (j *job) checkUnknown(against reasons, r *report.Run, held []*report.Comparison) {
	var incomplete, oneSided, estimated int64
	for _, c := range held {
		t := j.pairSums(c)
		incomplete, estimated = max(incomplete, c.Coverage.Incomplete+c.Coverage.LeftOut), max(estimated, t.Estimated)
		// Real logs always hold a few answers that were interrupted.
		if few := 100*t.OneSidedCalls <= max(t.Arm.Bill.Routed, t.Baseline.Bill.Routed); few && j.Require.AllowEstimates {
			oneSided = max(oneSided, t.Uneven)
		} else {
			oneSided = max(oneSided, t.Uneven+t.OneSided)
		}
	}
	switch sessions, limit := r.Traces.Sessions, j.Require.MaxUnknownPct; {
	case limit != nil && 100*float64(incomplete) > *limit*float64(sessions):
		against.add(report.Lacking, "%d of %d sessions have an UNKNOWN cost, and --max-unknown allows %v%%",
			incomplete, sessions, *limit)
	case limit != nil:
	case oneSided > 0:
		against.add(report.Lacking, "in %d of %d sessions only one of the arms has an UNKNOWN cost (see the notes; "+
			"--max-unknown %d would allow all %d that are incomplete)",
			oneSided, sessions, (100*incomplete+sessions-1)/sessions, incomplete)
	case estimated > 0 && !j.Require.AllowEstimates:
		against.add(report.Lacking, "%d of %d sessions have outputs that were logged only in part, "+
			"whose estimates only --allow-estimates accepts", estimated, sessions)
	}
}

func (q *Requirement) checkEstimates(against reasons, traces *report.Traces) {
	lack := func(is bool, what string) {
		if is && !q.AllowEstimates {
			against.add(report.Lacking, "%s, which only --allow-estimates accepts", what)
		}
	}
	lack(traces.Signals.Estimated > 0, "signals are estimated")
	lack(traces.UnmarkedTurns > 0 && traces.RoutedCalls > 0, "turns are estimated")
	lack(traces.SyntheticSessions > 0, "traces are synthetic")
}
