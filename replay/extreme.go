package replay

import "github.com/replay/replay/model"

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

func (e Extreme) String() string {
	return [...]string{"returns-warm", "returns-cold", "effort-saves-nothing"}[e]
}

// serveInFull charges the track in hand to an arm that is not Brief. If the arm asks for its
// range, the track is walked again wherever an extreme would have changed a read.
func (w *worker) serveInFull(arm *plannedArm, returnWithin int64) error {
	if !arm.Range || len(w.outcome.Slices) == 0 {
		return w.walker.walk(arm, returnWithin, nil)
	}
	before := w.known(arm.index)
	if err := w.walker.walk(arm, returnWithin, nil); err != nil {
		return err
	}
	paid := w.known(arm.index).Sub(before)
	warm, cold := w.walker.store.Returns()
	for extreme, other := range [...]struct {
		differs      bool
		returnWithin int64
	}{ReturnsWarm: {cold, model.MaxCount}, ReturnsCold: {warm, 0}} {
		if !other.differs {
			continue
		}
		r := w.precedents.blank()
		if err := w.walker.walk(arm, other.returnWithin, r); err != nil {
			return err
		}
		added := &w.outcome.Slices[0].Bills[arm.index].Range[extreme]
		*added = added.Add(r.known().Sub(paid))
	}
	return nil
}

// known gives what an arm has been charged so far for the session in hand.
func (w *worker) known(arm int) (total model.USD) {
	for _, s := range w.outcome.Slices {
		total = total.Add(s.Bills[arm].Known)
	}
	return total
}
