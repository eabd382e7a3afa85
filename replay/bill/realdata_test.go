package bill_test

import (
	"cmp"
	"maps"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/replay/replay/model"
	"github.com/replay/replay/model/report"
	"github.com/replay/replay/pricebook"
	"github.com/replay/replay/replay"
	"github.com/replay/replay/replay/bill"
	rt "github.com/replay/replay/replay/internal/replaytest"
)

func TestRealRowsAddUpToTheMainJobsBill(t *testing.T) {
	sessions := rt.RealSessions(t)
	keys := append(replay.Dimensions(), "project")
	groupings := [][]string{{"month", "project", "model"}, {"session", "thread", "day"}}
	for i, key := range keys {
		groupings = append(groupings, []string{key}, []string{key, keys[(i+3)%len(keys)]})
	}
	checkAgainstTheMainJob(t, sessions, replay.Options{}, groupings...)
	checkAgainstTheMainJob(t, sessions, replay.Options{
		Since: noon("2026-02-10"), Until: noon("2026-06-15"), Where: map[string][]string{"provider": {"anthropic"}},
		Zone: rt.Must(time.LoadLocation("Asia/Kathmandu")),
	}, groupings[0])
}

const opus = "claude-opus-4-6"

// inGroup copies a session into a side of a trial, with each call changed by plant, if that is not nil.
func inGroup(s model.Session, on bool, plant func(*model.Call)) model.Session {
	side := map[bool]string{true: "on", false: "off"}[on]
	s.ID, s.Calls = s.ID+side, slices.Clone(s.Calls)
	labels := s.Calls[0].Labels.With("trial", side)
	for i := range s.Calls {
		if s.Calls[i].Labels = labels; on && plant != nil {
			plant(&s.Calls[i])
		}
	}
	return s
}

func scaleTokens(factor float64) func(*model.Call) {
	return func(c *model.Call) {
		for _, n := range []*model.Count{&c.Uncached, &c.CacheRead, &c.CacheWrite, &c.CacheWriteLong, &c.Output} {
			if n.Known() {
				*n = model.CountOf(int64(math.Round(factor * float64(n.Or(0)))))
			}
		}
	}
}

func TestAPlantedChangeLandsOnItsOwnFactor(t *testing.T) {
	sessions, book := rt.RealSessions(t), pricebook.Builtin()
	onOpus := func(c *model.Call) bool { return book.Lookup(c.Model) == book.Lookup(opus) }
	dearer, _, err := book.Overlay(strings.NewReader(`model,valid_from,valid_to,input,cache_read,cache_write,cache_write_long,output
claude-opus-4-6,,2027-12-31,5,0.5,6.25,10,25
claude-opus-4-6,2028-01-01,,7.5,0.75,9.375,15,37.5
`), "rise.csv")
	if err != nil {
		t.Fatal(err)
	}
	for factor, plant := range map[report.Factor]func(*model.Call){
		report.Volume: nil,
		report.Size:   scaleTokens(1.3),
		report.Models: func(c *model.Call) {
			if onOpus(c) {
				c.Model = "claude-sonnet-4-6"
			}
		},
		report.Caching: func(c *model.Call) {
			if missed := c.CacheRead.Or(0) / 10; missed > 0 {
				c.Uncached, c.CacheRead = model.CountOf(c.Uncached.Or(0)+missed), model.CountOf(c.CacheRead.Or(0)-missed)
			}
		},
		report.Prices: func(c *model.Call) {
			if onOpus(c) {
				c.Time = c.Time.Add(3 * 365 * 24 * time.Hour)
			}
		},
	} {
		var both model.Sessions
		for _, s := range sessions {
			both = append(both, inGroup(s, false, nil), inGroup(s, true, plant))
			if factor == report.Volume {
				s.ID += " again"
				both = append(both, inGroup(s, true, nil))
			}
		}
		c := billOf(t, both, trial(replay.Options{Book: dearer, PricesAt: book.AsOf()})).Change
		difference := c.After.KnownUSD.Sub(c.Before.KnownUSD).Float()
		share := c.Factors[factor].Float() / difference
		if t.Logf("%s holds %.1f%% of $%.0f", factor, 100*share, difference); c.Largest != factor || math.Abs(share-1) > 0.1 || math.Abs(difference) < 100 {
			t.Errorf("a change of %s gives %v", factor, c.Factors)
		}
	}
}

// shareCalled splits the sessions into random halves, so many times, and gives the share of each result.
func shareCalled(t *testing.T, all model.Sessions, times int, plant func(*model.Call)) map[report.Result]float64 {
	var sides [2]model.Sessions
	for _, s := range all {
		sides[0], sides[1] = append(sides[0], inGroup(s, false, nil)), append(sides[1], inGroup(s, true, plant))
	}
	random, shares := rand.New(rand.NewPCG(1, 2)), map[report.Result]float64{}
	for range times {
		var split model.Sessions
		for n, i := range random.Perm(len(all)) {
			split = append(split, sides[n%2][i])
		}
		shares[rt.Must(bill.Run(t.Context(), split, trial(replay.Options{}))).Change.PerTurn.Result] += 1 / float64(times)
	}
	t.Logf("%d sessions: %.0f%% cheaper, %.0f%% dearer", len(all), 100*shares[report.Cheaper], 100*shares[report.Dearer])
	return shares
}

func TestRandomHalvesAreSeldomCalledAChange(t *testing.T) {
	sessions := rt.RealSessions(t)
	if got := shareCalled(t, sessions, 100, nil); got[report.Cheaper]+got[report.Dearer] > 0.07 {
		t.Errorf("the results are %v", got)
	}
}

func TestACutOfFortyPercentInARandomHalfIsFound(t *testing.T) {
	sessions := rt.RealSessions(t)
	if got := shareCalled(t, sessions, 30, scaleTokens(0.6)); got[report.Cheaper] < 0.8 || got[report.Dearer] > 0 {
		t.Errorf("the results are %v", got)
	}
}

// The manual's figures for a trial come from these: runs of sessions in order of time, as a trial has them.
func TestWhatATrialOfSomeSessionsShows(t *testing.T) {
	sessions := rt.RealSessions(t)
	slices.SortFunc(sessions, func(a, b model.Session) int { return cmp.Compare(a.Calls[0].Time, b.Calls[0].Time) })
	for _, c := range []struct {
		sessions    int
		cost, least float64
	}{{100, 0.6, 0.4}, {200, 0.6, 0.8}, {500, 0.8, 0.5}} {
		var found float64
		runs := len(sessions) / c.sessions
		for i := range runs {
			found += shareCalled(t, sessions[i*c.sessions:][:c.sessions], 40/runs, scaleTokens(c.cost))[report.Cheaper] / float64(runs)
		}
		if t.Logf("%+v: found %.0f%% of the time", c, 100*found); found < c.least {
			t.Errorf("%d sessions show a cost of %v only %.0f%% of the time", c.sessions, c.cost, 100*found)
		}
	}
}

func TestCutsByDateAreSeldomCalledAChange(t *testing.T) {
	alike := map[string]model.Sessions{}
	for _, s := range rt.RealSessions(t) {
		key := s.Calls[0].Labels.Get("project") + " " + s.Calls[0].Model
		alike[key] = append(alike[key], s)
	}
	var cuts, alarms int
	for _, key := range slices.Sorted(maps.Keys(alike)) {
		days := map[model.Date]bool{}
		for _, s := range alike[key] {
			days[s.Calls[0].Time.Date()] = true
		}
		for _, cut := range slices.Sorted(maps.Keys(days)) {
			var split model.Sessions
			for _, s := range alike[key] {
				split = append(split, inGroup(s, s.Calls[0].Time.Date() >= cut, nil))
			}
			// A cut that leaves a side too short for an interval could raise no alarm, and does not count.
			if b, err := bill.Run(t.Context(), split, trial(replay.Options{})); err == nil && b.Change.PerTurn.CIPct != nil {
				if cuts++; b.Change.PerTurn.Result != report.Inconclusive {
					alarms++
					t.Logf("%s at %s: %s", key, cut, b.Change.PerTurn.Result)
				}
			}
		}
	}
	if t.Logf("%d of %d cuts are called a change", alarms, cuts); cuts < 50 || 100*alarms > 7*cuts {
		t.Errorf("%d of %d cuts are called a change", alarms, cuts)
	}
}
