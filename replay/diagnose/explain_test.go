package diagnose_test

import (
	"testing"
	"time"

	"pgregory.net/rapid"

	"github.com/replay/replay/model"
	"github.com/replay/replay/model/policy"
	"github.com/replay/replay/model/report"
	"github.com/replay/replay/replay/diagnose"
	rt "github.com/replay/replay/replay/internal/replaytest"
)

func withLever(t *testing.T, lever string, calls ...model.Call) *report.Explanation {
	t.Helper()
	opts := diagnose.ExplainOptions{Session: "s", Policies: []policy.Policy{rt.Policy("as-recorded", lever)}}
	return rt.Must(diagnose.Explain(t.Context(), model.Sessions{rt.Session("s", calls...)}, opts))
}

func TestPingsBelongToTheTurnThatTheyFollow(t *testing.T) {
	e := withLever(t, "keep_alive=30m", rt.Call(rt.Opus, 0, 0, 100_000, 0), rt.Call(rt.Opus, 0, 0, 102_000, 0, rt.After(20*time.Minute)))
	// A ping comes every 4.5 minutes and reads the whole entry at $0.50 a million.
	for i, want := range []report.ExtraRequests{{Requests: 4, KnownUSD: rt.USD("0.2")}, {Requests: 6, KnownUSD: rt.USD("0.306")}} {
		if got := e.Turns[i].Arms[0].Pings; got != want {
			t.Errorf("turn %d: %+v, want %+v", i+1, got, want)
		}
	}
	if lever, recorded := e.Arms[0], e.Arms[2]; lever.KnownUSD != rt.USD("1.1935") || recorded.Name != report.Recorded || *recorded.USD != rt.USD("1.2625") {
		t.Errorf("the arms cost %+v", e.Arms)
	}
}

func TestASummaryIsPartOfTheTurnThatItOpens(t *testing.T) {
	e := withLever(t, "compact_above=120k",
		rt.Call(rt.Opus, 0, 0, 100_000, 0), rt.Call(rt.Opus, 0, 100_000, 30_000, 0), rt.Call(rt.Opus, 0, 130_000, 10_000, 0))
	// The summary reads 100k, sends 30k uncached and emits 5,700. The restart then writes 60k.
	lever, recorded := e.Turns[1].Arms[0], e.Turns[1].Arms[2]
	if lever.Summaries != (report.ExtraRequests{Requests: 1, KnownUSD: rt.USD("0.3425")}) || lever.KnownUSD != rt.USD("0.7175") || recorded.KnownUSD != rt.USD("0.2375") {
		t.Errorf("with the lever %+v, and as recorded %+v", lever, recorded)
	}
}

func TestTheTurnsAddUpToTheSession(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		sessions := rt.Random(rapid.Uint64().Draw(t, "seed"), 1)
		opts := diagnose.ExplainOptions{Session: sessions[0].ID, Policies: []policy.Policy{
			rt.Policy("v1.1", "subagents=route", "keep_alive=10m"), rt.Policy("as-recorded", "compact_above=80k"),
		}}
		e := rt.Must(diagnose.Explain(t.Context(), sessions, opts))
		calls, inTurns := e.UnroutedCalls, map[string]model.USD{}
		for _, turn := range e.Turns {
			calls += turn.Calls
			for _, arm := range turn.Arms {
				inTurns[arm.Name] = inTurns[arm.Name].Add(arm.KnownUSD)
			}
		}
		if calls != int64(len(sessions[0].Calls)) {
			t.Fatalf("%d calls are accounted for, of %d", calls, len(sessions[0].Calls))
		}
		for _, arm := range []report.ArmCost{e.Arms[1], e.Arms[3]} {
			if sum := inTurns[arm.Name]; arm.KnownUSD.Less(sum) || e.UnroutedCalls == 0 && sum != arm.KnownUSD {
				t.Fatalf("%s: the turns cost %s, and the session %s", arm.Name, sum, arm.KnownUSD)
			}
		}
	})
}
