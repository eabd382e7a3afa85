// Package advise says where the money went, and what would have saved some of it.
//
// A lever is a change that a user could make, written as keys of the policy as-recorded.
// Every saving comes from replaying the lever, so the main job repeats it exactly, and it
// may be negative.
//
// The job has four steps, of which all but the second read every session:
//
//  1. The survey splits the recorded bill by cause, and keeps a sample of the sessions.
//  2. Each lever's settings are tried on that sample, and the best is chosen.
//  3. The chosen settings are replayed. The sessions outside the sample, which are held
//     out, decide whether a lever is recommended.
//  4. The recommended levers are replayed together, since savings do not add up.
package advise

import (
	"cmp"
	"context"
	"slices"

	"github.com/replay/replay/model"
	"github.com/replay/replay/model/policy"
	"github.com/replay/replay/model/report"
	"github.com/replay/replay/replay"
	"github.com/replay/replay/replay/internal/published"
)

// BasePolicy names the built-in policy on which the settings of a lever are set.
const BasePolicy = "as-recorded"

// Options say what to advise on. The zero value is ready to use.
type Options struct {
	// Options.By adds a breakdown of the recorded bill.
	replay.Options
	// SlowTiers offers the service tiers flex and batch, which answer late.
	SlowTiers bool
	// Calibration, if set, forecasts the real saving of the moves between models that it covers.
	Calibration *report.Calibration
	Seed        uint64 // of the bootstrap
}

// A job is a request for advice whose sessions have been surveyed.
type job struct {
	Options
	source model.Source
	base   policy.Policy
	survey *survey
	spend  *report.Spend
	split  split
}

// Run reads the source up to three times, and gives its advice.
func Run(ctx context.Context, source model.Source, opts Options) (*report.Advice, error) {
	j, err := start(ctx, source, opts)
	if err != nil {
		return nil, err
	}
	levers := j.levers()
	if err := j.choose(ctx, levers); err != nil {
		return nil, err
	}
	apart, err := j.measure(ctx, levers)
	if err != nil {
		return nil, err
	}
	together, err := j.together(ctx, levers)
	if err != nil {
		return nil, err
	}
	slices.SortStableFunc(levers, func(a, b *lever) int { return b.SavingUSD.Cmp(a.SavingUSD) })
	return j.report(apart, levers, together)
}

func start(ctx context.Context, source model.Source, opts Options) (j *job, err error) {
	opts.Options = opts.WithDefaults()
	j = &job{Options: opts, source: source}
	if j.base, err = policy.Builtin(BasePolicy); err != nil {
		return nil, err
	}
	// A calibration that cannot be used is refused before any session is read.
	if err := j.plan(nil).CheckCalibration(); err != nil {
		return nil, err
	}
	if j.survey, err = takeSurvey(ctx, source, opts.Options); err != nil {
		return nil, err
	}
	if j.survey.sessions == 0 {
		return nil, replay.ErrNoCalls
	}
	j.spend, j.split = j.survey.spend(opts.Options), j.survey.sample.split(j.survey.sessions)
	// Only the survey breaks the costs down, and a replay is faster without.
	j.By = ""
	return j, nil
}

func (j *job) report(apart *measurement, levers []*lever, together *lever) (*report.Advice, error) {
	advised, err := j.policy(together.Settings)
	if err != nil {
		return nil, err
	}
	a := &report.Advice{
		Traces: apart.totals.Traces(), Spend: *j.spend, RepricedUSD: apart.totals.Summary(repriced).KnownUSD,
		ChoosingSessions: int64(len(j.split.choosing)), HeldOutSessions: j.split.heldOut,
		Levers: []report.Lever{}, Together: together.Lever, Provenance: apart.totals.Provenance(advised),
	}
	// The bill is the engine's own, so that verify checks the causes against a second sum.
	a.Spend.ArmCost = apart.totals.Summary(recorded).ArmCost
	a.Spend.Estimate = apart.totals.Bill(recorded).Estimate()
	for _, l := range levers {
		a.Levers = append(a.Levers, l.Lever)
		if l.Work != nil {
			a.Published = cmp.Or(a.Published, published.Facts())
		}
	}
	a.Notes = j.notes(a, apart)
	return a, nil
}
