package decision

import (
	"fmt"
	"math"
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
		return nil, fmt.Errorf("it was recorded from the %s router, and the policy is for the %s router; choose another policy", rec.Router, r.Router)
	case r.Router == Skills:
		return r.Skills, r.Skills.admit(rec.Config)
	case r.Router == Questions:
		return r.Questions, nil
	}
	return r.Cascade, r.Cascade.admit(rec)
}

// one is a probability of 1, as exact gives it.
const one = 1_000_000_000_000_000

// exact gives a probability as a whole number of parts in 10^15, which recovers the
// decimal that was written. Two floats compare as their decimals do, but 0.7 - 0.5 is
// below 0.2, so sums and differences go through here.
func exact(p float64) int64 { return int64(math.Round(p * one)) }
