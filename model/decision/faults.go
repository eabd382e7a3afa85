package decision

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"

	"github.com/replay/replay/model"
)

const (
	// MaxBatch is the largest batch size.
	MaxBatch  = 1000
	maxFaults = 50
	maxUSD    = 1_000_000
	// maxLatencyMS is a day.
	maxLatencyMS = 86_400_000
	// slack is what rounding to hundredths can move one option of a distribution by.
	slack = certain / 200
)

// Faults describes what is malformed in a recording: its setup, or else the first fault
// of each case that has one, up to 50. Only a recording with none can be replayed.
func (r *Recording) Faults() (faults []error) {
	routes, err := r.checkSetup()
	if err != nil {
		return []error{err}
	}
	seen := map[string]bool{}
	for i := 0; i < len(r.Cases) && len(faults) < maxFaults; i++ {
		switch c := &r.Cases[i]; {
		case c.ID == "":
			faults = append(faults, fmt.Errorf("case %d has no id", i+1))
		case seen[c.ID]:
			faults = append(faults, fmt.Errorf("case %.80s: its id is used twice", c.ID))
		default:
			seen[c.ID] = true
			if err := r.checkCase(c, routes); err != nil {
				faults = append(faults, fmt.Errorf("case %.80s: %w", c.ID, err))
			}
		}
	}
	return faults
}

// checkSetup also gives the routes that a skill router may take.
func (r *Recording) checkSetup() (routes map[string]bool, err error) {
	if err := checkOneOf("router", string(r.Router), []string{string(Skills), string(Questions), string(Cascade)}); err != nil {
		return nil, err
	}
	switch c := r.Config; {
	case len(r.Cases) == 0:
		return nil, errors.New("there are no cases")
	case r.Ended != 0 && r.Ended < r.Started:
		return nil, errors.New("it ended before it started")
	case r.Router != Skills:
		return nil, nil
	case strings.TrimSpace(c.Model) == "" || strings.TrimSpace(c.QuestionSet) == "":
		return nil, errors.New("config needs the model and the question_set that were used")
	case c.Survivors < 1 || c.Survivors >= c.BatchSize || c.BatchSize > MaxBatch:
		return nil, fmt.Errorf("config needs survivors of at least 1, and a batch_size above that and up to %d", MaxBatch)
	case len(r.Catalogue) == 0:
		return nil, errors.New("the catalogue has no skills")
	}
	routes = map[string]bool{NoSkill: true, Review: true}
	for _, skill := range r.Catalogue {
		if skill.Name == "" || routes[skill.Name] {
			return nil, fmt.Errorf("catalogue: the name %.80q is empty, reserved or used twice", skill.Name)
		}
		routes[skill.Name] = true
	}
	return routes, nil
}

func (s *Setup) checkCase(c *Case, routes map[string]bool) error {
	if err := cmp.Or(s.checkLabels(c, routes), checkOneOf("split", string(c.Split), []string{string(Dev), string(Test)}),
		checkRange("latency_ms", c.LatencyMS, maxLatencyMS)); err != nil {
		return err
	}
	if len(c.Calls) == 0 {
		return errors.New("it has no calls; record a failed one with its error")
	}
	for i := range c.Calls {
		if err := s.checkCall(&c.Calls[i], routes); err != nil {
			return fmt.Errorf("call %d: %w", i+1, err)
		}
	}
	switch {
	case s.Router == Cascade:
		return checkCascadeCalls(c)
	case failed(c.Calls):
		return nil
	case s.Router == Skills:
		return s.checkSkillCalls(c)
	}
	return checkQuestionCalls(c)
}

func (s *Setup) checkLabels(c *Case, routes map[string]bool) error {
	if len(c.Labels) == 0 || slices.Contains(c.Labels, "") {
		return errors.New("it needs labels, none of them empty")
	}
	for _, label := range c.Labels {
		if s.Router == Skills && !routes[label] {
			return fmt.Errorf("its label %.80q is not in the catalogue, and is neither %s nor %s", label, NoSkill, Review)
		}
		if s.Router == Questions {
			if err := checkQuestionLabel(c, label); err != nil {
				return fmt.Errorf("label: %w", err)
			}
		}
	}
	return nil
}

func (s *Setup) checkCall(call *Call, routes map[string]bool) error {
	switch {
	case s.Router != Cascade && call.RequestedModel != s.Config.Model:
		return fmt.Errorf("it requested the model %.80q, but config names %.80q", call.RequestedModel, s.Config.Model)
	case s.Router == Skills && call.Error == "" && call.Model == "":
		return errors.New("it needs the model id that was returned")
	case call.USD != nil && (call.USD.Sign() < 0 || call.USD.Float() > maxUSD):
		return fmt.Errorf("usd is %v, not an amount from 0 to %d", call.USD, maxUSD)
	}
	if err := cmp.Or(checkRange("input_tokens", call.Usage.Input, model.MaxCount),
		checkRange("output_tokens", call.Usage.Output, model.MaxCount),
		checkRange("latency_ms", call.LatencyMS, maxLatencyMS)); err != nil {
		return err
	}
	for _, id := range slices.Sorted(maps.Keys(call.Answers)) {
		a := call.Answers[id]
		if s.Router == Skills && id == AskRoute && a.Choice != "" && !routes[a.Choice] {
			return fmt.Errorf("the chosen skill %.80q is not in the catalogue", a.Choice)
		}
		if err := a.check(); err != nil {
			return fmt.Errorf("answer %.80q: %w", id, err)
		}
	}
	return nil
}

func (a Answer) check() error {
	err := cmp.Or(checkOneOf("type", a.Type, kinds), checkRange("noul", a.Noul, 1), checkRange("confidence", a.Confidence, 1))
	if err != nil {
		return err
	}
	switch {
	case a.Type == Noul && a.Noul == nil, a.Type == Choice && strings.TrimSpace(a.Choice) == "",
		a.Type == Score && a.Score == nil:
		return fmt.Errorf("its type is %s, but it has no %[1]q", a.Type)
	case a.Score != nil && (math.IsNaN(*a.Score) || math.IsInf(*a.Score, 0)):
		return fmt.Errorf("score is %v, not a finite number", *a.Score)
	case len(a.Probabilities) == 0:
		return nil
	case len(a.Probabilities) > MaxBatch+2:
		return fmt.Errorf("it has %d options, and the limit is %d", len(a.Probabilities), MaxBatch+2)
	}
	var sum int64
	for _, option := range slices.Sorted(maps.Keys(a.Probabilities)) {
		p := a.Probabilities[option]
		if err := checkRange("the probability of "+option, &p, 1); err != nil {
			return err
		}
		sum += fixedPoint(p)
	}
	if allowed := slack * int64(len(a.Probabilities)); max(sum-certain, certain-sum) > allowed {
		return fmt.Errorf("its probabilities add up to %v; a distribution adds up to 1, within 0.005 an option",
			float64(sum)/certain)
	}
	if _, listed := a.Probabilities[a.Choice]; a.Type == Choice && (!listed || a.lead() < 0) {
		return fmt.Errorf("its choice %.80q is not the most probable option of its distribution", a.Choice)
	}
	return nil
}

// checkRange checks a number that may be unknown. NaN fails it.
func checkRange[T int64 | float64](what string, v *T, most int64) error {
	if v == nil || *v >= 0 && *v <= T(most) {
		return nil
	}
	return fmt.Errorf("%.100s is %v, not a finite number from 0 to %d", what, *v, most)
}
