package pricebook

import (
	"time"

	"github.com/shopspring/decimal"

	"github.com/replay/replay/model"
	"github.com/replay/replay/pricebook/internal/names"
)

// The built-in providers. Each is a family that holds the provider's rules, and
// what is assumed of its models: no limit to the window and no effort levels.

// multipliers gives the factor that each service tier or region puts on a model's rates.
type multipliers = map[string]decimal.Decimal

var (
	half     = decimal.New(5, -1)
	one      = decimal.NewFromInt(1)
	regional = decimal.New(11, -1)
	double   = decimal.NewFromInt(2)

	searchFee = new(model.USDOf(decimal.New(1, -2))) // $10 for a thousand

	// Tokens for a text, over OpenAI's count. Claude changed its tokenizer with 4.7.
	// The other providers' are not measured, and are taken to be OpenAI's.
	openAITokens    = one
	oldClaudeTokens = decimal.New(12, -1)
	claudeTokens    = decimal.New(156, -2)
)

// briefLifetime is the shortest lifetime that any provider states. It stands in
// where a provider states none, so that a replay counts on few hits.
const briefLifetime = 5 * time.Minute

var anthropic = family{
	Tokenizer: claudeTokens, Services: multipliers{"batch": half},
	Provider: model.Provider{
		Name: "anthropic", ShortLifetime: 5 * time.Minute, LongLifetime: time.Hour,
		Services: multipliers{"batch": half, "fast": double}, WebSearch: searchFee,
		// Anthropic itself sells only "us". The rest are Bedrock's.
		Regions: multipliers{
			"us": regional, "eu": regional, "apac": regional, "au": regional, "jp": regional, "ca": regional,
			"in": regional, names.InRegion: regional, "us-gov": decimal.New(12, -1),
		},
	},
}

var openAI = family{
	Tokenizer: openAITokens, Services: openAIServices("2", ""),
	Provider: model.Provider{
		Name: "openai", ShortLifetime: 30 * time.Minute, LongLifetime: 12 * time.Hour,
		Services: openAIServices("2", "6"), WebSearch: searchFee,
		// OpenAI itself sells "us" and "eu". The rest are Bedrock's.
		Regions: multipliers{
			"us": regional, "eu": regional, "in": regional, names.InRegion: regional, "us-gov": decimal.New(132, -2),
		},
	},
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

var (
	google = implicit(model.Provider{
		Name: "google", ShortLifetime: briefLifetime, WritesAsInput: true, MinCached: 4096,
		Services: multipliers{"batch": half, "flex": half, "priority": decimal.New(18, -1)},
		Note: "The lifetime is unstated, and assumed. Sources differ on Flash's minimum. " +
			"The explicit cache's storage fee and Vertex's regional premium are not priced. " +
			"A search costs $0.014 from Gemini 3 on, with no free allowance; earlier models have no fee per search.",
	})
	deepSeek = implicit(model.Provider{
		Name: "deepseek", ShortLifetime: 2 * time.Hour, WritesAsInput: true,
		Note: "The lifetime is stated only as hours to days; the low end is assumed.",
	})
	zai = implicit(model.Provider{
		Name: "zai", ShortLifetime: briefLifetime, WritesAsInput: true,
		Note: "The lifetime is unstated, and assumed. Hits come in blocks of 64 tokens, which is not modelled.",
	})
	moonshot = implicit(model.Provider{
		Name: "moonshot", ShortLifetime: 5 * time.Minute, LongLifetime: time.Hour, MinCached: 256,
		Note: "The lifetimes are K3's, and are assumed for K2.",
	})
	qwen = implicit(model.Provider{
		Name: "qwen", ShortLifetime: 5 * time.Minute, WritesAsInput: true, MinCached: 256,
		ExplicitCache: &model.CacheFactors{Read: decimal.New(1, -1), Write: decimal.New(125, -2)},
		Note: "The implicit cache is priced, at Singapore's rates and with the explicit cache's lifetime. " +
			"The explicit one reads at 0.1 and writes at 1.25 times the rate for input.",
	})
	xai = implicit(model.Provider{
		Name: "xai", ShortLifetime: briefLifetime, WritesAsInput: true,
		Note: "The lifetime is unstated, and assumed. Each server has its own cache.",
	})
	miniMax = implicit(model.Provider{
		Name: "minimax", ShortLifetime: 5 * time.Minute, WritesAsInput: true, MinCached: 512,
		Note: "The lifetime is that of the M2 models' explicit cache, whose writes are billed, " +
			"and is assumed for the implicit one.",
	})
	mistral = implicit(model.Provider{
		Name: "mistral", ShortLifetime: briefLifetime, WritesAsInput: true, Services: multipliers{"batch": half},
		Note: "The lifetime is assumed. A hit is likelier if the request has a prompt_cache_key.",
	})
	meta = implicit(model.Provider{
		Name: "meta", ShortLifetime: briefLifetime, WritesAsInput: true, Note: rulesAssumed,
	})
	xiaomi = implicit(model.Provider{
		Name: "xiaomi", ShortLifetime: briefLifetime, WritesAsInput: true, Note: rulesAssumed,
	})
	inclusionAI = implicit(model.Provider{
		Name: "inclusionai", ShortLifetime: briefLifetime, WritesAsInput: true, Note: rulesAssumed,
	})
)

const rulesAssumed = "The cache's rules are assumed. Price files give a rate for reads, and none for writes."

// implicit gives the family of a provider that caches unasked and promises no hit.
// Unless it has a long lifetime, it has one lifetime only.
func implicit(p model.Provider) family {
	p.ImplicitCache, p.LongLifetime = true, max(p.LongLifetime, p.ShortLifetime)
	return family{Provider: p, Tokenizer: openAITokens, Services: p.Services}
}

// unknownProvider gives the family of a provider of which only the name is known.
// Its cache lives as briefly as any, and a search has no price.
func unknownProvider(name string) family {
	return family{
		Provider:  model.Provider{Name: name, ShortLifetime: briefLifetime, LongLifetime: time.Hour},
		Tokenizer: openAITokens,
	}
}
