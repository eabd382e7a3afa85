package replay_test

import (
	"testing"

	"github.com/replay/replay/model"
	"github.com/replay/replay/replay"
	rt "github.com/replay/replay/replay/internal/replaytest"
)

// The calls that Where leaves out still warm the cache and steer the gate. So the bills for each value of a
// key add up to the whole, under every arm, even where the values alternate within a turn.
func TestWhereDividesEveryArmsBill(t *testing.T) {
	p := rt.Policy("v1.1")
	arms := []replay.Arm{replay.Recorded.Under(p), replay.FixedBalanced.Under(p), replay.Gate.Under(p), replay.Gate.Under(p)}
	arms[3].CostOnly = true
	for seed := range uint64(30) {
		sessions := rt.Random(seed, 4)
		for _, s := range sessions {
			for i := range s.Calls {
				s.Calls[i].Labels = s.Calls[i].Labels.With("shift", []string{"", "day", "day", "night", "late"}[(i/2+i/7)%5])
			}
		}
		costs := func(values ...string) (costs [4]model.USD) {
			totals := rt.Must(replay.Run(t.Context(), sessions, replay.Options{Where: map[string][]string{"shift": values}}, arms, nil))
			for arm := range costs {
				costs[arm] = totals.Brief(arm).KnownUSD
			}
			return costs
		}
		whole := rt.Must(replay.Run(t.Context(), sessions, replay.Options{}, arms, nil))
		none, day, others := costs(""), costs("day"), costs("night", "late")
		for arm := range arms {
			if got, want := none[arm].Add(day[arm]).Add(others[arm]), whole.Brief(arm).KnownUSD; got != want {
				t.Errorf("seed %d: under %s the parts cost %v, and the whole %v", seed, arms[arm].Name, got, want)
			}
		}
	}
}
