package compare

import (
	"cmp"
	"maps"
	"slices"
	"sync"

	"github.com/replay/replay/model"
	"github.com/replay/replay/model/report"
	"github.com/replay/replay/replay/internal/evidence"
	"github.com/replay/replay/replay/internal/tally"
	"github.com/replay/replay/replay/internal/thread"
)

// labelSums add up costs by the value of Options.By. All workers share them, so that their memory
// does not grow with the number of cores.
type labelSums struct {
	ByValue evidence.Groups[groupSums]
	// Labelled is set if some call has a label by the name of a period, which then wins over it.
	Labelled bool

	mu sync.Mutex
}

type groupSums struct {
	Calls int64
	Arms  []tally.Cost
	Pairs []evidence.Sum // over the sessions that count in each pair
}

func (l *labelSums) add(j *job, s *evidence.Session) error {
	hasLabel := thread.IsPeriod(j.By) && slices.ContainsFunc(s.Session.Calls, func(c model.Call) bool {
		return c.Labels.Get(j.By) != ""
	})
	l.mu.Lock()
	defer l.mu.Unlock()
	l.Labelled = l.Labelled || hasLabel
	for i, slice := range s.Slices {
		group, isNew := l.ByValue.At(s, slice.Label)
		g := &group.Sums
		if g.Arms == nil {
			g.Arms, g.Pairs = make([]tally.Cost, len(j.arms)), make([]evidence.Sum, len(j.pairs))
		}
		g.Calls += slice.Calls
		for arm := range g.Arms {
			g.Arms[arm].Add(s.SliceCost(i, arm))
		}
		for n, p := range j.pairs {
			if s.Counts(p.arm, p.baseline) {
				g.Pairs[n].Add(sliceSum(s, i, p, isNew))
			}
		}
	}
	return l.ByValue.CheckLimit(j.By)
}

// merge adds the groups of a shard.
func (l *labelSums) merge(shard *labelSums) {
	l.Labelled = l.Labelled || shard.Labelled
	l.ByValue.Merge(shard.ByValue, func(to, from *groupSums) {
		to.Calls += from.Calls
		for arm := range to.Arms {
			to.Arms[arm].Add(&from.Arms[arm])
		}
		for i := range to.Pairs {
			to.Pairs[i].Add(from.Pairs[i])
		}
	})
}

// addGroups gives the report its breakdown, and each comparison its strata by label. The
// comparisons are those of the listed pairs. Each group is dropped from the sums once it is in
// the report, so that the two are never both whole in memory.
func (j *job) addGroups(r *report.Run, listed []int) {
	all, by := j.groups.ByValue, "label:"+j.By
	r.By = &report.Breakdown{Label: j.By, Groups: make([]report.Group, 0, len(all))}
	if thread.IsPeriod(j.By) && !j.groups.Labelled {
		r.By.Zone = j.Zone.String()
	}
	for i := range r.Comparisons {
		r.Comparisons[i].Strata = slices.Grow(slices.Clip(r.Comparisons[i].Strata), len(all))
	}
	for _, value := range slices.Sorted(maps.Keys(all)) {
		g := all[value]
		delete(all, value)
		r.By.Groups = append(r.By.Groups, j.group(value, g))
		for i, index := range listed {
			if sum := g.Sums.Pairs[index]; sum.Sessions > 0 {
				r.Comparisons[i].Strata = append(r.Comparisons[i].Strata, newStratum(by, value, sum))
			}
		}
	}
	place := slices.Index(j.order, subject)
	slices.SortFunc(r.By.Groups, func(x, y report.Group) int {
		return cmp.Or(y.Arms[place].KnownUSD.Cmp(x.Arms[place].KnownUSD), cmp.Compare(x.Value, y.Value))
	})
}

func (j *job) group(value string, g *evidence.Group[groupSums]) report.Group {
	costs := make([]report.ArmCost, len(j.order))
	for i, arm := range j.order {
		costs[i] = g.Sums.Arms[arm].Named(j.arms[arm].Name, j.Input.Incomplete)
	}
	return report.Group{Value: value, Sessions: g.Sessions, Calls: g.Sums.Calls, Arms: costs}
}
