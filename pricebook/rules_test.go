package pricebook_test

import (
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/replay/replay/pricebook"
)

func TestRegionalPremiums(t *testing.T) {
	const arn = "arn:aws:bedrock:eu-west-1:123456789012:inference-profile/"
	for _, c := range []struct{ name, region, want string }{
		{"claude-opus-4-6", "", "1"},
		{"claude-opus-4-6", "US", "1.1"},
		{"claude-opus-4-6", "global", "1"},
		{"claude-sonnet-4-5@20250929", "us-east5", "1.1"},
		{"claude-opus-4-6", "eu-west-2", "1.1"},
		{"claude-opus-4-6", "us-gov-west-1", "1.2"},
		{"us.anthropic.claude-opus-4-6-v1", "us", "1.1"},
		{"bedrock/jp.anthropic.claude-haiku-4-5-20251001-v1:0", "", "1.1"},
		{arn + "eu.anthropic.claude-sonnet-4-5-20250929-v1:0[1m]", "", "1.1"},
		{arn + "global.anthropic.claude-sonnet-4-5-20250929-v1:0", "us", "1"},
		{"us-gov.anthropic.claude-sonnet-4-5-20250929-v1:0", "", "1.2"},
		{"in.anthropic.claude-sonnet-5", "", "1.1"},
		{"anthropic.claude-sonnet-4-6", "", "1.1"},
		{"anthropic.claude-sonnet-4-6", "not_available", "1.1"},
		{"anthropic.claude-sonnet-4-6", "eu-west-2", "1.1"},
		{"anthropic.claude-sonnet-4-6", "Global", "1"},
		{"anthropic.claude-sonnet-4-6", "us-gov", "1.2"},
		{"anthropic.claude-sonnet-4-20250514-v1:0", "", "1"},
		{"anthropic/claude-sonnet-4-6", "", "1"},
		{"arn:aws:bedrock:eu-west-2::foundation-model/anthropic.claude-opus-5-5", "", "1.1"},
		{"bedrock/us-gov-west-1/anthropic.claude-haiku-4-5-20251001-v1:0", "", "1.2"},
		{"openai.gpt-6.1-sol", "", "1.1"},
		{"us.openai.gpt-6.1-sol", "", "1.1"},
		{"in.openai.gpt-5.6-terra", "", "1.1"},
		{"global.openai.gpt-6.1-sol", "", "1"},
		{"bedrock_mantle/us-gov-west-1/openai.gpt-5.4", "", "1.32"},
		{"oci/openai.gpt-5.4", "", "1"},
		{"us.anthropic.claude-opus-4-1-20250805-v1:0", "", "1"},
		{"gpt-5.4-mini", "eu", "1.1"},
		{"gpt-5.2", "eu", "1"},
		{"glm-5.3", "us", "1"},
		{"us.anthropic.claude-unlisted", "", "1"},
	} {
		if got := pricebook.Builtin().RegionFactor(c.name, c.region).String(); got != c.want {
			t.Errorf("%s in %q pays %s times list, want %s", c.name, c.region, got, c.want)
		}
	}
}

func TestAPremiumThatAFileHoldsIsNotChargedTwice(t *testing.T) {
	const plain, us = "claude-opus-4-6", "us.anthropic.claude-opus-4-6-v1"
	for _, c := range []struct {
		rows, want string
		oneModel   bool
	}{
		{plain + ",4,20\n", "4.4", true},
		{us + ",4,20\n", "4", true},
		{plain + ",4,20\n" + us + ",4.4,22\n", "4.4", true},
		{plain + ",4,20\n" + us + ",4,20\n", "4", false},
		{plain + ",4,20\n" + us + ",6,30\n", "6", false},
	} {
		book, _ := overlay(t, pricebook.Builtin(), "model,input,output\n"+c.rows)
		reread, _ := overlay(t, pricebook.Builtin(), written(t, book))
		for _, b := range []*pricebook.Book{book, reread} {
			if got, one := inputRate(b, us, ""), b.Lookup(us) == b.Lookup(plain); got != c.want || one != c.oneModel {
				t.Errorf("with %q the profile costs %s, want %s; one model: %t", c.rows, got, c.want, one)
			}
		}
	}
}

func TestABareBedrockIDThatAFileListsPaysThoseRates(t *testing.T) {
	const bare = "anthropic.claude-sonnet-4-6"
	for rows, want := range map[string]string{
		"claude-sonnet-4-6,2,10\n":                      "2.2",
		"claude-sonnet-4-6,2,10\n" + bare + ",2.2,11\n": "2.2",
		"claude-sonnet-4-6,2,10\n" + bare + ",2,10\n":   "2",
		bare + ",2,10\n":                                "2",
	} {
		book, _ := overlay(t, pricebook.Builtin(), "model,input,output\n"+rows)
		if got := inputRate(book, bare, ""); got != want {
			t.Errorf("with %q the id costs %s, want %s", rows, got, want)
		}
	}
}

func TestSecondFormatLoadsWhole(t *testing.T) {
	file := readFile(t, "../testdata/formats/prices-v2.csv")
	book, warnings := overlay(t, pricebook.Builtin(), file)
	if got := written(t, book, "acme-coder"); got != file || len(warnings) > 0 {
		t.Errorf("got\n%s%q", got, warnings)
	}
	spec := book.Lookup("acme-coder")
	if p := spec.Provider; p.ShortLifetime != 10*time.Minute || p.LongLifetime != 2*time.Hour || !p.FixedExpiry || p.WritesAsInput ||
		!p.ImplicitCache || p.MinCached != 512 || spec.MinCached() != 2048 || p.WebSearch.String() != "0.02" {
		t.Errorf("got %+v", p)
	}
}

func TestAProviderMayComeBeforeOrAfterItsModels(t *testing.T) {
	const rules = "provider,cache_lifetime,min_cached,regions,services\nAcme,20 min,1024,eu=1.5,batch=0.4\n"
	const models = "provider,model,input,output\nacme,m,2,8\n"
	for _, files := range [][]string{{rules, models}, {models, rules}} {
		book := pricebook.Builtin()
		for _, file := range files {
			book, _ = overlay(t, book, file)
		}
		spec := book.Lookup("m")
		if p := spec.Provider; p.ShortLifetime != 20*time.Minute || p.LongLifetime != p.ShortLifetime || spec.MinCached() != 1024 ||
			inputRate(book, "m", "eu") != "3" || spec.Services["batch"].String() != "0.4" || !slices.Contains(book.Providers(), "acme") {
			t.Errorf("%q gives %+v", files, spec)
		}
	}
}

func TestChangedRulesReachEveryModelOfTheProvider(t *testing.T) {
	book, _ := overlay(t, pricebook.Builtin(), "provider,cache_lifetime,services,bills_writes\nanthropic,10m,fast=3 night=0.7,no\ngemini,1h,,\n")
	reread, _ := overlay(t, pricebook.Builtin(), written(t, book))
	const claude = "anthropic 10/1 window 1000000, tokenizer 1.56, low-max, in band false, "
	for _, b := range []*pricebook.Book{book, reread} {
		for name, want := range map[string]string{
			"claude-opus-4-8": claude + "map[batch:0.5 fast:3 night:0.7]: 5 0.5 - - 25",
			"claude-sonnet-5": claude + "map[batch:0.5 night:0.7]: 2 0.2 - - 10",
			"gemini-4-neon":   "google 60/1 window 1048576, tokenizer 1, low-high, in band false, map[batch:0.5]: 3 0.15 - - 15",
		} {
			if got := facts(b.Lookup(name)) + ": " + ratesOf(b, name); got != want {
				t.Errorf("%s:\n got %s\nwant %s", name, got, want)
			}
		}
	}
	if opus := pricebook.Builtin().Lookup("claude-opus-4-8"); opus.Provider.ShortLifetime != 5*time.Minute || show(opus.Prices[0].Rates) != "5 0.5 6.25 10 25" {
		t.Error("the built-in book changed")
	}
}

func TestAModelMovesToAProviderWhoseRulesAreGiven(t *testing.T) {
	book, warnings := overlay(t, pricebook.Builtin(), "model,input,output,provider,cache_lifetime\nclaude-haiku-4-5,1,5,gateway,30m\n")
	if p := book.Lookup("claude-haiku-4-5").Provider; p.Name != "gateway" || p.ShortLifetime != 30*time.Minute || len(warnings) > 0 {
		t.Errorf("got %+v, %q", p, warnings)
	}
}

func TestAMistypedProviderGetsAWarning(t *testing.T) {
	_, warnings := overlay(t, pricebook.Builtin(), "provider,cache_lifetime\nantropic,10m\nzai,10m\n")
	if len(warnings) != 1 || !strings.Contains(warnings[0], "has the provider antropic, so") {
		t.Errorf("got %q", warnings)
	}
}

func TestAWriteRateThatIsGivenIsCharged(t *testing.T) {
	book, _ := overlay(t, pricebook.Builtin(), "model,input,cache_write,output\nqwen3.8-max,2,2.5,6\n")
	if book.Lookup("qwen3.8-max").Provider.WritesAsInput || ratesOf(book, "qwen3.8-max") != "2 - 2.5 - 6" || !book.Lookup("qwen3.7-max").Provider.WritesAsInput {
		t.Error("the rate is not charged, or is charged on another model")
	}
}
