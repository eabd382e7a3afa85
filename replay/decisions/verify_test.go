package decisions_test

import (
	"bytes"
	"encoding/json"
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/replay/replay/model/decision"
	"github.com/replay/replay/model/report"
	"github.com/replay/replay/replay/decisions"
)

func reread(d *report.Decisions) *report.Decisions {
	return must(report.Read(bytes.NewReader(must(json.Marshal(d))), "report.json")).(*report.Decisions)
}

// Each damaged record is sealed again, so that the digest of the whole cannot be what catches it.
func TestVerifyNamesTheCaseAndTheFault(t *testing.T) {
	rec := fixture("formats/recording-v1.json")
	swept, compared := run(t, arms("", rec), decisions.Options{Grid: grid("need=0.7,0.96")}), run(t, arms("", rec, rec), decisions.Options{})
	type record = report.Decisions
	route := func(d *record) decision.Answer { return d.Cases[1].Calls[0].Answers["route"] }
	for _, c := range []struct {
		sound  *record
		want   string
		damage func(d *record)
	}{
		{swept, "case greeting: it is missing", func(d *record) { d.Cases = slices.Delete(d.Cases, 1, 2) }},
		{swept, "case greeting: it stands 2 times", func(d *record) { d.Cases = append(d.Cases, d.Cases[1]) }},
		{swept, "case vague: it is not in the dataset", func(d *record) { d.Dataset = d.Dataset[:2] }},
		{swept, "case vague: it is out of order, in the place of lost-commit", func(d *record) { slices.Reverse(d.Cases) }},

		{swept, "dataset_sha256 is", func(d *record) { d.Dataset[0].Request = "other" }},
		{swept, "catalogue_sha256 is", func(d *record) { d.Recording.Catalogue[0].Description = "other" }},
		{swept, "catalogue_sha256 is", func(d *record) { d.Recording.Catalogue[0].Name = "svn" }},
		{swept, "policy_sha256 is", func(d *record) { d.Policy.Keys["fit"] = "0.66" }},
		{swept, "policy: fit:", func(d *record) { d.Policy.Keys["fit"] = "high" }},
		{swept, "prices_sha256 is", func(d *record) { clear(d.Prices) }},

		{swept, `case greeting: the chosen skill "svn" is not in the catalogue`, func(d *record) { d.Cases[1].Route = "svn" }},
		{swept, `case greeting: call 1: the chosen skill "svn" is not in the catalogue`, func(d *record) {
			a := route(d)
			a.Choice = "svn"
			d.Cases[1].Calls[0].Answers["route"] = a
		}},
		{swept, `case greeting: route is "git", but should be "review"`, func(d *record) { d.Cases[1].Route = "git" }},
		{swept, "case vague: correct is true, but should be false", func(d *record) { d.Cases[2].Correct = true }},

		{swept, `case greeting: call 1: answer "route": its probabilities add up to 1.45`, func(d *record) { route(d).Probabilities["git"] = 0.5 }},
		{swept, `case greeting: call 1: answer "route": the probability of git is -0.05`, func(d *record) { route(d).Probabilities["git"] = -0.05 }},
		{swept, `case greeting: call 1: answer "route": confidence is NaN, not a finite number`, func(d *record) { *route(d).Confidence = math.NaN() }},
		{swept, "case greeting: a number is not finite", func(d *record) { *d.Cases[1].LatencyMS = math.Inf(1) }},

		{swept, "case greeting: input_tokens is 752, but should be 753", func(d *record) { *d.Cases[1].Calls[0].Usage.Input++ }},
		{swept, "case vague: output_tokens is 0, but should be null", func(d *record) { d.Cases[2].OutputTokens = new(int64) }},
		{swept, "metrics.known_input_tokens is 1, but should be 252752", func(d *record) { d.Metrics.KnownInputTokens = 1 }},

		{swept, `case greeting: call 1: the model id "jev-9" is not among`, func(d *record) { d.Cases[1].Calls[0].Model = "jev-9" }},
		{swept, `case greeting: call 1: it requested the model "jev-9"`, func(d *record) { d.Cases[1].Calls[0].RequestedModel = "jev-9" }},

		{swept, "metrics.accuracy is 1, but", func(d *record) { *d.Metrics.Accuracy = 1 }},
		{swept, "metrics.latency_ms.p95 is 1, but should be 5000", func(d *record) { d.Metrics.LatencyMS.P95 = 1 }},
		{swept, "by_category.clear is null", func(d *record) { delete(d.ByCategory, "clear") }},
		{swept, "by_split.dev.accuracy is 0", func(d *record) { *d.BySplit["dev"].Accuracy = 0 }},
		{swept, "baselines[0].metrics.correct is 0", func(d *record) { d.Baselines[0].Metrics.Correct = 0 }},
		{swept, "calibration[0].expected_error is 0", func(d *record) { d.Calibration[0].Error = 0 }},
		{swept, `check.outcome is "failed"`, func(d *record) { d.Check.Outcome = report.Failed }},
		{swept, "test_set_reused is false", func(d *record) { d.Sweep.ChosenOn = decision.Test }},
		{swept, "sweep: point 1: dev.correct is 1, but should be 0", func(d *record) { d.Sweep.Points[1].Dev.Correct = 1 }},
		{swept, "sweep: its 1 points", func(d *record) { d.Sweep.Points = d.Sweep.Points[:1] }},
		{swept, "sweep: chosen:", func(d *record) { d.Sweep.Chosen = &d.Sweep.Points[1] }},
		{compared, "recording-v1.json: case lost-commit: it is missing", func(d *record) { d.Others[0].Cases = d.Others[0].Cases[1:] }},
		{compared, "comparisons[0].same is 2, but should be 3", func(d *record) { d.Comparisons[0].Same-- }},
		{compared, "spread.max_accuracy is 1", func(d *record) { d.Spread.MaxAccuracy = 1 }},
	} {
		d := reread(c.sound)
		if faults := report.Verify(d); len(faults) > 0 {
			t.Fatalf("before any damage: %q", faults)
		}
		c.damage(d)
		report.Seal(d, "test")
		if got := strings.Join(report.Verify(d), "\n"); !strings.Contains(got, c.want) {
			t.Errorf("got:\n%s\nwant: %s", got, c.want)
		}
	}
}

func FuzzVerify(f *testing.F) {
	f.Add(fixture("formats/decisions-report-v1.json").Data)
	f.Fuzz(func(t *testing.T, data []byte) {
		record, _ := report.Read(bytes.NewReader(data), "fuzz")
		if d, ok := record.(*report.Decisions); ok && len(report.Verify(d)) == 0 && d.Metrics.Cases != int64(len(d.Dataset)) {
			t.Fatalf("a report of %d cases on a dataset of %d is intact", d.Metrics.Cases, len(d.Dataset))
		}
	})
}
