package replay

import (
	"github.com/replay/replay/model"
	"github.com/replay/replay/model/gate"
)

// An Outcome is what one session cost under each arm.
type Outcome struct {
	Session *model.Session
	Began   model.Time // the first counted call
	Slices  []*Slice
	// Items holds, for each arm that asked, an item for each of the session's calls.
	Items [][]Item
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

	common Bill // what every simulated arm of the world in hand pays
}

// A Stratum is what the calls of a slice have in common.
type Stratum struct {
	Provider  string // of the thread's first call; "unlisted" if that is not known
	Label     string // the value of Options.By
	Synthetic bool
}

// A Bill is what one arm pays for some calls.
type Bill struct {
	Known        model.USD
	UnknownCalls int64
	// Unpriced identifies the calls that lacked a model or a rate. Two arms could
	// price the same calls if their bills agree in it.
	Unpriced uint64
	Counts

	// Parts of Known. Rebuilds is the cost of reading less than the recording did,
	// and Effort that of leaving the first policy's base effort.
	Rebuilds, Effort, Jev, ExtraWork model.USD
	// Reduced is the token cost of calls served below strong or below the base
	// effort: what the assumption extra_work multiplies.
	Reduced model.USD
	// SameTokens prices the recorded tokens, unchanged, on the arm's models.
	SameTokens model.USD
	// Range is what each extreme would add to Known. It holds only for a whole session.
	Range [Extremes]model.USD
}

// Counts are the counts of a Bill.
type Counts struct {
	Switches    int64
	Routed      int64 // calls
	Signalled   int64 // routed calls whose turn's signal named a tier
	Underserved int64 // those served below it
}

// Add adds c to b.
func (b *Bill) Add(c *Bill) {
	b.addBrief(c)
	b.Rebuilds, b.Effort = b.Rebuilds.Add(c.Rebuilds), b.Effort.Add(c.Effort)
	b.Jev, b.ExtraWork = b.Jev.Add(c.Jev), b.ExtraWork.Add(c.ExtraWork)
	b.Reduced, b.SameTokens = b.Reduced.Add(c.Reduced), b.SameTokens.Add(c.SameTokens)
	for i := range b.Range {
		b.Range[i] = b.Range[i].Add(c.Range[i])
	}
}

func (b *Bill) addBrief(c *Bill) {
	b.Known = b.Known.Add(c.Known)
	b.UnknownCalls += c.UnknownCalls
	b.Unpriced += c.Unpriced
	b.Counts.Add(&c.Counts)
}

// Add adds d to c.
func (c *Counts) Add(d *Counts) {
	c.Switches += d.Switches
	c.Routed += d.Routed
	c.Signalled += d.Signalled
	c.Underserved += d.Underserved
}

// An Item is how one arm served one call.
type Item struct {
	model.LedgerRow
	Counted bool // within Options.Since and Until

	// The rest are set on routed calls.
	Tier      model.Tier
	Cache     string // where the read came from: a cache.Source, or "untouched"
	NewTurn   bool
	Signal    *model.Signal // the turn's, if it has one
	Estimated bool
	Working   *gate.Working // on a new turn of a Gate arm
}
