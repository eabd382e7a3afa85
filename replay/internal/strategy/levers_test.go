package strategy_test

import (
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/replay/replay/model"
	"github.com/replay/replay/model/policy"
	"github.com/replay/replay/model/report"
	"github.com/replay/replay/replay"
	rt "github.com/replay/replay/replay/internal/replaytest"
	"github.com/replay/replay/replay/internal/strategy"
)

// withAndWithout replays sessions under a policy with a change and without it, and says whether the change is called idle.
func withAndWithout(t *testing.T, sessions model.Sessions, base, change string) (with, without report.Arm, idle bool) {
	t.Helper()
	arms := []replay.Arm{replay.Gate.Under(rt.Policy(base, change)), replay.Gate.Under(rt.Policy(base))}
	totals := rt.Must(replay.Run(t.Context(), sessions, replay.Options{}, arms, nil))
	idle = slices.ContainsFunc(totals.Notes(0), func(n report.Note) bool { return n.Code == "idle-lever" })
	return totals.Arm(0), totals.Arm(1), idle
}

func costsTheSame(a, b report.Arm) bool {
	return a.Parts == b.Parts && a.UnknownCalls == b.UnknownCalls
}

// Each lever is set to what the recording already does, which an edit of its calls may see to.
func TestALeverThatChangesNothingCostsNothing(t *testing.T) {
	short := func(c *model.Call) { c.CacheWriteLong = model.Count{} }
	only := func(name string) rt.Edit { return func(c *model.Call) { c.Model = name } }
	longOnOpus := func(c *model.Call) {
		c.Model, c.CacheWrite = rt.Opus, model.CountOf(c.CacheWrite.Or(0)+1)
		c.CacheWriteLong = c.CacheWrite
	}
	none := func(*model.Call) {}
	settings := map[string]rt.Edit{
		"replace." + rt.Opus + "=" + rt.Opus:   none,
		"subagent_model.openai=gpt-6.1-sol":    only("gpt-6.1-sol"),
		"compact_above=5M":                     none,
		"max_effort=high":                      none,
		"max_effort=low":                       only(rt.Haiku), // which has no efforts
		"service_tier=standard":                func(c *model.Call) { c.ServiceTier = "" },
		"service_tier=flex":                    only(rt.Opus), // which does not sell it
		"lifetime.anthropic=short":             short,
		"lifetime.openai=short":                short,
		"lifetime.anthropic=long":              longOnOpus,
		"lifetime.openai=long":                 only("gpt-5.5"), // which does not sell it
		"subagent_lifetime.anthropic=short":    short,
		"subagent_lifetime.anthropic=long":     longOnOpus,
		"subagent_lifetime.anthropic=recorded": none,
		"keep_alive=4m":                        none,
	}
	untried := strategy.LeverNames()
	for change, edit := range settings {
		untried = slices.DeleteFunc(untried, func(name string) bool { return strings.HasPrefix(change, name) })
		for seed := range uint64(8) {
			sessions := rt.Random(seed, 6)
			for _, s := range sessions {
				for i := range s.Calls {
					edit(&s.Calls[i])
				}
			}
			if with, without, _ := withAndWithout(t, sessions, "as-recorded", change); !costsTheSame(with, without) {
				t.Fatalf("seed %d: %s pays %+v, and no lever %+v", seed, change, with.Parts, without.Parts)
			}
		}
	}
	if len(untried) > 0 {
		t.Errorf("add a setting that changes nothing for %v", untried)
	}
}

func TestALeverIsCalledIdleOnlyIfItLeavesTheCostAlone(t *testing.T) {
	untried := strategy.LeverNames()
	for key, values := range rt.RandomLevers {
		for seed := range uint64(40) {
			base, change := []string{"as-recorded", policy.Default}[seed%2], key+"="+values[int(seed/2)%len(values)]
			with, without, idle := withAndWithout(t, rt.Random(seed, 1), base, change)
			if idle && !costsTheSame(with, without) {
				t.Fatalf("seed %d: %s is called idle, but pays %+v and not %+v", seed, change, with.Parts, without.Parts)
			}
			if !costsTheSame(with, without) {
				untried = slices.DeleteFunc(untried, func(name string) bool { return strings.HasPrefix(key, name) })
			}
		}
	}
	if len(untried) > 0 {
		t.Errorf("replaytest.RandomLevers has no setting of %v that changes a cost", untried)
	}
}

// Opus reads at 0.50, writes at 6.25 or at 10 for an hour, and emits at 25.
func TestAnAgentsOwnPingsFollowTheLifetime(t *testing.T) {
	side := func(c *model.Call) { c.Kind = model.Side }
	long := func(c *model.Call) { c.CacheWriteLong = c.CacheWrite }
	// The agent writes 100k, pings so many times for 0.05 each, and reads it all at the end of a pause.
	session := func(pings int, every, pause time.Duration, edits ...rt.Edit) model.Sessions {
		calls := []model.Call{rt.Call(rt.Opus, 0, 0, 100_000, 0, edits...)}
		for i := range pings {
			calls = append(calls, rt.Call(rt.Opus, 0, 100_000, 0, 0, side, rt.After(time.Duration(i+1)*every)))
		}
		return model.Sessions{rt.Session("s", append(calls, rt.Call(rt.Opus, 0, 100_000, 0, 0, rt.After(pause)))...)}
	}
	const often, seldom = 270 * time.Second, 54 * time.Minute
	for name, c := range map[string]struct {
		sessions         model.Sessions
		change           string
		recorded, wanted string
	}{
		"an hour needs none of five":       {session(5, often, 25*time.Minute), "lifetime.anthropic=long", "0.925", "1.05"},
		"a longer pause needs one of 22":   {session(22, often, 100*time.Minute), "lifetime.anthropic=long", "1.775", "1.1"},
		"five minutes need 22 and not one": {session(1, seldom, 100*time.Minute, long), "lifetime.anthropic=short", "1.1", "1.775"},
		"the same lifetime keeps them":     {session(6, 4*time.Minute, 25*time.Minute), "lifetime.anthropic=short", "0.975", "0.975"},
		// Four more follow the last call, and none doubles the agent's.
		"keep_alive adds only what they lack": {session(5, often, 25*time.Minute), "keep_alive=20m", "0.925", "1.125"},
		// A summary of 100k for 0.6425, a restart of 60k for 0.375, and then six reads of 0.03.
		"they read a compacted prompt":   {session(5, often, 25*time.Minute), "compact_above=90k", "0.925", "1.1975"},
		"a side call at once is no ping": {session(1, time.Second, 2*time.Minute), "lifetime.anthropic=long", "0.725", "1.1"},
	} {
		with, without, _ := withAndWithout(t, c.sessions, "as-recorded", c.change)
		if with.KnownUSD != rt.USD(c.wanted) || without.KnownUSD != rt.USD(c.recorded) {
			t.Errorf("%s: %s becomes %s, want %s to become %s", name, without.KnownUSD, with.KnownUSD, c.recorded, c.wanted)
		}
	}
}
