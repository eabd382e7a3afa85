package decision

import (
	"math"
	"slices"
	"strings"
	"unicode"
)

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
		score := exact(float64(n) / math.Sqrt(float64(len(request))*float64(l.sizes[skill])))
		if second = max(second, min(best, score)); score > best {
			best, winner = score, l.catalogue[skill].Name
		}
	}
	switch {
	case best < exact(lexicalFloor):
		return Decision{Route: NoSkill, Reason: Accepted}, nil
	case best-second < exact(lexicalLead):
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
