package thread

import (
	"math"

	"github.com/cespare/xxhash/v2"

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

// findTurns lays out the turns of a thread that has a ladder.
func (t *Thread) findTurns() {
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

func (t *Thread) describeTurn(n int) {
	turn := &t.Turns[n]
	steps := t.Steps[turn.First:turn.End]
	first := steps[0]
	turn.Request = gate.Request{Time: first.Time, NewTurn: true, Compacted: first.AfterCompaction, Override: first.Override, Signal: first.Jev}

	// A failed attempt has no usage, but its retry is the same request.
	sized := 0
	for sized+1 < len(steps) && !steps[sized].Sized && steps[sized].Status != model.OK {
		sized++
	}
	steps[sized].DescribePrompt(&turn.Request)

	switch {
	case first.Jev == nil && !t.RecordedSignals:
		turn.estimate = estimateSignal(steps)
		turn.Estimated, turn.Asked, turn.Request.Signal = true, turn.estimate.Tier, &turn.estimate
	case first.Jev != nil && !first.Jev.Failed:
		turn.Asked = first.Jev.Tier
	}
}

// Misjudge makes a share of the estimated signals wrong by a tier, and the rest right. The
// turns that are wrong at one share are wrong at every higher one. It reports whether any changed.
func (t *Thread) Misjudge(share float64) (changed bool) {
	if share == t.misjudged {
		return false
	}
	t.misjudged = share
	hash := t.Hash()
	for n := range t.Turns {
		turn := &t.Turns[n]
		before := turn.Mistake
		turn.Mistake = drawMistake(share, Mix(hash^xxhash.Sum64String(t.Steps[turn.First].Turn)+uint64(n)))
		if turn.Estimated {
			turn.estimate.Tier, changed = turn.Mistake.Move(turn.Asked), changed || turn.Mistake != before
		}
	}
	return changed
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

// The scores below which an estimated signal is fast, and balanced.
const fastBelow, balancedBelow = 0.35, 0.65

// estimateSignal makes a stand-in for Jev's answer from how much work the turn turned out
// to be. A classifier that cannot see ahead will do worse.
func estimateSignal(steps []*Call) model.Signal {
	var output, calls int64
	for _, c := range steps {
		if c.Status != model.Rejected {
			output, calls = output+c.likelyOutput(), calls+1
		}
	}
	score := min(1, max(0, math.Log10(float64(output)/200)/2, math.Log(float64(calls))/math.Log(40)))
	signal := model.Signal{Tier: model.Strong, Confidence: model.ScoreOf(1), Complexity: model.ScoreOf(score), Reasoning: model.ScoreOf(score)}
	if score < fastBelow {
		signal.Tier = model.Fast
	} else if score < balancedBelow {
		signal.Tier = model.Balanced
	}
	return signal
}

// EstimatedSignal gives the signal that would be estimated for a turn of this call alone.
func (c *Call) EstimatedSignal() model.Signal { return estimateSignal([]*Call{c}) }

// The outputs at which the score of a single call reaches balanced, and strong.
var balancedOutput, strongOutput = outputScoring(fastBelow), outputScoring(balancedBelow)

func outputScoring(score float64) int64 { return int64(math.Ceil(200 * math.Pow(10, 2*score))) }

// EstimatedTier gives the tier that would be estimated for a turn of this call alone.
func (c *Call) EstimatedTier() model.Tier {
	switch output := c.likelyOutput(); {
	case output < balancedOutput:
		return model.Fast
	case output < strongOutput:
		return model.Balanced
	}
	return model.Strong
}

// likelyOutput takes an output that is only a lower bound to be at least a short reply.
func (c *Call) likelyOutput() int64 {
	const shortReply = 400
	if c.OutputPartial || !c.Output.Known() {
		return max(c.Tokens[model.Output], shortReply)
	}
	return c.Tokens[model.Output]
}

// A Mistake moves an estimated signal one tier down (-1), one up (+1), or not at all.
type Mistake int8

func drawMistake(rate float64, hash uint64) Mistake {
	if float64(hash>>11)/(1<<53) >= rate {
		return 0
	}
	return Mistake(hash&1)*2 - 1
}

// Move stays within the tiers that an estimate can name, so from either end it moves inward.
func (m Mistake) Move(tier model.Tier) model.Tier {
	switch {
	case m == 0:
		return tier
	case tier != model.Balanced:
		return model.Balanced
	case m < 0:
		return model.Fast
	}
	return model.Strong
}
