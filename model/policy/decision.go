package policy

import (
	"bytes"
	"cmp"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/replay/replay/model"
	"github.com/replay/replay/model/decision"
	"github.com/replay/replay/model/policy/internal/envfile"
)

// A Decision is the policy of a decision router. Which keys it has depends on the router.
// It is a plain value: a copy can be changed freely.
type Decision struct {
	Name string
	decision.Rules
	// TestSetReused is set if the policy was written with the test cases in view.
	TestSetReused bool

	changed []Setting // by Set; copied before it grows
}

var routers = []decision.Router{decision.Skills, decision.Questions, decision.Cascade}

func decisionFamily(router decision.Router) family[Decision] {
	return family[Decision]{folder: string(router), keys: func(p *Decision) keys {
		p.Router = router
		return p.keys()
	}}
}

// DecisionNames lists the built-in policies of the decision routers.
func DecisionNames() (names []string) {
	for _, router := range routers {
		names = append(names, decisionFamily(router).names()...)
	}
	return names
}

// BuiltinDecision gives a built-in policy of a decision router. It takes v1.0 for
// skills-1.0, and v1.1 for skills-1.1.
func BuiltinDecision(name string) (Decision, error) {
	full := name
	if version, ok := strings.CutPrefix(name, "v"); ok {
		full = "skills-" + version
	}
	for _, router := range routers {
		if f := decisionFamily(router); slices.Contains(f.names(), full) {
			p, err := f.builtin(full)
			p.Name = full
			return p, err
		}
	}
	return Decision{}, &model.UnknownNameError{What: "decision policy", Name: name, Valid: DecisionNames()}
}

// DecisionFor gives the built-in policy that suits a recording, changed where need be to
// make the calls that were recorded.
func DecisionFor(s *decision.Setup) (Decision, error) {
	if s.Router != decision.Skills {
		return BuiltinDecision(string(s.Router))
	}
	name := "skills-" + s.Config.QuestionSet
	if !slices.Contains(DecisionNames(), name) {
		name = "skills-1.0"
	}
	p, err := BuiltinDecision(name)
	if err != nil {
		return p, err
	}
	c := s.Config
	return p, cmp.Or(p.Set("model", c.Model), p.Set("question_set", c.QuestionSet),
		p.Set("batch_size", fmt.Sprint(c.BatchSize)), p.Set("survivors", fmt.Sprint(c.Survivors)))
}

// ReadDecision reads a decision router's policy file, whose stem names the policy. The
// file extends a built-in policy, or names its router and sets every key.
func ReadDecision(r io.Reader, path string) (Decision, error) {
	text, err := readText(r, path)
	if err != nil {
		return Decision{}, err
	}
	if envfile.Is(text, path) {
		return Decision{}, fmt.Errorf("%s is a .env file, which sets a model router's gate; "+
			"give a decision router's YAML file", path)
	}
	entries, err := readYAML(bytes.NewReader(text), path)
	if err != nil {
		return Decision{}, err
	}
	return resolveDecision(entries, path)
}

// ReadSettings reads a policy file of any sort, and gives every key with its value.
func ReadSettings(r io.Reader, path string) ([]Setting, error) {
	text, err := readText(r, path)
	if err != nil {
		return nil, err
	}
	if envfile.Is(text, path) {
		p, err := readEnv(text, path)
		return p.Settings(), err
	}
	entries, err := readYAML(bytes.NewReader(text), path)
	if err != nil {
		return nil, err
	}
	if slices.ContainsFunc(entries, func(e entry) bool {
		return e.key == "router" || e.key == "extends" && slices.Contains(DecisionNames(), e.value)
	}) {
		p, err := resolveDecision(entries, path)
		return p.Settings(), err
	}
	p, err := policies.resolve(entries, path)
	return p.Settings(), err
}

func resolveDecision(entries []entry, path string) (Decision, error) {
	i := slices.IndexFunc(entries, func(e entry) bool { return e.key == "extends" || e.key == "router" })
	if i < 0 {
		return Decision{}, fmt.Errorf("%s: it does not say which router it is for; "+
			"add a line \"extends: NAME\" (one of %s)", path, strings.Join(DecisionNames(), ", "))
	}
	e := &entries[i]
	router := decision.Router(strings.ToLower(e.value))
	if e.key == "extends" {
		base, err := BuiltinDecision(e.value)
		if err != nil {
			return Decision{}, fmt.Errorf("%s:%d: extends: %w", path, e.line, err)
		}
		router, e.value = base.Router, base.Name
	} else if !slices.Contains(routers, router) {
		return Decision{}, fmt.Errorf("%s:%d: there is no router %.40q; write one of %v", path, e.line, e.value, routers)
	}
	p, err := decisionFamily(router).resolve(entries, path)
	p.Name = stem(path)
	return p, err
}

// Set changes one key.
func (p *Decision) Set(key, value string) error { return p.keys().change(&p.changed, key, value) }

// Changed gives the keys that differ from the named policy's, with their values.
func (p *Decision) Changed() map[string]string { return Map(p.changed) }

// Settings lists every key with its value.
func (p *Decision) Settings() []Setting { return p.keys().settings() }

func (p *Decision) keys() keys {
	ks := keys{
		{"router", "The router that the other keys belong to", oneOf(new(uint8), string(p.Router))},
		{"test_set", "fresh, or reused if the policy was written with the test cases in view",
			either(&p.TestSetReused, "fresh", "reused")},
	}
	switch p.Router {
	case decision.Questions:
		return append(ks, key{
			"min_confidence", "Below this confidence an answer goes to review", share(&p.Questions.MinConfidence),
		})
	case decision.Cascade:
		return append(ks, keys{
			{"first", "The model that is always asked", word(&p.Cascade.First)},
			{"second", "The model that is asked where the first is unsure", word(&p.Cascade.Second)},
			{"min_confidence", "Below this confidence the first model's answer is escalated", share(&p.Cascade.MinConfidence)},
		}...)
	}
	s := &p.Skills
	return append(ks, keys{
		{"model", "The model that is asked; it must be the recording's", word(&s.Model)},
		{"question_set", "The wording of the questions; it must be the recording's", word(&s.QuestionSet)},
		{"batch_size", "The skills asked about in one call; it must be the recording's",
			whole(&s.BatchSize, 2, decision.MaxBatch)},
		{"survivors", "The skills kept of each batch; it must be the recording's", whole(&s.Survivors, 1, decision.MaxBatch-1)},

		{"ambiguity_veto", "From this ambiguity up, a request goes to review", share(&s.AmbiguityVeto)},
		{"confidence", "The least confidence in the final choice", share(&s.Confidence)},
		{"probability", "The least probability of the winner", share(&s.Probability)},
		{"margin", "The least lead of the winner over the runner-up", share(&s.Margin)},
		{"no_skill_ceiling", "The most need for a specialist at which no-skill stands", share(&s.NoSkillCeiling)},
		{"need", "The least need for a specialist at which a skill is loaded", share(&s.Need)},
		{"fit", "The least fit of the winning skill", share(&s.Fit)},
	}...)
}
