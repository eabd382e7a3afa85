package compare

import (
	"context"

	"github.com/replay/replay/model"
	"github.com/replay/replay/model/gate"
	"github.com/replay/replay/replay"
)

// What H4 asks of the triggers, and the turns of each sort that it needs to judge them.
const (
	leastCaughtPct = 80
	mostLighterPct = 50
	fewestTurns    = 10
)

// underservedTurns counts the turns of one sort that began below the tier of their signal.
type underservedTurns struct{ turns, granted, untriggered int64 }

func (w *underservedTurns) count(item *replay.Item, want model.Tier) {
	if item.Working.From >= want {
		return
	}
	w.turns++
	if item.Tier >= want {
		w.granted++
	} else if item.Reason == gate.UpgradeNotTriggered.String() {
		w.untriggered++
	}
}

// triggers is H4. A turn is hard if its signal asked for strong or above. Turns on which
// the user chose the tier say nothing of triggers, and are left out.
func triggers(ctx context.Context, source model.Source, opts hypothesisRun) (*finding, error) {
	var hard, lighter underservedTurns
	var hardTurns, underserved int64
	totals, err := pass(ctx, source, opts, []replay.Arm{itemized(replay.Gate.Under(opts.Policy))}, func(o *replay.Outcome) {
		for i := range o.Items[0] {
			item := &o.Items[0][i]
			if !routed(item) || !item.NewTurn || item.Reason == gate.Override.String() {
				continue
			}
			if asked(item) < model.Strong {
				lighter.count(item, asked(item))
				continue
			}
			hard.count(item, model.Strong)
			if hardTurns++; item.Tier < model.Strong {
				underserved++
			}
		}
	})
	if err != nil {
		return nil, err
	}

	f := &finding{verdict: supported}
	f.figure("upgrade_pct", totals.Arm(0).UpgradePct)
	f.count("hard_turns", hardTurns)
	f.figure("hard_underserved_pct", share(underserved, hardTurns))
	f.count("hard_turns_from_below", hard.turns)
	f.figure("hard_upgraded_pct", share(hard.granted, hard.turns))
	f.count("lighter_turns_from_below", lighter.turns)
	f.figure("lighter_upgraded_pct", share(lighter.granted, lighter.turns))

	f.say("Hard turns that began below strong: %d of %d. "+
		"Of those, %d moved up, %d met no trigger and other rules held back %d.",
		hard.turns, hardTurns, hard.granted, hard.untriggered, hard.turns-hard.granted-hard.untriggered)
	f.say("Lighter turns that asked to move up: %d, of which %d did.", lighter.turns, lighter.granted)
	switch {
	case hard.turns >= fewestTurns && 100*hard.granted < leastCaughtPct*hard.turns:
		f.verdict = refuted
		f.say("The bar is %d%% of the hard ones.", leastCaughtPct)
	case lighter.turns >= fewestTurns && 100*lighter.granted > mostLighterPct*lighter.turns:
		f.verdict = refuted
		f.say("The bar is at most %d%% of the lighter ones.", mostLighterPct)
	case min(hard.turns, lighter.turns) < fewestTurns:
		f.verdict = needsLiveRuns
		f.say("A verdict needs %d of each sort.", fewestTurns)
	}
	return f, nil
}
