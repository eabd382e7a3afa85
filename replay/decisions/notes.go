package decisions

import (
	"cmp"
	"strings"

	"github.com/replay/replay/model/decision"
	"github.com/replay/replay/model/report"
)

// caveats says what a reader must know before quoting the figures, most important first.
func caveats(d *report.Decisions) report.Notes {
	notes := report.Notes{}
	for _, run := range d.Runs() {
		if run.Recording.Synthetic {
			notes.Add("synthetic", "The answers were generated, and came from no model. "+
				"The figures show how a report reads, and nothing about a router.")
		}
	}
	if d.TestSetReused {
		notes.Add("test-set-reused", "The test cases had a part in a policy or in the choice of thresholds (test set "+
			"reused), so they flatter it. Confirm on new cases.")
	}
	for _, run := range d.Runs() {
		if labelling := run.Recording.Labelling; labelling != "" {
			notes.Add("labelling", "Labels: %s.", strings.TrimSuffix(labelling, "."))
		}
		m := run.Metrics
		if m.APIErrors > 0 {
			notes.Add("api-errors", "%s: a call failed in %d of %d cases. Those count as reviews and never as right, "+
				"and are not wrong routes.", run.Name, m.APIErrors, m.Cases)
		}
		if m.USD == nil && m.KnownUSD.Sign() > 0 {
			notes.Add("unknown-cost",
				"%s: some calls have no cost and no priced token counts, so the known cost is a lower bound.", run.Name)
		}
		if run.Recording.Router == decision.Cascade {
			cascadeCaveats(run, d.Dataset, &notes)
		}
		if run.Recording.Router != decision.Cascade && len(run.Models) > 1 {
			notes.Warn("mixed-models", "%s: its answers came from more than one model (%.200s), "+
				"so thresholds that suit some may not suit the rest.", run.Name, strings.Join(run.Models, ", "))
		}
		if n := unansweredRubrics(run); n > 0 {
			notes.Warn("no-rubric", "%s: the rubric was not answered in %d of the cases that score it, "+
				"and counts as wrong there.", run.Name, n)
		}
	}
	return notes
}

// cascadeCaveats points at what a table with a slip in it would otherwise pass off as a result.
func cascadeCaveats(run *report.DecisionRun, dataset []decision.Item, notes *report.Notes) {
	if m := run.Metrics; m.USD == nil && m.KnownUSD.Sign() == 0 && m.KnownInputTokens == 0 {
		notes.Add("no-cost", "%s: the cost is UNKNOWN. A table gives it in the column cost_usd, "+
			"or in input_tokens and output_tokens.", run.Name)
	}
	labels := map[string]bool{"": true}
	for _, item := range dataset {
		for _, label := range item.Labels {
			labels[label] = true
		}
	}
	var unknown int
	var example string
	for _, c := range run.Cases {
		for _, call := range c.Calls {
			if pred := call.Answers[decision.AskRoute].Choice; !labels[pred] {
				unknown++
				example = cmp.Or(example, report.Sprintf("%.80q in case %.80s", pred, c.ID))
			}
		}
	}
	if unknown > 0 {
		notes.Warn("unknown-prediction", "%s: some predictions (%d) are the label of no case, such as %s. "+
			"They count as wrong, so check their spelling.", run.Name, unknown, example)
	}
}

func unansweredRubrics(run *report.DecisionRun) int64 {
	if run.Metrics.Marks == nil {
		return 0
	}
	n := run.Metrics.RubricCases
	for _, c := range run.Cases {
		if c.RubricCorrect != nil && c.Reason == decision.APIError {
			n--
		}
	}
	for _, c := range run.Calibration {
		if c.Name == decision.AskRubric {
			n -= c.Answers
		}
	}
	return n
}
