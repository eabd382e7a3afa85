package routerlog

import (
	"cmp"
	"strings"

	"github.com/replay/replay/model"
)

// The router writes these in the place of Jev's version.
const (
	jevSkipped = "NONE"
	jevFailed  = "UNKNOWN"
)

// decision works out what the row only implies.
func (r *row) decision() model.LoggedDecision {
	d, signal := r.LoggedDecision, r.signal
	d.Reason, d.NoChange = strings.CutSuffix(d.Reason, "/no-change")
	d.Reason, d.Unavailable = strings.CutSuffix(d.Reason, "+unavailable")
	if d.Reason == "override" {
		d.Override = d.Tier
	}
	switch {
	case d.JevModel == jevSkipped || d.Reason == "session-lock" || d.Reason == "switch-budget" || d.Reason == "switch-cooldown":
		d.JevModel = ""
		return d
	case d.JevModel == jevFailed:
		d.JevModel, signal.Failed = "", true
	case d.Reason != "jev-unavailable": // else Jev answered, with a model that is on no tier
		signal.Tier, d.JevInferred = jevTier(&d)
	}
	d.Jev = &signal
	return d
}

// jevTier gives the tier that Jev asked for, which the router does not log, and
// whether that is a guess.
func jevTier(d *model.LoggedDecision) (tier model.Tier, inferred bool) {
	current := cmp.Or(d.CurrentTier, d.Tier)
	switch d.Reason {
	case "jev", "cache-cold", "cache-break-even":
		if d.Unavailable && d.Tier == model.Strong {
			return model.Long, true // the one tier that is off by default
		}
		return d.Tier, d.Unavailable
	case "low-confidence-no-downgrade", "downgrade-not-worth-cache-rebuild":
		return max(current-1, model.Fast), true
	case "upgrade-not-triggered":
		return min(current+1, model.Long), true
	case "low-confidence-capped":
		return min(d.Tier+1, model.Long), true
	}
	return d.Tier, true
}
