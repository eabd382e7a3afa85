package evidence_test

import (
	"bytes"
	"encoding/json"
	"math"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/shopspring/decimal"

	"github.com/replay/replay/model"
	"github.com/replay/replay/model/policy"
	"github.com/replay/replay/model/report"
	"github.com/replay/replay/pricebook"
	"github.com/replay/replay/replay"
	"github.com/replay/replay/replay/internal/evidence"
	"github.com/replay/replay/replay/internal/evidence/calibrationtest"
	rt "github.com/replay/replay/replay/internal/replaytest"
)

var (
	round                   = []policy.Policy{rt.RoundPolicy("effort=off")}
	gate                    = replay.Gate.Under(round[0])
	strong, balanced, cheap = replay.FixedStrong.Under(round[0]), replay.FixedBalanced.Under(round[0]), replay.FixedCheap.Under(round[0])
)

// alike is a calibration on ten tasks that each replayed at $1 and cost $2. They say
// nothing of the exponent, so the curve is 2 × size^0.6 and the variance 5/18.
func alike(t *testing.T) *report.Calibration {
	return calibrate(t, sessionsOf(slices.Repeat([]float64{1}, 10)...), slices.Repeat([]float64{2}, 10))
}

func TestFixedArmsByHand(t *testing.T) {
	j := run(t, alike(t), sessionsOf(0.5, 2), replay.Options{}, balanced, strong, cheap, replay.Recorded.Under(round[0]))
	total := 2*math.Pow(0.5, 0.6) + 2*math.Pow(2, 0.6)
	reach := math.Exp(2.306004 * math.Sqrt(5.0/18*(1.0/10+1.0/2))) // Student's t at 8 degrees of freedom
	f := j.arm(0)
	near(t, "usd", f.USD.Float(), total)
	near(t, "low_usd", f.LowUSD.Float(), total/reach)
	near(t, "high_usd", f.HighUSD.Float(), total*reach)
	near(t, "calibrated_pct", f.CalibratedPct, 100)

	for arm, want := range map[int]report.Forecast{1: {CalibratedPct: 100}, 2: {UncalibratedCalls: 2}, 3: {CalibratedPct: 100}} {
		replayed := j.Brief(arm)
		want.Basis = report.BasisSameWork
		if want.USD, want.LowUSD, want.HighUSD = replayed.KnownUSD, replayed.KnownUSD, replayed.KnownUSD; *j.arm(arm) != want {
			t.Errorf("%s: got %+v, want it as replayed: %+v", replayed.Name, *j.arm(arm), want)
		}
	}
	// Sessions that are all alike add no error of sampling.
	j = run(t, alike(t), sessionsOf(1, 1), replay.Options{}, balanced, strong)
	s := j.compare(0, 1)
	near(t, "the least saving", s.CIPct[0], math.Round(1e4*(1-4*reach/(2.0*5/3)))/100)
	near(t, "the greatest saving", s.CIPct[1], math.Round(1e4*(1-4/reach/(2.0*5/3)))/100)
}

func TestAPolicyScalesOnlyTheCallsOnThePairByTheWholeSessionsFactor(t *testing.T) {
	session := rt.Session("s", sonnetUSD(0.6, rt.Demand(model.Strong)), sonnetUSD(0.3, rt.Demand(model.Balanced)), sonnetUSD(1.2, rt.Demand(model.Fast)))
	j := run(t, alike(t), model.Sessions{session}, replay.Options{}, gate)
	near(t, "usd", j.arm(0).USD.Float(), 1+0.3*2*math.Pow(2.1, -0.4)+0.4)
	near(t, "calibrated_pct", j.arm(0).CalibratedPct, 50)
	if !strings.Contains(j.note("uncalibrated"), "1 of the 2 calls that v1.1 moves") || j.note("mixed-curves") == "" {
		t.Errorf("notes: %v", j.CalibrationNotes(0))
	}
}

func TestTheCalibrationsOwnTasksAreForecastAtTheirLiveCostSubagentsIncluded(t *testing.T) {
	sessions, liveUSD := sessionsOf(1, 2, 3, 4, 5, 6, 7, 8, 9, 10), []float64{3, 4, 5, 6, 7, 8, 9, 10, 11, 12}
	for i := range sessions {
		subagent := rt.Call(rt.Haiku, 0, 0, 0, 100_000, rt.After(0))
		subagent.Thread, subagent.Turn = "explore", "1"
		sessions[i].Calls = append(sessions[i].Calls, subagent)
	}
	near(t, "usd", run(t, calibrate(t, sessions, liveUSD), sessions, replay.Options{}, balanced).arm(0).USD.Float(), 75)
}

func TestAPriceChangeMovesTheCostAndNotTheFactor(t *testing.T) {
	book := rt.Must(pricebook.Builtin().Scale(rt.Sonnet, decimal.NewFromInt(3)))
	near(t, "usd", run(t, alike(t), sessionsOf(1), replay.Options{Book: book}, balanced).arm(0).USD.Float(), 6)
}

func TestAPolicyThatWasRunLiveUsesItsOwnCurveUnderAnyName(t *testing.T) {
	// With no signal the gate stays on Opus, where the tasks replay at five thirds of Sonnet's cost.
	p := rt.RoundPolicy("effort=off", "lock_after_turns=1", "min_confidence=1", "downgrade=context", "downgrade_max_context=0", "uncertain_ceiling=strong")
	c := calibrationtest.Calibration(p, 5, p.Name)
	renamed, changed := replay.Gate.Under(p), replay.Gate.Under(p)
	renamed.Name, changed.Policy.RemainingTurns = "mine", 9
	j := run(t, c, sessionsOf(3), replay.Options{}, renamed, changed)
	near(t, "the same policy", j.arm(0).USD.Float(), c.Arms[0].Fit.Live(j.Brief(0).KnownUSD.Float()))
	near(t, "another policy", j.arm(1).USD.Float(), j.Brief(1).KnownUSD.Float())
	if j.arm(0).USD.Float() < 2*j.arm(1).USD.Float() {
		t.Errorf("the curve did not raise the cost: %+v and %+v", j.arm(0), j.arm(1))
	}
}

func TestResults(t *testing.T) {
	many := sessionsOf(slices.Repeat([]float64{1}, 50)...)
	for _, test := range []struct {
		name        string
		calibration *report.Calibration
		sessions    model.Sessions
		arm         replay.Arm
		result      report.Result
		why         string
	}{
		{"the same work", calibrationtest.Calibration(round[0], 1), many, balanced, report.Cheaper, ""},
		{"thrice the work", calibrationtest.Calibration(round[0], 3), many, balanced, report.Dearer, ""},
		{"work that about undoes the saving", calibrationtest.Calibration(round[0], 1.6), many, balanced, report.Inconclusive, "includes zero"},
		{"sessions a hundred times the tasks", alike(t), sessionsOf(slices.Repeat([]float64{100}, 50)...), balanced, report.Cheaper, ""},
		{"a saving that only extrapolation shows", calibrate(t, sessionsOf(slices.Repeat([]float64{1}, 10)...), slices.Repeat([]float64{3}, 10)),
			sessionsOf(slices.Repeat([]float64{100}, 50)...), balanced, report.Inconclusive, "far outside"},
	} {
		s := run(t, test.calibration, test.sessions, replay.Options{}, test.arm, strong).compare(0, 1)
		if s.Result != test.result || !strings.Contains(s.Why, test.why) {
			t.Errorf("%s: %s (%s), want %s (%s)", test.name, s.Result, s.Why, test.result, test.why)
		}
	}
}

func TestAnErrorThatTwoArmsShareCancels(t *testing.T) {
	j := run(t, alike(t), sessionsOf(1, 2), replay.Options{}, balanced, balanced)
	if s := j.compare(0, 1); *s.CIPct != [2]float64{} || s.Why != "both cost the same" {
		t.Errorf("got %+v, with the interval %v", s, *s.CIPct)
	}
}

func TestWarnings(t *testing.T) {
	by := func(agent string, sessions model.Sessions) model.Sessions {
		for i := range sessions {
			sessions[i].Calls[0].Labels = model.Labels{{Name: "agent", Value: agent}}
		}
		return sessions
	}
	c := calibrate(t, by("codex", sessionsOf(slices.Repeat([]float64{1}, 10)...)), slices.Repeat([]float64{2}, 10))
	quiet := run(t, c, by("codex", sessionsOf(0.4, 2.9)), replay.Options{}, balanced)
	if notes := quiet.CalibrationNotes(0); len(notes) != 1 || !strings.Contains(notes[0].Text, "10 paired live tasks, fixed-balanced cost 2.00 times") {
		t.Errorf("on sessions like the tasks: %v", notes)
	}
	j := run(t, c, by("opencode", sessionsOf(0.3, 1, 3.1)), replay.Options{Assumptions: rt.Assume("extra_work=0.5")}, balanced)
	for code, want := range map[string]string{"extrapolated": "2 sessions", "other-agent": "3 sessions", "other-assumptions": "twice"} {
		if !strings.Contains(j.note(code), want) {
			t.Errorf("note %s is %q, want one with %q", code, j.note(code), want)
		}
	}
}

func TestPartsJoinExactlyInAnyOrder(t *testing.T) {
	sessions := sessionsOf(0.1, 0.77, 1.3, 2.9, 17, 0.01)
	plan := evidence.Plan{Arms: []replay.Arm{gate, balanced, cheap}, Calibration: alike(t)}
	var parts [][]byte
	for _, part := range []model.Sessions{sessions[4:], nil, sessions[:1], sessions[1:4]} {
		j := fold(t, part, plan)
		parts = append(parts, rt.Must(evidence.Store(j.Evidence, j.table)))
	}
	found, state, err := evidence.Join(t.Context(), parts, plan, tablesOf(plan))
	if err != nil {
		t.Fatal(err)
	}
	joined, whole := job{found, state}, fold(t, sessions, plan)
	for arm := range plan.Arms {
		got, want := []any{joined.Arm(arm), joined.compare(arm, 0)}, []any{whole.Arm(arm), whole.compare(arm, 0)}
		if !reflect.DeepEqual(got, want) {
			t.Errorf("joined %s, want %s", rt.Must(json.Marshal(got)), rt.Must(json.Marshal(want)))
		}
	}

	edited := bytes.Replace(parts[0], []byte(`"Sessions":2`), []byte(`"Sessions":3`), 1)
	if _, _, err := evidence.Join(t.Context(), [][]byte{edited}, plan, tablesOf(plan)); err == nil {
		t.Error("an edited part was joined")
	}
	plan.Arms = plan.Arms[:2]
	if _, _, err := evidence.Join(t.Context(), parts, plan, tablesOf(plan)); err == nil {
		t.Error("the parts of another plan were joined")
	}
}

func TestAnEditedCalibrationIsRefusedEvenIfItIsSealedAgain(t *testing.T) {
	for want, edit := range map[string]func(*report.Calibration){
		"fit: scale":      func(c *report.Calibration) { c.Arms[0].Fit.Scale = 1 },
		"fit: variance":   func(c *report.Calibration) { c.Arms[0].Fit.Variance = 0 },
		"10 tasks":        func(c *report.Calibration) { c.Arms[0].Tasks = c.Arms[0].Tasks[1:] },
		"above zero":      func(c *report.Calibration) { c.Arms[0].Tasks[3].ReplayedUSD = model.USD{} },
		"no arm":          func(c *report.Calibration) { c.Arms = nil },
		"no policy named": func(c *report.Calibration) { c.Arms[0].Name = "mine" },
		"prices_at":       func(c *report.Calibration) { c.Provenance.PricesAt = "recorded" },
		"prices_sha256":   func(c *report.Calibration) { c.Provenance.Prices = nil },
	} {
		c := alike(t)
		edit(c)
		report.Seal(c, "test")
		if err := (evidence.Plan{Calibration: c}).CheckCalibration(); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("error %v, want one with %q", err, want)
		}
	}
}

func TestAnArmDoesNotWinBecauseOnlyItsRivalIsCalibrated(t *testing.T) {
	// At low effort Opus replays at 1.05 times Sonnet, which the calibration makes thrice as dear.
	lowEffort := replay.FixedStrong.Under(rt.RoundPolicy("base_effort=low"))
	j := run(t, calibrationtest.Calibration(round[0], 3), sessionsOf(slices.Repeat([]float64{1}, 50)...), replay.Options{}, lowEffort, balanced)
	for _, s := range []*report.ForecastSaving{j.compare(0, 1), j.compare(1, 0)} {
		if s.Result != report.Inconclusive || !strings.Contains(s.Why, "the same work is") {
			t.Errorf("%s (%s)", s.Result, s.Why)
		}
	}
}

func TestARankingSetsAsideAPolicysOwnCurve(t *testing.T) {
	j := fold(t, sessionsOf(3), evidence.Plan{Arms: []replay.Arm{gate}, Calibration: calibrationtest.Calibration(round[0], 5, round[0].Name), Ranking: true})
	near(t, "usd", j.arm(0).USD.Float(), j.Brief(0).KnownUSD.Float())
	if !strings.Contains(j.note("curve-set-aside"), "v1.1") {
		t.Errorf("notes: %v", j.CalibrationNotes(0))
	}
}

func TestRebuildsAreNotScaled(t *testing.T) {
	// On Sonnet the second call reads $0.03 as recorded, and pays $0.345 more to write it instead.
	session := rt.Session("s", rt.Call(rt.Opus, 0, 0, 100_000, 0, rt.Demand(model.Strong)), rt.Call(rt.Opus, 0, 100_000, 0, 0, rt.Demand(model.Balanced)))
	j := run(t, calibrationtest.Calibration(round[0], 3), model.Sessions{session}, replay.Options{Assumptions: rt.Assume("shared_prefix_cap=0")}, gate)
	near(t, "the same work", j.Brief(0).KnownUSD.Float(), 0.625+0.375)
	near(t, "usd", j.arm(0).USD.Float(), 0.625+3*0.03+0.345)
}

func TestALeverThatMovesSubagentsLeavesTheMainThreadAsItWas(t *testing.T) {
	subagent := sonnetUSD(0.3, func(c *model.Call) { c.Thread = "explore" })
	lever := replay.Gate.Under(rt.RoundPolicy("routing=off", "subagent_model.anthropic="+rt.Sonnet))
	j := run(t, calibrationtest.Calibration(round[0], 3), model.Sessions{rt.Session("s", sonnetUSD(3), subagent)}, replay.Options{}, lever)
	near(t, "usd", j.arm(0).USD.Float(), 5+3*0.3)
}

func TestAPolicyOfLeversAndRulesCanBeRunLive(t *testing.T) {
	const file = "extends: as-recorded\nservice_tier: batch\nrules:\n  - when: turn > 1000\n    tier: fast\n"
	p := rt.Must(policy.Read(strings.NewReader(file), "thrifty.yaml"))
	c := calibrationtest.Calibration(p, 2, p.Name)
	onSonnet := rt.Session("other", rt.Call(rt.Sonnet, 0, 0, 0, 200_000))
	// At half price the sessions replay at $2.50 and $1.50. The first cost twice Sonnet's $3.
	near(t, "usd", run(t, c, append(sessionsOf(3), onSonnet), replay.Options{}, replay.Gate.Under(p)).arm(0).USD.Float(), 6+1.5)
}
