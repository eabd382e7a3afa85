package compare_test

import (
	"context"
	"fmt"
	"log"
	"time"

	"github.com/replay/replay/model"
	"github.com/replay/replay/replay/compare"
)

// The user moves a session with 200k tokens of warm cache to a cheaper model, for one call.
// Repricing the same tokens claims a saving, where the cache makes it a loss.
func Example() {
	start := time.Date(2026, 12, 1, 9, 0, 0, 0, time.UTC)
	turn := func(n int, tier model.Tier, read, written int64) model.Call {
		return model.Call{
			Thread: model.MainThread, Time: model.TimeOf(start.Add(time.Duration(n) * time.Minute)), Turn: fmt.Sprint(n),
			Model: "claude-opus-5-6", Override: tier,
			Uncached: model.CountOf(0), CacheRead: model.CountOf(read), CacheWrite: model.CountOf(written), Output: model.CountOf(1000),
		}
	}
	sessions := model.Sessions{{ID: "s", Calls: []model.Call{turn(1, model.Strong, 0, 200_000), turn(2, model.Balanced, 200_000, 0)}}}

	run, err := compare.Run(context.Background(), sessions, compare.Options{})
	if err != nil {
		log.Fatal(err)
	}
	c := run.Comparisons[0]
	fmt.Printf("against %s: saves $%.2f; the same tokens would claim $%.2f\n", c.Baseline, c.SavingUSD.Float(), c.SameTokens.SavingUSD.Float())
	// Output: against fixed-strong: saves $-0.44; the same tokens would claim $0.03
}
