package sweep_test

import (
	"slices"
	"testing"

	"github.com/replay/replay/model"
	"github.com/replay/replay/model/policy"
	"github.com/replay/replay/replay/compare"
	rt "github.com/replay/replay/replay/internal/replaytest"
	"github.com/replay/replay/replay/sweep"
)

// v2 was tuned on the sessions that a sweep chooses on. Run with -v for the figures on the rest.
func TestV2OnHeldOutSessions(t *testing.T) {
	heldOut := slices.DeleteFunc(rt.RealSessions(t), func(s model.Session) bool { return !sweep.HeldOut(s.ID) })
	follower := rt.Policy("v2", "downgrade=always")
	follower.Name = "every-signal"
	r := rt.Must(compare.Run(t.Context(), heldOut, compare.Options{Policies: []policy.Policy{rt.Policy("v2"), follower}, Hindsight: true, Seed: 1}))
	for _, arm := range r.Arms[2:] {
		t.Logf("%s: $%.2f, %v%% against fixed-strong, %v%% underserved", arm.Name, arm.KnownUSD.Float(), *arm.ChangePct["fixed-strong"], *arm.UnderservedPct)
	}
	for _, c := range []int{0, 2} {
		c := r.Comparisons[c]
		if t.Logf("on %d sessions against %s: %v%%, interval %v, range %v: %s", c.Sessions, c.Baseline, *c.SavingPct, *c.CIPct, *c.RangePct, c.Result); c.CIPct[0] <= 0 {
			t.Error("v2 is not clearly cheaper")
		}
	}
	if t.Logf("it captures %v%% of hindsight's saving", *r.Ceiling.CapturedPct); *r.Ceiling.CapturedPct < 59.5 {
		t.Error("that is less than the docs say")
	}
	if share := *r.Arm("v2").UnderservedPct; share != 0 {
		t.Errorf("v2 serves %v%% of calls below their signal", share)
	}
}
