package replay

import (
	"github.com/replay/replay/model"
	"github.com/replay/replay/replay/internal/strategy"
)

// An Extreme is one end of the range within which the cost model is uncertain.
type Extreme int

// The extremes that Bill.Range holds.
const (
	ReturnsWarm        Extreme = iota // every return to a model within the lifetime finds its cache
	ReturnsCold                       // none does
	EffortSavesNothing                // every effort emits what was recorded

	// Extremes is the number of these. AllExtremes lists them and those below.
	Extremes
)

// The extremes that Bill.FurtherRange holds.
const (
	WrongClassifier Extreme = Extremes + iota // a fifth of the estimated signals are wrong by a tier
	ColdStart                                 // other sessions keep nothing warm for a thread that leaves its recorded model
	FewerHits                                 // another provider that promises no hit gives half as many
	LargeRestarts                             // a compaction leaves a prompt as large as one in ten real ones do
)

// wrongSignals is how often the real Jev disagreed with the estimate: on 21% of 270 tasks.
const wrongSignals = 0.2

// extremes says how each is found.
var extremes = [...]struct {
	name string
	// change sets the extreme's conditions in a pass, and reports whether they could alter one
	// that had these findings. It is nil if the collector works the extreme out.
	change func(p *strategy.Pass, found *strategy.Findings) bool
}{
	ReturnsWarm: {"returns-warm", func(p *strategy.Pass, found *strategy.Findings) bool {
		p.ReturnWithin = model.MaxCount
		return found.ColdReturn
	}},
	ReturnsCold: {"returns-cold", func(p *strategy.Pass, found *strategy.Findings) bool {
		p.ReturnWithin = 0
		return found.WarmReturn
	}},
	EffortSavesNothing: {name: "effort-saves-nothing"},
	WrongClassifier: {"wrong-classifier", func(p *strategy.Pass, found *strategy.Findings) bool {
		return found.ReadSignal && p.Misjudge(max(wrongSignals, p.Assumptions.SignalError))
	}},
	ColdStart: {"cold-start", func(p *strategy.Pass, found *strategy.Findings) bool {
		p.ColdStart = true
		return found.WarmStart
	}},
	FewerHits: {"fewer-hits", func(p *strategy.Pass, found *strategy.Findings) bool {
		p.HitShare /= 2
		return found.Unpromised
	}},
	LargeRestarts: {"large-restarts", func(p *strategy.Pass, found *strategy.Findings) bool {
		p.LargeRestarts = true
		return found.Compacted
	}},
}

// AllExtremes lists every extreme.
func AllExtremes() (all []Extreme) {
	for e := range extremes {
		all = append(all, Extreme(e))
	}
	return all
}

func (e Extreme) String() string { return extremes[e].name }

// Adds gives what the extreme would add to the known cost of a bill for whole sessions.
func (e Extreme) Adds(b *Bill) model.USD { return *e.in(b) }

func (e Extreme) in(b *Bill) *model.USD {
	if e < Extremes {
		return &b.Range[e]
	}
	return &b.FurtherRange[e-Extremes]
}

// findRange serves the thread again at each extreme that could alter the pass just made.
func (w *worker) findRange(a *workerArm, by path) error {
	if len(w.bills.slices) == 0 {
		return nil
	}
	bill := &w.bills.slices[0].Bills[a.index]
	usual, found, paid := w.pass.Conditions, w.pass.Findings, w.collector.Known
	for e, extreme := range extremes {
		if extreme.change != nil && extreme.change(&w.pass, &found) {
			if err := w.runPass(a, by, nil); err != nil {
				return err
			}
			added := Extreme(e).in(bill)
			*added = added.Add(w.collector.Known.Sub(paid))
		}
		w.pass.Conditions = usual
		w.pass.Misjudge(w.pass.Assumptions.SignalError)
	}
	return nil
}
