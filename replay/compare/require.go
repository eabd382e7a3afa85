package compare

import (
	"slices"

	"github.com/replay/replay/model"
	"github.com/replay/replay/model/report"
)

// A Requirement is a check, for CI, that the subject is cheaper. Passing it is no claim
// of savings: only live runs can show quality.
type Requirement struct {
	// Baselines name the arms that it must beat. None is both fixed ones.
	Baselines []string
	// MaxUnderservedPct, if set, fails a subject that underserves more calls.
	MaxUnderservedPct *float64
	// MaxUnknownPct is the share of sessions that may be incomplete.
	MaxUnknownPct float64
	// AllowEstimates accepts estimated signals and synthetic traces as evidence.
	AllowEstimates bool
}

func (q *Requirement) baselines() []string {
	if len(q.Baselines) == 0 {
		return []string{report.FixedStrong, report.FixedBalanced}
	}
	return q.Baselines
}

// checkBaselines refuses a required baseline that the subject is not compared with.
func (l *lineup) checkBaselines() error {
	if l.Require == nil {
		return nil
	}
	var valid []string
	for _, p := range l.pairs {
		if p.arm == subject {
			valid = append(valid, l.arms[p.baseline].Name)
		}
	}
	for _, name := range l.Require.Baselines {
		if !slices.Contains(valid, name) {
			return &model.UnknownNameError{What: "baseline", Name: name, Valid: valid}
		}
	}
	return nil
}

func (q *Requirement) check(r *report.Run) *report.Check {
	var failed, lacking []string
	var incomplete int64
	for _, c := range r.Comparisons {
		if c.Arm != r.Subject || !slices.Contains(q.baselines(), c.Baseline) {
			continue
		}
		incomplete = max(incomplete, c.Coverage.Incomplete+c.Coverage.LeftOut)
		switch c.Result {
		case report.Dearer:
			failed = append(failed, report.Sprintf("%s is dearer than %s", c.Arm, c.Baseline))
		case report.Inconclusive:
			lacking = append(lacking, report.Sprintf("against %s the result is inconclusive: %s", c.Baseline, c.Why))
		}
	}
	switch share := r.Arm(r.Subject).UnderservedPct; {
	case q.MaxUnderservedPct == nil:
	case share == nil:
		lacking = append(lacking, "no turn has a signal, so the underserved share is not known")
	case *share > *q.MaxUnderservedPct:
		failed = append(failed, report.Sprintf("%v%% of routed calls are underserved, and --max-underserved allows %v%%", *share, *q.MaxUnderservedPct))
	}
	if 100*float64(incomplete) > q.MaxUnknownPct*float64(r.Traces.Sessions) {
		lacking = append(lacking, report.Sprintf("%d of %d sessions have an UNKNOWN cost, and --max-unknown allows %v%%", incomplete, r.Traces.Sessions, q.MaxUnknownPct))
	}
	if r.Traces.Signals.Estimated > 0 && !q.AllowEstimates {
		lacking = append(lacking, "signals are estimated, which only --allow-estimates accepts")
	}
	if r.Traces.SyntheticSessions > 0 && !q.AllowEstimates {
		lacking = append(lacking, "traces are synthetic, which only --allow-estimates accepts")
	}
	switch {
	case len(failed) > 0:
		return &report.Check{Outcome: report.Failed, Reasons: append(failed, lacking...)}
	case len(lacking) > 0:
		return &report.Check{Outcome: report.Lacking, Reasons: lacking}
	}
	return &report.Check{Outcome: report.Passed, Reasons: []string{}}
}
