package compare

import (
	"github.com/replay/replay/replay"
)

// A lineup is the arms of a comparison, and which is set against which.
type lineup struct {
	Options
	arms  []replay.Arm
	order []int // in which a report shows them

	fixed     [2]int // strong and balanced
	hindsight int    // 0 if there is none
	pairs     []pair
}

// subject is the arm of the first policy.
const subject = 0

type pair struct{ arm, baseline int }

func newLineup(opts Options) (*lineup, error) {
	opts.Options = opts.WithDefaults()
	if opts.Ledger != nil {
		opts.Workers = 1 // so that the rows come in one order
	}
	var err error
	if opts.Policies, err = replay.Distinct(opts.Policies); err != nil {
		return nil, err
	}
	l := &lineup{Options: opts}
	first := opts.Policies[0]
	add := func(arm replay.Arm) int {
		arm.Itemize = opts.Ledger != nil
		l.arms, l.order = append(l.arms, arm), append(l.order, len(l.arms))
		return len(l.arms) - 1
	}

	// The engine describes the traces by its first arm; a report shows it later.
	add(replay.Gate.Under(first))
	add(replay.Recorded.Under(first))
	add(replay.Repriced.Under(first))
	l.fixed = [2]int{add(replay.FixedStrong.Under(first)), add(replay.FixedBalanced.Under(first))}
	add(replay.FixedCheap.Under(first))
	add(replay.EffortOnly.Under(first))
	l.order = append(l.order[1:], subject)
	l.pairs = []pair{{subject, l.fixed[0]}, {subject, l.fixed[1]}}
	for _, p := range opts.Policies[1:] {
		l.pairs = append(l.pairs, pair{subject, add(replay.Gate.Under(p))})
	}
	if opts.External != nil {
		arm := replay.Custom.Under(first)
		arm.Router = opts.External
		external := add(arm)
		l.pairs = append(l.pairs, pair{external, l.fixed[0]}, pair{external, l.fixed[1]}, pair{external, subject})
	}
	add(replay.PerCall.Under(first))
	if opts.Hindsight {
		l.hindsight = add(replay.Hindsight.Under(first))
	}
	for _, p := range l.pairs {
		l.arms[p.arm].Range, l.arms[p.baseline].Range = true, true
	}
	return l, l.checkBaselines()
}
