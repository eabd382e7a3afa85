package live_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/shopspring/decimal"

	"github.com/replay/replay/model"
	"github.com/replay/replay/model/policy"
	"github.com/replay/replay/model/report"
	"github.com/replay/replay/pricebook"
	rt "github.com/replay/replay/replay/internal/replaytest"
	"github.com/replay/replay/replay/live"
)

func plan(t *testing.T, opts live.PlanOptions) *report.Plan {
	t.Helper()
	if opts.Tasks == nil {
		opts.Tasks = []report.Task{{ID: "a", Critical: new(true)}, {ID: "b"}}
	}
	p, err := live.Plan(t.Context(), opts)
	if err != nil {
		t.Fatal(err)
	}
	return stored(t, p)
}

func TestScheduleShufflesArmsWithinEachRepeat(t *testing.T) {
	p := plan(t, live.PlanOptions{Repeats: 200, Seed: 1})
	want(t, "runs", len(p.Schedule), 2*4*200*2)
	first := map[string]int{}
	for block := range slices.Chunk(p.Schedule, 4) {
		first[block[0].Arm]++
		for _, slot := range block {
			slot.Arm = block[0].Arm
			want(t, "a run's block", slot, block[0])
		}
	}
	for _, arm := range []string{report.FixedStrong, report.FixedBalanced, report.EffortOnly, subject} {
		if n := first[arm]; n < 160 || n > 240 {
			t.Errorf("%s goes first in %d of 800 blocks, want about 200", arm, n)
		}
	}
	want(t, "with the same seed", plan(t, live.PlanOptions{Repeats: 200, Seed: 1}).SHA256, p.SHA256)
	want(t, "with another seed", slices.Equal(plan(t, live.PlanOptions{Repeats: 200, Seed: 2}).Schedule, p.Schedule), false)
	alone := plan(t, live.PlanOptions{Repeats: 200, Seed: 1, Tasks: []report.Task{{ID: "b"}}})
	want(t, "without the other task", slices.Equal(alone.Schedule, p.Schedule[1600:]), true)
}

func TestTasksNeeded(t *testing.T) {
	for _, test := range []struct {
		margin, disagree float64
		want             int
	}{
		{-5, 10, 314}, // (1.96 + 0.8416)² × 0.1 / 0.05²
		{-10, 10, 79},
		{-5, 20, 628},
		{-5, 1, 74}, // with 73 that all agree, the bound is 1.96² / (73 + 1.96²) = 5.00%
	} {
		want(t, fmt.Sprint(test), *plan(t, live.PlanOptions{MarginPP: &test.margin, DisagreePct: test.disagree}).TasksNeeded, test.want)
	}
	want(t, "with no margin", plan(t, live.PlanOptions{MarginPP: new(0.0)}).TasksNeeded, nil)
}

func TestPlanRefusesBadTerms(t *testing.T) {
	one := []report.Task{{ID: "a"}}
	for message, opts := range map[string]live.PlanOptions{
		"no task":                    {},
		`"a" has no name of its own`: {Tasks: slices.Repeat(one, 2)},
		"a margin of 5 points":       {Tasks: one, MarginPP: new(5.0)},
		`did you mean "warm"`:        {Tasks: one, Caches: []string{"worm"}},
		`did you mean "revision"`:    {Tasks: one, Frozen: map[string]string{"revison": "abc"}},
		"the limit of 200,000 runs":  {Tasks: one, Repeats: 1 << 30},
		`did you mean "per-call"`:    {Tasks: one, Arms: []string{"percall"}},
		"its own baseline":           {Tasks: one, Baselines: []string{"v1.1"}},
	} {
		_, err := live.Plan(t.Context(), opts)
		wantError(t, err, message)
	}
}

// fill gives a plan's table with every run accepted, but for the arm's on task a.
func fill(p *report.Plan) string {
	table := "task,arm,repeat,cache,accepted,cost_usd,critical\n"
	for _, s := range p.Schedule {
		table += fmt.Sprintf("%s,%s,%d,%s,%t,1,\n", s.Task, s.Arm, s.Repeat, s.Cache, s.Task != "a" || s.Arm != p.Subject)
	}
	return table
}

func TestVerdictTakesItsTermsFromThePlan(t *testing.T) {
	tuned, err := policy.Builtin("v1.0")
	if err != nil {
		t.Fatal(err)
	}
	if err := tuned.Set("base_effort", "medium"); err != nil {
		t.Fatal(err)
	}
	p := plan(t, live.PlanOptions{Policies: []policy.Policy{tuned}, MarginPP: new(-3.0), Seed: 7})
	v := judge(t, fill(p), live.Options{Plan: p, Traces: model.Sessions{}})
	want(t, "terms", fmt.Sprint(v.Arm, " ", v.MarginPP, v.Provenance.Seed, " ", v.PlanSHA256), "v1.0 -3 7 "+p.SHA256)
	want(t, "policy", report.Digest(v.Provenance.Policies[0].Keys), report.Digest(p.Provenance.Policies[0].Keys))
	want(t, "critical", v.Comparisons[0].Criteria[2].Outcome, report.Failed)
}

func TestVerdictRefusesWhatThePlanDidNotSay(t *testing.T) {
	p := plan(t, live.PlanOptions{})
	table := fill(p)
	refused := func(table string, opts live.Options, message string) {
		t.Helper()
		opts.Plan = p
		_, err := tryJudge(t, table, opts)
		wantError(t, err, message)
	}
	refused(table, live.Options{MarginPP: new(-10.0)}, "the plan froze a margin of -5 points, not -10")
	refused(strings.Replace(table, "b,v1.1,2,warm,true,1,\n", "", 1), live.Options{},
		`runs.csv: 1 of the plan's 48 runs are missing, first task "b", arm "v1.1", repeat 2, warm`)
	refused(table+"c,v1.1,1,cold,true,1,\n", live.Options{}, `runs.csv, row 50: the plan has no run with task "c"`)
	refused(strings.Replace(table, ",\n", ",no\n", 1), live.Options{}, `column critical: the plan says otherwise of task "a"`)

	other, err := policy.Builtin("v1.0")
	if err != nil {
		t.Fatal(err)
	}
	refused(table, live.Options{Policy: &other}, "the policy is not v1.1 as the plan froze it")

	priced := live.Options{Traces: model.Sessions{}}
	if priced.Book, err = pricebook.Builtin().Scale(model.JevModel, decimal.NewFromInt(2)); err != nil {
		t.Fatal(err)
	}
	refused(table, priced, "the rates of "+model.JevModel+" are not those that the plan froze")
	priced.Book, priced.Assumptions = nil, new(policy.DefaultAssumptions())
	priced.Assumptions.JevTokens++
	refused(table, priced, "the assumptions are not those that the plan froze")

	p.MarginPP = -10
	refused(table, live.Options{}, "the plan is not intact")
}

func TestPlanChoosesArmsAndBaselines(t *testing.T) {
	for terms, opts := range map[string]live.PlanOptions{
		"v1.1 [fixed-strong fixed-balanced] [fixed-strong fixed-balanced effort-only v1.1 fixed-cheap per-call] 3 [cold warm]": {Arms: []string{"fixed-cheap", "per-call", "v1.1"}},
		"v1.1 [per-call] [fixed-strong fixed-balanced effort-only v1.1 per-call] 3 [cold warm]":                                {Baselines: []string{"per-call"}},
		"fixed-balanced [fixed-strong] [fixed-strong fixed-balanced v1.1] 1 [cold]":                                            {Preset: live.PresetCalibration},
		"fixed-balanced [fixed-strong] [fixed-strong fixed-balanced v1.1] 2 [warm]":                                            {Preset: live.PresetCalibration, Arms: []string{"v1.1"}, Repeats: 2, Caches: []string{"warm"}},
	} {
		p := plan(t, opts)
		want(t, "terms", fmt.Sprint(p.Subject, " ", p.Baselines, p.Arms, p.Repeats, p.Caches), terms)
	}
}

func TestAPlanFixesItsBaselines(t *testing.T) {
	p := plan(t, live.PlanOptions{Baselines: []string{report.FixedCheap, report.EffortOnly}})
	for _, given := range [][]string{nil, {report.EffortOnly, report.FixedCheap}} {
		v := judge(t, fill(p), live.Options{Plan: p, Baselines: given})
		want(t, "baselines", fmt.Sprint(len(v.Comparisons), v.Comparisons[0].Baseline, v.Comparisons[1].Baseline), "2fixed-cheapeffort-only")
	}
	for _, given := range [][]string{{report.FixedCheap}, {report.FixedCheap, report.FixedStrong}} {
		_, err := tryJudge(t, fill(p), live.Options{Plan: p, Baselines: given})
		wantError(t, err, "the plan froze the baselines fixed-cheap, effort-only")
	}
	v := judge(t, fill(p), live.Options{Plan: p, Arm: report.EffortOnly})
	want(t, "another arm", len(v.Comparisons) == 1 && note(v.Notes, "other-arm") != "", true)
}

// A plan of an earlier release lacks the keys that came later, and names no baselines.
func TestAPlanThatLacksNewerKeysStillMatchesItsPolicy(t *testing.T) {
	p := plan(t, live.PlanOptions{})
	delete(p.Provenance.Policies[0].Keys, "max_switches")
	delete(p.Provenance.Assumptions, "jev_tokens")
	p.Provenance.PoliciesSHA256, p.Provenance.AssumptionsSHA256 = report.Digest(p.Provenance.Policies), report.Digest(p.Provenance.Assumptions)
	p.Baselines = nil
	opts := live.Options{Plan: stored(t, p), Policy: new(rt.Policy(subject)), Traces: model.Sessions{}, Baselines: []string{report.EffortOnly}}
	want(t, "baseline", judge(t, fill(p), opts).Comparisons[0].Baseline, report.EffortOnly)

	opts.Policy = new(rt.Policy(subject, "max_switches=2"))
	_, err := tryJudge(t, fill(p), opts)
	wantError(t, err, "the policy is not v1.1 as the plan froze it")
}
