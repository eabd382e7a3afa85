package pricebook

import (
	"time"

	"github.com/shopspring/decimal"

	"github.com/replay/replay/model"
)

// multipliers gives the factor that each service tier puts on a model's rates.
type multipliers = map[string]decimal.Decimal

var (
	half   = decimal.New(5, -1)
	one    = decimal.NewFromInt(1)
	double = decimal.NewFromInt(2)

	regional = decimal.New(11, -1)

	searchFee = new(model.USDOf(decimal.New(1, -2))) // $10 for a thousand

	// Tokens for a text, over OpenAI's count. Claude changed its tokenizer with 4.7.
	openAITokens    = decimal.NewFromInt(1)
	oldClaudeTokens = decimal.New(12, -1)
	claudeTokens    = decimal.New(156, -2)
)

var anthropic = model.Provider{
	Name:          "anthropic",
	ShortLifetime: 5 * time.Minute,
	LongLifetime:  time.Hour,
	Services:      multipliers{"batch": half, "fast": double},
	Regions: multipliers{
		"us": regional, "eu": regional, "apac": regional, "au": regional, "jp": regional, "ca": regional,
		"us-gov": decimal.New(12, -1),
	},
	WebSearch: searchFee,
}

var openAI = model.Provider{
	Name:          "openai",
	ShortLifetime: 30 * time.Minute,
	LongLifetime:  12 * time.Hour,
	Services:      openAIServices("2", "6"),
	WebSearch:     searchFee,
}

// openAIServices gives a model's service tiers, with no ultrafast tier if that is
// empty. OpenAI sells one tier under the names priority and fast.
func openAIServices(priority, ultrafast string) multipliers {
	factor := decimal.RequireFromString(priority)
	services := multipliers{"batch": half, "flex": half, "priority": factor, "fast": factor}
	if ultrafast != "" {
		services["ultrafast"] = decimal.RequireFromString(ultrafast)
	}
	return services
}

// defaults gives what is assumed of a model when only its provider is known: no
// limit to its window and no effort levels. Where the provider is not known
// either, its cache lives as briefly as any, and a search has no price.
func defaults(provider string) (spec model.Spec, known bool) {
	switch provider {
	case anthropic.Name:
		return model.Spec{Provider: anthropic, Tokenizer: claudeTokens, Services: multipliers{"batch": half}}, true
	case openAI.Name:
		return model.Spec{Provider: openAI, Tokenizer: openAITokens, Services: openAIServices("2", "")}, true
	}
	other := model.Provider{Name: provider, ShortLifetime: anthropic.ShortLifetime, LongLifetime: anthropic.LongLifetime}
	return model.Spec{Provider: other, Tokenizer: openAITokens}, false
}
