package advise_test

import (
	"fmt"
	"slices"
	"testing"
	"time"

	"github.com/replay/replay/model"
	"github.com/replay/replay/model/report"
	"github.com/replay/replay/replay/advise"
	rt "github.com/replay/replay/replay/internal/replaytest"
)

// team gives a session a day, from 1 to 21 December, for each of four developers in each of two projects.
// It writes 100k and sends that five times more. Where the cache is broken, each of those is uncached, at $0.50.
func team(broken func(developer, project string, date int) bool) (sessions model.Sessions) {
	for _, developer := range []string{"ann", "bo", "cy", "di"} {
		for _, project := range []string{"shop", "site"} {
			for date := 1; date <= 21; date++ {
				var calls []model.Call
				for i := range 6 {
					var uncached, read, written int64
					switch {
					case broken(developer, project, date):
						uncached = 100_000
					case i == 0:
						written = 100_000
					default:
						read = 100_000
					}
					at := rt.After(time.Duration(date-1)*day + time.Duration(i)*time.Minute)
					calls = append(calls, rt.Call(rt.Opus, uncached, read, written, 0, at, labelled("developer", developer, "project", project)))
				}
				sessions = append(sessions, rt.Session(fmt.Sprint(developer, project, date), calls...))
			}
		}
	}
	return sessions
}

func TestABrokenCacheIsFound(t *testing.T) {
	for name, test := range map[string]struct {
		broken func(developer, project string, date int) bool
		want   []string
	}{
		"nowhere":     {func(string, string, int) bool { return false }, nil},
		"one session": {func(d, p string, date int) bool { return d == "bo" && p == "shop" && date == 9 }, nil},
		"a developer, of late": {
			func(d, _ string, date int) bool { return d == "bo" && date >= 18 }, []string{"developer bo 2026-12-18 2026-12-21 40 20"},
		},
		"two developers": {
			func(d, _ string, date int) bool { return d == "bo" && date >= 18 || d == "cy" },
			[]string{"developer cy 2026-12-01 2026-12-21 210 105", "developer bo 2026-12-18 2026-12-21 40 20"},
		},
		"a project":  {func(_, p string, _ int) bool { return p == "shop" }, []string{"project shop 2026-12-01 2026-12-21 420 210"}},
		"a week":     {func(_, _ string, date int) bool { return date >= 7 && date <= 13 }, []string{"  2026-12-07 2026-12-13 280 140"}},
		"everywhere": {func(string, string, int) bool { return true }, []string{"  2026-12-01 2026-12-21 840 420"}},
	} {
		var got []string
		for _, f := range adviseOn(t, team(test.broken), advise.Options{}).Faults {
			got = append(got, fmt.Sprintf("%s %s %s %s %d %s", f.Label, f.Value, f.First, f.Last, f.Calls, f.USD))
		}
		if !slices.Equal(got, test.want) {
			t.Errorf("%s: got %q, want %q", name, got, test.want)
		}
	}
}

func TestAGatewayThatNeverShowedALongLifetime(t *testing.T) {
	viaGateway := func(c *model.Call) { c.ReadFrom = "litellm" }
	sessions := copies(20, paused...)
	if faults := adviseOn(t, sessions, advise.Options{}).Faults; len(faults) > 0 {
		t.Errorf("with no gateway: %+v", faults)
	}
	for _, s := range sessions {
		viaGateway(&s.Calls[0])
		viaGateway(&s.Calls[1])
	}
	if faults := adviseOn(t, sessions, advise.Options{}).Faults; len(faults) != 1 || faults[0].Kind != report.LongLifetimeUnseen || faults[0].Calls != 40 {
		t.Errorf("through a gateway: %+v", faults)
	}
	long := rt.Session("long", rt.Call(rt.Opus, 0, 0, 5000, 0, viaGateway, func(c *model.Call) { c.CacheWriteLong = c.CacheWrite }))
	if faults := adviseOn(t, append(sessions, long), advise.Options{}).Faults; len(faults) > 0 {
		t.Errorf("through one that has shown it: %+v", faults)
	}
}
