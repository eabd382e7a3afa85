package replay_test

import (
	"encoding/csv"
	"math"
	"os"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/replay/replay/model"
	"github.com/replay/replay/replay"
	rt "github.com/replay/replay/replay/internal/replaytest"
	"github.com/replay/replay/replay/internal/tally"
)

// This file tests what the engine does where a trace lacks turns, signals or a model's price.

func withoutTurns(s model.Session) model.Session {
	for i := range s.Calls {
		s.Calls[i].Turn = ""
	}
	return s
}

func TestAnUnrecordedTurnStartsAfterAPause(t *testing.T) {
	at := func(seconds int, edits ...rt.Edit) model.Call {
		return rt.Call(rt.Opus, 100, 0, 0, 0, append(edits, rt.After(time.Duration(seconds)*time.Second))...)
	}
	retry := func(c *model.Call) { c.Kind = model.Retry }
	session := rt.Session("s", at(0), at(90), at(181), at(400, retry), at(410), at(420, rt.Jev(model.Fast, 0.1)), at(430, rt.Demand(model.Strong)))
	_, items := serve(t, replay.Options{}, replay.Gate.Under(rt.RoundPolicy()), withoutTurns(session))
	var got []bool
	for _, item := range items {
		got = append(got, item.NewTurn)
	}
	if want := []bool{true, false, true, false, false, true, true}; !slices.Equal(got, want) {
		t.Errorf("the calls that start a turn are %v, want %v", got, want)
	}
}

func TestTheRangeTriesOtherPauses(t *testing.T) {
	at := func(seconds int) model.Call {
		return rt.Call(rt.Opus, 100_000, 0, 0, 0, rt.After(time.Duration(seconds)*time.Second))
	}
	// A call costs 0.5, or 0.1 from the second turn on. That is the third call, or else the second or none.
	arm := asRecorded("rules=[{when: turn > 1, tier: fast}]")
	session := rt.Session("s", at(0), at(60), at(180))
	if bill := billOf(t, freeJev(), arm, session); bill.Range[tally.ShorterTurns].Sign() != 0 || bill.Range[tally.LongerTurns].Sign() != 0 {
		t.Errorf("recorded turns have the range %v", bill.Range)
	}
	bill := billOf(t, freeJev(), arm, withoutTurns(session))
	if bill.Known != rt.USD("1.1") || bill.Range[tally.ShorterTurns] != rt.USD("-0.4") || bill.Range[tally.LongerTurns] != rt.USD("0.4") {
		t.Errorf("estimated turns cost %s, with the range %v; want 1.1, less or more 0.4", bill.Known, bill.Range)
	}
}

// The figures are those of an independent prototype.
func TestEstimatedTurnsKeepTheVerdictOnRealCalls(t *testing.T) {
	sessions, p := rt.ReferenceSessions(t), rt.Policy("v1.1")
	for _, want := range []float64{59.8, 53.7} {
		totals := rt.Must(replay.Run(t.Context(), sessions, replay.Options{}, []replay.Arm{replay.Gate.Under(p), replay.FixedBalanced.Under(p)}, nil))
		if got := 100*totals.Arm(0).KnownUSD.Float()/totals.Arm(1).KnownUSD.Float() - 100; math.Abs(got-want) > 0.05 {
			t.Errorf("v1.1 costs %.2f%% more than fixed-balanced, want %v%%", got, want)
		}
		for _, s := range sessions {
			withoutTurns(s)
		}
	}
}

// oneTurnEach gives sessions of one short turn, which is estimated to need the fast tier.
func oneTurnEach(n int) (sessions model.Sessions) {
	for i := range n {
		sessions = append(sessions, rt.Session(strconv.Itoa(i), rt.Call(rt.Opus, 100, 0, 0, 10)))
	}
	return sessions
}

// shareBelow gives the share of such turns whose confidence is too low for a threshold.
func shareBelow(t *testing.T, sessions model.Sessions, threshold string) float64 {
	t.Helper()
	arms := []replay.Arm{replay.Gate.Under(rt.RoundPolicy("min_confidence=" + threshold))}
	arm := rt.Must(replay.Run(t.Context(), sessions, replay.Options{}, arms, nil)).Arm(0)
	return float64(arm.Reasons["low-confidence-no-downgrade"]) / float64(len(sessions))
}

func TestAnEstimatedConfidenceIsNeverBelowTheLeastRealOne(t *testing.T) {
	sessions := oneTurnEach(500)
	if least, median := shareBelow(t, sessions, "0.35"), shareBelow(t, sessions, "0.8"); least != 0 || math.Abs(median-0.5) > 0.07 {
		t.Errorf("%v of the turns are below 0.35 and %v below 0.8, want none and about half", least, median)
	}
}

func TestEstimatedConfidenceFollowsTheRealAnswers(t *testing.T) {
	rows := rt.Must(csv.NewReader(strings.NewReader(string(rt.Must(os.ReadFile(rt.DataPath(t, "live-router/jev-answers.csv")))))).ReadAll())
	column, answers, sessions := slices.Index(rows[0], "confidence"), rows[1:], oneTurnEach(5000)
	for percent := 35; percent <= 100; percent += 5 {
		threshold, below := float64(percent)/100, 0.0
		for _, row := range answers {
			if rt.Must(strconv.ParseFloat(row[column], 64)) < threshold {
				below++
			}
		}
		got, want := shareBelow(t, sessions, strconv.FormatFloat(threshold, 'f', 2, 64)), below/float64(len(answers))
		if math.Abs(got-want) > 0.03 {
			t.Errorf("%.3f of the estimates are below %v, and %.3f of the real answers", got, threshold, want)
		}
	}
}

func TestACallOnAnUnlistedModelLeavesTheRestOfItsThreadToBeReplayed(t *testing.T) {
	listed := []model.Call{rt.Call(rt.Opus, 0, 0, 100_000, 0), rt.Call(rt.Opus, 0, 100_000, 30_000, 0), rt.Call(rt.Opus, 0, 130_000, 10_000, 0)}
	for name, c := range map[string]struct {
		arm  replay.Arm
		want string
	}{
		"a rule":       {asRecorded("rules=[{when: true, model: " + rt.Sonnet + "}]"), ">= 0.594"},
		"a compaction": {asRecorded("compact_above=120k"), ">= 1.435"},
		"a fixed tier": {replay.FixedBalanced.Under(rt.RoundPolicy()), ">= 0.594"},
		"a gate":       {replay.Gate.Under(rt.RoundPolicy("downgrade=always", "effort=off")), ">= 0.198"},
	} {
		for place := range len(listed) + 1 {
			session := rt.Session("s", slices.Insert(slices.Clone(listed), place, rt.Call("local", 10, 0, 0, 5))...)
			arm, items := serve(t, freeJev(), c.arm, session)
			if wantCost(t, arm, c.want); items[place].Model != "local" || arm.UnknownCalls != 1 {
				t.Errorf("under %s, call %d is served on %s, and %d are UNKNOWN", name, place, items[place].Model, arm.UnknownCalls)
			}
		}
	}
}

func TestATurnThatOpensOnAnUnlistedModelKeepsItsSignal(t *testing.T) {
	session := rt.Session("s", rt.Call("local", 10, 0, 0, 5, rt.Demand(model.Balanced)), rt.Call(rt.Opus, 100_000, 0, 0, 0, rt.SameTurn))
	totals := rt.Must(replay.Run(t.Context(), model.Sessions{session}, freeJev(), []replay.Arm{replay.Gate.Under(rt.RoundPolicy())}, nil))
	wantCost(t, totals.Arm(0), ">= 0.3")
	if got := totals.Traces(); got.Turns != 1 || got.RoutedCalls != 1 || got.Unrouted["unlisted-model"] != 1 {
		t.Errorf("got %+v, want one turn, with one call routed and one unlisted", got)
	}
}
