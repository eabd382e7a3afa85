// Package savings gives the estimate that routers show their users: the tokens
// that were used, priced once on the model that served them and once on a baseline.
//
// That estimate takes for granted that the baseline would have read just as much
// from the prompt cache, which a switch of model makes untrue. On traces the
// package therefore also replays every call on its baseline, and says where the
// two figures part.
//
// If anything cannot be priced there is no estimate for the whole, and the result
// says why. The figure for the sessions that can be priced is then given apart, with
// their share.
package savings

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"github.com/shopspring/decimal"

	"github.com/replay/replay/model"
	"github.com/replay/replay/model/report"
	"github.com/replay/replay/replay"
)

// Options say how to measure. The zero value measures a main-thread call against
// itself, and a subagent's against the model that the main thread was on.
type Options struct {
	replay.Options
	// SessionStart measures every call before the user's first switch of model
	// against the model on which the session started.
	SessionStart bool
	// StartModel names that model. Traces need it; a usage file has its own, which
	// this replaces.
	StartModel string
}

// ErrNoStartModel refuses SessionStart on traces without a StartModel.
var ErrNoStartModel = errors.New("traces do not record the model on which a session started")

func (o *Options) prepare() error {
	o.Options = o.WithDefaults()
	if o.StartModel != "" && o.Book.Lookup(o.StartModel) == nil {
		return o.Book.Unknown(o.StartModel)
	}
	return nil
}

// FromUsage gives the estimate over routers' usage files. They hold no times or labels, so
// Since, Until, Where and RecordedPrices do not apply.
func FromUsage(files []*model.Usage, opts Options) (*report.Savings, error) {
	if err := opts.prepare(); err != nil {
		return nil, err
	}
	opts.RecordedPrices = false
	sums := newSums()
	var flaws []string
	for _, u := range files {
		session, start := routeTokens{}, cmp.Or(opts.StartModel, u.StartModel)
		switch {
		case u.Flaw != "":
			flaws, sums.sessions = append(flaws, fmt.Sprintf("%s: %s", u.File, u.Flaw)), sums.sessions+1
		case opts.SessionStart && start == "":
			flaws, sums.sessions = append(flaws, u.File+" names no start_model"), sums.sessions+1
		default:
			for _, e := range u.Entries {
				if opts.SessionStart && e.FollowsStart {
					e.Baseline = start
				}
				session.at(route{e.Baseline, e.Served, opts.PricesAt}).tokens.Add(&e.Tokens)
			}
			sums.addSession(session, &opts)
		}
	}
	return sums.report(&opts, flaws), nil
}

// FromTraces gives the estimate over recorded sessions, with the cache-aware
// figure beside it.
func FromTraces(ctx context.Context, source model.Source, opts Options) (*report.Savings, error) {
	if err := opts.prepare(); err != nil {
		return nil, err
	}
	if opts.SessionStart && opts.StartModel == "" {
		return nil, ErrNoStartModel
	}
	m := newMeasurer(source, opts)
	replayed, err := m.replay(ctx)
	if err != nil {
		return nil, err
	}
	if replayed.totals.Traces().Calls == 0 {
		return nil, replay.ErrNoCalls
	}
	var flaws []string
	if opts.Input.Incomplete {
		flaws = append(flaws, "some calls were billed that the traces do not hold")
	}
	s := m.sums().report(&opts, flaws)
	replayed.describe(s)
	// A status bar has room for one figure, and the same-token one can have the wrong sign.
	s.Text = nil
	if c := s.CacheAware; c.ReplaySavedPct != nil {
		s.Text = new(statusText(*c.ReplaySavedUSD, *c.ReplayBaselineUSD))
	}
	s.Notes = append(s.Notes, opts.Input.Notes...)
	return s, nil
}

// statusText words an estimate as the router's status bar does. Cents and percent
// round half up.
func statusText(saved, baseline model.USD) string {
	size := saved.Decimal().Abs()
	amount := "<$0.01"
	if !size.LessThan(decimal.New(1, -2)) {
		cents := size.Round(2)
		fraction := cents.Sub(cents.Floor()).StringFixed(2)
		amount = report.Sprintf("$%d%s", cents.IntPart(), fraction[1:])
	}
	percent := size.Shift(2).DivRound(baseline.Decimal(), 0)
	if saved.Sign() < 0 {
		return fmt.Sprintf("Smart routing cost %s more (%s%%)", amount, percent)
	}
	return fmt.Sprintf("💰 Est. saved with smart routing: %s (%s%%)", amount, percent)
}
