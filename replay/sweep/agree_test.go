package sweep_test

import (
	"maps"
	"reflect"
	"slices"
	"testing"

	"github.com/replay/replay/model"
	"github.com/replay/replay/model/policy"
	"github.com/replay/replay/model/report"
	"github.com/replay/replay/replay"
	"github.com/replay/replay/replay/advise"
	"github.com/replay/replay/replay/compare"
	rt "github.com/replay/replay/replay/internal/replaytest"
	"github.com/replay/replay/replay/sweep"
)

// The main job, a hypothesis, a sweep and advice each set an arm against a baseline, and must say the same.
func TestTheJobsAgree(t *testing.T) {
	var swept, advised int
	for seed := range uint64(12) {
		sessions, keys := rt.Random(seed, 45), slices.Clip(rt.Changes(seed, rt.RandomKeys))
		opts := replay.Options{Assumptions: rt.Assume(rt.Changes(seed, rt.RandomAssumptions)...)}
		main := func(sessions model.Sessions, hypotheses bool, baseline string, policies ...policy.Policy) *report.Run {
			return rt.Must(compare.Run(t.Context(), sessions, compare.Options{
				Options: opts, Policies: policies, Baselines: []string{baseline}, Hypotheses: hypotheses,
			}))
		}
		start, unchecked := rt.Policy("v1.1", keys...), rt.Policy("v1.1", append(keys, "downgrade=always")...)
		unchecked.Name = "unchecked"

		r := main(sessions, true, unchecked.Name, start, unchecked)
		verdict, _ := r.Comparison(unchecked.Name).Verdict()
		want := map[report.Result]string{report.Cheaper: "supported", report.Dearer: "refuted", report.Inconclusive: "needs-live-runs"}[verdict]
		if h2 := r.Hypotheses[1]; h2.Verdict != want {
			t.Errorf("seed %d: the comparison is %s, but H2 is %s: %s", seed, verdict, h2.Verdict, h2.Evidence)
		}

		sweeping := options(start, "downgrade=always")
		sweeping.Options, sweeping.MaxUnderservedPct = opts, new(100.0)
		heldOut := slices.DeleteFunc(slices.Clone(sessions), func(s model.Session) bool { return !sweep.HeldOut(s.ID) })
		c := main(heldOut, false, start.Name, unchecked, start).Comparison(start.Name)
		if chosen := rt.Must(sweep.Run(t.Context(), sessions, sweeping)).Recommended; chosen != nil && c.Coverage.LeftOut == 0 {
			got := chosen.HeldOut[len(chosen.HeldOut)-1]
			got.Forecast.Why = c.Forecast.Why // a sweep does not count the sessions with unpriced calls
			if swept++; !reflect.DeepEqual(got.Estimate, c.Estimate) || !reflect.DeepEqual(got.Forecast, c.Forecast) {
				t.Errorf("seed %d: the sweep gives %+v and %+v, but the main job %+v and %+v", seed, got.Estimate, got.Forecast, c.Estimate, c.Forecast)
			}
		}

		if seed >= 2 {
			continue // advice replays many arms
		}
		opts.Since = rt.Start // so that advice reads every session
		for _, lever := range rt.Must(advise.Run(t.Context(), sessions, advise.Options{Options: opts})).Levers {
			var changes []string
			for _, key := range slices.Sorted(maps.Keys(lever.Settings)) {
				changes = append(changes, key+"="+lever.Settings[key])
			}
			c := main(sessions, false, report.Repriced, rt.Policy("as-recorded", changes...)).Comparison(report.Repriced)
			if advised++; !reflect.DeepEqual(lever.Estimate, c.Estimate) {
				t.Errorf("seed %d: advice on %s gives %+v, but the main job %+v", seed, lever.Name, lever.Estimate, c.Estimate)
			}
		}
	}
	if swept == 0 || advised == 0 {
		t.Errorf("only %d sweeps and %d levers were compared", swept, advised)
	}
}
