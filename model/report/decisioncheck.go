package report

import (
	"bytes"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/replay/replay/model/decision"
	"github.com/replay/replay/model/policy"
)

// mostFaults is the number that are named for one run. A changed threshold can make one of every case.
const mostFaults = 50

// check replays the record from its own snapshots, and sets what it states against that.
func (d *Decisions) check(f *faults) {
	equal(f, "dataset_sha256", d.DatasetSHA256, Digest(d.Dataset))
	again := Decisions{Dataset: d.Dataset, Sweep: d.Sweep, Others: make([]DecisionRun, len(d.Others))}
	replayed := true
	for i, run := range d.Runs() {
		var found faults
		rec, p, ok := run.inputs(&found, d.Dataset)
		equal(&found, "policy_sha256", run.PolicySHA256, Digest(run.Policy.Keys))
		equal(&found, "catalogue_sha256", run.CatalogueSHA256, Digest(run.Recording.Catalogue))
		equal(&found, "prices_sha256", run.PricesSHA256, Digest(run.Prices))
		if ok {
			ok = run.checkAgainst(&found, rec, p, again.Runs()[i])
		}
		if ok && i == 0 && d.Sweep != nil {
			d.Sweep.check(&found, rec, p, run)
		}
		if len(found) > mostFaults {
			found = append(found[:mostFaults], fmt.Sprintf("%d more faults", len(found)-mostFaults))
		}
		for _, fault := range found {
			if len(d.Others) > 0 {
				fault = run.Name + ": " + fault
			}
			f.add("%s", fault)
		}
		replayed = replayed && ok
	}
	if replayed {
		again.Conclude()
		f.same("", d.Findings, again.Findings)
	}
}

// inputs rebuilds the recording and the policy of a run, if they are sound.
func (r *DecisionRun) inputs(f *faults, dataset []decision.Item) (*decision.Recording, policy.Decision, bool) {
	var p policy.Decision
	if r.checkOrder(f, dataset); len(*f) > 0 {
		return nil, p, false
	}
	rec := &decision.Recording{Setup: r.Recording}
	for i, c := range r.Cases {
		rec.Cases = append(rec.Cases, decision.Case{Item: dataset[i], LatencyMS: c.RecordedLatencyMS, Calls: c.Calls})
	}
	for _, err := range rec.Faults() {
		f.add("%v", err)
	}
	p.Router = rec.Router
	for _, s := range p.Settings() {
		if err := p.Set(s.Key, r.Policy.Keys[s.Key]); err != nil {
			f.add("policy: %v", err)
		}
	}
	return rec, p, len(*f) == 0
}

// checkOrder wants each case of the dataset once, in its order.
func (r *DecisionRun) checkOrder(f *faults, dataset []decision.Item) {
	held := map[string]int{}
	for _, c := range r.Cases {
		held[c.ID]++
	}
	for _, item := range dataset {
		if n := held[item.ID]; n == 0 {
			f.add("case %s: it is missing", item.ID)
		} else if n > 1 {
			f.add("case %s: it stands %d times", item.ID, n)
		}
		delete(held, item.ID)
	}
	for _, id := range slices.Sorted(maps.Keys(held)) {
		f.add("case %s: it is not in the dataset", id)
	}
	for i := 0; i < len(r.Cases) && len(*f) == 0; i++ {
		if id := r.Cases[i].ID; id != dataset[i].ID {
			f.add("case %s: it is out of order, in the place of %s", id, dataset[i].ID)
		}
	}
}

// checkAgainst replays the run into again, and reports whether that could be done.
func (r *DecisionRun) checkAgainst(f *faults, rec *decision.Recording, p policy.Decision, again *DecisionRun) bool {
	var err error
	if *again, err = NewDecisionRun(rec, p, r.Prices); err != nil {
		f.add("%v", err)
		return false
	}
	again.Name = r.Name
	routes, models := map[string]bool{decision.NoSkill: true, decision.Review: true}, map[string]bool{"": true}
	for _, skill := range rec.Catalogue {
		routes[skill.Name] = true
	}
	for _, id := range r.Models {
		models[id] = true
	}
	for i, c := range r.Cases {
		if rec.Router == decision.Skills && !routes[c.Route] {
			f.add("case %s: the chosen skill %q is not in the catalogue", c.ID, c.Route)
		}
		for n, call := range c.Calls {
			if !models[call.Model] {
				f.add("case %s: call %d: the model id %q is not among the report's models", c.ID, n+1, call.Model)
			}
		}
		f.same("case "+c.ID+": ", c.Outcome, again.Cases[i].Outcome)
	}
	f.same("", r.DecisionSummary, again.DecisionSummary)
	return true
}

// check leaves the frontier to the record's digest.
func (s *ThresholdSweep) check(f *faults, rec *decision.Recording, p policy.Decision, run *DecisionRun) {
	size := 1
	for _, axis := range s.Axes {
		size = min(size*len(axis.Values), policy.MaxPoints+1)
	}
	if size != len(s.Points) || size > policy.MaxPoints {
		f.add("sweep: its %d points are not those of its axes", len(s.Points))
		return
	}
	for i, stated := range s.Points {
		point, err := NewThresholdPoint(rec, p, run.Prices, s.Axes.Point(i))
		if err != nil {
			f.add("sweep: point %d: %v", i, err)
			return
		}
		point.Frontier = stated.Frontier
		f.same(fmt.Sprintf("sweep: point %d: ", i), stated, point)
	}
	f.same("sweep: chosen: ", s.Chosen, s.Choose(run.Policy.Keys))
}

// same notes the first few places at which two values differ in JSON.
func (f *faults) same(where string, stated, computed any) {
	const most = 8
	a, err := json.Marshal(stated)
	if err != nil {
		f.add("%sa number is not finite (%v)", where, err)
		return
	}
	// What is computed from inputs with no faults is finite, and JSON just written is valid.
	b, _ := json.Marshal(computed)
	if bytes.Equal(a, b) {
		return
	}
	var x, y any
	_, _ = json.Unmarshal(a, &x), json.Unmarshal(b, &y)
	found := differences("", x, y)
	for _, text := range found[:min(most, len(found))] {
		f.add("%s%s", where, strings.TrimLeft(text, ". "))
	}
	if len(found) > most {
		f.add("%s%d more figures are not what the cases make them", where, len(found)-most)
	}
}

func differences(path string, stated, computed any) (found []string) {
	switch a := stated.(type) {
	case map[string]any:
		if b, ok := computed.(map[string]any); ok {
			keys := maps.Clone(a)
			maps.Copy(keys, b)
			for _, key := range slices.Sorted(maps.Keys(keys)) {
				found = append(found, differences(path+"."+key, a[key], b[key])...)
			}
			return found
		}
	case []any:
		if b, ok := computed.([]any); ok && len(a) == len(b) {
			for i := range a {
				found = append(found, differences(fmt.Sprintf("%s[%d]", path, i), a[i], b[i])...)
			}
			return found
		}
	}
	a, _ := json.Marshal(stated)
	if b, _ := json.Marshal(computed); !bytes.Equal(a, b) {
		found = append(found, fmt.Sprintf("%s is %.100s, but should be %.100s", path, a, b))
	}
	return found
}
