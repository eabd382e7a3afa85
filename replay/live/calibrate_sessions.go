package live

import (
	"cmp"
	"context"
	"sync"

	"github.com/replay/replay/model"
	"github.com/replay/replay/model/report"
	"github.com/replay/replay/replay"
	"github.com/replay/replay/replay/internal/forecast"
)

// A replayed is one run's session, as the engine saw it.
type replayed struct {
	agent string
	day   model.Date
	// asServed is its cost on the models that really served it, at the frozen prices.
	asServed replay.Bill
	// bills and moves are by calibrated arm. A move is the one that most of the
	// session's routed calls made; it is empty if there were none.
	bills []replay.Bill
	moves []move
}

// A move is from the model and effort that a call was recorded on, to those that an arm
// serves it on. Only a fixed arm's moves say where to.
type move struct{ from, to report.Serving }

func (m move) String() string { return m.from.String() + " to " + m.to.String() }

// commonest gives the move with the greatest count, and the first by name among equals.
func commonest(counts map[move]int64) (best move) {
	for m, n := range counts {
		if cmp.Or(cmp.Compare(n, counts[best]), cmp.Compare(best.String(), m.String())) > 0 {
			best = m
		}
	}
	return best
}

// replaySessions replays the session of every run under each arm that is to be calibrated.
func (x *calibrator) replaySessions(ctx context.Context, runs *Runs) (report.Provenance, error) {
	named := map[string]bool{}
	for i := range runs.rows {
		named[runs.rows[i].session] = runs.rows[i].session != ""
	}
	arms := []replay.Arm{replay.Repriced.Under(x.opts.Policies[0])}
	for _, arm := range x.arms {
		forecast.AskForPairs(&arm)
		arms = append(arms, arm)
	}
	x.sessions = map[string]*replayed{}
	var mu sync.Mutex
	totals, err := replay.Run(ctx, selection{x.opts.Traces, named}, x.opts.Options, arms, func(_ int, o *replay.Outcome) error {
		s := &replayed{agent: forecast.Agent(o.Session), day: o.Began.Date(), asServed: o.Bill(0)}
		for arm := 1; arm < len(arms); arm++ {
			s.bills, s.moves = append(s.bills, o.Bill(arm)), append(s.moves, mainMove(forecast.Pairs(o, arm), arms[arm].Kind))
		}
		mu.Lock()
		defer mu.Unlock()
		x.sessions[o.Session.ID] = s
		return nil
	})
	if err != nil {
		return report.Provenance{}, err
	}
	x.synthetic = totals.Traces().SyntheticSessions
	return totals.Provenance(x.opts.Policies...), nil
}

func mainMove(pairs []forecast.PairCost, kind replay.Kind) move {
	calls := map[move]int64{}
	for _, p := range pairs {
		switch {
		case !p.Routed:
		case isFixed(kind):
			calls[move{p.Recorded, p.Served}] += p.Calls
		default:
			calls[move{from: p.Recorded}] += p.Calls
		}
	}
	return commonest(calls)
}
