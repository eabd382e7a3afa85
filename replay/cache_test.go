package replay_test

import (
	"slices"
	"testing"
	"time"

	"github.com/replay/replay/model"
	"github.com/replay/replay/replay"
	rt "github.com/replay/replay/replay/internal/replaytest"
)

func TestASwitchIsRepaidOnTheEleventhCall(t *testing.T) {
	for left, want := range map[int64][2]string{3: {"0.228", "0.4818"}, 10: {"0.795", "0.822"}, 11: {"0.88", "0.873"}} {
		calls := []model.Call{rt.Call(rt.Opus, 0, 0, 100_000, 0, rt.Demand(model.Strong))}
		for i := range left {
			calls = append(calls, rt.Call(rt.Opus, 0, 100_000+2000*i, 2000, 500, rt.Demand(model.Balanced)))
		}
		opts := freeJev()
		opts.Since = rt.Start.Add(time.Second)
		stay, _ := serve(t, opts, replay.FixedStrong.Under(rt.RoundPolicy()), rt.Session("s", calls...))
		moved, _ := serve(t, opts, replay.Gate.Under(rt.RoundPolicy()), rt.Session("s", calls...))
		wantCost(t, stay, want[0])
		wantCost(t, moved, want[1])
		if never := *moved.NeverRepaid == 1; never != (left < 11) || moved.RebuildTokens != 100_000 {
			t.Errorf("%d calls left: never repaid is %v, with %d tokens rebuilt", left, never, moved.RebuildTokens)
		}
	}
}

// This is the call that docs/architecture.md follows through the stages.
func TestOneCallThroughTheStages(t *testing.T) {
	session := rt.Session("s", rt.Call(rt.Opus, 0, 0, 100_000, 0, rt.Jev(model.Strong, 0.9)), rt.Call(rt.Opus, 0, 100_000, 2000, 500, rt.Jev(model.Balanced, 0.6)))
	arm := replay.Gate.Under(rt.RoundPolicy("downgrade=always"))
	_, items := serve(t, replay.Options{}, arm, session)
	if got := items[1]; got.Model != rt.Sonnet || got.Cost.Known != rt.USD("0.390042") || billOf(t, replay.Options{}, arm, session).Rebuilds != rt.USD("0.345") {
		t.Errorf("got %+v", got)
	}
}

func TestAFirstChoiceIsNoSwitch(t *testing.T) {
	session := rt.Session("s", rt.Call(rt.Sonnet, 0, 0, 100_000, 0, rt.Demand(model.Balanced)))
	routed, _ := serve(t, freeJev(), replay.Gate.Under(rt.RoundPolicy()), session)
	strong, _ := serve(t, freeJev(), replay.FixedStrong.Under(rt.RoundPolicy()), session)
	if saved := strong.KnownUSD.Sub(routed.KnownUSD); saved != rt.USD("0.25") || routed.Switches != 0 {
		t.Errorf("saved %s with %d switches, want 0.25 with none", saved, routed.Switches)
	}
}

func TestBothArmsPayAWriteAfterAnExpiry(t *testing.T) {
	session := rt.Session("s",
		rt.Call(rt.Opus, 0, 0, 100_000, 0, rt.Demand(model.Strong)),
		rt.Call(rt.Opus, 0, 0, 100_000, 0, rt.Demand(model.Balanced), rt.After(time.Hour)))
	routed, _ := serve(t, freeJev(), replay.Gate.Under(rt.RoundPolicy()), session)
	strong, _ := serve(t, freeJev(), replay.FixedStrong.Under(rt.RoundPolicy()), session)
	wantCost(t, routed, "1")
	wantCost(t, strong, "1.25")
}

func TestWhatAnArmReads(t *testing.T) {
	const k = 1000
	// step was recorded on Opus, and is served on a tier.
	step := func(tier model.Tier, read, written int64, edits ...rt.Edit) model.Call {
		return rt.Call(rt.Opus, 0, read*k, written*k, 0, append(edits, rt.Demand(tier))...)
	}
	long := func(c *model.Call) { c.CacheWriteLong = c.CacheWrite }
	strong, fast := model.Strong, model.Fast
	for name, c := range map[string]struct {
		calls  []model.Call
		assume []string
		want   []int64 // thousands
	}{
		"a switch reads the shared prefix, and then what was recorded": {
			[]model.Call{step(strong, 10, 40), step(fast, 50, 5), step(fast, 55, 5)}, nil, []int64{10, 10, 55}},
		"the shared prefix is capped": {
			[]model.Call{step(strong, 40, 10), step(fast, 50, 5)}, nil, []int64{40, 25}},
		"a return reads its own entry": {
			[]model.Call{step(strong, 0, 50), step(fast, 50, 5), step(strong, 55, 5)}, nil, []int64{0, 0, 50}},
		"a return exactly at the lifetime": {
			[]model.Call{step(strong, 0, 50), step(fast, 50, 5), step(strong, 55, 5, rt.After(5*time.Minute))}, nil, []int64{0, 0, 50}},
		"a return after the lifetime": {
			[]model.Call{step(strong, 0, 50), step(fast, 50, 5), step(strong, 55, 5, rt.After(5*time.Minute+time.Second))}, nil, []int64{0, 0, 0}},
		"a long write outlives it": {
			[]model.Call{step(strong, 0, 50, long), step(fast, 50, 5, long), step(strong, 55, 5, rt.After(time.Hour))}, nil, []int64{0, 0, 50}},
		"a return within the limit on calls": {
			[]model.Call{step(strong, 0, 50), step(fast, 50, 5), step(fast, 55, 5), step(strong, 60, 5)}, []string{"return_within_calls=2"}, []int64{0, 0, 55, 50}},
		"a return beyond it": {
			[]model.Call{step(strong, 0, 50), step(fast, 50, 5), step(fast, 55, 5), step(strong, 60, 5)}, []string{"return_within_calls=1"}, []int64{0, 0, 55, 0}},
		"a compaction drops every entry": {
			[]model.Call{step(strong, 0, 50), step(fast, 0, 60, func(c *model.Call) { c.Compacted = true }), step(strong, 60, 5)}, nil, []int64{0, 0, 0}},
		"so does a prompt that shrank": {
			[]model.Call{step(strong, 0, 50), step(fast, 45, 0), step(strong, 45, 9)}, nil, []int64{0, 0, 0}},
		"so does an unexplained miss, which falls on the arm too": {
			[]model.Call{step(strong, 0, 50), step(fast, 50, 5), step(fast, 20, 40), step(strong, 60, 5)}, nil, []int64{0, 0, 20, 0}},
		"an arm that stays is spared the recording's switch": {
			[]model.Call{step(strong, 0, 50), rt.Call(rt.Sonnet, 0, 0, 55*k, 0, rt.Demand(strong))}, nil, []int64{0, 50}},
		"a rejected call leaves the cache alone": {
			[]model.Call{step(strong, 0, 50), step(fast, 50, 5, func(c *model.Call) { c.Status = model.Rejected }), step(strong, 50, 5)}, nil, []int64{0, 0, 50}},
		"a longer lifetime saves an expiry": {
			[]model.Call{step(strong, 0, 50), step(strong, 0, 55, rt.After(20*time.Minute))}, []string{"lifetime=long"}, []int64{0, 50}},
		"a shorter one causes one": {
			[]model.Call{step(strong, 0, 50, long), step(strong, 50, 5, rt.After(20*time.Minute))}, []string{"lifetime=short"}, []int64{0, 0}},
	} {
		t.Run(name, func(t *testing.T) {
			_, items := serve(t, freeJev(c.assume...), replay.Gate.Under(rt.RoundPolicy()), rt.Session("s", c.calls...))
			var got []int64
			for _, item := range items {
				got = append(got, item.CacheRead.Or(-k)/k)
			}
			if !slices.Equal(got, c.want) {
				t.Errorf("read %v, want %v", got, c.want)
			}
		})
	}
}

func TestOnlyAnInBandEffortUpdateKeepsTheCache(t *testing.T) {
	for name, want := range map[string]int64{"claude-opus-5-6": 50_000, rt.Opus: 0} {
		session := rt.Session("s", rt.Call(name, 0, 0, 50_000, 0, rt.Jev(model.Strong, 0.8)), rt.Call(name, 0, 50_000, 0, 0, rt.Jev(model.Strong, 0.1)))
		arm, items := serve(t, freeJev(), replay.Gate.Under(rt.Policy("v1.1", "effort=request", "tiers.anthropic.strong="+name)), session)
		if got := items[1].CacheRead.Or(-1); got != want || items[1].Effort != model.Low || arm.EffortUpdates != 1 || arm.Switches != 0 {
			t.Errorf("%s read %d at %s after %d updates and %d switches; want %d at low after one update", name, got, items[1].Effort, arm.EffortUpdates, arm.Switches, want)
		}
	}
}

func TestAPauseThatTheAgentPingedThroughIsNoExpiry(t *testing.T) {
	ping := rt.Call(rt.Opus, 0, 100_000, 0, 1, rt.After(4*time.Minute), func(c *model.Call) { c.Kind = model.Side })
	for pause, want := range map[time.Duration]bool{8 * time.Minute: false, 10 * time.Minute: true} {
		session := rt.Session("s", rt.Call(rt.Opus, 0, 0, 100_000, 0), ping, rt.Call(rt.Opus, 0, 100_000, 0, 0, rt.After(pause)))
		totals := rt.Must(replay.Run(t.Context(), model.Sessions{session}, replay.Options{}, []replay.Arm{asRecorded()}, nil))
		if tried := len(totals.Backtest()) > 0; tried != want {
			t.Errorf("whether a call after %v is tried as an expiry: %v", pause, tried)
		}
	}
}
