package skills_test

import (
	"fmt"
	"maps"
	"reflect"
	"testing"

	"github.com/replay/replay/model/decision"
	"github.com/replay/replay/scenarios/skills"
)

func ExampleGenerate() {
	rec := skills.Generate(skills.Options{})
	counts := map[string]int{}
	for _, c := range rec.Cases {
		counts[c.Category]++
		counts[string(c.Split)]++
	}
	fmt.Println(len(rec.Catalogue), "skills,", rec.Labelling, counts)
	// Output: 24 skills, model-labelled map[adversarial:12 ambiguous:12 clear:24 dev:12 near-neighbour:12 no-skill:12 test:60]
}

func TestEverySeedGivesASoundRecordingOfItsOwn(t *testing.T) {
	var last *decision.Recording
	for seed := range uint64(20) {
		opts := skills.Options{Seed: seed, Reworded: seed%2 == 1}
		rec := skills.Generate(opts)
		if faults := rec.Faults(); len(faults) > 0 || !rec.Synthetic {
			t.Fatalf("seed %d: %v", seed, faults)
		}
		if !reflect.DeepEqual(rec, skills.Generate(opts)) || last != nil && reflect.DeepEqual(rec.Cases, last.Cases) {
			t.Fatalf("seed %d does not settle the recording", seed)
		}
		last = rec
	}
}

func TestRewordingChangesOnlyTwoAnswers(t *testing.T) {
	before, after := skills.Generate(skills.Options{}), skills.Generate(skills.Options{Reworded: true})
	changed := map[string]bool{}
	for i, c := range before.Cases {
		for n, call := range c.Calls {
			for id, answer := range call.Answers {
				if !reflect.DeepEqual(answer, after.Cases[i].Calls[n].Answers[id]) {
					changed[id] = true
				}
			}
		}
	}
	if !maps.Equal(changed, map[string]bool{decision.AskNeed: true, decision.AskAmbiguity: true}) {
		t.Errorf("changed: %v", changed)
	}
}
