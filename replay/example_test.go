package replay_test

import (
	"context"
	"fmt"
	"log"

	"github.com/replay/replay/model"
	"github.com/replay/replay/model/policy"
	"github.com/replay/replay/replay"
)

// One call of 100,000 uncached tokens, as it was recorded and on two fixed tiers.
func ExampleRun() {
	sessions := model.Sessions{{ID: "s", Calls: []model.Call{{
		Thread: model.MainThread, Time: 1_796_115_600_000_000, Model: "gpt-5.5",
		Uncached: model.CountOf(100_000), CacheRead: model.CountOf(0), CacheWrite: model.CountOf(0), Output: model.CountOf(0),
	}}}}
	p, err := policy.Builtin(policy.Default)
	if err != nil {
		log.Fatal(err)
	}
	arms := []replay.Arm{replay.Recorded.Under(p), replay.FixedStrong.Under(p), replay.FixedBalanced.Under(p)}
	totals, err := replay.Run(context.Background(), sessions, replay.Options{}, arms, nil)
	if err != nil {
		log.Fatal(err)
	}
	// The newer models charge for the cache write that the older one made for nothing.
	for i := range arms {
		fmt.Println(arms[i].Name, totals.Brief(i).USD)
	}
	// Output:
	// recorded 0.5
	// fixed-strong 0.25
	// fixed-balanced 0.125
}
