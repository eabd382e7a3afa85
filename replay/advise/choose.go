package advise

import (
	"context"
	"maps"
	"slices"

	"github.com/replay/replay/model"
	"github.com/replay/replay/model/report"
	"github.com/replay/replay/replay/internal/evidence"
)

// choose settles each lever on one of its options.
func (j *job) choose(ctx context.Context, levers []*lever) error {
	var rivals []*lever
	for _, l := range levers {
		for _, o := range l.rivalOptions() {
			rivals = append(rivals, l.with(o))
		}
	}
	_, sums, err := j.replay(ctx, j.split.choosing, rivals)
	if err != nil {
		return err
	}
	results := sums.all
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
		l.Tried = append(l.Tried, report.TriedSetting{
			Title: l.options[i].title, Settings: l.options[i].settings, SavingPct: saving.SavingPct, LeastPct: least.SavingPct,
		})
		if score := saving.SavingUSD.Add(least.SavingUSD); score.Sign() != 0 && (bestScore.Sign() == 0 || bestScore.Less(score)) {
			best, bestScore = i, score
		}
	}
	l.take(l.options[best])
	for i := best + 1; i < len(results) && l.Name == compactionLever; i++ {
		if results[i].Saving().SavingUSD.Sign() > 0 {
			l.milder = append(l.milder, l.options[i])
		}
	}
}

// fallBack moves each lever that is not recommended to the first of its milder options that is.
func (j *job) fallBack(ctx context.Context, levers []*lever) error {
	for _, l := range levers {
		if l.Recommended || len(l.milder) == 0 || j.split.heldOut == 0 {
			continue
		}
		var milder []*lever
		for _, o := range l.milder {
			milder = append(milder, l.with(o))
		}
		if _, err := j.measure(ctx, milder); err != nil {
			return err
		}
		if i := slices.IndexFunc(milder, func(m *lever) bool { return m.Recommended }); i >= 0 {
			*l = *milder[i]
		}
	}
	return nil
}

// combine joins the levers that are worth pulling. Of rivals it takes the one whose forecast saves most,
// though one that needs a proxy only if there is no other.
func combine(levers []*lever) *lever {
	worthIt := slices.DeleteFunc(slices.Clone(levers), func(l *lever) bool { return !l.worthPulling })
	slices.SortStableFunc(worthIt, func(a, b *lever) int {
		switch {
		case a.NeedsProxy() == b.NeedsProxy():
			return b.Forecast.SavingUSD.Cmp(a.Forecast.SavingUSD)
		case a.NeedsProxy():
			return 1
		}
		return -1
	})
	var members []*lever
	for _, l := range worthIt {
		if i := slices.IndexFunc(members, l.rivals); i < 0 {
			members = append(members, l)
		} else if l.Recommended {
			l.YieldsTo = members[i].Name
		}
	}
	all := &lever{Lever: report.Lever{
		Name: "together", Title: "All of these together", Settings: map[string]string{}, Evidence: report.SameWork,
	}}
	for _, l := range levers {
		if !slices.Contains(members, l) {
			continue
		}
		all.Includes = append(all.Includes, l.Name)
		if maps.Copy(all.Settings, l.Settings); l.Evidence != report.SameWork {
			all.Evidence = report.NeedsLiveRuns
		}
	}
	return all
}

// least gives the least saving within the cost model's range.
func least(p *evidence.Pair) report.Saving {
	least := p.Saving()
	for _, e := range extremes(p) {
		if e.SavingUSD.Less(least.SavingUSD) {
			least = e.Saving
		}
	}
	return least
}
