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
var extremes = [tally.NumExtremes]func(p *strategy.Pass, found *strategy.Findings) bool{
	tally.ReturnsWarm: func(p *strategy.Pass, found *strategy.Findings) bool {
		p.ReturnWithin = model.MaxCount
		return found.ColdReturn
	},
	tally.ReturnsCold: func(p *strategy.Pass, found *strategy.Findings) bool {
		p.ReturnWithin = 0
		return found.WarmReturn
	},
	tally.WrongClassifier: func(p *strategy.Pass, found *strategy.Findings) bool {
		return found.ReadSignal && p.Misjudge(max(wrongSignals, p.Assumptions.SignalError))
	},
	tally.ColdStart: func(p *strategy.Pass, found *strategy.Findings) bool {
		p.ColdStart = true
		return found.WarmStart
	},
	tally.FewerHits: func(p *strategy.Pass, found *strategy.Findings) bool {
		p.HitShare /= 2
		return found.Unpromised
	},
	tally.LargeRestarts: func(p *strategy.Pass, found *strategy.Findings) bool {
		p.LargeRestarts = true
		return found.Compacted
	},
	tally.ShorterTurns: func(p *strategy.Pass, found *strategy.Findings) bool {
		return found.ByTurn && p.EstimateTurns(thread.TurnPause/2)
	},
	tally.LongerTurns: func(p *strategy.Pass, found *strategy.Findings) bool {
		return found.ByTurn && p.EstimateTurns(2*thread.TurnPause)
	},
}

// findRange serves the thread again at each extreme that could alter the pass just made.
func (w *worker) findRange(a *workerArm, by path) error {
	if len(w.slicer.Slices) == 0 {
		return nil
	}
	bill := &w.outcome.Bills[a.index]
	usual, found, paid := w.pass.Conditions, w.pass.Findings, w.collector.Known
	for e, change := range extremes {
		if change != nil && change(&w.pass, &found) {
			if err := w.runPass(a, by, nil); err != nil {
				return err
			}
			bill.Range[e], bill.HasDetail = bill.Range[e].Add(w.collector.Known.Sub(paid)), true
		}
		w.pass.Conditions = usual
		w.pass.EstimateTurns(thread.TurnPause)
		w.pass.Misjudge(w.pass.Assumptions.SignalError)
	}
	return nil
}
