package forecast_test

import (
	"fmt"
	"math"
	"strings"
	"testing"

	"github.com/replay/replay/model"
	"github.com/replay/replay/model/report"
	"github.com/replay/replay/replay"
	"github.com/replay/replay/replay/internal/forecast"
	rt "github.com/replay/replay/replay/internal/replaytest"
	"github.com/replay/replay/replay/live"
)

// A job is the least that a user of the package does.
type job struct {
	*forecast.Forecaster
	tally  *forecast.Tally
	totals *replay.Totals
}

func run(t *testing.T, c *report.Calibration, sessions model.Sessions, opts replay.Options, arms ...replay.Arm) job {
	t.Helper()
	f, arms, err := forecast.New(c, opts, arms)
	if err != nil {
		t.Fatal(err)
	}
	return runPrepared(t, f, sessions, opts, arms)
}

func runPrepared(t *testing.T, f *forecast.Forecaster, sessions model.Sessions, opts replay.Options, arms []replay.Arm) job {
	t.Helper()
	var err error
	opts.Workers = 1
	j := job{Forecaster: f, tally: f.NewTally()}
	j.totals, err = replay.Run(t.Context(), sessions, opts, arms, func(_ int, o *replay.Outcome) error {
		j.tally.Count(o)
		return nil
	})
	if err != nil {
		t.Fatal(err)
	}
	return j
}

func (j job) arm(i int) *report.Forecast { return j.Arm(j.tally, i) }

// compare sets one arm against another, as if sampling left no doubt of the same work.
func (j job) compare(arm, baseline int, extremes ...report.Extreme) *report.ForecastSaving {
	saving := report.NewSaving(j.totals.Traces().Sessions, j.totals.Brief(arm).KnownUSD, j.totals.Brief(baseline).KnownUSD)
	sameWork := &report.Comparison{Estimate: report.Estimate{Saving: saving, CIPct: &[2]float64{*saving.SavingPct, *saving.SavingPct}}, Range: extremes}
	return j.Compare(&j.tally.Arms[arm], &j.tally.Arms[baseline], sameWork)
}

func (j job) note(code string) string {
	for _, n := range j.Notes(j.tally, 0) {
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
