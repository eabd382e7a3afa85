package forecast

import (
	"cmp"

	"github.com/replay/replay/model/policy"
	"github.com/replay/replay/model/report"
	"github.com/replay/replay/replay"
)

// Probe gives an arm whose pairs show what a session was recorded on. A policy's own
// pairs may not, since it need choose for no call.
func Probe(p policy.Policy) replay.Arm {
	arm := replay.FixedStrong.Under(p)
	arm.Brief, arm.ByPair = true, true
	return arm
}

// MainPair gives the pair on which an arm served most of a session's routed calls, and
// the first by name among equals. It is empty if the arm routed none.
func MainPair(pairs []replay.PairCost) (recorded, served report.Serving) {
	calls := map[[2]report.Serving]int64{}
	var main [2]report.Serving
	for _, p := range pairs {
		if !p.Routed {
			continue
		}
		pair := [2]report.Serving{p.Recorded, p.Served}
		calls[pair] += p.Calls
		if cmp.Or(cmp.Compare(calls[pair], calls[main]), cmp.Compare(main[0].String(), pair[0].String()), cmp.Compare(main[1].String(), pair[1].String())) > 0 {
			main = pair
		}
	}
	return main[0], main[1]
}
