package live_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/replay/replay/model"
	"github.com/replay/replay/model/policy"
	"github.com/replay/replay/model/report"
	"github.com/replay/replay/pricebook"
	rt "github.com/replay/replay/replay/internal/replaytest"
	"github.com/replay/replay/replay/live"
)

// newPairs runs each task on Opus, for $5, and on Sonnet, where it takes twice the
// tokens: $6, though it replays at $3. Sonnet fails every fourth task, and Opus the first.
func newPairs(tasks int) *trial {
	x := &trial{}
	for i := range tasks {
		task := fmt.Sprintf("t%02d", i)
		x.rows = append(x.rows,
			row{task: task, arm: report.FixedStrong, accepted: i != 0, session: task + "/opus"},
			row{task: task, arm: report.FixedBalanced, accepted: i%4 != 0, session: task + "/sonnet"})
		x.sessions = append(x.sessions,
			model.Session{ID: task + "/opus", Calls: []model.Call{call(0, opus, 1)}},
			model.Session{ID: task + "/sonnet", Calls: []model.Call{call(0, sonnet, 1), call(1, sonnet, 1)}})
	}
	return x
}

func (x *trial) tryCalibrate(t *testing.T, opts live.CalibrateOptions) (*report.Calibration, error) {
	if opts.Traces = x.sessions; opts.Policies == nil {
		opts.Policies = []policy.Policy{rt.RoundPolicy()}
	}
	return live.Calibrate(t.Context(), rt.Must(live.ReadRuns(strings.NewReader(x.csv()), "runs.csv")), opts)
}

func (x *trial) calibrate(t *testing.T) *report.Calibration {
	t.Helper()
	c, err := x.tryCalibrate(t, live.CalibrateOptions{})
	if err != nil {
		t.Fatal(err)
	}
	return stored(t, c)
}

func yield(y report.Yield) string {
	return fmt.Sprint(y.KnownUSD, " ", *y.AcceptedPct, " ", y.PerAcceptedUSD)
}

func TestCalibrationByHand(t *testing.T) {
	arm := newPairs(12).calibrate(t).Arms[0]
	want(t, "move", fmt.Sprint(arm.Recorded, " to ", arm.Served), opus+" at high effort to "+sonnet+" at high effort")
	want(t, "replay", fmt.Sprint(arm.ReplayedUSD, " ", *arm.Work), "36 2")
	// Tasks of one size leave the exponent at 0.6 and the variance at 5/20; the scale is 6/3^0.6.
	want(t, "fit", fmt.Sprintf("%.5f %.5f %.5f", arm.Fit.Beta, arm.Fit.Scale, arm.Fit.Variance), "0.60000 3.10369 0.25000")
	want(t, "live", yield(arm.Live), "72 75 8")
	want(t, "from", yield(arm.From), "60 91.67 5.454545")
	want(t, "cheap first", yield(arm.CheapFirst), "87 91.67 7.909091") // three tasks go on to Opus, which passes two
	want(t, "acceptance", *arm.Acceptance.DeltaPP, -16.67)
	want(t, "its interval holds it", arm.Acceptance.CIPP[0] < -16.67 && arm.Acceptance.CIPP[1] > 0, true)
}

func TestCalibrationAveragesRepeatsAndPrefersAStatedCost(t *testing.T) {
	x := newPairs(10)
	x.rows[1].cost = "10"
	x.rows = append(x.rows, row{task: "t00", arm: report.FixedBalanced, cost: "2"}, row{task: "t00", arm: report.FixedStrong, session: "again"})
	x.sessions = append(x.sessions, model.Session{ID: "again", Calls: []model.Call{call(0, opus, 1), call(1, opus, 1)}})
	c := x.calibrate(t)
	task := c.Arms[0].Tasks[0]
	want(t, "the task", fmt.Sprint(task.ReplayedUSD, " ", task.ArmRuns.PerRun(), task.BaselineRuns.PerRun()), "4.5 6 7.5")

	slices.Reverse(x.rows)
	slices.Reverse(x.sessions)
	want(t, "in another order", x.calibrate(t).SHA256, c.SHA256)
}

func TestCalibrationCountsEachTaskThatItLeavesOut(t *testing.T) {
	// Task t03 has rows and sessions 6, on Opus, and 7, on Sonnet.
	for why, edit := range map[string]func(*trial){
		"it has no run of fixed-strong":            func(x *trial) { x.rows = slices.Delete(x.rows, 6, 7) },
		"it has no run of fixed-balanced":          func(x *trial) { x.rows = slices.Delete(x.rows, 7, 8) },
		"a run of fixed-strong names no session":   func(x *trial) { x.rows[6].session, x.rows[6].cost = "", "5" },
		"fixed-strong is not in the traces":        func(x *trial) { x.sessions[6].ID = "other" },
		"fixed-balanced is not in the traces":      func(x *trial) { x.sessions[7].ID = "other" },
		"a run of fixed-balanced has no cost":      func(x *trial) { x.rows[7].session = "" },
		"its cost under fixed-balanced is zero":    func(x *trial) { x.rows[7].cost = "0" },
		"the replay of fixed-strong costs nothing": func(x *trial) { x.sessions[6].Calls[0].Uncached = model.CountOf(0) },
		"fixed-strong used a model that has no":    func(x *trial) { x.sessions[6].Calls[0].Model = "acme" },
		"fixed-balanced used a model that has no":  func(x *trial) { x.sessions[7].Calls[0].Model = "acme" },
		"no call of a run of fixed-strong can be":  func(x *trial) { x.sessions[6].Calls[0].Kind = model.Side },
		"not run on " + opus + " at high":          func(x *trial) { x.sessions[6].Calls[0].Effort = model.Low },
		"fixed-balanced ran on " + haiku:           func(x *trial) { x.sessions[7].Calls = []model.Call{call(0, haiku, 1)} },
	} {
		x := newPairs(11)
		edit(x)
		c := x.calibrate(t)
		if left := c.Arms[0].Excluded; len(left) != 1 || left[0].Task != "t03" || !strings.Contains(left[0].Why, why) || c.Arms[0].Fit.Tasks != 10 {
			t.Errorf("%s: left out %v", why, left)
		}
		if warning := note(c.Notes, "tasks-left-out"); !strings.Contains(warning, "1 task left out (t03)") || !strings.Contains(warning, why) {
			t.Errorf("%s: warned %q", why, warning)
		}

		x = newPairs(10)
		edit(x)
		_, err := x.tryCalibrate(t, live.CalibrateOptions{})
		wantError(t, err, "runs.csv: fixed-balanced has 9 usable tasks paired with fixed-strong, and a calibration needs at least 10")
		wantError(t, err, why)
	}
}

func TestCalibrationRefuses(t *testing.T) {
	_, err := newPairs(9).tryCalibrate(t, live.CalibrateOptions{})
	wantError(t, err, "run more tasks")
	_, err = newPairs(10).tryCalibrate(t, live.CalibrateOptions{From: "fixed-strng"})
	wantError(t, err, `did you mean "fixed-strong"`)
	_, err = newPairs(10).tryCalibrate(t, live.CalibrateOptions{Policies: []policy.Policy{rt.Policy("v1.1")}})
	wantError(t, err, "--set tiers.anthropic.balanced="+sonnet)

	x := newPairs(10)
	x.rows = slices.DeleteFunc(x.rows, func(r row) bool { return r.arm != report.FixedStrong })
	_, err = x.tryCalibrate(t, live.CalibrateOptions{})
	wantError(t, err, "every run is of fixed-strong")
	x.rows = append(x.rows, row{task: "t00", arm: "router", cost: "1"})
	_, err = x.tryCalibrate(t, live.CalibrateOptions{})
	wantError(t, err, `arm "router" cannot be replayed`)
}

func TestCalibrationWarnsOfABillAtOtherPricesThanItFreezes(t *testing.T) {
	const prices = "model,valid_from,valid_to,input,output\n" + sonnet + ",,2026-12-09,6,30\n" + sonnet + ",2026-12-10,,3,15\n"
	var opts live.CalibrateOptions
	var err error
	if opts.Book, _, err = pricebook.Builtin().Overlay(strings.NewReader(prices), "prices.csv"); err != nil {
		t.Fatal(err)
	}
	x := newPairs(10) // whose sessions are of 1 December
	x.rows[1].cost, x.rows[1].session = "12", ""
	want(t, "at the book's date", strings.Contains(note(rt.Must(x.tryCalibrate(t, opts)).Notes, "other-prices"), "the runs of 1 task"), true)
	opts.PricesAt = rt.Start.Date()
	want(t, "at the day of the runs", note(rt.Must(x.tryCalibrate(t, opts)).Notes, "other-prices"), "")
}

func TestCalibrationWarns(t *testing.T) {
	x := newPairs(10)
	x.rows = append(x.rows, row{task: "t00", arm: report.FixedCheap, cost: "1"})
	x.sessions[1].Calls[0].Effort, x.sessions[1].Calls[1].Effort = model.Low, model.Low
	x.sessions[3].Calls[0].OutputPartial = true
	x.rows[4].cost, x.rows[6].cost = "4.7", "5.2"
	c := x.calibrate(t)
	want(t, "arms", len(c.Arms), 1)
	want(t, "a lower bound", c.Arms[0].Live.LowerBound && !c.Arms[0].From.LowerBound, true)
	for code, text := range map[string]string{
		"arm-left-out": "fixed-cheap has 1 usable task", "other-effort": "task t00", "lower-bound": "cost_usd",
		"few-tasks": "10 tasks", "cost-differs": "On task t02,",
	} {
		if !strings.Contains(note(c.Notes, code), text) {
			t.Errorf("note %s is %q, want one with %q", code, note(c.Notes, code), text)
		}
	}
}
