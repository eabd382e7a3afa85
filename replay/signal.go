package replay

import (
	"math"

	"github.com/cespare/xxhash/v2"

	"github.com/replay/replay/model"
	"github.com/replay/replay/model/gate"
)

// A turn is what every arm is told at the start of a user turn.
type turn struct {
	request    gate.Request
	first, end int        // its steps
	asked      model.Tier // by its signal; none if it has no usable one
	estimated  bool
	estimate   model.Signal // what the request points to, if it is estimated
	blunder    blunder
}

// signal lays out the turns of a converted track, each with its signal.
func (t *track) signal(th *thread, r *resolver, threadHash uint64) {
	for i := range t.steps {
		if t.steps[i].newTurn {
			t.turns = append(t.turns, turn{first: i})
		}
		t.turns[len(t.turns)-1].end = i + 1
	}
	for n := range t.turns {
		u := &t.turns[n]
		s := &t.steps[u.first]
		u.request = gate.Request{Time: s.Time, NewTurn: true, Compacted: s.compacted, Override: s.Override, Signal: s.Jev}
		// A failed attempt has no usage, but its retry is the same request.
		sized := u.first
		for sized+1 < u.end && !t.steps[sized].sized && t.steps[sized].Status != model.OK {
			sized++
		}
		t.describe(&u.request, th.ladder, sized)

		if rate := r.assumptions.SignalError; rate > 0 {
			u.blunder = drawBlunder(rate, mix(threadHash^xxhash.Sum64String(s.Turn)+uint64(n)))
		}
		if s.Jev == nil && !r.plan.RecordedSignals {
			u.estimate = estimate(t.steps[u.first:u.end])
			u.estimate.Tier = u.blunder.move(u.estimate.Tier)
			u.estimated, u.request.Signal = true, &u.estimate
		}
		if signal := u.request.Signal; signal != nil && !signal.Failed {
			u.asked = signal.Tier
		}
	}
}

// request gives what a gate is told before a step. It is valid until the next is asked for.
func (t *track) request(s *step) *gate.Request {
	if s.newTurn {
		return &t.turns[s.turn].request
	}
	t.inTurn.Time, t.inTurn.Compacted = s.Time, s.compacted
	return &t.inTurn
}

// describe tells a request the size and lifetime of step i's prompt, if they are known.
func (t *track) describe(r *gate.Request, l *ladder, i int) {
	if !t.steps[i].sized {
		r.Prompt = gate.Prompt{}
		return
	}
	r.LongLifetime = t.steps[i].cache.Long
	for tier := model.Fast; tier <= model.Long; tier++ {
		r.Prompt[tier] = model.CountOf(t.converted[l.rungs[tier].view].prompt(i))
	}
}

// The scores below which an estimated signal is fast, and balanced.
const fastBelow, balancedBelow = 0.35, 0.65

// estimate makes a stand-in for Jev's answer from how much work the turn turned out
// to be. A classifier that cannot see ahead will do worse.
func estimate(steps []step) model.Signal {
	var output, calls int64
	for i := range steps {
		if steps[i].Status != model.Rejected {
			output, calls = output+steps[i].likelyOutput(), calls+1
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

// The outputs at which a single call's score reaches balanced, and strong.
var balancedOutput, strongOutput = outputScoring(fastBelow), outputScoring(balancedBelow)

func outputScoring(score float64) int64 { return int64(math.Ceil(200 * math.Pow(10, 2*score))) }

// estimatedTier is the tier that estimate gives to this call alone.
func (c *call) estimatedTier() model.Tier {
	switch output := c.likelyOutput(); {
	case output < balancedOutput:
		return model.Fast
	case output < strongOutput:
		return model.Balanced
	}
	return model.Strong
}

// likelyOutput takes an output that is only a lower bound to be at least a short reply.
func (c *call) likelyOutput() int64 {
	const shortReply = 400
	if c.OutputPartial || !c.Output.Known() {
		return max(c.tokens[model.Output], shortReply)
	}
	return c.tokens[model.Output]
}

// A blunder moves an estimated signal one tier down (-1), up (+1) or not at all.
type blunder int8

func drawBlunder(rate float64, hash uint64) blunder {
	if float64(hash>>11)/(1<<53) >= rate {
		return 0
	}
	return blunder(hash&1)*2 - 1
}

// move stays within the tiers that an estimate can name, so from either end it moves inward.
func (b blunder) move(tier model.Tier) model.Tier {
	switch {
	case b == 0:
		return tier
	case tier != model.Balanced:
		return model.Balanced
	case b < 0:
		return model.Fast
	}
	return model.Strong
}
