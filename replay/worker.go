package replay

import (
	"github.com/replay/replay/model"
	"github.com/replay/replay/replay/internal/pinned"
	"github.com/replay/replay/replay/internal/recording"
	"github.com/replay/replay/replay/internal/sim"
	"github.com/replay/replay/replay/internal/strategy"
	"github.com/replay/replay/replay/internal/survey"
	"github.com/replay/replay/replay/internal/tally"
)

// A worker replays one session at a time. It owns all of its buffers, and once they have
// grown it allocates next to nothing.
type worker struct {
	*plan
	groups  []*workerGroup
	arms    []workerArm
	session *tally.Session
	survey  *survey.Survey
	outcome Outcome

	pass      strategy.Pass
	loop      sim.Loop
	fast      pinned.Server
	collector tally.Collector
	itemizer  itemizer
}

// A workerGroup is what one worker keeps for a group of arms.
type workerGroup struct {
	thread *recording.Thread
	arms   []*workerArm
	// unshared are the arms that are charged for every thread, routed or not.
	unshared []*workerArm
	// The arms on the fast path pay alike for the calls that none of them routes. Those are
	// charged to shared, and then to the full and the brief arms that share them.
	shared      tally.SharedBooks
	full, brief []int
}

// A workerArm is what one worker keeps for an arm.
type workerArm struct {
	*Arm
	wants    tally.Wants
	books    tally.ArmBooks
	strategy strategy.Strategy
	// router is the strategy's part for routed steps, if the fast path can serve it.
	router strategy.Pinned
}

func newWorker(p *plan, number int) *worker {
	w := &worker{plan: p, arms: make([]workerArm, len(p.arms)), survey: survey.New()}
	w.session = tally.NewSession(tally.Slicing{Since: p.Since, Until: p.Until, By: p.By}, len(p.arms))
	w.outcome.Items = make([][]Item, len(p.arms))
	for _, planned := range p.groups {
		g := &workerGroup{thread: recording.NewThread(&planned.Settings), shared: tally.SharedBooks{Session: w.session}}
		for seat, i := range planned.arms {
			a := &w.arms[i]
			*a = workerArm{Arm: &p.arms[i], wants: p.wants(&p.arms[i]), books: tally.ArmBooks{Session: w.session, Arm: i}}
			a.strategy, a.router = a.newStrategy(seat, number)
			g.add(a)
		}
		w.groups = append(w.groups, g)
	}
	return w
}

func (g *workerGroup) add(a *workerArm) {
	g.arms = append(g.arms, a)
	switch {
	case a.router == nil:
		g.unshared = append(g.unshared, a)
	case a.Brief:
		g.brief = append(g.brief, a.books.Arm)
	default:
		g.full = append(g.full, a.books.Arm)
	}
}

// replay serves a session under every arm.
func (w *worker) replay(session *model.Session) (*Outcome, error) {
	w.session.Reset()
	w.outcome.Session = session
	for _, g := range w.groups {
		for first := 0; first < len(session.Calls); first += len(g.thread.Calls) {
			g.thread.Load(session, first)
			w.session.Deal(g.thread)
			if err := w.replayThread(g); err != nil {
				return nil, err
			}
		}
		g.shared.ShareOut(g.full, g.brief)
	}
	w.outcome.Slices = w.session.Slices
	w.outcome.Began = w.survey.EndSession(w.session.Slices)
	return &w.outcome, nil
}

var wantsDetail = tally.Wants{Detail: true}

func (w *worker) replayThread(g *workerGroup) error {
	w.fast.Prepare(g.thread)
	w.collector.Begin(g.thread, &wantsDetail, &g.shared)
	w.fast.ServeUnrouted(&w.collector)
	if g == w.groups[0] {
		w.survey.UnroutedUSD = w.survey.UnroutedUSD.Add(w.collector.Known)
		w.survey.AddThread(g.thread, w.session.Slices)
	}

	w.pass = strategy.Pass{Thread: g.thread}
	if g.thread.Provider != nil {
		w.pass.ReturnWithin = g.thread.Assumptions.ReturnWithin(g.thread.Provider.Name)
	}
	arms := g.unshared
	if w.fast.HasRoutedSteps() {
		arms = g.arms
	}
	for _, a := range arms {
		if err := w.serveArm(a); err != nil {
			return err
		}
	}
	return nil
}

// serveArm charges the thread in hand to an arm.
func (w *worker) serveArm(a *workerArm) (err error) {
	if gate, ok := a.router.(*strategy.Gate); ok && a.Brief {
		receipt := w.fast.Recall(gate)
		if receipt == nil {
			if receipt, err = w.fast.Remember(&w.pass, gate, &a.wants, &w.collector); err != nil {
				return err
			}
		}
		a.books.Post(receipt)
		return nil
	}
	if err := w.runPass(a, &a.books); err != nil {
		return err
	}
	if w.pass.Inexact {
		a.books.Sums.Count[tally.InexactThreads]++
	}
	if a.Range && !a.Brief {
		return w.findRange(a)
	}
	return nil
}

// runPass serves the thread in hand under the conditions in w.pass, by the fast path if it can.
// With no books it only finds the cost, which it leaves in the collector.
func (w *worker) runPass(a *workerArm, books tally.Books) error {
	w.pass.Findings, w.pass.Explain = strategy.Findings{}, a.Itemize && books != nil
	w.collector.Begin(w.pass.Thread, &a.wants, books)
	defer w.collector.End()
	recorded, asRecorded := a.strategy.(strategy.Recorded)
	switch {
	case w.pass.Explain:
		return w.loop.Run(&w.pass, a.strategy, w.itemize(a))
	case a.router != nil:
		return w.fast.Route(&w.pass, a.router, &w.collector)
	case asRecorded && !a.plain:
		return w.fast.ServeAsRecorded(recorded, &w.collector)
	}
	return w.loop.Run(&w.pass, a.strategy, &w.collector)
}

// addTo adds the worker's sums to a run's, once it has replayed its last session.
func (w *worker) addTo(run *runSums) {
	run.Survey.Add(w.survey)
	for _, g := range w.groups {
		for _, a := range g.arms {
			sums := &run.Arms[a.books.Arm]
			sums.Add(&a.books.Sums)
			if a.router != nil {
				sums.Add(&g.shared.Sums)
			}
		}
	}
}
