package live_test

import (
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/replay/replay/model"
	"github.com/replay/replay/model/report"
	"github.com/replay/replay/replay/live"
)

func TestAmpleCleanExperimentEarnsAClaim(t *testing.T) {
	v := newTrial(120).judge(t, live.Options{})
	want(t, "claim", v.Claim, report.ClaimSavings)
	want(t, "outcome", v.Outcome, report.Passed)
	strong, balanced := v.Comparisons[0], v.Comparisons[1]
	want(t, "saving against strong", *strong.Cost.SavingPct, 80)
	want(t, "saving against balanced", *balanced.Cost.SavingPct, 66.67)
	want(t, "the arm's cost", strong.ArmRuns.USD.String(), "480") // 40 × ($2 + $4 + $6)
	want(t, "per accepted task", strong.Cost.BaselinePerAcceptedUSD.String(), "20")
	want(t, "interval", *strong.Acceptance.CIPP, [2]float64{-3.1, 3.1}) // 3.8415 / (120 + 3.8415)
}

func TestSixPassingTasksProveNothing(t *testing.T) {
	v := newTrial(6).judge(t, live.Options{})
	want(t, "claim", v.Claim, report.ClaimNone)
	want(t, "outcome", v.Outcome, report.Lacking)
	want(t, "unmet", unmet(v.Comparisons[0]), "acceptance lacks-evidence: with 6 tasks the difference could be as low as -39.03 points, and the margin is -5\n"+
		"cost lacks-evidence: an interval of the saving takes 10 tasks, not 6")
}

func TestRepeatsAreNotTasks(t *testing.T) {
	x := newTrial(120)
	for i := range x.rows {
		x.rows[i].task, x.rows[i].critical = fmt.Sprint("t", i/3%6), "no"
	}
	v := x.judge(t, live.Options{})
	want(t, "claim", v.Claim, report.ClaimNone)
	want(t, "lower bound", v.Comparisons[0].Acceptance.CIPP[0], -39.03)
}

// Rows and sessions 0, 3, 6 ... are the subject's, and 2, 5, 8 ... fixed-strong's.
func TestOneFlawSpoilsTheClaim(t *testing.T) {
	eachOwn := func(x *trial, edit func(i int, r *row)) {
		for i := 0; i < len(x.rows); i += 3 {
			edit(i/3, &x.rows[i])
		}
	}
	for name, test := range map[string]struct {
		bend func(x *trial)
		want string
	}{
		"a run with no cost": {func(x *trial) { x.rows[5].session = "" }, "cost lacks-evidence: the cost of 1 run is UNKNOWN"},
		"an unpriced model":  {func(x *trial) { x.sessions[5].Calls[1].Model = "mystery" }, "cost lacks-evidence: the cost of 1 run is UNKNOWN"},
		"a partial output":   {func(x *trial) { x.sessions[3].Calls[1].OutputPartial = true }, "cost lacks-evidence: the cost of 1 run is UNKNOWN"},
		"a dearer arm":       {func(x *trial) { eachOwn(x, func(_ int, r *row) { r.cost = "25" }) }, "cost failed: the arm cost 25% more"},
		"a doubtful saving":  {func(x *trial) { x.rows[3].cost = "2000" }, "cost lacks-evidence: the saving could be as low as"},
		"a critical loss":    {func(x *trial) { x.rows[0].accepted = false }, "critical failed: the arm was accepted less often on critical task t000"},
		"a loss at the margin": {
			func(x *trial) { eachOwn(x, func(i int, r *row) { r.accepted = i%20 != 1 }) },
			"acceptance failed: acceptance is 5 points lower",
		},
		"a loss within it": {
			func(x *trial) { eachOwn(x, func(i int, r *row) { r.accepted = i%30 != 1 }) },
			"acceptance lacks-evidence: with 180 tasks the difference could be as low as -7.08 points", // Wilson's bound for 6 of 180
		},
		"a dropped run":  {func(x *trial) { x.rows = slices.Delete(x.rows, 3, 4) }, "acceptance lacks-evidence: the two arms were not run alike on task t001"},
		"a warmer cache": {func(x *trial) { x.rows[3].cache, x.rows[5].cache = "warm", "cold" }, "acceptance lacks-evidence: the two arms were not run alike on task t001"},
		"nothing said of critical tasks": {
			func(x *trial) {
				for i := range x.rows {
					x.rows[i].critical = ""
				}
			},
			"critical lacks-evidence: the runs do not say",
		},
		"no traces": {
			func(x *trial) {
				for i := range x.rows {
					x.rows[i].cost = fmt.Sprint(1 + i%3)
				}
				x.sessions = nil
			},
			"conduct lacks-evidence: no traces were given",
		},
		"an untraced run":  {func(x *trial) { x.rows[3].cost, x.rows[3].session = "1", "lost" }, "conduct lacks-evidence: the traces hold 179 of the arm's 180 runs"},
		"a change in loop": {func(x *trial) { x.sessions[3].Calls[1].Model = sonnet }, "conduct failed: the arm's traces show 1 model change inside a tool loop"},
		"a change on retry": {
			func(x *trial) { x.sessions[3].Calls[1].Model, x.sessions[3].Calls[1].Kind = sonnet, model.Retry },
			"conduct failed: the arm's traces show 1 model change on a retry",
		},
		"a stale effort": {
			func(x *trial) {
				for i := range 2 {
					c := &x.sessions[3].Calls[i]
					c.Model, c.Effort, c.Compacted = opus, model.Low, i == 1
				}
				summary := x.sessions[3].Calls[0]
				summary.Kind = model.Side
				x.sessions[3].Calls = slices.Insert(x.sessions[3].Calls, 1, summary)
			},
			"conduct failed: the arm's traces show 1 stale effort after a compaction",
		},
		"a silent fallback": {
			func(x *trial) { x.sessions[3].Calls[0].Jev = &model.Signal{Tokens: model.CountOf(100)} },
			"conduct failed: the arm's traces show 1 fallback with no stated reason",
		},
		"generated traces": {
			func(x *trial) {
				x.sessions[3].Calls[0].Labels = model.Labels{{Name: model.SourceLabel, Value: model.Synthetic}}
			},
			"conduct lacks-evidence: the arm's traces hold 1 synthetic session",
		},
		"no turns": {
			func(x *trial) { x.sessions[3].Calls[0].Turn, x.sessions[3].Calls[1].Turn = "", "" },
			"conduct lacks-evidence: the arm's traces hold calls with no turn",
		},
	} {
		t.Run(name, func(t *testing.T) {
			x := newTrial(180)
			test.bend(x)
			v := x.judge(t, live.Options{Baselines: []string{report.FixedStrong}})
			want(t, "claim", v.Claim, report.ClaimNone)
			want(t, "whether it failed", v.Outcome == report.Failed, strings.Contains(test.want, " failed:"))
			if got := unmet(v.Comparisons[0]); !strings.HasPrefix(got, test.want) || strings.Contains(got, "\n") {
				t.Errorf("unmet criteria:\n%s\nwant only:\n%s", got, test.want)
			}
		})
	}
}

func TestUnknownCostGivesNoSaving(t *testing.T) {
	x := newTrial(12)
	x.rows[0].session = ""
	v := x.judge(t, live.Options{})
	c := v.Comparisons[0]
	if c.Cost.SavingPct != nil || c.Cost.CIPct != nil || c.ArmRuns.USD != nil || c.Cost.ArmPerAcceptedUSD != nil {
		t.Errorf("an UNKNOWN cost left figures standing: %+v", c.Contrast)
	}
	want(t, "known cost", c.ArmRuns.KnownUSD.String(), "46")
	want(t, "priced tasks", c.Cost.PricedTasks, 11)
	want(t, "their saving", *c.Cost.PricedSavingPct, 78.1) // $46 against $210
	want(t, "note", note(v.Notes, "no-cost"), "The cost of 1 run is UNKNOWN, for want of a cost_usd or a session. See: t000.")
}

func TestOnlyTheArmsConductCounts(t *testing.T) {
	x := newTrial(120)
	x.sessions[2].Calls[1].Model = haiku
	x.sessions = append(x.sessions, model.Session{ID: "unrelated", Calls: []model.Call{call(0, opus, 1), call(1, haiku, 1)}})
	x.sessions[0].Calls[0].Jev = &model.Signal{Failed: true, Tokens: model.CountOf(100)}
	x.sessions[3].Calls[0].Jev = &model.Signal{Tokens: model.CountOf(100)}
	x.sessions[3].Calls[0].Labels = model.Labels{{Name: "fallback_reason", Value: "timeout"}}
	v := x.judge(t, live.Options{})
	want(t, "claim", v.Claim, report.ClaimSavings)
	want(t, "fallbacks", fmt.Sprint(v.Conduct.Fallbacks), "map[jev-unavailable:1 timeout:1]")
}

func TestEachBaselineIsJudgedApart(t *testing.T) {
	x := newTrial(120)
	for i := 1; i < len(x.rows); i += 3 {
		x.rows[i].cost = "2"
	}
	v := x.judge(t, live.Options{})
	want(t, "claim", v.Claim, report.ClaimNone)
	want(t, "against strong", unmet(v.Comparisons[0]), "")
	want(t, "against balanced", unmet(v.Comparisons[1]), "cost failed: the arm cost 100% more")
	want(t, "note", strings.HasPrefix(note(v.Notes, "cost-differs"), "For 120 runs cost_usd was used"), true)
}

func TestTasksWeighAlikeAndStrataStandApart(t *testing.T) {
	v := judge(t, `task,arm,accepted,cost_usd,source,cache,hidden_tests,retries,latency_ms
a,new,yes,1,synthetic,cold,pass,0,100
a,new,yes,2,,cold,fail,3,300
a,new,no,3,,cold,50%,,200.4
a,old,no,8,,cold,,,
b,new,no,3,benchmark,warm,,,
b,old,yes,2,,warm,,,
`, live.Options{Arm: "new", Baselines: []string{"old"}})
	c := v.Comparisons[0]
	want(t, "delta", *c.Acceptance.DeltaPP, -16.67) // the mean of +2/3 and -1
	want(t, "saving", *c.Cost.SavingPct, 50)        // 2 + 3 against 8 + 2
	want(t, "per accepted", c.Cost.ArmPerAcceptedUSD.String(), "4.5")
	var strata []string
	for _, s := range c.Strata {
		strata = append(strata, fmt.Sprint(s.Value, " ", *s.Acceptance.DeltaPP, *s.Cost.SavingPct, s.Losing))
	}
	want(t, "strata", strings.Join(strata, "; "), "benchmark -100 -50 true; synthetic 66.67 75 false; cold 66.67 75 false; warm -100 -50 true")
	want(t, "measures", fmt.Sprint(v.Arms[0].Measures), "[{hidden_tests 3 0.5} {retries 2 1.5}]")
	want(t, "latency", *v.Arms[0].LatencyMS, report.Latency{Count: 3, P50: 200, P95: 300})
	want(t, "note", note(v.Notes, "accepted-but-failed"), "Hidden tests failed on 1 run marked as accepted. See: a.")
}

func TestOrderAndWorkersChangeNothing(t *testing.T) {
	x := newTrial(40)
	random := rand.New(rand.NewPCG(1, 2))
	for i := range x.rows {
		x.rows[i].accepted, x.rows[i].source = random.IntN(4) > 0, []string{"synthetic", "benchmark"}[i/3%2]
		x.sessions[i].Calls[0].Output = model.CountOf(random.Int64N(1e5))
	}
	var opts live.Options
	opts.Workers = 1
	before := x.judge(t, opts)
	random.Shuffle(len(x.rows), func(i, j int) { x.rows[i], x.rows[j] = x.rows[j], x.rows[i] })
	slices.Reverse(x.sessions)
	opts.Workers = 3
	want(t, "digest", x.judge(t, opts).SHA256, before.SHA256)
}

func TestVerifyCatchesEditsThatWereSealedAgain(t *testing.T) {
	for fault, edit := range map[string]func(v *report.Verdict){
		"claim is savings, but should be none": func(v *report.Verdict) { v.Claim = report.ClaimSavings },
		"criterion acceptance passed, but":     func(v *report.Verdict) { v.Comparisons[0].Criteria[0].Outcome = report.Passed },
		"the number of criteria":               func(v *report.Verdict) { v.Comparisons[0].Criteria = v.Comparisons[0].Criteria[2:] },
		"saving_pct is 90, but should be 80":   func(v *report.Verdict) { v.Comparisons[0].Cost.SavingPct = new(90.0) },
		"arm_runs: accepted is 6":              func(v *report.Verdict) { v.Comparisons[0].PerTask[1].ArmRuns.Accepted = 0 },
	} {
		v := newTrial(6).judge(t, live.Options{})
		edit(v)
		report.Seal(v, "test")
		if faults := strings.Join(report.Verify(v), "\n"); !strings.Contains(faults, fault) {
			t.Errorf("faults %q, want %q", faults, fault)
		}
	}
}

func TestJevAgainstOpus(t *testing.T) {
	dir := os.Getenv("REPLAY_DATA")
	if dir == "" {
		t.Skip("REPLAY_DATA is not set")
	}
	table, err := os.ReadFile(filepath.Join(dir, "jev-cascade", "runs.csv"))
	if err != nil {
		t.Fatal(err)
	}
	v := judge(t, string(table), live.Options{Arm: "typesafe/jev-1.13", Baselines: []string{"anthropic/claude-opus-5"}})
	c := v.Comparisons[0]
	want(t, "accepted", [2]int64{c.ArmRuns.Accepted, c.BaselineRuns.Accepted}, [2]int64{154, 163})
	want(t, "delta", *c.Acceptance.DeltaPP, -5)
	if saving := *c.Cost.SavingPct; saving < 98.5 || saving >= 100 {
		t.Errorf("saving %v%%, want about 99%%", saving)
	}
	want(t, "claim", v.Claim, report.ClaimNone)
	want(t, "outcome", v.Outcome, report.Failed)
}
