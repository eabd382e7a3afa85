package thread

import (
	"time"

	"github.com/replay/replay/model"
	"github.com/replay/replay/model/gate"
)

// A Turn is the steps that answer one message of the user.
type Turn struct {
	First, End int // its steps are Steps[First:End]
	// Request is what a gate is told before the first step.
	Request gate.Request
	// Asked is the tier that the turn needs, if it has a usable signal. It is the true one,
	// even where a mistake gives the gate another.
	Asked model.Tier
	// Estimated is set if the turn recorded no signal, and was given an estimate.
	Estimated bool
	// Mistake is what the assumption signal_error does to the turn's estimates.
	Mistake Mistake

	estimate model.Signal
}

// TurnPause is the time between the starts of two calls after which, where no turns were recorded,
// the user is taken to have spoken. On real sessions with their turns hidden, it gave about the
// verdict that the true turns give.
const TurnPause = 90 * time.Second

// EstimateTurns lays out the turns that were not recorded by another pause, and reports whether any may have changed.
func (t *Thread) EstimateTurns(pause time.Duration) (changed bool) {
	if t.turnPause == 0 || t.turnPause == pause {
		return false
	}
	t.findTurns(pause)
	return true
}

// findTurns marks the steps that begin a turn and, if the thread has a ladder, describes each turn.
func (t *Thread) findTurns(pause time.Duration) {
	t.markTurns(pause)
	if t.Turns = t.Turns[:0]; t.Ladder == nil {
		return
	}
	for i, c := range t.Steps {
		t.Table.Bind(c.Origin, t.Ladder)
		if c.NewTurn {
			t.Turns = append(t.Turns, Turn{First: i})
		}
		t.Turns[len(t.Turns)-1].End = i + 1
	}
	for n := range t.Turns {
		t.describeTurn(n)
	}
	t.misjudged = 0
	t.Misjudge(t.Assumptions.SignalError)
}

func (t *Thread) markTurns(pause time.Duration) {
	t.turnPause = 0
	var before *Call
	turn, opened := int32(-1), false
	for i := range t.Calls {
		c := &t.Calls[i]
		if c.OpensTurn, c.NewTurn = false, false; !c.InConversation() {
			continue
		}
		c.OpensTurn = before == nil || c.Turn != before.Turn
		if !c.OpensTurn && c.Turn == "" && c.Kind == model.Step {
			// A router asks Jev, and a user names a tier, only at the start of a turn.
			t.turnPause, c.OpensTurn = pause, c.Time.Sub(before.Time) > pause || c.Jev != nil || c.Override != model.NoTier
		}
		if opened = opened || c.OpensTurn; opened && c.IsStep {
			c.NewTurn, turn, opened = true, turn+1, false
		}
		c.TurnIndex, before = turn, c
	}
}

// opener gives the call that opens the turn whose first step is given.
func (t *Thread) opener(first *Call) *Call {
	i := first.Index - t.Calls[0].Index
	for !t.Calls[i].OpensTurn {
		i--
	}
	return &t.Calls[i]
}

func (t *Thread) describeTurn(n int) {
	turn := &t.Turns[n]
	steps := t.Steps[turn.First:turn.End]
	first, opener := steps[0], t.opener(steps[0])
	jev := opener.Jev
	turn.Request = gate.Request{
		Time: first.Time, NewTurn: true, Compacted: first.AfterCompaction, Override: opener.Override, Signal: jev,
	}

	// A failed attempt has no usage, but its retry is the same request.
	sized := 0
	for sized+1 < len(steps) && !steps[sized].Sized && steps[sized].Status != model.OK {
		sized++
	}
	steps[sized].DescribePrompt(&turn.Request)

	switch {
	case jev == nil && !t.RecordedSignals:
		turn.estimate = t.EstimateSignal(steps)
		turn.Estimated, turn.Asked, turn.Request.Signal = true, turn.estimate.Tier, &turn.estimate
	case jev != nil && !jev.Failed:
		turn.Asked = jev.Tier
	}
}

// DescribePrompt tells a request the size of a step's prompt on each tier, and its lifetime,
// if they are known.
func (c *Call) DescribePrompt(r *gate.Request) {
	if !c.Sized {
		r.Prompt = gate.Prompt{}
		return
	}
	r.LongLifetime = c.RoutedCache.Long
	targets := &c.Origin.OnLadder.Targets
	for tier := model.Fast; tier <= model.Long; tier++ {
		if tier > model.Fast && targets[tier].Scale == targets[tier-1].Scale {
			r.Prompt[tier] = r.Prompt[tier-1]
		} else {
			r.Prompt[tier] = model.CountOf(targets[tier].Scale.Prompt(&c.Tokens))
		}
	}
}
