package advise

import (
	"cmp"
	"context"
	"maps"
	"slices"

	"github.com/replay/replay/model"
	"github.com/replay/replay/model/policy"
	"github.com/replay/replay/model/report"
	"github.com/replay/replay/replay"
	"github.com/replay/replay/replay/internal/evidence"
	"github.com/replay/replay/replay/internal/published"
)

// The arms of a replay. Those of the levers follow the two baselines.
const (
	recorded = iota
	repriced
	firstLever
)

// policy gives the base policy with some keys set.
func (j *job) policy(settings map[string]string) (policy.Policy, error) {
	p := j.base
	for _, key := range slices.Sorted(maps.Keys(settings)) {
		if err := p.Set(key, settings[key]); err != nil {
			return p, err
		}
	}
	return p, nil
}

func (j *job) plan(arms []replay.Arm) evidence.Plan {
	return evidence.Plan{Options: j.Options.Options, Arms: arms, Calibration: j.Calibration, Seed: j.Seed}
}

// replay sets each lever against repriced. A router also brings its own models, so one more pair
// then follows those of the levers, to show what its strong model saves without it.
func (j *job) replay(ctx context.Context, source model.Source, levers []*lever) (*evidence.Evidence, *pairs, error) {
	arms := []replay.Arm{recorded: replay.Recorded.Under(j.base), repriced: replay.Repriced.Under(j.base)}
	var strongOnly []replay.Arm
	for _, l := range levers {
		p, err := j.policy(l.Settings)
		if err != nil {
			return nil, nil, err
		}
		arms = append(arms, replay.Arm{Name: l.Name, Kind: replay.Gate, Policy: p, Range: true, CostOnly: l.cacheOnly})
		if l.Name == routingLever {
			strongOnly = append(strongOnly, replay.FixedStrong.Under(p))
			strongOnly[0].CostOnly = true
		}
	}
	arms = append(arms, strongOnly...)
	return evidence.Fold(ctx, source, j.plan(arms), func() *pairs {
		return &pairs{make([]evidence.Pair, len(arms)-firstLever), make([]evidence.Pair, len(levers)), j.split.highest}
	})
}

// pairs set each arm that follows the baselines against repriced.
type pairs struct {
	all, heldOut []evidence.Pair
	// A session is held out if its hash is above that of every choosing session.
	highestChoosing uint64
}

// Add adds a session.
func (p *pairs) Add(s *evidence.Session) error {
	for i := range p.all {
		if p.all[i].Add(s, firstLever+i, repriced); i < len(p.heldOut) && s.Hash > p.highestChoosing {
			p.heldOut[i].Add(s, firstLever+i, repriced)
		}
	}
	return nil
}

// Merge adds the sessions of q.
func (p *pairs) Merge(q *pairs) error {
	for i := range p.all {
		p.all[i].Merge(&q.all[i])
	}
	for i := range p.heldOut {
		p.heldOut[i].Merge(&q.heldOut[i])
	}
	return nil
}

// measure replays the levers on all the sessions, fills in their figures, and judges them.
func (j *job) measure(ctx context.Context, levers []*lever) (*evidence.Evidence, error) {
	found, sums, err := j.replay(ctx, j.source, levers)
	if err != nil {
		return nil, err
	}
	for i, l := range levers {
		all := found.Compare(&sums.all[i])
		j.describe(l, &sums.all[i], &all)
		if f := found.Brief(firstLever + i).Forecast; f.AcceptancePP != nil {
			l.Risk = "In your live runs, acceptance did not fall."
			if *f.AcceptancePP < 0 {
				l.Risk = report.Sprintf("In your live runs, acceptance fell by %.1f points.", -*f.AcceptancePP)
			}
		}
		if l.Name == routingLever {
			l.StrongOnly = new(sums.all[len(levers)].Saving())
		}
		var heldOut *report.Comparison
		if j.split.heldOut > 0 {
			heldOut = new(found.Compare(&sums.heldOut[i]))
			l.HeldOut = &heldOut.Estimate
		}
		l.Why = doubt(&all, heldOut)
		l.Recommended, l.worthPulling = l.Why == "", l.Why == "" || l.Why == tooFewSessions && !l.NeedsProxy()
	}
	return found, nil
}

func (j *job) describe(l *lever, p *evidence.Pair, c *report.Comparison) {
	l.Estimate, l.Range, l.Forecast, l.UnderservedPct = c.Estimate, extremes(p), c.Forecast, c.UnderservedPct
	l.Per30DaysUSD, l.ForecastPer30DaysUSD = j.spend.Per30Days(l.SavingUSD), j.spend.Per30Days(l.Forecast.SavingUSD)
	// No calibration covers a compaction, since its curves are those of moves between models.
	if f := &p.Arm.Forecast; f.Moved > 0 && 10*f.Uncalibrated <= f.Moved && l.Settings["compact_above"] == "" {
		l.Evidence = report.Calibrated
	}
	if moved := p.Arm.Bill.Moved; l.Evidence == report.NeedsLiveRuns && l.SavingUSD.Sign() > 0 && moved.Sign() > 0 {
		l.Work = published.Work(l.SavingUSD.Float() / moved.Float())
	}
}

// extremes gives the saving at each extreme of the cost model that changes it, and with the
// estimate of the outputs that were logged only in part.
func extremes(p *evidence.Pair) []report.Extreme {
	saved := p.Saving().SavingUSD
	likely := report.NewSaving(p.Sessions, p.Arm.Bill.Likely(), p.Baseline.Bill.Likely())
	all := append(p.Range(), report.Extreme{Name: "estimated-outputs", Saving: likely})
	return slices.DeleteFunc(all, func(e report.Extreme) bool { return e.SavingUSD == saved })
}

const tooFewSessions = "there are too few sessions to hold any out"

// doubt says why a lever is not recommended, given its comparisons on all sessions and on the held-out
// ones, if there are any. It gives nothing for a lever that is.
func doubt(all, heldOut *report.Comparison) string {
	f := all.Forecast
	switch unchanged := all.SavingUSD.Sign() == 0; {
	case unchanged && all.Coverage.LeftOut > 0:
		return "it could not be priced where it would apply"
	case unchanged:
		return "it changes nothing"
	case f.Result != report.Cheaper && all.SavingUSD.Sign() < 0:
		return "it loses money"
	case f.SavingUSD.Sign() <= 0:
		return "by the forecast, it loses money"
	case heldOut == nil && f.Basis != report.BasisSameWork && !f.Likely():
		return "its forecast is too uncertain"
	case heldOut == nil:
		return tooFewSessions
	case heldOut.SavingUSD.Sign() == 0:
		return "it changes nothing in the held-out sessions"
	case f.Result != report.Cheaper:
		return cmp.Or(f.Why, "it loses money")
	case heldOut.Forecast.Result != report.Cheaper:
		return "on the held-out sessions, " + cmp.Or(heldOut.Forecast.Why, "it loses money")
	}
	return ""
}
