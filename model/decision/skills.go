package decision

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"
	"unicode"
)

// SkillRules are the gate that picks one skill from a catalogue, or none.
type SkillRules struct {
	Config

	AmbiguityVeto                   float64
	Confidence, Probability, Margin float64
	NoSkillCeiling                  float64
	Need, Fit                       float64
}

// Decide applies the thresholds to the answers of a case's final call.
func (r SkillRules) Decide(c *Case) (Decision, error) {
	d := Decision{Route: Review, Reason: APIError, LatencyMS: c.latency(), paid: c.Calls}
	if failed(c.Calls) {
		return d, nil
	}
	final := c.Calls[len(c.Calls)-1].Answers
	route := final[AskRoute]
	d.Answer, d.Confidence = route.Choice, route.Confidence
	if d.Reason = r.reason(route, final); d.Reason == Accepted {
		d.Route = route.Choice
	}
	return d, nil
}

func (r SkillRules) reason(route Answer, final map[string]Answer) Reason {
	winner, need := route.Choice, *final[AskNeed].Noul
	switch {
	case *final[AskAmbiguity].Noul >= r.AmbiguityVeto:
		return Ambiguous
	case winner == Review:
		return ModelReview
	case *route.Confidence < r.Confidence:
		return LowConfidence
	case route.Probabilities[winner] < r.Probability:
		return LowProbability
	case route.lead() < fixedPoint(r.Margin):
		return LowMargin
	case winner == NoSkill && need > r.NoSkillCeiling:
		return NeedConflict
	case winner == NoSkill:
		return Accepted
	case need < r.Need:
		return LowNeed
	case *final[AskFit+winner].Noul < r.Fit:
		return LowFit
	}
	return Accepted
}

// lead is how far the choice stands above the best other option.
func (a Answer) lead() int64 {
	runnerUp := 0.0
	for option, p := range a.Probabilities {
		if option != a.Choice {
			runnerUp = max(runnerUp, p)
		}
	}
	return fixedPoint(a.Probabilities[a.Choice]) - fixedPoint(runnerUp)
}

func (c Config) checkRecorded(recorded Config) error {
	for _, setting := range []struct {
		key          string
		policy, made any
	}{
		{"question_set", c.QuestionSet, recorded.QuestionSet},
		{"batch_size", c.BatchSize, recorded.BatchSize},
		{"survivors", c.Survivors, recorded.Survivors},
		{"model", c.Model, recorded.Model},
	} {
		if setting.policy != setting.made {
			return fmt.Errorf("it was recorded with %s %v, and the policy has %v, so the policy's calls were never made; "+
				"record them, or replay it under a policy with %[1]s=%[2]v", setting.key, setting.made, setting.policy)
		}
	}
	return nil
}

// Shortlist reduces a catalogue to the skills of the final call, in order of name.
//
// Until they fit one batch, it asks about the skills a batch at a time and keeps the most
// probable of each, the earlier name on a tie. A batch that would survive whole is not
// asked about. Survivors must be at least 1, and below BatchSize.
func (c Config) Shortlist(
	catalogue []Skill, ask func(batch []string) (probabilities map[string]float64, err error),
) ([]string, error) {
	names := make([]string, len(catalogue))
	for i, skill := range catalogue {
		names[i] = skill.Name
	}
	slices.Sort(names)
	for len(names) > int(c.BatchSize) {
		var kept []string
		for batch := range slices.Chunk(names, int(c.BatchSize)) {
			if len(batch) > int(c.Survivors) {
				p, err := ask(batch)
				if err != nil {
					return nil, err
				}
				batch = slices.SortedStableFunc(slices.Values(batch),
					func(a, b string) int { return cmp.Compare(p[b], p[a]) })[:c.Survivors]
				slices.Sort(batch)
			}
			kept = append(kept, batch...)
		}
		names = kept
	}
	return names, nil
}

// checkSkillCalls follows the reduction through a case's calls, which may stand in any
// order before the final one.
func (s *Setup) checkSkillCalls(c *Case) error {
	last := len(c.Calls) - 1
	batches := make(map[string]map[string]float64, last)
	for _, call := range c.Calls[:last] {
		p := call.Answers[AskRoute].Probabilities
		batches[optionsKey(skillsAmong(p))] = p
	}
	survivors, err := s.Config.Shortlist(s.Catalogue, func(batch []string) (map[string]float64, error) {
		if p, ok := batches[optionsKey(batch)]; ok {
			return p, nil
		}
		return nil, fmt.Errorf("no call before the last has a %q choice among the batch %s", AskRoute, abridged(batch))
	})
	if err != nil {
		return err
	}
	final := c.Calls[last].Answers
	route := final[AskRoute]
	if !slices.Equal(skillsAmong(route.Probabilities), survivors) || len(route.Probabilities) != len(survivors)+2 {
		return fmt.Errorf("the last call needs a %q choice with probabilities for %s, "+
			"%s and the survivors, which are %s", AskRoute, NoSkill, Review, abridged(survivors))
	}
	if route.Type != Choice || route.Confidence == nil {
		return fmt.Errorf("the last call's %q must be a choice with a confidence", AskRoute)
	}
	nouls := []string{AskNeed, AskAmbiguity}
	for _, name := range survivors {
		nouls = append(nouls, AskFit+name)
	}
	for _, id := range nouls {
		if final[id].Type != Noul {
			return fmt.Errorf("the last call needs a noul answer %q", id)
		}
	}
	return nil
}

func isSkill(route string) bool { return route != NoSkill && route != Review }

// skillsAmong gives the options that are skills, in order of name.
func skillsAmong(probabilities map[string]float64) (names []string) {
	for option := range probabilities {
		if isSkill(option) {
			names = append(names, option)
		}
	}
	slices.Sort(names)
	return names
}

func optionsKey(names []string) string { return strings.Join(names, "\x00") }

func abridged(names []string) string { return fmt.Sprintf("%.300s", strings.Join(names, ", ")) }

// The thresholds of the lexical baseline.
const (
	lexicalFloor = 0.08
	lexicalLead  = 0.02
)

var functionWords = strings.Fields(`a about after all an and any are as at be before but by can could do does for
	from had has have how i if in into is it its me my no not of on or our please should so that the their them then
	there these this those to up us was we were what when where which who why will with would you your`)

// lexical is a gate that asks no model. It scores a skill by the cosine of two sets of
// words: the request's, and those of the skill's name and description.
type lexical struct {
	catalogue []Skill
	sizes     []int            // the words of each skill
	holders   map[string][]int // the skills that have each word
}

func newLexical(catalogue []Skill) *lexical {
	l := &lexical{catalogue: catalogue, holders: map[string][]int{}}
	for i, skill := range catalogue {
		set := wordSet(skill.Name + " " + skill.Description)
		l.sizes = append(l.sizes, len(set))
		for _, word := range set {
			l.holders[word] = append(l.holders[word], i)
		}
	}
	return l
}

func (l *lexical) Decide(c *Case) (Decision, error) {
	request, shared := wordSet(c.Request), map[int]int{}
	for _, word := range request {
		for _, skill := range l.holders[word] {
			shared[skill]++
		}
	}
	var best, second int64
	var winner string
	for skill, n := range shared {
		score := fixedPoint(float64(n) / math.Sqrt(float64(len(request))*float64(l.sizes[skill])))
		if second = max(second, min(best, score)); score > best {
			best, winner = score, l.catalogue[skill].Name
		}
	}
	switch {
	case best < fixedPoint(lexicalFloor):
		return Decision{Route: NoSkill, Reason: Accepted}, nil
	case best-second < fixedPoint(lexicalLead):
		return Decision{Route: Review, Reason: LowMargin}, nil
	}
	return Decision{Route: winner, Reason: Accepted}, nil
}

// wordSet gives the runs of letters and digits in text, in lower case, each once.
func wordSet(text string) []string {
	words := strings.FieldsFunc(strings.ToLower(text), func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) })
	slices.Sort(words)
	return slices.DeleteFunc(slices.Compact(words), func(word string) bool { return slices.Contains(functionWords, word) })
}
