package pricebook_test

import (
	"testing"

	"github.com/replay/replay/model"
	"github.com/replay/replay/pricebook"
)

// Each name is written as an agent records it. The call has 100k uncached tokens,
// 100k read from the cache, 10k written to it and 10k of output.
func TestAgentsDefaultModelsHavePrices(t *testing.T) {
	book := pricebook.Builtin()
	tokens := model.Tokens{
		model.Uncached: 100_000, model.CacheRead: 100_000, model.CacheWrite: 10_000, model.Output: 10_000,
	}
	for name, want := range map[string]string{
		"gpt-6.3-astra":                     "1.34",    // 0.8 + 0.04 + 0.1 + 0.4
		"openai.gpt-6.1-sol":                "0.3685",  // (0.2 + 0.01 + 0.025 + 0.1) x 1.1
		"gpt-5.6-terra-pro":                 "0.365",   // 0.2 + 0.02 + 0.025 + 0.12
		"us.anthropic.claude-opus-5-5":      "0.737",   // (0.4 + 0.02 + 0.05 + 0.2) x 1.1
		"gemini-helium":                     "0.2475",  // 0.15 + 0.0075 + 0.015 + 0.075
		"MiniMax-M2.7":                      "0.05175", // 0.03 + 0.006 + 0.00375 + 0.012
		"MiniMax-M3":                        "0.051",   // 0.03 + 0.006 + 0.003 + 0.012
		"MiniMax-M3.1-Flash":                "0.024",   // 0.015 + 0.0015 + 0.0015 + 0.006
		"mistral-medium-latest":             "0.255",   // 0.15 + 0.015 + 0.015 + 0.075
		"mistralai/devstral-2512":           "0.068",   // 0.04 + 0.004 + 0.004 + 0.02
		"codestral-latest":                  "0.045",   // 0.03 + 0.003 + 0.003 + 0.009
		"muse-spark-1.3":                    "0.195",   // 0.125 + 0.015 + 0.0125 + 0.0425
		"mimo-v2.6-pro":                     "0.05691", // 0.0435 + 0.00036 + 0.00435 + 0.0087
		"Ling-3.1-flash":                    "0.048",   // 0.03 + 0.006 + 0.003 + 0.009
		"workers-ai/@cf/zai-org/glm-5.3":    "0.224",   // 0.14 + 0.026 + 0.014 + 0.044
		"accounts/fireworks/models/kimi-k3": "0.51",    // 0.3 + 0.03 + 0.03 + 0.15
	} {
		spec := book.Lookup(name)
		if spec == nil {
			t.Errorf("%s is not listed", name)
			continue
		}
		card := spec.PriceOn(book.AsOf()).Rates.Scale(book.RegionFactor(name, "")).Card()
		if cost := card.Cost(&tokens); cost.Unknown || cost.Known.String() != want {
			t.Errorf("%s costs %v, want %s", name, cost, want)
		}
	}
}

func TestModelsWithNoOneListPriceStayUnlisted(t *testing.T) {
	for _, name := range []string{
		"big-pickle", "kimi-for-coding", "openai/gpt-oss-120b", "openai.gpt-oss-120b-1:0",
		"nvidia/nemotron-3.5-super-vl-120b-a12b",
		"gemini-3-flash", // Gemini CLI means 3.5 Flash by it, and resellers mean 3 Flash Preview.
	} {
		if spec := pricebook.Builtin().Lookup(name); spec != nil {
			t.Errorf("%s is taken for %s", name, spec.Name)
		}
	}
}

func TestMistralsPricesHaveTheirDates(t *testing.T) {
	for _, c := range []struct{ name, day, want string }{
		{"mistral-medium-latest", "2026-06-15", "0.4 0.04 - - 2"},
		{"mistral-medium-latest", "2026-06-16", "1.5 0.15 - - 7.5"},
		{"mistral-medium-2604", "2026-06-15", "1.5 0.15 - - 7.5"},
		{"mistralai/mistral-large-4-0", "2026-10-19", "0.68 0.07 - - 2.09"},
		{"mistral-large-4", "2026-11-15", "no price"},
	} {
		day := instant(t, c.day+"T00:00:00Z").Date()
		if got := bandsOf(pricebook.Builtin().Lookup(c.name).PriceOn(day)); got != c.want {
			t.Errorf("on %s, %s costs %s, want %s", c.day, c.name, got, c.want)
		}
	}
}

func TestGeminisSearchFeeGoesByGeneration(t *testing.T) {
	for file, want := range map[string]string{
		"model,input,output\ngemini-3-flash-preview,1,2\n": "UNKNOWN 0.014 0.014 ",
		"provider,cache_lifetime\ngoogle,10m\n":            "UNKNOWN 0.014 0.014 ",
		"provider,web_search_fee\ngoogle,0.02\n":           "0.02 0.02 0.02 ",
	} {
		book, _ := overlay(t, pricebook.Builtin(), file)
		reread, _ := overlay(t, pricebook.Builtin(), written(t, book))
		for _, b := range []*pricebook.Book{book, reread} {
			var got string
			for _, name := range []string{"gemini-2.5-pro", "gemini-3-flash-preview", "gemini-4-argon"} {
				if fee := b.Lookup(name).Provider.WebSearch; fee != nil {
					got += fee.String() + " "
				} else {
					got += "UNKNOWN "
				}
			}
			if got != want {
				t.Errorf("with %q the fees are %s, want %s", file, got, want)
			}
		}
	}
}

func TestQwensExplicitCacheOutlastsAFile(t *testing.T) {
	book, _ := overlay(t, pricebook.Builtin(), "provider,model,input,output,cache_lifetime\nqwen,qwen9,1,2,10m\n")
	for _, name := range []string{"qwen3-max", "qwen9"} {
		c := book.Lookup(name).Provider.ExplicitCache
		if c == nil || c.Read.String() != "0.1" || c.Write.String() != "1.25" {
			t.Errorf("%s has %v", name, c)
		}
	}
	if book.Lookup("glm-5.3").Provider.ExplicitCache != nil {
		t.Error("GLM has an explicit cache")
	}
}
