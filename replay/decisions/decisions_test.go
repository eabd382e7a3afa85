package decisions_test

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/replay/replay/model/decision"
	"github.com/replay/replay/model/policy"
	"github.com/replay/replay/model/report"
	"github.com/replay/replay/replay/decisions"
	"github.com/replay/replay/scenarios/skills"
	"github.com/replay/replay/traces/routers"
)

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

func file(path string) routers.File {
	return routers.File{Name: filepath.Base(path), Data: must(os.ReadFile(path))}
}

func fixture(name string) routers.File { return file(filepath.Join("../../testdata", name)) }

// arms reads files, and puts each recording under its own policy with some keys changed.
func arms(settings string, files ...routers.File) (all []decisions.Arm) {
	for _, rec := range must(routers.Read(files...)) {
		p := must(policy.DecisionFor(&rec.Setup))
		for pair := range strings.FieldsSeq(settings) {
			key, value, _ := strings.Cut(pair, "=")
			must(0, p.Set(key, value))
		}
		all = append(all, decisions.Arm{Name: rec.Name, Recording: rec.Recording, Policy: p})
	}
	return all
}

func toyCascade() []decisions.Arm {
	return arms("first=small second=large", fixture("docs/answers.csv"))
}

func grid(specs ...string) policy.Grid { return must(policy.ParseGrid(specs)) }

// run also wants every record to pass its own check.
func run(t *testing.T, arms []decisions.Arm, opts decisions.Options) *report.Decisions {
	t.Helper()
	d, err := decisions.Run(t.Context(), arms, opts)
	if err != nil {
		t.Fatal(err)
	}
	report.Seal(d, "test")
	if faults := report.Verify(d); len(faults) > 0 {
		t.Fatal(faults)
	}
	return d
}

func expect(t *testing.T, what, want string, got ...any) {
	t.Helper()
	if text := strings.TrimSpace(fmt.Sprintln(got...)); text != want {
		t.Errorf("%s: got %s, want %s", what, text, want)
	}
}

func noted(d *report.Decisions, code string) bool {
	return slices.ContainsFunc(d.Notes, func(n report.Note) bool { return n.Code == code })
}

func ExampleRun() {
	p := must(policy.BuiltinDecision("skills-1.0"))
	d := must(decisions.Run(context.Background(), []decisions.Arm{{Name: "sample", Recording: skills.Generate(skills.Options{}), Policy: p}}, decisions.Options{}))
	fmt.Println(d.Metrics.Cases, "cases, beside the", d.Baselines[0].Name, "baseline;", d.Notes[0].Code)
	// Output: 72 cases, beside the lexical baseline; synthetic
}

func TestTokensArePricedFromTheBook(t *testing.T) {
	a := arms("", fixture("formats/recording-v1.json"))
	d := run(t, a, decisions.Options{})
	expect(t, "with a failed call", "<nil> 0.010615584 252752 true", d.Metrics.USD, d.Metrics.KnownUSD, d.Metrics.KnownInputTokens, noted(d, "unknown-cost"))

	a[0].Recording.Cases = a[0].Recording.Cases[:2]
	d = run(t, a, decisions.Options{RecordedPrices: true})
	expect(t, "without it", "0.010615584 2026-10-01", d.Metrics.USD, d.PricesAt)

	d = run(t, a, decisions.Options{PricesAt: 1})
	expect(t, "before Jev had a price", "<nil> true", d.Metrics.USD, noted(d, "unpriced"))
}

// The toy's small model is wrong at 0.55 on dev, and at 0.4 and 0.8 on test.
func TestASweepChoosesOnDevAndReportsOnTest(t *testing.T) {
	opts := decisions.Options{Grid: grid("min_confidence=0,0.5,0.6,0.65,0.9")}
	d := run(t, toyCascade(), opts)
	var frontier []bool
	for _, p := range d.Sweep.Points {
		frontier = append(frontier, p.Frontier)
	}
	c := d.Sweep.Chosen
	expect(t, "frontier", "[true true true true false]", frontier)
	// 0.6 and 0.65 tie, and 0.65 is nearer to the starting 0.7.
	expect(t, "on dev", "map[min_confidence:0.65] 3 2 0.0043 false", c.Settings, c.Dev.Correct, c.Test.Correct, c.Test.USD, d.TestSetReused)

	relabelled := toyCascade()
	for i := range relabelled[0].Recording.Cases {
		if c := &relabelled[0].Recording.Cases[i]; c.Split == decision.Test {
			c.Labels = []string{"bug"}
		}
	}
	expect(t, "whatever the test labels", "map[min_confidence:0.65]", run(t, relabelled, opts).Sweep.Chosen.Settings)

	opts.ChooseOnTest, opts.Grid = true, grid("min_confidence=0,0.5,0.9")
	d = run(t, toyCascade(), opts)
	expect(t, "on test", "map[min_confidence:0.5] true true", d.Sweep.Chosen.Settings, d.TestSetReused, noted(d, "test-set-reused"))

	opts.MaxWrongPct = new(33.0)
	d = run(t, toyCascade(), opts)
	expect(t, "within a limit that none meets", "<nil> false true", d.Sweep.Chosen, d.TestSetReused, noted(d, "no-choice"))
}

func TestAnUnknownCostIsNeverTheCheapestPoint(t *testing.T) {
	a := toyCascade()
	for _, c := range a[0].Recording.Cases {
		c.Calls[0].USD = nil // the large model's
	}
	s := run(t, a, decisions.Options{Grid: grid("min_confidence=0.6,0.9")}).Sweep
	expect(t, "sweep", "escalated true false", s.Against, s.Points[0].Frontier, s.Points[1].Frontier)
}

func TestSlipsInTheInputAreNoted(t *testing.T) {
	table := func(rows string) routers.File {
		return routers.File{Data: []byte("id,label,model,pred,confidence,cost_usd\n" + rows)}
	}
	rubricless := fixture("docs/report2.json")
	rubricless.Data = bytes.Replace(rubricless.Data, []byte(`"rubric"`), []byte(`"remark"`), 1)
	mixed := arms("", fixture("formats/recording-v1.json"))
	mixed[0].Recording.Cases[0].Calls[0].Model = "jev-1.14.0"
	for code, a := range map[string][]decisions.Arm{
		"unknown-prediction": arms("first=m second=m", table("a,bug,m,BUG,1,0.1")),
		"no-cost":            arms("first=m second=m", table("a,bug,m,bug,1,")),
		"no-rubric":          arms("", fixture("docs/cases.json"), rubricless),
		"mixed-models":       mixed,
	} {
		expect(t, code, "true false", noted(run(t, a, decisions.Options{}), code), noted(run(t, toyCascade(), decisions.Options{}), code))
	}
}

func TestEachPointEqualsASingleRun(t *testing.T) {
	sample := decisions.Arm{Recording: skills.Generate(skills.Options{}), Policy: must(policy.BuiltinDecision("skills-1.0"))}
	for _, p := range run(t, []decisions.Arm{sample}, decisions.Options{Grid: grid("need=0.5,0.8", "confidence=0.5,0.8")}).Sweep.Points {
		single := sample
		for key, value := range p.Settings {
			must(0, single.Policy.Set(key, value))
		}
		if want := report.BriefOf(run(t, []decisions.Arm{single}, decisions.Options{}).BySplit[decision.Test]); report.Digest(p.Test) != report.Digest(want) {
			t.Errorf("%v: got %+v, want %+v", p.Settings, p.Test, want)
		}
	}
}

func TestRecordingsAreComparedByID(t *testing.T) {
	a := arms("", fixture("docs/cases.json"), fixture("docs/report1.json"), fixture("docs/report2.json"))
	slices.Reverse(a[1].Recording.Cases)
	d := run(t, a, decisions.Options{})
	c := d.Comparisons[0]
	expect(t, "comparison", "report2.json [heat] [] 2", c.Run, c.Fixed, c.Broken, c.Same)
	expect(t, "spread", "[heat] 0.08 passed", d.Spread.Unstable, *d.Spread.MeanDrift, d.Check.Outcome)

	must(0, a[1].Policy.Set("min_confidence", "0.98"))
	d = run(t, a, decisions.Options{})
	expect(t, "under two policies", "<nil> failed [report2.json fails gated cases: paid]", d.Spread, d.Check.Outcome, d.Check.Reasons)
}

func TestRunRefuses(t *testing.T) {
	pair := func(change func(cases []decision.Case) []decision.Case) []decisions.Arm {
		other := toyCascade()
		other[0].Recording.Cases = change(other[0].Recording.Cases)
		return append(toyCascade(), other...)
	}
	for want, c := range map[string]struct {
		arms []decisions.Arm
		opts decisions.Options
	}{
		"no recording":          {},
		"it lacks the case t1":  {arms: pair(func(c []decision.Case) []decision.Case { return c[1:] })},
		"case t2 has another":   {arms: pair(func(c []decision.Case) []decision.Case { c[1].Gate = true; return c })},
		"only this one has":     {arms: pair(func(c []decision.Case) []decision.Case { c = append(c, c[0]); c[6].ID = "t7"; return c })},
		"its id is used twice":  {arms: pair(func(c []decision.Case) []decision.Case { return append(c, c[0]) })},
		"one is of the skills":  {arms: append(toyCascade(), arms("", fixture("formats/recording-v1.json"))...)},
		"takes one recording":   {append(toyCascade(), toyCascade()...), decisions.Options{Grid: grid("min_confidence=0,1")}},
		`policy key "fit"`:      {toyCascade(), decisions.Options{Grid: grid("fit=0,1")}},
		"at second=huge":        {toyCascade(), decisions.Options{Grid: grid("second=large,huge,vast")}},
		"were never made":       {arms("", fixture("formats/recording-v1.json")), decisions.Options{Grid: grid("batch_size=8,4")}},
		"not say when it start": {toyCascade(), decisions.Options{RecordedPrices: true}},
	} {
		if _, err := decisions.Run(t.Context(), c.arms, c.opts); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %s", err, want)
		}
	}
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := decisions.Run(ctx, toyCascade(), decisions.Options{Grid: grid("min_confidence=0,1")}); !errors.Is(err, context.Canceled) {
		t.Errorf("after an interrupt: got %v", err)
	}
}
