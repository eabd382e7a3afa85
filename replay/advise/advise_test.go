package advise_test

import (
	"cmp"
	"errors"
	"fmt"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/replay/replay/model"
	"github.com/replay/replay/model/report"
	"github.com/replay/replay/replay"
	"github.com/replay/replay/replay/advise"
	"github.com/replay/replay/replay/compare"
	"github.com/replay/replay/replay/internal/evidence"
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
	if slices.Contains(a.Together.Includes, pings.Name) || a.Together.Includes[0] != long.Name || pings.YieldsTo != long.Name {
		t.Errorf("pings are a rival of the long lifetime, but together has %v", a.Together.Includes)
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

func inSubagent(c *model.Call) { c.Thread = "explore" }

func labelled(pairs ...string) rt.Edit {
	return func(c *model.Call) {
		for pair := range slices.Chunk(pairs, 2) {
			c.Labels = c.Labels.With(pair[0], pair[1])
		}
	}
}

func atEffort(e model.Effort) rt.Edit { return func(c *model.Call) { c.Effort = e } }

// settingsOf gives nil if the lever is not offered.
func settingsOf(a *report.Advice, name string) map[string]string {
	if i := slices.IndexFunc(a.Levers, func(l report.Lever) bool { return l.Name == name }); i >= 0 {
		return a.Levers[i].Settings
	}
	return nil
}

func TestAnotherModelIsTheNewestOfItsLine(t *testing.T) {
	for ran, want := range map[string][2]string{ // newer and smaller
		"claude-fable-5":         {"claude-fable-5-2", "claude-opus-5-6"},
		"claude-opus-4-1":        {"claude-opus-5-6", "claude-sonnet-5-6"},
		"claude-opus-5-5":        {"", "claude-sonnet-5-6"},
		"claude-3-7-sonnet":      {"claude-sonnet-5-6", "claude-haiku-5-5"},
		"claude-haiku-5-5":       {},
		"gpt-5.5":                {"gpt-6.2-sol", "gpt-6.1-terra"},
		"gpt-5.3-codex":          {"gpt-6.2-sol", "gpt-6.1-terra"},
		"gpt-6.1-terra":          {"", "gpt-6-luna"},
		"gemini-3.1-pro-preview": {"", "gemini-3.8-flash"},
		"glm-5.4":                {"", "glm-5.3-flash"},
		"glm-5v-turbo":           {},
		"minimax-m3":             {"", "minimax-m3.1-flash"},
		"minimax-m4":             {}, // the line below is a generation behind
		"mistral-medium-3.5":     {"", "mistral-5-flash"},
		"grok-4.7":               {},
	} {
		// That the user also ran an old Haiku makes it no better a choice.
		a := adviseOn(t, copies(1, rt.Call(ran, 0, 0, 0, 1_000_000), rt.Call(rt.Haiku, 10, 0, 0, 0)), advise.Options{})
		newer, smaller := settingsOf(a, "newer-models"), settingsOf(a, "smaller-models")
		if got := [2]string{newer["replace."+ran], smaller["replace."+ran]}; got != want || len(newer) > 1 || len(smaller) > 1 {
			t.Errorf("%s: got %v and %v, want %q", ran, newer, smaller, want)
		}
	}
}

func TestSubagentsGoOneLineDown(t *testing.T) {
	calls := []model.Call{rt.Call(rt.Opus, 0, 0, 0, 1000), rt.Call(rt.Opus, 0, 0, 0, 1000, inSubagent), rt.Call(rt.Haiku, 10, 0, 0, 0, inSubagent)}
	l := leverNamed(t, adviseOn(t, copies(1, calls...), advise.Options{}), "subagent-model.anthropic")
	// The median of the 15 published moves from Opus to Sonnet is -3.
	if l.Settings["subagent_model.anthropic"] != "claude-sonnet-5-6" || !strings.Contains(l.Risk, "fell 3 points") {
		t.Errorf("%+v", l)
	}
}

// The same work on Opus 5.6 costs a fifth less, but Opus 4.8 did 0.765 of the usual work in published runs.
func TestANewerModelIsNotCheaperOnItsPriceAlone(t *testing.T) {
	a := adviseOn(t, copies(40, rt.Call("claude-opus-4-8", 0, 0, 0, 100_000)), advise.Options{})
	if l := leverNamed(t, a, "newer-models"); l.SavingUSD != rt.USD("20") || l.Recommended || !strings.Contains(l.Why, "forecast") {
		t.Errorf("%+v", l)
	}
}

func TestEffortIsLoweredOnlyWhereItWasRecorded(t *testing.T) {
	call := func(e model.Effort) model.Call { return rt.Call("gpt-5.5", 0, 0, 0, 100_000, atEffort(e)) }
	if got := settingsOf(adviseOn(t, copies(1, call(model.NoEffort)), advise.Options{}), "lower-effort"); got != nil {
		t.Errorf("with no recorded effort: %v", got)
	}
	known := copies(1, call(model.High))
	alone := leverNamed(t, adviseOn(t, known, advise.Options{}), "lower-effort")
	mixed := leverNamed(t, adviseOn(t, append(known, rt.Session("other", call(model.NoEffort))), advise.Options{}), "lower-effort")
	if alone.Settings["max_effort"] != "medium" || alone.SavingUSD.Sign() <= 0 || mixed.SavingUSD != alone.SavingUSD || !strings.Contains(alone.Risk, "fell 3 points") {
		t.Errorf("alone: %+v\nbeside a call with no effort: %+v", alone, mixed)
	}
}

// The main thread saves $0.1925, as above. A subagent that never pauses would lose $0.375 of that.
func TestAnHourForMainThreadsAlone(t *testing.T) {
	calls := append(slices.Clone(paused), rt.Call(rt.Opus, 0, 0, 100_000, 0, inSubagent))
	l := leverNamed(t, adviseOn(t, copies(20, calls...), advise.Options{}), "long-lifetime.anthropic")
	if l.SavingUSD != rt.USD("3.85") || !l.Recommended || l.Settings["subagent_lifetime.anthropic"] != "short" {
		t.Errorf("%+v", l)
	}
}

// growing gives a session whose prompt jumps to a size, and is then read so many times.
func growing(id string, size int64, reads int) model.Session {
	calls := []model.Call{rt.Call(rt.Opus, 0, 0, 50_000, 0), rt.Call(rt.Opus, 0, 50_000, size-50_000, 0)}
	for range reads {
		calls = append(calls, rt.Call(rt.Opus, 0, size, 0, 0))
	}
	return rt.Session(id, calls...)
}

// Compacting at 110k pays in the sessions that choose, which go on long after, and loses in the held-out
// ones, which end there. One session in eight reaches 400k, where it pays in both.
func TestAMilderThresholdStandsIn(t *testing.T) {
	ids := make([]string, 240)
	for i := range ids {
		ids[i] = fmt.Sprint("s", i)
	}
	slices.SortFunc(ids, func(a, b string) int { return cmp.Compare(evidence.Hash(a), evidence.Hash(b)) })
	var sessions model.Sessions
	for i, id := range ids {
		switch {
		case i%8 == 0:
			sessions = append(sessions, growing(id, 400_000, 6))
		case i < len(ids)/2:
			sessions = append(sessions, growing(id, 110_000, 100))
		default:
			sessions = append(sessions, growing(id, 110_000, 0))
		}
	}
	l := leverNamed(t, adviseOn(t, sessions, advise.Options{}), "compact-earlier")
	if *l.Tried[0].SavingPct+*l.Tried[0].LeastPct <= *l.Tried[1].SavingPct+*l.Tried[1].LeastPct ||
		l.Settings["compact_above"] != "120000" || !l.Recommended {
		t.Errorf("%+v", l)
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
		if other := leverNamed(t, a, "newer-models"); other.Evidence != report.NeedsLiveRuns || other.Forecast.Basis != report.BasisPublished {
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
	a := adviseOn(t, sessions, advise.Options{Options: replay.Options{Workers: 1, Since: 1}, SlowTiers: true})
	if got := a.Spend.KnownUSD.Decimal().StringFixed(4); got != "4231.2443" {
		t.Errorf("the bill is %s", got)
	}
	// The real compactions restart at a median 52k and 23k, before what is read again.
	if s := leverNamed(t, a, "compact-earlier").Settings; s["compaction.restart_tokens.anthropic"] != "59700" || s["compaction.restart_tokens.openai"] != "30000" {
		t.Errorf("compaction has %v", s)
	}

	if len(a.Faults) > 0 {
		t.Errorf("faults are found where the cache works: %+v", a.Faults)
	}
	if l := leverNamed(t, a, "long-lifetime.anthropic"); l.SavingUSD.Decimal().StringFixed(0) != "61" {
		t.Errorf("an hour for main threads: %+v", l)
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
			if c.SavingUSD != l.SavingUSD || c.Sessions != l.Sessions || *c.CIPct != *l.CIPct || !reflect.DeepEqual(c.Forecast, l.Forecast) {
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
		if again := adviseOn(t, sessions, advise.Options{Options: replay.Options{Workers: 3, Since: 1}, SlowTiers: true}); again.SHA256 != a.SHA256 {
			t.Error("the advice differs")
		}
	})
}
