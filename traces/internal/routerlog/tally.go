package routerlog

import (
	"fmt"
	"slices"
)

// A Tally records what joining did. The zero value is ready to use.
type Tally struct {
	joined    []int // indexes of decisions
	undecided int   // turns on the router's model that found none
}

// Warnings says what did and did not join, over all the tallies of a set of sessions.
func (l *Log) Warnings(tallies ...Tally) []string {
	used := make([]bool, len(l.decisions))
	var joined, inferred, undecided int
	for _, t := range tallies {
		undecided += t.undecided
		for _, i := range t.joined {
			if used[i] {
				continue
			}
			used[i], joined = true, joined+1
			if l.decisions[i].JevInferred {
				inferred++
			}
		}
	}
	var warnings []string
	if len(used) > 0 {
		warnings = append(warnings, fmt.Sprintf(
			"decision log: joined %d of %d decisions to Codex turns (experimental); Jev's tier is inferred on %d of those",
			joined, len(used), inferred))
	}
	if i := slices.Index(used, false); i >= 0 {
		warnings = append(warnings, fmt.Sprintf(
			"decision log: no Codex turn fits %d of the decisions, the earliest at %s:%d; pass the rollouts of their sessions too",
			len(used)-joined, l.decisions[i].File, l.decisions[i].Line))
	}
	if undecided > 0 {
		warnings = append(warnings, fmt.Sprintf(
			"no decision fits %d of the turns on the router's own model, so their real model and cost are UNKNOWN; pass the router's decisions.jsonl of that time too",
			undecided))
	}
	return warnings
}
