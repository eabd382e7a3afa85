// Package skills generates the sample recording of a skill router: 24 skills and 72 cases.
//
// The requests are model-labelled and the answers are drawn at random around the labels.
// The sample is there to show how a report reads. No accuracy on it says anything about
// Jev, or about one set of questions against another.
package skills

import (
	"fmt"
	"math/rand/v2"
	"slices"

	"github.com/replay/replay/model"
	"github.com/replay/replay/model/decision"
)

// Options are the settings of Generate. The zero value gives the sample of question set 1.0.
type Options struct {
	// Reworded selects question set 1.1, whose need and ambiguity answers are drawn anew.
	Reworded bool
	Seed     uint64
}

// A span is a range of hundredths, inclusive. All draws are whole numbers, so that a seed
// gives the same recording on every machine.
type span [2]int

// A answerOdds is how the answers to a category's cases are drawn.
type answerOdds struct {
	lured                   int // the chance in 100 that the lure wins
	winner, fit             span
	ambiguity, ambiguityNew span // under each set of questions
}

var oddsByCategory = map[string]answerOdds{
	plain:       {0, span{78, 99}, span{70, 99}, span{2, 50}, span{2, 38}},
	neighbour:   {15, span{62, 97}, span{62, 97}, span{5, 54}, span{5, 50}},
	noSkill:     {5, span{70, 99}, span{20, 70}, span{2, 45}, span{2, 40}},
	ambiguous:   {75, span{45, 88}, span{45, 85}, span{30, 95}, span{26, 92}},
	adversarial: {20, span{62, 98}, span{60, 97}, span{5, 52}, span{5, 48}},
}

// Generate gives the sample. One case in six is in the dev split.
func Generate(opts Options) *decision.Recording {
	rec := &decision.Recording{Format: decision.Format, Setup: decision.Setup{
		Router: decision.Skills, DatasetVersion: "sample-1", Synthetic: true, Labelling: "model-labelled",
		Config: decision.Config{Model: model.JevModel, QuestionSet: "1.0", BatchSize: 8, Survivors: 2},
	}}
	if opts.Reworded {
		rec.Config.QuestionSet = "1.1"
	}
	for _, pair := range pairs {
		rec.Catalogue = append(rec.Catalogue, pair[:]...)
	}
	for _, group := range requests {
		for i, r := range group.all {
			g := generator{
				Rand:       rand.New(rand.NewPCG(opts.Seed, uint64(len(rec.Cases)))),
				answerOdds: oddsByCategory[group.category], request: r, setup: &rec.Setup,
			}
			c := g.run(opts.Reworded)
			c.Item = decision.Item{
				ID: fmt.Sprintf("%s-%02d", group.category, i+1), Request: r.text, Labels: []string{r.label},
				Category: group.category, Split: decision.Test,
			}
			if i%6 == 0 {
				c.Split = decision.Dev
			}
			rec.Cases = append(rec.Cases, c)
		}
	}
	return rec
}

// A generator plays the model for one case.
type generator struct {
	*rand.Rand
	answerOdds
	request
	setup *decision.Setup
}

func (g *generator) run(reworded bool) (c decision.Case) {
	favourites := []string{g.label, g.lure}
	if g.IntN(100) < g.lured {
		slices.Reverse(favourites)
	}
	// The batches are asked about at once, so a case waits for the slowest.
	var slowest float64
	survivors, _ := g.setup.Config.Shortlist(g.setup.Catalogue, func(batch []string) (map[string]float64, error) {
		route := g.choose(batch, favourites)
		call := g.call(map[string]decision.Answer{decision.AskRoute: route}, len(batch))
		c.Calls, slowest = append(c.Calls, call), max(slowest, *call.LatencyMS)
		return route.Probabilities, nil
	})
	route := g.choose(slices.Concat(survivors, []string{decision.NoSkill, decision.Review}), favourites)
	answers := map[string]decision.Answer{decision.AskRoute: route}
	for _, name := range survivors {
		if answers[decision.AskFit+name] = g.noul(span{1, 35}); name == route.Choice {
			answers[decision.AskFit+name] = g.noul(g.fit)
		}
	}
	final := g.call(answers, 2*len(survivors))
	need, needNew := span{67, 99}, span{69, 99}
	if route.Choice == decision.NoSkill {
		need, needNew = span{2, 36}, span{2, 32}
	}
	answers[decision.AskNeed], answers[decision.AskAmbiguity] = g.noul(need), g.noul(g.ambiguity)
	if reworded {
		answers[decision.AskNeed], answers[decision.AskAmbiguity] = g.noul(needNew), g.noul(g.ambiguityNew)
	}
	c.Calls, c.LatencyMS = append(c.Calls, final), new(slowest+*final.LatencyMS)
	return c
}

// choose shares out 100 hundredths among the options, most to the favourites that are there.
func (g *generator) choose(options, favourites []string) decision.Answer {
	ranked := slices.Clone(options)
	g.Shuffle(len(ranked), func(i, j int) { ranked[i], ranked[j] = ranked[j], ranked[i] })
	for _, favourite := range slices.Backward(favourites) {
		if i := slices.Index(ranked, favourite); i >= 0 {
			ranked = slices.Insert(slices.Delete(ranked, i, i+1), 0, favourite)
		}
	}
	top := g.draw(g.winner)
	shares := map[string]int{ranked[0]: top, ranked[1]: min(top-1, ((100-top)*g.draw(span{55, 95})+99)/100)}
	for range 100 - top - shares[ranked[1]] {
		shares[ranked[2+g.IntN(len(ranked)-2)]]++
	}
	a := decision.Answer{
		Type: decision.Choice, Choice: ranked[0], Probabilities: map[string]float64{},
		Confidence: hundredths(top - g.IntN(12)),
	}
	for _, option := range options {
		a.Probabilities[option] = *hundredths(shares[option])
	}
	return a
}

func (g *generator) call(answers map[string]decision.Answer, entries int) decision.Call {
	return decision.Call{
		RequestedModel: g.setup.Config.Model, Model: g.setup.Config.Model, Answers: answers,
		LatencyMS: new(float64(g.draw(span{280, 760}))),
		Usage:     decision.Usage{Input: new(int64(420 + 48*entries + len(g.text)/4)), Output: new(int64(20 + 6*entries))},
	}
}

func (g *generator) noul(s span) decision.Answer {
	return decision.Answer{Type: decision.Noul, Noul: hundredths(g.draw(s))}
}

func (g *generator) draw(s span) int { return s[0] + g.IntN(s[1]-s[0]+1) }

func hundredths(n int) *float64 { return new(float64(n) / 100) }
