package sweep_test

import (
	"fmt"
	"maps"
	"math"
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
	"github.com/replay/replay/replay/internal/evidence/calibrationtest"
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
		holds bool
	}{
		// Sonnet is cheaper for the same work, but in public runs it did so much more that the odds are even.
		"no more underserved than the start": {nil, "balanced", false},
		"any share":                          {new(100.0), "fast", true},
	} {
		opts := options(start, "start_tier=fast,balanced,strong", "min_confidence=0.2,0.4")
		opts.MaxUnderservedPct = c.limit
		s := rt.Must(sweep.Run(t.Context(), unsure(), opts))
		if r := s.Recommended; r == nil || r.Settings["start_tier"] != c.want || r.Holds != c.holds || r.HeldOut[0].CIPct == nil {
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

// signalled gives 60 sessions of one uncached call. Jev says balanced, or strong if hard says so.
func signalled(hard func(id string) bool) (sessions model.Sessions) {
	for i := range 60 {
		id, tier := fmt.Sprint("s", i), model.Balanced
		if hard(id) {
			tier = model.Strong
		}
		sessions = append(sessions, rt.Session(id, rt.Call(rt.Opus, 100_000, 0, 0, 0, rt.Jev(tier, 0.5))))
	}
	return sessions
}

// staying gives a sweep of gates that never leave the tier that they start from.
func staying(start string, limit float64, tiers string) sweep.Options {
	opts := options(rt.RoundPolicy("downgrade=context", "start_tier="+start), "start_tier="+tiers)
	opts.MaxUnderservedPct = &limit
	return opts
}

func TestAPointOverTheLimitFailsAndHasARunnerUp(t *testing.T) {
	// Only the held-out sessions need strong, so balanced looks safe until it is checked.
	s := rt.Must(sweep.Run(t.Context(), signalled(sweep.HeldOut), staying("strong", 20, "fast,balanced,strong")))
	if r := s.Recommended; r.Settings["start_tier"] != "balanced" || r.Holds || !strings.HasPrefix(r.Why, "it is over the limit, underserving 100.00%") {
		t.Errorf("recommended %+v", r)
	}
	if r := s.RunnerUp; r == nil || r.Settings["start_tier"] != "strong" || r.Holds {
		t.Errorf("the runner-up is %+v", r)
	}
}

func TestAPointThatSavesNothingReplacesOnlyAStartThatBreaksTheLimit(t *testing.T) {
	easy := signalled(func(string) bool { return false })
	for _, c := range []struct {
		start, why string
		holds      bool
	}{
		{"fast", "which v1.1* as given breaks", true},
		{"balanced", "it is dearer", false},
		{"strong", "both cost the same", false},
	} {
		r := rt.Must(sweep.Run(t.Context(), easy, staying(c.start, 20, "strong"))).Recommended
		if r.Holds != c.holds || !strings.Contains(r.Why, c.why) {
			t.Errorf("from %s: holds %v, because %s", c.start, r.Holds, r.Why)
		}
	}
}

func TestMargin(t *testing.T) {
	var training, hard float64
	sessions := signalled(func(id string) bool {
		if sweep.HeldOut(id) {
			return false
		}
		if training++; hard < 4 {
			hard++
			return true
		}
		return false
	})
	// With one call in each session, the share is a plain proportion.
	share := hard / training
	margin := 100 * 1.6 * math.Sqrt(share*(1-share)/(training-1)*10/3)

	s := rt.Must(sweep.Run(t.Context(), sessions, staying("strong", 100*share+margin+0.01, "balanced,strong")))
	if r := s.Recommended; r.Point != 0 || math.Abs(*r.MarginPct-margin) > 0.005 {
		t.Errorf("with room for the margin of %.2f, point %d is recommended with %v", margin, r.Point, *r.MarginPct)
	}
	s = rt.Must(sweep.Run(t.Context(), sessions, staying("strong", 100*share+margin-0.01, "balanced,strong")))
	if s.Recommended.Point != 1 || !s.Points[0].BestWithinLimit || s.Points[1].BestWithinLimit {
		t.Errorf("with no room for the margin, point %d is recommended; the points are %+v", s.Recommended.Point, s.Points)
	}
}

// At three times the work, Sonnet's three fifths of Opus's price come to 1.8 times its bill.
func TestACalibrationChangesTheRanking(t *testing.T) {
	easy, opts := signalled(func(string) bool { return false }), staying("strong", 100, "balanced,strong")
	rt.Must(0, opts.Policy.Set("effort", "off"))
	if s := rt.Must(sweep.Run(t.Context(), easy, opts)); s.Recommended.Point != 0 {
		t.Fatalf("by the published factors, recommended %+v", s.Recommended)
	}
	opts.Calibration = calibrationtest.Calibration(opts.Policy, 3)
	s := rt.Must(sweep.Run(t.Context(), easy, opts))
	balanced, strong := s.Points[0], s.Points[1]
	if s.Recommended.Point != 1 || balanced.Frontier || !strong.BestWithinLimit || s.Recommended.HeldOut[1].Forecast.Result != report.Cheaper {
		t.Errorf("by the forecast, recommended %+v", s.Recommended)
	}
	if f := balanced.Forecast; math.Abs(*balanced.ForecastSavings[report.FixedStrong].SavingPct+80) > 0.1 || !f.LowUSD.Less(f.USD) || !f.USD.Less(f.HighUSD) {
		t.Errorf("balanced is forecast at %+v, and saves %+v", f, balanced.ForecastSavings)
	}

	shards := [][]byte{rt.Must(sweep.Shard(t.Context(), easy[:25], opts)), rt.Must(sweep.Shard(t.Context(), easy[25:], opts))}
	if merged := rt.Must(sweep.Merge(t.Context(), opts, shards)); report.Digest(merged) != report.Digest(s) {
		t.Errorf("merged %+v\nwant %+v", merged, s)
	}
	opts.Calibration = nil
	if _, err := sweep.Merge(t.Context(), opts, shards); err == nil {
		t.Error("calibrated shards were merged without the calibration")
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
	// The limit is given to the merge alone.
	for _, opts.MaxUnderservedPct = range []*float64{nil, new(60.0)} {
		got, want := rt.Must(sweep.Merge(t.Context(), opts, shards)), rt.Must(sweep.Run(t.Context(), sessions, opts))
		if report.Digest(got) != report.Digest(want) || got.Recommended == nil {
			t.Errorf("merged %+v\nwant %+v", got, want)
		}
	}
}

func TestALeversPointEqualsItsSingleRun(t *testing.T) {
	sessions := rt.Random(7, 30)
	for _, start := range []string{"as-recorded", "v1.1"} {
		s := rt.Must(sweep.Run(t.Context(), sessions, options(rt.Policy(start), "compact_above=0,70k", "keep_alive=0,20m", "lifetime.anthropic=recorded,long")))
		for _, point := range s.Points {
			p := rt.Policy(start)
			for key, value := range point.Settings {
				rt.Must(0, p.Set(key, value))
			}
			run := rt.Must(compare.Run(t.Context(), sessions, compare.Options{Policies: []policy.Policy{p}}))
			if got, want := point.KnownUSD, run.Arm(start).KnownUSD; got != want {
				t.Errorf("%s with %v costs %v, and %v alone", start, point.Settings, got, want)
			}
		}
		if wantRepriced := start == "as-recorded"; (s.Baseline == report.Repriced) != wantRepriced || wantRepriced && s.Start.Savings[report.Repriced].SavingUSD.Sign() != 0 {
			t.Errorf("%s is set against %s, and saves %+v", start, s.Baseline, s.Start.Savings)
		}
		for _, axis := range s.Axes {
			if axis.Inert {
				t.Errorf("%s did nothing under %s", axis.Key, start)
			}
		}
	}
}
