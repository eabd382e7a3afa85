package decision

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/replay/replay/model"
)

var (
	kinds   = []string{Noul, Score, Choice}
	rubrics = []string{"agreement", "frequency", "intensity", "likelihood", "quality", "sentiment", "severity"}
)

// QuestionRules are the gate that sorts a question by kind, and a score without options
// by rubric too. Its routes and labels are a kind, or one such as score/severity.
type QuestionRules struct {
	MinConfidence float64
}

// Decide takes the recorded kind and rubric, unless either that is used is too unsure.
func (r QuestionRules) Decide(c *Case) (Decision, error) {
	d := Decision{Route: Review, Reason: APIError, LatencyMS: c.latency(), paid: c.Calls}
	if failed(c.Calls) {
		return d, nil
	}
	kind, _ := c.answer(AskKind)
	d.Answer, d.Confidence = kind.Choice, kind.Confidence
	if rubric, ok := c.answer(AskRubric); ok && kind.Choice == Score && len(c.Options) == 0 {
		d.Answer, d.Confidence = Score+"/"+rubric.Choice, new(min(*kind.Confidence, *rubric.Confidence))
	}
	if d.Reason = LowConfidence; *d.Confidence >= r.MinConfidence {
		d.Route, d.Reason = d.Answer, Accepted
	}
	return d, nil
}

// A Marking judges the two answers of the question router apart, whatever the threshold.
type Marking struct {
	KindCorrect bool `json:"kind_correct"`
	// RubricCorrect is nil where no label names a rubric. One that was not answered is wrong.
	RubricCorrect *bool `json:"rubric_correct"`
}

func mark(c *Case) *Marking {
	var kind, rubric Answer
	if !failed(c.Calls) {
		kind, _ = c.answer(AskKind)
		rubric, _ = c.answer(AskRubric)
	}
	var m Marking
	scored, right := false, false
	for _, label := range c.Labels {
		wantKind, wantRubric, named := strings.Cut(label, "/")
		m.KindCorrect = m.KindCorrect || wantKind == kind.Choice
		scored = scored || named
		right = right || wantKind == Score && rubric.Choice != "" && (!named || wantRubric == rubric.Choice)
	}
	if scored {
		m.RubricCorrect = &right
	}
	return &m
}

func (m *Marking) passes() bool { return m.KindCorrect && (m.RubricCorrect == nil || *m.RubricCorrect) }

func checkQuestionLabel(c *Case, label string) error {
	kind, rubric, named := strings.Cut(label, "/")
	if err := checkOneOf("kind", kind, kinds); err != nil || !named {
		return err
	}
	if kind != Score || len(c.Options) > 0 {
		return fmt.Errorf("%q names a rubric, which only a score without options has", label)
	}
	return checkOneOf("rubric", rubric, rubrics)
}

func checkQuestionCalls(c *Case) error {
	kind, _ := c.answer(AskKind)
	if kind.Type != Choice || kind.Confidence == nil {
		return errors.New(`no call has a "kind" choice with a confidence`)
	}
	if err := checkOneOf("kind", kind.Choice, kinds); err != nil {
		return err
	}
	rubric, answered := c.answer(AskRubric)
	if !answered {
		return nil
	}
	if rubric.Type != Choice || rubric.Confidence == nil {
		return errors.New(`its "rubric" must be a choice with a confidence`)
	}
	return checkOneOf("rubric", rubric.Choice, rubrics)
}

func checkOneOf(what, name string, valid []string) error {
	if slices.Contains(valid, name) {
		return nil
	}
	return &model.UnknownNameError{What: what, Name: name, Valid: valid}
}
