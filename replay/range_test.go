package replay_test

import (
	"encoding/csv"
	"math"
	"os"
	"slices"
	"strconv"
	"testing"
	"time"

	"github.com/replay/replay/model"
	"github.com/replay/replay/model/policy"
	"github.com/replay/replay/replay"
	"github.com/replay/replay/replay/compare"
	rt "github.com/replay/replay/replay/internal/replaytest"
	"github.com/replay/replay/replay/internal/tally"
)

func TestAColdStartLosesTheSharedPrefixOnOtherModelsOnly(t *testing.T) {
	session := rt.Session("s", rt.Call(rt.Opus, 0, 20_000, 5000, 0))
	// Sonnet would write the 20k at 3.75, and not read them at 0.30.
	for kind, want := range map[replay.Kind]string{replay.FixedBalanced: "0.069", replay.FixedStrong: "0"} {
		bill := billOf(t, freeJev(), kind.Under(rt.RoundPolicy()), session)
		if got := bill.Range[tally.ColdStart]; got != rt.USD(want) {
			t.Errorf("a cold start adds %s to arm %d, want %s", got, kind, want)
		}
	}
}

func TestTheRangeCoversHitsThatAreNotPromised(t *testing.T) {
	session := rt.Session("s", rt.Call(rt.Opus, 0, 0, 100_000, 0), rt.Call(rt.Opus, 0, 100_000, 0, 0))
	bill := billOf(t, sameCounts(), allOn("anthropic", "glm-4.6"), session)
	if got := bill.Range[tally.FewerHits]; got != rt.USD("0.0245") { // 50k at 0.60, not 0.11
		t.Errorf("fewer hits add %s, want 0.0245", got)
	}
}

// hardTurns has only turns whose estimated signal is strong.
func hardTurns(n int) model.Session {
	calls := make([]model.Call, n)
	for i := range calls {
		calls[i] = rt.Call(rt.Opus, 1000, 0, 0, 20_000)
	}
	return rt.Session("s", calls...)
}

func TestAWrongSignalIsJudgedAgainstTheTrueOne(t *testing.T) {
	arm := replay.Gate.Under(rt.RoundPolicy("upgrade=always", "downgrade=always", "cooldown_turns=0", "lock_after_turns=0"))
	right := billOf(t, freeJev(), arm, hardTurns(1000))
	wrong := billOf(t, freeJev("signal_error=0.2"), arm, hardTurns(1000))
	if right.Underserved != 0 || wrong.Underserved < 160 || wrong.Underserved > 240 {
		t.Errorf("%d and %d of 1000 turns are underserved, want none and about 200", right.Underserved, wrong.Underserved)
	}
	// Each wrong turn goes to Sonnet, which costs 0.202 less.
	want := rt.USD("-0.202").Times(wrong.Underserved)
	if got := right.Range[tally.WrongClassifier]; got != want || right.Known.Add(got) != wrong.Known {
		t.Errorf("a wrong classifier adds %s, want %s", got, want)
	}
}

func TestPartlyLoggedOutputIsEstimatedApartFromTheBound(t *testing.T) {
	partial := func(c *model.Call) { c.OutputPartial, c.LatencyMS = true, model.CountOf(600_000) }
	// The call ran for ten minutes, but the next prompt has room for only 1,000 tokens of its output.
	session := rt.Session("s", rt.Call(rt.Opus, 0, 0, 10_000, 4, partial), rt.Call(rt.Opus, 0, 10_000, 1000, 0, rt.SameTurn, rt.After(601*time.Second)))
	recorded := billOf(t, freeJev(), replay.Repriced.Under(rt.RoundPolicy()), session)
	moved := billOf(t, freeJev(), replay.FixedCheap.Under(rt.RoundPolicy()), session)
	if recorded.Known != rt.USD("0.07385") || recorded.EstimatedCalls != 1 || recorded.HiddenMost != rt.USD("0.0249") {
		t.Errorf("the bound is %s with %d calls estimated, and at most %s more", recorded.Known, recorded.EstimatedCalls, recorded.HiddenMost)
	}
	if recorded.HiddenLikely.Sign() <= 0 || recorded.HiddenMost.Less(recorded.HiddenLikely) || moved.HiddenLikely.Times(5) != recorded.HiddenLikely {
		t.Errorf("the estimate adds %s on Opus and %s on Haiku, whose rate is a fifth", recorded.HiddenLikely, moved.HiddenLikely)
	}
}

// A liveRun is the rows of one strategy in some sessions of a published live router's runs.
type liveRun struct {
	file, strategy string
	sessions       []string
}

// replay serves the always-Opus run of the same sessions on the models that the strategy chose.
// It gives the real bill, and the replay's.
func (r liveRun) replay(t *testing.T) (billed float64, bill replay.Bill) {
	billed, sessions, opts, arm := r.read(t)
	for _, s := range sessions {
		bill.Add(new(billOf(t, opts, arm, s)))
	}
	return billed, bill
}

func (r liveRun) read(t *testing.T) (billed float64, sessions model.Sessions, opts replay.Options, arm replay.Arm) {
	const strategy, session, name, usd, firstCount = 0, 1, 4, 5, 6
	file := rt.Must(os.Open(rt.DataPath(t, "live-router/"+r.file)))
	defer file.Close()
	rows := map[string][][]string{}
	for _, row := range rt.Must(csv.NewReader(file).ReadAll()) {
		if slices.Contains(r.sessions, row[session]) {
			rows[row[strategy]] = append(rows[row[strategy]], row)
		}
	}
	ladder := []string{"claude-haiku-5-5", "claude-sonnet-5-5", "claude-opus-5-5"}
	calls := map[string][]model.Call{}
	for i, row := range rows["opus"] {
		live := rows[r.strategy][i]
		count := func(n int) int64 { return rt.Must(strconv.ParseInt(row[firstCount+n], 10, 64)) }
		tier := model.Fast + model.Tier(slices.Index(ladder, live[name]))
		calls[row[session]] = append(calls[row[session]], rt.Call(row[name], count(0), count(1), count(2), count(3), rt.Demand(tier)))
		billed += rt.Must(strconv.ParseFloat(live[usd], 64))
	}
	sonnetRead := map[string]string{"short.csv": "0.2", "long.csv": "0.1"}[r.file]
	opts = withPrices(freeJev("unsplit_writes=long"), "model,input,cache_read,cache_write,cache_write_long,output\n"+
		"claude-opus-5-5,4,0.2,8,8,20\nclaude-sonnet-5-5,2,"+sonnetRead+",4,4,10\nclaude-haiku-5-5,0.1,0.01,0.2,0.2,0.5")
	arm = replay.Gate.Under(rt.Policy("v1.1", "effort=off", "tiers.anthropic.balanced="+ladder[1], "tiers.anthropic.strong="+ladder[2]))
	for id := range calls {
		sessions = append(sessions, rt.Session(id, calls[id]...))
	}
	return billed, sessions, opts, arm
}

func TestLikeForLikeLiveRunsAreWithinSixPercentAndTheForecastsRange(t *testing.T) {
	short, fourth := []string{"0", "1", "2"}, []string{"4"}
	for _, run := range []liveRun{
		{"short.csv", "sticky", short}, {"short.csv", "free", short},
		{"long.csv", "sticky", fourth}, {"long.csv", "free", fourth}, {"long.csv", "lean", fourth},
	} {
		billed, bill := run.replay(t)
		if ratio := billed / bill.Known.Float(); math.Abs(ratio-1) > 0.06 {
			t.Errorf("%v: the bill is %.3f times the replay", run, ratio)
		}
		_, sessions, opts, arm := run.read(t)
		f := rt.Must(compare.Run(t.Context(), sessions, compare.Options{Options: opts, Policies: []policy.Policy{arm.Policy}})).Arm(arm.Name).Forecast
		if t.Logf("%v: billed %.3f, forecast %s (%s to %s)", run, billed, f.USD, f.LowUSD, f.HighUSD); billed < f.LowUSD.Float() || billed > f.HighUSD.Float() {
			t.Error("the bill is outside the forecast's range")
		}
	}
}

// In session 3 only the always-Opus run began warm, and the other bills were nearly twice the
// replay. The sticky run also wrote a fifth more, which no replay of the same work can show,
// and is allowed the 6% that the like-for-like runs are.
func TestTheRangeReachesTheLiveRunsThatBeganCold(t *testing.T) {
	var allBilled, allCold float64
	for strategy, allowed := range map[string]float64{"sticky": 1.06, "free": 1, "lean": 1, "sonnet": 1} {
		billed, bill := liveRun{"long.csv", strategy, []string{"3"}}.replay(t)
		cold := bill.Known.Add(bill.Range[tally.ColdStart]).Float()
		if billed < 1.75*bill.Known.Float() || billed > allowed*cold {
			t.Errorf("%s was billed %.4f; the replay is %s, and %.4f from a cold start", strategy, billed, bill.Known, cold)
		}
		allBilled, allCold = allBilled+billed, allCold+cold
	}
	if allBilled > allCold {
		t.Errorf("the four were billed %.4f, and the range ends at %.4f", allBilled, allCold)
	}
}
