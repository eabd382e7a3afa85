package engine

import (
	"github.com/replay/replay/model"
	"github.com/replay/replay/replay/internal/fast"
	"github.com/replay/replay/replay/internal/sim"
	"github.com/replay/replay/replay/internal/strategy"
	"github.com/replay/replay/replay/internal/survey"
	"github.com/replay/replay/replay/internal/tally"
	"github.com/replay/replay/replay/internal/thread"
)

// A worker replays one session at a time. It owns all of its buffers, and once they have
// grown it allocates next to nothing.
type worker struct {
	*plan
	number  int
	groups  []*workerGroup
	arms    []workerArm
	slicer  *thread.Slicer
	survey  *survey.Survey
	outcome Outcome

	pass      strategy.Pass
	loop      sim.Loop
	fast      fast.Server
	collector tally.Collector
	itemizer  itemizer
}

func newWorker(p *plan, number int) *worker {
	w := &worker{plan: p, number: number, arms: make([]workerArm, len(p.arms)), survey: survey.New()}
	w.itemizer.worker = w
	w.slicer = thread.NewSlicer(p.Slicing())
	arms := len(p.arms)
	w.outcome = Outcome{
		Bills: make([]tally.Bill, arms), Like: make([]int, arms), sliceCosts: make([][]tally.Cost, arms),
		Items: make([][]Item, arms), Extras: make([][]Extra, arms), Moves: make([][]tally.MoveCost, arms),
	}
	for _, planned := range p.groups {
		g := &workerGroup{thread: thread.NewThread(&planned.Settings), sharedWants: tally.Wants{Detail: true}}
		g.shared.Take = g.takeShared
		for indexInGroup, i := range planned.arms {
			arm := &p.arms[i]
			take := func(slice int32, b *tally.Bill) { w.outcome.charge(i, slice, b) }
			w.arms[i] = workerArm{
				arm, arm.newStrategies(indexInGroup, number), i, g, p.wants(arm), tally.Books{Take: take}, nil,
			}
			g.add(&w.arms[i])
		}
		w.groups = append(w.groups, g)
	}
	return w
}

// replay serves a session under every arm.
func (w *worker) replay(session *model.Session) (*Outcome, error) {
	w.begin(session)
	for _, g := range w.groups {
		if err := w.eachThread(g, func() error { return w.replayThread(g) }); err != nil {
			return nil, err
		}
		g.settle(&w.outcome, w.arms, false)
		g.shareOut(&w.outcome)
	}
	if err := w.writeRows(); err != nil {
		return nil, err
	}
	w.end()
	return &w.outcome, nil
}

// end completes the outcome, and adds it to the worker's sums.
func (w *worker) end() {
	o := &w.outcome

	for i, like := range o.Like {
		if books := &w.arms[i].books; like == i {
			o.Moves[i], books.Moves = books.Moves, books.Moves[:0]
		}
	}
	for i, like := range o.Like {
		if like != i {
			o.Moves[i] = o.Moves[like]
			o.Bills[i].CopyCost(&o.Bills[like])
		}
		w.arms[i].books.Sums.Bill.Add(&o.Bills[i])
	}
	o.Slices, o.Calls, o.Turns = w.slicer.Slices, 0, 0
	for _, slice := range o.Slices {
		o.Calls, o.Turns = o.Calls+slice.Calls, o.Turns+slice.Turns
	}
	o.Began = w.survey.EndSession(o.Slices)
}

func (w *worker) begin(session *model.Session) {
	w.slicer.Reset()
	w.outcome.Session = session
	for i := range w.outcome.Bills {
		w.outcome.Like[i] = i
		w.outcome.Bills[i].Clear()
	}
	for _, i := range w.detailed {
		w.outcome.sliceCosts[i] = w.outcome.sliceCosts[i][:0]
	}

	for _, i := range w.itemized {
		w.outcome.Items[i], w.outcome.Extras[i] = thread.Resize(w.outcome.Items[i], len(session.Calls)), w.outcome.Extras[i][:0]
	}
}

// eachThread reads each thread of the session in hand as a group does, and serves it.
func (w *worker) eachThread(g *workerGroup, serve func() error) error {
	return w.slicer.Each(g.thread, w.outcome.Session, func() error {
		for _, i := range w.detailed {
			costs := w.outcome.sliceCosts[i]
			w.outcome.sliceCosts[i] = append(costs, make([]tally.Cost, len(w.slicer.Slices)-len(costs))...)
		}
		w.beginPass(g.thread)
		return serve()
	})
}

func (w *worker) beginPass(t *thread.Thread) {
	w.pass = strategy.Pass{Thread: t, Zone: w.Zone, Conditions: strategy.UsualConditions(t)}
}

func (w *worker) replayThread(g *workerGroup) error {
	w.fast.Prepare(g.thread)
	routed := w.fast.HasRoutedSteps()
	canShare := !routed || w.fast.CanRoute()
	var books *tally.Books
	if canShare {
		books = &g.shared
	}
	w.collector.Begin(g.thread, &g.sharedWants, books)
	w.fast.ServeUnrouted(&w.collector)
	w.collector.End()
	if g == w.groups[0] {
		w.survey.UnroutedUSD = w.survey.UnroutedUSD.Add(w.collector.Known)
		w.survey.AddThread(g.thread, w.slicer.Slices)
		if w.EachThread != nil {
			if err := w.EachThread(w.number, g.thread); err != nil {
				return err
			}
		}
	}

	for _, a := range g.alone {
		if err := w.serve(a, w.pathAlone(a, canShare)); err != nil {
			return err
		}
	}
	if !routed {
		return nil
	}
	if g.routed {
		g.settle(&w.outcome, w.arms, true)
	}
	err := w.route(g, canShare)
	g.routed = true
	return err
}

// route serves the thread in hand under the sharing arms.
func (w *worker) route(g *workerGroup, canShare bool) error {
	if !canShare {
		return w.serveAll(g.sharing, plainLoop)
	}
	if err := w.sweepRanges(g); err != nil {
		return err
	}
	if err := w.serveAll(g.unswept, fastRouted); err != nil || len(g.swept) == 0 {
		return err
	}
	return w.fast.Sweep(&w.pass, &g.gates, &w.collector, func(number, first int, receipt *tally.Receipt) {
		g.charge(&w.outcome, number, first, receipt)
	})
}

func (w *worker) serveAll(arms []*workerArm, by path) error {
	for _, a := range arms {
		if err := w.serve(a, by); err != nil {
			return err
		}
	}
	return nil
}

// A path is a way of serving a thread. All give the same result.
type path uint8

const (
	plainLoop  path = iota
	fastWhole       // the fast path serves every call
	fastRouted      // it serves the routed steps, and the shared books have the rest
)

// pathAlone gives the path of an arm that shares nothing, for the thread in hand.
func (w *worker) pathAlone(a *workerArm, canRoute bool) path {
	eligible := a.recorded != nil || a.router != nil && canRoute
	if !eligible || a.plain || a.wrapped != nil && a.wrapped.Touches(w.pass.Thread) {
		return plainLoop
	}
	return fastWhole
}

// serve charges the thread in hand to an arm.
func (w *worker) serve(a *workerArm, by path) error {
	if err := w.runPass(a, by, &a.books); err != nil {
		return err
	}
	if w.pass.Inexact {
		a.books.Sums.Count[tally.InexactThreads]++
	}
	if a.Range && !a.CostOnly {
		return w.findRange(a, by)
	}
	return nil
}

// runPass serves the thread in hand under the conditions in w.pass. With no books it only
// finds the cost, which it leaves in the collector.
func (w *worker) runPass(a *workerArm, by path, books *tally.Books) error {
	w.pass.Findings = strategy.Findings{}
	w.pass.Reported = !a.CostOnly && books != nil
	w.pass.Explain = a.Itemize && books != nil
	w.collector.Begin(w.pass.Thread, &a.wants, books)
	defer w.collector.End()
	switch {
	case by == plainLoop && books != nil && (a.Itemize || a.servedWithRows()):
		return w.itemize(a)
	case by == plainLoop:
		return w.loop.Run(&w.pass, a.whole, &w.collector)
	case a.recorded != nil:
		return w.fast.ServeAsRecorded(*a.recorded, &w.collector)
	case by == fastWhole:
		w.fast.ServeUnrouted(&w.collector)
	}
	if !w.fast.HasRoutedSteps() {
		return nil
	}
	return w.fast.Route(&w.pass, a.router, &w.collector)
}

// addTo adds the worker's sums to a run's, once it has replayed its last session.
func (w *worker) addTo(run *runSums) {
	run.Survey.Add(w.survey)
	for _, g := range w.groups {
		for _, a := range g.sharing {
			run.Arms[a.index].Add(&g.shared.Sums)
		}
	}
	for i := range w.arms {
		run.Arms[i].Add(&w.arms[i].books.Sums)
	}
}
