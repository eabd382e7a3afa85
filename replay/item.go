package replay

import (
	"cmp"

	"github.com/replay/replay/model"
	"github.com/replay/replay/model/gate"
	"github.com/replay/replay/model/policy"
	"github.com/replay/replay/replay/internal/billing"
	"github.com/replay/replay/replay/internal/recording"
	"github.com/replay/replay/replay/internal/strategy"
	"github.com/replay/replay/replay/internal/tally"
)

// An Item is how one arm served one call.
type Item struct {
	model.LedgerRow
	Counted bool // within Options.Since and Until

	// The rest are set on routed calls. Cache and NewTurn are also set on those that a lever
	// or a rule changed.
	Tier      model.Tier
	Cache     string // where the read came from: a cache.Source, or "untouched"
	NewTurn   bool
	Signal    *model.Signal // the turn's, if it has one
	Estimated bool
	Working   *gate.Working // on a new turn of a Gate arm
}

// An Extra is a request that an arm added to the recording: a summary before one of the
// session's calls, or a ping after it.
type Extra struct {
	Item
	Call int // the index of that call
}

// rowsAtOnce bounds the rows that are held before they are written.
const rowsAtOnce = 1024

// An itemizer is a collector that describes each entry, and passes it on.
type itemizer struct {
	*worker
	arm  *workerArm
	rows []model.LedgerRow
	err  error // of writing them
}

// itemize serves the thread in hand call by call, for an arm that wants items or rows.
func (w *worker) itemize(a *workerArm) error {
	w.itemizer.worker, w.itemizer.arm = w, a
	return cmp.Or(w.loop.Run(&w.pass, a.whole, &w.itemizer), w.itemizer.err)
}

// writeRows serves the session in hand under each arm whose rows are wanted, one arm after another.
func (w *worker) writeRows() error {
	for _, i := range w.RowArms {
		a := &w.arms[i]
		if err := w.eachThread(a.group, func() error { return w.serve(a, plainLoop) }); err != nil {
			return err
		}
	}
	w.itemizer.flush()
	return w.itemizer.err
}

func (z *itemizer) flush() {
	if len(z.rows) > 0 && z.err == nil {
		z.err = z.Rows(z.number, z.rows)
	}
	z.rows = z.rows[:0]
}

func (z *itemizer) AddChoice(p *strategy.Plan, calls int64) { z.collector.AddChoice(p, calls) }

func (z *itemizer) Add(e *tally.Entry, alternatives tally.Alternatives) {
	z.collector.Add(e, alternatives)
	call, arm := e.Plan.Call, z.arm.books.Arm
	if z.arm.rows && call.Slice != recording.Uncounted {
		z.rows = recording.Extend(z.rows)
		z.fillRow(&z.rows[len(z.rows)-1], e)
		if len(z.rows) == rowsAtOnce {
			z.flush()
		}
	}
	switch {
	case !z.arm.Itemize:
	case e.Plan.Extra.Kind != 0:
		z.outcome.Extras[arm] = append(z.outcome.Extras[arm], Extra{z.item(e), int(call.Index)})
	default:
		z.outcome.Items[arm][call.Index] = z.item(e)
	}
}

func (z *itemizer) item(e *tally.Entry) Item {
	p, call := e.Plan, e.Plan.Call
	item := Item{Counted: call.Slice != recording.Uncounted}
	z.fillRow(&item.LedgerRow, e)
	if p.Extra.Kind != 0 || !changed(e) && p.Reason == "" {
		return item
	}
	item.Tier, item.Cache, item.NewTurn, item.Working = p.Tier, "untouched", call.NewTurn, p.Working
	if call.Sized {
		item.Cache = e.Usage.Read.Source.String()
	}
	if p.Turn != nil && p.Turn.Request.Signal != nil && p.Tier != model.NoTier {
		item.Signal, item.Estimated = new(*p.Turn.Request.Signal), p.Turn.Estimated
	}
	return item
}

// changed reports whether an entry's counts are the arm's own, and not those of the recording.
func changed(e *tally.Entry) bool {
	p := e.Plan
	return p.Moved() || p.Extra.Kind != 0 || p.Removed > 0 || p.Lifetime != policy.LifetimeRecorded || e.Usage.Read.Simulated()
}

func (z *itemizer) fillRow(row *model.LedgerRow, e *tally.Entry) {
	p, call, parts := e.Plan, e.Plan.Call, &e.Charge.Parts
	*row = model.LedgerRow{
		Arm: z.arm.Name, Session: z.outcome.Session.ID, Thread: call.Thread, Time: p.Time(), Turn: call.Turn,
		Model: call.Model, Effort: p.Effort, Reason: cmp.Or(p.Reason, p.Grounds.Reason.String()),
		Simulated: e.Usage.Read.Simulated() || p.Removed > 0,
		Cost:      model.Cost{Known: e.Charge.Total, Unknown: e.Charge.Gaps != 0 || e.Partial.Calls > 0},

		Kind: call.Kind.String(), RecordedModel: call.Origin.Model.Name, ServedTier: p.Tier, Labels: &call.Call.Labels,
		Parts: model.LedgerParts{
			Tokens: [model.Classes]model.USD(parts[:model.Classes]),
			Jev:    parts[billing.JevPart], Edge: parts[billing.EdgePart], Search: parts[billing.SearchPart], ExtraWork: parts[billing.ExtraWorkPart],
		},
	}
	if p.Moved() {
		row.Model = p.Target.Name
	}
	if p.Target.Spec != nil {
		row.Provider = p.Target.Spec.Provider.Name
	}
	if p.Turn != nil {
		row.SignalTier = p.Turn.Asked
	}
	if p.Extra.Kind != 0 {
		row.Kind, row.Reason, row.Simulated = p.Extra.Kind.String(), "", true
	}
	fillCounts(row, e)
}

// fillCounts leaves a count unknown where the recording did, unless the arm worked it out.
func fillCounts(row *model.LedgerRow, e *tally.Entry) {
	call, tokens := e.Plan.Call, &e.Usage.Tokens
	row.Uncached, row.CacheRead, row.CacheWrite = call.Uncached, call.CacheRead, call.CacheWrite
	row.CacheWriteLong, row.Output = call.CacheWriteLong, call.Output
	rejected := call.Status == model.Rejected
	if rejected || call.Sized && changed(e) {
		row.Uncached, row.CacheRead = model.CountOf(tokens[model.Uncached]), model.CountOf(tokens[model.CacheRead])
		row.CacheWrite, row.CacheWriteLong = model.CountOf(tokens.Written()), model.CountOf(tokens[model.CacheWriteLong])
		if rejected || call.Output.Known() || e.Plan.Extra.Kind != 0 {
			row.Output = model.CountOf(tokens[model.Output])
		}
	}
}
