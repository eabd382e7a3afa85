package engine

import (
	"github.com/replay/replay/model"
	"github.com/replay/replay/replay/internal/strategy"
	"github.com/replay/replay/replay/internal/tally"
	"github.com/replay/replay/replay/internal/thread"
)

// wrongSignals is how often the real Jev disagreed with the estimate: on 21% of 270 tasks.
const wrongSignals = 0.2

// extremes sets the conditions of each extreme in a pass, and reports whether they could alter one
// that had these findings. The collector works out the extreme that is missing here.
var extremes = [tally.NumExtremes]func(p *strategy.Pass, found strategy.Findings) bool{
	tally.ReturnsWarm: func(p *strategy.Pass, found strategy.Findings) bool {
		p.ReturnWithin = model.MaxCount
		return found.ColdReturn
	},
	tally.ReturnsCold: func(p *strategy.Pass, found strategy.Findings) bool {
		p.ReturnWithin = 0
		return found.WarmReturn
	},
	tally.WrongClassifier: func(p *strategy.Pass, found strategy.Findings) bool {
		return found.ReadSignal && p.Misjudge(max(wrongSignals, p.Assumptions.SignalError))
	},
	tally.ColdStart: func(p *strategy.Pass, found strategy.Findings) bool {
		p.ColdStart = true
		return found.WarmStart
	},
	tally.FewerHits: func(p *strategy.Pass, found strategy.Findings) bool {
		p.HitShare /= 2
		return found.Unpromised
	},
	tally.LargeRestarts: func(p *strategy.Pass, found strategy.Findings) bool {
		p.LargeRestarts = true
		return found.Compacted
	},
	tally.ShorterTurns: func(p *strategy.Pass, found strategy.Findings) bool {
		return found.ByTurn && p.EstimateTurns(thread.TurnPause/2)
	},
	tally.LongerTurns: func(p *strategy.Pass, found strategy.Findings) bool {
		return found.ByTurn && p.EstimateTurns(2*thread.TurnPause)
	},
}

// findRange serves the thread again at each extreme that could alter the pass just made.
func (w *worker) findRange(a *workerArm, by path) error {
	if len(w.slicer.Slices) == 0 {
		return nil
	}
	bill := &w.outcome.Bills[a.index]
	paid := w.collector.Known
	return w.atExtremes(w.pass.Findings, func(e int) error {
		err := w.runPass(a, by, nil)
		bill.Range[e], bill.HasDetail = bill.Range[e].Add(w.collector.Known.Sub(paid)), true
		return err
	})
}

// atExtremes calls serve under the conditions of each extreme that could alter a pass with some findings.
func (w *worker) atExtremes(found strategy.Findings, serve func(extreme int) error) error {
	usual := w.pass.Conditions
	for e, change := range extremes {
		if change == nil {
			continue
		}
		if change(&w.pass, found) {
			if err := serve(e); err != nil {
				return err
			}
		}
		w.pass.Conditions = usual
		w.pass.EstimateTurns(thread.TurnPause)
		w.pass.Misjudge(w.pass.Assumptions.SignalError)
	}
	return nil
}

// A rangedArm is a gate that is RangeOnly, with what it paid for the thread in hand.
type rangedArm struct {
	index int
	paid  model.USD
}

// sweepRanges is findRange for all of a group's gates that are RangeOnly.
func (w *worker) sweepRanges(g *workerGroup) error {
	if len(g.ranged) == 0 {
		return nil
	}
	add := func(a *rangedArm, extreme int, usd model.USD) {
		bill := &w.outcome.Bills[a.index]
		bill.Range[extreme], bill.HasDetail = bill.Range[extreme].Add(usd), true
	}
	err := w.fast.Sweep(&w.pass, &g.rangedGates, &w.collector, func(number, _ int, r *tally.Receipt) {
		a := &g.ranged[number]
		a.paid = r.Total.Known
		add(a, int(tally.EffortSavesNothing), r.Total.Range[tally.EffortSavesNothing])
	})
	if err != nil {
		return err
	}
	// These are all that a gate can come upon on the fast path.
	found := strategy.Findings{WarmReturn: true, ColdReturn: true, WarmStart: true, ReadSignal: true, ByTurn: true}
	return w.atExtremes(found, func(e int) error {
		return w.fast.Sweep(&w.pass, &g.rangedGates, &w.collector, func(number, _ int, r *tally.Receipt) {
			a := &g.ranged[number]
			add(a, e, r.Total.Known.Sub(a.paid))
		})
	})
}
