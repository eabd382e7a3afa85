package compare

import (
	"context"
	"errors"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/replay/replay/model"
	"github.com/replay/replay/model/gate"
	"github.com/replay/replay/model/policy"
	"github.com/replay/replay/model/report"
	"github.com/replay/replay/replay"
	"github.com/replay/replay/replay/internal/evidence"
	rt "github.com/replay/replay/replay/internal/replaytest"
)

// A turn is so many calls under one signal, with edits to the first.
type turn struct {
	tier  model.Tier
	score float64
	calls int
	edits []rt.Edit
}

func says(tier model.Tier, score float64, calls int, edits ...rt.Edit) turn {
	return turn{tier, score, calls, edits}
}

// sessions gives n like sessions on Opus. The first call writes the context; each later
// one reads all before it and writes 2,000 tokens. Every call emits 500.
func sessions(n int, context int64, turns ...turn) (all model.Sessions) {
	for id := range n {
		var calls []model.Call
		read, written := int64(0), context
		for _, t := range turns {
			edits := append([]rt.Edit{rt.Jev(t.tier, t.score)}, t.edits...)
			for range t.calls {
				calls = append(calls, rt.Call(rt.Opus, 0, read, written, 500, edits...))
				read, written, edits = read+written, 2000, []rt.Edit{rt.SameTurn}
			}
		}
		all = append(all, rt.Session(strconv.Itoa(id), calls...))
	}
	return all
}

// flipping gives long turns in which Jev, if asked, changes its mind on every call.
func flipping() model.Sessions {
	all := sessions(12, 2000, says(model.Strong, 0.9, longSession))
	for _, s := range all {
		for i := range s.Calls {
			rt.Jev(model.Strong-model.Tier(i%2), 0.9)(&s.Calls[i])
			s.Calls[i].Output = model.CountOf(10)
		}
	}
	return all
}

func compacted(c *model.Call) { c.Compacted = true }

func TestVerdicts(t *testing.T) {
	hard, easy := says(model.Strong, 0.9, 2), says(model.Fast, 0.1, 2)
	medium := func(calls int) turn { return says(model.Balanced, 0.4, calls) }
	// Each goes down to fast, sits out the cooldown, and asks for balanced and for strong.
	climbing := func(score float64) model.Sessions {
		return sessions(fewestTurns, 5000, easy, easy, medium(1), says(model.Strong, score, 1))
	}
	resumed := says(model.Balanced, 0.4, 1, rt.After(20*time.Minute), compacted)
	// The figures below are worked out by hand for the same work.
	sameWork := replay.Options{Assumptions: rt.Assume("published_factors=false")}
	round, inBand := rt.RoundPolicy(), rt.Policy("v1.1")

	for _, test := range []struct {
		id, name string
		traces   model.Sessions
		policy   policy.Policy
		verdict  string
		figures  map[string]float64
		evidence string
	}{
		{"H1", "a saving is only assumed", sessions(12, 5000, hard, easy), inBand, needsLiveRuns,
			map[string]float64{"routine_turns": 12}, "assumed effect"},
		{"H1", "effort cannot move, and Jev is paid for", sessions(12, 5000, hard, easy), round, refuted, nil, "more than fixed-strong"},
		{"H1", "no routine turn", sessions(12, 5000, hard), inBand, needsLiveRuns, map[string]float64{"routine_turns": 0}, "No routed turn"},

		// The last call costs $0.076 on Opus and $0.3975 on Sonnet, after $0.712584 for the rest.
		{"H2", "one call cannot repay", sessions(12, 100_000, hard, medium(1)), round, supported,
			map[string]float64{"saving_pct": 28.96, "refused_downgrades": 12, "never_repaid": 0, "unchecked_never_repaid": 12}, "29.0% less"},
		{"H2", "forty calls would have", sessions(12, 100_000, hard, medium(40)), round, refuted,
			map[string]float64{"unchecked_downgrades": 12, "unchecked_never_repaid": 0}, "more than"},
		{"H2", "nine sessions", sessions(9, 100_000, hard, medium(1)), round, needsLiveRuns, nil, "too few sessions"},
		{"H2", "nothing to refuse", sessions(12, 100_000, hard, hard), round, needsLiveRuns, nil, "cost the same"},

		{"H3", "switching writes everything twice", flipping(), round, supported, map[string]float64{"sessions": 12, "rebuild_tokens": 0}, "less than per-call"},
		{"H3", "one switch serves the whole loop", sessions(12, 5000, says(model.Strong, 0.9, longSession)), round, refuted,
			map[string]float64{"underserved_pct": 0, "per_call_underserved_pct": 98}, "0% of calls below their turn's signal against 98%"},
		{"H3", "no long session", sessions(12, 5000, says(model.Strong, 0.9, longSession-1)), round, needsLiveRuns, nil, "No session has"},

		{"H4", "high scores trigger", climbing(0.8), round, supported,
			map[string]float64{"hard_upgraded_pct": 100, "lighter_upgraded_pct": 0, "hard_underserved_pct": 0, "upgrade_pct": 25}, ""},
		{"H4", "scores fall short", climbing(0.79), round, refuted, map[string]float64{"hard_underserved_pct": 100}, "10 met no trigger"},
		{"H4", "everything triggers", climbing(0.8), rt.RoundPolicy("upgrade_threshold=0.3", "cooldown_turns=0"), refuted,
			map[string]float64{"hard_upgraded_pct": 100, "lighter_upgraded_pct": 100}, "at most 50%"},
		{"H4", "too few turns", climbing(0.79)[1:], round, needsLiveRuns, map[string]float64{"hard_turns_from_below": 9}, "needs 10"},

		{"H5", "resumed and compacted", sessions(1, 5000, easy, easy, resumed), round, supported,
			map[string]float64{"resumes": 1, "compactions": 1, "changed_by_reloading": 0, "changed_by_forgetting": 2}, ""},
		{"H5", "never resumed", sessions(1, 5000, easy, easy), round, needsLiveRuns, map[string]float64{"resumes": 0}, "needs a resume"},

		{"H6", "the gate holds", sessions(3, 100_000, hard, easy), round, supported, map[string]float64{
			"no_prices_fallbacks": 3, "no_prices_unknown_calls": 12, "no_usage_fallbacks": 3, "no_usage_unknown_calls": 12,
			"no_jev_fallbacks": 6, "no_jev_unknown_calls": 6,
		}, ""},
		{"H6", "a small context may move without prices", sessions(3, 5000, hard, easy), round, supported,
			map[string]float64{"no_prices_fallbacks": 3, "no_prices_blind_downgrades": 0}, ""},
		{"H6", "the gate moves whatever it knows", sessions(3, 100_000, hard, easy), rt.RoundPolicy("downgrade=always"), refuted,
			map[string]float64{"no_prices_blind_downgrades": 3, "no_usage_blind_downgrades": 3, "no_jev_blind_downgrades": 0}, "blind: 6"},
		{"H6", "single turns", sessions(3, 100_000, easy), round, needsLiveRuns, nil, "second turn"},
	} {
		t.Run(test.id+" "+test.name, func(t *testing.T) {
			all := rt.Must(testHypotheses(t.Context(), test.traces, trialOf(sameWork, test.policy)))
			h := all[slices.IndexFunc(all, func(h report.Hypothesis) bool { return h.ID == test.id })]
			if h.Verdict != test.verdict || !strings.Contains(h.Evidence, test.evidence) {
				t.Errorf("%s: %s\nwant %s: ...%s...", h.Verdict, h.Evidence, test.verdict, test.evidence)
			}
			got := map[string]float64{}
			for _, f := range h.Figures {
				if f.Value != nil {
					got[f.Name] = *f.Value
				}
			}
			for name, want := range test.figures {
				if value, ok := got[name]; !ok || value != want {
					t.Errorf("%s is not %v in %v", name, want, got)
				}
			}
		})
	}
}

func TestALossyStateRefutesH5(t *testing.T) {
	easy := says(model.Fast, 0.1, 1)
	opts := trialOf(replay.Options{}, rt.RoundPolicy())
	f := rt.Must(survives(t.Context(), sessions(1, 5000, easy, easy), opts, func(s gate.State) (gate.State, error) {
		s.Switches = 0
		return s, nil
	}))
	if f.verdict != refuted {
		t.Errorf("%s: %s", f.verdict, f.evidence)
	}
}

func TestUnknownCostsAreOwnedUpTo(t *testing.T) {
	traces := sessions(12, 100_000, says(model.Strong, 0.9, 2), says(model.Balanced, 0.4, 1))
	traces[0].Calls[0].OutputPartial = true
	h2 := rt.Must(testHypotheses(t.Context(), traces, trialOf(replay.Options{}, rt.RoundPolicy())))[1]
	if !strings.Contains(h2.Evidence, "1 of the sessions") {
		t.Error(h2.Evidence)
	}
}

func TestOnUnrulyTraces(t *testing.T) {
	for seed := range uint64(25) {
		traces := rt.Random(seed, 20)
		opts := trialOf(replay.Options{Workers: 1, RecordedPrices: seed%2 == 0, Assumptions: rt.Assume(rt.Changes(seed, rt.RandomAssumptions)...)},
			rt.Policy("v1.1", rt.Changes(seed, rt.RandomKeys)...))
		got := rt.Must(testHypotheses(t.Context(), traces, opts))
		if got[0].Verdict == supported {
			t.Errorf("seed %d: H1 is supported offline", seed)
		}
		if got[4].Verdict == refuted || got[5].Verdict == refuted && opts.Policy.Downgrade != gate.DowngradeAlways {
			t.Errorf("seed %d: a sound gate is faulted:\n%s\n%s", seed, got[4].Evidence, got[5].Evidence)
		}
		if !reflect.DeepEqual(traces, rt.Random(seed, 20)) {
			t.Fatalf("seed %d: the traces were changed", seed)
		}
		slices.Reverse(traces)
		if opts.Workers = 3; !reflect.DeepEqual(got, rt.Must(testHypotheses(t.Context(), traces, opts))) {
			t.Errorf("seed %d: order or workers changed a result", seed)
		}
	}
}

func TestCancelling(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := testHypotheses(ctx, rt.Random(1, 1), trialOf(replay.Options{}, rt.RoundPolicy())); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
}

func trialOf(opts replay.Options, p policy.Policy) hypothesisRun {
	return hypothesisRun{evidence.Plan{Options: opts.WithDefaults()}, p}
}
