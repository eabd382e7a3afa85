package thread

import (
	"math"

	"github.com/cespare/xxhash/v2"

	"github.com/replay/replay/model"
)

// This file makes stand-ins for the answers of Jev, where a trace recorded none.

// The scores below which an estimated signal is fast, and balanced.
const fastBelow, balancedBelow = 0.35, 0.65

// EstimateSignal makes a stand-in for Jev's answer from how much work some steps turned out
// to be. A classifier that cannot see ahead will do worse.
func (t *Thread) EstimateSignal(steps []*Call) model.Signal {
	var output, calls int64
	for _, c := range steps {
		if c.Status != model.Rejected {
			output, calls = output+c.likelyOutput(), calls+1
		}
	}
	score := min(1, max(0, math.Log10(float64(output)/200)/2, math.Log(float64(calls))/math.Log(40)))
	// The draw depends on the session's id and the step's place, and on nothing of how they were read.
	confidence := confidenceAt(fraction(Mix(Mix(t.Hash()) + uint64(steps[0].StepIndex))))
	signal := model.Signal{
		Tier: model.Strong, Confidence: model.ScoreOf(confidence), Complexity: model.ScoreOf(score),
		Reasoning: model.ScoreOf(score),
	}
	if score < fastBelow {
		signal.Tier = model.Fast
	} else if score < balancedBelow {
		signal.Tier = model.Balanced
	}
	return signal
}

// confidences are the quantiles, at every 5%, of Jev's confidence in 270 real answers, which
// dominicrico/jev-router publishes.
var confidences = [...]float64{
	0.35, 0.41, 0.49, 0.57, 0.61, 0.65, 0.71, 0.75, 0.76, 0.79, 0.80, 0.81, 0.84, 0.85, 0.87, 0.89, 0.92, 0.95, 0.97, 0.99, 1,
}

// confidenceAt gives the confidence below which a share of those answers lie, to two places as Jev gives it.
func confidenceAt(share float64) float64 {
	below, within := math.Modf(share * float64(len(confidences)-1))
	low, high := confidences[int(below)], confidences[int(below)+1]
	// The conversion keeps a processor from fusing the two operations, which would round otherwise.
	return math.Round(100*(low+float64(within*(high-low)))) / 100
}

// fraction turns a hash into a number from 0 up to, but not including, 1.
func fraction(hash uint64) float64 { return float64(hash>>11) / (1 << 53) }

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
	if fraction(hash) >= rate {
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
		if turn.Mistake = 0; share > 0 {
			turn.Mistake = drawMistake(share, Mix(hash^xxhash.Sum64String(t.Steps[turn.First].Turn)+uint64(n)))
		}
		if turn.Estimated {
			turn.estimate.Tier, changed = turn.Mistake.Move(turn.Asked), changed || turn.Mistake != before
		}
	}
	return changed
}
