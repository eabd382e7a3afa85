package scenarios

import (
	"time"

	"github.com/replay/replay/model"
)

// A level is a Difficulty that compares in order.
type level int

const (
	trivial level = iota
	easy
	medium
	hard
	long
)

// levels says what each level means for a turn and for a task.
var levels = [...]struct {
	difficulty Difficulty
	calls      distribution // of a turn
	score      [2]int64     // what a perfect classifier would give a turn, in hundredths
	followUps  distribution // the turns of a task after its main one
}{
	trivial: {Trivial, distribution{1, 1, 1, 1, 2, 3, 5}, [2]int64{5, 22}, distribution{0, 0, 0, 1, 2, 3, 5}},
	easy:    {Easy, distribution{1, 2, 3, 4, 6, 8, 14}, [2]int64{18, 34}, distribution{0, 0, 1, 2, 3, 6, 12}},
	medium:  {Medium, distribution{2, 4, 6, 9, 13, 18, 30}, [2]int64{40, 62}, distribution{0, 1, 2, 4, 7, 12, 24}},
	hard:    {Hard, distribution{4, 8, 12, 18, 28, 42, 80}, [2]int64{68, 90}, distribution{0, 1, 2, 5, 9, 15, 32}},
	long:    {Long, distribution{15, 25, 35, 50, 70, 90, 140}, [2]int64{82, 97}, distribution{2, 4, 6, 10, 16, 24, 40}},
}

// A turn is what a script asks for; a recorder makes the calls.
type turn struct {
	level    level
	calls    int64
	pause    time.Duration // since the answer before
	jev      *model.Signal
	override model.Tier

	reads    int64        // tokens of files that the first tool call brings in
	fails    model.Status // how the first attempt at the last call ends
	compacts bool         // halfway through
	subagent bool         // after the first call
	searches int64        // on the first call
}

// script gives a task's turns: perhaps a question, then the work itself, then
// follow-ups that are mostly lighter and never harder.
func (t Task) script(d dice) []turn {
	own := trivial
	for levels[own].difficulty != t.Difficulty {
		own++
	}
	var turns []turn
	if d.chance(300) {
		turns = append(turns, naturalTurn(d, min(own, pick(d, trivial, easy))))
	}
	turns = append(turns, naturalTurn(d, own))
	for range d.draw(levels[own].followUps) {
		turns = append(turns, naturalTurn(d, min(own, pick(d, trivial, trivial, trivial, easy, easy, medium, medium, hard))))
	}
	return turns
}

// naturalTurn leaves everything to chance, mishaps and Jev's mistakes included.
func naturalTurn(d dice, l level) turn {
	t := turn{
		level: l, calls: d.draw(levels[l].calls), pause: time.Duration(d.draw(pauseSeconds)) * time.Second,
		jev:      classify(d, d.between(levels[l].score[0], levels[l].score[1])),
		subagent: l >= medium && d.chance(150),
	}
	if l >= medium && d.chance(300) {
		t.reads = d.between(5000, 30000)
	}
	if d.chance(min(150, 6*t.calls)) {
		t.fails = pick(d, model.Rejected, model.Rejected, model.Cut)
	}
	if l >= hard && d.chance(60) {
		t.override = model.Strong
	}
	if l >= medium && d.chance(50) {
		t.searches = d.between(1, 3)
	}
	return t
}

// classify answers as a fallible classifier does, given a turn's true score. It
// is always a little off, and unsure near a boundary. One time in eight the
// prompt misleads it, and it is then often, but not always, unsure too.
func classify(d dice, score int64) *model.Signal {
	if d.chance(20) {
		// The request and its one retry both time out.
		return &model.Signal{Failed: true, Tokens: model.CountOf(2 * jevTokens(d)), LatencyMS: model.CountOf(4000)}
	}
	seen := score + d.between(-8, 8) + d.between(-8, 8)
	confidence := d.between(45, 70) + 2*min(abs(seen-balancedFrom), abs(seen-strongFrom))
	if d.chance(125) {
		seen, confidence = d.between(0, 100), d.between(8, 65)
	}
	return answer(d, min(max(seen, 1), 99), min(confidence, 99))
}

// The scores from which the classifier names each tier.
const balancedFrom, strongFrom, longFrom = 35, 65, 94

// answer gives the signal whose larger score is this one. Both are in hundredths.
func answer(d dice, score, confidence int64) *model.Signal {
	hundredths := func(n int64) model.Score { return model.ScoreOf(float64(n) / 100) }
	s := &model.Signal{
		Tier: model.Fast, Confidence: hundredths(confidence),
		Complexity: hundredths(score), Reasoning: hundredths(score * d.between(70, 100) / 100),
		Tokens: model.CountOf(jevTokens(d)), LatencyMS: model.CountOf(d.draw(jevMS)),
	}
	if d.chance(500) {
		s.Complexity, s.Reasoning = s.Reasoning, s.Complexity
	}
	for _, from := range []int64{balancedFrom, strongFrom, longFrom} {
		if score >= from {
			s.Tier++
		}
	}
	return s
}

func jevTokens(d dice) int64 { return d.between(450, 1600) }

func abs(n int64) int64 { return max(n, -n) }
