package replay_test

import (
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/replay/replay/model"
	"github.com/replay/replay/replay"
	rt "github.com/replay/replay/replay/internal/replaytest"
)

// threeTurns begin on a Tuesday at 9:00 UTC, 9:01 and 9:21, and cost 0.625 and then 0.2375 as recorded.
func threeTurns() model.Session {
	billing := func(c *model.Call) { c.Labels = model.Labels{{Name: "project", Value: "billing"}} }
	return rt.Session("s",
		rt.Call(rt.Opus, 0, 0, 100_000, 0, rt.Jev(model.Strong, 0.9)),
		rt.Call(rt.Opus, 0, 100_000, 30_000, 0, rt.Jev(model.Fast, 0.1), billing),
		rt.Call(rt.Opus, 0, 0, 140_000, 0, rt.Jev(model.Balanced, 0.5), rt.After(21*time.Minute)))
}

func TestWhatAConditionSees(t *testing.T) {
	for when, want := range map[string]string{
		`thread == "main"`:     "yyy",
		`turn == 2`:            "-y-",
		`context > params.big`: "-yy",
		`idle == 1200`:         "--y",
		`provider == "anthropic" && tier == "strong"`:    "y-y", // the second turn finds the thread on fast, and leaves it as recorded
		`model == "claude-opus-4-6" && turn > 1`:         "-y-",
		`signal.tier == "fast" && signal.confidence > 0`: "-y-",
		`spent > 0.86 && spent < 0.87`:                   "--y",
		`hour == 18 && weekday == "tuesday"`:             "yyy",
		`labels.project == "billing"`:                    "-y-",
		`labels.team == "search"`:                        "---",
	} {
		opts := freeJev()
		opts.Zone = time.FixedZone("Tokyo", 9*60*60)
		arm := asRecorded("params.big=100k", "rules=[{name: 'yes', when: '"+when+"', tier: fast}]")
		_, items := serve(t, opts, arm, threeTurns())
		got := ""
		for _, item := range items {
			got += map[string]string{"yes": "y", "": "-"}[item.Reason]
		}
		if got != want {
			t.Errorf("%s holds on turns %s, want %s", when, got, want)
		}
	}
}

func TestWhatARuleDecides(t *testing.T) {
	following := []string{"upgrade=always", "downgrade=always", "cooldown_turns=0", "effort=off"}
	for rules, want := range map[string][]string{
		"":                                  {"opus high jev", "haiku  jev", "sonnet high jev"},
		"{when: turn == 2, hold: true}":     {"opus high jev", "opus high rule-1", "sonnet high jev"},
		"{when: turn == 2, tier: balanced}": {"opus high jev", "sonnet high rule-1", "sonnet high jev"},
		"{when: turn == 3, effort: low}":    {"opus high jev", "haiku  jev", "sonnet low rule-1"},
		"{when: turn == 1, model: claude-fable-5}":                                              {"fable high rule-1", "haiku  jev", "sonnet high jev"},
		"{when: turn > 2, tier: fast}, {when: turn > 1, tier: strong, effort: max, name: late}": {"opus high jev", "opus max late", "haiku  rule-1"},
	} {
		_, items := serve(t, freeJev(), replay.Gate.Under(rt.RoundPolicy(append(following, "rules=["+rules+"]")...)), threeTurns())
		var got []string
		for _, item := range items {
			got = append(got, strings.Split(item.Model, "-")[1]+" "+item.Effort.String()+" "+item.Reason)
		}
		if !slices.Equal(got, want) {
			t.Errorf("%s gives %q, want %q", rules, got, want)
		}
	}
}

func TestARuleHoldsForItsWholeTurnAndInSubagents(t *testing.T) {
	session := rt.Session("s", rt.Call(rt.Opus, 100_000, 0, 0, 0),
		rt.Call(rt.Opus, 100_000, 0, 0, 0, inSubagent), rt.Call(rt.Opus, 150_000, 0, 0, 0, inSubagent, rt.SameTurn))
	arm, _ := serve(t, replay.Options{}, asRecorded(`rules=[{when: 'thread != "main" && context <= 100000', tier: fast}]`), session)
	wantCost(t, arm, "0.75")
	if arm.Reasons["rule-1"] != 1 {
		t.Errorf("the reasons are %v, want one turn of rule-1", arm.Reasons)
	}
}

func TestARuleCanCompactOnceTheCacheIsCold(t *testing.T) {
	// The summary takes the 140k as input, for 0.8425, and the restart writes 60k.
	arm, _ := serve(t, freeJev(), asRecorded("rules=[{when: idle > 300, compact: true}]"), threeTurns())
	wantCost(t, arm, "2.08")
}

func TestJevIsPaidOnlyWhereTheSignalIsRead(t *testing.T) {
	session := threeTurns()
	for i := range session.Calls {
		session.Calls[i].Jev = nil
	}
	for _, c := range []struct {
		routing, when string
		want          int64
	}{
		{"off", "turn > 1", 0},
		{"off", `turn > 1 && signal.tier == "fast"`, 2},
		{"gate", "turn > 1", 1},
		{"gate", `signal.tier == "long"`, 3}, // the rule and the gate share one request
	} {
		p := rt.RoundPolicy("routing="+c.routing, "cooldown_turns=0", "rules=[{when: '"+c.when+"', tier: strong}]")
		if arm, _ := serve(t, replay.Options{}, replay.Gate.Under(p), session); arm.JevCalls != c.want {
			t.Errorf("with routing=%s, %s pays for %d requests, want %d", c.routing, c.when, arm.JevCalls, c.want)
		}
	}
}

func TestTheUnderservedShareIsOfAllTheCallsThatAGateCouldRoute(t *testing.T) {
	arm, _ := serve(t, freeJev(), asRecorded("rules=[{when: turn == 1, tier: fast}]"), threeTurns())
	if share := arm.UnderservedPct; share == nil || *share != 33.33 {
		t.Errorf("one of three calls is underserved, and the share is %v", share)
	}
}

func TestARuleThatNeverHeldIsNoted(t *testing.T) {
	for when, want := range map[string]bool{"turn > 2": false, "turn > 3": true} {
		if got := hasNote(t, asRecorded("rules=[{when: "+when+", tier: fast}]"), "idle-rule", threeTurns()); got != want {
			t.Errorf("for %s the note is there: %v", when, got)
		}
	}
}

func TestAConditionThatFailsNamesItsRuleAndSession(t *testing.T) {
	arm := asRecorded("rules=[{when: int(labels.project) > 3, tier: fast}]")
	_, err := replay.Run(t.Context(), model.Sessions{threeTurns()}, replay.Options{}, []replay.Arm{arm}, nil)
	if err == nil || !strings.Contains(err.Error(), `session "s": rule rule-1`) {
		t.Errorf("got %v", err)
	}
}
