package decision

import (
	"fmt"
	"maps"
	"math"
	"slices"
)

// The routes that are no skill, kind or prediction.
const (
	NoSkill = "no-skill"
	Review  = "review"
)

// A Reason names the rule that settled a decision.
type Reason string

// The reasons.
const (
	Accepted       Reason = "accepted"
	Escalated      Reason = "escalated"
	APIError       Reason = "api-error"
	Ambiguous      Reason = "ambiguous"
	ModelReview    Reason = "model-review"
	LowConfidence  Reason = "low-confidence"
	LowProbability Reason = "low-probability"
	LowMargin      Reason = "low-margin"
	NeedConflict   Reason = "need-conflict"
	LowNeed        Reason = "low-need"
	LowFit         Reason = "low-fit"
)

// A Decision is where a gate sent a case, and why.
type Decision struct {
	Route  string `json:"route"`
	Reason Reason `json:"reason"`
	// Answer is the route that the model chose, before any threshold, and Confidence
	// is how sure it was.
	Answer     string   `json:"answer,omitempty"`
	Confidence *float64 `json:"confidence"`
	// LatencyMS is the time to the decision; nil if it is unknown.
	LatencyMS *float64 `json:"latency_ms"`

	paid []Call
}

// A Gate decides a case from its recorded answers alone.
type Gate interface {
	// Decide fails if it needs an answer that was not recorded. The case must be of a
	// recording that has no Faults.
	Decide(c *Case) (Decision, error)
}

// Rules are a router and its settings. Only that router's part is read.
type Rules struct {
	Router    Router
	Skills    SkillRules
	Questions QuestionRules
	Cascade   CascadeRules
}

// Gate gives the gate of the rules, unless they would have made calls that the
// recording does not hold.
func (r Rules) Gate(rec *Recording) (Gate, error) {
	switch {
	case r.Router != rec.Router:
		return nil, fmt.Errorf("it was recorded from the %s router, and the policy is for the %s router; "+
			"choose another policy", rec.Router, r.Router)
	case r.Router == Skills:
		return r.Skills, r.Skills.checkRecorded(rec.Config)
	case r.Router == Questions:
		return r.Questions, nil
	}
	return r.Cascade, r.Cascade.checkRecorded(rec)
}

// certain is a probability of 1, as fixedPoint gives it.
const certain = 1_000_000_000_000_000

// fixedPoint gives a probability as a whole number of parts in 10^15, which recovers the
// decimal that was written. Two floats compare as their decimals do, but 0.7 - 0.5 is
// below 0.2, so sums and differences go through here.
func fixedPoint(p float64) int64 { return int64(math.Round(p * certain)) }

// An Outcome is a decision, judged against its case's labels and priced.
type Outcome struct {
	Decision
	Correct  bool `json:"correct"`
	*Marking      // of a question
	Spend

	item      *Item
	escalated bool
}

// Replay decides every case of a recording that has no Faults.
func (r *Recording) Replay(g Gate, t Tariff) ([]Outcome, error) {
	outcomes := make([]Outcome, len(r.Cases))
	for i := range r.Cases {
		c := &r.Cases[i]
		d, err := g.Decide(c)
		if err != nil {
			return nil, fmt.Errorf("case %.80s: %w", c.ID, err)
		}
		o := Outcome{Decision: d, Spend: t.spend(d.paid), item: &c.Item, escalated: r.Router == Cascade && len(d.paid) > 1}
		// A failure that happens to land on the label review earns nothing.
		o.Correct = d.Reason != APIError && slices.Contains(c.Labels, d.Route)
		if r.Router == Questions {
			o.Marking = mark(c)
			o.Correct = d.Route != Review && o.passes()
		}
		outcomes[i] = o
	}
	return outcomes, nil
}

// A Baseline is a gate to measure a policy against.
type Baseline struct {
	Name string
	Gate Gate
}

// Baselines gives the lexical baseline of a skill router, and for a cascade each model
// that was asked about every case, alone.
func (r *Recording) Baselines() (baselines []Baseline) {
	switch r.Router {
	case Skills:
		return []Baseline{{"lexical", newLexical(r.Catalogue)}}
	case Cascade:
		calls := r.requested()
		for _, name := range slices.Sorted(maps.Keys(calls)) {
			if calls[name] == len(r.Cases) {
				baselines = append(baselines, Baseline{name, CascadeRules{First: name, Second: name}})
			}
		}
	}
	return baselines
}
