package evidence_test

import (
	"math"
	"math/rand/v2"
	"testing"

	"github.com/replay/replay/replay"
	"github.com/replay/replay/replay/internal/evidence"
	rt "github.com/replay/replay/replay/internal/replaytest"
)

func pairs(n int, arm func(i int) float64) (all []evidence.UnitCosts) {
	for i := range n {
		all = append(all, evidence.UnitCosts{Arm: arm(i), Baseline: 10})
	}
	return all
}

func TestIntervalOfAlikeUnits(t *testing.T) {
	half := func(int) float64 { return 5 }
	if ci := evidence.SavingInterval(pairs(9, half), 1); ci != nil {
		t.Errorf("nine units give %v", *ci)
	}
	if ci := *evidence.SavingInterval(pairs(10, half), 1); ci != [2]float64{50, 50} {
		t.Errorf("ten units that each save half give %v", ci)
	}
}

// Savings of 40% and 60% by turns have a standard error of 10 / sqrt(400) points.
func TestIntervalAgreesWithTheNormalOneOnTameData(t *testing.T) {
	ci := *evidence.SavingInterval(pairs(400, func(i int) float64 { return float64(4 + i%2*2) }), 1)
	if math.Abs(ci[0]-49.02) > 0.1 || math.Abs(ci[1]-50.98) > 0.1 {
		t.Errorf("got %v, want about 50 ± 0.98", ci)
	}
}

func TestOneUnitThatDiffersProvesNothingAndKeepsTheIntervalNarrow(t *testing.T) {
	ci := *evidence.SavingInterval(pairs(100, func(i int) float64 { return float64(min(i, 1) * 10) }), 1)
	if ci[0] >= 0 || ci[0] < -5 || ci[1] > 7 {
		t.Errorf("a saving of 1%% on one unit gives %v", ci)
	}
}

func TestTenUnitsThatAllChangeOneWayKeepTheIntervalOnThatSide(t *testing.T) {
	// One unit saves nine tenths of all that is saved, which makes the studentised interval very wide.
	skewed := func(changed int, sign float64) [2]float64 {
		all := pairs(40, func(i int) float64 { return 10 - sign*0.1*float64(min(1, max(0, changed-i))) })
		all[0] = evidence.UnitCosts{Arm: 100 - sign*60, Baseline: 100}
		return *evidence.SavingInterval(all, 1)
	}
	if ci := skewed(10, 1); ci[0] <= 0 || ci[1] > 60 {
		t.Errorf("ten units that save 1%% to 60%% give %v", ci)
	}
	if ci := skewed(10, -1); ci[1] >= 0 || ci[0] < -60 {
		t.Errorf("ten units that lose 1%% to 60%% give %v", ci)
	}
	if ci := skewed(9, 1); ci[0] >= 0 {
		t.Errorf("nine units that save give %v", ci)
	}
}

// The real sessions stand for the population, whose saving is known. Run with -v for the figures.
func TestCoverageOnRealSessions(t *testing.T) {
	p := rt.Policy("v1.1")
	arms := []replay.Arm{replay.Gate.Under(p), replay.FixedStrong.Under(p), replay.FixedBalanced.Under(p), replay.Gate.Under(rt.Policy("v1.0"))}
	var costs [][]float64
	rt.Must(replay.Run(t.Context(), rt.RealSessions(t), replay.Options{Workers: 1}, arms, func(_ int, o *replay.Outcome) error {
		costs = append(costs, nil)
		for arm := range arms {
			costs[len(costs)-1] = append(costs[len(costs)-1], o.Bills[arm].Known.Float())
		}
		return nil
	}))
	const draws = 1000
	for baseline := 1; baseline < len(arms); baseline++ {
		var total evidence.UnitCosts
		for _, c := range costs {
			total.Arm, total.Baseline = total.Arm+c[0], total.Baseline+c[baseline]
		}
		truth := 100 * (1 - total.Arm/total.Baseline)
		for _, n := range []int{10, 30, 100} {
			random, held := rand.New(rand.NewPCG(uint64(n), 0)), 0
			for draw := range uint64(draws) {
				sample := make([]evidence.UnitCosts, n)
				for i := range sample {
					c := costs[random.IntN(len(costs))]
					sample[i] = evidence.UnitCosts{Arm: c[0], Baseline: c[baseline]}
				}
				if ci := evidence.SavingInterval(sample, draw); ci[0] <= truth && truth <= ci[1] {
					held++
				}
			}
			coverage := 100 * float64(held) / draws
			if t.Logf("against %s, %d sessions: %.1f%%", arms[baseline].Name, n, coverage); n >= 30 && coverage < 90 {
				t.Error("that is below 90%")
			}
		}
	}
}
