package sweep

import (
	"errors"
	"fmt"
	"slices"

	"github.com/replay/replay/model/policy"
)

// gateSpace is what a search varies unless it is told: the keys that decide when the gate moves
// between tiers. Effort and the levers are left out, since the underserved share does not see
// their risk and a search would simply push them to their cheapest. A search from the router's own
// settings keeps to the values that the router can be given.
var gateSpace = []string{
	"start_tier=fast,balanced,strong",
	"min_confidence=0:0.9:0.1",
	"upgrade=always,triggered",
	"upgrade_threshold=0.3:1:0.02",
	"downgrade=always,context,break-even,forecast",
	"downgrade_max_context=0:200k:10k",
	"remaining_turns=0,1,2,3,4,5,6,8,10,12,15,20,25,30,40,60",
	"forecast.calls_if_fast=1,2,3,4,6,8,12,20",
	"forecast.calls_if_balanced=2,3,4,5,7,10,14,20,30",
	"forecast.return_chance=0:1:0.1",
	"guards=all,downgrades",
	"lock_after_turns=0,1,2,3,4,6,8,12,16,24,40",
	"max_switches=0,1,2,3,4,6,10",
	"cooldown_turns=0,1,2,3,5",
}

// searches reports whether only some of the grid's points are replayed.
func (o *Options) searches() bool { return o.Search != 0 && o.Search < o.Grid.Size() }

// withSpace checks the options of a search, and gives it the gate's keys if it has no others.
func (o Options) withSpace() (Options, error) {
	if o.Search < 1 || o.Search > policy.MaxPoints {
		return o, fmt.Errorf("a search takes from 1 to %d points, not %d; 2000 is usually ample", policy.MaxPoints, o.Search)
	}
	switch key, varied := o.unrankableKey(); {
	case varied:
		return o, fmt.Errorf("a search cannot vary %s, since points are not ranked across models, "+
			"prices or assumptions; give it one value, or sweep it without a search", key)
	case len(o.Grid) > 0:
		return o, nil
	case o.Policy.RoutingOff:
		return o, fmt.Errorf("%s does not route, so it has no thresholds to search; "+
			"name the keys to vary, such as compact_above=80k:300k:10k", o.Policy.Name)
	}
	space, err := policy.ParseSpace(gateSpace)
	if err != nil {
		return o, err
	}
	given, held := policy.Map(o.Policy.Settings()), o.Policy.Changed()
	for _, axis := range space {
		if _, ok := held[axis.Key]; ok {
			continue
		}
		if o.Policy.IsRouter() {
			if axis.Values = o.Policy.RouterTakes(axis); len(axis.Values) < 2 {
				continue
			}
		}
		// With the starting policy's own values in the space, a search can do no worse than it.
		if !slices.Contains(axis.Values, given[axis.Key]) {
			axis.Values = append(axis.Values, given[axis.Key])
		}
		o.Grid = append(o.Grid, axis)
	}
	if len(o.Grid) == 0 {
		return o, errors.New("every key that a search would vary has been set; name the keys to vary")
	}
	return o, nil
}

// Space gives the keys and values from which the sweep takes its points.
func (o Options) Space() (policy.Grid, error) {
	o, err := o.withDefaults()
	return o.Grid, err
}
