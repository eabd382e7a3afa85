// Package diagnose holds the three jobs that say why a replay came out as it did, and how far to
// trust it: [Explain] goes through one session, [Backtest] sets the cache model against what was
// billed, and [Breakeven] works out one switch of model with no traces at all.
package diagnose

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
	"github.com/replay/replay/replay/internal/engine"
)

// ExplainOptions say what to explain.
type ExplainOptions struct {
	replay.Options
	// Session is an id, or a beginning that only one has.
	Session string
	// Policies are shown beside fixed-strong and the recording. None is the default policy.
	Policies []policy.Policy
}

// Explain gives a turn-by-turn account of one session: the signal, the rule that applied, its
// arithmetic, the state of the cache and the cost, for policies side by side.
func Explain(ctx context.Context, source model.Source, opts ExplainOptions) (*report.Explanation, error) {
	opts.Options = opts.WithDefaults()
	policies, err := engine.Distinct(opts.Policies)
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
	arms = append(arms, replay.FixedStrong.Under(policies[0]), replay.Recorded.Under(policies[0]))
	for i := range arms {
		arms[i].Itemize = true
	}

	e := &report.Explanation{Session: session.ID, Turns: []report.Turn{}}
	totals, err := replay.Run(ctx, model.Sessions{session}, opts.Options, arms, func(_ int, o *replay.Outcome) error {
		addTurns(e, o, arms)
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

// find copies the one session that the options name out of the source.
func find(ctx context.Context, source model.Source, opts *ExplainOptions) (model.Session, error) {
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
			found = s.Clone()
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
		return found, fmt.Errorf("%d sessions begin with %q, such as %q and %q; give more of the id", len(matches),
			opts.Session, matches[0], matches[1])
	}
	return found, nil
}
