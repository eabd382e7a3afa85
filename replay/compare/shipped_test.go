package compare_test

import (
	"fmt"
	"testing"

	"github.com/replay/replay/model/policy"
	"github.com/replay/replay/replay/compare"
	rt "github.com/replay/replay/replay/internal/replaytest"
)

// These are the savings that docs/own-gate.md gives.
func TestWhatTheShippedRouterSaves(t *testing.T) {
	cases := []struct {
		policy policy.Policy
		saving string
	}{
		{rt.Policy("shipped"), "3.1"},
		{rt.Policy("shipped", "after_compaction=once"), "1.1"},
		{rt.Policy("shipped", "downgrade_max_context=10k"), "3.1"},
		{rt.Policy("shipped", "downgrade_max_context=40k"), "5.1"},
		{rt.Policy("v1.1"), "14.8"},
	}
	var opts compare.Options
	for i, c := range cases {
		c.policy.Name = fmt.Sprint("case-", i)
		opts.Policies = append(opts.Policies, c.policy)
	}
	r := rt.Must(compare.Run(t.Context(), rt.RealSessions(t), opts))
	for i, c := range cases {
		share := r.Arm(opts.Policies[i].Name).KnownUSD.Float() / r.Arm("fixed-strong").KnownUSD.Float()
		if got := fmt.Sprintf("%.1f", 100*(1-share)); got != c.saving {
			t.Errorf("%s with %v saves %s%%, want %s%%", c.policy.Name, c.policy.Changed(), got, c.saving)
		}
	}
}
