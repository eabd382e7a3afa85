package replay

import (
	"github.com/replay/replay/model"
	"github.com/replay/replay/replay/internal/tally"
)

// An Outcome is what one session cost under each arm.
type Outcome struct {
	Session *model.Session
	Began   model.Time // the first counted call; model.MaxTime if none has a date
	Slices  []*Slice
	// Labelled is filled in if Options.BriefLabels is set. A label may stand in it more than once.
	Labelled []LabelledCalls
	// Items holds, for each arm that asked, an item for each of the session's calls.
	Items [][]Item
	// Extras holds, for the same arms, the requests that their levers added.
	Extras [][]Extra
	// Pairs holds, for each arm that asked, its cost by recorded and served model.
	Pairs [][]PairCost
}

// Bill gives an arm's bill for the whole session.
func (o *Outcome) Bill(arm int) Bill {
	bill := o.Slices[0].Bills[arm]
	for _, s := range o.Slices[1:] {
		bill.Add(&s.Bills[arm])
	}
	return bill
}

// A Slice is the counted calls of a session that share a Stratum.
type Slice struct {
	Stratum
	Calls, Turns int64
	Bills        []Bill // by arm
}

// A Stratum is what the calls of a slice have in common.
type Stratum struct {
	Provider  string // of the thread's first call; "unlisted" if that is not known
	Label     string // the value of Options.By
	Synthetic bool
}

// LabelledCalls are counted calls of a session that share a value of Options.By.
type LabelledCalls struct {
	Label string
	Calls int64
	Costs []KnownCost // by arm
}

// A KnownCost is what is known of the cost of some calls, and how many of them lack a part.
type KnownCost struct {
	Known                  model.USD
	UnknownCalls, Unlogged int64
}

// Add adds d to c.
func (c *KnownCost) Add(d KnownCost) {
	c.Known, c.UnknownCalls, c.Unlogged = c.Known.Add(d.Known), c.UnknownCalls+d.UnknownCalls, c.Unlogged+d.Unlogged
}

// A PairCost is what an arm paid for the calls that were recorded on one model and effort,
// and that it served on one model and effort. A session may have several for one pair.
type PairCost = tally.PairCost
