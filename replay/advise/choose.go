package advise

import (
	"context"
	"maps"
	"slices"

	"github.com/replay/replay/model"
	"github.com/replay/replay/model/policy"
	"github.com/replay/replay/model/report"
	"github.com/replay/replay/replay"
	"github.com/replay/replay/replay/internal/evidence"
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

// arm gives the arm that replays some settings, with the range of the cost model. One that only
// changes how long a cache lives has no range, and is replayed the quicker way.
func (j *job) arm(name string, settings map[string]string) (replay.Arm, error) {
	p, err := j.policy(settings)
	cacheOnly := len(settings) == len(p.Levers.Lifetime) || len(settings) == 1 && p.Levers.KeepAlive > 0
	return replay.Arm{Name: name, Kind: replay.Gate, Policy: p, Range: true, CostOnly: cacheOnly}, err
}

// try replays each arm on the choosing sessions, and sets it against repriced.
func (j *job) try(ctx context.Context, arms ...replay.Arm) ([]evidence.Pair, error) {
	plan := j.plan(append([]replay.Arm{recorded: replay.Recorded.Under(j.base), repriced: replay.Repriced.Under(j.base)}, arms...))
	_, sums, err := evidence.Fold(ctx, j.split.choosing, plan, func() *leverSums { return &leverSums{all: make([]evidence.Pair, len(arms))} })
	return sums.all, err
}

// choose settles each lever on one of its options.
func (j *job) choose(ctx context.Context, levers []*lever) error {
	var arms []replay.Arm
	for _, l := range levers {
		for _, o := range l.rivalOptions() {
			arm, err := j.arm(l.Name, o.settings)
			if err != nil {
				return err
			}
			arms = append(arms, arm)
		}
	}
	results, err := j.try(ctx, arms...)
	if err != nil {
		return err
	}
	for _, l := range levers {
		n := len(l.rivalOptions())
		l.settle(results[:n])
		results = results[n:]
	}
	return nil
}

// rivalOptions gives the options among which there is a choice to make.
func (l *lever) rivalOptions() []option {
	if len(l.options) == 1 {
		return nil
	}
	return l.options
}

// settle takes the option with the best mean of its saving and of the least that it saves within
// the cost model's range. By the saving alone, the boldest threshold of compaction would win,
// though somewhat larger restarts wipe it out. An option that changes nothing is taken only if
// all do so, since it would hide that the lever loses.
func (l *lever) settle(results []evidence.Pair) {
	best, bestScore := 0, model.USD{}
	for i := range results {
		saving, least := results[i].Saving(), least(&results[i])
		l.Tried = append(l.Tried, report.TriedSetting{Title: l.options[i].title, Settings: l.options[i].settings, SavingPct: saving.SavingPct, LeastPct: least.SavingPct})
		if score := saving.SavingUSD.Add(least.SavingUSD); score.Sign() != 0 && (bestScore.Sign() == 0 || bestScore.Less(score)) {
			best, bestScore = i, score
		}
	}
	chosen := l.options[best]
	l.Title, l.Settings, l.TurnOn = chosen.title, chosen.settings, chosen.turnOn
}

// together joins the levers that are worth pulling, which come in order of preference, and measures the result.
func (j *job) together(ctx context.Context, levers []*lever) (*lever, error) {
	members, err := j.combine(ctx, levers)
	if err != nil {
		return nil, err
	}
	all := &lever{Lever: report.Lever{Name: "together", Title: "All of these together", Settings: map[string]string{}, Evidence: report.SameWork}}
	for _, l := range members {
		all.Includes = append(all.Includes, l.Name)
		maps.Copy(all.Settings, l.Settings)
		if l.Evidence != report.SameWork {
			all.Evidence = report.NeedsLiveRuns
		}
	}
	_, err = j.measure(ctx, []*lever{all})
	return all, err
}

// combine takes each lever in turn, unless a rival is already taken or, on the choosing
// sessions, it adds nothing to those that are.
func (j *job) combine(ctx context.Context, levers []*lever) (members []*lever, err error) {
	settings, saved := map[string]string{}, model.USD{}
	for _, l := range levers {
		promising := l.Recommended || j.split.heldOut == 0 && l.SavingUSD.Sign() > 0 && !l.erasedByUsualWork()
		if !promising || slices.ContainsFunc(members, func(m *lever) bool { return m.subject == l.subject }) {
			continue
		}
		joined := maps.Clone(settings)
		maps.Copy(joined, l.Settings)
		arm, err := j.arm(l.Name, joined)
		if err != nil {
			return nil, err
		}
		arm.CostOnly = true // only its cost is needed
		results, err := j.try(ctx, arm)
		if err != nil {
			return nil, err
		}
		if saving := results[0].Saving().SavingUSD; len(members) == 0 || saved.Less(saving) {
			members, settings, saved = append(members, l), joined, saving
		}
	}
	return members, nil
}
