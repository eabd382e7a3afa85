// Package explain gives a turn-by-turn account of one session: the signal, the rule that
// applied, its arithmetic, the state of the cache and the cost, for policies side by side.
package explain

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/replay/replay/model"
	"github.com/replay/replay/model/policy"
	"github.com/replay/replay/model/report"
	"github.com/replay/replay/replay"
)

// Options say what to explain.
type Options struct {
	replay.Options
	// Session is an id, or a beginning that only one has.
	Session string
	// Policies are shown beside fixed-strong. None is the default policy.
	Policies []policy.Policy
}

// Run finds the session in the source, and explains it.
func Run(ctx context.Context, source model.Source, opts Options) (*report.Explanation, error) {
	opts.Options = opts.WithDefaults()
	policies, err := replay.Distinct(opts.Policies)
	if err != nil {
		return nil, err
	}
	session, err := find(ctx, source, &opts)
	if err != nil {
		return nil, err
	}
	var arms []replay.Arm
	for _, p := range policies {
		arms = append(arms, replay.Gate.Under(p))
	}
	arms = append(arms, replay.FixedStrong.Under(policies[0]))
	for i := range arms {
		arms[i].Itemize = true
	}

	e := &report.Explanation{Session: session.ID, Turns: []report.Turn{}}
	totals, err := replay.Run(ctx, model.Sessions{session}, opts.Options, arms, func(_ int, o *replay.Outcome) error {
		for i := range session.Calls {
			addCall(e, o, i)
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
	if totals.Traces().Calls == 0 {
		return nil, replay.ErrNoCalls
	}
	for i := range arms {
		e.Arms = append(e.Arms, totals.Brief(i).ArmCost)
	}
	e.Notes, e.Provenance = totals.Notes(0), totals.Provenance(policies...)
	return e, nil
}

// addCall adds a call to the turn that it belongs to, under each arm that routes it.
func addCall(e *report.Explanation, o *replay.Outcome, call int) {
	if !o.Items[0][call].Counted {
		return
	}
	var routed []*replay.Item
	for _, items := range o.Items {
		if item := &items[call]; item.Tier != model.NoTier {
			routed = append(routed, item)
		}
	}
	if len(routed) == 0 {
		e.UnroutedCalls++
		return
	}
	c := &o.Session.Calls[call]
	if len(e.Turns) == 0 || routed[0].NewTurn || e.Turns[len(e.Turns)-1].Thread != c.Thread {
		e.Turns = append(e.Turns, openTurn(c, routed))
	}
	turn := &e.Turns[len(e.Turns)-1]
	turn.Calls++
	turn.Compacted = turn.Compacted || c.Compacted
	// A failed attempt shows nothing of the prompt, so its retry speaks for the turn.
	first := !turn.Context.Known() && c.Status != model.Rejected && c.Uncached.Known() && c.CacheRead.Known()
	if first {
		turn.Context = model.CountOf(c.Uncached.Or(0) + c.CacheRead.Or(0) + c.CacheWrite.Or(0))
	}
	for i, item := range routed {
		arm := &turn.Arms[i]
		if first {
			arm.Cache, arm.Read, arm.Written = item.Cache, item.CacheRead, item.CacheWrite
		}
		if arm.KnownUSD = arm.KnownUSD.Add(item.Cost.Known); item.Cost.Unknown {
			arm.UnknownCalls++
		}
		arm.USD = model.Cost{Known: arm.KnownUSD, Unknown: arm.UnknownCalls > 0}.Exact()
	}
}

func openTurn(c *model.Call, items []*replay.Item) report.Turn {
	turn := report.Turn{Thread: c.Thread, Turn: c.Turn, Time: c.Time, Override: c.Override, Signal: items[0].Signal, Estimated: items[0].Estimated}
	for _, item := range items {
		turn.Arms = append(turn.Arms, report.ArmTurn{
			ArmCost: report.ArmCost{Name: item.Arm}, Tier: item.Tier, Model: item.Model, Effort: item.Effort,
			Reason: item.Reason, Working: item.Working, Cache: item.Cache,
		})
	}
	return turn
}

// find copies the one session that the options name out of the source.
func find(ctx context.Context, source model.Source, opts *Options) (model.Session, error) {
	const mostNames = 10_000
	var (
		mu             sync.Mutex
		found          model.Session
		matches, other []string
	)
	err := source.Each(ctx, opts.Workers, func(_ int, s *model.Session) error {
		mu.Lock()
		defer mu.Unlock()
		switch {
		case !strings.HasPrefix(s.ID, opts.Session):
			if len(other) < mostNames {
				other = append(other, s.ID)
			}
		case len(matches) == 0 || s.ID == opts.Session:
			found = clone(s)
			fallthrough
		default:
			matches = append(matches, s.ID)
		}
		return nil
	})
	slices.Sort(matches)
	slices.Sort(other)
	switch {
	case err != nil:
		return found, err
	case len(matches) == 0:
		return found, &model.UnknownNameError{What: "session", Name: opts.Session, Valid: other}
	case len(matches) > 1 && found.ID != opts.Session:
		return found, fmt.Errorf("%d sessions begin with %q, such as %q and %q; give more of the id", len(matches), opts.Session, matches[0], matches[1])
	}
	return found, nil
}

// clone copies all of a session that its source may reuse.
func clone(s *model.Session) model.Session {
	calls := slices.Clone(s.Calls)
	for i := range calls {
		if c := &calls[i]; c.Jev != nil {
			c.Jev = new(*c.Jev)
		}
		if c := &calls[i]; c.Edge != nil {
			c.Edge = new(*c.Edge)
		}
	}
	return model.Session{ID: s.ID, Calls: calls}
}
