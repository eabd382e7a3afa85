package strategy

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/replay/replay/model"
	"github.com/replay/replay/model/policy"
	"github.com/replay/replay/pricebook"
)

// A checker finds what in a policy cannot work with some prices and assumptions.
type checker struct {
	book     *pricebook.Book
	assumed  *policy.Assumptions
	replaced map[*model.Spec]string // the name under which each model has been replaced
}

// CheckLadders refuses a ladder that lacks a tier, or that names a provider or a model that the book lacks.
func CheckLadders(p *policy.Policy, book *pricebook.Book) error {
	c := checker{book: book}
	for _, provider := range p.Ladders() {
		if err := c.ladder(p, provider); err != nil {
			return fmt.Errorf("policy %s: %w", p.Name, err)
		}
	}
	return nil
}

// CheckLevers refuses a lever or a rule that cannot work, such as one that names an unlisted model.
func CheckLevers(p *policy.Policy, book *pricebook.Book, assumed *policy.Assumptions) error {
	c := checker{book, assumed, map[*model.Spec]string{}}
	for _, s := range settingsOf(p) {
		if s.check == nil {
			continue
		}
		if err := s.check(&c, s); err != nil {
			return fmt.Errorf("policy %s: %s: %w", p.Name, s.Key, err)
		}
	}
	for _, rule := range p.UserRules() {
		if rule.Model == "" {
			continue
		}
		if err := c.model(rule.Model); err != nil {
			return fmt.Errorf("policy %s: rule %s: %w", p.Name, rule.Name, err)
		}
	}
	return nil
}

func (c *checker) ladder(p *policy.Policy, provider string) error {
	if !slices.Contains(policy.Providers(), provider) && provider != "default" {
		if err := c.provider(provider); err != nil {
			return fmt.Errorf("tiers.%s: %w", provider, err)
		}
	}
	tiers, has := p.Tiers(provider)
	if !has {
		return nil
	}
	for i, name := range tiers {
		key := fmt.Sprintf("tiers.%s.%s", provider, model.Tier(i+1))
		if name == "" {
			return fmt.Errorf("%s is not set; a ladder needs its fast, balanced and strong models, which may be the same", key)
		}
		if err := c.model(name); err != nil {
			return fmt.Errorf("%s: %w", key, err)
		}
		// The router looks a price up by the very name, and the replay's gate by the book's.
		if listed := c.book.Lookup(name).Name; p.Prices != nil && listed != name {
			return fmt.Errorf("%s: write %s as %s, there and in the gate's prices", key, name, listed)
		}
	}
	return nil
}

func (c *checker) provider(name string) error {
	if known := c.book.Providers(); !slices.Contains(known, name) {
		return &model.UnknownNameError{What: "provider", Name: name, Valid: known}
	}
	return nil
}

func (c *checker) model(name string) error {
	spec := c.book.Lookup(name)
	if spec == nil {
		return c.book.Unknown(name)
	}
	if tier := c.book.ServiceTier(name, ""); tier != "" {
		return fmt.Errorf("%s is a model in fast mode; name %s, and set service_tier to %s", name, spec.Name, tier)
	}
	return nil
}

func checkProviderKey(c *checker, s *setting) error { return c.provider(s.member) }

func checkSubagentModel(c *checker, s *setting) error {
	return cmp.Or(c.provider(s.member), c.model(s.Value))
}

func checkReplacement(c *checker, s *setting) error {
	if err := cmp.Or(c.model(s.member), c.model(s.Value)); err != nil {
		return err
	}
	spec := c.book.Lookup(s.member)
	if other := c.replaced[spec]; other != "" {
		return fmt.Errorf("%s is the same model; replace it once", other)
	}
	c.replaced[spec] = s.member
	return nil
}

func checkThreshold(c *checker, s *setting) error {
	sizes := CompactionSizes(s.all, c.assumed)
	if restart := max(sizes.RestartAnthropic, sizes.RestartOpenAI); s.all.CompactAbove <= restart {
		return fmt.Errorf("a prompt is taken to restart at %d tokens, so a threshold of %d would compact before every call; "+
			"raise it, or lower compaction.restart_tokens.anthropic and .openai", restart, s.all.CompactAbove)
	}
	return nil
}
