package live

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/shopspring/decimal"

	"github.com/replay/replay/model"
	"github.com/replay/replay/model/report"
	"github.com/replay/replay/replay"
	"github.com/replay/replay/replay/internal/evidence"
)

// candidate adds up a task's runs under From and under one arm. If any of them cannot
// be used, neither can the task: a mean of the others might leave out its failures.
func (x *calibrator) candidate(arm int, task string) candidate {
	c := candidate{CalibratedTask: report.CalibratedTask{Task: task}}
	from, name := x.opts.From, x.arms[arm].Name
	fromRuns, armRuns := x.runs[from][task], x.runs[name][task]
	switch {
	case len(fromRuns) == 0:
		c.unfit = excluded("run it under both arms", "it has no run of %s", from)
	case len(armRuns) == 0:
		c.unfit = excluded("run it under both arms", "it has no run of %s", name)
	}
	// The reasons are sought in a fixed order, so that the order of rows changes none.
	for _, unfit := range []func() *exclusion{
		func() *exclusion { return x.addReplays(&c, arm, fromRuns) },
		func() *exclusion { return x.addRuns(&c.BaselineRuns, fromRuns) },
		func() *exclusion { return x.addRuns(&c.ArmRuns, armRuns) },
		func() *exclusion { return x.checkServed(c.move.to, arm, armRuns) },
	} {
		if c.unfit == nil {
			c.unfit = unfit()
		}
	}
	return c
}

// addReplays gives a candidate the mean cost of From's runs, replayed under an arm.
func (x *calibrator) addReplays(c *candidate, arm int, runs []*run) *exclusion {
	from := x.opts.From
	var total model.USD
	moves := map[move]int64{}
	for _, row := range runs {
		switch s := x.sessions[row.session]; {
		case row.session == "":
			return excluded("name it in the column session", "a run of %s names no session", from)
		case s == nil:
			return sessionMissing(from)
		case s.bills[arm].UnpricedFingerprint != 0:
			return sessionUnpriced(from)
		case s.recordedOn.Model == "":
			return excluded("give the policy a ladder for their provider",
				"no call of a run of %s can be moved to another model", from)
		default:
			total = total.Add(s.bills[arm].Known)
			moves[move{s.recordedOn, s.servedOn[arm]}]++
		}
	}
	c.move = commonest(moves)
	c.ReplayedUSD = model.USDOf(total.Decimal().DivRound(decimal.NewFromInt(int64(len(runs))), 9))
	switch {
	case len(moves) > 1:
		return excluded("make every repeat on the same one", "the runs of %s differ in their model or effort", from)
	case c.ReplayedUSD.Sign() <= 0:
		return excluded("check its session and the prices", "the replay of %s costs nothing", from)
	}
	return nil
}

// addRuns adds up what some runs of one arm cost live: what each row says, or else what
// its session comes to. A session that was logged only in part gives a lower bound.
func (x *calibrator) addRuns(tally *report.Tally, runs []*run) *exclusion {
	for _, row := range runs {
		switch s := x.sessions[row.session]; {
		case row.stated != nil:
			*tally = tally.Add(row.tally(model.Cost{Known: *row.stated}))
		case row.session == "":
			return excluded("fill in its cost_usd or its session", "a run of %s has no cost", row.Arm)
		case s == nil:
			return sessionMissing(row.Arm)
		case s.asServed.UnpricedFingerprint != 0:
			return sessionUnpriced(row.Arm)
		default:
			*tally = tally.Add(row.tally(model.Cost{
				Known: s.asServed.Known, Unknown: s.asServed.UnknownCalls+s.asServed.Unlogged > 0,
			}))
		}
	}
	if tally.KnownUSD.Sign() <= 0 {
		return excluded("fill in what the run really cost, or make it again", "its cost under %s is zero", runs[0].Arm)
	}
	return nil
}

// checkServed refuses the runs of a fixed arm if their sessions show another model than
// the one that the replay put in their place.
func (x *calibrator) checkServed(replayedOn report.Serving, arm int, runs []*run) *exclusion {
	for _, row := range runs {
		s := x.sessions[row.session]
		if s == nil || !isFixed(x.arms[arm].Kind) {
			continue
		}
		if ranOn := s.recordedOn.Model; ranOn != "" && ranOn != replayedOn.Model {
			setting := fmt.Sprintf("tiers.%s.%s=%s",
				x.opts.Book.Lookup(replayedOn.Model).Provider.Name, fixedTiers[x.arms[arm].Kind], ranOn)
			return excluded("name the model that was run with --set "+setting,
				"%s ran on %s, but the policy gives it %s", row.Arm, ranOn, replayedOn.Model)
		}
	}
	return nil
}

// An exclusion says why a task is left out, and what would bring it in.
type exclusion struct{ why, remedy string }

func excluded(remedy, format string, args ...any) *exclusion {
	return &exclusion{fmt.Sprintf(format, args...), remedy}
}

func sessionMissing(arm string) *exclusion {
	return excluded("pass the logs or traces that hold it", "the session of a run of %s is not in the traces", arm)
}

func sessionUnpriced(arm string) *exclusion {
	return excluded("pass its prices with --prices", "a run of %s used a model that has no price", arm)
}

// exclusions groups tasks by why they were left out, in the order in which they came.
type exclusions struct {
	reasons []exclusion
	tasks   map[exclusion][]string
}

func (e *exclusions) add(task string, reason exclusion) {
	if e.tasks == nil {
		e.tasks = map[exclusion][]string{}
	}
	if !slices.Contains(e.reasons, reason) {
		e.reasons = append(e.reasons, reason)
	}
	e.tasks[reason] = append(e.tasks[reason], task)
}

func (e *exclusions) String() string {
	var clauses []string
	for _, reason := range e.reasons {
		tasks := e.tasks[reason]
		clauses = append(clauses, fmt.Sprintf("%s left out (%s) because %s: %s",
			count(len(tasks), "task"), list(tasks), reason.why, reason.remedy))
	}
	return strings.Join(clauses, "; ")
}

// A replayedSession is one run's session, as the engine saw it.
type replayedSession struct {
	agent string
	day   model.Date
	// asServed is its cost on the models that really served it, at the frozen prices.
	asServed replay.Bill
	// recordedOn is what most of its routed calls ran on. It is empty if none can be routed.
	recordedOn report.Serving
	// bills and servedOn are by calibrated arm. Only a fixed arm serves on one model.
	bills    []replay.Bill
	servedOn []report.Serving
}

// A move is from the model and effort that a call was recorded on, to those that an arm
// serves it on. Only a fixed arm's moves say where to.
type move struct{ from, to report.Serving }

func (m move) String() string { return m.from.String() + " to " + m.to.String() }

// commonest gives the move with the greatest count, and the first by name among equals.
func commonest(counts map[move]int64) (best move) {
	for m, n := range counts {
		if cmp.Or(cmp.Compare(n, counts[best]), cmp.Compare(best.String(), m.String())) > 0 {
			best = m
		}
	}
	return best
}

// replaySessions replays the session of every run under each arm that is to be calibrated.
func (x *calibrator) replaySessions(ctx context.Context, runs *Runs) (report.Provenance, error) {
	named := map[string]bool{}
	for i := range runs.rows {
		named[runs.rows[i].session] = runs.rows[i].session != ""
	}
	const asServed, probe, firstCalibrated = 0, 1, 2
	arms := []replay.Arm{asServed: replay.Repriced.Under(x.opts.Policies[0]), probe: evidence.Probe(x.opts.Policies[0])}
	arms = append(arms, x.arms...)
	x.sessions = map[string]*replayedSession{}
	var mu sync.Mutex
	totals, err := replay.Run(ctx, selected(x.opts.Traces, named), x.opts.Options, arms, func(_ int, o *replay.Outcome) error {
		s := &replayedSession{agent: evidence.Agent(o.Session), day: o.Began.Date(), asServed: o.Bills[asServed]}
		s.recordedOn, _ = evidence.MainMove(o.Moves[probe])
		for arm := firstCalibrated; arm < len(arms); arm++ {
			var served report.Serving
			if isFixed(arms[arm].Kind) {
				_, served = evidence.MainMove(o.Moves[arm])
			}
			s.bills, s.servedOn = append(s.bills, o.Bills[arm]), append(s.servedOn, served)
		}
		mu.Lock()
		defer mu.Unlock()
		x.sessions[o.Session.ID] = s
		return nil
	})
	if err != nil {
		return report.Provenance{}, err
	}
	x.synthetic = totals.Traces().SyntheticSessions
	return totals.Provenance(x.opts.Policies...), nil
}
