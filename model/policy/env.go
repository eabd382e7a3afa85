package policy

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/replay/replay/model"
	"github.com/replay/replay/model/gate"
	"github.com/replay/replay/model/policy/internal/envfile"
)

// NamesEnv reports whether a path is that of a .env file, such as .env, router.env or .env.production.
func NamesEnv(path string) bool { return envfile.Named(path) }

// IsEnv reports whether a file is a .env file, by its name or its text. Such a file may hold secrets.
func IsEnv(text []byte, path string) bool { return envfile.Is(text, path) }

// shipped is read once, since every value of a sweep is set against it.
var shipped = sync.OnceValues(func() (Policy, error) { return Builtin(Shipped) })

// readEnv reads the router's .env file. No error quotes a value, since one that is faulty may have run
// into the secret beside it.
func readEnv(text []byte, path string) (Policy, error) {
	statements, err := envfile.Parse(text)
	if err != nil {
		return Policy{}, fmt.Errorf("%s: %w", path, err)
	}
	last := map[string]envfile.Statement{}
	for _, s := range statements {
		if err := checkName(&s); err != nil {
			return Policy{}, fmt.Errorf("%s:%d: %w", path, s.Line, err)
		}
		last[s.Name] = s
	}
	p, err := shipped()
	if err != nil {
		return Policy{}, err
	}
	p.Name = envfile.Stem(path)
	for _, v := range variables {
		s, set := last[v.name]
		if v.read == nil || !set && v.name != defaultModelVariable {
			continue
		}
		var value string
		if set {
			value, err = s.Value()
		}
		// An empty value leaves the default, which for the first model depends on the ladder.
		if err == nil && (value != "" || v.name == defaultModelVariable) {
			err = v.read(&p, value)
		}
		if err != nil {
			return Policy{}, fmt.Errorf("%s:%d: %s %w", path, s.Line, v.name, err)
		}
	}
	return p, nil
}

var (
	routersName   = regexp.MustCompile(`(?i)\bJEV_CODEX_\w*`)
	swallowedName = regexp.MustCompile(`\n[ \t]*(?:export[ \t]+)?(JEV_CODEX_\w*)[ \t]*=`)
	secretsName   = regexp.MustCompile(`_(KEY|TOKEN|SECRET|PASSWORD)$`)
)

// checkName refuses a statement that was meant for the router, and that the router would not find.
func checkName(s *envfile.Statement) error {
	if inside := swallowedName.FindStringSubmatch(s.Raw); inside != nil {
		return fmt.Errorf("the quote that opens here takes in %s, which the router would miss; close it", inside[1])
	}
	var known []string
	for _, v := range variables {
		known = append(known, v.name)
	}
	name := routersName.FindString(s.Name)
	switch {
	case name == "" || secretsName.MatchString(name) || slices.Contains(known, s.Name):
		return nil
	case !slices.Contains(known, name):
		return fmt.Errorf("the router would ignore this line: %w",
			&model.UnknownNameError{What: "variable", Name: name, Valid: known})
	case strings.HasPrefix(s.Name, envfile.ByteOrderMark):
		return fmt.Errorf("a byte-order mark hides %s from the router; save the file as UTF-8 without one", name)
	}
	return fmt.Errorf("the router would ignore this line; write %s=VALUE", name)
}

// WithoutSecrets gives the text of a policy file in a form that can be stored, and that Read takes for
// the same policy. Of a .env file that is the gate's variables alone.
func WithoutSecrets(text []byte, path string) ([]byte, error) {
	if !envfile.Is(text, path) {
		return text, nil
	}
	p, err := readEnv(text, path)
	if err != nil {
		return nil, err
	}
	return p.editEnv(nil, nil)
}

// IsRouter reports whether the policy stands for the router: it began as Shipped or as a .env file, or
// the router can follow it.
func (p *Policy) IsRouter() bool { return p.router || len(p.beyondRouter()) == 0 }

// beyondRouter lists the policy's settings that no .env file can give the router.
func (p *Policy) beyondRouter() []Setting {
	// Whatever does not survive being written and read again is beyond it.
	nearest, _ := shipped()
	for _, v := range variables {
		if v.write != nil {
			_ = v.read(&nearest, v.write(p)) // A value that is refused shows as a difference.
		}
	}
	// Prices are what turn the one rule into the other, and Env supplies them.
	if p.Downgrade == gate.DowngradeContext || p.Downgrade == gate.DowngradeBreakEven {
		nearest.Downgrade = p.Downgrade
	}
	nearest.Prices = p.Prices
	return Changes(nearest.Settings(), p.Settings())
}

// RouterTakes gives those of an axis's values that the router can be given, in place of the policy's own.
func (p *Policy) RouterTakes(axis Axis) []string {
	return slices.DeleteFunc(slices.Clone(axis.Values), func(value string) bool {
		point := *p
		return point.Set(axis.Key, value) != nil ||
			slices.ContainsFunc(point.beyondRouter(), func(s Setting) bool { return s.Key == axis.Key })
	})
}

// Env gives the policy as the router's .env file, which Read takes for a policy of the same cost.
//
// Old is the file that it will replace, if there is one. Only the variables that must change do, so its
// keys and comments stay. The function listed gives the price that the gate weighed for a model, or nil
// if it had no single one.
func (p *Policy) Env(old []byte, path string, listed func(name string) *model.Price) ([]byte, error) {
	if beyond := p.beyondRouter(); len(beyond) > 0 {
		var keys []string
		for _, s := range beyond {
			keys = append(keys, fmt.Sprintf("%s=%.40s", s.Key, s.Value))
		}
		return nil, fmt.Errorf("the router has no way to set %s; start from your .env file or from --policy %s, "+
			"and keep to what the router has, or save a .yaml file", strings.Join(keys, ", "), Shipped)
	}
	priced := *p
	if p.Downgrade == gate.DowngradeBreakEven && p.Prices == nil {
		if err := priced.takeListPrices(listed); err != nil {
			return nil, err
		}
	}
	if len(old) == 0 {
		return priced.editEnv([]byte(envHeading), nil)
	}
	before, err := readEnv(old, path)
	if err != nil {
		return nil, err
	}
	text, err := priced.editEnv(old, &before)
	if err == nil {
		// A quote that the old file left open could take in the new lines.
		_, err = readEnv(text, path)
	}
	return text, err
}

const envHeading = "# The settings of the router's gate, written by replay. The router also needs its API key.\n"

// editEnv sets the variables in which the policy differs from before, or all of them if that is nil.
func (p *Policy) editEnv(text []byte, before *Policy) (_ []byte, err error) {
	for _, v := range variables {
		if v.write == nil || before != nil && v.write(before) == v.write(p) {
			continue
		}
		if text, err = envfile.Set(text, v.name, v.write(p)); err != nil {
			return nil, err
		}
	}
	return text, nil
}
