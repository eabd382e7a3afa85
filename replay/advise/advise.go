// Package advise says what would lower a bill, and how sure that is.
//
// A lever is a change that a user could make, written as keys of the policy as-recorded.
// Every saving comes from replaying the lever, so the main job repeats it exactly, and it
// may be negative.
//
// The job has five steps, of which all but the third read every session:
//
//  1. The times of the calls give the period that advice is about.
//  2. The survey splits that period's bill by cause, looks for faults, and keeps a sample of the sessions.
//  3. Each lever's settings are tried on that sample, and the best is chosen.
//  4. The chosen settings are replayed. A lever is recommended if the judge shows its saving, both
//     on all the sessions and on those outside the sample, which are held out.
//  5. The recommended levers are replayed together, since savings do not add up.
package advise

import (
	"cmp"
	"context"
	"slices"

	"github.com/replay/replay/model"
	"github.com/replay/replay/model/policy"
	"github.com/replay/replay/model/report"
	"github.com/replay/replay/replay"
	"github.com/replay/replay/replay/internal/evidence"
	"github.com/replay/replay/replay/internal/published"
)

// BasePolicy names the built-in policy on which the settings of a lever are set.
const BasePolicy = "as-recorded"

// Options say what to advise on. The zero value is ready to use.
type Options struct {
	// Without Options.Since, advice is about the last 30 days. Options.By adds a breakdown of the recorded bill.
	replay.Options
	// SlowTiers offers the service tiers flex and batch, which answer late.
	SlowTiers bool
	// Calibration, if set, narrows the forecast of the moves between models that it covers.
	Calibration *report.Calibration
	Seed        uint64 // of the bootstrap
}

// A job is a request for advice whose sessions have been surveyed.
type job struct {
	Options
	source model.Source
	base   policy.Policy
	period period
	survey *survey
	spend  report.Spend
	// Only the models, efforts and providers of the recent usage are ones to change.
	usage, recent usage
	models        catalogue
	split         split
}

// Run reads the source four or five times, and gives its advice.
func Run(ctx context.Context, source model.Source, opts Options) (*report.Advice, error) {
	j, err := start(ctx, source, opts)
	if err != nil {
		return nil, err
	}
	levers := j.levers()
	if err := j.choose(ctx, levers); err != nil {
		return nil, err
	}
	found, err := j.measure(ctx, levers)
	if err != nil {
		return nil, err
	}
	if err := j.fallBack(ctx, levers); err != nil {
		return nil, err
	}
	together := combine(levers)
	if _, err := j.measure(ctx, []*lever{together}); err != nil {
		return nil, err
	}
	return j.report(found, levers, together)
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
	if j.period, err = findPeriod(ctx, source, j.Options.Options); err != nil {
		return nil, err
	}
	if j.Since = j.period.since; j.Since != 0 {
		// No time is spent on replaying a session that ended before the period.
		j.source = evidence.Filter(source, func(s *model.Session) bool { return s.Newest() >= j.Since })
	}
	if j.survey, err = takeSurvey(ctx, j.source, j.Options.Options, j.period.recent); err != nil {
		return nil, err
	}
	if j.survey.sessions == 0 {
		return nil, replay.ErrNoCalls
	}
	j.spend, j.usage, j.split = j.survey.spend(j.By), usageOf(j.survey.uses), j.survey.sample.split(j.survey.sessions)
	j.recent = j.usage.where(func(u *use) bool { return u.recent })
	j.spend.Days, j.spend.OlderSessions = j.period.days, j.period.olderSessions
	if j.models = (catalogue{j.Book, j.PricesAt}); j.RecordedPrices && j.period.first != 0 {
		j.models.day = j.period.first.Date()
	}
	// Only the survey breaks the costs down, and a replay is faster without.
	j.By = ""
	return j, nil
}

func (j *job) report(found *evidence.Evidence, levers []*lever, together *lever) (*report.Advice, error) {
	advised, err := j.policy(together.Settings)
	if err != nil {
		return nil, err
	}
	a := &report.Advice{
		Traces: found.Traces(), Spend: j.spend, RepricedUSD: found.Bill(repriced).Known,
		Faults:           append(brokenCaches(&j.survey.misses), j.unseenLifetimes(together.Includes)...),
		ChoosingSessions: int64(len(j.split.choosing)), HeldOutSessions: j.split.heldOut,
		Together: together.Lever, Provenance: found.Provenance(advised),
	}
	// The bill is the engine's own, so that verify checks the causes against a second sum.
	a.Spend.ArmCost, a.Spend.Estimate = found.Brief(recorded).ArmCost, found.Bill(recorded).Estimate()
	a.Spend.Per30DaysUSD = a.Spend.Per30Days(a.Spend.KnownUSD)
	for _, l := range levers {
		if a.Levers = append(a.Levers, l.Lever); l.Work != nil {
			a.Published = cmp.Or(a.Published, published.Facts())
		}
	}
	slices.SortStableFunc(a.Levers, func(x, y report.Lever) int { return y.SavingUSD.Cmp(x.SavingUSD) })
	a.Notes = j.notes(a, found)
	return a, nil
}
