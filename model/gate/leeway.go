package gate

import (
	"math"

	"github.com/replay/replay/model"
)

// Thresholds are the values of the rules that a gate only compares with something. Two gates that
// differ in nothing else decide alike wherever those comparisons come out alike, which spares a
// sweep most of its work.
type Thresholds [numThresholds]float64

const (
	minConfidence = iota
	upgradeThreshold
	maxContext
	remainingTurns
	lastOpenTurn // the turn after which the session is locked
	numThresholds
)

// Split gives the thresholds of some rules, and the rules without them.
func (r Rules) Split() (Thresholds, Rules) {
	lock := math.Inf(1)
	if r.LockAfterTurns > 0 {
		lock = float64(r.LockAfterTurns)
	}
	if r.TaskTurnBudget > 0 {
		lock = min(lock, float64(max(1, r.TaskTurnBudget-r.LockBeforeEnd)))
	}
	t := Thresholds{
		minConfidence: r.MinConfidence, upgradeThreshold: r.UpgradeThreshold,
		maxContext: float64(r.DowngradeMaxContext), remainingTurns: float64(r.RemainingTurns), lastOpenTurn: lock,
	}
	r.MinConfidence, r.UpgradeThreshold, r.DowngradeMaxContext, r.RemainingTurns, r.LockAfterTurns = 0, 0, 0, 0, 0
	return t, r
}

// A Leeway says how far each threshold could move without changing any decision so far.
type Leeway struct{ above, upTo Thresholds }

// Reset gives the leeway of a gate that has decided nothing.
func (l *Leeway) Reset() {
	for i := range numThresholds {
		l.above[i], l.upTo[i] = math.Inf(-1), math.Inf(1)
	}
}

// Allows reports whether a gate with these thresholds, and the same other rules, would have decided alike.
func (l *Leeway) Allows(t *Thresholds) bool {
	for i := range numThresholds {
		if t[i] <= l.above[i] || t[i] > l.upTo[i] {
			return false
		}
	}
	return true
}

func (l *Leeway) narrow(threshold int, x float64, isAbove bool) {
	if isAbove {
		l.above[threshold] = max(l.above[threshold], x)
	} else {
		l.upTo[threshold] = min(l.upTo[threshold], x)
	}
}

// Narrowing gives a copy of the gate whose decisions narrow a leeway. It belongs to one goroutine.
func (g *Gate) Narrowing(l *Leeway) Gate {
	narrowing := *g
	narrowing.leeway = l
	return narrowing
}

// above reports whether a threshold is above x. A decision must learn of a threshold in no other way.
func (g *Gate) above(threshold int, x float64) bool {
	isAbove := g.thresholds[threshold] > x
	if g.leeway != nil {
		g.leeway.narrow(threshold, x, isAbove)
	}
	return isAbove
}

// repays reports whether the remaining turns, each with a saving above 0, cover a rebuild.
func (g *Gate) repays(s *State, saving, rebuild model.USD) bool {
	within := func(turns int64) bool { return !saving.Times(turns).Less(rebuild) }
	turns := g.remaining(s)
	repaid := within(turns)
	if g.leeway == nil || g.rules.TaskTurnBudget > 0 {
		return repaid
	}
	// The division is inexact, so its result is taken only where exact arithmetic bears it out.
	fewest := int64(min(math.Ceil(rebuild.Float()/saving.Float()), 1<<20))
	switch {
	case repaid && within(fewest):
		turns = min(turns, fewest) - 1
	case repaid:
		turns--
	case !within(fewest - 1):
		turns = max(turns, fewest-1)
	}
	g.leeway.narrow(remainingTurns, float64(turns), repaid)
	return repaid
}
