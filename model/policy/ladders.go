package policy

import (
	"maps"
	"slices"
	"strings"

	"github.com/replay/replay/model"
)

// Tiers names a provider's models, from the fast tier to the long one.
type Tiers [model.Long]string

// fallback stands in the place of a provider's name for the ladder that serves all others.
const fallback = "default"

// Tiers gives the policy's models for the threads that began on a provider, if it has a
// ladder for them. A tier that the provider's own ladder leaves out is the default ladder's,
// and a long tier that neither names is the strong one.
func (p *Policy) Tiers(provider string) (Tiers, bool) {
	tiers := p.ownTiers(provider)
	for i, name := range p.ladders[fallback] {
		if tiers[i] == "" {
			tiers[i] = name
		}
	}
	if tiers[model.Long-1] == "" {
		tiers[model.Long-1] = tiers[model.Strong-1]
	}
	return tiers, tiers != Tiers{}
}

func (p *Policy) ownTiers(provider string) Tiers {
	switch provider {
	case "anthropic":
		return p.anthropic
	case "openai":
		return p.openAI
	}
	return p.ladders[provider]
}

// Ladders lists the providers for which the policy names models, with "default" among them
// if it has a default ladder.
func (p *Policy) Ladders() []string {
	return append(Providers(), slices.Sorted(maps.Keys(p.ladders))...)
}

// Providers lists the providers for which every policy has a ladder. [Policy.Ladders] lists
// all those of one policy.
func Providers() []string { return []string{"anthropic", "openai"} }

func (p *Policy) ladderKeys() (ks keys) {
	for _, provider := range []struct {
		name, title string
		tiers       *Tiers
	}{{"anthropic", "Anthropic", &p.anthropic}, {"openai", "OpenAI", &p.openAI}} {
		for tier := model.Fast; tier <= model.Long; tier++ {
			help := "The " + tier.String() + " model for threads that began on " + provider.title
			ks = append(ks, key{"tiers." + provider.name + "." + tier.String(), help, word(&provider.tiers[tier-1])})
		}
	}
	return ks
}

// otherLadders is the key of the ladders for all other providers.
func (p *Policy) otherLadders() value {
	var members []string
	for _, provider := range slices.Sorted(maps.Keys(p.ladders)) {
		for tier := model.Fast; tier <= model.Long; tier++ {
			members = append(members, provider+"."+tier.String())
		}
	}
	return value{members: members, member: func(name string) (value, bool) {
		dot := strings.LastIndexByte(name, '.')
		tier, _ := model.ParseTier(name[dot+1:])
		if dot <= 0 || tier == model.NoTier || tier.String() != name[dot+1:] {
			return value{}, false
		}
		tiers := p.ladders[name[:dot]]
		return optional(&tiers[tier-1], word).then(func() { put(&p.ladders, name[:dot], tiers) }), true
	}}
}
