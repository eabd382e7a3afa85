package bill

import (
	"maps"
	"math"
	"slices"

	"gonum.org/v1/gonum/stat"
	"gonum.org/v1/gonum/stat/distuv"

	"github.com/replay/replay/model"
	"github.com/replay/replay/model/report"
)

// turnCosts adds up the logarithm of each session's cost for each turn, by the day on which it began.
//
// Sessions of one day share a task and a mood, so they are not independent. Taken as if they were,
// the real ones raise a false alarm in up to 44% of cuts by date. The day is therefore the unit.
type turnCosts map[model.Date]dayTurns

// dayTurns holds whole numbers, in units of 1/logScale, since those add up alike in any order.
type dayTurns struct{ sessions, logs, squares int64 }

const logScale = 1e8

func (d dayTurns) plus(e dayTurns) dayTurns {
	return dayTurns{d.sessions + e.sessions, d.logs + e.logs, d.squares + e.squares}
}

func (d dayTurns) mean() float64 { return float64(d.logs) / logScale / float64(d.sessions) }

// scatter gives the sum of the squared distances of the day's sessions from their mean.
func (d dayTurns) scatter() float64 {
	return max(0, float64(d.squares)/logScale-float64(d.sessions)*d.mean()*d.mean())
}

func (t turnCosts) add(day model.Date, perTurn float64) {
	log := math.Log(perTurn)
	t[day] = t[day].plus(dayTurns{1, int64(math.Round(logScale * log)), int64(math.Round(logScale * log * log))})
}

func (t turnCosts) merge(u turnCosts) {
	for day, d := range u {
		t[day] = t[day].plus(d)
	}
}

func (t turnCosts) days() []model.Date { return slices.Sorted(maps.Keys(t)) }

func (t turnCosts) sessionsOn(days []model.Date) (sessions int64) {
	for _, day := range days {
		sessions += t[day].sessions
	}
	return sessions
}

// judgeTurns applies Student's t to the daily means, with one degree of freedom less than the
// shorter side has days. Two groups that ran on the same days are compared day by day.
func judgeTurns(before, after *side) (p report.PerTurn) {
	was, is := before.turns.days(), after.turns.days()
	shared := slices.DeleteFunc(slices.Clone(was), func(day model.Date) bool { return after.turns[day].sessions == 0 })
	mostlyShared := func(t turnCosts) bool { return 3*t.sessionsOn(shared) >= 2*t.sessionsOn(t.days()) }
	var change, standardError float64
	if p.SameDays = len(shared) > 1 && (mostlyShared(before.turns) || mostlyShared(after.turns)); p.SameDays {
		was, is = shared, shared
		change, standardError = dayByDay(before.turns, after.turns, shared)
	} else {
		change, standardError = apart(before.turns, after.turns)
	}
	p.Before, p.After = before.sample(was), after.sample(is)

	days := min(len(was), len(is))
	asPercent := func(log float64) *float64 { return report.Percent(math.Expm1(log), 1) }
	if days > 0 {
		p.ChangePct = asPercent(change)
	}
	if days > 1 {
		t := distuv.StudentsT{Sigma: 1, Nu: float64(days - 1)}
		margin := t.Quantile(0.975) * standardError
		p.CIPct = &[2]float64{*asPercent(change - margin), *asPercent(change + margin)}
		p.DetectablePct = report.Percent(-math.Expm1(-margin-t.Quantile(0.8)*standardError), 1)
	}
	p.Result = p.Judge()
	return p
}

func (s *side) sample(days []model.Date) report.TurnSample {
	sessions := s.turns.sessionsOn(days)
	return report.TurnSample{Sessions: sessions, Days: int64(len(days)), LeftOut: s.whole.sessions - sessions}
}

// apart gives the difference between the means of the two sides' daily means.
func apart(before, after turnCosts) (change, standardError float64) {
	meanOf := func(t turnCosts) (mean, itsVariance float64) {
		var means []float64
		for _, day := range t.days() {
			means = append(means, t[day].mean())
		}
		mean, variance := stat.MeanVariance(means, nil)
		return mean, variance / float64(len(means))
	}
	was, wasVariance := meanOf(before)
	is, isVariance := meanOf(after)
	return is - was, math.Sqrt(wasVariance + isVariance)
}

// dayByDay gives the mean of each day's difference, in which whatever made the day dear cancels. A
// day weighs as much as its sessions tell.
func dayByDay(before, after turnCosts, days []model.Date) (change, standardError float64) {
	var differences, weights []float64
	var weight, scatter, freedom float64
	for _, day := range days {
		was, is := before[day], after[day]
		w := float64(was.sessions) * float64(is.sessions) / float64(was.sessions+is.sessions)
		differences, weights, weight = append(differences, is.mean()-was.mean()), append(weights, w), weight+w
		scatter, freedom = scatter+was.scatter()+is.scatter(), freedom+float64(was.sessions+is.sessions-2)
	}
	change = stat.Mean(differences, weights)
	betweenDays := stat.MomentAbout(2, differences, change, weights) * weight / float64(len(days)-1)
	// A few days may agree by luck, but cannot truly vary less than the sessions within them do.
	return change, math.Sqrt(max(betweenDays, scatter/max(1, freedom)) / weight)
}
