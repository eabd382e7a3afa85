// Package calibrationtest makes the calibrations that tests of the jobs share.
package calibrationtest

import (
	"context"
	"fmt"
	"strings"

	"github.com/replay/replay/model"
	"github.com/replay/replay/model/policy"
	"github.com/replay/replay/model/report"
	"github.com/replay/replay/replay/internal/replaytest"
	"github.com/replay/replay/replay/live"
)

// Calibration gives a sealed calibration of some arms of a policy, fixed-balanced unless
// others are named, from 30 tasks that were recorded on replaytest.Opus.
//
// On replaytest.Sonnet the tasks replay at $0.015 to $405, and live they cost work times
// that. So under replaytest.RoundPolicy, fixed-balanced's factor is work at every size,
// to 1 part in 100,000.
func Calibration(p policy.Policy, work float64, arms ...string) *report.Calibration {
	if len(arms) == 0 {
		arms = []string{report.FixedBalanced}
	}
	var sessions model.Sessions
	var table strings.Builder
	table.WriteString("task,arm,accepted,session,cost_usd\n")
	for i := range 30 {
		id, tokens := fmt.Sprint("task", i), int64(1000*(i+1)*(i+1)*(i+1))
		sessions = append(sessions, replaytest.Session(id, replaytest.Call(replaytest.Opus, 0, 0, 0, tokens)))
		fmt.Fprintf(&table, "%s,%s,true,%[1]s,\n", id, report.FixedStrong)
		cost := work * 15e-6 * float64(tokens)
		if i == 0 {
			cost /= 2 // which offsets the pull towards the usual exponent, so that it is 1
		}
		for _, arm := range arms {
			fmt.Fprintf(&table, "%s,%s,true,,%.9f\n", id, arm, cost)
		}
	}
	runs := replaytest.Must(live.ReadRuns(strings.NewReader(table.String()), "runs.csv"))
	c := replaytest.Must(live.Calibrate(context.Background(), runs,
		live.CalibrateOptions{Policies: []policy.Policy{p}, Traces: sessions}))
	report.Seal(c, "test")
	return c
}
