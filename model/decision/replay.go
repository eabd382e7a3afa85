package decision

import (
	"fmt"
	"maps"
	"slices"
)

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
