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
	"github.com/replay/replay/replay/internal/evidence"
	"github.com/replay/replay/replay/internal/thread"
)

// A group is the sums of some calls.
type group struct {
	causes.Spending
	sessions       int64
	tokens         model.Tokens
	unpricedTokens int64
	// These count the calls that lack a rate, and those that lack the size of their prompt or output.
	noRate, noCount int64
	terms           report.Terms // only where two bills are compared
}

func (g *group) add(h *group) {
	g.Add(&h.Spending)
	g.sessions, g.unpricedTokens = g.sessions+h.sessions, g.unpricedTokens+h.unpricedTokens
	g.noRate, g.noCount = g.noRate+h.noRate, g.noCount+h.noCount
	g.tokens.Add(&h.tokens)
	g.terms.Add(&h.terms)
}

// uncheckedCalls counts those that leave a budget open. Real logs always hold a few answers that were
// interrupted before their counts came, so up to one such call in a hundred is let pass. So is a call
// whose size is known and whose cache writes are not, since those add only a fraction to its input.
func (g *group) uncheckedCalls() int64 {
	if 100*g.noCount > g.Calls {
		return g.noRate + g.noCount
	}
	return g.noRate
}

// values are those that some calls have under the keys of a breakdown.
type values [maxKeys]string

// A row is a group, with the values that its calls share.
type row struct {
	values values
	group
}

// A breakdown divides the calls by some keys.
type breakdown struct {
	keys   []string
	groups evidence.Groups[row]
}

func (b *breakdown) add(s *evidence.Session, v *values, calls *group) error {
	g, isNew := b.groups.At(s, strings.Join(v[:len(b.keys)], "\x00"))
	if g.Sums.add(calls); !isNew {
		return nil
	}
	g.Sums.values, g.Sums.sessions = *v, g.Sessions
	return b.checkLimit()
}

func (b *breakdown) checkLimit() error { return b.groups.CheckLimit(strings.Join(b.keys, " --by ")) }

// usualKeys are those by which every bill says where and when the money went.
var usualKeys = []string{"developer", "project", "model", "week"}

// sums are all that a bill is made from. They add up exactly, in any order.
type sums struct {
	whole group
	// The first breakdown is that of the rows. Each other has a single key.
	breakdowns []breakdown
	sessions   []*row // the dearest
	days       map[model.Date]model.USD
	turns      turnCosts
}

func newSums(opts *Options) *sums {
	s := &sums{days: map[model.Date]model.USD{}, turns: turnCosts{}}
	s.breakdowns = []breakdown{{keys: opts.Keys}}
	for _, key := range usualKeys {
		s.breakdowns = append(s.breakdowns, breakdown{keys: []string{key}})
	}
	for _, key := range opts.Keys {
		if opts.compares() && !slices.Contains(usualKeys, key) && !thread.IsPeriod(key) {
			s.breakdowns = append(s.breakdowns, breakdown{keys: []string{key}})
		}
	}
	return s
}

func (s *sums) merge(t *sums) error {
	s.whole.add(&t.whole)
	for i := range s.breakdowns {
		b := &s.breakdowns[i]
		b.groups.Merge(t.breakdowns[i].groups, func(to, from *row) { to.add(&from.group) })
		if err := b.checkLimit(); err != nil {
			return err
		}
	}
	for _, session := range t.sessions {
		s.offerSession(session)
	}
	for day, cost := range t.days {
		s.days[day] = s.days[day].Add(cost)
	}
	s.turns.merge(t.turns)
	return nil
}

// offerSession keeps a copy of a session's sums, if it is among the dearest.
func (s *sums) offerSession(session *row) {
	if at, _ := slices.BinarySearchFunc(s.sessions, session, dearestFirst); at < listed {
		s.sessions = slices.Insert(s.sessions, at, new(*session))
		s.sessions = s.sessions[:min(listed, len(s.sessions))]
	}
}

// A side is the sums of the calls that some options count, with the engine's own totals for them.
type side struct {
	*sums
	*extent
	opts   *Options
	totals *replay.Totals
}

// addUp has the engine bill the recording, and groups the calls as it reads them.
func addUp(ctx context.Context, source model.Source, opts *Options) (*side, error) {
	p, err := policy.Builtin("as-recorded")
	if err != nil {
		return nil, err
	}
	arm := replay.Recorded.Under(p)
	arm.Name = "these calls" // as notes have it
	all := &extent{oldest: model.MaxTime}
	inPeriod := evidence.Filter(source, func(s *model.Session) bool {
		// Most of a team's history lies outside the period, and need not be priced at all.
		oldest, newest := all.add(s)
		return opts.Since == 0 && opts.Until == 0 || newest >= opts.Since && (opts.Until == 0 || oldest < opts.Until)
	})
	plan := evidence.Plan{Options: opts.Options, Arms: []replay.Arm{arm}}
	found, w, err := evidence.Fold(ctx, inPeriod, plan, func() *worker { return newWorker(opts) })
	if err != nil {
		return nil, err
	}
	return &side{w.sums, all, opts, found.Totals}, nil
}
