package report

import (
	"cmp"
	"fmt"
	"math"
	"strconv"

	"github.com/replay/replay/model"
	"github.com/replay/replay/model/decision"
	"github.com/replay/replay/model/policy"
)

// The figures that a ThresholdSweep trades accuracy against.
const (
	AgainstAbstentions = "abstentions"
	AgainstUSD         = "usd"
	AgainstEscalated   = "escalated" // for a cascade whose cost is UNKNOWN
)

// A ThresholdSweep is one recording under every point of a grid.
type ThresholdSweep struct {
	Axes    policy.Grid `json:"axes"`
	Against string      `json:"against"`
	// FrontierOn is the split on which points are set against each other. ChosenOn is the
	// same, or empty where that is test and choosing on it was not asked for.
	FrontierOn  decision.Split `json:"frontier_on"`
	ChosenOn    decision.Split `json:"chosen_on,omitempty"`
	MaxWrongPct *float64       `json:"max_wrong_pct"` // of wrong routes that the choice may have
	// Chosen is null if nothing was chosen, and a note says why.
	Chosen *ThresholdPoint  `json:"chosen"`
	Points []ThresholdPoint `json:"points"` // the last axis changes fastest
}

// A ThresholdPoint is one combination of settings. A split with no cases is null.
type ThresholdPoint struct {
	Settings map[string]string `json:"settings"`
	// Frontier is set if no point is more accurate, or lower in the figure that accuracy is
	// traded against, without being worse in the other.
	Frontier bool   `json:"frontier"`
	Dev      *Brief `json:"dev"`
	Test     *Brief `json:"test"`
}

// A Brief is the few of a split's metrics that a sweep keeps for every point.
type Brief struct {
	Cases             int64      `json:"cases"`
	Correct           int64      `json:"correct"`
	Accuracy          *float64   `json:"accuracy"`
	WrongRoutes       int64      `json:"wrong_routes"`
	Abstentions       int64      `json:"abstentions"`
	AbstentionRate    *float64   `json:"abstention_rate"`
	AutomaticAccuracy *float64   `json:"automatic_accuracy"`
	Escalated         int64      `json:"escalated"`
	USD               *model.USD `json:"usd"`
	KnownUSD          model.USD  `json:"known_usd"`
}

// BriefOf gives the brief of some metrics, or nil if they are of no cases.
func BriefOf(m decision.Metrics) *Brief {
	if m.Cases == 0 {
		return nil
	}
	return &Brief{
		m.Cases, m.Correct, m.Accuracy, m.WrongRoutes, m.Abstentions, m.AbstentionRate, m.AutomaticAccuracy, m.Escalated,
		m.USD, m.KnownUSD,
	}
}

// NewThresholdPoint replays a recording that has no faults under a changed policy.
func NewThresholdPoint(
	rec *decision.Recording, p policy.Decision, prices decision.Tariff, changes []policy.Setting,
) (ThresholdPoint, error) {
	point := ThresholdPoint{Settings: policy.Map(changes)}
	for _, s := range changes {
		if err := p.Set(s.Key, s.Value); err != nil {
			return point, err
		}
	}
	outcomes, err := replayUnder(rec, p, prices)
	if err != nil {
		return point, fmt.Errorf("at %s: %w", settingsText(changes), err)
	}
	splits := bySplit(outcomes)
	point.Dev, point.Test = BriefOf(splits[decision.Dev]), BriefOf(splits[decision.Test])
	return point, nil
}

func settingsText(settings []policy.Setting) (text string) {
	for i, s := range settings {
		if i > 0 {
			text += " "
		}
		text += s.Key + "=" + s.Value
	}
	return text
}

// On gives the point's result on a split.
func (p *ThresholdPoint) On(split decision.Split) *Brief {
	if split == decision.Dev {
		return p.Dev
	}
	return p.Test
}

// Burden gives the figure that the sweep trades accuracy against.
func (s *ThresholdSweep) Burden(b *Brief) float64 {
	switch s.Against {
	case AgainstUSD:
		return b.KnownUSD.Float()
	case AgainstEscalated:
		return float64(b.Escalated)
	}
	return float64(b.Abstentions)
}

// Choose gives the most accurate point on the split ChosenOn, of those within MaxWrongPct,
// or nil. Ties go to fewer wrong routes, then to the lower burden, and then to the point
// nearest the starting keys, so that nothing moves without evidence.
func (s *ThresholdSweep) Choose(start map[string]string) (best *ThresholdPoint) {
	if s.ChosenOn == "" {
		return nil
	}
	for i := range s.Points {
		p := &s.Points[i]
		a := p.On(s.ChosenOn)
		if a == nil || s.MaxWrongPct != nil && float64(100*a.WrongRoutes)/float64(a.Cases) > *s.MaxWrongPct {
			continue
		}
		if best == nil {
			best = p
		} else if b := best.On(s.ChosenOn); cmp.Or(cmp.Compare(b.Correct, a.Correct), cmp.Compare(a.WrongRoutes, b.WrongRoutes),
			cmp.Compare(s.Burden(a), s.Burden(b)), cmp.Compare(s.distance(p, start), s.distance(best, start))) < 0 {
			best = p
		}
	}
	return best
}

// distance adds up how far each threshold moved. Another name counts as a move of 1.
func (s *ThresholdSweep) distance(p *ThresholdPoint, start map[string]string) (sum float64) {
	for _, axis := range s.Axes {
		from, err1 := strconv.ParseFloat(start[axis.Key], 64)
		to, err2 := strconv.ParseFloat(p.Settings[axis.Key], 64)
		if err1 == nil && err2 == nil {
			sum += math.Abs(to - from)
		} else if start[axis.Key] != p.Settings[axis.Key] {
			sum++
		}
	}
	return sum
}
