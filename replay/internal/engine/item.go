package engine

import (
	"cmp"

	"github.com/replay/replay/model"
	"github.com/replay/replay/model/gate"
	"github.com/replay/replay/model/policy"
	"github.com/replay/replay/replay/internal/billing"
	"github.com/replay/replay/replay/internal/strategy"
	"github.com/replay/replay/replay/internal/tally"
	"github.com/replay/replay/replay/internal/thread"
)

// An Item is how one arm served one call.
type Item struct {
	model.LedgerRow
	// Moved is the part of the cost that a forecast scales. It has no Move if the arm chose nothing for the call.
	Moved   tally.MoveCost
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

// An itemizer is a collector that makes an item or a row of each entry.
type itemizer struct {
	*worker
	arm *workerArm
	// collects passes each entry on to the worker's collector, and writes makes a row of it.
	collects, writes bool

	rows []model.LedgerRow
	err  error // of writing them
}

// servedWithRows reports whether the arm's totals come from the pass that writes its rows. Any
// other arm gets them the faster way, but a caller's own gate may not answer alike twice.
func (a *Arm) servedWithRows() bool { return a.rows && a.Kind == Custom }

// itemize serves the thread in hand call by call, and collects it.
func (w *worker) itemize(a *workerArm) error { return w.itemizer.run(a, true, a.servedWithRows()) }

func (z *itemizer) run(a *workerArm, collects, writes bool) error {
	z.arm, z.collects, z.writes = a, collects, writes
	return cmp.Or(z.loop.Run(&z.pass, a.whole, z), z.err)
}

// writeRows serves the session in hand under each arm whose rows are wanted, one arm after another.
func (w *worker) writeRows() error {
	for _, i := range w.RowArms {
		a := &w.arms[i]
		serve := func() error {
			if a.servedWithRows() {
				return w.serve(a, plainLoop)
			}
			return w.itemizer.run(a, false, true)
		}
		var err error
		if t := a.group.thread; len(t.Calls) == len(w.outcome.Session.Calls) { // its one thread is still loaded
			w.beginPass(t)
			err = serve()
		} else {
			err = w.eachThread(a.group, serve)
		}
		if err != nil {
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

func (z *itemizer) AddChoice(p *strategy.Plan, calls int64) {
	if z.collects {
		z.collector.AddChoice(p, calls)
	}
}

func (z *itemizer) Add(e *tally.Entry, alternatives tally.Alternatives) {
	if z.collects {
		z.collector.Add(e, alternatives)
	}
	call, arm := e.Plan.Call, z.arm.index
	if z.writes && call.Slice != thread.Uncounted {
		z.rows = thread.Extend(z.rows)
		z.fillRow(&z.rows[len(z.rows)-1], e)
		if len(z.rows) == rowsAtOnce {
			z.flush()
		}
	}
	switch {
	case !z.collects || !z.arm.Itemize:
	case e.Plan.Extra.Kind != 0:
		z.outcome.Extras[arm] = append(z.outcome.Extras[arm], Extra{z.item(e), int(call.Index)})
	default:
		z.outcome.Items[arm][call.Index] = z.item(e)
	}
}

func (z *itemizer) item(e *tally.Entry) Item {
	p, call := e.Plan, e.Plan.Call
	item := Item{Counted: call.Slice != thread.Uncounted}
	z.fillRow(&item.LedgerRow, e)
	item.Moved = z.collector.MoveOf(e)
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
	row.Arm, row.Session, row.Thread, row.Time, row.Turn = z.arm.Name, z.outcome.Session.ID, call.Thread, p.Time(), call.Turn
	row.Kind, row.Labels, row.RecordedModel = call.Kind.String(), &call.Labels, call.Origin.Model.Name
	row.Model = call.Model
	row.Effort = p.Effort
	row.ServedTier = p.Tier
	row.Reason = cmp.Or(p.Reason, p.Grounds.Reason.String())
	row.Provider, row.SignalTier, row.Simulated = "", model.NoTier, e.Usage.Read.Simulated() || p.Removed > 0
	row.Cost.Known, row.Cost.Unknown = e.Charge.Total, e.Charge.Gaps != 0 || e.Partial.Calls > 0
	copy(row.Parts.Tokens[:], parts[:])
	row.Parts.Jev, row.Parts.Edge = parts[billing.JevPart], parts[billing.EdgePart]
	row.Parts.Search, row.Parts.ExtraWork = parts[billing.SearchPart], parts[billing.ExtraWorkPart]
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
