package compare_test

import (
	"encoding/csv"
	"maps"
	"math"
	"os"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/replay/replay/model"
	"github.com/replay/replay/model/policy"
	"github.com/replay/replay/pricebook"
	"github.com/replay/replay/replay/compare"
	rt "github.com/replay/replay/replay/internal/replaytest"
)

// The figures are those on which two independent implementations of the cost model agree.
func TestRealCalls(t *testing.T) {
	r := rt.Must(compare.Run(t.Context(), rt.ReferenceSessions(t), compare.Options{Policies: []policy.Policy{rt.Policy("v1.1"), rt.Policy("v1.0")}}))
	for name, want := range map[string]float64{
		"recorded": 4231.2443, "repriced": 4230.0871, "fixed-strong": 2639.6627, "fixed-balanced": 1408.1829, "fixed-cheap": 511.7516,
		"effort-only": 2637.2227, "v1.1": 2250.3746, "v1.0": 2618.9892, "per-call": 1336.1743,
	} {
		if arm := r.Arm(name); math.Abs(arm.KnownUSD.Float()-want) > 0.00005 || arm.USD != nil {
			t.Errorf("%s costs %v, of which %s is known; want UNKNOWN and %v", name, arm.USD, arm.KnownUSD, want)
		}
	}
	want := map[string]int64{
		"jev": 1532, "downgrade-not-worth-cache-rebuild": 903, "upgrade-not-triggered": 525, "cache-break-even": 376,
		"session-lock": 374, "switch-cooldown": 361, "cache-cold": 10,
	}
	if got := r.Arm("v1.1").Reasons; !maps.Equal(got, want) {
		t.Errorf("v1.1's reasons are %v, want %v", got, want)
	}
}

// Each always-Opus run is replayed with the models that another strategy chose live.
func TestLiveRouterRuns(t *testing.T) {
	const strategy, session, name, firstCount = 0, 1, 4, 6
	runs := map[string][][]string{}
	for _, row := range rt.Must(csv.NewReader(strings.NewReader(string(rt.Must(os.ReadFile(rt.DataPath(t, "live-router/runs.csv")))))).ReadAll())[1:] {
		runs[row[strategy]] = append(runs[row[strategy]], row)
	}
	ladder := []string{"claude-haiku-5-5", "claude-sonnet-5-5", "claude-opus-5-5"}
	book, _, err := pricebook.Builtin().Overlay(strings.NewReader(`model,input,cache_read,cache_write,cache_write_long,output
claude-opus-5-5,4,0.2,8,8,20
claude-sonnet-5-5,2,0.2,4,4,10
claude-haiku-5-5,0.1,0.01,0.2,0.2,0.5`), "billed.csv")
	if err != nil {
		t.Fatal(err)
	}
	opts := compare.Options{Policies: []policy.Policy{
		rt.Policy("v1.1", "effort=off", "tiers.anthropic.balanced="+ladder[1], "tiers.anthropic.strong="+ladder[2]),
	}}
	opts.Book, opts.Assumptions = book, rt.Assume("jev_tokens=0", "unsplit_writes=long")

	// The replay, the replay with every return cold, and the same tokens repriced.
	for live, want := range map[string][3]float64{
		"no plugin: always opus":      {1.51939, 1.51939, 1.51939},
		"no plugin: always sonnet":    {0.84537, 0.84537, 0.84537},
		"jev-router: stickiness auto": {1.89367, 1.89367, 1.02061},
		"jev-router: stickiness off":  {1.76358, 3.34506, 0.81443},
	} {
		calls := map[string][]model.Call{}
		for i, row := range runs["no plugin: always opus"] {
			count := func(n int) int64 { return rt.Must(strconv.ParseInt(row[firstCount+n], 10, 64)) }
			tier := model.Fast + model.Tier(slices.Index(ladder, runs[live][i][name]))
			calls[row[session]] = append(calls[row[session]], rt.Call(row[name], count(0), count(1), count(2), count(3), rt.Demand(tier)))
		}
		var sessions model.Sessions
		for id := range calls {
			sessions = append(sessions, rt.Session(id, calls[id]...))
		}
		c := rt.Must(compare.Run(t.Context(), sessions, opts)).Comparisons[0]
		for i, got := range []model.USD{c.ArmUSD, c.Range[1].ArmUSD, c.SameTokens.ArmUSD} {
			if math.Abs(got.Float()-want[i]) > 0.000005 {
				t.Errorf("%s: figure %d is %s, want %v", live, i+1, got, want[i])
			}
		}
	}
}
