package routers

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/replay/replay/model/decision"
	"github.com/replay/replay/model/table"
)

// An askjevDataset is the labelled questions of pZacca/askjev's evaluation.
type askjevDataset struct {
	file, version string
	items         []decision.Item
}

type expectation struct {
	Kind   string `json:"kind"`
	Rubric string `json:"rubric"`
}

type askjevCase struct {
	ID       string         `json:"id"`
	Branch   string         `json:"branch"`
	Split    decision.Split `json:"split"` // our addition, for sweeps
	Gate     bool           `json:"gate"`
	Question string         `json:"question"`
	Options  []string       `json:"options"`
	Expect   expectation    `json:"expect"`
	Accept   []expectation  `json:"accept"`
}

// readCases reads the file of cases, if there is one, and wants it to come with a report.
func readCases(cases *source, others []source) (*askjevDataset, error) {
	report := slices.IndexFunc(others, func(s source) bool { return s.form == askjevReport })
	switch {
	case cases == nil && report < 0:
		return nil, nil
	case cases == nil:
		return nil, fmt.Errorf("%s: an askjev report is scored against its cases; give cases.json too", others[report].Name)
	case report < 0:
		return nil, fmt.Errorf(`%s: with no "format" and "router" it is taken for askjev's cases, which hold no answers; `+
			`give one of askjev's reports too`, cases.Name)
	}
	var doc struct {
		Version jsontext.Value `json:"version"`
		Cases   []askjevCase   `json:"cases"`
	}
	if err := unmarshal(cases.Data, &doc); err != nil {
		return nil, fmt.Errorf("%s: %w", cases.Name, err)
	}
	d := &askjevDataset{file: cases.Name, version: versionOf(doc.Version)}
	// Cases with a failed call are checked for all but their answers, which puts the
	// blame for a bad label on this file and not on a report.
	unanswered := decision.Recording{Setup: decision.Setup{Router: decision.Questions}}
	for _, c := range doc.Cases {
		d.items = append(d.items, c.item())
		// Beside accept, the expected kind is no label, yet it decides whether a rubric counts.
		item := c.item()
		item.Labels = append(item.Labels, cmp.Or(c.Expect.Kind, item.Labels[0]))
		unanswered.Cases = append(unanswered.Cases, decision.Case{Item: item, Calls: []decision.Call{{Error: "not asked"}}})
	}
	if err := firstFault(&unanswered); err != nil {
		return nil, fmt.Errorf("%s: %w", cases.Name, err)
	}
	return d, nil
}

func versionOf(v jsontext.Value) string { return strings.TrimSuffix(scalar(v), ".0") }

func (c askjevCase) item() decision.Item {
	item := decision.Item{ID: c.ID, Request: c.Question, Options: c.Options, Category: c.Branch,
		Split: cmp.Or(c.Split, decision.Test), Gate: c.Gate}
	if len(c.Accept) == 0 {
		c.Accept = []expectation{c.Expect}
	}
	// askjev asks for a rubric only where it expects a score without options.
	scored := cmp.Or(c.Expect.Kind, c.Accept[0].Kind) == decision.Score && len(c.Options) == 0
	for _, e := range c.Accept {
		if scored && e.Kind == decision.Score && e.Rubric != "" {
			e.Kind += "/" + e.Rubric
		}
		item.Labels = append(item.Labels, e.Kind)
	}
	return item
}

type prediction struct {
	ID  string `json:"id"`
	Got struct {
		Kind             string   `json:"kind"`
		KindConfidence   *float64 `json:"kindConfidence"`
		Rubric           string   `json:"rubric"`
		RubricConfidence *float64 `json:"rubricConfidence"`
	} `json:"got"`
}

// readReport takes only the answers of a report. Its own verdicts are worked out again.
func (d *askjevDataset) readReport(data []byte) (*decision.Recording, error) {
	var doc struct {
		Summary struct {
			DatasetVersion jsontext.Value `json:"datasetVersion"`
			SDKVersion     string         `json:"sdkVersion"`
			RequestedModel string         `json:"requestedModel"`
			ResolvedModel  string         `json:"resolvedModel"`
			RanAt          string         `json:"ranAt"`
		} `json:"summary"`
		Predictions []prediction `json:"predictions"`
	}
	if err := unmarshal(data, &doc); err != nil {
		return nil, err
	}
	summary := doc.Summary
	if version := versionOf(summary.DatasetVersion); version != "" && d.version != "" && version != d.version {
		return nil, fmt.Errorf("it was made from version %.40s of the cases, and %s is version %.40s; "+
			"give the cases that it was made from", version, d.file, d.version)
	}
	ran, err := table.ParseTime(summary.RanAt)
	if err != nil {
		return nil, fmt.Errorf("ranAt: %w", err)
	}
	rec := &decision.Recording{Format: decision.Format, Setup: decision.Setup{
		Router: decision.Questions, Started: ran, DatasetVersion: d.version, SDKVersion: summary.SDKVersion,
		Config: decision.Config{Model: summary.RequestedModel},
	}}
	answers := map[string]map[string]decision.Answer{}
	for _, p := range doc.Predictions {
		if answers[p.ID] != nil {
			return nil, fmt.Errorf("case %.80s: it has two predictions; keep one", p.ID)
		}
		if answers[p.ID], err = p.answers(); err != nil {
			return nil, fmt.Errorf("case %.80s: %w", p.ID, err)
		}
	}
	for _, item := range d.items {
		if answers[item.ID] == nil {
			return nil, fmt.Errorf("case %.80s of %s has no prediction; give a report of a whole run", item.ID, d.file)
		}
		call := decision.Call{RequestedModel: summary.RequestedModel, Model: summary.ResolvedModel, Answers: answers[item.ID]}
		rec.Cases = append(rec.Cases, decision.Case{Item: item, Calls: []decision.Call{call}})
		delete(answers, item.ID)
	}
	for _, p := range doc.Predictions {
		if answers[p.ID] != nil {
			return nil, fmt.Errorf("case %.80q is not in %s; give the cases that the report was made from", p.ID, d.file)
		}
	}
	return rec, nil
}

func (p prediction) answers() (map[string]decision.Answer, error) {
	got := p.Got
	if got.Kind == "" || got.KindConfidence == nil || got.Rubric != "" && got.RubricConfidence == nil {
		return nil, errors.New(`"got" needs a kind and a kindConfidence, and a rubricConfidence with a rubric`)
	}
	answers := map[string]decision.Answer{decision.AskKind: {Type: decision.Choice, Choice: got.Kind,
		Confidence: got.KindConfidence}}
	if got.Rubric != "" {
		answers[decision.AskRubric] = decision.Answer{
			Type: decision.Choice, Choice: got.Rubric, Confidence: got.RubricConfidence,
		}
	}
	return answers, nil
}
