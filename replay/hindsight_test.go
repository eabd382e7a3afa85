package replay_test

import (
	"slices"
	"testing"
	"time"

	"pgregory.net/rapid"

	"github.com/replay/replay/model"
	"github.com/replay/replay/replay"
	rt "github.com/replay/replay/replay/internal/replaytest"
)

// The rival is the gate itself, told by overrides to take every possible path.
func TestHindsightEqualsBruteForce(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		var calls []model.Call
		var starts []int
		cached, now := rapid.Int64Range(0, 120_000).Draw(t, "context"), time.Duration(0)
		for range rapid.IntRange(1, 5).Draw(t, "turns") {
			starts = append(starts, len(calls))
			begin := rt.Jev(model.Tier(rapid.IntRange(int(model.Fast), int(model.Strong)).Draw(t, "signal")), 0.5)
			for range rapid.IntRange(1, 8).Draw(t, "calls") {
				now += rapid.SampledFrom([]time.Duration{time.Second, time.Second, time.Minute, 6 * time.Minute}).Draw(t, "gap")
				grown := rapid.Int64Range(0, 9000).Draw(t, "growth")
				calls = append(calls, rt.Call(rt.Opus, 3, cached, grown, rapid.Int64Range(0, 3000).Draw(t, "output"), rt.After(now), begin))
				cached, begin = cached+grown, rt.SameTurn
			}
		}
		session, p := rt.Session("s", calls...), rt.Policy("v1.1", "effort=off")
		cost := func(kind replay.Kind) model.USD {
			return rt.Must(replay.Run(t.Context(), model.Sessions{session}, freeJev(), []replay.Arm{kind.Under(p)}, nil)).Brief(0).KnownUSD
		}
		got := cost(replay.Hindsight)

		var costs []model.USD
		var try func(turns []int)
		try = func(turns []int) {
			if len(turns) == 0 {
				costs = append(costs, cost(replay.Gate))
				return
			}
			for c := &calls[turns[0]]; c.Override < model.Strong; {
				c.Override = max(c.Override+1, c.Jev.Tier)
				try(turns[1:])
			}
			calls[turns[0]].Override = model.NoTier
		}
		try(starts)
		if want := slices.MinFunc(costs, model.USD.Cmp); got != want {
			t.Fatalf("hindsight costs %s, and the cheapest of %d paths %s", got, len(costs), want)
		}
	})
}
