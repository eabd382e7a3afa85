package scenarios

import "github.com/replay/replay/model"

// shapeScripts give each shape's turns. Sizes and times vary with the seed, but
// Jev is right and sure, and nothing goes wrong unasked: a shape must show its
// point every time.
var shapeScripts = map[string]func(dice) []turn{
	"S1": func(d dice) []turn { return []turn{scriptedTurn(d, easy, 3, 6)} },
	"S2": func(d dice) []turn { return []turn{scriptedTurn(d, hard, 21, 51)} },
	"S3": func(d dice) []turn { return alternatingTurns(d, 5) },
	"S4": func(d dice) []turn {
		return append([]turn{readingTurn(d)}, routineTurns(d, d.between(8, 14))...)
	},
	"S5": func(d dice) []turn {
		resumed := scriptedTurn(d, medium, 3, 8)
		resumed.pause = d.seconds(5*60+1, 7*60)
		return []turn{scriptedTurn(d, easy, 3, 6), scriptedTurn(d, trivial, 1, 3), resumed}
	},
	"S6": func(d dice) []turn {
		resumed := scriptedTurn(d, hard, 6, 12)
		resumed.pause = d.seconds(61*60, 180*60) // past the hour that some caches last
		return append(routineTurns(d, pastTheLock), resumed)
	},
	"S7": func(d dice) []turn {
		compacted := scriptedTurn(d, medium, 6, 12)
		compacted.compacts = true
		return []turn{readingTurn(d), compacted, scriptedTurn(d, medium, 3, 8)}
	},
	"S8": func(d dice) []turn {
		failed := scriptedTurn(d, easy, 2, 4)
		failed.fails = pick(d, model.Rejected, model.Cut)
		next := scriptedTurn(d, hard, 6, 12)
		next.jev = answer(d, d.between(strongFrom, 75), sure(d)) // too low to force an upgrade alone
		return []turn{scriptedTurn(d, easy, 3, 6), failed, next}
	},
	olderModelShape: func(d dice) []turn { return alternatingTurns(d, 2) },
	"S10": func(d dice) []turn {
		afterSwitch, afterLock := scriptedTurn(d, medium, 2, 5), scriptedTurn(d, medium, 2, 5)
		afterSwitch.override, afterLock.override = model.Strong, model.Balanced
		turns := append([]turn{scriptedTurn(d, easy, 3, 6), afterSwitch}, routineTurns(d, pastTheLock-2)...)
		return append(turns, afterLock)
	},
}

const (
	// olderModelShape is recorded on a model without in-band effort updates.
	olderModelShape = "S9"
	// pastTheLock is one turn more than the built-in policies route.
	pastTheLock = 13
)

// scriptedTurn gives a turn of lo to hi calls, which follows the one before at once.
func scriptedTurn(d dice, l level, lo, hi int64) turn {
	score := d.between(levels[l].score[0], levels[l].score[1])
	return turn{level: l, calls: d.between(lo, hi), pause: d.seconds(10, 90), jev: answer(d, score, sure(d))}
}

func sure(d dice) int64 { return d.between(75, 98) }

// readingTurn is a hard turn that reads its way past 100k of context.
func readingTurn(d dice) turn {
	t := scriptedTurn(d, hard, 4, 8)
	t.reads = d.between(100_000, 115_000)
	return t
}

// light is a short turn for which Jev says balanced, at a low effort.
func light(d dice) turn {
	t := scriptedTurn(d, medium, 2, 4)
	t.jev = answer(d, d.between(balancedFrom, 48), sure(d))
	return t
}

func routineTurns(d dice, n int64) (turns []turn) {
	for range n {
		turns = append(turns, light(d))
	}
	return turns
}

// alternatingTurns gives pairs of a hard turn and a light one. The first reads enough
// that no light turn is worth a change of model.
func alternatingTurns(d dice, pairs int) (turns []turn) {
	for range pairs {
		turns = append(turns, scriptedTurn(d, hard, 5, 12), light(d))
	}
	turns[0].reads = d.between(15_000, 25_000)
	return turns
}
