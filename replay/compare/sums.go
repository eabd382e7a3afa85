package compare

import (
	"cmp"
	"slices"

	"github.com/replay/replay/model"
	"github.com/replay/replay/model/report"
	"github.com/replay/replay/replay/internal/evidence"
	"github.com/replay/replay/replay/internal/tally"
	"github.com/replay/replay/replay/internal/thread"
)

// manySwitches is the last bin of the histogram of switches per session.
const manySwitches = 10

// ranked is the number of best and of worst sessions that a report names.
const ranked = 10

// The sorts of stratum that every comparison has. Those by label are kept with the groups.
const (
	byProvider = iota
	bySource
	byTurns
	numSorts
)

// lengths are the strata of sessions by their number of turns.
var lengths = []string{"1", "2-4", "5-12", "13 or more"}

// sums are what a report needs from single sessions. Their size does not grow with the number of those.
type sums struct {
	Arms   []armSums
	Pairs  []pairSums
	Groups *labelSums

	job *job
}

type armSums struct {
	Against    [2]evidence.Sum // each fixed baseline
	BySwitches [manySwitches + 1]int64
}

// pairSums are a pair, and where its saving lies.
type pairSums struct {
	evidence.Pair
	Strata      [numSorts]evidence.Groups[evidence.Sum]
	Days        map[model.Date]*model.USD // the saving, by the day on which a session began
	Loss        model.USD
	Best, Worst []report.SessionSaving
	// OneSided counts the sessions in which one arm has more calls of UNKNOWN cost than the other, apart
	// from partly logged outputs, and OneSidedCalls those calls. Estimated counts the other sessions with
	// such an output.
	OneSided, OneSidedCalls, Estimated int64
}

func (j *job) newSums() *sums {
	t := &sums{Arms: make([]armSums, len(j.arms)), Pairs: make([]pairSums, len(j.pairs)), Groups: j.groups, job: j}
	for i := range t.Pairs {
		t.Pairs[i].Days = map[model.Date]*model.USD{}
	}
	return t
}

// Add adds a session.
func (t *sums) Add(s *evidence.Session) error {
	j := t.job
	for arm := range t.Arms {
		a := &t.Arms[arm]
		a.BySwitches[min(s.Bills[arm].Switches, manySwitches)]++
		for i, fixed := range j.fixed {
			if s.Counts(arm, fixed) {
				a.Against[i].Add(s.Sum(arm, fixed))
			}
		}
	}
	day := thread.DayOf(s.Began, j.Zone)
	for i, p := range j.pairs {
		if sums := &t.Pairs[i]; sums.Add(s, p.arm, p.baseline) {
			sums.addStrata(s, p)
			sums.addSaving(s, p, day)
		}
	}
	if j.By == "" {
		return nil
	}
	return t.Groups.add(j, s)
}

func (t *pairSums) addStrata(s *evidence.Session, p pair) {
	length, _ := slices.BinarySearch([]int64{1, 4, 12}, s.Turns)
	for i, slice := range s.Slices {
		values := [numSorts]string{byProvider: slice.Provider, bySource: "real", byTurns: lengths[length]}
		if slice.Synthetic {
			values[bySource] = model.Synthetic
		}
		for sort, value := range values {
			stratum, isNew := t.Strata[sort].At(s, value)
			stratum.Sums.Add(sliceSum(s, i, p, isNew))
		}
	}
}

// sliceSum gives a pair's cost on one slice. Only a session's first slice in a group counts the session.
func sliceSum(s *evidence.Session, slice int, p pair, isFirst bool) evidence.Sum {
	sum := evidence.Sum{Arm: s.SliceCost(slice, p.arm).Known, Baseline: s.SliceCost(slice, p.baseline).Known}
	if isFirst {
		sum.Sessions = 1
	}
	return sum
}

func (t *pairSums) addSaving(s *evidence.Session, p pair, day model.Date) {
	arm, baseline := &s.Bills[p.arm], &s.Bills[p.baseline]
	if gap := (arm.UnknownCalls - arm.EstimatedCalls) - (baseline.UnknownCalls - baseline.EstimatedCalls); gap != 0 {
		t.OneSided, t.OneSidedCalls = t.OneSided+1, t.OneSidedCalls+max(gap, -gap)
	} else if arm.EstimatedCalls > 0 {
		t.Estimated++
	}
	saved := baseline.Known.Sub(arm.Known)
	if s.Began != model.MaxTime {
		t.addToDay(day, saved)
	}
	one := report.SessionSaving{
		Session: s.Session.ID, Calls: s.Calls, Switches: arm.Switches, BaselineUSD: baseline.Known, SavingUSD: saved,
	}
	switch saved.Sign() {
	case 1:
		t.Best = rank(t.Best, one, -1)
	case -1:
		t.Loss, t.Worst = t.Loss.Sub(saved), rank(t.Worst, one, 1)
	}
}

func (t *pairSums) addToDay(day model.Date, saved model.USD) {
	if sum := t.Days[day]; sum != nil {
		*sum = sum.Add(saved)
	} else {
		t.Days[day] = new(saved)
	}
}

// rank inserts a session into a short list that is in rising (+1) or falling (-1) order of saving.
func rank(list []report.SessionSaving, s report.SessionSaving, order int) []report.SessionSaving {
	if len(list) == ranked && order*s.SavingUSD.Cmp(list[ranked-1].SavingUSD) > 0 {
		return list
	}
	i, _ := slices.BinarySearchFunc(list, s, func(a, b report.SessionSaving) int {
		if c := a.SavingUSD.Cmp(b.SavingUSD); c != 0 {
			return order * c
		}
		return cmp.Compare(a.Session, b.Session)
	})
	if i == ranked {
		return list
	}
	return slices.Insert(list[:min(len(list), ranked-1)], i, s)
}

// Merge adds the sessions of u.
func (t *sums) Merge(u *sums) error {
	for arm, from := range u.Arms {
		for i := range from.Against {
			t.Arms[arm].Against[i].Add(from.Against[i])
		}
		tally.AddEach(t.Arms[arm].BySwitches[:], from.BySwitches[:])
	}
	for i := range u.Pairs {
		t.Pairs[i].merge(&u.Pairs[i])
	}
	if u.Groups != t.Groups {
		t.Groups.merge(u.Groups)
	}
	return t.Groups.ByValue.CheckLimit(t.job.By)
}

func (t *pairSums) merge(u *pairSums) {
	t.Merge(&u.Pair)
	t.OneSided, t.OneSidedCalls, t.Estimated = t.OneSided+u.OneSided, t.OneSidedCalls+u.OneSidedCalls, t.Estimated+u.Estimated
	for sort, strata := range u.Strata {
		t.Strata[sort].Merge(strata, func(to, from *evidence.Sum) { to.Add(*from) })
	}
	for day, saved := range u.Days {
		t.addToDay(day, *saved)
	}
	t.Loss = t.Loss.Add(u.Loss)
	for _, s := range u.Best {
		t.Best = rank(t.Best, s, -1)
	}
	for _, s := range u.Worst {
		t.Worst = rank(t.Worst, s, 1)
	}
}
