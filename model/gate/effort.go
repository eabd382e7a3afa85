package gate

import "github.com/replay/replay/model"

// Effort gives the effort at which a tier serves a turn with this signal: the
// base effort, where the rules do not route effort on that tier's model.
func (g *Gate) Effort(tier model.Tier, signal *model.Signal) model.Effort {
	return g.ladder.rungs[tier].efforts.Nearest(g.wanted(tier, signal))
}

func (g *Gate) wanted(tier model.Tier, signal *model.Signal) model.Effort {
	if g.routesEffort(tier) {
		return min(g.band(signal), g.rules.EffortCap)
	}
	return g.rules.BaseEffort
}

func (g *Gate) routesEffort(tier model.Tier) bool {
	return g.rules.Effort == EffortPerRequest || g.rules.Effort == EffortPerTurn && g.ladder.rungs[tier].inBandEffort
}

// band gives the first effort whose band the larger score is strictly below.
func (g *Gate) band(signal *model.Signal) model.Effort {
	if signal == nil || signal.Failed || !signal.Complexity.Known() || !signal.Reasoning.Known() {
		return g.rules.EffortFallback
	}
	complexity, reasoning := signal.Complexity.Or(0), signal.Reasoning.Or(0)
	for i, top := range &g.rules.EffortBands {
		if complexity < top && reasoning < top {
			return model.Low + model.Effort(i)
		}
	}
	return model.Max
}
