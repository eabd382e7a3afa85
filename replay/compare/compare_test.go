package compare_test

import (
	"fmt"
	"reflect"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/replay/replay/model"
	"github.com/replay/replay/model/policy"
	"github.com/replay/replay/model/report"
	"github.com/replay/replay/replay/compare"
	rt "github.com/replay/replay/replay/internal/replaytest"
)

// roundOptions replay v1.1 on round rates, with Jev free.
func roundOptions(assumptions ...string) compare.Options {
	opts := compare.Options{Policies: []policy.Policy{rt.RoundPolicy("effort=off")}}
	opts.Assumptions = rt.Assume(append(assumptions, "jev_tokens=0")...)
	return opts
}

// sessionsOn gives sessions of one uncached call, which Jev and the user send to a tier.
func sessionsOn(tier model.Tier, n int) (sessions model.Sessions) {
	for i := range n {
		sessions = append(sessions, rt.Session(fmt.Sprint("s", i), rt.Call(rt.Opus, 100_000+int64(i), 0, 0, 0, rt.Demand(tier), rt.Jev(model.Balanced, 0.5))))
	}
	return sessions
}

func TestLossesAreNeverFloored(t *testing.T) {
	sessions := model.Sessions{
		// 500k at $3 for $5 saves $1.
		rt.Session("wins", rt.Call(rt.Opus, 500_000, 0, 0, 0, rt.Demand(model.Balanced))),
		// Writing 960k at $3.75 for reading it at $0.50 loses $3.12, and 12k of output at $15 for $25 wins $0.12 back.
		rt.Session("loses", rt.Call(rt.Opus, 0, 0, 960_000, 0, rt.Demand(model.Strong)), rt.Call(rt.Opus, 0, 960_000, 0, 12_000, rt.Demand(model.Balanced))),
	}
	c := rt.Must(compare.Run(t.Context(), sessions, roundOptions())).Comparisons[0]
	if c.SavingUSD != rt.USD("-2") || c.LossUSD != rt.USD("3") || c.WinningSessions != 1 || c.Worst[0].Session != "loses" {
		t.Errorf("saved %s, with a loss of %s on %v; want -2, with a loss of 3", c.SavingUSD, c.LossUSD, c.Worst)
	}
	// The rebuild is 960k at $3.75 less $0.30, and the same tokens would have claimed a saving.
	if want := (report.Causes{Rates: rt.USD("1.312"), Rebuilds: rt.USD("-3.312")}); c.Causes != want || c.SameTokens.SavingUSD != want.Rates {
		t.Errorf("causes %+v and same tokens %s, want %+v", c.Causes, c.SameTokens.SavingUSD, want)
	}
	if c.CIPct != nil || c.Result != report.Inconclusive {
		t.Errorf("two sessions give the interval %v and the result %s", c.CIPct, c.Result)
	}
}

func TestTheExtraWorkThatErasesASaving(t *testing.T) {
	sessions := sessionsOn(model.Fast, 12)
	c := rt.Must(compare.Run(t.Context(), sessions, roundOptions())).Comparisons[0]
	if c.Result != report.Cheaper || *c.SavingPct != 80 || *c.ErasingExtraWork != 4 || *c.UnderservedPct != 100 {
		t.Errorf("%s by %v%%, erased at %v, with %v%% underserved; want cheaper by 80%%, erased at 4, all underserved", c.Result, *c.SavingPct, *c.ErasingExtraWork, *c.UnderservedPct)
	}
	if c = rt.Must(compare.Run(t.Context(), sessions, roundOptions("extra_work=4"))).Comparisons[0]; c.SavingUSD.Sign() != 0 {
		t.Errorf("at that extra work the saving is %s", c.SavingUSD)
	}
}

func TestASessionThatOnlyOneArmCanPriceIsLeftOut(t *testing.T) {
	sessions := sessionsOn(model.Fast, 3)
	sessions[1].Calls[0].OutputPartial = true
	sessions[2].Calls[0].Override = model.Long
	opts := roundOptions()
	opts.Policies[0] = rt.RoundPolicy("allow_long=true", "tiers.anthropic.long=claude-opus-5-6")
	opts.PricesAt = rt.Start.Date() // before that model's release
	c := rt.Must(compare.Run(t.Context(), sessions, opts)).Comparisons[0]
	if want := (report.Coverage{Complete: 1, Incomplete: 1, LeftOut: 1}); c.Coverage != want || !c.Partial || c.Sessions != 2 || c.Complete.SavingUSD != rt.USD("0.4") {
		t.Errorf("coverage %+v of %d sessions, and %+v on the complete one; want %+v", c.Coverage, c.Sessions, c.Complete, want)
	}
}

func TestRequire(t *testing.T) {
	incomplete, estimated := sessionsOn(model.Fast, 12), sessionsOn(model.Fast, 12)
	incomplete[0].Calls[0].OutputPartial, estimated[0].Calls[0].Jev = true, nil
	for name, c := range map[string]struct {
		sessions model.Sessions
		require  compare.Requirement
		want     report.Outcome
		reason   string
	}{
		"cheaper than both":        {sessionsOn(model.Fast, 12), compare.Requirement{}, report.Passed, ""},
		"dearer than one":          {sessionsOn(model.Strong, 12), compare.Requirement{}, report.Failed, "dearer than fixed-balanced"},
		"equal to one":             {sessionsOn(model.Balanced, 12), compare.Requirement{}, report.Lacking, "both cost the same"},
		"which is not required":    {sessionsOn(model.Fast, 12), compare.Requirement{Baselines: []string{report.FixedStrong}}, report.Passed, ""},
		"a saving with even odds":  {sessionsOn(model.Balanced, 12), compare.Requirement{Baselines: []string{report.FixedStrong}}, report.Lacking, "chance"},
		"no loss with even odds":   {sessionsOn(model.Balanced, 12), compare.Requirement{NoDearer: true, Baselines: []string{report.FixedStrong}}, report.Lacking, "chance"},
		"but a wide tolerance":     {sessionsOn(model.Balanced, 12), compare.Requirement{NoDearer: true, TolerancePct: 50, Baselines: []string{report.FixedStrong}}, report.Passed, ""},
		"too few sessions":         {sessionsOn(model.Fast, 9), compare.Requirement{}, report.Lacking, "too few"},
		"too many are underserved": {sessionsOn(model.Fast, 12), compare.Requirement{MaxUnderservedPct: new(99.0)}, report.Failed, "underserved"},
		"an UNKNOWN":               {incomplete, compare.Requirement{MaxUnknownPct: new(8.0)}, report.Lacking, "1 of 12"},
		"which is allowed":         {incomplete, compare.Requirement{MaxUnknownPct: new(9.0)}, report.Passed, ""},
		"an estimate":              {estimated, compare.Requirement{}, report.Lacking, "estimated"},
		"which is accepted":        {estimated, compare.Requirement{AllowEstimates: true}, report.Passed, ""},
	} {
		opts := roundOptions()
		opts.Require = &c.require
		if got := rt.Must(compare.Run(t.Context(), c.sessions, opts)).Check; got.Outcome != c.want || !strings.Contains(strings.Join(got.Reasons, ";"), c.reason) {
			t.Errorf("%s: %+v, want %s", name, got, c.want)
		}
	}
}

// draw gives random sessions under a random policy and assumptions, and the assumptions as text.
func draw(t *rapid.T, sessions int) (model.Sessions, compare.Options, []string) {
	seed := rapid.Uint64().Draw(t, "seed")
	assumed := rt.Changes(seed, rt.RandomAssumptions)
	opts := compare.Options{Policies: []policy.Policy{rt.Policy("v1.1", rt.Changes(seed, rt.RandomKeys)...)}, Hindsight: true, Seed: seed}
	opts.Assumptions, opts.By = rt.Assume(assumed...), "project"
	return rt.Random(seed, sessions), opts, assumed
}

func TestReportsAreConsistentAndAPolicySavesNothingOnItself(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		sessions, opts, _ := draw(t, 5)
		opts.Policies = append(opts.Policies, opts.Policies[0])
		r := rt.Must(compare.Run(t.Context(), sessions, opts))
		if report.Seal(r, "test"); len(report.Verify(r)) > 0 {
			t.Fatal(report.Verify(r))
		}
		for _, c := range r.Comparisons {
			if sum := c.Causes.Rates.Add(c.Causes.Rebuilds).Add(c.Causes.Effort).Add(c.Causes.Jev).Add(c.Causes.ExtraWork); sum != c.SavingUSD {
				t.Fatalf("the causes add up to %s, and the saving is %s", sum, c.SavingUSD)
			}
		}
		if c := r.Comparisons[2]; c.SavingUSD.Sign() != 0 || c.Causes != (report.Causes{}) || c.Result != report.Inconclusive {
			t.Fatalf("against itself: %+v", c)
		}
	})
}

func TestEachEndOfTheRangeEqualsARunUnderItsAssumptions(t *testing.T) {
	flat := []string{}
	for effort := model.Minimal; effort <= model.Max; effort++ {
		flat = append(flat, "effort_output."+effort.String()+"=1")
	}
	rapid.Check(t, func(t *rapid.T) {
		sessions, opts, assumed := draw(t, 5)
		r := rt.Must(compare.Run(t.Context(), sessions, opts))
		for i, extreme := range [][]string{{"return_within_calls=1000000"}, {"return_within_calls=0"}, flat} {
			opts.Assumptions = rt.Assume(slices.Concat(assumed, extreme)...)
			for b, want := range rt.Must(compare.Run(t.Context(), sessions, opts)).Comparisons {
				if got := r.Comparisons[b].Range[i]; !reflect.DeepEqual(got.Saving, want.Saving) {
					t.Fatalf("%s against %s: %+v, want %+v", got.Name, want.Baseline, got.Saving, want.Saving)
				}
			}
		}
	})
}

func TestMergedShardsEqualOneRun(t *testing.T) {
	// Past 1,024 sessions the bootstrap pools them, which here only the merge does.
	for _, n := range []int{2, 40, 1500} {
		sessions, opts := rt.Random(uint64(n), n), compare.Options{Hindsight: true, Seed: 7}
		opts.By = "project"
		var shards [][]byte
		for _, share := range []model.Sessions{sessions[n/2:], nil, sessions[:n/2]} {
			shards = append(shards, rt.Must(compare.Shard(t.Context(), share, opts)))
		}
		got, want := rt.Must(compare.Merge(t.Context(), opts, shards)), rt.Must(compare.Run(t.Context(), sessions, opts))
		if report.Digest(got) != report.Digest(want) {
			t.Errorf("%d sessions: merged %+v\nwant %+v", n, got.Comparisons, want.Comparisons)
		}
	}
}

func TestUnderservingThatTheBaseAlreadyHadFailsNothing(t *testing.T) {
	// Jev says balanced, and a gate that starts on fast and never upgrades underserves every call.
	sessions := sessionsOn(model.NoTier, 12)
	low := rt.RoundPolicy("effort=off", "start_tier=fast", "upgrade_threshold=1", "downgrade=context")
	for want, base := range map[report.Outcome]policy.Policy{report.Passed: low, report.Failed: rt.RoundPolicy("effort=off")} {
		opts := roundOptions("published_factors=false")
		opts.Policies, opts.Require = []policy.Policy{low, base}, &compare.Requirement{NoDearer: true, MaxUnderservedPct: new(30.0)}
		if got := rt.Must(compare.Run(t.Context(), sessions, opts)).Check; got.Outcome != want {
			t.Errorf("got %+v, want %s", got, want)
		}
	}
}

func TestACheckThatComparedNothingLacksEvidence(t *testing.T) {
	// No ladder covers this provider, so every arm leaves the calls as they were.
	sessions := sessionsOn(model.NoTier, 12)
	for i := range sessions {
		sessions[i].Calls[0].Model = "gemini-3.1-pro-preview"
	}
	opts := roundOptions()
	opts.Require = &compare.Requirement{NoDearer: true, AllowEstimates: true}
	if got := rt.Must(compare.Run(t.Context(), sessions, opts)).Check; got.Outcome != report.Lacking || !strings.Contains(got.Reasons[0], "nothing was compared") {
		t.Errorf("got %+v", got)
	}
}
