package scenarios_test

import (
	"maps"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/replay/replay/model"
	"github.com/replay/replay/replay/compare"
	"github.com/replay/replay/scenarios"
	"github.com/replay/replay/traces"
)

func openSample(t *testing.T) *traces.Set {
	set := must(traces.OpenFS(t.Context(), traces.Sample(), traces.Options{}))
	t.Cleanup(func() { set.Close() })
	return set
}

// Since the sample was made elsewhere, this also holds the generator to the same
// sessions on every platform.
func TestTheSampleIsWhatTheGeneratorMakes(t *testing.T) {
	stored, made := collect(t, openSample(t)), generate(t, scenarios.Options{Seed: 1})
	for _, sessions := range []model.Sessions{stored, made} {
		slices.SortFunc(sessions, func(a, b model.Session) int { return strings.Compare(a.ID, b.ID) })
		for _, s := range sessions {
			for i := range s.Calls {
				s.Calls[i].ID = "" // a source need not give it
			}
		}
	}
	if !reflect.DeepEqual(stored, made) {
		t.Error(`the sample is stale; run "go generate ./traces"`)
	}
}

func TestTheSampleShowsEveryReasonAndNoUnknown(t *testing.T) {
	run := must(compare.Run(t.Context(), openSample(t), compare.Options{}))
	// All but switch-budget, which v1.1 turns off, and those of the forecast rule.
	want := []string{
		"cache-break-even", "cache-cold", "downgrade-not-worth-cache-rebuild", "jev", "jev-unavailable", "low-confidence-capped",
		"low-confidence-no-downgrade", "override", "session-lock", "switch-cooldown", "upgrade-not-triggered",
	}
	if got := slices.Sorted(maps.Keys(run.Arm("v1.1").Reasons)); !slices.Equal(got, want) {
		t.Errorf("reasons are %v, want %v", got, want)
	}
	for _, arm := range run.Arms {
		if arm.USD == nil {
			t.Errorf("%s is UNKNOWN: %v", arm.Name, arm.Unknown)
		}
	}
	if got := run.Traces; got.SyntheticSessions != got.Sessions || got.Signals.Estimated > 0 || got.MissingSummaries > 0 {
		t.Errorf("the sample is not all synthetic and complete: %+v", got)
	}
}
