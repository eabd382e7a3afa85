package advise_test

import (
	"maps"
	"testing"
	"time"

	"github.com/replay/replay/model"
	"github.com/replay/replay/model/report"
	"github.com/replay/replay/replay"
	"github.com/replay/replay/replay/advise"
	rt "github.com/replay/replay/replay/internal/replaytest"
)

// adviseOn also checks the record's own sums, among them that the causes add up to the engine's bill.
func adviseOn(t testing.TB, sessions model.Sessions, opts advise.Options) *report.Advice {
	t.Helper()
	a, err := advise.Run(t.Context(), sessions, opts)
	if err != nil {
		t.Fatal(err)
	}
	report.Seal(a, "test")
	for _, fault := range report.Verify(a) {
		t.Error(fault)
	}
	return a
}

func causesOf(a *report.Advice) map[string]string {
	causes := map[string]string{}
	for _, c := range a.Spend.Causes {
		if c.USD.Sign() != 0 {
			causes[c.Name] = c.USD.String()
		}
	}
	return causes
}

func compacted(c *model.Call) { c.Compacted = true }

// Opus charges 5 for input, 0.5 for a read, 6.25 for a write, 10 for a long one and 25 for output.
// Sonnet's write is 3.75. The first call of most cases writes 100k, for $0.625 of new input.
func TestCauses(t *testing.T) {
	first := rt.Call(rt.Opus, 0, 0, 100_000, 0)
	type want = map[string]string
	for name, test := range map[string]struct {
		calls []model.Call
		want  want
	}{
		"a hit": {
			[]model.Call{first, rt.Call(rt.Opus, 1000, 100_000, 2000, 400)},
			want{"new-input": "0.6425", "carrying-context": "0.05", "output": "0.01"},
		},
		"an expiry that leaves the shared prefix": {
			[]model.Call{first, rt.Call(rt.Opus, 0, 20_000, 82_000, 0, rt.After(20*time.Minute))},
			want{"new-input": "0.6375", "carrying-context": "0.01", "rebuild-after-expiry": "0.5"},
		},
		"a switch": {
			[]model.Call{first, rt.Call(rt.Sonnet, 0, 0, 102_000, 0)},
			want{"new-input": "0.6325", "rebuild-after-switch": "0.375"},
		},
		"a switch when the cache had expired anyway": {
			[]model.Call{first, rt.Call(rt.Sonnet, 0, 0, 102_000, 0, rt.After(time.Hour))},
			want{"new-input": "0.6325", "rebuild-after-expiry": "0.375"},
		},
		"a compaction": {
			[]model.Call{first, rt.Call(rt.Opus, 0, 0, 40_000, 0, compacted, rt.After(time.Hour))},
			want{"new-input": "0.625", "rebuild-after-compaction-or-edit": "0.25"},
		},
		"an edit that shortens the prompt": {
			[]model.Call{first, rt.Call(rt.Opus, 0, 60_000, 20_000, 0)},
			want{"new-input": "0.625", "carrying-context": "0.03", "rebuild-after-compaction-or-edit": "0.125"},
		},
		"a miss with no reason": {
			[]model.Call{first, rt.Call(rt.Opus, 0, 0, 102_000, 0)},
			want{"new-input": "0.6375", "unexplained-misses": "0.625"},
		},
		"a miss within the long lifetime": {
			[]model.Call{
				rt.Call(rt.Opus, 0, 0, 100_000, 0, func(c *model.Call) { c.CacheWriteLong = c.CacheWrite }),
				rt.Call(rt.Opus, 0, 0, 102_000, 0, rt.After(20*time.Minute), func(c *model.Call) { c.CacheWriteLong = model.CountOf(100_000) }),
			},
			want{"new-input": "1.0125", "unexplained-misses": "1"},
		},
		"a hit that stops at the end of a block": {
			[]model.Call{first, rt.Call(rt.Opus, 0, 99_000, 1000, 0)},
			want{"new-input": "0.63125", "carrying-context": "0.0495"},
		},
		"a side call, which is no part of the conversation": {
			[]model.Call{first, rt.Call(rt.Opus, 10_000, 0, 0, 0, func(c *model.Call) { c.Kind = model.Side }), rt.Call(rt.Opus, 0, 100_000, 0, 0)},
			want{"new-input": "0.675", "carrying-context": "0.05"},
		},
		"long context, at 6 and 22.5 in the place of 3 and 15": {
			[]model.Call{rt.Call("claude-sonnet-4-5", 300_000, 0, 0, 1000)},
			want{"new-input": "0.9", "output": "0.015", "long-context-surcharge": "0.9075"},
		},
		"a region at 1.1 times, in a batch at half": {
			[]model.Call{rt.Call(rt.Opus, 100_000, 0, 0, 0, func(c *model.Call) { c.Region, c.ServiceTier = "us", "batch" })},
			want{"new-input": "0.5", "region-surcharge": "0.05", "speed-surcharge": "-0.275"},
		},
		"priority at twice 2.5": {
			[]model.Call{rt.Call("gpt-5.4", 100_000, 0, 0, 0, func(c *model.Call) { c.ServiceTier = "priority" })},
			want{"new-input": "0.25", "speed-surcharge": "0.25"},
		},
		"three searches at a cent, and a gateway": {
			[]model.Call{rt.Call(rt.Opus, 1000, 0, 0, 0, func(c *model.Call) { c.WebSearches, c.Edge = model.CountOf(3), new(rt.USD("0.002")) })},
			want{"new-input": "0.005", "fees": "0.032"},
		},
		"calls with no price, and a rejected one": {
			[]model.Call{
				rt.Call("no-such-model", 1000, 0, 0, 10), rt.Call(rt.Opus, 1000, 0, 0, 10, func(c *model.Call) { c.ServiceTier = "no-such-tier" }),
				rt.Call(rt.Opus, 1000, 0, 0, 10, func(c *model.Call) { c.Status = model.Rejected }),
			},
			want{},
		},
	} {
		t.Run(name, func(t *testing.T) {
			if got := causesOf(adviseOn(t, model.Sessions{rt.Session("s", test.calls...)}, advise.Options{})); !maps.Equal(got, test.want) {
				t.Errorf("got %v, want %v", got, test.want)
			}
		})
	}
}

func TestCallsBeforeThePeriodExplainARebuild(t *testing.T) {
	s := rt.Session("s", rt.Call(rt.Opus, 0, 0, 100_000, 0), rt.Call(rt.Opus, 0, 0, 100_000, 0, rt.After(time.Hour)))
	a := adviseOn(t, model.Sessions{s}, advise.Options{Options: replay.Options{Since: rt.Start.Add(time.Minute)}})
	if got := causesOf(a); !maps.Equal(got, map[string]string{"rebuild-after-expiry": "0.625"}) {
		t.Errorf("got %v", got)
	}
}

// Start is a Tuesday at 09:00 UTC. The second call is on Sunday at 23:00, which is Monday in Berlin.
func TestWeeksAndDaysFollowTheZone(t *testing.T) {
	sessions := model.Sessions{rt.Session("s", rt.Call(rt.Opus, 200_000, 0, 0, 0), rt.Call(rt.Opus, 0, 0, 0, 80_000, rt.After((5*24+14)*time.Hour)))}
	a := adviseOn(t, sessions, advise.Options{})
	if s := a.Spend; len(s.Weeks.Groups) != 1 || s.Days != 6 || *s.Per30DaysUSD != rt.USD("15") {
		t.Errorf("in UTC: %d weeks, %d days, %v per 30 days", len(s.Weeks.Groups), s.Days, s.Per30DaysUSD)
	}
	a = adviseOn(t, sessions, advise.Options{Options: replay.Options{Zone: time.FixedZone("Berlin", 3600), By: "day"}})
	week, day := a.Spend.Weeks.Groups[1], a.Spend.By.Groups[0]
	if week.Value != "2026-W50" || week.Monday.String() != "2026-12-07" || week.KnownUSD != rt.USD("2") || day.Value != "2026-12-07" || a.Spend.Days != 7 {
		t.Errorf("in Berlin: the second week is %+v, and the dearest day %+v, of %d", week, day, a.Spend.Days)
	}
}
