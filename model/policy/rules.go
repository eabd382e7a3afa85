package policy

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/replay/replay/model"
	"github.com/replay/replay/model/policy/internal/condition"
)

// A Rule is one of the user's own. At the start of each turn, the first whose condition
// holds decides the turn. What it leaves unset, the policy decides as it otherwise would.
type Rule struct {
	Name string // the reason that its turns are given
	When string

	Tier    model.Tier
	Model   string
	Effort  model.Effort
	Hold    bool // keep the model and the effort of the turn before
	Compact bool

	condition *condition.Condition
}

// A Situation is all that the condition of a rule can see. It belongs to one goroutine.
type Situation = condition.Situation

// UserRules gives the user's own rules, in the order in which they are tried. They must not be changed.
func (p *Policy) UserRules() []Rule { return p.rules }

// Holds reports whether the rule's condition holds.
func (r *Rule) Holds(s *Situation) (bool, error) {
	holds, err := r.condition.Holds(s)
	if err != nil {
		return false, fmt.Errorf("rule %s: %w", r.Name, err)
	}
	return holds, nil
}

func (r *Rule) keys() keys {
	return keys{
		{name: "name", value: word(&r.Name)},
		{name: "when", value: field(&r.When,
			func(text string) (string, error) { return text, nil },
			func(s string) string { return s })},
		{name: "tier", value: optional(&r.Tier, func(p *model.Tier) value { return named(p, model.ParseTier) })},
		{name: "model", value: optionalWord(&r.Model)},
		{name: "effort", value: optionalEffort(&r.Effort)},
		{name: "hold", value: optional(&r.Hold, flag)},
		{name: "compact", value: optional(&r.Compact, flag)},
	}
}

// A lineError is a mistake on one line of a file.
type lineError struct {
	line int
	error
}

func (e lineError) Unwrap() error { return e.error }

// setRules makes the policy's rules from the items of a list, which read its parameters.
func (p *Policy) setRules(items [][]entry) error {
	var rules []Rule
	for i, item := range items {
		rule, err := p.newRule(i+1, item)
		if err != nil {
			return err
		}
		if slices.ContainsFunc(rules, func(r Rule) bool { return r.Name == rule.Name }) {
			return lineError{item[0].line, fmt.Errorf("two rules are named %s; rename one", rule.Name)}
		}
		rules = append(rules, rule)
	}
	p.rules = rules
	return nil
}

func (p *Policy) newRule(number int, item []entry) (Rule, error) {
	r := Rule{Name: "rule-" + strconv.Itoa(number)}
	whenLine := item[0].line
	for _, e := range item {
		if err := r.keys().set("key of a rule", e.key, e.value); err != nil {
			return r, lineError{e.line, err}
		}
		if e.key == "when" {
			whenLine = e.line
		}
	}
	if err := r.check(); err != nil {
		return r, lineError{item[0].line, fmt.Errorf("%s %w", r.Name, err)}
	}
	if err := r.compile(p.params); err != nil {
		return r, lineError{whenLine, err}
	}
	return r, nil
}

func (r *Rule) check() error {
	models := 0
	for _, set := range []bool{r.Tier != model.NoTier, r.Model != "", r.Hold} {
		if set {
			models++
		}
	}
	switch {
	case r.When == "":
		return errors.New("has no condition; add a line such as \"when: context > 150000\", or \"when: true\"")
	case models > 1:
		return errors.New("names its model in more than one way; keep one of tier, model and hold")
	case models == 0 && r.Effort == model.NoEffort && !r.Compact:
		return errors.New("decides nothing; add a tier, a model, an effort, \"hold: true\" or \"compact: true\"")
	}
	return nil
}

func (r *Rule) compile(params map[string]string) (err error) {
	values := map[string]any{}
	for name, text := range params {
		values[name] = paramValue(text)
	}
	if r.condition, err = condition.Compile(r.When, values); err != nil {
		return fmt.Errorf("%s: %w", r.Name, err)
	}
	return nil
}

// paramValue reads a parameter as a number, a count such as 150k, a duration in seconds, true
// or false, or else as text.
func paramValue(text string) any {
	if n, err := ParseSize(text); err == nil {
		return int(n)
	}
	if d, err := model.ParseDecimal(text); err == nil {
		return d.InexactFloat64()
	}
	if d, err := parseDuration(text); err == nil {
		return d.Seconds()
	}
	if text == "true" || text == "false" {
		return text == "true"
	}
	return text
}

// paramsKey is the key of the parameters. Once there are rules, only the parameters that
// were declared can be set, so that a misspelt one is not taken for a new one.
func (p *Policy) paramsKey() value {
	return value{members: slices.Sorted(maps.Keys(p.params)), member: func(name string) (value, bool) {
		set := func(text string) error {
			if err := word(&text).set(text); err != nil {
				return err
			}
			params, rules := p.params, slices.Clone(p.rules)
			put(&params, name, text)
			for i := range rules {
				if err := rules[i].compile(params); err != nil {
					return err
				}
			}
			p.params, p.rules = params, rules
			return nil
		}
		known := p.params[name] != "" || len(p.rules) == 0 && word(new(string)).set(name) == nil
		return value{get: func() string { return p.params[name] }, set: set}, known
	}}
}

// rulesKey is the key of the rules, whose text is a YAML list on one line.
func (p *Policy) rulesKey() value {
	get := func() string {
		if len(p.rules) == 0 {
			return off
		}
		items := make([]string, len(p.rules))
		for i := range p.rules {
			var fields []string
			for _, s := range p.rules[i].keys().settings() {
				fields = append(fields, s.Key+": "+yamlScalar(s.Value))
			}
			items[i] = "{" + strings.Join(fields, ", ") + "}"
		}
		return "[" + strings.Join(items, ", ") + "]"
	}
	set := func(text string) error {
		items, err := readRules(text)
		if err != nil {
			return err
		}
		return p.setRules(items)
	}
	return value{unset: off, get: get, set: set, setItems: p.setRules}
}

// readRules reads the text of the key rules.
func readRules(text string) ([][]entry, error) {
	if text == off || text == "" {
		return nil, nil
	}
	entries, err := readYAML(strings.NewReader(rulesName+": "+text), "the list")
	if err != nil {
		return nil, err
	}
	if len(entries) != 1 || entries[0].value != "" {
		return nil, errors.New("the value is not a list of rules; write one such as [{when: turn > 5, hold: true}]")
	}
	return entries[0].items, nil
}
