package charts

import (
	"github.com/replay/replay/charts/internal/doc"
	"github.com/replay/replay/charts/internal/show"
	"github.com/replay/replay/model/decision"
	"github.com/replay/replay/model/report"
)

func (r decisions) headline() doc.Headline {
	if len(r.Comparisons) == 0 || len(r.Comparisons) != len(r.Others) {
		return doc.Headline{Text: "Policy " + r.outcomes()}
	}
	// Of several runs, the headline sets the best of the others against the first.
	best := 0
	for i := range r.Others {
		if r.Others[i].Metrics.Correct > r.Others[best].Metrics.Correct {
			best = i
		}
	}
	ahead, behind := &r.DecisionRun, &r.Others[best]
	if behind.Metrics.Correct > ahead.Metrics.Correct {
		ahead, behind = behind, ahead
	}
	a, b, cases := ahead.Metrics.Correct, behind.Metrics.Correct, show.Count(r.Metrics.Cases, "case")
	lead := show.If(len(r.Others) > 1, report.Sprintf("Of %d runs, ", len(r.Others)+1))
	const clearBelow = 0.05
	switch chance := r.Comparisons[best].P; {
	case a == b:
		return doc.Headline{Text: report.Sprintf("%s%s and %s are level: each gets %d of %s right.", lead, ahead.Name, behind.Name, a, cases)}
	case chance > clearBelow:
		return doc.Headline{Tone: doc.Caution, Text: report.Sprintf("%s%s does better than %s, with %d of %s right against %d, but so small a lead may be chance.",
			lead, ahead.Name, behind.Name, a, cases, b)}
	}
	return doc.Headline{Text: report.Sprintf("%s%s is clearly better than %s, with %d of %s right against %d.", lead, ahead.Name, behind.Name, a, cases, b)}
}

// outcomes says what became of the first run's cases, in figures that add up to their number. A
// review is right where the label asks for one, so the reviews alone would not.
func (r decisions) outcomes() string {
	m := r.Metrics
	text := report.Sprintf("%s gets %d of %s right (%s)", r.title(&r.DecisionRun), m.Correct, show.Count(m.Cases, "case"), show.Share(m.Correct, m.Cases))
	text += show.If(r.router == decision.Cascade, report.Sprintf(" and escalates %d", m.Escalated))
	if m.USD != nil {
		text += ", for " + r.money.USD(*m.USD)
	}
	wrong := m.Automatic - m.AutomaticCorrect
	var rest []string
	for _, part := range []struct {
		cases int64
		words string
	}{
		{wrong, "decides %d wrongly"},
		{m.Cases - m.Correct - wrong - m.APIErrors, "sends %d to review needlessly"},
		{m.APIErrors, "loses %d to failed calls"},
	} {
		if part.cases > 0 {
			rest = append(rest, report.Sprintf(part.words, part.cases))
		}
	}
	return text + "." + show.If(len(rest) > 0, " It "+show.List(rest)+".")
}
