package decisions_test

import (
	"cmp"
	"encoding/json"
	"os"
	"path/filepath"
	"testing"

	"github.com/replay/replay/replay/decisions"
	"github.com/replay/replay/traces/routers"
)

func realFile(t *testing.T, name string) routers.File {
	t.Helper()
	dir := os.Getenv("REPLAY_DATA")
	if dir == "" {
		t.Skip("REPLAY_DATA is not set")
	}
	return file(filepath.Join(dir, name))
}

func TestRealCascade(t *testing.T) {
	a := arms("first=typesafe/jev-1.13 second=anthropic/claude-opus-5 min_confidence=0.7", realFile(t, "jev-cascade/answers.csv"))
	d := run(t, a, decisions.Options{Grid: grid("min_confidence=0:1:0.1")})
	expect(t, "cascade", "180 159 23 0.065788964", d.Metrics.Cases, d.Metrics.Correct, d.Metrics.Escalated, d.Metrics.USD)
	alone := map[string]int64{}
	for _, b := range d.Baselines {
		alone[b.Name] = b.Metrics.Correct
	}
	expect(t, "alone", "map[anthropic/claude-opus-5:163 openai/gpt-5.6-terra:159 typesafe/jev-1.13:154]", alone)

	var frontier []string
	for _, p := range d.Sweep.Points {
		if p.Frontier {
			frontier = append(frontier, p.Settings["min_confidence"])
		}
	}
	expect(t, "frontier", "[0 0.1 0.2 0.3 0.4 0.5 0.8 1] <nil>", frontier, d.Sweep.Chosen)
}

// askjevReport gives each case the answer that it expects, or else the one listed.
func askjevReport(cases routers.File, instead map[string][2]string) routers.File {
	var dataset struct {
		Cases []struct {
			ID     string
			Expect struct{ Kind, Rubric string }
		}
	}
	must(0, json.Unmarshal(cases.Data, &dataset))
	var predictions []any
	for _, c := range dataset.Cases {
		got := map[string]any{"kind": cmp.Or(instead[c.ID][0], c.Expect.Kind), "kindConfidence": 0.9}
		if rubric := cmp.Or(instead[c.ID][1], c.Expect.Rubric); rubric != "" {
			got["rubric"], got["rubricConfidence"] = rubric, 0.8
		}
		predictions = append(predictions, map[string]any{"id": c.ID, "got": got})
	}
	return routers.File{Name: "report.json", Data: must(json.Marshal(map[string]any{"predictions": predictions}))}
}

func TestRealQuestions(t *testing.T) {
	cases := realFile(t, "askjev/cases.json")
	perfect := askjevReport(cases, nil)
	d := run(t, arms("", cases, perfect), decisions.Options{})
	gated := 0
	for _, item := range d.Dataset {
		if item.Gate {
			gated++
		}
	}
	expect(t, "perfect", "42 12 42 16 passed", len(d.Dataset), gated, d.Metrics.Correct, d.Metrics.RubricCases, d.Check.Outcome)

	flawed := askjevReport(cases, map[string][2]string{
		"noul-true":             {"choice"},
		"rubric-quality-2":      {"", "severity"},
		"rubric-intensity-2":    {"noul"},
		"rubric-severity-1":     {"choice", "quality"}, // gated
		"rubric-ambiguous-risk": {"", "likelihood"},    // accepted
		"score-two-levels":      {"choice"},            // accepted
	})
	d = run(t, arms("", cases, flawed, perfect), decisions.Options{})
	m := d.Metrics
	expect(t, "flawed", "38 39 14 [rubric-severity-1] failed", m.Correct, m.KindCorrect, m.RubricCorrect, d.FailedGates, d.Check.Outcome)
	expect(t, "by branch", "5 8 13 6", len(d.ByBranch), d.ByBranch["noul"].Correct, d.ByBranch["score-rubric"].Correct, d.ByBranch["score-options"].Correct)
	expect(t, "fixed", "[noul-true rubric-intensity-2 rubric-quality-2 rubric-severity-1]", d.Comparisons[0].Fixed)
}
