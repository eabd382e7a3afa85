package sweep_test

import (
	"flag"
	"maps"
	"math"
	"reflect"
	"slices"
	"testing"

	"github.com/replay/replay/model"
	"github.com/replay/replay/model/policy"
	"github.com/replay/replay/model/report"
	rt "github.com/replay/replay/replay/internal/replaytest"
	"github.com/replay/replay/replay/sweep"
)

var fullGrid = flag.Bool("full-grid", false, "set the search against a grid of 20,000 points")

func searching(points int, vary ...string) sweep.Options {
	return sweep.Options{Policy: rt.Policy("v1.1"), Grid: rt.Must(policy.ParseSpace(vary)), Search: points, Seed: 1}
}

func settingsOf(s *report.Sweep) (all []map[string]string) {
	for _, p := range s.Points {
		all = append(all, p.Settings)
	}
	return all
}

func TestSearchMatchesALargerGrid(t *testing.T) {
	sessions := rt.RealSessions(t)
	opts := searching(0, "remaining_turns=2:20:2", "upgrade_threshold=0.05:1:0.05", "lock_after_turns=0:16:4", "cooldown_turns=0,1")
	points := 400
	if *fullGrid {
		points = 2000
		opts = searching(0, "remaining_turns=1:20:1", "upgrade_threshold=0.05:1:0.05", "lock_after_turns=0:18:2", "cooldown_turns=0:4:1")
	}
	// A report has the training sessions' saving only for the same work, so that is what is ranked here.
	opts.MaxUnderservedPct, opts.Assumptions = new(20.0), rt.Assume("published_factors=false")
	grid := rt.Must(sweep.Run(t.Context(), sessions, opts))
	opts.Search = points
	found := rt.Must(sweep.Run(t.Context(), sessions, opts))

	// A search can be held only to the sessions that it sees. The figures for all are logged.
	cheapest := func(s *report.Sweep, limit float64) (training, all float64) {
		training, all = math.Inf(1), math.Inf(1)
		for _, p := range s.Points {
			if *p.Train.UnderservedPct <= limit {
				training = min(training, p.Train.ArmUSD.Float())
			}
			if *p.UnderservedPct <= limit {
				all = min(all, p.KnownUSD.Float())
			}
		}
		return training, all
	}
	for _, limit := range []float64{5, 10, 15, 20, 25, 30} {
		got, gotAll := cheapest(found, limit)
		want, wantAll := cheapest(grid, limit)
		t.Logf("within %v%%, the search costs %.4f of the grid on the training sessions, and %.4f on all", limit, got/want, gotAll/wantAll)
		if got > 1.01*want {
			t.Error("that is more than 1% dearer")
		}
	}
	got, want := found.Points[found.Recommended.Point].Train.SavingUSD.Float(), grid.Points[grid.Recommended.Point].Train.SavingUSD.Float()
	if t.Logf("the chosen point saves $%.2f on the training sessions, and the grid's $%.2f", got, want); got < 0.99*want {
		t.Error("that is more than 1% less")
	}
}

// Estimated signals are always confident, so min_confidence can decide nothing on these sessions.
func TestSearchChoosesNoIdleChange(t *testing.T) {
	opts := searching(600)
	opts.MaxUnderservedPct = new(20.0)
	s := rt.Must(sweep.Run(t.Context(), rt.RealSessions(t), opts))
	if got := s.Recommended.Settings["min_confidence"]; got != "0.3" {
		t.Errorf("min_confidence was moved to %s: %v", got, s.Recommended.Settings)
	}
}

func TestSearchDependsOnItsSeedAlone(t *testing.T) {
	sessions, opts := rt.Random(5, 60), searching(120)
	opts.Workers = 1
	want := rt.Must(sweep.Run(t.Context(), sessions, opts))
	if report.Seal(want, "test"); len(report.Verify(want)) > 0 || len(want.Points) != 120 || !want.Searched {
		t.Fatalf("%d points, with the faults %v", len(want.Points), report.Verify(want))
	}
	if all := settingsOf(want); len(slices.CompactFunc(all, maps.Equal)) != 120 {
		t.Error("a point was replayed twice")
	}

	slices.Reverse(sessions)
	opts.Workers = 5
	got := rt.Must(sweep.Run(t.Context(), sessions, opts))
	if report.Seal(got, "test"); got.SHA256 != want.SHA256 {
		t.Error("the result depends on the cores or on the order of the sessions")
	}
	opts.Seed++
	if reflect.DeepEqual(settingsOf(rt.Must(sweep.Run(t.Context(), sessions, opts))), settingsOf(want)) {
		t.Error("another seed picked the same points")
	}
}

func TestSearchIsBlindToHeldOutSessions(t *testing.T) {
	sessions, others := rt.Random(5, 60), rt.Random(6, 60)
	swapped := slices.Clone(sessions)
	for i, s := range sessions {
		if sweep.HeldOut(s.ID) {
			swapped[i] = model.Session{ID: s.ID, Calls: others[i].Calls}
		}
	}
	a, b := rt.Must(sweep.Run(t.Context(), sessions, searching(120))), rt.Must(sweep.Run(t.Context(), swapped, searching(120)))
	if a.Start.Test.ArmUSD == b.Start.Test.ArmUSD {
		t.Fatal("the held-out sessions do not differ")
	}
	if !reflect.DeepEqual(settingsOf(a), settingsOf(b)) || a.Recommended.Point != b.Recommended.Point {
		t.Error("the held-out sessions changed what was picked")
	}
}

func TestSearchOfASmallGrid(t *testing.T) {
	for points, want := range map[int]int{1: 1, 11: 11, 12: 12, 500: 12} {
		s := rt.Must(sweep.Run(t.Context(), unsure(), searching(points, "remaining_turns=1:6:1", "upgrade=always,triggered")))
		if len(s.Points) != want || s.Searched != (want < 12) {
			t.Errorf("a search of %d gave %d points; searched: %v", points, len(s.Points), s.Searched)
		}
	}
}

func TestSearchHoldsAKeyThatWasSet(t *testing.T) {
	opts := searching(10)
	opts.Policy = rt.Policy("v1.1", "upgrade=always")
	s := rt.Must(sweep.Run(t.Context(), unsure(), opts))
	if _, varied := s.Points[0].Settings["upgrade"]; varied || s.Points[0].Settings["downgrade"] == "" {
		t.Errorf("the search varied %v", s.Points[0].Settings)
	}
	if _, err := sweep.Shard(t.Context(), unsure(), opts); err == nil {
		t.Error("a search was sharded")
	}
}
