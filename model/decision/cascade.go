package decision

import (
	"fmt"
	"maps"
	"slices"
)

// CascadeRules are the gate that asks one model, and a second where the first is unsure.
// With one model in both places it is that model alone.
type CascadeRules struct {
	First, Second string
	MinConfidence float64
}

// Decide pays for the first model, and for the second too if it escalates.
func (r CascadeRules) Decide(c *Case) (Decision, error) {
	first := c.callTo(r.First)
	if first == nil {
		return Decision{}, fmt.Errorf("%s was never asked; record its answer, or choose another first", r.First)
	}
	d := lastAnswerOf(first, Accepted)
	switch {
	case d.Reason == APIError || r.First == r.Second || r.MinConfidence == 0:
		return d, nil
	case d.Confidence == nil:
		return d, fmt.Errorf("%s gave no confidence to set against min_confidence; record one, or choose another first",
			r.First)
	case *d.Confidence >= r.MinConfidence:
		return d, nil
	}
	second := c.callTo(r.Second)
	if second == nil {
		return d, fmt.Errorf("it escalates at a confidence of %v, but %s was never asked; "+
			"record its answer, or lower min_confidence", *d.Confidence, r.Second)
	}
	return lastAnswerOf(slices.Concat(first, second), Escalated), nil
}

// lastAnswerOf takes the answer of the last of some calls that were made one after another.
func lastAnswerOf(calls []Call, reason Reason) Decision {
	d := Decision{Route: Review, Reason: APIError, LatencyMS: new(0.0), paid: calls}
	for _, call := range calls {
		if call.LatencyMS == nil {
			d.LatencyMS = nil
			break
		}
		*d.LatencyMS = roundMS(*d.LatencyMS + *call.LatencyMS)
	}
	if !failed(calls) {
		a := calls[len(calls)-1].Answers[AskRoute]
		d.Route, d.Reason, d.Answer, d.Confidence = a.Choice, reason, a.Choice, a.Confidence
	}
	return d
}

// callTo gives the case's call to a model as a slice of one, or nil.
func (c *Case) callTo(requested string) []Call {
	for i := range c.Calls {
		if c.Calls[i].RequestedModel == requested {
			return c.Calls[i : i+1]
		}
	}
	return nil
}

func (r CascadeRules) checkRecorded(rec *Recording) error {
	for _, place := range [][2]string{{"first", r.First}, {"second", r.Second}} {
		if !slices.ContainsFunc(rec.Cases, func(c Case) bool { return c.callTo(place[1]) != nil }) {
			return fmt.Errorf("%s: %w; set first and second to models that it holds", place[0],
				checkOneOf("model", place[1], slices.Sorted(maps.Keys(rec.requested()))))
		}
	}
	return nil
}

// requested counts the calls to each model.
func (r *Recording) requested() map[string]int {
	calls := map[string]int{}
	for _, c := range r.Cases {
		for _, call := range c.Calls {
			calls[call.RequestedModel]++
		}
	}
	return calls
}

func checkCascadeCalls(c *Case) error {
	asked := map[string]bool{}
	for _, call := range c.Calls {
		switch {
		case call.RequestedModel == "":
			return fmt.Errorf("a call names no model")
		case asked[call.RequestedModel]:
			return fmt.Errorf("%s answers twice; keep one answer of each model", call.RequestedModel)
		case call.Error == "" && call.Answers[AskRoute].Type != Choice:
			return fmt.Errorf("the call to %s has neither a %q choice nor an error", call.RequestedModel, AskRoute)
		}
		asked[call.RequestedModel] = true
	}
	return nil
}
