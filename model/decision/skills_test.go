package decision_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/replay/replay/model/decision"
	"github.com/replay/replay/model/policy"
)

// final is the answers of a final call among the skills git and sql.
type final struct {
	winner                          string
	confidence, probability, second float64
	need, ambiguity, fit            float64
}

var sure = final{winner: "git", confidence: 0.9, probability: 0.9, second: 0.05, need: 0.9, ambiguity: 0.1, fit: 0.9}

func (f final) call() decision.Call {
	noul := func(p float64) decision.Answer { return decision.Answer{Type: decision.Noul, Noul: &p} }
	rest := max(0, 1-f.probability-f.second) / 2
	probabilities := map[string]float64{"git": rest, decision.NoSkill: rest, decision.Review: rest, "sql": f.second}
	if probabilities[f.winner] = f.probability; f.winner == "sql" {
		probabilities["git"] = f.second
	}
	return decision.Call{RequestedModel: "jev-1.13.0", Model: "jev-1.13.0", Answers: map[string]decision.Answer{
		"route": {Type: decision.Choice, Choice: f.winner, Confidence: &f.confidence, Probabilities: probabilities},
		"need":  noul(f.need), "ambiguity": noul(f.ambiguity), "fit:git": noul(f.fit), "fit:sql": noul(f.fit),
	}}
}

func builtin(t testing.TB, name string, settings ...string) policy.Decision {
	t.Helper()
	p, err := policy.BuiltinDecision(name)
	for pair := range slices.Chunk(settings, 2) {
		if err == nil {
			err = p.Set(pair[0], pair[1])
		}
	}
	if err != nil {
		t.Fatal(err)
	}
	return p
}

func TestEachSkillRuleAroundItsThreshold(t *testing.T) {
	const git, review, noSkill = "git accepted", "review ", "no-skill accepted"
	for _, rule := range []struct {
		name             string
		set              func(f *final, v float64)
		around           [3]float64
		below, on, above string
	}{
		{"ambiguity", func(f *final, v float64) { f.ambiguity = v }, [3]float64{0.49, 0.5, 0.51}, git, review + "ambiguous", review + "ambiguous"},
		{"confidence", func(f *final, v float64) { f.confidence = v }, [3]float64{0.64, 0.65, 0.66}, review + "low-confidence", git, git},
		{"probability", func(f *final, v float64) { f.probability = v }, [3]float64{0.69, 0.7, 0.71}, review + "low-probability", git, git},
		// In floats, 0.7 - 0.5 is 0.19999999999999996.
		{"margin", func(f *final, v float64) { f.probability, f.second = 0.7, v }, [3]float64{0.51, 0.5, 0.49}, review + "low-margin", git, git},
		{"no_skill_ceiling", func(f *final, v float64) { f.winner, f.need = "no-skill", v }, [3]float64{0.29, 0.3, 0.31}, noSkill, noSkill, review + "need-conflict"},
		{"need", func(f *final, v float64) { f.need = v }, [3]float64{0.69, 0.7, 0.71}, review + "low-need", git, git},
		{"fit", func(f *final, v float64) { f.fit = v }, [3]float64{0.64, 0.65, 0.66}, review + "low-fit", git, git},
	} {
		for i, want := range []string{rule.below, rule.on, rule.above} {
			f := sure
			rule.set(&f, rule.around[i])
			if got := decide(t, builtin(t, "skills-1.0").Skills, f.call()); got != want {
				t.Errorf("%s at %v: got %s, want %s", rule.name, rule.around[i], got, want)
			}
		}
	}
}

func decide(t testing.TB, g decision.Gate, calls ...decision.Call) string {
	t.Helper()
	d, err := g.Decide(&decision.Case{Calls: calls})
	if err != nil {
		return err.Error()
	}
	return d.Route + " " + string(d.Reason)
}

func TestTheFirstSkillRuleThatAppliesWins(t *testing.T) {
	rules := builtin(t, "v1.1").Skills
	f := final{winner: "review", confidence: 0.1, probability: 0.4, second: 0.35, need: 0.5, ambiguity: 0.9, fit: 0.1}
	if got := decide(t, rules, decision.Call{Error: "429"}, f.call()); got != "review api-error" {
		t.Errorf("with a failed call: got %s", got)
	}
	for _, step := range []struct {
		want string
		mend func()
	}{
		{"ambiguous", func() { f.ambiguity = 0 }},
		{"model-review", func() { f.winner = "git" }},
		{"low-confidence", func() { f.confidence = 1 }},
		{"low-probability", func() { rules.Probability = 0.4 }},
		{"low-margin", func() { rules.Margin = 0.05 }},
		{"low-need", func() { f.need = 1 }},
		{"low-fit", func() { f.fit = 1 }},
	} {
		if got := decide(t, rules, f.call()); got != "review "+step.want {
			t.Errorf("got %s, want review %s", got, step.want)
		}
		step.mend()
	}
	if got := decide(t, rules, f.call()); got != "git accepted" {
		t.Errorf("with all mended: got %s", got)
	}
}

func TestMarginIsExactForAllHundredths(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		winner := rapid.IntRange(50, 100).Draw(t, "winner")
		second := rapid.IntRange(0, 100-winner).Draw(t, "second")
		margin := winner - second + rapid.IntRange(0, 1).Draw(t, "excess")
		call := sure.call()
		call.Answers["route"] = decision.Answer{Choice: "git", Confidence: new(1.0), Probabilities: map[string]float64{"git": float64(winner) / 100, "sql": float64(second) / 100}}
		d, _ := decision.SkillRules{AmbiguityVeto: 1, Margin: float64(margin) / 100}.Decide(&decision.Case{Calls: []decision.Call{call}})
		if (d.Reason == decision.Accepted) != (winner-second >= margin) {
			t.Fatalf("got %s", d.Reason)
		}
	})
}

func TestReductionOfTenThousandSkills(t *testing.T) {
	catalogue := make([]decision.Skill, 10_000)
	for i, n := range rand.New(rand.NewPCG(1, 1)).Perm(len(catalogue)) {
		catalogue[i].Name = fmt.Sprintf("s%04d", n)
	}
	config := builtin(t, "skills-1.0").Skills.Config
	var calls []decision.Call
	survivors, err := config.Shortlist(catalogue, func(batch []string) (map[string]float64, error) {
		if len(batch) > 8 || !slices.IsSorted(batch) {
			t.Fatalf("asked about %v", batch)
		}
		// All tie but s7777, which wins where it stands.
		a := decision.Answer{Type: decision.Choice, Choice: batch[0], Probabilities: map[string]float64{}}
		for _, name := range batch {
			a.Probabilities[name] = 1 / float64(len(batch))
		}
		if slices.Contains(batch, "s7777") {
			for _, name := range batch {
				a.Probabilities[name] = 0
			}
			a.Choice, a.Probabilities["s7777"] = "s7777", 1
		}
		calls = append(calls, decision.Call{RequestedModel: config.Model, Model: config.Model, Answers: map[string]decision.Answer{"route": a}})
		return a.Probabilities, nil
	})
	// 10,000 skills become 2,500, 626, 158, 40, 10 and 4. A last batch of two needs no call.
	const wantCalls = 1250 + 313 + 78 + 20 + 5 + 1
	if err != nil || len(calls) != wantCalls || !slices.Equal(survivors, []string{"s0000", "s7777", "s8192", "s8193"}) {
		t.Fatalf("got %v after %d calls (%v), want %d calls", survivors, len(calls), err, wantCalls)
	}

	last := sure.call()
	last.Answers["route"] = decision.Answer{Type: decision.Choice, Choice: "s7777", Confidence: new(0.9),
		Probabilities: map[string]float64{"s0000": 0, "s7777": 1, "s8192": 0, "s8193": 0, "no-skill": 0, "review": 0}}
	for _, name := range survivors {
		last.Answers["fit:"+name] = last.Answers["fit:git"]
	}
	slices.Reverse(calls)
	rec := decision.Recording{Setup: decision.Setup{Router: decision.Skills, Config: config, Catalogue: catalogue}, Cases: []decision.Case{
		{Item: decision.Item{ID: "deep", Labels: []string{"s7777"}, Split: decision.Test}, Calls: append(calls, last)},
	}}
	if m := measure(t, &rec, builtin(t, "skills-1.0"), nil); m.Correct != 1 || m.PaidCalls != wantCalls+1 {
		t.Errorf("got %d right in %d calls", m.Correct, m.PaidCalls)
	}
	rec.Cases[0].Calls = rec.Cases[0].Calls[:len(calls)-1]
	if got := fmt.Sprint(rec.Faults()); !strings.Contains(got, "case deep: no call before the last") || !strings.Contains(got, "s0000, s0001, s0002") {
		t.Errorf("without the first batch: got %s", got)
	}
}

func TestAPolicyIsRefusedWhereItsCallsWereNeverMade(t *testing.T) {
	rec := skillRecording()
	for key, value := range map[string]string{"question_set": "1.1", "batch_size": "9", "survivors": "3", "model": "jev-2"} {
		if _, err := builtin(t, "skills-1.0", key, value).Gate(rec); err == nil || !strings.Contains(err.Error(), "recorded with "+key) {
			t.Errorf("another %s: got %v", key, err)
		}
	}
	if _, err := builtin(t, "cascade").Gate(rec); err == nil || !strings.Contains(err.Error(), "cascade router") {
		t.Errorf("another router: got %v", err)
	}
	if _, err := builtin(t, "skills-1.0", "fit", "0.1").Gate(rec); err != nil {
		t.Errorf("another threshold: got %v", err)
	}
}

func TestLexicalBaseline(t *testing.T) {
	// words gives n words that begin with a prefix.
	words := func(prefix string, n int) (text string) {
		for i := range n {
			text += fmt.Sprintf(" %s%d", prefix, i)
		}
		return text
	}
	// With its name each skill has 100 words, so a request of 100 scores a hundredth for each that it shares.
	rec := decision.Recording{Setup: decision.Setup{Router: decision.Skills, Catalogue: []decision.Skill{
		{Name: "git", Description: words("g", 99)}, {Name: "sql", Description: words("s", 99)},
	}}}
	gate := rec.Baselines()[0].Gate
	for shared, want := range map[[2]int]string{
		{0, 0}: "no-skill", {7, 0}: "no-skill", {8, 0}: "git", {0, 9}: "sql",
		{10, 10}: "review", {10, 9}: "review", {10, 8}: "git", {27, 29}: "sql",
	} {
		request := "The, of AND X0!" + words("g", shared[0]) + words("s", shared[1]) + words("x", 100-shared[0]-shared[1])
		if d, err := gate.Decide(&decision.Case{Item: decision.Item{Request: request}}); err != nil || d.Route != want {
			t.Errorf("sharing %v words: got %s (%v), want %s", shared, d.Route, err, want)
		}
	}
}
