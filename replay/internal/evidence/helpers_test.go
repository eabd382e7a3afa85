package evidence_test

import (
	"fmt"
	"math"
	"strings"
	"testing"

	"github.com/replay/replay/model"
	"github.com/replay/replay/model/report"
	"github.com/replay/replay/replay"
	"github.com/replay/replay/replay/internal/evidence"
	rt "github.com/replay/replay/replay/internal/replaytest"
	"github.com/replay/replay/replay/live"
)

// A job is the least that a user of the package does. It keeps a table of all its arms.
type job struct {
	*evidence.Evidence
	*table
}

type table struct{ Sessions evidence.Table }

func (t *table) Add(s *evidence.Session) error {
	t.Sessions.Add(s)
	return nil
}

func (t *table) Merge(u *table) error {
	t.Sessions.Merge(&u.Sessions)
	return nil
}

func tablesOf(plan evidence.Plan) func() *table {
	return func() *table { return &table{evidence.NewTable(len(plan.Arms))} }
}

func fold(t *testing.T, sessions model.Sessions, plan evidence.Plan) job {
	t.Helper()
	found, state, err := evidence.Fold(t.Context(), sessions, plan, tablesOf(plan))
	if err != nil {
		t.Fatal(err)
	}
	return job{found, state}
}

// run leaves out the published factors, so that only the calibration scales.
func run(t *testing.T, c *report.Calibration, sessions model.Sessions, opts replay.Options, arms ...replay.Arm) job {
	t.Helper()
	opts = opts.WithDefaults()
	opts.Assumptions.PublishedFactors = false
	return fold(t, sessions, evidence.Plan{Options: opts, Arms: arms, Calibration: c})
}

func (j job) arm(i int) *report.Forecast { return j.Brief(i).Forecast }

func (j job) compare(arm, baseline int) *report.ForecastSaving {
	return j.Compare(j.Sessions.Pair(arm, baseline)).Forecast
}

func (j job) note(code string) string {
	for _, n := range j.CalibrationNotes(0) {
		if n.Code == code {
			return n.Text
		}
	}
	return ""
}

// sonnetUSD gives a call on Opus that replays at so many dollars on Sonnet, to a
// millionth of a dollar. It costs five thirds of that on Opus, and a third on Haiku.
func sonnetUSD(dollars float64, edits ...rt.Edit) model.Call {
	units := int64(math.Round(dollars / 3e-6))
	return rt.Call(rt.Opus, units%5, 0, 0, units/5, edits...)
}

func sessionsOf(sizes ...float64) (sessions model.Sessions) {
	for i, size := range sizes {
		sessions = append(sessions, rt.Session(fmt.Sprint("s", i), sonnetUSD(size)))
	}
	return sessions
}

// calibrate makes a calibration of fixed-balanced from its tasks' replayed and live costs.
func calibrate(t *testing.T, sessions model.Sessions, liveUSD []float64) *report.Calibration {
	t.Helper()
	var table strings.Builder
	table.WriteString("task,arm,accepted,session,cost_usd\n")
	for i, s := range sessions {
		fmt.Fprintf(&table, "%s,fixed-strong,true,%[1]s,\n%[1]s,fixed-balanced,true,,%.9f\n", s.ID, liveUSD[i])
	}
	runs := rt.Must(live.ReadRuns(strings.NewReader(table.String()), "runs.csv"))
	c, err := live.Calibrate(t.Context(), runs, live.CalibrateOptions{Policies: round, Traces: sessions})
	if err != nil {
		t.Fatal(err)
	}
	report.Seal(c, "test")
	return c
}

// near fails unless got is within 1 part in 10,000 of want.
func near(t *testing.T, what string, got, want float64) {
	t.Helper()
	if !(math.Abs(got-want) <= 1e-4*math.Abs(want)) {
		t.Errorf("%s is %v, want %v", what, got, want)
	}
}
