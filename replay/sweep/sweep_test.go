package sweep_test

import (
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/shopspring/decimal"
	"pgregory.net/rapid"

	"github.com/replay/replay/model"
	"github.com/replay/replay/model/policy"
	"github.com/replay/replay/model/report"
	"github.com/replay/replay/pricebook"
	"github.com/replay/replay/replay/compare"
	rt "github.com/replay/replay/replay/internal/replaytest"
	"github.com/replay/replay/replay/sweep"
)

func options(p policy.Policy, vary ...string) sweep.Options {
	return sweep.Options{Policy: p, Grid: rt.Must(policy.ParseGrid(vary))}
}

func TestEachPointEqualsItsSingleRun(t *testing.T) {
	const price = "prices.claude-opus-5-6"
	values := map[string][]string{price: {"0.5", "2"}}
	maps.Copy(values, rt.RandomKeys)
	maps.Copy(values, rt.RandomAssumptions)
	rapid.Check(t, func(t *rapid.T) {
		seed := rapid.Uint64().Draw(t, "seed")
		sessions, start := rt.Random(seed, 4), rt.Policy("v1.1", rt.Changes(seed, rt.RandomKeys)...)
		var vary []string
		for _, key := range rapid.Permutation(slices.Sorted(maps.Keys(values))).Draw(t, "keys")[:3] {
			vary = append(vary, key+"="+strings.Join(values[key], ","))
		}
		s := rt.Must(sweep.Run(t.Context(), sessions, options(start, vary...)))
		if report.Seal(s, "test"); len(report.Verify(s)) > 0 {
			t.Fatal(report.Verify(s))
		}
		for _, point := range s.Points {
			single := compare.Options{Policies: []policy.Policy{start}}
			single.Assumptions = rt.Assume()
			for key, value := range point.Settings {
				switch {
				case key == price:
					single.Book = rt.Must(pricebook.Builtin().Scale("claude-opus-5-6", decimal.RequireFromString(value)))
				case single.Assumptions.Has(key):
					rt.Must(0, single.Assumptions.Set(key, value))
				default:
					rt.Must(0, single.Policies[0].Set(key, value))
				}
			}
			run := rt.Must(compare.Run(t.Context(), sessions, single))
			if want := run.Arm(run.Subject).Totals; !reflect.DeepEqual(point.Totals, want) {
				t.Fatalf("%v: %+v\nalone: %+v", point.Settings, point.Totals, want)
			}
			for _, c := range run.Comparisons {
				if got := point.Savings[c.Baseline]; !reflect.DeepEqual(got, c.Saving) {
					t.Fatalf("%v against %s: %+v\nalone: %+v", point.Settings, c.Baseline, got, c.Saving)
				}
			}
		}
	})
}

// unsure gives sessions of one uncached call, for which Jev says balanced.
func unsure() (sessions model.Sessions) {
	for i := range 60 {
		sessions = append(sessions, rt.Session(fmt.Sprint("s", i), rt.Call(rt.Opus, 100_000+int64(i), 0, 0, 0, rt.Jev(model.Balanced, 0.5))))
	}
	return sessions
}

func TestRecommendation(t *testing.T) {
	// Under the context rule, a thread stays on the tier that it starts from.
	start := rt.RoundPolicy("downgrade=context")
	for name, c := range map[string]struct {
		limit *float64
		want  string
	}{
		"no more underserved than the start": {nil, "balanced"},
		"any share":                          {new(100.0), "fast"},
	} {
		opts := options(start, "start_tier=fast,balanced,strong", "min_confidence=0.2,0.4")
		opts.MaxUnderservedPct = c.limit
		s := rt.Must(sweep.Run(t.Context(), unsure(), opts))
		if r := s.Recommended; r == nil || r.Settings["start_tier"] != c.want || !r.Holds || r.HeldOut[0].CIPct == nil {
			t.Fatalf("%s: recommended %+v, want %s", name, r, c.want)
		}
		for _, p := range s.Points {
			if p.Frontier != (p.Settings["start_tier"] != "strong") || p.Train.Sessions+p.Test.Sessions != 60 || p.Test.Sessions > p.Train.Sessions {
				t.Errorf("%v: frontier %v, split %d to %d", p.Settings, p.Frontier, p.Train.Sessions, p.Test.Sessions)
			}
		}
		if s.Axes[0].Inert || !s.Axes[1].Inert {
			t.Errorf("only min_confidence is inert, but the axes are %+v", s.Axes)
		}
	}
}

func TestNothingIsRecommendedAcrossGrounds(t *testing.T) {
	for _, vary := range []string{"extra_work=0,0.1", "prices." + rt.Opus + "=0.5,1", "tiers.anthropic.balanced=" + rt.Haiku + "," + rt.Sonnet} {
		if s := rt.Must(sweep.Run(t.Context(), unsure(), options(rt.RoundPolicy(), vary))); s.Recommended != nil || s.Notes[0].Code != "no-recommendation" {
			t.Errorf("%s: recommended %+v, with the note %+v", vary, s.Recommended, s.Notes[0])
		}
	}
}

func TestMergedShardsEqualOneSweep(t *testing.T) {
	sessions, opts := rt.Random(3, 90), options(rt.Policy("v1.1"), "remaining_turns=1,30", "upgrade=always,triggered")
	opts.Hindsight = true
	var shards [][]byte
	for share := range slices.Chunk(sessions, 40) {
		shards = append(shards, rt.Must(sweep.Shard(t.Context(), share, opts)))
	}
	got, want := rt.Must(sweep.Merge(t.Context(), opts, shards)), rt.Must(sweep.Run(t.Context(), sessions, opts))
	if report.Digest(got) != report.Digest(want) || got.Recommended == nil {
		t.Errorf("merged %+v\nwant %+v", got, want)
	}
}
