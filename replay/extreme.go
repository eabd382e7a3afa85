package replay

import (
	"github.com/replay/replay/model"
	"github.com/replay/replay/replay/internal/strategy"
	"github.com/replay/replay/replay/internal/tally"
)

// An Extreme is one end of the range within which the cost model is uncertain.
type Extreme int

// The extremes.
const (
	ReturnsWarm        Extreme = iota // every return to a model within the lifetime finds its cache
	ReturnsCold                       // none does
	EffortSavesNothing                // every effort emits what was recorded

	// Extremes is the number of extremes, for ranging over them.
	Extremes
)

// extremes says how each is found.
var extremes = [...]struct {
	name string
	// change sets the conditions of the extreme's pass, and reports whether they could alter
	// a pass that had these findings. It is nil if the collector works the extreme out.
	change func(c *strategy.Conditions, found *strategy.Findings) bool
}{
	ReturnsWarm: {"returns-warm", func(c *strategy.Conditions, found *strategy.Findings) bool {
		c.ReturnWithin = model.MaxCount
		return found.ColdReturn
	}},
	ReturnsCold: {"returns-cold", func(c *strategy.Conditions, found *strategy.Findings) bool {
		c.ReturnWithin = 0
		return found.WarmReturn
	}},
	tally.EffortSavesNothing: {name: "effort-saves-nothing"},
}

func (e Extreme) String() string { return extremes[e].name }

// findRange serves the thread again at each extreme that could alter the pass just made.
func (w *worker) findRange(a *workerArm) error {
	if len(w.session.Slices) == 0 {
		return nil
	}
	bill := &w.session.Slices[0].Bills[a.books.Arm]
	usual, found, paid := w.pass.Conditions, w.pass.Findings, w.collector.Known
	for e, extreme := range extremes {
		if extreme.change != nil && extreme.change(&w.pass.Conditions, &found) {
			if err := w.runPass(a, nil); err != nil {
				return err
			}
			bill.Range[e] = bill.Range[e].Add(w.collector.Known.Sub(paid))
		}
		w.pass.Conditions = usual
	}
	return nil
}
