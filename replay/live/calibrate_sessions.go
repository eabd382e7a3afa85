package live

import (
	"cmp"
	"context"
	"sync"

	"github.com/replay/replay/model"
	"github.com/replay/replay/model/report"
	"github.com/replay/replay/replay"
	"github.com/replay/replay/replay/internal/evidence"
)

// A replayed is one run's session, as the engine saw it.
type replayed struct {
	agent string
	day   model.Date
	// asServed is its cost on the models that really served it, at the frozen prices.
	asServed replay.Bill
	// recordedOn is what most of its routed calls ran on. It is empty if none can be routed.
	recordedOn report.Serving
	// bills and servedOn are by calibrated arm. Only a fixed arm serves on one model.
	bills    []replay.Bill
	servedOn []report.Serving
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
	const asServed, probe, firstCalibrated = 0, 1, 2
	arms := []replay.Arm{asServed: replay.Repriced.Under(x.opts.Policies[0]), probe: evidence.Probe(x.opts.Policies[0])}
	arms = append(arms, x.arms...)
	x.sessions = map[string]*replayed{}
	var mu sync.Mutex
	totals, err := replay.Run(ctx, selected(x.opts.Traces, named), x.opts.Options, arms, func(_ int, o *replay.Outcome) error {
		s := &replayed{agent: evidence.Agent(o.Session), day: o.Began.Date(), asServed: o.Bills[asServed]}
		s.recordedOn, _ = evidence.MainMove(o.Moves[probe])
		for arm := firstCalibrated; arm < len(arms); arm++ {
			var served report.Serving
			if isFixed(arms[arm].Kind) {
				_, served = evidence.MainMove(o.Moves[arm])
			}
			s.bills, s.servedOn = append(s.bills, o.Bills[arm]), append(s.servedOn, served)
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
