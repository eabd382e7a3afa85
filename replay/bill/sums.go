package bill

import (
	"context"
	"slices"
	"strings"

	"github.com/replay/replay/model"
	"github.com/replay/replay/model/policy"
	"github.com/replay/replay/model/report"
	"github.com/replay/replay/replay"
	"github.com/replay/replay/replay/internal/causes"
	"github.com/replay/replay/replay/internal/thread"
)

// A group is the sums of some calls.
type group struct {
	causes.Spending
	sessions       int64
	tokens         model.Tokens
	unpricedTokens int64
	terms          report.Terms // only where two bills are compared

	// lastSession numbers the latest of its worker's sessions that the group has counted.
	lastSession int64
}

func (g *group) add(h *group) {
	g.Add(&h.Spending)
	g.sessions, g.unpricedTokens = g.sessions+h.sessions, g.unpricedTokens+h.unpricedTokens
	g.tokens.Add(&h.tokens)
	g.terms.Add(&h.terms)
}

// values are those that some calls have under the keys of a breakdown.
type values [MaxKeys]string

// A breakdown divides the calls by some keys.
type breakdown struct {
	keys   []string
	groups map[values]*group
}

func (b *breakdown) at(v values) (*group, error) {
	g := b.groups[v]
	if g == nil {
		if len(b.groups) == thread.MaxGroups {
			return nil, thread.TooManyGroups(strings.Join(b.keys, " --by "))
		}
		g = new(group)
		b.groups[v] = g
	}
	return g, nil
}

// usualKeys are those by which every bill says where and when the money went.
var usualKeys = []string{"developer", "project", "model", "week"}

// sums are all that a bill is made from. They add up exactly, in any order.
type sums struct {
	whole group
	// The first breakdown is that of the rows. Each other has a single key.
	breakdowns []breakdown
	sessions   []row // the dearest
	days       map[model.Date]model.USD
	turns      turnCosts

	// These describe all the calls, counted or not.
	oldest, newest model.Time
	undated        int64
}

func newSums(opts *Options) *sums {
	s := &sums{days: map[model.Date]model.USD{}, turns: turnCosts{}, oldest: model.MaxTime}
	s.breakdowns = []breakdown{{opts.Keys, map[values]*group{}}}
	for _, key := range usualKeys {
		s.breakdowns = append(s.breakdowns, breakdown{[]string{key}, map[values]*group{}})
	}
	for _, key := range opts.Keys {
		if opts.compares() && !slices.Contains(usualKeys, key) && !thread.IsPeriod(key) {
			s.breakdowns = append(s.breakdowns, breakdown{[]string{key}, map[values]*group{}})
		}
	}
	return s
}

func (s *sums) merge(t *sums) error {
	s.whole.add(&t.whole)
	for i := range s.breakdowns {
		for v, from := range t.breakdowns[i].groups {
			to, err := s.breakdowns[i].at(v)
			if err != nil {
				return err
			}
			to.add(from)
		}
	}
	for _, session := range t.sessions {
		s.offerSession(session.values[0], session.group)
	}
	for day, cost := range t.days {
		s.days[day] = s.days[day].Add(cost)
	}
	s.turns.merge(t.turns)
	s.oldest, s.newest, s.undated = min(s.oldest, t.oldest), max(s.newest, t.newest), s.undated+t.undated
	return nil
}

// offerSession keeps a copy of a session's sums, if it is among the dearest.
func (s *sums) offerSession(id string, g *group) {
	at, _ := slices.BinarySearchFunc(s.sessions, row{values{id}, g}, dearestFirst)
	if at < listed {
		s.sessions = slices.Insert(s.sessions, at, row{values{id}, new(*g)})
		s.sessions = s.sessions[:min(listed, len(s.sessions))]
	}
}

// A side is the sums of the calls that some options count, with the engine's own totals for them.
type side struct {
	*sums
	opts   *Options
	totals *replay.Totals
}

// addUp has the engine bill the recording, and groups the calls as it reads them.
func addUp(ctx context.Context, source model.Source, opts *Options) (*side, error) {
	p, err := policy.Builtin("as-recorded")
	if err != nil {
		return nil, err
	}
	workers := make([]*worker, opts.Workers)
	for i := range workers {
		workers[i] = newWorker(opts)
	}
	engine := opts.Options
	engine.EachThread = func(n int, t *thread.Thread) error { return workers[n].addThread(t) }
	totals, err := replay.Run(ctx, source, engine, []replay.Arm{replay.Recorded.Under(p)}, func(n int, o *replay.Outcome) error {
		workers[n].endSession(o)
		return nil
	})
	for i := 1; i < len(workers) && err == nil; i++ {
		err = workers[0].merge(workers[i].sums)
	}
	return &side{workers[0].sums, opts, totals}, err
}
