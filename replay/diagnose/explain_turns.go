package diagnose

import (
	"cmp"
	"slices"

	"github.com/replay/replay/model"
	"github.com/replay/replay/model/report"
	"github.com/replay/replay/replay"
	"github.com/replay/replay/replay/internal/cache"
	"github.com/replay/replay/replay/internal/engine"
	"github.com/replay/replay/replay/internal/strategy"
)

// An account is one session's outcome, while it is cut into turns.
type account struct {
	*replay.Outcome
	arms []replay.Arm
	// extras are the requests that levers added, by the call that they go with.
	extras map[int][]armExtra
}

type armExtra struct {
	arm int
	*engine.Extra
}

// addTurns gives the explanation each turn that some arm routes or changes.
func addTurns(e *report.Explanation, o *replay.Outcome, arms []replay.Arm) {
	a := account{o, arms, map[int][]armExtra{}}
	for arm, extras := range o.Extras {
		for i := range extras {
			if extra := &extras[i]; extra.Counted {
				a.extras[extra.Call] = append(a.extras[extra.Call], armExtra{arm, extra})
			}
		}
	}
	e.UnroutedCalls += o.Calls
	for _, calls := range a.turns() {
		if turn, changed := a.describe(calls); changed {
			e.Turns = append(e.Turns, turn)
			e.UnroutedCalls -= turn.Calls
		}
	}
}

// turns lists the counted steps of each turn, as indexes of the session's calls.
func (a *account) turns() (turns [][]int) {
	var last *model.Call
	for i := range a.Session.Calls {
		c := &a.Session.Calls[i]
		if !a.Items[0][i].Counted || c.Kind != model.Step && c.Kind != model.Retry {
			continue
		}
		opens := slices.ContainsFunc(a.Items, func(items []replay.Item) bool { return items[i].NewTurn })
		if opens || last == nil || c.Thread != last.Thread || c.Turn != last.Turn {
			turns = append(turns, nil)
		}
		turns[len(turns)-1], last = append(turns[len(turns)-1], i), c
	}
	return turns
}

// describe gives a turn, and reports whether any arm serves it otherwise than the recording did.
func (a *account) describe(calls []int) (turn report.Turn, changed bool) {
	first := &a.Session.Calls[calls[0]]
	turn = report.Turn{
		Thread: first.Thread, Turn: first.Turn, Time: first.Time, Override: first.Override, Calls: int64(len(calls)),
	}
	// A failed attempt shows nothing of the prompt, so its retry speaks for the turn.
	sized := -1
	for _, i := range calls {
		c := &a.Session.Calls[i]
		turn.Compacted = turn.Compacted || c.Compacted
		if sized < 0 && c.Status != model.Rejected && c.Uncached.Known() && c.CacheRead.Known() {
			sized, turn.Context = i, model.CountOf(c.Uncached.Or(0)+c.CacheRead.Or(0)+c.CacheWrite.Or(0))
		}
	}
	for arm := range a.arms {
		served, differs := a.serve(arm, calls, sized)
		if differs || keepsTheRecording(&a.arms[arm]) {
			turn.Arms = append(turn.Arms, served)
		}
		if opening := &a.Items[arm][calls[0]]; turn.Signal == nil {
			turn.Signal, turn.Estimated = opening.Signal, opening.Estimated
		}
		changed = changed || differs
	}
	return turn, changed
}

// keepsTheRecording reports whether an arm serves turns as recorded by design, and so belongs
// in a turn that it leaves alone.
func keepsTheRecording(arm *replay.Arm) bool {
	return arm.Kind == replay.Recorded || arm.Kind == replay.Gate && arm.Policy.RoutingOff
}

// serve gives how one arm served a turn, and reports whether it routed or changed any of it.
// The call that shows the state of the cache is sized, or none if that is negative.
func (a *account) serve(arm int, calls []int, sized int) (served report.ArmTurn, differs bool) {
	opening := &a.Items[arm][calls[0]]
	served = report.ArmTurn{
		ArmCost: report.ArmCost{Name: opening.Arm},
		Tier:    opening.Tier, Model: opening.Model, Effort: opening.Effort, Reason: opening.Reason, Working: opening.Working,
	}
	if sized >= 0 {
		item := &a.Items[arm][sized]
		served.Cache, served.Read, served.Written = cmp.Or(item.Cache, cache.Recorded.String()), item.CacheRead, item.CacheWrite
	}
	for _, i := range calls {
		item := &a.Items[arm][i]
		charge(&served.ArmCost, item.Cost)
		differs = differs || item.Cache != ""
		for _, extra := range a.extras[i] {
			if extra.arm == arm {
				addExtra(&served, extra.Extra)
				differs = true
			}
		}
	}
	return served, differs
}

func charge(to *report.ArmCost, cost model.Cost) {
	if to.KnownUSD = to.KnownUSD.Add(cost.Known); cost.Unknown {
		to.UnknownCalls++
	}
	to.USD = model.Cost{Known: to.KnownUSD, Unknown: to.UnknownCalls > 0}.Exact()
}

func addExtra(served *report.ArmTurn, extra *engine.Extra) {
	charge(&served.ArmCost, extra.Cost)
	requests := &served.Summaries
	if extra.Kind == strategy.Ping.String() {
		requests = &served.Pings
	}
	requests.Requests, requests.KnownUSD = requests.Requests+1, requests.KnownUSD.Add(extra.Cost.Known)
}
