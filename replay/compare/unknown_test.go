package compare_test

import (
	"strings"
	"testing"

	"github.com/replay/replay/model"
	"github.com/replay/replay/model/report"
	"github.com/replay/replay/replay/compare"
	rt "github.com/replay/replay/replay/internal/replaytest"
)

func inSubagent(c *model.Call) { c.Thread = "subagent" }

func TestArmsAreNotComparedOnCallsThatNeitherCanPrice(t *testing.T) {
	// The subagent has a price, but the ladder's models were not yet released.
	session := rt.Session("s", rt.Call(rt.Opus, 100_000, 0, 0, 0), rt.Call(rt.Opus, 1000, 0, 0, 0, inSubagent))
	var opts compare.Options
	opts.PricesAt = rt.Start.Date() - 200
	r := rt.Must(compare.Run(t.Context(), model.Sessions{session}, opts))
	if c := r.Comparisons[0]; c.Sessions != 0 || c.Coverage.LeftOut != 1 || c.SavingPct != nil || r.Arm("v1.1").ChangePct[report.FixedStrong] != nil {
		t.Errorf("got %+v", c)
	}

	// Here they agree on every call that has a price, and one call has none.
	sessions := sessionsOn(model.Strong, 12)
	sessions[0].Calls = append(sessions[0].Calls, rt.Call("unlisted", 1, 0, 0, 0, inSubagent, rt.After(0)))
	if c := rt.Must(compare.Run(t.Context(), sessions, roundOptions())).Comparisons[0]; c.UnpricedSessions != 1 || !strings.Contains(c.Why, "no price") {
		t.Errorf("%d sessions have unpriced calls, and the result is %s: %s", c.UnpricedSessions, c.Result, c.Why)
	}
}

func TestAResultMustHoldAtTheEstimate(t *testing.T) {
	// Haiku saves $0.004 on the first call. The second moves up from Sonnet to Opus, which is
	// free at its bound of no tokens, but costs $10 a million more for whatever was not logged.
	var sessions model.Sessions
	for _, s := range sessionsOn(model.Fast, 12) {
		sessions = append(sessions, rt.Session(s.ID, rt.Call(rt.Opus, 2000, 0, 0, 0, rt.Demand(model.Fast)),
			rt.Call(rt.Opus, 0, 0, 0, 0, rt.Demand(model.Strong), func(c *model.Call) { c.OutputPartial, c.LatencyMS = true, model.CountOf(101_000) })))
	}
	r := rt.Must(compare.Run(t.Context(), sessions, roundOptions()))
	c, a := r.Comparison(report.FixedBalanced), r.Arm("v1.1")
	if c.SavingUSD != rt.USD("0.048") || c.CIPct[0] <= 0 || c.AtEstimate.SavingUSD.Sign() >= 0 || c.Result != report.Inconclusive || !strings.Contains(c.Why, "estimated") {
		t.Errorf("saves %s at the bound and %+v at the estimate, and is %s: %s", c.SavingUSD, c.AtEstimate, c.Result, c.Why)
	}
	if a.USD != nil || a.Estimate.USD != c.AtEstimate.ArmUSD || !a.KnownUSD.Less(a.Estimate.USD) || !a.Estimate.USD.Less(a.Estimate.HighUSD) {
		t.Errorf("known %s, with the estimate %+v", a.KnownUSD, a.Estimate)
	}
	if r = rt.Must(compare.Run(t.Context(), sessionsOn(model.Fast, 1), roundOptions())); r.Arm("v1.1").Estimate != nil || r.Comparisons[0].AtEstimate != nil {
		t.Error("complete outputs were estimated")
	}
}

func TestWhichUnknownsBlockACheck(t *testing.T) {
	partial := func(s *model.Session) { s.Calls[0].OutputPartial = true }
	unrouted := func(s *model.Session) {
		s.Calls = append(s.Calls, rt.Call("unlisted", 1, 0, 0, 0, inSubagent, rt.After(0)))
	}
	routed := func(s *model.Session) { s.Calls[0].Output = model.Count{} }
	// Only an arm that asks Jev lacks the cost of a request that failed.
	jevFailed := func(s *model.Session) {
		s.Calls[0].Override, s.Calls[0].Jev = model.NoTier, &model.Signal{Failed: true}
	}
	for name, test := range map[string]struct {
		sessions              int
		damage                func(*model.Session)
		strict, withEstimates report.Outcome
	}{
		"a partial output":                {12, partial, report.Lacking, report.Passed},
		"an unrouted unlisted model":      {12, unrouted, report.Passed, report.Passed},
		"a count that all arms lack":      {12, routed, report.Passed, report.Passed},
		"one arm's cost of 1 call in 99":  {99, jevFailed, report.Lacking, report.Lacking},
		"one arm's cost of 1 call in 100": {100, jevFailed, report.Lacking, report.Passed},
	} {
		sessions, opts := sessionsOn(model.Fast, test.sessions), roundOptions()
		test.damage(&sessions[0])
		for allow, want := range map[bool]report.Outcome{false: test.strict, true: test.withEstimates} {
			for _, noDearer := range []bool{false, true} {
				opts.Require = &compare.Requirement{NoDearer: noDearer, AllowEstimates: allow}
				if got := rt.Must(compare.Run(t.Context(), sessions, opts)).Check; got.Outcome != want {
					t.Errorf("%s, under %+v: %+v, want %s", name, opts.Require, got, want)
				}
			}
		}
		opts.Require = &compare.Requirement{AllowEstimates: true, MaxUnknownPct: new(0.0)}
		if got := rt.Must(compare.Run(t.Context(), sessions, opts)).Check; got.Outcome != report.Lacking {
			t.Errorf("%s, where no UNKNOWN is allowed: %+v", name, got)
		}
	}
}
