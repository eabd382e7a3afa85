package scenarios_test

import (
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/replay/replay/model"
	"github.com/replay/replay/scenarios"
	"github.com/replay/replay/traces"
)

// measure lists what the main threads' successful steps show, by figure.
func measure(sessions model.Sessions) map[string][]int64 {
	values := map[string][]int64{}
	add := func(name string, n int64) { values[name] = append(values[name], n) }
	for _, s := range sessions {
		var before *model.Call
		for i := range s.Calls {
			c := &s.Calls[i]
			if c.Thread != model.MainThread || c.Kind != model.Step || c.Status != model.OK {
				continue
			}
			if add("prompt", prompt(c)); !c.OutputPartial {
				add("output", c.Output.Or(0))
			}
			switch {
			case before == nil:
				add("calls a turn", 0)
			case c.Turn != before.Turn:
				add("calls a turn", 0)
				add("ms between turns", c.Time.Sub(before.Time).Milliseconds())
			default:
				add("ms between calls", c.Time.Sub(before.Time).Milliseconds())
				add("growth", prompt(c)-prompt(before))
			}
			turns := values["calls a turn"]
			turns[len(turns)-1]++
			before = c
		}
	}
	return values
}

func TestTasksResembleRealCalls(t *testing.T) {
	data := os.Getenv("REPLAY_DATA")
	if data == "" {
		t.Skip("REPLAY_DATA is not set")
	}
	set := must(traces.Open(t.Context(), []string{filepath.Join(data, "calls.csv.gz")}, traces.Options{}))
	defer set.Close()
	made := measure(generate(t, scenarios.Options{Scenarios: taskIDs(), Sessions: 1200, Seed: 1}))
	for name, recorded := range measure(collect(t, set)) {
		slices.Sort(recorded)
		slices.Sort(made[name])
		for _, pct := range []int{50, 90} {
			want, got := recorded[len(recorded)*pct/100], made[name][len(made[name])*pct/100]
			t.Logf("%s p%d: real %d, generated %d", name, pct, want, got)
			if 2*got > 3*want || 2*want > 3*got {
				t.Errorf("%s p%d is not within a factor of 1.5", name, pct)
			}
		}
	}
}
