package compare

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"sync"

	"github.com/replay/replay/model"
	"github.com/replay/replay/model/report"
	"github.com/replay/replay/replay"
	"github.com/replay/replay/replay/internal/stats"
)

// maxGroups bounds the values by which costs are broken down. The JSON report of so many is
// about 300 MB, and can still be read back.
const maxGroups = 150_000

// groups adds up costs by the value of Options.By. All workers share one, so that its memory
// does not grow with the number of cores.
type groups struct {
	ByValue map[string]*group
	// Labelled is set if some call has a label by the name of a period, which then wins over it.
	Labelled bool

	mu       sync.Mutex
	sessions int64 // counted so far
}

type group struct {
	Sessions, Calls int64
	Arms            []replay.KnownCost
	Pairs           []stats.Sum // over the sessions that count in each pair

	lastSession int64 // so that a session that stands in the group several times counts once
}

func newGroups() *groups { return &groups{ByValue: map[string]*group{}} }

func (gs *groups) count(l *lineup, s *session) error {
	hasLabel := isPeriod(l.By) && slices.ContainsFunc(s.Session.Calls, func(c model.Call) bool { return c.Labels.Get(l.By) != "" })
	gs.mu.Lock()
	defer gs.mu.Unlock()
	gs.sessions, gs.Labelled = gs.sessions+1, gs.Labelled || hasLabel
	for _, labelled := range s.Labelled {
		g := gs.ByValue[labelled.Label]
		if g == nil {
			g = &group{Arms: make([]replay.KnownCost, len(l.arms)), Pairs: make([]stats.Sum, len(l.pairs))}
			gs.ByValue[labelled.Label] = g
		}
		var sessions int64
		if g.lastSession != gs.sessions {
			g.lastSession, sessions = gs.sessions, 1
		}
		g.Sessions, g.Calls = g.Sessions+sessions, g.Calls+labelled.Calls
		for arm := range g.Arms {
			g.Arms[arm].Add(labelled.Costs[arm])
		}
		for i, p := range l.pairs {
			if s.pricedAlike(p.arm, p.baseline) {
				g.Pairs[i].Add(stats.Sum{Sessions: sessions, Arm: labelled.Costs[p.arm].Known, Baseline: labelled.Costs[p.baseline].Known})
			}
		}
	}
	return gs.checkLimit(l.By)
}

func isPeriod(by string) bool { return by == "day" || by == "week" || by == "month" }

func (gs *groups) checkLimit(by string) error {
	if len(gs.ByValue) <= maxGroups {
		return nil
	}
	return fmt.Errorf("--by %s has more than %s values, the limit for a report; choose a coarser label or a shorter period, or group the rows of --ledger yourself",
		by, report.Sprintf("%d", maxGroups))
}

// fit reports whether every group has a cost for each of the lineup's arms and pairs.
func (gs *groups) fit(l *lineup) bool {
	for _, g := range gs.ByValue {
		if g == nil || len(g.Arms) != len(l.arms) || len(g.Pairs) != len(l.pairs) {
			return false
		}
	}
	return true
}

// merge adds the groups of a shard, which must not be used afterwards.
func (gs *groups) merge(shard *groups) {
	gs.Labelled = gs.Labelled || shard.Labelled
	for value, from := range shard.ByValue {
		g := gs.ByValue[value]
		if g == nil {
			gs.ByValue[value] = from
			continue
		}
		g.Sessions, g.Calls = g.Sessions+from.Sessions, g.Calls+from.Calls
		for arm := range g.Arms {
			g.Arms[arm].Add(from.Arms[arm])
		}
		for i := range g.Pairs {
			g.Pairs[i].Add(from.Pairs[i])
		}
	}
}

// addGroups gives the report its breakdown, and each comparison its strata by label. The
// comparisons are those of the listed pairs. Each group is dropped from the tally once it is in
// the report, so that the two are never both whole in memory.
func (j *job) addGroups(r *report.Run, listed []int) {
	all, by := j.tally.Groups.ByValue, "label:"+j.By
	r.By = &report.Breakdown{Label: j.By, Groups: make([]report.Group, 0, len(all))}
	if isPeriod(j.By) && !j.tally.Groups.Labelled {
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
			if sum := g.Pairs[index]; sum.Sessions > 0 {
				r.Comparisons[i].Strata = append(r.Comparisons[i].Strata, newStratum(by, value, sum))
			}
		}
	}
	place := slices.Index(j.order, subject)
	slices.SortFunc(r.By.Groups, func(x, y report.Group) int {
		return cmp.Or(y.Arms[place].KnownUSD.Cmp(x.Arms[place].KnownUSD), cmp.Compare(x.Value, y.Value))
	})
}

func (j *job) group(value string, g *group) report.Group {
	costs := make([]report.ArmCost, len(j.order))
	for i, arm := range j.order {
		cost := g.Arms[arm]
		costs[i] = report.NewArmCost(j.arms[arm].Name, cost.Known, cost.UnknownCalls, j.Input.Incomplete || cost.Unlogged > 0)
	}
	return report.Group{Value: value, Sessions: g.Sessions, Calls: g.Calls, Arms: costs}
}
