package live_test

import (
	"math/rand/v2"
	"testing"

	"github.com/replay/replay/model/report"
	"github.com/replay/replay/replay/live"
)

// claimRate gives the share of simulated experiments that earn a claim. In each, all is
// well but that the arm loses and wins tasks with these chances.
func claimRate(t *testing.T, tasks, repeats int, lose, win float64) float64 {
	const experiments = 400
	x := newTrial(tasks * repeats)
	random := rand.New(rand.NewPCG(uint64(tasks), uint64(repeats)))
	claims := 0
	for seed := range experiments {
		rows := &trial{}
		for task := range tasks {
			// Every repeat of a task ends alike, which is the worst case for repeats.
			luck := random.Float64()
			for repeat := range repeats {
				i := 3 * (task*repeats + repeat)
				arm, baseline := x.rows[i], x.rows[i+2]
				arm.accepted, baseline.accepted = luck >= lose, luck < 1-win
				arm.task, arm.critical = x.rows[3*task].task, "no"
				baseline.task, baseline.critical = arm.task, "no"
				rows.rows = append(rows.rows, arm, baseline)
			}
		}
		v, err := tryJudge(t, rows.csv(), live.Options{Baselines: []string{report.FixedStrong}, Traces: x.sessions, Seed: uint64(seed)})
		if err != nil {
			t.Fatal(err)
		}
		if v.Claim == report.ClaimSavings {
			claims++
		}
	}
	rate := float64(claims) / experiments
	t.Logf("%d tasks, %d repeats, losing %v and winning %v: a claim in %.1f%% of %d experiments", tasks, repeats, lose, win, 100*rate, experiments)
	return rate
}

func TestArmAtTheMarginSeldomEarnsAClaim(t *testing.T) {
	for _, test := range []struct {
		tasks, repeats int
		lose, win      float64
	}{
		{30, 3, 0.05, 0},
		{74, 1, 0.05, 0}, // the fewest tasks that can pass when all agree
		{100, 1, 0.175, 0.125},
		{314, 1, 0.075, 0.025},
	} {
		if rate := claimRate(t, test.tasks, test.repeats, test.lose, test.win); rate > 0.05 {
			t.Errorf("%+v: a claim in %.1f%% of experiments, want at most 5%%", test, 100*rate)
		}
	}
}

func TestEqualArmMostlyEarnsAClaimWithTheTasksNeeded(t *testing.T) {
	if rate := claimRate(t, 314, 1, 0.05, 0.05); rate < 0.7 || rate > 0.87 {
		t.Errorf("a claim in %.1f%% of experiments, want about 80%%", 100*rate)
	}
}
