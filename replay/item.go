package replay

import (
	"cmp"

	"github.com/replay/replay/model"
	"github.com/replay/replay/model/cache"
	"github.com/replay/replay/model/gate"
	"github.com/replay/replay/replay/internal/recording"
	"github.com/replay/replay/replay/internal/tally"
)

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

// An itemizer makes an item of each entry, and passes the entry on.
type itemizer struct {
	arm, session string
	items        []Item
	next         *tally.Collector
}

func (w *worker) itemize(a *workerArm) *itemizer {
	items := &w.outcome.Items[a.books.Arm]
	*items = recording.Resize(*items, len(w.outcome.Session.Calls))
	w.itemizer = itemizer{a.Name, w.outcome.Session.ID, *items, &w.collector}
	return &w.itemizer
}

func (z *itemizer) Add(e *tally.Entry, alternatives tally.Alternatives) {
	z.next.Add(e, alternatives)
	p, call := &e.Plan, e.Plan.Call
	item := &z.items[call.Index]
	*item = Item{Counted: call.Slice != recording.Uncounted}
	z.fillRow(&item.LedgerRow, e)
	if p.Tier == model.NoTier {
		return
	}
	item.Tier, item.Cache, item.NewTurn, item.Working = p.Tier, "untouched", call.NewTurn, p.Working
	if call.Sized {
		item.Cache = e.Source.String()
	}
	if p.Turn != nil && p.Turn.Request.Signal != nil {
		item.Signal, item.Estimated = new(*p.Turn.Request.Signal), p.Turn.Estimated
	}
}

func (z *itemizer) fillRow(row *model.LedgerRow, e *tally.Entry) {
	p, call, tokens := &e.Plan, e.Plan.Call, &e.Order.Tokens
	*row = model.LedgerRow{
		Arm: z.arm, Session: z.session, Thread: call.Thread, Time: call.Time, Turn: call.Turn,
		Model: call.Model, Effort: p.Effort, Reason: cmp.Or(p.Reason, p.Grounds.Reason.String()),
		Uncached: call.Uncached, CacheRead: call.CacheRead, CacheWrite: call.CacheWrite, Output: call.Output,
		Simulated: e.Source != cache.Recorded,
		Cost:      model.Cost{Known: e.Charge.Total, Unknown: e.Charge.Gaps != 0 || e.Partial > 0},
	}
	if p.Moved() {
		row.Model = p.Target.Name
	}
	if rejected := call.Status == model.Rejected; rejected || p.Moved() && call.Sized {
		row.Uncached, row.CacheRead = model.CountOf(tokens[model.Uncached]), model.CountOf(tokens[model.CacheRead])
		row.CacheWrite = model.CountOf(tokens.Written())
		if rejected || call.Output.Known() {
			row.Output = model.CountOf(tokens[model.Output])
		}
	}
}
