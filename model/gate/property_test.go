package gate_test

import (
	"slices"
	"testing"
	"time"

	"pgregory.net/rapid"

	"github.com/replay/replay/model"
	"github.com/replay/replay/model/gate"
	"github.com/replay/replay/model/policy"
)

// An exchange is a request and how it went.
type exchange struct {
	request  gate.Request
	response gate.Response
}

func oneOf[T any](t *rapid.T, label string, values ...T) T {
	return rapid.SampledFrom(values).Draw(t, label)
}

func anyGate(t *rapid.T) (*gate.Gate, specs) {
	p := must(policy.Builtin(oneOf(t, "policy", policy.Names()...)))
	for _, key := range [][]string{
		{"start_tier", "fast", "balanced", "strong"},
		{"allow_long", "false", "true"},
		{"upgrade", "always", "triggered"},
		{"downgrade", "always", "context", "break-even", "forecast"},
		{"guards", "all", "downgrades"},
		{"lock_after_turns", "0", "3", "12"},
		{"max_switches", "0", "2"},
		{"cooldown_turns", "0", "1", "3"},
		{"task_turn_budget", "0", "8"},
		{"effort", "off", "turn", "request"},
		{"effort_cap", "high", "max"},
		{"session_expiry", "pause", "start-up"},
		{"after_compaction", "once", "always"},
	} {
		check(p.Set(key[0], oneOf(t, key[0], key[1:]...)))
	}
	s := testSpecs()
	for _, spec := range s[model.Fast:] {
		change(spec, []string{oneOf(t, "quirk", "window=0", "window=0", "window=200k", "efforts=none", "efforts=medium-high", "in-band=false", "rates=1/-/-/-/4")})
	}
	return gate.New(p.Rules, s.ladder()), s
}

func anyThread(t *rapid.T) []exchange {
	tier := func(label string) model.Tier { return model.Tier(rapid.IntRange(0, 4).Draw(t, label)) }
	anyScore := func(label string) model.Score { return score(oneOf(t, label, "1", "0.8", "0.5", "0.3", "0.1", "?")) }
	thread, now := make([]exchange, rapid.IntRange(1, 30).Draw(t, "calls")), morning
	for i := range thread {
		now = now.Add(oneOf(t, "pause", time.Microsecond, time.Second, time.Minute, 6*time.Minute, 31*time.Minute, 25*time.Hour))
		prompt, long := oneOf[int64](t, "prompt", 0, 10_000, 100_000, 990_000), rapid.Bool().Draw(t, "long lifetime")
		// A call inside a turn gets a signal and an override too, which the gate must ignore.
		r := gate.Request{
			Time: now, NewTurn: i == 0 || rapid.Bool().Draw(t, "new turn"), Compacted: oneOf(t, "compacted", false, false, false, true),
			Prompt: gate.PromptOf(prompt), LongLifetime: long, Override: oneOf(t, "override", 0, 0, 0, tier("demanded")),
			Signal: &model.Signal{Tier: tier("jev"), Confidence: anyScore("confidence"), Complexity: anyScore("complexity"), Reasoning: anyScore("reasoning")},
		}
		thread[i] = exchange{r, gate.Response{
			Time: now, Status: oneOf(t, "status", model.OK, model.OK, model.OK, model.Cut, model.Rejected), LongLifetime: long,
			Read: oneOf(t, "read", model.CountOf(prompt), model.CountOf(0), model.Count{}), Cached: model.CountOf(prompt),
		}}
	}
	return thread
}

// step puts one exchange through the gate.
func (e *exchange) step(g *gate.Gate, s *gate.State) gate.Decision {
	d := g.Route(s, &e.request)
	g.Observe(s, &e.response)
	return d
}

func TestThePinHoldsInsideATurn(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		g, _ := anyGate(t)
		var s gate.State
		var pin gate.Decision
		for i, e := range anyThread(t) {
			d := e.step(g, &s)
			want := gate.Decision{Tier: pin.Tier, Effort: pin.Effort}
			if e.request.Compacted {
				want.Effort = d.Effort
			}
			if !e.request.NewTurn && d != want {
				t.Fatalf("call %d: got %+v inside a turn pinned to %+v", i, d, pin)
			}
			pin = d
		}
	})
}

func TestEveryTurnGetsAReasonAndALevelThatItsModelHas(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		g, specs := anyGate(t)
		var s gate.State
		for i, e := range anyThread(t) {
			d := e.step(g, &s)
			if has := specs[d.Tier].Efforts; d.Effort < has.Lowest || d.Effort > has.Highest || e.request.NewTurn && d.Reason.String() == "" {
				t.Fatalf("call %d: got %+v on a model with %+v", i, d, has)
			}
		}
	})
}

func TestAReloadedStateDecidesTheSame(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		g, _ := anyGate(t)
		var kept, saved gate.State
		for i, e := range anyThread(t) {
			want, got := e.step(g, &kept), e.step(g, &saved)
			if saved = reloaded(saved); got != want || saved != kept {
				t.Fatalf("call %d: got %+v and %+v, want %+v and %+v", i, got, saved, want, kept)
			}
		}
	})
}

func TestASignalThatIsNotNeededChangesNothing(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		g, _ := anyGate(t)
		var told, thrifty gate.State
		for i, e := range anyThread(t) {
			want := e.step(g, &told)
			if !g.NeedsSignal(thrifty, &e.request) {
				e.request.Signal = nil
			}
			if got := e.step(g, &thrifty); got != want {
				t.Fatalf("call %d: got %+v, want %+v", i, got, want)
			}
		}
	})
}

func TestRouteAndObserveDoNotAllocate(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		g, _ := anyGate(t)
		thread, s := anyThread(t), new(gate.State)
		allocations := testing.AllocsPerRun(5, func() {
			*s = gate.State{}
			for i := range thread {
				thread[i].step(g, s)
			}
		})
		if allocations != 0 {
			t.Fatalf("%v allocations in %d calls", allocations, len(thread))
		}
	})
}

func TestExplainShowsTheBreakEvenArithmetic(t *testing.T) {
	g := gate.New(must(policy.Builtin("v1.1")).Rules, testSpecs().ladder())
	w := g.Explain(gate.State{}, request(morning, true, []string{"jev=fast", "context=100k"}))
	b := w.BreakEven
	if w.From != model.Strong || w.Cold || b == nil || b.Context != 100_000 || b.Saving.String() != "0.056" || b.Rebuild.String() != "0.125" || b.Remaining != 3 {
		t.Errorf("got %+v with %+v", w, b)
	}
	if w := g.Explain(gate.State{}, request(morning, true, nil)); w.BreakEven != nil {
		t.Errorf("a turn without a signal weighed %+v", w.BreakEven)
	}
}

func TestGatesWithinALeewayDecideAlike(t *testing.T) {
	alike, unlike := 0, 0
	rapid.Check(t, func(t *rapid.T) {
		p, ladder, thread := must(policy.Builtin(oneOf(t, "policy", "v1.0", "v1.1", "shipped"))), testSpecs().ladder(), anyThread(t)
		var leeway gate.Leeway
		leeway.Reset()
		decide := func(g *gate.Gate) (all []gate.Decision) {
			var s gate.State
			for i := range thread {
				all = append(all, thread[i].step(g, &s))
			}
			return all
		}
		want := decide(new(gate.New(p.Rules, ladder).Narrowing(&leeway)))
		for _, key := range [][]string{
			{"min_confidence", "0.1", "0.3", "0.5", "0.6"}, {"upgrade_threshold", "0.5", "0.8", "1"},
			{"downgrade_max_context", "0", "9999", "10000", "100k"}, {"remaining_turns", "0", "1", "2", "4", "5", "9", "99"},
			{"lock_after_turns", "0", "1", "2", "3", "11", "13"},
		} {
			for _, value := range key[1:] {
				other := p
				check(other.Set(key[0], value))
				if thresholds, _ := other.Split(); !leeway.Allows(&thresholds) {
					unlike++
				} else if alike++; !slices.Equal(decide(gate.New(other.Rules, ladder)), want) {
					t.Fatalf("%s=%s is within the leeway, and decides otherwise", key[0], value)
				}
			}
		}
	})
	if alike < unlike/10 || unlike < alike/20 {
		t.Errorf("%d gates were within the leeway and %d were not, which tests too little", alike, unlike)
	}
}
