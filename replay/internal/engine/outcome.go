package engine

import (
	"github.com/replay/replay/model"
	"github.com/replay/replay/replay/internal/tally"
	"github.com/replay/replay/replay/internal/thread"
)

// An Outcome is what one session cost under each arm.
type Outcome struct {
	Session *model.Session
	Began   model.Time // the first counted call; model.MaxTime if none has a date
	// Calls and Turns are those that are counted.
	Calls, Turns int64
	// Bills are by arm.
	Bills []tally.Bill
	// Like gives, for each arm, one that is known to have the same bill and moves, or else itself.
	// The arm that it gives is Like itself.
	Like []int
	// Slices divide the counted calls by provider, by source and by the value of Options.By.
	Slices []thread.Slice
	// Items holds, for each arm that asked, an item for each of the session's calls.
	Items [][]Item
	// Extras holds, for the same arms, the requests that their levers added.
	Extras [][]Extra
	// Moves holds each arm's cost by recorded and served model and effort.
	Moves [][]tally.MoveCost

	sliceCosts [][]tally.Cost // by arm and slice
}

// SliceCost gives the cost of a slice under an arm that is not CostOnly.
func (o *Outcome) SliceCost(slice, arm int) *tally.Cost { return &o.sliceCosts[arm][slice] }

// charge adds the bill for some calls of a slice.
func (o *Outcome) charge(arm int, slice int32, b *tally.Bill) {
	o.Bills[arm].Add(b)
	if b.HasDetail {
		o.SliceCost(int(slice), arm).Add(&b.Cost)
	}
}
