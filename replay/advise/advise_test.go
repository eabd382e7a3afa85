package advise_test

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/replay/replay/model"
	"github.com/replay/replay/model/report"
	"github.com/replay/replay/replay"
	"github.com/replay/replay/replay/advise"
	"github.com/replay/replay/replay/compare"
	"github.com/replay/replay/replay/internal/evidence/calibrationtest"
	rt "github.com/replay/replay/replay/internal/replaytest"
)

func copies(n int, calls ...model.Call) (sessions model.Sessions) {
	for i := range n {
		sessions = append(sessions, rt.Session(fmt.Sprint("s", i), slices.Clone(calls)...))
	}
	return sessions
}

func leverNamed(t *testing.T, a *report.Advice, name string) *report.Lever {
	t.Helper()
	i := slices.IndexFunc(a.Levers, func(l report.Lever) bool { return l.Name == name })
	if i < 0 {
		t.Fatalf("there is no lever %s", name)
	}
	return &a.Levers[i]
}

// paused writes 100k, and misses 20 minutes later. That costs $1.2625 as recorded, and $1.07 at the
// long lifetime. Pinged for 20 minutes it costs 0.625 + 0.2 + 0.0625 + 0.204.
var paused = []model.Call{rt.Call(rt.Opus, 0, 0, 100_000, 0), rt.Call(rt.Opus, 0, 0, 102_000, 0, rt.After(20*time.Minute))}

func TestLeversOnAPause(t *testing.T) {
	a := adviseOn(t, copies(20, paused...), advise.Options{})
	long, pings := leverNamed(t, a, "long-lifetime.anthropic"), leverNamed(t, a, "keep-alive")
	if long.SavingUSD != rt.USD("3.85") || long.HeldOut.SavingUSD != rt.USD("1.925") || !long.Recommended || long.Evidence != report.SameWork {
		t.Errorf("the long lifetime: %+v", long)
	}
	if pings.Settings["keep_alive"] != "20m" || pings.SavingUSD != rt.USD("3.42") || pings.TurnOn[0].Setting != report.NeedsProxy {
		t.Errorf("pings: %+v", pings)
	}
	if slices.Contains(a.Together.Includes, pings.Name) || !slices.Contains(a.Together.Includes, long.Name) {
		t.Errorf("pings add nothing to the long lifetime, but together has %v", a.Together.Includes)
	}
	if !slices.IsSortedFunc(a.Levers, func(x, y report.Lever) int { return y.SavingUSD.Cmp(x.SavingUSD) }) {
		t.Error("the levers are not ranked")
	}
}

func TestTooFewSessionsRecommendNothing(t *testing.T) {
	a := adviseOn(t, copies(19, paused...), advise.Options{})
	for _, l := range append(a.Levers, a.Together) {
		if l.Recommended || l.HeldOut != nil {
			t.Errorf("%s is judged on 19 sessions", l.Name)
		}
	}
	if why := leverNamed(t, a, "long-lifetime.anthropic").Why; !strings.Contains(why, "too few sessions") {
		t.Errorf("the reason is %q", why)
	}
}

// With no pause, 100k written at 10 in the place of 6.25 is $0.375 lost.
func TestALeverThatLosesSaysSo(t *testing.T) {
	a := adviseOn(t, copies(20, rt.Call(rt.Opus, 0, 0, 100_000, 0)), advise.Options{})
	if l := leverNamed(t, a, "long-lifetime.anthropic"); l.SavingUSD != rt.USD("-7.5") || l.Recommended || l.Why != "it loses money" {
		t.Errorf("%+v", l)
	}
}

// Whichever session has the only pause, the held-out ones cannot show that the lever saves.
func TestOneSessionCannotCarryALever(t *testing.T) {
	for i := range 20 {
		sessions := copies(20, rt.Call(rt.Opus, 0, 0, 1000, 0))
		sessions[i] = rt.Session(sessions[i].ID, slices.Clone(paused)...)
		if l := leverNamed(t, adviseOn(t, sessions, advise.Options{}), "long-lifetime.anthropic"); l.SavingUSD.Sign() <= 0 || l.Recommended {
			t.Errorf("with the pause in session %d: %+v", i, l)
		}
	}
}

func TestSlowTiersAreOfferedOnlyOnRequest(t *testing.T) {
	sessions := copies(1, rt.Call(rt.Opus, 200_000, 0, 0, 0))
	if slices.ContainsFunc(adviseOn(t, sessions, advise.Options{}).Levers, func(l report.Lever) bool { return l.Settings["service_tier"] != "" }) {
		t.Error("a service tier is offered unasked")
	}
	if l := leverNamed(t, adviseOn(t, sessions, advise.Options{SlowTiers: true}), "batch-tier"); l.SavingUSD != rt.USD("0.5") {
		t.Errorf("a batch saves %v of $1", l.SavingUSD)
	}
}

func TestNoLifetimeIsOfferedWhereItIsNotSold(t *testing.T) {
	for name, want := range map[string]bool{"gpt-5.4": false, "gpt-6.1-sol": true} {
		a := adviseOn(t, copies(1, rt.Call(name, 100_000, 0, 0, 0)), advise.Options{})
		if got := slices.ContainsFunc(a.Levers, func(l report.Lever) bool { return l.Name == "long-lifetime.openai" }); got != want {
			t.Errorf("on %s, whether the long lifetime is offered: %v", name, got)
		}
	}
}

func TestReplacementsComeFromTheTracesAndTheBook(t *testing.T) {
	inSubagent := func(c *model.Call) { c.Thread = "explore" }
	opus := rt.Call(rt.Opus, 0, 0, 0, 1_000_000)
	for _, test := range []struct {
		calls           []model.Call
		lever, key, set string
	}{
		{[]model.Call{opus}, "newer-models", "replace." + rt.Opus, "claude-opus-5-6"},
		{[]model.Call{opus}, "smaller-models", "replace." + rt.Opus, "claude-sonnet-5-6"},
		{[]model.Call{opus, rt.Call(rt.Haiku, 10, 0, 0, 0), rt.Call(rt.Sonnet, 10, 0, 0, 0)}, "smaller-models", "replace." + rt.Opus, rt.Sonnet},
		{[]model.Call{opus, rt.Call(rt.Opus, 0, 0, 0, 1000, inSubagent), rt.Call(rt.Haiku, 10, 0, 0, 0, inSubagent)}, "subagent-model.anthropic", "subagent_model.anthropic", rt.Haiku},
	} {
		l := leverNamed(t, adviseOn(t, copies(1, test.calls...), advise.Options{}), test.lever)
		if !maps.Equal(l.Settings, map[string]string{test.key: test.set}) || l.Evidence != report.NeedsLiveRuns {
			t.Errorf("%s is %v, on the evidence %s; want %s", test.lever, l.Settings, l.Evidence, test.set)
		}
	}
}

// Setting one usual model would move the other family's sessions to it too, which was not replayed.
func TestSeveralReplacementsAreNotOneSetting(t *testing.T) {
	a := adviseOn(t, copies(1, rt.Call("claude-fable-5", 0, 0, 0, 1000), rt.Call(rt.Opus, 0, 0, 0, 1000)), advise.Options{})
	if l := leverNamed(t, a, "newer-models"); len(l.Settings) != 2 || l.TurnOn[0].Setting != "pick them with /model" {
		t.Errorf("%v is turned on by %v", l.Settings, l.TurnOn)
	}
}

// In January the router's models were not yet sold.
func TestALeverThatCannotBePricedIsNotCalledIdle(t *testing.T) {
	sessions := copies(1, rt.Call("claude-opus-4-5", 1000, 0, 0, 10, rt.After(-320*24*time.Hour)))
	a := adviseOn(t, sessions, advise.Options{Options: replay.Options{RecordedPrices: true}})
	if l := leverNamed(t, a, "routing"); l.Sessions != 0 || !strings.Contains(l.Why, "could not be priced") {
		t.Errorf("%+v", l)
	}
}

// Ten compactions restart at 40k, to which 8k is added for what is read again.
func TestOwnCompactionsGiveTheSizes(t *testing.T) {
	summary := rt.Call(rt.Opus, 0, 150_000, 0, 3000, func(c *model.Call) { c.Kind = model.Side })
	calls := []model.Call{rt.Call(rt.Opus, 0, 0, 150_000, 0), summary, rt.Call(rt.Opus, 0, 0, 40_000, 0, compacted)}
	sizes := func(sessions int, assume ...string) [2]string {
		a := adviseOn(t, copies(sessions, calls...), advise.Options{Options: replay.Options{Assumptions: rt.Assume(assume...)}})
		settings := leverNamed(t, a, "compact-earlier").Settings
		return [2]string{settings["compaction.restart_tokens.anthropic"], settings["compaction.summary_tokens"]}
	}
	if got := sizes(10); got != [2]string{"48000", "3000"} {
		t.Errorf("with enough: %q", got)
	}
	if got := sizes(9); got != [2]string{} {
		t.Errorf("with too few: %q", got)
	}
	if got := sizes(10, "compaction.restart_tokens.anthropic=70k"); got != [2]string{"", "3000"} {
		t.Errorf("with the user's own assumption: %q", got)
	}
}

// Each session costs $2.50 on Opus and replays at $1.50 on Sonnet.
func TestCalibration(t *testing.T) {
	sessions := copies(40, rt.Call(rt.Opus, 0, 0, 0, 100_000))
	for _, test := range []struct {
		work, saves float64
		recommended bool
	}{{1, 40, true}, {2, -20, false}} {
		a := adviseOn(t, sessions, advise.Options{Calibration: calibrationtest.Calibration(rt.RoundPolicy(), test.work)})
		l := leverNamed(t, a, "calibrated-model."+report.FixedBalanced)
		if l.Evidence != report.Calibrated || l.SavingUSD != rt.USD("40") || *l.Forecast.SavingPct != test.saves || l.Recommended != test.recommended {
			t.Errorf("at %v times the work: %+v, with the forecast %+v", test.work, l, l.Forecast)
		}
		if other := leverNamed(t, a, "newer-models"); other.Evidence != report.NeedsLiveRuns || other.Forecast != nil {
			t.Errorf("a move that was not run live: %+v", other)
		}
	}
}

func TestNoCalls(t *testing.T) {
	if _, err := advise.Run(t.Context(), model.Sessions{}, advise.Options{}); !errors.Is(err, replay.ErrNoCalls) {
		t.Errorf("got %v", err)
	}
}

func TestRealSessions(t *testing.T) {
	sessions := rt.RealSessions(t)
	a := adviseOn(t, sessions, advise.Options{Options: replay.Options{Workers: 1}, SlowTiers: true})
	if got := a.Spend.KnownUSD.Decimal().StringFixed(4); got != "4231.2443" {
		t.Errorf("the bill is %s", got)
	}
	// The real compactions restart at a median 52k and 23k, before what is read again.
	if s := leverNamed(t, a, "compact-earlier").Settings; s["compaction.restart_tokens.anthropic"] != "59700" || s["compaction.restart_tokens.openai"] != "30000" {
		t.Errorf("compaction has %v", s)
	}

	t.Run("the main job repeats each saving", func(t *testing.T) {
		for _, l := range append(a.Levers, a.Together) {
			var changes []string
			for key, value := range l.Settings {
				changes = append(changes, key+"="+value)
			}
			opts := compare.Options{Baselines: []string{report.Repriced}}
			opts.Policies = append(opts.Policies, rt.Policy(advise.BasePolicy, changes...))
			c := rt.Must(compare.Run(t.Context(), sessions, opts)).Comparison(report.Repriced)
			if c.SavingUSD != l.SavingUSD || c.Sessions != l.Sessions || *c.CIPct != *l.CIPct {
				t.Errorf("%s saves %v %v, but %v %v in the main job", l.Name, l.SavingUSD, *l.CIPct, c.SavingUSD, *c.CIPct)
			}
		}
	})
	t.Run("the router's strong model saves what fixed-strong does", func(t *testing.T) {
		var opts compare.Options
		opts.Policies = append(opts.Policies, rt.Policy("v2"))
		run := rt.Must(compare.Run(t.Context(), sessions, opts))
		want := run.Arm(report.Repriced).KnownUSD.Sub(run.Arm(report.FixedStrong).KnownUSD)
		if got := leverNamed(t, a, "routing").StrongOnly; got.SavingUSD != want {
			t.Errorf("got %+v, want %s", got, want)
		}
	})
	t.Run("neither order nor workers matter", func(t *testing.T) {
		slices.Reverse(sessions)
		if again := adviseOn(t, sessions, advise.Options{Options: replay.Options{Workers: 3}, SlowTiers: true}); again.SHA256 != a.SHA256 {
			t.Error("the advice differs")
		}
	})
}
