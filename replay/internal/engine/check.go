package engine

import (
	"fmt"
	"maps"
	"slices"

	"github.com/replay/replay/model"
	"github.com/replay/replay/model/policy"
	"github.com/replay/replay/pricebook"
	"github.com/replay/replay/replay/internal/strategy"
)

// Check refuses a policy that cannot work with the options' prices and assumptions, such as
// one that names an unlisted model. Run checks every arm too; this lets a caller do so before
// it opens any trace.
func (o Options) Check(p *policy.Policy) error {
	o = o.WithDefaults()
	if err := checkLadders(p, o.Book); err != nil {
		return err
	}
	return checkLevers(p, o.Book, o.Assumptions)
}

func checkLadders(p *policy.Policy, book *pricebook.Book) error {
	for _, provider := range p.Ladders() {
		if err := checkLadder(p, book, provider); err != nil {
			return fmt.Errorf("policy %s: %w", p.Name, err)
		}
	}
	return nil
}

func checkLadder(p *policy.Policy, book *pricebook.Book, provider string) error {
	if !slices.Contains(policy.Providers(), provider) && provider != "default" {
		if err := checkProvider(book, provider); err != nil {
			return fmt.Errorf("tiers.%s: %w", provider, err)
		}
	}
	tiers, has := p.Tiers(provider)
	for i, name := range tiers {
		key := fmt.Sprintf("tiers.%s.%s", provider, model.Tier(i+1))
		switch {
		case has && name == "":
			return fmt.Errorf("%s is not set; a ladder needs its fast, balanced and strong models, which may be the same", key)
		case has && checkModel(book, name) != nil:
			return fmt.Errorf("%s: %w", key, checkModel(book, name))
		case has && p.Prices != nil && book.Lookup(name).Name != name:
			// The router looks a price up by the very name, and the replay's gate by the book's.
			return fmt.Errorf("%s: write %s as %s, there and in the gate's prices", key, name, book.Lookup(name).Name)
		}
	}
	return nil
}

func checkProvider(book *pricebook.Book, name string) error {
	if known := book.Providers(); !slices.Contains(known, name) {
		return &model.UnknownNameError{What: "provider", Name: name, Valid: known}
	}
	return nil
}

func checkModel(book *pricebook.Book, name string) error {
	if book.Lookup(name) == nil {
		return book.Unknown(name)
	}
	if tier := book.ServiceTier(name, ""); tier != "" {
		return fmt.Errorf("%s is a model in fast mode; name %s, and set service_tier to %s", name, book.Lookup(name).Name, tier)
	}
	return nil
}

// checkLevers checks the levers and the rules.
func checkLevers(p *policy.Policy, book *pricebook.Book, assumed *policy.Assumptions) (first error) {
	check := func(key string, err error) {
		if first == nil && err != nil {
			first = fmt.Errorf("policy %s: %s: %w", p.Name, key, err)
		}
	}
	levers := &p.Levers
	for _, provider := range slices.Sorted(maps.Keys(levers.Lifetime)) {
		check("lifetime."+provider, checkProvider(book, provider))
	}
	for _, provider := range slices.Sorted(maps.Keys(levers.SubagentModel)) {
		check("subagent_model."+provider, checkProvider(book, provider))
		check("subagent_model."+provider, checkModel(book, levers.SubagentModel[provider]))
	}
	replaced := map[*model.Spec]string{}
	for _, from := range slices.Sorted(maps.Keys(levers.Replace)) {
		check("replace."+from, checkModel(book, from))
		check("replace."+from, checkModel(book, levers.Replace[from]))
		if other := replaced[book.Lookup(from)]; other != "" {
			check("replace."+from, fmt.Errorf("%s is the same model; replace it once", other))
		}
		replaced[book.Lookup(from)] = from
	}
	sizes := strategy.CompactionSizes(levers, assumed)
	if restart := max(sizes.RestartAnthropic, sizes.RestartOpenAI); levers.CompactAbove > 0 && levers.CompactAbove <= restart {
		check("compact_above", fmt.Errorf("a prompt is taken to restart at %d tokens, so a threshold of %d would compact before every call; "+
			"raise it, or lower compaction.restart_tokens.anthropic and .openai", restart, levers.CompactAbove))
	}
	for _, rule := range p.UserRules() {
		if rule.Model != "" {
			check("rule "+rule.Name, checkModel(book, rule.Model))
		}
	}
	return first
}
