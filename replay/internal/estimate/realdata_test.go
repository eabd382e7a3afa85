package estimate

import (
	"context"
	"maps"
	"math"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/replay/replay/model"
	"github.com/replay/replay/pricebook"
	"github.com/replay/replay/traces"
)

// A masked call had its output logged whole, and is shown to the estimator without it.
type masked struct {
	session, project string
	thread           []model.Call // from the call on
	tokenizer        float64
	hidden           int64
}

// mask hides the outputs of the Claude calls under a path. Only Claude Code logs
// outputs in part.
func mask(t *testing.T, name string) (calls []masked) {
	t.Helper()
	dir := os.Getenv("REPLAY_DATA")
	if dir == "" {
		t.Skip("REPLAY_DATA is not set")
	}
	set, err := traces.Open(context.Background(), []string{filepath.Join(dir, name)}, traces.Options{})
	if err != nil {
		t.Fatal(err)
	}
	defer set.Close()
	err = set.Each(context.Background(), 1, func(_ int, s *model.Session) error {
		all := slices.Clone(s.Calls)
		end := len(all)
		for i := len(all) - 1; i >= 0; i-- {
			call := &all[i]
			if call.Thread != all[end-1].Thread {
				end = i + 1
			}
			spec := pricebook.Builtin().Lookup(call.Model)
			if spec == nil || spec.Provider.Name != "anthropic" || call.OutputPartial || call.Status != model.OK || call.Output.Or(0) == 0 {
				continue
			}
			calls = append(calls, masked{s.ID, call.Labels.Get("project"), all[i:end], spec.Tokenizer.InexactFloat64(), call.Output.Or(0)})
			call.Output, call.OutputPartial = model.CountOf(0), true
		}
		return nil
	})
	if err != nil {
		t.Fatal(err)
	}
	return calls
}

type tally struct{ calls, hidden, likely, ceiling int64 }

func (s tally) with(c *masked, pace float64) tally {
	likely, ceiling := outputAt(pace, c.thread, 0, c.tokenizer)
	return tally{s.calls + 1, s.hidden + c.hidden, s.likely + likely, s.ceiling + ceiling}
}

func (s tally) bias() float64 { return float64(s.likely)/float64(s.hidden) - 1 }

// fit finds the pace at which the estimates of all projects but one add up to what
// was hidden.
func fit(calls []masked, leftOut string) float64 {
	low, high := 1.0, 200.0
	for range 12 {
		middle := (low + high) / 2
		var sum tally
		for i := range calls {
			if calls[i].project != leftOut {
				sum = sum.with(&calls[i], middle)
			}
		}
		if sum.bias() < 0 {
			low = middle
		} else {
			high = middle
		}
	}
	return low
}

func TestMaskedOutputsWithOneProjectLeftOut(t *testing.T) {
	for _, name := range []string{"logs/claude", "calls.csv.gz"} { // the first has latencies, and the second none
		t.Run(name, func(t *testing.T) {
			calls := mask(t, name)
			if all := fit(calls, "no such project"); math.Abs(all-measuredPace) > 1 {
				t.Errorf("the calls give a pace of %.1f, and %v is built in", all, measuredPace)
			}
			var total tally
			paces, projects, sessions := map[string]float64{}, map[string]tally{}, map[string]tally{}
			for i := range calls {
				c := &calls[i]
				if _, fitted := paces[c.project]; !fitted {
					paces[c.project] = fit(calls, c.project)
				}
				p := paces[c.project]
				total, projects[c.project], sessions[c.session] = total.with(c, p), projects[c.project].with(c, p), sessions[c.session].with(c, p)
			}
			var held float64
			var misses []float64
			for _, s := range sessions {
				if misses = append(misses, math.Abs(s.bias())); s.ceiling >= s.hidden {
					held++
				}
			}
			slices.Sort(misses)
			held /= float64(len(sessions))
			t.Logf("%d calls in %d sessions: total %+.1f%%, median session off by %.0f%%; the ceiling is %.2f times the truth, and holds for %.1f%%",
				total.calls, len(sessions), 100*total.bias(), 100*misses[len(misses)/2], float64(total.ceiling)/float64(total.hidden), 100*held)
			for _, project := range slices.Sorted(maps.Keys(projects)) {
				t.Logf("%s: %d calls, %+.0f%%", project, projects[project].calls, 100*projects[project].bias())
			}
			if len(projects) < 10 || math.Abs(total.bias()) > 0.2 || held < 0.95 {
				t.Errorf("over %d projects the total is off by %.2f, and the ceiling holds for %.2f of sessions", len(projects), total.bias(), held)
			}
		})
	}
}
